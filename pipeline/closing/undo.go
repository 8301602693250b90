package closing

import (
	"context"
	"fmt"
	"slices"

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
		if c.Outcome == triage.OutcomeClosed || c.Outcome == triage.OutcomeIntended || owesComment(c) {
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
