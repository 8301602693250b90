package analyze_test

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"dupcanon/db"
	"dupcanon/db/dbtest"
	"dupcanon/llm"
	"dupcanon/llm/llmtest"
	"dupcanon/pipeline/analyze"
	"dupcanon/triage"
	"dupcanon/triage/plan"
)

// Each case fills a database, so there are few; the flags can ask for more.
func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "12")
}

func TestFiftyReportsOfOneBugCloseIntoOneCanonical(t *testing.T) {
	for _, retrieval := range []triage.Retrieval{triage.Lexical, triage.Vector, triage.Hybrid} {
		t.Run(string(retrieval), func(t *testing.T) {
			dbtest.Each(t, func(t *testing.T, store *db.Store) {
				f := newFixture(t, store)
				f.useJudge(llm.Gemini, llmtest.Options{Generate: alwaysRight})
				f.useEmbedder(llm.OpenAI, llmtest.Options{})
				github := f.useGitHub(reports(append([]int{50}, slices.Repeat([]int{1}, 20)...)...))

				closes := f.run(analyze.Options{Retrieval: retrieval}).Boards[0].Plan.Closes()
				if len(closes) != 49 || slices.ContainsFunc(closes, func(r triage.Row) bool { return r.Canonical != 100 || bugOf(r.Number) != 1 }) {
					t.Fatalf("%d closes, in %d clusters", len(closes), len(f.board().OpenClusters()))
				}
				f.acceptAndApply()

				// The latecomer would win on discussion, were it not for the closes.
				late := report(150)
				late.Comments, late.UpdatedAt = 30, time.Now()
				github.Add(late)
				f.sync()
				if closes := f.run(analyze.Options{Retrieval: retrieval}).Boards[0].Plan.Closes(); len(closes) != 1 {
					t.Fatalf("the closes are %+v", closes)
				}
				f.acceptAndApply()
				for number := 101; number <= 150; number++ {
					if it, _ := github.Item(number); it.IsOpen() || it.DuplicateOf != 100 {
						t.Errorf("#%d is %s, a duplicate of #%d", number, it.State, it.DuplicateOf)
					}
				}
			})
		})
	}
}

func TestThePlanHashIsTheSameInAnyImportOrderAndOnEitherStore(t *testing.T) {
	reference := dbtest.Open(t, dbtest.SQLite(t))
	cases := 0
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		rapid.Check(t, func(rt *rapid.T) {
			items := reports(rapid.SliceOfN(rapid.IntRange(1, 6), 2, 4).Draw(rt, "reports")...)
			for i := range items {
				items[i].Comments = rapid.IntRange(0, 2).Draw(rt, "comments")
			}
			type step struct {
				action triage.Action
				pair   triage.Pair
			}
			number := rapid.Map(rapid.SampledFrom(items), func(it triage.Item) int { return it.Number })
			steps := rapid.SliceOfN(rapid.Custom(func(rt *rapid.T) step {
				action := rapid.SampledFrom([]triage.Action{triage.Accept, triage.Reject, triage.Skip, triage.Pin}).Draw(rt, "action")
				return step{action, triage.Pair{Number: number.Draw(rt, "item"), Target: number.Draw(rt, "target")}}
			}), 0, 6).Draw(rt, "decisions")
			withModel := rapid.Bool().Draw(rt, "model")

			cases++
			hash := func(store *db.Store, batches [][]triage.Item) string {
				f := newFixtureFor(t, store, triage.Repo{Host: "github.com", Owner: "acme", Name: fmt.Sprint("case", cases)})
				if withModel {
					f.useJudge(llm.Gemini, llmtest.Options{Generate: alwaysRight})
				}
				for _, batch := range batches {
					f.save(batch...)
				}
				f.run(analyze.Options{K: 3})
				for _, s := range steps {
					// A refusal is part of the history: both sides must meet the same.
					_ = f.decide(s.action, s.pair)
				}
				return plan.Hash(f.run(analyze.Options{K: 3}).Boards[0].Plan)
			}
			shuffled := slices.Collect(slices.Chunk(rapid.Permutation(items).Draw(rt, "order"), rapid.IntRange(1, 9).Draw(rt, "batch")))
			if want, got := hash(reference, [][]triage.Item{items}), hash(store, shuffled); got != want {
				rt.Fatalf("the hash is %s, want %s", got, want)
			}
		})
	})
}

func TestACancelledRunKeepsWhatWasPaidFor(t *testing.T) {
	f := newFixture(t, dbtest.Open(t, dbtest.SQLite(t)))
	f.save(reports(6, 6)...)
	ctx, cancel := context.WithCancel(t.Context())
	var calls atomic.Int32
	f.useJudge(llm.Gemini, llmtest.Options{Generate: func(system, prompt string) string {
		if calls.Add(1) == 5 {
			cancel()
		}
		return alwaysRight(system, prompt)
	}})
	if _, err := analyze.All(ctx, f.env, []triage.Scope{issues}, analyze.Options{JudgeWorkers: 1}, agree); err == nil {
		t.Fatal("the run was not cancelled")
	}
	if unjudged := must(f.analysis(analyze.Options{}).Freshness(t.Context()))(f).ToJudge; unjudged < 7 || unjudged > 8 {
		t.Errorf("%d of 12 sets are left after the fifth call", unjudged)
	}
	if closes := f.run(analyze.Options{JudgeWorkers: 1}).Boards[0].Plan.Closes(); len(closes) != 10 {
		t.Errorf("the closes are %+v", closes)
	}
}
