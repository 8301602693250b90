package analyze_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"dupcanon/db"
	"dupcanon/db/dbtest"
	"dupcanon/llm"
	"dupcanon/llm/llmtest"
	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/triage"
)

func TestAFailingBatchIsSplitUntilTheBadItemIsAlone(t *testing.T) {
	for _, fault := range []llmtest.Fault{llmtest.BadRequest, llmtest.ZeroVector, llmtest.MissingVector, llmtest.WrongSize} {
		t.Run(string(fault), func(t *testing.T) {
			f := newFixture(t, dbtest.Open(t, dbtest.SQLite(t)))
			items := reports(40)
			items[7].Title = "poison"
			f.save(items...)
			f.useEmbedder(llm.OpenAI, llmtest.Options{Fault: func(c llmtest.Call) llmtest.Fault {
				if slices.ContainsFunc(c.Texts, func(s string) bool { return strings.HasPrefix(s, "poison") }) {
					return fault
				}
				return ""
			}})
			report := must(f.analysis(analyze.Options{}).Embed(t.Context()))(f)
			if report.Counts[pipeline.Embedded] != 39 || report.Counts[pipeline.Failed] != 1 || !strings.HasPrefix(report.FirstFailure, "#107:") {
				t.Errorf("%s; %s", report.Counts, report.FirstFailure)
			}
			sets := must(f.analysis(analyze.Options{Retrieval: triage.Vector}).Candidates(t.Context()))(f)
			if sets.Counts[pipeline.SetsBuilt] != 39 || sets.Counts[pipeline.Skipped] != 1 {
				t.Errorf("vector retrieval: %s", sets.Counts)
			}
		})
	}
}

func TestOnlyAnEditOfTheTextIsEmbeddedAgain(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		f := newFixture(t, store)
		items := reports(5)
		f.save(items...)
		server := f.useEmbedder(llm.Gemini, llmtest.Options{})
		must(f.analysis(analyze.Options{}).Embed(t.Context()))(f)
		items[0].Labels, items[1].Body = []string{"bug"}, "other words"
		f.save(items...)
		must(f.analysis(analyze.Options{}).Embed(t.Context()))(f)
		if got := server.Counts().Texts; got != 6 {
			t.Errorf("%d texts were embedded", got)
		}
	})
}

func TestVectorRetrievalNeedsVectors(t *testing.T) {
	f := newFixture(t, dbtest.Open(t, dbtest.SQLite(t)))
	f.save(reports(2)...)
	if _, err := f.analysis(analyze.Options{Retrieval: triage.Vector}).Candidates(t.Context()); err == nil || !strings.Contains(err.Error(), "dupcanon embed") {
		t.Errorf("got %v", err)
	}
}

func TestClosedItemsAreHistoryAndLaterOnesCanBeLeftOut(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		f := newFixture(t, store)
		items := reports(5)
		items[0].State = triage.StateClosed
		items[1].State = triage.StateGone
		f.save(items...)
		numbers := func(candidates []triage.Candidate) (out []int) {
			for _, c := range candidates {
				out = append(out, c.Number)
			}
			slices.Sort(out)
			return out
		}
		for _, c := range []struct {
			opts          analyze.Options
			open, history []int
		}{
			{analyze.Options{}, []int{102, 104}, []int{100}},
			{analyze.Options{EarlierOnly: true}, []int{102}, []int{100}},
			{analyze.Options{Include: triage.AnyState}, []int{100, 102, 104}, nil},
		} {
			must(f.analysis(c.opts).Candidates(t.Context()))(f)
			set := must(f.repo.Candidates.Get(t.Context(), issues, 103))(f)[0]
			if !slices.Equal(numbers(set.Candidates), c.open) || !slices.Equal(numbers(set.History), c.history) {
				t.Errorf("with %+v: candidates %v, history %v", c.opts, set.Candidates, set.History)
			}
		}
	})
}

// On Postgres a few items are looked up in pgvector; SQLite scans every vector.
func TestALookUpInPgvectorFindsWhatAScanDoes(t *testing.T) {
	postgres := dbtest.Postgres(t)
	for _, retrieval := range []triage.Retrieval{triage.Vector, triage.Hybrid} {
		var found [2][]triage.CandidateSet
		for i, location := range []string{dbtest.SQLite(t), postgres} {
			f := newFixture(t, dbtest.Open(t, location))
			f.useEmbedder(llm.OpenAI, llmtest.Options{})
			f.save(reports(60, 60, 60, 60)...)
			f.run(analyze.Options{Retrieval: retrieval})
			f.save(report(170), report(370))
			f.run(analyze.Options{Retrieval: retrieval})
			found[i] = must(f.repo.Candidates.Get(t.Context(), issues, 170, 370))(f)
		}
		if diff := cmp.Diff(found[0], found[1]); diff != "" || len(found[0][1].Candidates) != analyze.DefaultK {
			t.Errorf("%s: %d candidates, and:\n%s", retrieval, len(found[0][1].Candidates), diff)
		}
		postgres = dbtest.Postgres(t)
	}
}
