package backtest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"dupcanon/db"
	"dupcanon/db/dbtest"
	"dupcanon/llm"
	"dupcanon/llm/llmtest"
	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/pipeline/internal/pipelinetest"
	"dupcanon/triage"
	"dupcanon/triage/judge"
)

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// history has #4, #5 and #6 closed into #1, #2 and #3.
func history() []triage.Item {
	var items []triage.Item
	for i, title := range []string{
		"Printer queue stalls after duplex jobs", "Calendar reminders ring twice at midnight", "Thumbnails vanish from gallery folders",
		"Duplex jobs leave printer queue stalled", "Midnight calendar reminders ringing twice", "Pictures show no preview anywhere",
	} {
		it := triage.Item{Type: triage.Issue, Number: i + 1, Title: title, State: triage.StateOpen, CreatedAt: epoch.AddDate(0, 0, i)}
		if i >= 3 {
			it.State, it.StateReason, it.DuplicateOf = triage.StateClosed, triage.ReasonDuplicate, i-2
		}
		items = append(items, it)
	}
	return items
}

func stored(t *testing.T, store *db.Store, items []triage.Item) *pipeline.Env {
	env := pipelinetest.Env(store, t.TempDir())
	repo, err := store.AddRepo(t.Context(), env.Repo, epoch)
	if err == nil {
		_, err = repo.Items.Save(t.Context(), items, epoch)
	}
	if err != nil {
		t.Fatal(err)
	}
	return env
}

func replayed(t *testing.T, env *pipeline.Env, opts Options) Result {
	results, err := Run(t.Context(), env, triage.GitHubTypes(), opts)
	if err != nil || len(results) != 1 {
		t.Fatalf("%d results: %v", len(results), err)
	}
	if left, _ := os.ReadDir(env.DataDir); len(left) > 0 {
		t.Errorf("%s was left behind", left[0].Name())
	}
	results[0].Reports = nil
	return results[0]
}

func TestWhatCameLaterChangesNothing(t *testing.T) {
	want := replayed(t, stored(t, dbtest.Open(t, dbtest.SQLite(t)), history()), Options{})
	miss := Miss{Number: 6, Title: history()[5].Title, DuplicateOf: 3, TargetTitle: history()[2].Title}
	if want.Queries != 3 || want.RecallAt1 != 2.0/3 || want.Called.Known != 2 || !slices.Equal(want.Misses, []Miss{miss}) {
		t.Fatalf("got %+v", want)
	}
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		items := history()
		items[0].State, items[0].Locked = triage.StateClosed, true
		items[4].Comments, items[4].Labels = 90, []string{"duplicate"}
		items = append(items, triage.Item{Type: triage.Issue, Number: 7, Title: items[0].Title, State: triage.StateGone, DuplicateOf: 1})
		if got := replayed(t, stored(t, store, items), Options{}); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v\nwant %+v", got, want)
		}
	})
}

func TestVetoesAreChargedForWhatTheyLose(t *testing.T) {
	env := stored(t, dbtest.Open(t, dbtest.SQLite(t)), history())
	// The model finds each duplicate, but takes #5 for a request.
	server := llmtest.New(t, llmtest.Options{Generate: func(_, prompt string) string {
		var q judge.Question
		if err := json.Unmarshal([]byte(prompt), &q); err != nil {
			return err.Error()
		}
		kinds := map[bool]judge.Kind{false: judge.KindBug, true: judge.KindRequest}
		relations := map[bool]triage.Relation{false: triage.Unrelated, true: triage.Equivalent}
		var verdicts []string
		for _, c := range q.Candidates {
			verdicts = append(verdicts, fmt.Sprintf(`"%d":{"reason":"","kind":%q,"relation":%q,"confidence":0.87}`,
				c.Number, kinds[c.Number == 5], relations[c.Number%3 == q.Item.Number%3]))
		}
		return fmt.Sprintf(`{"item_kind":%q,"verdicts":{%s}}`, kinds[q.Item.Number == 5], strings.Join(verdicts, ","))
	}})
	var err error
	if env.Generator, err = llm.NewGenerator(t.Context(), server.Config(llm.OpenAI)); err != nil {
		t.Fatal(err)
	}
	answer := func(yes bool) Options {
		return Options{Confirm: func(context.Context, analyze.Estimate) (bool, error) { return yes, nil }}
	}
	if got := replayed(t, env, answer(false)); got.Judge != triage.LocalProvider || server.Counts().GenerateCalls > 0 {
		t.Errorf("after a no, the judge is %s and the server has %+v", got.Judge, server.Counts())
	}
	got := replayed(t, env, answer(true))
	if got.Called.Known != 2 || got.Sound.Recall != 1.0/3 || got.Closes != (Score{}) || got.Vetoes[0] != (VetoCost{triage.VetoKindMismatch, 1, 1}) {
		t.Errorf("got %+v", got)
	}
}

func TestOwnClosesAreNoTruth(t *testing.T) {
	got := recorded(history(), []triage.Closure{
		{Pair: triage.Pair{Number: 4, Target: 1}, Outcome: triage.OutcomeClosed},
		{Pair: triage.Pair{Number: 5, Target: 2}, Outcome: triage.OutcomeSkipped},
	})
	if want := []triage.Pair{{Number: 5, Target: 2}, {Number: 6, Target: 3}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
