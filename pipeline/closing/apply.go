package closing

import (
	"context"
	"slices"
	"time"

	"dupcanon/pipeline"
	"dupcanon/pipeline/ingest"
	"dupcanon/triage"
)

// ApplyOptions say which run to apply.
type ApplyOptions struct {
	RunID string
	// ApprovalFile is the run's own by default or, if this machine has none, the
	// copy in the store.
	ApprovalFile string
	// AllowedSigners is SignersPath by default.
	AllowedSigners string
	// Confirm, if set, is asked once the approval is verified, if anything is left
	// to close. Its error is returned.
	Confirm func(Prospect) error
	// OnRow, if set, hears of each row as it is done.
	OnRow func(triage.Closure)
}

// applier closes the rows of a verified run.
type applier struct {
	*writer
	rows map[int]triage.Row
	// unsettled says why another run's intent on an item is still in doubt.
	unsettled map[int]error
	syncedAt  time.Time
}

// Apply closes what a signed run closes and is still right to close. It can be
// killed at any point, and called again to go on. The failure of single rows is
// in the Result; an error stopped the work.
func Apply(ctx context.Context, env *pipeline.Env, opts ApplyOptions) (Result, error) {
	w, err := newWriter(ctx, env, opts.RunID)
	if err != nil {
		return Result{}, err
	}
	defer w.lock.Release()
	approved, signer, err := verify(ctx, w.env, w.repo, w.run, opts)
	if err != nil {
		return Result{}, err
	}
	left, err := rowsLeft(ctx, w.repo, w.run)
	if err != nil {
		return Result{}, err
	}
	a := &applier{writer: w, rows: make(map[int]triage.Row, len(left)), unsettled: make(map[int]error)}
	pairs := make([]triage.Pair, len(left))
	for i, row := range left {
		a.rows[row.Number], pairs[i] = row, row.Pair()
	}
	if len(pairs) == 0 {
		return Result{}, w.repo.CloseRuns.Finish(ctx, w.run.ID, env.Now())
	}

	if err := w.connect(ctx); err != nil {
		return Result{}, err
	}
	if err := w.checkTwoPeople(ctx, opts.AllowedSigners, approved, signer.Key); err != nil {
		return Result{}, err
	}
	if opts.Confirm != nil {
		prospect := w.prospect(pairs)
		prospect.ApprovedBy, prospect.KeyOf = approved.ApprovedBy, signer.Name
		if err := opts.Confirm(prospect); err != nil {
			return Result{}, err
		}
	}
	if err := a.sync(ctx, w.env); err != nil {
		return Result{}, err
	}

	var result Result
	task := w.env.Begin(w.repo, pipeline.StageApply, w.run.Plan.Scope, "")
	err = a.settleOthers(task.Watch(ctx), pairs)
	if err == nil {
		result.Rows, err = w.each(ctx, task, pipeline.AppliedCloses, pairs, opts.OnRow, a.applyRow)
	}
	if err == nil {
		err = w.repo.CloseRuns.Finish(ctx, w.run.ID, env.Now())
	}
	result.Report, err = task.End(ctx, err)
	return result, err
}

const (
	// syncEvery bounds how stale the items around a row get in a long apply.
	syncEvery = 45 * time.Second
	// syncOverlap allows for changes that reach GitHub's listings late.
	syncOverlap = 10 * time.Minute
)

// catchUp syncs again when it is time, without disturbing the progress shown.
func (a *applier) catchUp(ctx context.Context) error {
	if a.env.Now().Sub(a.syncedAt) <= syncEvery {
		return nil
	}
	quiet := *a.env
	quiet.Progress = nil
	return a.sync(ctx, &quiet)
}

// sync brings in what no look at a pair shows: who the maintainers are, and that
// someone has closed a third item into the one that is about to close.
func (a *applier) sync(ctx context.Context, env *pipeline.Env) error {
	started := env.Now()
	if _, err := ingest.Maintainers(ctx, env); err != nil {
		return err
	}
	opts := ingest.SyncOptions{Types: []triage.ItemType{a.run.Plan.Scope.Type}}
	if !a.syncedAt.IsZero() {
		// A full sync may go back for a withheld item, and outlast a check.
		opts.Since = a.syncedAt.Add(a.skew - syncOverlap)
	}
	if _, err := ingest.Sync(ctx, env, opts); err != nil {
		return err
	}
	a.syncedAt = started
	return nil
}

// settleOthers settles the intents that other runs left behind. One that came to
// nothing is withdrawn, or handed to this run if it closes the same pair, so
// that the comment already posted cannot tip the choice of canonical.
func (a *applier) settleOthers(ctx context.Context, pairs []triage.Pair) error {
	closures, err := a.repo.Closures.List(ctx, a.run.Plan.Scope.Type)
	if err != nil {
		return err
	}
	for _, c := range closures {
		if c.Outcome != triage.OutcomeIntended || c.RunID == a.run.ID {
			continue
		}
		switch err := a.settle(ctx, &c); {
		case hitsOneRow(err):
			a.unsettled[c.Number] = err
			continue
		case err != nil:
			return err
		case c.Outcome != triage.OutcomeIntended:
			continue
		}
		if slices.Contains(pairs, c.Pair) {
			ours := c // with its date, or its comment would be awaited again
			ours.RunID = a.run.ID
			if err := a.repo.Closures.Record(context.WithoutCancel(ctx), ours, nil); err != nil {
				return err
			}
		}
		if err := a.record(ctx, &c, triage.OutcomeFailed, "the apply was interrupted", nil); err != nil {
			return err
		}
	}
	return nil
}
