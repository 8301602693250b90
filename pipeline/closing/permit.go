package closing

import (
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
)

var errTooSlow = fmt.Errorf("%w quickly enough to check an item just before writing to it; run the command again later", ghclient.ErrUnavailable)

// permit allows the writes to one item, for as long as a check of it is fresh.
type permit struct {
	*writer
	check     func(context.Context) error
	checkedAt time.Time
}

// permit runs check, which returns an objection if the writes would be wrong.
func (w *writer) permit(ctx context.Context, check func(context.Context) error) (*permit, error) {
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
		if err := p.check(ctx); err != nil {
			return err
		}
	}
	return p.lock.Check(ctx)
}

// send makes one write. If GitHub's answer is lost, happened looks at the item,
// and the write is sent again only if it left no trace and a new check allows it.
func (p *permit) send(ctx context.Context, write func(context.Context) error, happened func() (bool, error)) error {
	if err := p.renew(ctx); err != nil {
		return err
	}
	recheck := func(context.Context) error {
		p.checkedAt = time.Time{}
		return p.renew(ctx)
	}
	for sends := 1; ; sends++ {
		err := write(ghclient.WithRecheck(ctx, recheck))
		switch {
		case errors.Is(err, ghclient.ErrLocked):
			return guardrail(triage.SkipLocked)
		case errors.Is(err, ghclient.ErrItemGone), errors.Is(err, ghclient.ErrUnexpectedState):
			return &objection{causeChanged, err.Error()}
		case !errors.Is(err, ghclient.ErrUncertain) || ctx.Err() != nil:
			return err
		}
		done, lookErr := happened()
		again := !done && lookErr == nil && sends < maxSends && recheck(ctx) == nil
		if again {
			done, lookErr = happened() // it may have landed during the check
		}
		switch {
		case done && lookErr == nil:
			return nil
		case !again || lookErr != nil || p.stale():
			return err
		}
	}
}

// post adds a comment to a thread.
func (p *permit) post(ctx context.Context, item triage.Item, before thread, body string) (notice, error) {
	posted := notice{position: len(before) + 1}
	err := p.send(ctx, func(ctx context.Context) (err error) {
		posted.url, err = p.client.Comment(ctx, item, body)
		return err
	}, func() (bool, error) {
		after, err := p.thread(ctx, item.Number)
		at := after.last(body)
		if at <= before.last(body) {
			return false, err
		}
		posted = notice{position: at + 1, url: after[at].URL}
		return true, err
	})
	return posted, err
}
