package closing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"dupcanon/ghclient"
	"dupcanon/triage"
)

const (
	// checkLasts is how long after its start a check allows a write. Any read can
	// meet a limit and wait for an hour, by when what was read before it is stale.
	checkLasts = 45 * time.Second
	maxChecks  = 4
	maxSends   = 3
	// commentLands is how long a comment that got no answer is given to appear.
	// GitHub ends a request after ten seconds, but the work behind it can go on.
	commentLands = 2 * time.Minute
)

var errTooSlow = fmt.Errorf("%w quickly enough to check an item just before writing to it; run the command again later", ghclient.ErrUnavailable)

// permit allows the writes to one item, for as long as a check of it is fresh.
type permit struct {
	*writer
	check     checker
	checkedAt time.Time
	comments  thread // as the last check saw them
}

// checker returns an item's comments, or an objection if writing to it would be wrong.
type checker func(context.Context) (thread, error)

func (w *writer) permit(ctx context.Context, check checker) (*permit, error) {
	p := &permit{writer: w, check: check}
	return p, p.renew(ctx)
}

func (p *permit) stale() bool { return p.env.Now().Sub(p.checkedAt) > checkLasts }

// renew checks again if the last check is stale.
func (p *permit) renew(ctx context.Context) error {
	for checks := 0; p.stale(); checks++ {
		if checks == maxChecks {
			return errTooSlow
		}
		p.checkedAt = p.env.Now()
		comments, err := p.check(ctx)
		if err != nil {
			return err
		}
		p.comments = comments
	}
	return p.lock.Check(ctx)
}

// recheck checks again, however fresh the last check is.
func (p *permit) recheck(ctx context.Context) error {
	p.checkedAt = time.Time{}
	return p.renew(ctx)
}

// write is one change to an item.
type write struct {
	send func(context.Context) error
	// landed looks for the change, after an answer was lost.
	landed func() (bool, error)
	// cleared, if set, runs between a check and a send. It may return errLanded.
	cleared func() error
}

var errLanded = errors.New("the write has been made already")

// send makes one write. If GitHub's answer is lost, the write is sent again only
// if it left no trace and a new check allows it.
func (p *permit) send(ctx context.Context, w write) error {
	allow := func(checkErr error) error {
		if checkErr != nil || w.cleared == nil {
			return checkErr
		}
		return w.cleared()
	}
	recheck := func(context.Context) error { return allow(p.recheck(ctx)) }
	err := allow(p.renew(ctx))
	if err == nil {
		err = w.send(ghclient.WithRecheck(ctx, recheck))
	}
	for sends := 1; errors.Is(err, ghclient.ErrUncertain) && ctx.Err() == nil; sends++ {
		done, lookErr := w.landed()
		if done && lookErr == nil {
			return nil
		}
		if lookErr != nil || sends == maxSends {
			return cmp.Or(ctx.Err(), err)
		}
		// The check may object to what the write itself did meanwhile. The doubt then
		// stands, for the next run to settle.
		if checkErr := recheck(ctx); errors.Is(checkErr, errLanded) {
			return nil
		} else if checkErr != nil {
			return cmp.Or(ctx.Err(), err)
		}
		err = w.send(ghclient.WithRecheck(ctx, recheck))
	}
	switch {
	case errors.Is(err, errLanded):
		return nil
	case errors.Is(err, ghclient.ErrLocked):
		return guardrail(triage.SkipLocked)
	case errors.Is(err, ghclient.ErrItemGone), errors.Is(err, ghclient.ErrUnexpectedState):
		return &objection{causeChanged, err.Error()}
	default:
		return err
	}
}

// post adds a comment to an item. Each send is dated in c first, so that a later
// process, too, knows how long it may still appear.
func (p *permit) post(ctx context.Context, c *triage.Closure, item triage.Item, body string) (notice, error) {
	earlier := p.comments.last(body)
	posted := notice{position: len(p.comments) + 1}
	isIn := func(t thread) bool {
		at := t.last(body)
		if at > earlier {
			posted = notice{position: at + 1, url: t[at].URL}
		}
		return at > earlier
	}
	look := func() (bool, error) {
		comments, err := p.thread(ctx, item.Number)
		return isIn(comments), err
	}
	err := p.send(ctx, write{
		cleared: func() error {
			if isIn(p.comments) {
				return errLanded
			}
			return p.record(ctx, c, c.Outcome, c.Detail, nil)
		},
		send: func(ctx context.Context) error {
			url, err := p.client.Comment(ctx, item, body)
			posted.url = cmp.Or(url, posted.url)
			return err
		},
		landed: func() (bool, error) {
			if done, err := look(); done || err != nil {
				return done, err
			}
			if err := p.awaitComment(ctx, c); err != nil {
				return false, err
			}
			return look()
		},
	})
	return posted, err
}

// awaitComment gives a comment that was sent when c was last recorded its time to appear.
func (w *writer) awaitComment(ctx context.Context, c *triage.Closure) error {
	// Another machine's clock can have dated c.
	left := min(c.At.Add(commentLands).Sub(w.env.Now()), commentLands)
	if left <= 0 {
		return nil
	}
	return w.client.Wait(ctx, left, fmt.Sprintf("a comment on #%d may still be on its way", c.Number))
}
