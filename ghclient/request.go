package ghclient

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

const (
	maxRetries = 5 // after 1, 2, 4, 8 and 16 seconds
	// Six waits that double from a minute outlast the hour that a block on
	// creating content can take to clear.
	maxLimitWaits = 6
	maxLimitWait  = 2 * time.Hour
	// settleTime lets a write whose answer was lost show in the reads after it.
	settleTime = 3 * time.Second
	// A full page of the longest bodies is a tenth of this.
	maxResponseBytes = 128 << 20
	maxMessageRunes  = 300
	// A shorter token is a placeholder, and hiding it would garble ordinary words.
	minSecretLength = 8
)

// request is one call to GitHub, however often it has to be sent.
type request struct {
	name  string // for the log
	url   string
	body  []byte // of a GraphQL operation; nil for a REST read
	write bool
	// divisible says that the caller would rather ask for less than have a
	// timeout retried.
	divisible bool
}

func (r request) quota() quota {
	if r.body == nil {
		return restQuota
	}
	return graphQLQuota
}

// do sends a request until it has an answer, or a failure that sending it again
// would not mend or could make worse.
func (c *Client) do(ctx context.Context, req request) (*response, error) {
	retries, limitWaits := 0, 0
	for {
		resp, setback, err := c.attempt(ctx, req, time.Minute<<limitWaits)
		if setback == nil {
			return resp, err
		}
		cause := c.quote(setback.cause)
		switch {
		case req.write && !setback.refused:
			if ctx.Err() != nil {
				return nil, fmt.Errorf("%w (%w)", ErrUncertain, ctx.Err())
			}
			c.pauseFor(settleTime, "GitHub did not answer a write; looking whether it was made", graphQLQuota)
			return nil, fmt.Errorf("%w (%s)", ErrUncertain, cause)
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case setback.limit != "":
			if limitWaits++; limitWaits > maxLimitWaits || setback.wait > maxLimitWait {
				return nil, fmt.Errorf("%w (%s); run the command again later", ErrRateLimited, cause)
			}
		case req.write || setback.lasting || retries == maxRetries || setback.wait > maxLimitWait:
			return nil, fmt.Errorf("%w at %s (%s); check the connection and run the command again", ErrUnavailable, c.host, cause)
		case setback.heavy && req.divisible:
			if err := c.Wait(ctx, max(setback.wait, c.backoff(0)), "GitHub timed out; asking for less at a time"); err != nil {
				return nil, err
			}
			return nil, errTooHeavy
		default:
			if err := c.Wait(ctx, max(setback.wait, c.backoff(retries)), "GitHub did not answer ("+cause+")"); err != nil {
				return nil, err
			}
			retries++
		}
	}
}

// attempt sends a request once, when its turn has come. A rate limit pauses the
// client before the turn is passed on, for limitWait unless GitHub names a time.
func (c *Client) attempt(ctx context.Context, req request, limitWait time.Duration) (*response, *setback, error) {
	if err := c.awaitTurn(ctx, req); err != nil {
		return nil, nil, err
	}
	defer c.requesting.release()
	resp, err := c.exchange(ctx, req)
	if err != nil {
		return nil, networkSetback(err), nil
	}
	s, err := c.examine(req, resp)
	if s != nil && s.limit != "" {
		c.pauseFor(min(cmp.Or(s.wait, limitWait), maxLimitWait), string(s.limit), s.limit.quotas(req)...)
	}
	return resp, s, err
}

// awaitTurn returns once req may be sent, holding c.requesting.
func (c *Client) awaitTurn(ctx context.Context, req request) error {
	for again := false; ; again = true {
		var err error
		if req.write {
			err = c.awaitWrite(ctx)
		} else {
			_, err = c.sitOutPause(ctx, req.quota())
		}
		if err != nil {
			return err
		}
		if err := c.requesting.take(ctx); err != nil {
			return err
		}
		// The request that had the turn may have met a limit meanwhile.
		if _, left := c.pauseOf(req.quota()); left <= 0 || again {
			return nil
		}
		c.requesting.release()
	}
}

func (c *Client) backoff(retries int) time.Duration {
	base := time.Second << retries
	return base + time.Duration(c.random()*float64(base)/4)
}

// exchange sends a request once and reads the whole response.
func (c *Client) exchange(ctx context.Context, req request) (*response, error) {
	method := http.MethodGet
	if req.body != nil {
		method = http.MethodPost
	}
	httpReq, err := http.NewRequestWithContext(ctx, method, req.url, bytes.NewReader(req.body))
	if err != nil {
		return nil, err
	}
	if req.write {
		defer c.countWrite()
	}
	start := c.now()
	httpResp, err := c.http.Do(httpReq)
	if err != nil {
		return nil, err
	}
	defer httpResp.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, httpResp.Body, maxResponseBytes))
	if err != nil {
		return nil, err
	}
	c.log.DebugContext(ctx, "GitHub answered", "operation", req.name, "status", httpResp.StatusCode,
		"duration_ms", c.now().Sub(start).Milliseconds())

	resp := &response{status: httpResp.StatusCode, header: httpResp.Header, body: body}
	if resp.time, err = http.ParseTime(resp.header.Get("Date")); err != nil {
		resp.time = start
	}
	return resp, nil
}

// quote makes a server's or a proxy's words fit for an error.
func (c *Client) quote(message string) string {
	if len(c.token) >= minSecretLength {
		message = strings.ReplaceAll(message, c.token, "[token]")
	}
	return fmt.Sprintf("%.*s", maxMessageRunes, strings.Join(strings.Fields(message), " "))
}

// operation is a GraphQL document with its variables.
type operation struct {
	Name      string    `json:"operationName"`
	Query     string    `json:"query"`
	Variables variables `json:"variables"`

	write, divisible bool
}

// variables holds the variables of every operation; each sets its own.
type variables struct {
	Owner     string    `json:"owner,omitempty"`
	Name      string    `json:"name,omitempty"`
	Number    int       `json:"number,omitempty"`
	N         int       `json:"n,omitempty"`
	After     string    `json:"after,omitempty"`
	Before    string    `json:"before,omitempty"`
	Since     time.Time `json:"since,omitzero"`
	States    []string  `json:"states,omitempty"`
	Order     order     `json:"order,omitzero"`
	ID        string    `json:"id,omitempty"`
	Canonical string    `json:"canonical,omitempty"`
	Body      string    `json:"body,omitempty"`
}

type order struct {
	Field     string `json:"field"`
	Direction string `json:"direction"`
}

// graphQL runs an operation and decodes its data. The errors left in the
// response are those that null a part of the data.
func (c *Client) graphQL(ctx context.Context, op operation, data any) (*response, error) {
	body, err := json.Marshal(op)
	if err != nil {
		return nil, fmt.Errorf("encode %s: %w", op.Name, err)
	}
	resp, err := c.do(ctx, request{name: op.Name, url: c.graphQLURL, body: body, write: op.write, divisible: op.divisible})
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(resp.Data, data); err != nil {
		if op.write {
			return nil, fmt.Errorf("%w: its answer is unreadable: %w", ErrUncertain, err)
		}
		return nil, fmt.Errorf("read GitHub's answer: %w", err)
	}
	return resp, nil
}

// get reads a REST resource.
func (c *Client) get(ctx context.Context, name, url string, data any) (*response, error) {
	resp, err := c.do(ctx, request{name: name, url: url})
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(resp.body, data); err != nil {
		return nil, fmt.Errorf("read GitHub's answer: %w", err)
	}
	return resp, nil
}
