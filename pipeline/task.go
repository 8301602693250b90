package pipeline

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"dupcanon/db"
	"dupcanon/ghclient"
	"dupcanon/llm"
	"dupcanon/triage"
)

// Task is one run of a stage, from Begin to End. Work that is a list of items
// goes through Run; work that is not, such as following a cursor, calls Expect
// and Advance itself.
type Task struct {
	env  *Env
	repo *db.Repo
	log  *slog.Logger

	mu       sync.Mutex
	progress Progress
	// failedBefore holds the items with a failure on record, so that a success
	// costs a write only for those.
	failedBefore map[int]bool
}

// Begin starts a task. model names what does the work, and may be empty.
func (e *Env) Begin(repo *db.Repo, stage StageName, scope triage.Scope, model string) *Task {
	t := &Task{
		env:  e,
		repo: repo,
		log:  e.Log.With("repo", e.Repo.String(), "type", scope.Type, "source", scope.Source, "stage", stage),
	}
	t.update(func(p *Progress) {
		p.Report = Report{Stage: stage, Scope: scope, Model: model, Status: StatusRunning, Counts: Counts{}, Started: e.Now()}
	})
	return t
}

// Log is the task's logger, with its repository, type and stage filled in.
func (t *Task) Log() *slog.Logger { return t.log }

// Watch returns a context in which waits for a rate limit show as progress.
func (t *Task) Watch(ctx context.Context) context.Context {
	return llm.WithWaitNotice(ghclient.WithWaitNotice(ctx, t.Wait), t.Wait)
}

// Wait shows that the task is held up, until then or its next advance.
func (t *Task) Wait(until time.Time, why string) {
	t.log.Info("waiting", "until", until, "reason", why)
	t.update(func(p *Progress) { p.WaitUntil, p.WaitReason = until, why })
}

// Expect adds n items to the work that the task knows of.
func (t *Task) Expect(n int) {
	t.update(func(p *Progress) { p.Total += n })
}

// Advance counts the numbered items as done, adds the result to the task, and
// keeps its failures on record until those items succeed.
func (t *Task) Advance(ctx context.Context, numbers []int, result Result) error {
	t.update(func(p *Progress) {
		p.Done += len(numbers)
		p.WaitUntil, p.WaitReason = time.Time{}, ""
		p.Usage = p.Usage.Plus(result.Usage)
		for name, n := range result.Counts {
			p.Counts[name] += n
		}
		for _, f := range result.Failures {
			p.Counts[Failed]++
			p.Counts[Failed.Because(f.Class)]++
			if p.FirstFailure == "" {
				p.FirstFailure = fmt.Sprintf("#%d: %v", f.Number, f.Err)
			}
		}
	})
	ctx = context.WithoutCancel(ctx)
	if err := t.clearFailures(ctx, numbers); err != nil {
		return err
	}
	return t.recordFailures(ctx, result.Failures)
}

// End finishes the task with the error that stopped it, if any, and records
// what it did. Reaching the cap on calls is no error.
func (t *Task) End(ctx context.Context, err error) (Report, error) {
	report := t.update(func(p *Progress) {
		p.Status = statusOf(err, p.Counts)
		p.WaitUntil, p.WaitReason = time.Time{}, ""
	})
	if report.Status == StatusCapped {
		err = nil
	}

	fields := []any{"status", report.Status, "duration_ms", report.Elapsed.Milliseconds(), "counts", report.Counts}
	if report.Usage.Calls > 0 {
		fields = append(fields, "model", report.Model, "usage", report.Usage)
	}
	if err != nil {
		t.log.Error("stage stopped", append(fields, "error_class", ErrorClass(err), "error", err.Error())...)
		err = fmt.Errorf("%s: %w", report.Stage, err)
	} else {
		t.log.Info("stage finished", fields...)
	}

	counts := make(map[string]int, len(report.Counts))
	for name, n := range report.Counts {
		counts[string(name)] = n
	}
	recordErr := t.repo.Stages.Record(context.WithoutCancel(ctx), db.StageRun{
		RunID: t.env.RunID, Command: t.env.Command, Stage: string(report.Stage), Scope: report.Scope,
		Status: string(report.Status), StartedAt: report.Started, Duration: report.Elapsed, Counts: counts,
		Model: report.Model, Calls: report.Usage.Calls,
		InputTokens: report.Usage.InputTokens, OutputTokens: report.Usage.OutputTokens,
	})
	if err == nil {
		err = recordErr
	}
	return report, err
}

func statusOf(err error, counts Counts) Status {
	switch {
	case errors.Is(err, ErrCapped):
		return StatusCapped
	case errors.Is(err, context.Canceled):
		return StatusCancelled
	case err != nil:
		return StatusFailed
	case counts[Failed] > 0:
		return StatusPartial
	default:
		return StatusDone
	}
}

// update changes the progress, announces it and returns a copy of the report.
func (t *Task) update(change func(*Progress)) Report {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(&t.progress)
	t.progress.Elapsed = t.env.Now().Sub(t.progress.Started)
	now := t.progress
	now.Counts = maps.Clone(now.Counts)
	if t.env.Progress != nil {
		t.env.Progress(now)
	}
	return now.Report
}

func (t *Task) clearFailures(ctx context.Context, numbers []int) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	scope, stage := t.progress.Scope, string(t.progress.Stage)
	if t.failedBefore == nil {
		failures, err := t.repo.Failures.List(ctx, scope, stage)
		if err != nil {
			return err
		}
		t.failedBefore = make(map[int]bool, len(failures))
		for _, f := range failures {
			t.failedBefore[f.Number] = true
		}
	}
	retried := slices.DeleteFunc(slices.Clone(numbers), func(n int) bool { return !t.failedBefore[n] })
	if len(retried) == 0 {
		return nil
	}
	for _, n := range retried {
		delete(t.failedBefore, n)
	}
	return t.repo.Failures.Clear(ctx, scope, stage, retried)
}
