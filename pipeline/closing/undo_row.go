package closing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"dupcanon/ghclient"
	"dupcanon/triage"
)

// owesComment reports whether an undo has reopened an item and is yet to say so.
// Until it has, the closure keeps the address of the closing comment.
func owesComment(c triage.Closure) bool { return c.Outcome == triage.OutcomeUndone && c.Detail != "" }

// undoRow comments only once the item is open, since GitHub may refuse to reopen it.
func (w *writer) undoRow(ctx context.Context, c *triage.Closure) error {
	if c.Outcome == triage.OutcomeIntended {
		if err := w.settle(ctx, c); err != nil {
			return err
		}
	}
	if c.Outcome == triage.OutcomeIntended {
		const why = "the apply was interrupted before it closed it"
		return cmp.Or[error](w.record(ctx, c, triage.OutcomeSkipped, why, nil), &objection{"not_closed", why})
	}
	u := &undoer{permit: permit{writer: w}, closure: c}
	if !owesComment(*c) {
		// The reopening of an interrupted undo shows here, as an objection.
		if err := u.reopen(ctx); err != nil && (!isObjection(err) || !w.turnsOutUndone(ctx, c)) {
			return err
		}
	}
	if err := u.explain(ctx); err != nil && !isObjection(err) {
		return fmt.Errorf("it is open again, but lacks the comment that says why: %w", err)
	}
	return w.record(ctx, c, triage.OutcomeUndone, "", nil)
}

func isObjection(err error) bool {
	_, objected := errors.AsType[*objection](err)
	return objected
}

// turnsOutUndone updates c if a reread has marked it as undone. If the store
// fails to tell, the next undo finds out.
func (w *writer) turnsOutUndone(ctx context.Context, c *triage.Closure) bool {
	closures, _ := w.repo.Closures.OfRun(ctx, w.run.ID)
	at := slices.IndexFunc(closures, func(stored triage.Closure) bool { return stored.Number == c.Number && owesComment(stored) })
	if at >= 0 {
		// No comment follows a reopening that went unrecorded, so none is awaited.
		c.Outcome, c.At = triage.OutcomeUndone, time.Time{}
	}
	return at >= 0
}

// undoer takes back one close.
type undoer struct {
	permit
	closure *triage.Closure
	item    triage.Item
	// reopened says that this process has just reopened the item.
	reopened bool
}

// reopen rejects the pair first, which is how a sync tells this reopening from a person's.
func (u *undoer) reopen(ctx context.Context) error {
	c := u.closure
	u.check = func(ctx context.Context) (comments thread, err error) {
		u.item, comments, err = u.checkUndo(ctx, c)
		return comments, err
	}
	if err := u.renew(ctx); err != nil {
		return err
	}
	if err := u.reject(ctx, c.Type, c.Pair); err != nil {
		return err
	}
	err := u.send(ctx, write{
		send: func(ctx context.Context) error { return u.client.Reopen(ctx, u.item) },
		landed: func() (bool, error) {
			live, err := u.client.Items(ctx, u.remote, c.Number)
			return live.Found[c.Number].State == triage.StateOpen, err
		},
	})
	if errors.Is(err, ghclient.ErrRefused) && c.Type.Policy().Patch {
		return fmt.Errorf("%w; if its branch was deleted or force-pushed, ask its author to restore it, and undo again", err)
	}
	if err != nil {
		return err
	}
	u.reopened = true
	u.item.State, u.item.StateReason, u.item.DuplicateOf = triage.StateOpen, "", 0
	return u.record(ctx, c, triage.OutcomeUndone, c.Detail, u.afterWrite(ctx, u.item))
}

// explain comments on the reopened item, unless that is done or no longer fits.
func (u *undoer) explain(ctx context.Context) error {
	c, body := u.closure, reopenComment(u.closure.Target)
	said := func() bool { return u.comments.last(body) > u.comments.last(closeComment(u.run.Plan, c.Target)) }
	u.check = func(ctx context.Context) (thread, error) {
		items, err := u.reread(ctx, c.Type, c.Number)
		if err != nil {
			return nil, err
		}
		if u.item = items[0]; !u.item.IsOpen() || u.item.Locked {
			return nil, &objection{causeChanged, "it has been closed or locked since"}
		}
		return u.thread(ctx, c.Number)
	}
	if !u.reopened {
		if err := u.recheck(ctx); err != nil || said() {
			return err
		}
		if err := u.awaitComment(ctx, c); err != nil {
			return err
		}
		if err := u.recheck(ctx); err != nil {
			return err
		}
	}
	if said() {
		return nil
	}
	_, err := u.post(ctx, c, u.item, body)
	return err
}

// checkUndo returns an objection unless the item is still as the run left it.
func (w *writer) checkUndo(ctx context.Context, c *triage.Closure) (item triage.Item, comments thread, err error) {
	items, err := w.reread(ctx, c.Type, c.Number)
	if err != nil {
		return item, nil, err
	}
	changed := func(why string) error { return &objection{"changed_since", why} }
	switch item = items[0]; {
	case item.IsOpen():
		return item, nil, changed("it is open again already")
	case item.State == triage.StateGone:
		return item, nil, changed("it has been deleted or transferred")
	case !closedInto(item, c.Target):
		return item, nil, changed("someone has closed it in another way since")
	case item.Locked:
		return item, nil, changed("someone has locked it since")
	}
	if comments, err = w.thread(ctx, c.Number); err != nil {
		return item, nil, err
	}
	reopened, err := w.client.LastReopened(ctx, w.remote, c.Number)
	if err != nil {
		return item, nil, err
	}
	// The comment dates the close on GitHub's own clock, unless it was deleted.
	closedAt := c.At.Add(w.skew)
	if at := slices.IndexFunc(comments, func(posted ghclient.Comment) bool { return posted.URL == c.Detail }); at >= 0 {
		closedAt = comments[at].CreatedAt
	}
	if !reopened.Before(closedAt) {
		return item, nil, changed("someone has reopened it and closed it again since")
	}
	return item, comments, nil
}

// reject records a pair as no duplicate, unless an interrupted undo has.
func (w *writer) reject(ctx context.Context, typ triage.ItemType, pair triage.Pair) error {
	board, err := boardOf(ctx, w.repo, w.run)
	if err != nil {
		return err
	}
	last, _ := board.Clusters.Rulings.Last(pair)
	if last.Via == triage.ViaReopen {
		return nil
	}
	_, err = w.repo.Decisions.Append(ctx, []triage.Decision{{
		Type: typ, Action: triage.Reject, Pair: pair, By: w.env.User, At: w.env.Now(), Via: triage.ViaReopen, Seen: last.Seq,
		ItemHash: board.Facts.Item(pair.Number).ContentHash, TargetHash: board.Facts.Item(pair.Target).ContentHash,
	}})
	return err
}
