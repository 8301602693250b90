package pipeline

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Stage is work that can be killed and rerun: which items are pending, and an
// idempotent way to do some of them. It keeps no state of its own; what is
// pending is what the database lacks.
type Stage struct {
	// Pending lists the items to do, the most useful first.
	Pending func(ctx context.Context) ([]int, error)
	// Do does one batch and commits it. The failure of single items belongs in
	// the Result; an error stops the stage. The Result counts in either case.
	Do func(ctx context.Context, numbers []int) (Result, error)
	// BatchSize and Workers default to 1.
	BatchSize int
	Workers   int
	// Heard, if set, is told of each Result, wherever its batch was done.
	Heard func(Result)

	// Order, if set, words a batch so that a process that has Model can do it.
	Order func(numbers []int) any
	Model string
}

// Dispatcher has other processes do the batches of a stage that has an Order.
type Dispatcher interface {
	// Dispatch gives each batch's Result to task.Finish, and returns as Run does.
	Dispatch(ctx context.Context, task *Task, stage Stage, batches [][]int) error
}

// Result is what doing a batch came to.
type Result struct {
	Counts   Counts
	Usage    Usage
	Failures []Failure
}

// Count adds n to a counter.
func (r *Result) Count(c Counter, n int) {
	if r.Counts == nil {
		r.Counts = Counts{}
	}
	r.Counts[c] += n
}

// Skip counts n items that were left out for one cause.
func (r *Result) Skip(cause string, n int) {
	if n > 0 {
		r.Count(Skipped, n)
		r.Count(Skipped.Because(cause), n)
	}
}

// Failure is one item that a stage could not do. The next run tries it again.
type Failure struct {
	Number int
	Class  string // the cause, in snake case
	Err    error
	// Reply is what the service answered, if anything. It goes into the artifact.
	Reply string
}

// Run does a stage's pending items as part of the task. A task may run several.
func (t *Task) Run(ctx context.Context, stage Stage) error {
	pending, err := stage.Pending(ctx)
	if err != nil {
		return err
	}
	t.Expect(len(pending))
	batches := slices.Chunk(pending, max(stage.BatchSize, 1))
	if stage.Order != nil && t.env.Dispatcher != nil {
		return t.env.Dispatcher.Dispatch(ctx, t, stage, slices.Collect(batches))
	}

	// Calls in flight are paid for, so running out of budget lets them finish;
	// any other error cancels them.
	var capped atomic.Bool
	group, batchCtx := errgroup.WithContext(t.Watch(ctx))
	group.SetLimit(max(stage.Workers, 1))
	stopped := func() bool { return capped.Load() || batchCtx.Err() != nil }
	for batch := range batches {
		if stopped() {
			break
		}
		group.Go(func() error {
			// Waiting for a free worker may have taken a while.
			if stopped() {
				return nil
			}
			result, err := stage.Do(batchCtx, batch)
			if err != nil {
				batch = nil
			}
			if errors.Is(err, ErrCapped) {
				capped.Store(true)
				err = nil
			}
			return errors.Join(err, t.Finish(ctx, stage, batch, result))
		})
	}
	switch err := group.Wait(); {
	case err != nil:
		return err
	case capped.Load():
		return ErrCapped
	default:
		return ctx.Err()
	}
}

// Finish takes in the Result of one of a stage's batches. done holds its items,
// unless it was cut short.
func (t *Task) Finish(ctx context.Context, stage Stage, done []int, result Result) error {
	if stage.Heard != nil {
		stage.Heard(result)
	}
	return t.Advance(ctx, done, result)
}

// ErrCapped stops a stage whose Budget is spent. What it had done is kept.
var ErrCapped = errors.New("the cap on model calls was reached")

// Budget caps the model calls of all the stages that share it. A nil Budget
// caps nothing.
type Budget struct{ spend func() error }

// NewBudget allows that many calls.
func NewBudget(calls int) *Budget {
	var spent atomic.Int64
	return SharedBudget(func() error {
		if spent.Add(1) > int64(calls) {
			return ErrCapped
		}
		return nil
	})
}

// SharedBudget is one that is kept elsewhere, for several processes.
func SharedBudget(spend func() error) *Budget { return &Budget{spend} }

// Spend takes one call, or returns ErrCapped.
func (b *Budget) Spend() error {
	if b == nil {
		return nil
	}
	return b.spend()
}
