package closing

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"dupcanon/ghclient"
	"dupcanon/triage"
)

func hitsOneRow(err error) bool { return err != nil && !ghclient.HitsEveryRow(err) }

// applyRow does one row and records what came of it.
func (a *applier) applyRow(ctx context.Context, pair triage.Pair) (triage.Closure, error) {
	c := triage.Closure{RunID: a.run.ID, Type: a.run.Plan.Scope.Type, Pair: pair}
	if err := a.unsettled[pair.Number]; err != nil {
		return c, err
	}
	earlier, err := a.repo.Closures.OfRun(ctx, a.run.ID)
	if err != nil {
		return c, err
	}
	if at := slices.IndexFunc(earlier, func(e triage.Closure) bool { return e.Pair == pair && e.Outcome == triage.OutcomeIntended }); at >= 0 {
		c = earlier[at]
		if err := a.settle(ctx, &c); err != nil {
			return c, err
		}
		switch c.Outcome {
		case triage.OutcomeClosed:
			return c, nil
		case triage.OutcomeReopened:
			return c, &objection{string(triage.SkipReopened), "it was closed, and someone has reopened it"}
		}
	}

	err = a.closeItem(ctx, &c)
	if o, objected := errors.AsType[*objection](err); objected {
		return c, cmp.Or(a.record(ctx, &c, triage.OutcomeSkipped, o.why, nil), err)
	}
	// An intent stays after a failure, since something may have been written.
	if hitsOneRow(err) && c.Outcome != triage.OutcomeIntended {
		return c, cmp.Or(a.record(ctx, &c, triage.OutcomeFailed, err.Error(), nil), err)
	}
	return c, err
}

// closeItem checks a row, records the intent, comments and closes.
func (a *applier) closeItem(ctx context.Context, c *triage.Closure) error {
	var seen sighting
	allowed, err := a.permit(ctx, func(ctx context.Context) (_ thread, err error) {
		seen, err = a.check(ctx, a.rows[c.Number])
		return seen.thread, err
	})
	if err != nil {
		return err
	}
	// An intent notes the comments that came before its own.
	if c.Comments = len(seen.thread); seen.notice.stands() {
		c.Comments = seen.notice.position - 1
	}
	if err := a.record(ctx, c, triage.OutcomeIntended, "", nil); err != nil {
		return err
	}

	posted := seen.notice
	if !posted.stands() {
		if posted, err = allowed.post(ctx, c, seen.item, closeComment(a.run.Plan, c.Target)); err != nil {
			return err
		}
	}
	err = allowed.send(ctx, write{send: func(ctx context.Context) error {
		if c.Type.Policy().NativeDuplicate {
			return a.client.CloseIssueAsDuplicate(ctx, seen.item, seen.canonical)
		}
		return a.client.ClosePull(ctx, seen.item)
	}, landed: func() (bool, error) {
		live, err := a.client.Items(ctx, a.remote, c.Number)
		return closedInto(live.Found[c.Number], c.Target), err
	}})
	if err != nil {
		return err
	}

	item := seen.item
	item.State, item.ClosedAt, item.Comments = triage.StateClosed, a.env.Now(), max(item.Comments, posted.position)
	if c.Type.Policy().NativeDuplicate {
		item.StateReason, item.DuplicateOf = triage.ReasonDuplicate, c.Target
	}
	c.Comments = posted.position
	return a.record(ctx, c, triage.OutcomeClosed, posted.url, a.afterWrite(ctx, item))
}

// settle finds out whether the close behind an intent took place, and records it
// if so. Otherwise the intent stays, and its comment has had time to appear.
func (w *writer) settle(ctx context.Context, c *triage.Closure) error {
	items, err := w.reread(ctx, c.Type, c.Number)
	if err != nil || items[0].State == triage.StateGone {
		return err
	}
	comments, err := w.thread(ctx, c.Number)
	if err != nil {
		return err
	}
	posted, err := w.findNotice(ctx, comments, c.Pair)
	if err != nil {
		return err
	}
	// A spent comment from before the intent belongs to an earlier close.
	if posted.position == 0 || (posted.spent && posted.position <= c.Comments) {
		return w.awaitComment(ctx, c)
	}
	if item := items[0]; posted.spent || closedInto(item, c.Target) {
		c.Comments = posted.position
		if err := w.record(ctx, c, triage.OutcomeClosed, posted.url, &item); err != nil || !item.IsOpen() {
			return err
		}
		c.Outcome = triage.OutcomeReopened
		_, err = w.repo.Closures.RecordReopens(ctx, w.env.Now())
	}
	return err
}
