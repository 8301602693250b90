package closing

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"dupcanon/ghclient"
	"dupcanon/pipeline"
	"dupcanon/triage"
)

// Reopened counts the items that an undo reopened.
const Reopened pipeline.Counter = "reopened"

// UndoOptions say what to reopen.
type UndoOptions struct {
	RunID string
	// Numbers are the items to reopen; none means all that the run closed.
	Numbers []int
	// Confirm and OnRow are as for Apply.
	Confirm func(Prospect) error
	OnRow   func(triage.Closure)
}

// Undo reopens what a run closed, says so in a comment, and rejects those pairs.
// It leaves alone an item that someone else has reopened, closed otherwise or
// locked since. Like Apply, it can be killed and called again.
func Undo(ctx context.Context, env *pipeline.Env, opts UndoOptions) (Result, error) {
	w, err := newWriter(ctx, env, opts.RunID)
	if err != nil {
		return Result{}, err
	}
	defer w.lock.Release()
	closures, err := w.repo.Closures.OfRun(ctx, w.run.ID)
	if err != nil {
		return Result{}, err
	}
	byNumber := make(map[int]triage.Closure)
	var pairs []triage.Pair
	for _, c := range closures {
		if len(opts.Numbers) > 0 && !slices.Contains(opts.Numbers, c.Number) {
			continue
		}
		byNumber[c.Number] = c
		if c.Outcome == triage.OutcomeClosed || c.Outcome == triage.OutcomeIntended {
			pairs = append(pairs, c.Pair)
		}
	}
	for _, n := range opts.Numbers {
		if c, ok := byNumber[n]; !ok || c.Outcome == triage.OutcomeSkipped || c.Outcome == triage.OutcomeFailed {
			return Result{}, fmt.Errorf("close run %s did not close #%d: check the number and the run", w.run.ID, n)
		}
	}
	if len(pairs) == 0 {
		return Result{}, nil
	}

	if err := w.connect(ctx); err != nil {
		return Result{}, err
	}
	if opts.Confirm != nil {
		if err := opts.Confirm(w.prospect(pairs)); err != nil {
			return Result{}, err
		}
	}
	var result Result
	task := w.env.Begin(w.repo, pipeline.StageUndo, w.run.Plan.Scope, "")
	result.Rows, err = w.each(ctx, task, Reopened, pairs, opts.OnRow, func(ctx context.Context, pair triage.Pair) (triage.Closure, error) {
		c := byNumber[pair.Number]
		err := w.undoRow(ctx, &c)
		return c, err
	})
	result.Report, err = task.End(ctx, err)
	return result, err
}

// undoRow rejects and comments before it reopens: once the item is open, nothing
// would show that those two are still to do.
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
	var (
		item     triage.Item
		comments thread
	)
	allowed, err := w.permit(ctx, func(ctx context.Context) (err error) {
		item, comments, err = w.checkUndo(ctx, c)
		return err
	})
	if err != nil {
		return err
	}
	if err := w.reject(ctx, c.Type, c.Pair); err != nil {
		return err
	}
	if body := reopenComment(c.Target); comments.last(body) <= comments.last(closeComment(w.run.Plan, c.Target)) {
		if _, err := allowed.post(ctx, item, comments, body); err != nil {
			return err
		}
	}
	err = allowed.send(ctx, func(ctx context.Context) error { return w.client.Reopen(ctx, item) }, func() (bool, error) {
		live, err := w.client.Items(ctx, w.remote, c.Number)
		return live.Found[c.Number].State == triage.StateOpen, err
	})
	if err != nil {
		return err
	}
	item.State, item.StateReason, item.DuplicateOf = triage.StateOpen, "", 0
	return w.record(ctx, c, triage.OutcomeUndone, "", w.afterWrite(ctx, item))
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
