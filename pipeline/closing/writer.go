package closing

import (
	"context"
	"errors"
	"fmt"
	"time"

	"dupcanon/db"
	"dupcanon/ghclient"
	"dupcanon/pipeline"
	"dupcanon/triage"
)

// Prospect is what an apply or an undo is about to do.
type Prospect struct {
	Repo triage.Repo
	Run  triage.CloseRun
	// Pairs are the items to close or reopen, each with its canonical.
	Pairs []triage.Pair
	// Takes is the least time that GitHub's write limits allow.
	Takes time.Duration
	// For an apply: who the approval names, and whose key the signers' list says
	// signed it.
	ApprovedBy, KeyOf string
}

// Result is what an apply or an undo did. It holds what was done before an
// error too.
type Result struct {
	// Rows are the items that this call dealt with. In an undo, OutcomeSkipped
	// is an item that was left alone.
	Rows   []triage.Closure
	Report pipeline.Report
}

// writer holds the sole right to write to a repository, on behalf of one run.
type writer struct {
	env    *pipeline.Env
	repo   *db.Repo
	run    triage.CloseRun
	lock   *db.Lock
	client *ghclient.Client
	remote triage.Repo
	// skew is how far GitHub's clock is ahead of this machine's.
	skew time.Duration
}

// writesPerRow are a comment and a change of state.
const writesPerRow = 2

// clockTolerance is a difference that latency and whole seconds can explain.
const clockTolerance = 5 * time.Second

// newWriter takes the repository's lock, which the caller must release.
func newWriter(ctx context.Context, env *pipeline.Env, runID string) (*writer, error) {
	repo, run, err := findRun(ctx, env, runID)
	if err != nil {
		return nil, err
	}
	lock, err := repo.LockApply(ctx)
	if err != nil {
		return nil, err
	}
	return &writer{env: inRepo(env, repo), repo: repo, run: run, lock: lock}, nil
}

// connect makes sure that the repository is still the stored one, and that this
// login may write to it.
func (w *writer) connect(ctx context.Context) (err error) {
	if w.client, err = w.env.GitHub(); err != nil {
		return err
	}
	remote, err := pipeline.ShowWaits(ctx, w.env, func(ctx context.Context) (ghclient.Repository, error) {
		return w.client.Repository(ctx, w.env.Repo)
	})
	if err != nil {
		return err
	}
	if skew := remote.ServerTime.Sub(w.env.Now()); skew.Abs() > clockTolerance {
		w.skew = skew
	}
	if err := remote.CheckWritable(); err != nil {
		return err
	}
	w.remote = remote.Repo
	return w.repo.Identify(ctx, remote.ID, remote.Repo)
}

func (w *writer) prospect(pairs []triage.Pair) Prospect {
	return Prospect{Repo: w.remote, Run: w.run, Pairs: pairs, Takes: w.client.WriteTime(writesPerRow * len(pairs))}
}

var errWithheld = fmt.Errorf("%w: GitHub would not show it or its canonical to this login", ghclient.ErrRefused)

// reread reads items from GitHub, in the order asked for, and stores them. One
// that is gone comes back in that state.
func (w *writer) reread(ctx context.Context, typ triage.ItemType, numbers ...int) ([]triage.Item, error) {
	live, err := w.client.Items(ctx, w.remote, numbers...)
	if err != nil {
		return nil, err
	}
	if len(live.Withheld) > 0 {
		return nil, errWithheld
	}
	var items, found []triage.Item
	var gone []int
	for _, n := range numbers {
		item, ok := live.Found[n]
		if ok && item.Type == typ {
			found = append(found, item)
		} else {
			item, gone = triage.Item{Type: typ, Number: n, State: triage.StateGone}, append(gone, n)
		}
		items = append(items, item)
	}
	if _, err := w.repo.Items.Save(ctx, found, w.env.Now()); err != nil {
		return nil, err
	}
	if err := w.repo.Items.MarkGone(ctx, typ, gone, w.env.Now()); err != nil {
		return nil, err
	}
	_, err = w.repo.Closures.RecordReopens(ctx, w.env.Now())
	return items, err
}

// afterWrite is an item that was just closed or reopened, as GitHub has it now.
// If GitHub does not show that yet, expected stands in.
func (w *writer) afterWrite(ctx context.Context, expected triage.Item) *triage.Item {
	live, err := w.client.Items(ctx, w.remote, expected.Number)
	if item, ok := live.Found[expected.Number]; err == nil && ok && item.State == expected.State {
		return &item
	}
	return &expected
}

// record stores an outcome even if the work was cancelled meanwhile.
func (w *writer) record(ctx context.Context, c *triage.Closure, outcome triage.Outcome, detail string, item *triage.Item) error {
	c.Outcome, c.Detail, c.At = outcome, detail, w.env.Now()
	return w.repo.Closures.Record(context.WithoutCancel(ctx), *c, item)
}

// objection is a reason to leave an item as it is.
type objection struct{ cause, why string }

func (o *objection) Error() string { return o.why }

// each does the pairs one at a time. It goes on after an objection or a failure
// of one, and stops at a failure that would hit them all.
func (w *writer) each(ctx context.Context, task *pipeline.Task, done pipeline.Counter, pairs []triage.Pair, onRow func(triage.Closure),
	do func(context.Context, triage.Pair) (triage.Closure, error),
) (rows []triage.Closure, err error) {
	task.Expect(len(pairs))
	ctx = task.Watch(ctx)
	for _, pair := range pairs {
		if err := ctx.Err(); err != nil {
			return rows, err
		}
		row, err := do(ctx, pair)
		var result pipeline.Result
		switch o, objected := errors.AsType[*objection](err); {
		case objected:
			row.Outcome, row.Detail = triage.OutcomeSkipped, o.why
			result.Skip(o.cause, 1)
		case ghclient.HitsEveryRow(err):
			return rows, err
		case err != nil:
			row.Outcome, row.Detail = triage.OutcomeFailed, err.Error()
			result.Failures = []pipeline.Failure{{Number: pair.Number, Class: failureClass(err), Err: err}}
		default:
			result.Count(done, 1)
		}
		task.Log().Info("row done", "close_run_id", w.run.ID, "item_id", pair.Number, "canonical", pair.Target, "status", row.Outcome, "detail", row.Detail)
		if rows = append(rows, row); onRow != nil {
			onRow(row)
		}
		if err := task.Advance(ctx, []int{pair.Number}, result); err != nil {
			return rows, err
		}
	}
	return rows, nil
}

func failureClass(err error) string {
	if errors.Is(err, ghclient.ErrUncertain) {
		return "no_answer"
	}
	return "refused"
}
