package llm

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	maxAttempts = 5
	// Each timeout has already cost minutes.
	maxTimeouts = 2
	// A server that asks for a longer wait is better left until the next run.
	maxWait = 15 * time.Minute
	// So many inputs failing in a row, each through all its attempts, put the
	// fault with the server.
	maxFailureStreak = 8
)

// retry runs attempt, which sends the given number of inputs, until it
// succeeds, fails for good or has used its attempts.
func (c *client) retry(ctx context.Context, inputs int, attempt func(context.Context) error) error {
	schedule := backoff.ExponentialBackOff{
		InitialInterval: time.Second, Multiplier: 2, MaxInterval: 30 * time.Second, RandomizationFactor: 0.2,
	}
	attempts, timeouts, successes := 0, 0, c.successes.Load()
	for {
		e := c.try(ctx, attempt)
		if e == nil {
			c.successes.Add(1)
			c.failureStreak.Store(0)
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if !e.transient {
			return c.finish(e)
		}
		if e.retryAfter > maxWait {
			e.Detail = fmt.Sprintf("asked to wait %s: %s", e.retryAfter.Round(time.Minute), e.Detail)
			return c.finish(e)
		}

		// Losing a shared quota to our other workers is no sign of a limit that stays.
		if now := c.successes.Load(); e.Class == RateLimited && now != successes {
			attempts, successes = 0, now
		}
		attempts++
		if e.Class == TimedOut {
			timeouts++
		}
		if attempts == maxAttempts || timeouts == maxTimeouts {
			// Batches do not count: isolating one bad input fails several in a row.
			if !e.Fatal() && inputs == 1 && c.failureStreak.Add(1) >= maxFailureStreak {
				e.Class = Unreachable
			}
			return c.finish(e)
		}
		if err := c.wait(ctx, max(e.retryAfter, schedule.NextBackOff()), e.Class); err != nil {
			return err
		}
	}
}

// try makes one attempt, and names the cause if it fails.
func (c *client) try(ctx context.Context, attempt func(context.Context) error) *Error {
	ctx, cancel := context.WithTimeout(ctx, c.cfg.Timeout)
	defer cancel()
	err := attempt(ctx)
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if r, ok := errors.AsType[*refusal](err); ok {
		return r.classify(c.cfg.Now())
	}
	if ctx.Err() != nil {
		return &Error{Class: TimedOut, Detail: "no reply in " + c.cfg.Timeout.String(), transient: true}
	}
	if n, ok := errors.AsType[*networkError](err); ok {
		return &Error{Class: Unreachable, Detail: n.Error(), transient: n.transient()}
	}
	return &Error{Class: BadReply, Detail: err.Error()}
}

func (c *client) wait(ctx context.Context, d time.Duration, cause Class) error {
	if notice, _ := ctx.Value(waitNoticeKey{}).(func(time.Time, string)); notice != nil {
		why := classes[cause].what
		if cause == RateLimited {
			why = "rate limit"
		}
		notice(c.cfg.Now().Add(d), c.host+": "+why)
	}
	return c.cfg.Sleep(ctx, d)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
