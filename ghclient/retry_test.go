package ghclient_test

import (
	"context"
	"errors"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"dupcanon/ghclient"
	"dupcanon/ghclient/sandbox"
	"dupcanon/triage"
)

const untilReset = 10*time.Minute + time.Second

// limits are the refusals that waiting lifts, with the waits that two in a row earn.
var limits = map[sandbox.Fault][]time.Duration{
	sandbox.PrimaryLimit403:     {untilReset, untilReset},
	sandbox.PrimaryLimit429:     {untilReset, untilReset},
	sandbox.PrimaryLimit200:     {untilReset, untilReset},
	sandbox.PrimaryLimitNoData:  {untilReset, untilReset},
	sandbox.SecondaryLimit429:   {90 * time.Second, 90 * time.Second},
	sandbox.SecondaryLimit403:   {time.Minute, 2 * time.Minute},
	sandbox.OverdueReset:        {time.Minute, 2 * time.Minute},
	sandbox.SecondaryLimit200:   {time.Minute, 2 * time.Minute},
	sandbox.SubmittedTooQuickly: {time.Minute, 2 * time.Minute},
}

var outages = []sandbox.Fault{
	sandbox.BadGateway, sandbox.ServiceUnavailable, sandbox.GatewayTimeout,
	sandbox.SomethingWentWrong, sandbox.DroppedConnection, sandbox.CutOffAnswer,
}

var reads = map[string]func(context.Context, *ghclient.Client) error{
	"GraphQL": func(ctx context.Context, c *ghclient.Client) error { _, err := c.Repository(ctx, repo); return err },
	"REST":    func(ctx context.Context, c *ghclient.Client) error { _, err := c.Collaborators(ctx, repo); return err },
}

func TestReadsWaitOutLimitsAndSaySo(t *testing.T) {
	for api, read := range reads {
		for fault, want := range limits {
			w := newWorld(t, sandbox.Options{})
			w.failNext(2, sandbox.Reaction{Fault: fault})
			var announced []time.Duration
			ctx := ghclient.WithWaitNotice(t.Context(), func(until time.Time, _ string) { announced = append(announced, until.Sub(w.now())) })
			if err := read(ctx, w.client); err != nil || !slices.Equal(w.sleeps, want) || !slices.Equal(announced, want) {
				t.Errorf("%s, %s: slept %v, announced %v, want %v; %v", api, fault, w.sleeps, announced, want, err)
			}
		}
	}
}

func TestReadsRetryOutagesFiveTimes(t *testing.T) {
	schedule := []time.Duration{time.Second, 2 * time.Second, 4 * time.Second, 8 * time.Second, 16 * time.Second}
	for api, read := range reads {
		for _, fault := range outages {
			w := newWorld(t, sandbox.Options{})
			w.failNext(5, sandbox.Reaction{Fault: fault})
			if err := read(t.Context(), w.client); err != nil || !slices.Equal(w.sleeps, schedule) {
				t.Errorf("%s, %s: slept %v; %v", api, fault, w.sleeps, err)
			}
			w.failNext(6, sandbox.Reaction{Fault: fault})
			if err := read(t.Context(), w.client); !errors.Is(err, ghclient.ErrUnavailable) {
				t.Errorf("%s, %s that lasts: %v", api, fault, err)
			}
		}
	}
}

func TestRefusalsAreNotRetried(t *testing.T) {
	for api, read := range reads {
		for fault, want := range map[sandbox.Fault]error{
			sandbox.BadCredentials: ghclient.ErrNotAuthenticated, sandbox.Forbidden: ghclient.ErrForbidden, sandbox.NotFound: ghclient.ErrRepoNotFound,
		} {
			w := newWorld(t, sandbox.Options{})
			w.failNext(math.MaxInt, sandbox.Reaction{Fault: fault})
			if err := read(t.Context(), w.client); !errors.Is(err, want) || len(w.sleeps) > 0 {
				t.Errorf("%s, %s: %v after sleeping %v", api, fault, err, w.sleeps)
			}
		}
	}
}

func TestALimitThatLastsEndsAfterAnHour(t *testing.T) {
	w := newWorld(t, sandbox.Options{})
	w.failNext(math.MaxInt, sandbox.Reaction{Fault: sandbox.SecondaryLimit403})
	if _, err := w.client.Viewer(t.Context()); !errors.Is(err, ghclient.ErrRateLimited) || w.now().Sub(epoch) != 63*time.Minute {
		t.Errorf("%v after %v", err, w.now().Sub(epoch))
	}
}

