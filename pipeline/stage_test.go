package pipeline_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"dupcanon/db"
	"dupcanon/db/dbtest"
	"dupcanon/pipeline"
	"dupcanon/pipeline/internal/pipelinetest"
	"dupcanon/triage"
)

var scope = triage.Scope{Type: triage.Issue, Source: triage.SourceRaw}

type rig struct {
	env  *pipeline.Env
	repo *db.Repo
	log  *bytes.Buffer
}

func newRig(t *testing.T) rig {
	r := rig{log: new(bytes.Buffer)}
	r.env = pipelinetest.Env(dbtest.Open(t, dbtest.SQLite(t)), t.TempDir())
	r.env.Log = slog.New(slog.NewJSONHandler(r.log, nil))
	var err error
	if r.repo, err = r.env.Store.AddRepo(t.Context(), r.env.Repo, time.Now()); err != nil {
		t.Fatal(err)
	}
	items := make([]triage.Item, 12)
	for i := range items {
		items[i] = triage.Item{Type: triage.Issue, Number: i + 1, State: triage.StateOpen}
	}
	if _, err := r.repo.Items.Save(t.Context(), items, time.Now()); err != nil {
		t.Fatal(err)
	}
	return r
}

// run does the items 1 to 12.
func (r rig) run(ctx context.Context, stage pipeline.Stage) (pipeline.Report, error) {
	stage.Pending = func(context.Context) ([]int, error) { return []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, nil }
	task := r.env.Begin(r.repo, pipeline.StageJudge, scope, "model")
	return task.End(ctx, task.Run(ctx, stage))
}

func TestAStageUsesAllItsWorkersAndNoMore(t *testing.T) {
	r := newRig(t)
	var last pipeline.Progress
	r.env.Progress = func(p pipeline.Progress) { last = p }
	var (
		started, busy atomic.Int32
		firstThree    sync.WaitGroup
	)
	firstThree.Add(3)
	report, err := r.run(t.Context(), pipeline.Stage{BatchSize: 2, Workers: 3, Do: func(_ context.Context, numbers []int) (pipeline.Result, error) {
		defer busy.Add(-1)
		if busy.Add(1) > 3 {
			t.Error("a fourth worker")
		}
		if started.Add(1) <= 3 {
			firstThree.Done()
			firstThree.Wait()
		}
		return pipeline.Result{Counts: pipeline.Counts{pipeline.Judged: len(numbers)}, Usage: pipeline.Usage{Calls: 1, InputTokens: 10}}, nil
	}})
	if err != nil || report.Counts[pipeline.Judged] != 12 || last.Done != 12 || last.Total != 12 || last.Status != pipeline.StatusDone {
		t.Errorf("%v, with the last progress %+v", err, last)
	}
	if usage, err := r.repo.Stages.Usage(t.Context()); err != nil || len(usage) != 1 || usage[0].InputTokens != 60 {
		t.Errorf("recorded %+v, %v", usage, err)
	}
}

func TestAFailedItemIsCountedAndLogged(t *testing.T) {
	r := newRig(t)
	report, err := r.run(t.Context(), pipeline.Stage{Do: func(_ context.Context, numbers []int) (result pipeline.Result, _ error) {
		if numbers[0] == 7 {
			result.Failures = []pipeline.Failure{{Number: 7, Class: "cut_off", Err: errors.New("too long")}}
		} else {
			result.Count(pipeline.Judged, 1)
		}
		return result, nil
	}})
	if err != nil || report.Status != pipeline.StatusPartial || report.Counts.String() != "1 failed (1 cut off), 11 judged" {
		t.Errorf("%v, %s: %s", err, report.Status, report.Counts)
	}
	type entry struct {
		Repo, Type, Stage, Status string
		ItemID                    int    `json:"item_id"`
		ErrorClass                string `json:"error_class"`
	}
	var got entry
	if err := json.NewDecoder(r.log).Decode(&got); err != nil || got != (entry{"acme/widgets", "issue", "judge", "failed", 7, "cut_off"}) {
		t.Errorf("logged %+v, %v", got, err)
	}
}

func TestAStageStops(t *testing.T) {
	broken := errors.New("broken")
	for _, c := range []struct {
		status  pipeline.Status
		atFifth func(cancel func()) error
		want    error
	}{
		{pipeline.StatusFailed, func(func()) error { return broken }, broken},
		{pipeline.StatusCancelled, func(cancel func()) error { cancel(); return nil }, context.Canceled},
		{pipeline.StatusCapped, func(func()) error { return pipeline.NewBudget(0).Spend() }, nil},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		batches := 0
		report, err := newRig(t).run(ctx, pipeline.Stage{Do: func(context.Context, []int) (pipeline.Result, error) {
			if batches++; batches == 5 {
				return pipeline.Result{}, c.atFifth(cancel)
			}
			return pipeline.Result{}, nil
		}})
		cancel()
		if report.Status != c.status || !errors.Is(err, c.want) || batches != 5 {
			t.Errorf("want %s: got %s after %d batches, and %v", c.status, report.Status, batches, err)
		}
	}
}
