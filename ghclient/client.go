// Package ghclient reads and writes a repository's issues and pull requests on
// GitHub. It sends one request at a time, waits out rate limits, retries reads,
// and never repeats a write that may have happened.
package ghclient

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cli/go-gh/v2/pkg/api"
	"github.com/cli/go-gh/v2/pkg/auth"
	"github.com/cli/go-gh/v2/pkg/config"
)

const (
	requestTimeout = time.Minute
	maxRedirects   = 5
	localHost      = "github.localhost"
)

// Options configure a Client. The zero value uses gh's own host and login.
type Options struct {
	Host  string // empty: gh's default host
	Token string // empty: gh's token for the host
	// Transport carries the requests. When nil, gh's http_unix_socket and
	// api_host settings and the proxy variables apply.
	Transport http.RoundTripper

	Now   func() time.Time
	Sleep func(ctx context.Context, d time.Duration) error
	// Random returns a number in [0, 1), which spreads retries.
	Random func() float64
	Log    *slog.Logger
}

// Client talks to one GitHub host. It is safe for concurrent use.
type Client struct {
	host       string
	token      string
	graphQLURL string
	restURL    string
	http       *http.Client

	now    func() time.Time
	sleep  func(context.Context, time.Duration) error
	random func() float64
	log    *slog.Logger

	requesting turn
	writing    turn
	// noDuplicateFields is set once the server has shown that it predates
	// closing as a duplicate.
	noDuplicateFields atomic.Bool

	mu     sync.Mutex
	pauses map[quota]pause
	writes writeLog
	pages  pageSizer
}

// New returns a client, or ErrNotAuthenticated when there is no token for the
// host. It sends no request.
func New(opts Options) (*Client, error) {
	host := opts.Host
	if host == "" {
		host, _ = auth.DefaultHost()
	}
	host = auth.NormalizeHostname(host)
	address, err := url.Parse("//" + host)
	if err != nil || address.Host != host {
		return nil, fmt.Errorf("%q is not a host name: give one such as github.com, without a scheme or path", host)
	}
	token := opts.Token
	if token == "" {
		token, _ = auth.TokenForHost(host)
	}
	if token = strings.TrimSpace(token); token == "" {
		return nil, fmt.Errorf("%w: there is no token for %s; %s", ErrNotAuthenticated, host, loginAdvice(host))
	}
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, fmt.Errorf("%w: the token for %s holds a space or another character that no token has; %s",
			ErrNotAuthenticated, host, loginAdvice(host))
	}

	c := &Client{
		host: host, token: token,
		now: opts.Now, sleep: opts.Sleep, random: opts.Random,
		log:        cmp.Or(opts.Log, slog.New(slog.DiscardHandler)),
		requesting: newTurn(), writing: newTurn(),
		pauses: make(map[quota]pause),
	}
	if c.now == nil {
		c.now = time.Now
	}
	if c.sleep == nil {
		c.sleep = sleep
	}
	if c.random == nil {
		c.random = rand.Float64
	}

	apiHost := ""
	if opts.Transport == nil {
		apiHost = configuredAPIHost(host)
	}
	c.graphQLURL, c.restURL = endpoints(host, apiHost)
	c.http, err = api.NewHTTPClient(api.ClientOptions{
		// Given a host with a port, go-gh silently leaves the token off.
		Host:          address.Hostname(),
		APIHost:       apiHost,
		AuthToken:     token,
		Transport:     opts.Transport,
		Timeout:       requestTimeout,
		CheckRedirect: followReadsOnly,
	})
	if err != nil {
		return nil, fmt.Errorf("set up the connection to %s: %w", host, err)
	}
	return c, nil
}

func configuredAPIHost(host string) string {
	cfg, err := config.Read(nil)
	if err != nil {
		return ""
	}
	apiHost, _ := cfg.Get([]string{"hosts", host, "api_host"}) // the only error is "not set"
	return apiHost
}

func endpoints(host, apiHost string) (graphQL, rest string) {
	if auth.IsEnterprise(host) {
		base := "https://" + cmp.Or(apiHost, host)
		return base + "/api/graphql", base + "/api/v3/"
	}
	scheme := "https://"
	if host == localHost {
		scheme = "http://"
	}
	base := scheme + cmp.Or(apiHost, "api."+host)
	return base + "/graphql", base + "/"
}

// followReadsOnly keeps net/http from resending a POST as a GET, which would
// succeed and change nothing.
func followReadsOnly(_ *http.Request, via []*http.Request) error {
	if via[0].Method != http.MethodGet || len(via) > maxRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

func loginAdvice(host string) string {
	if auth.IsEnterprise(host) {
		return "run `gh auth login --hostname " + host + "`, or set GH_ENTERPRISE_TOKEN"
	}
	return "run `gh auth login`, or set GH_TOKEN"
}

// turn is a lock whose wait can be cancelled.
type turn chan struct{}

func newTurn() turn { return make(turn, 1) }

func (t turn) take(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t turn) release() { <-t }
