package workers_test

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"dupcanon/db/dbtest"
	"dupcanon/llm/llmtest"
	"dupcanon/pipeline"
	"dupcanon/pipeline/workers"
	"dupcanon/triage"
)

const bugs = 10

func TestWorkersComeToWhatOneProcessDoes(t *testing.T) {
	t.Parallel()
	team := newTeam(t, dbtest.Postgres(t), bugs, true)
	a, b := team.startTwoWorkers()
	got, want := must(team.run(issues, workers.CrewOptions{})), alone(t, bugs, true)
	if !reflect.DeepEqual(got, want) {
		t.Errorf("workers came to\n%+v, want\n%+v", got, want)
	}
	if calls(a.Server) == 0 || calls(b.Server) == 0 || calls(a.Server, b.Server) != want.usage.Calls {
		t.Errorf("the workers made %d and %d of %d calls", calls(a.Server), calls(b.Server), want.usage.Calls)
	}
	if again := must(team.run(issues, workers.CrewOptions{})); again.hash != want.hash || again.usage.Calls != 0 {
		t.Errorf("a rerun came to %+v", again)
	}
}

func TestWorkersWriteIntentCards(t *testing.T) {
	t.Parallel()
	cards := triage.Scope{Type: triage.Issue, Source: triage.SourceIntent}
	team := newTeam(t, dbtest.Postgres(t), 3, true)
	team.startWorker("m", llmtest.Options{})
	got, want := must(team.run(cards, workers.CrewOptions{})), must(newTeam(t, dbtest.SQLite(t), 3, true).runLocally(cards))
	if !reflect.DeepEqual(got, want) || got.counts[pipeline.Failed] != 0 || got.counts[pipeline.Embedded] != 12 {
		t.Errorf("a worker came to\n%+v, want\n%+v", got, want)
	}
}

func TestKillingAWorkerLosesNothing(t *testing.T) {
	t.Parallel()
	team := newTeam(t, dbtest.Postgres(t), bugs, false)
	// The victim dies in the middle of its third call. Only then does another start.
	var victim atomic.Pointer[os.Process]
	killed := make(chan struct{})
	victim.Store(team.startProcess(team.server(llmtest.Options{Fault: func(c llmtest.Call) llmtest.Fault {
		if c.Number == 3 {
			must(0, victim.Load().Kill())
			close(killed)
		}
		if c.Number >= 3 {
			return llmtest.Hang
		}
		return ""
	}})))
	var (
		got outcome
		run errgroup.Group
	)
	run.Go(func() (err error) {
		got, err = team.run(issues, workers.CrewOptions{})
		return err
	})
	<-killed
	team.startWorker("m", llmtest.Options{})
	must(0, run.Wait())
	if want := alone(t, bugs, false); got.hash != want.hash || got.counts[pipeline.Judged] != want.counts[pipeline.Judged] || got.counts[pipeline.Failed] != 0 {
		t.Errorf("the run came to\n%+v, want\n%+v", got, want)
	}
}

func TestAWorkerThatIsStoppedFinishesItsCalls(t *testing.T) {
	t.Parallel()
	team := newTeam(t, dbtest.Postgres(t), bugs, false)
	busy, interrupted := newSignal(), newSignal()
	leaver := team.startWorker("m", team.holding(busy, interrupted))
	var (
		got outcome
		run errgroup.Group
	)
	run.Go(func() (err error) {
		got, err = team.run(issues, workers.CrewOptions{})
		return err
	})
	<-busy.given
	leaver.interrupt()
	interrupted.give()
	must(0, leaver.wait())
	other := team.startWorker("m", llmtest.Options{})
	must(0, run.Wait())
	if want := alone(t, bugs, false); !reflect.DeepEqual(got, want) || calls(leaver.Server, other.Server) != want.usage.Calls {
		t.Errorf("with %d and %d calls the run came to\n%+v, want\n%+v", calls(leaver.Server), calls(other.Server), got, want)
	}
}

func TestTheCapHoldsForAllWorkersTogether(t *testing.T) {
	t.Parallel()
	team := newTeam(t, dbtest.Postgres(t), bugs, false)
	a, b := team.startTwoWorkers()
	got := must(team.run(issues, workers.CrewOptions{MaxCalls: new(13)}))
	if !got.capped || got.usage.Calls != 13 || calls(a.Server, b.Server) != 13 {
		t.Errorf("%d calls, and the run came to %+v", calls(a.Server, b.Server), got)
	}
	if rest, want := must(team.run(issues, workers.CrewOptions{})), alone(t, bugs, false); rest.hash != want.hash || rest.usage.Calls != want.usage.Calls-13 {
		t.Errorf("the rest came to %+v, and a whole run to %+v", rest, want)
	}
}

