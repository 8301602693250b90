package ghclient

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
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
	// A full page of the longest bodies is a tenth of this.
	maxResponseBytes = 128 << 20
	maxMessageRunes  = 300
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
		if err := c.awaitTurn(ctx, req); err != nil {
			return nil, err
		}
		resp, err := c.exchange(ctx, req)
		c.requesting.release()

		var setback *setback
		if err != nil {
			setback = networkSetback(err)
		} else if setback, err = c.examine(req, resp); setback == nil {
			return resp, err
		}

		cause := c.quote(setback.cause)
		switch {
		case req.write && !setback.refused:
			return nil, errors.Join(fmt.Errorf("%w (%s); look at the item before trying again", ErrUncertain, cause), ctx.Err())
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case setback.limit != "":
			wait := setback.wait
			if wait <= 0 {
				wait = time.Minute << limitWaits
			}
			if limitWaits++; limitWaits > maxLimitWaits || wait > maxLimitWait {
				return nil, fmt.Errorf("%w (%s); run the command again later", ErrRateLimited, cause)
			}
			c.pauseFor(wait, string(setback.limit), setback.limit.quotas(req)...)
		case req.write || setback.lasting || retries == maxRetries || setback.wait > maxLimitWait:
			return nil, fmt.Errorf("%w at %s (%s); check the connection and run the command again", ErrUnavailable, c.host, cause)
		case setback.heavy && req.divisible:
			if err := c.wait(ctx, max(setback.wait, c.backoff(0)), "GitHub timed out; asking for less at a time"); err != nil {
				return nil, err
			}
			return nil, errTooHeavy
		default:
			if err := c.wait(ctx, max(setback.wait, c.backoff(retries)), "GitHub did not answer ("+cause+")"); err != nil {
				return nil, err
			}
			retries++
		}
	}
}

// awaitTurn returns once req may be sent, holding c.requesting.
func (c *Client) awaitTurn(ctx context.Context, req request) error {
	var err error
	if req.write {
		err = c.awaitWrite(ctx)
	} else {
		_, err = c.sitOutPause(ctx, req.quota())
	}
	if err != nil {
		return err
	}
	return c.requesting.take(ctx)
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
	words := strings.Fields(message)
	for i, word := range words {
		if strings.Contains(word, c.token) && len(c.token) >= len("ghp_....") {
			words[i] = "[token]"
		}
	}
	return fmt.Sprintf("%.*s", maxMessageRunes, strings.Join(words, " "))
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