func TestTheLastOfAQuotaIsKeptAndPausesOnlyThatQuota(t *testing.T) {
	w := newWorld(t, sandbox.Options{}, backlog(triage.Issue, 1, 3)...)
	w.failNext(1, sandbox.Reaction{Fault: sandbox.LastOfQuota})
	items := listAll(t, w.client, ghclient.PageRequest{Type: triage.Issue})
	if err := reads["REST"](t.Context(), w.client); err != nil || len(items) != 3 || len(w.sleeps) > 0 {
		t.Fatalf("%d items, slept %v; %v", len(items), w.sleeps, err)
	}
	if err := reads["GraphQL"](t.Context(), w.client); err != nil || !slices.Equal(w.sleeps, []time.Duration{untilReset}) {
		t.Errorf("slept %v; %v", w.sleeps, err)
	}
}

func TestAWrongLocalClockDoesNotChangeAWait(t *testing.T) {
	w := newWorld(t, sandbox.Options{})
	w.failNext(1, sandbox.Reaction{Fault: sandbox.PrimaryLimit200})
	ahead := &world{clock: epoch.Add(5 * time.Hour)}
	if _, err := ahead.connect(t, repo.Host, w.Transport()).Viewer(t.Context()); err != nil || !slices.Equal(ahead.sleeps, []time.Duration{untilReset}) {
		t.Errorf("slept %v; %v", ahead.sleeps, err)
	}
}

func TestARealWaitCanBeCancelled(t *testing.T) {
	w := newWorld(t, sandbox.Options{})
	w.failNext(1, sandbox.Reaction{Fault: sandbox.PrimaryLimit403})
	client, err := ghclient.New(ghclient.Options{Token: token, Transport: w.Transport(), Now: w.now})
	if err != nil {
		t.Fatal(err)
	}
	for range 2 { // the second request must respect the limit that the first met
		ctx, cancel := context.WithCancel(t.Context())
		_, err = client.Viewer(ghclient.WithWaitNotice(ctx, func(time.Time, string) { cancel() }))
		cancel()
		if !errors.Is(err, context.Canceled) || len(w.ops) != 1 {
			t.Errorf("%v after %d requests", err, len(w.ops))
		}
	}
}

func TestOddAnswersGiveAShortErrorWithoutTheToken(t *testing.T) {
	for name, tc := range map[string]struct {
		status int
		header http.Header
		body   string
		want   string
	}{
		"captive portal":  {http.StatusOK, nil, "<html>Log in</html>", "not answering"},
		"not GitHub":      {http.StatusNotFound, nil, "", "is a GitHub server"},
		"echoed token":    {http.StatusUnauthorized, nil, `{"message":"bad ` + token + `\n` + strings.Repeat("x", 9000) + `"}`, "gh auth login"},
		"limit by link":   {http.StatusForbidden, nil, `{"documentation_url":"https://docs.test/#about-secondary-rate-limits"}`, "rate limit"},
		"wait of a week":  {http.StatusTooManyRequests, http.Header{"Retry-After": {"604800"}}, "", "rate limit"},
		"old schema":      {http.StatusOK, nil, `{"errors":[{"message":"Field 'x' doesn't exist on type 'Issue'"}]}`, "too old"},
		"missing scope":   {http.StatusOK, nil, `{"errors":[{"type":"INSUFFICIENT_SCOPES","message":"needs repo"}]}`, "scopes"},
		"single sign-on":  {http.StatusOK, nil, `{"data":{"repository":null},"errors":[{"type":"FORBIDDEN","path":["repository"],"message":"SAML enforcement"}]}`, "SAML"},
		"endless listing": {http.StatusOK, nil, `{"data":{"repository":{"issues":{"nodes":[],"pageInfo":{"hasNextPage":true}}}}}`, "does not advance"},
	} {
		client, w := answering(t, tc.status, tc.header, tc.body)
		_, err := client.Page(t.Context(), repo, ghclient.PageRequest{Type: triage.Issue})
		if err == nil {
			t.Errorf("%s: no error", name)
		} else if text := err.Error(); !strings.Contains(text, tc.want) || strings.Contains(text, token) || strings.Contains(text, "\n") || len(text) > 600 {
			t.Errorf("%s: %v", name, err)
		}
		if waited := w.now().Sub(epoch); waited > 2*time.Hour {
			t.Errorf("%s: waited %v", name, waited)
		}
	}
}
