package db_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"dupcanon/db"
	"dupcanon/triage"
)

func TestFacts(t *testing.T) {
	eachRepo(t, func(t *testing.T, r fixture) {
		ctx := t.Context()
		want := triage.Facts{Repo: widgets, Scope: issues, Setup: triage.Setup{Thresholds: triage.DefaultThresholds()}}
		want.Items = must(r.Items.Heads(ctx, triage.Issue))
		same(t, must(r.Facts(ctx, issues)), want)

		unjudged := set(4, 2, 3, 1)
		unjudged.Candidates[1].Cosine, unjudged.History = triage.LeastSimilar-0.01, set(4, 5).Candidates
		ok(t, r.Candidates.Save(ctx, issues, []triage.CandidateSet{set(2, 1), set(3, 1), unjudged, set(5, 1)}, noon))
		edited := issue(5)
		edited.Body = "Edited, so its set is stale."
		must(r.Items.Save(ctx, []triage.Item{edited}, noon))
		want.Items = must(r.Items.Heads(ctx, triage.Issue))
		want.Unjudged, want.Similar = 1, []triage.Similarity{{Pair: triage.Pair{Number: 4, Target: 2}, Cosine: 0.9}, {Pair: triage.Pair{Number: 4, Target: 1}, Cosine: 0.9}}

		want.Verdicts = []triage.Verdict{
			verdict(local, 1, 2, triage.Unrelated), // against the other direction
			verdict(model, 2, 1, triage.Equivalent),
			verdict(local, 2, 1, triage.Subset),
			verdict(model, 3, 1, triage.Unrelated), // against the other judge
			verdict(local, 3, 1, triage.Complementary),
		}
		oldLocal, oldModel := triage.Judge{Provider: triage.LocalProvider}, triage.Judge{Provider: "openai", Model: "x"}
		leftOut := []triage.Verdict{
			verdict(local, 3, 2, triage.Unrelated), verdict(model, 3, 2, triage.Unrelated),
			verdict(oldModel, 3, 2, triage.Equivalent), verdict(oldLocal, 3, 2, triage.Equivalent),
		}
		for _, v := range append(leftOut, want.Verdicts...) {
			ok(t, r.Verdicts.Save(ctx, issues, v.Judge, db.Judged{Verdicts: []triage.Verdict{v}, Sets: []int{v.Number}}, noon))
		}
		ok(t, r.Verdicts.Save(ctx, intents, model, db.Judged{Verdicts: []triage.Verdict{verdict(model, 6, 1, triage.Equivalent)}}, noon))

		want.Setup = triage.Setup{Retrieval: triage.Vector, Embedder: "e", Model: model, Thresholds: triage.Thresholds{MinEdge: 0.8, MinGap: 0.1, MinClose: 0.9}}
		ok(t, r.Setups.Put(ctx, issues, want.Setup))
		want.Maintainers = triage.Maintainers{Origin: triage.FromList, Logins: []string{"ana"}, Uncertain: []string{"bo"}}
		ok(t, r.Maintainers.Put(ctx, want.Maintainers, noon))
		want.Edges = []triage.Edge{edge(2, 1)}
		ok(t, r.Edges.Replace(ctx, issues, want.Edges, noon))
		want.Decisions = must(r.Decisions.Append(ctx, []triage.Decision{accept(2, 1)}))
		ok(t, r.CloseRuns.Add(ctx, closeRun("r1")))
		want.Closures = []triage.Closure{closure("r1", 2, triage.OutcomeIntended)}
		ok(t, r.Closures.Record(ctx, want.Closures[0], nil))

		same(t, must(r.Facts(ctx, issues)), want)
		same(t, len(must(r.Facts(ctx, pulls)).Items), 1)
	})
}

func TestFactsKeepContradictedVerdictsInAnyOrderOfSaving(t *testing.T) {
	seedRapid(t)
	eachRepo(t, func(t *testing.T, r fixture) {
		ctx, round := t.Context(), 0
		rapid.Check(t, func(rt *rapid.T) {
			round++
			scope := triage.Scope{Type: triage.Issue, Source: triage.Source(fmt.Sprint(round))}
			ok(t, r.Setups.Put(ctx, scope, triage.Setup{Model: model}))
			for range 3 {
				judge := rapid.SampledFrom([]triage.Judge{local, model}).Draw(rt, "judge")
				var work db.Judged
				for range 3 {
					ends := rapid.Permutation([]int{1, 2, 3}).Draw(rt, "ends")
					relation := rapid.SampledFrom([]triage.Relation{triage.Unrelated, triage.Unrelated, triage.Subset}).Draw(rt, "relation")
					work.Verdicts = append(work.Verdicts, verdict(judge, ends[0], ends[1], relation))
				}
				ok(t, r.Verdicts.Save(ctx, scope, judge, work, noon))
			}
			all := must(r.Verdicts.List(ctx, scope))
			want := slices.DeleteFunc(slices.Clone(all), func(v triage.Verdict) bool {
				return !slices.ContainsFunc(all, func(w triage.Verdict) bool { return w.Key() == v.Key() && w.Relation != triage.Unrelated })
			})
			if got := must(r.Facts(ctx, scope)).Verdicts; !slices.Equal(got, want) {
				rt.Fatalf("got %v, want %v", got, want)
			}
		})
	})
}