func TestAFailedItemIsTheRunsToReport(t *testing.T) {
	t.Parallel()
	team := newTeam(t, dbtest.Postgres(t), 3, false)
	team.startWorker("m", llmtest.Options{Generate: func(system, prompt string) string {
		if before, _, _ := strings.Cut(prompt, "candidates"); strings.Contains(before, report(20).Title) {
			return "no\x00 JSON"
		}
		return alwaysRight(system, prompt)
	}})
	got := must(team.run(issues, workers.CrewOptions{}))
	failures := must(team.repo.Failures.List(t.Context(), issues, string(pipeline.StageJudge)))
	if got.counts[pipeline.Failed] == 0 || len(failures) != 1 || failures[0].Number != 20 || failures[0].Class != "invalid_reply" {
		t.Fatalf("the counts are %v, and the failures %+v", got.counts, failures)
	}
	if artifact := string(must(os.ReadFile(failures[0].Artifact))); !strings.Contains(artifact, `no\u0000 JSON`) {
		t.Errorf("the artifact is %s", artifact)
	}
}

func TestAWorkerWhoseModelFailsLeavesTheWorkToOthers(t *testing.T) {
	t.Parallel()
	team := newTeam(t, dbtest.Postgres(t), bugs, false)
	badKey := llmtest.Options{Fault: func(llmtest.Call) llmtest.Fault { return llmtest.BadKey }}
	team.startWorker("m", badKey)
	_, err := team.run(issues, workers.CrewOptions{})
	wantError(t, err, "the last worker has stopped", "API key was refused")

	refused := newSignal()
	team.startWorker("m", team.holding(newSignal(), refused))
	bad := team.startWorker("m", llmtest.Options{Fault: func(llmtest.Call) llmtest.Fault {
		refused.give()
		return llmtest.BadKey
	}})
	if got := must(team.run(issues, workers.CrewOptions{})); got.hash != alone(t, bugs, false).hash {
		t.Errorf("the run came to %+v", got)
	}
	wantError(t, bad.wait(), "API key was refused")
}

func TestARunSaysWhyNoWorkerTakesItsJobs(t *testing.T) {
	t.Parallel()
	team := newTeam(t, dbtest.Postgres(t), 2, false)
	var waited string
	team.env.Progress = func(p pipeline.Progress) { waited += p.WaitReason }
	hasty := workers.CrewOptions{Patience: time.Nanosecond}
	_, err := team.run(issues, hasty)
	wantError(t, err, "no worker is running", "dupcanon worker")
	if !strings.Contains(waited, "no worker is running") {
		t.Errorf("the progress said %q", waited)
	}

	other := team.startWorker("other", llmtest.Options{})
	_, err = team.run(issues, hasty)
	wantError(t, err, "no worker has the judge openai/m on", "only the judge openai/other on")

	older := team.startWorker("m", llmtest.Options{})
	hasty.Version = "v2"
	_, err = team.run(issues, hasty)
	wantError(t, err, "no worker has the judge openai/m on dupcanon v2")
	if n := calls(other.Server, older.Server); n != 0 {
		t.Errorf("the wrong workers made %d calls", n)
	}
}

func TestAnEditDuringARunDoesNotKeepItGoing(t *testing.T) {
	t.Parallel()
	team := newTeam(t, dbtest.Postgres(t), 3, false)
	// The run has read the texts by the time it waits, and the worker has not.
	waiting := newSignal()
	team.env.Progress = func(p pipeline.Progress) {
		if p.WaitReason != "" {
			waiting.give()
		}
	}
	var run errgroup.Group
	run.Go(func() error {
		_, err := team.run(issues, workers.CrewOptions{})
		return err
	})
	<-waiting.given
	edited := report(10)
	edited.Body += " and more"
	must(team.repo.Items.Save(t.Context(), []triage.Item{edited}, time.Now()))
	team.startWorker("m", llmtest.Options{})
	must(0, run.Wait())
	if got := must(team.run(issues, workers.CrewOptions{})); got.closes < 6 {
		t.Errorf("the next run came to %+v", got)
	}
}

// BenchmarkWorkers judges 800 reports against model servers that take 200 ms a
// call. Each worker is a process with a server of its own. Run it with -benchtime 1x.
func BenchmarkWorkers(b *testing.B) {
	const bugs = 200
	want := alone(b, bugs, false)
	for _, n := range []int{1, 3} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				team := newTeam(b, dbtest.Postgres(b), bugs, false)
				for range n {
					team.startProcess(team.server(llmtest.Options{Delay: 200 * time.Millisecond}))
				}
				b.StartTimer()
				got := must(team.run(issues, workers.CrewOptions{}))
				if got.hash != want.hash {
					b.Fatalf("the plan is %s, want %s", got.hash, want.hash)
				}
				b.ReportMetric(float64(got.usage.Calls), "calls")
			}
		})
	}
}
