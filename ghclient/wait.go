package ghclient

import (
	"context"
	"time"
)

type (
	noticeKey  struct{}
	recheckKey struct{}
)

// WithWaitNotice returns a context whose requests call notice before they wait
// for a retry or a limit. The second between two writes is not announced.
// Cancelling the context ends the wait.
func WithWaitNotice(ctx context.Context, notice func(until time.Time, why string)) context.Context {
	return context.WithValue(ctx, noticeKey{}, notice)
}

// WithRecheck returns a context whose writes call recheck after waiting out a
// limit. That can take an hour, by when the reasons for the write may be gone.
// If recheck returns an error, nothing is sent and the write returns that
// error. It may read through the client, but not write.
func WithRecheck(ctx context.Context, recheck func(context.Context) error) context.Context {
	return context.WithValue(ctx, recheckKey{}, recheck)
}

func recheck(ctx context.Context) error {
	if check, _ := ctx.Value(recheckKey{}).(func(context.Context) error); check != nil {
		return check(ctx)
	}
	return nil
}

// Wait announces a wait and sits it out.
func (c *Client) Wait(ctx context.Context, d time.Duration, why string) error {
	c.log.DebugContext(ctx, "waiting for GitHub", "why", why, "duration_ms", d.Milliseconds())
	if notice, _ := ctx.Value(noticeKey{}).(func(time.Time, string)); notice != nil {
		notice(c.now().Add(d), why)
	}
	return c.sleep(ctx, d)
}

func sleep(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// quota names one of GitHub's separate hourly allowances.
type quota string

const (
	graphQLQuota quota = "graphql"
	restQuota    quota = "core"
)

// pause holds back every request under a quota, whoever makes it: carrying on
// while limited risks a ban.
type pause struct {
	until time.Time
	why   string
}

func (c *Client) pauseFor(d time.Duration, why string, quotas ...quota) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, q := range quotas {
		if until := c.now().Add(d); until.After(c.pauses[q].until) {
			c.pauses[q] = pause{until: until, why: why}
		}
	}
}

func (c *Client) pauseOf(q quota) (p pause, left time.Duration) {
	now := c.now()
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.pauses[q], c.pauses[q].until.Sub(now)
}

// sitOutPause waits until requests under q may be sent, and reports whether it
// had to.
func (c *Client) sitOutPause(ctx context.Context, q quota) (waited bool, err error) {
	p, left := c.pauseOf(q)
	if left <= 0 {
		return false, nil
	}
	if err := c.Wait(ctx, left, p.why); err != nil {
		return true, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pauses[q] == p {
		delete(c.pauses, q)
	}
	return true, nil
}
