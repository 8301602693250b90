package db_test

import (
	"math"
	"testing"

	"dupcanon/db"
	"dupcanon/triage"
)

func TestCandidateSets(t *testing.T) {
	eachRepo(t, func(t *testing.T, r fixture) {
		ctx := t.Context()
		sets := []triage.CandidateSet{set(1), set(2, 5, 1, 3), set(3, 1)}
		sets[1].History = set(2, 6, 4).Candidates
		sets[1].Recipe = triage.Recipe{Retrieval: triage.Hybrid, Embedder: "e", K: 3, MinScore: 0.75, Include: triage.AnyState, EarlierOnly: true, Version: 2, Partial: true}
		ok(t, r.Candidates.Save(ctx, issues, []triage.CandidateSet{set(3, 4, 5), set(2, 4)}, noon))
		ok(t, r.Candidates.Save(ctx, issues, append([]triage.CandidateSet{set(3, 6)}, sets...), noon))
		same(t, must(r.Candidates.List(ctx, issues)), sets)
		same(t, must(r.Candidates.Get(ctx, issues, 6, 2)), sets[1:2])
		same(t, must(r.Candidates.Heads(ctx, issues))[1], db.SetHead{Number: 2, TextHash: "h2", Recipe: sets[1].Recipe})
		same(t, must(r.Candidates.List(ctx, intents)), nil)

		fails(t, r.Candidates.Save(ctx, issues, []triage.CandidateSet{set(2, 7)}, noon), "does not hold an item")
		same(t, must(r.Candidates.List(ctx, issues)), sets)
	})
}

func TestWhatMakesASetUnjudged(t *testing.T) {
	eachRepo(t, func(t *testing.T, r fixture) {
		ctx := t.Context()
		for _, scope := range []triage.Scope{issues, intents} {
			ok(t, r.Candidates.Save(ctx, scope, []triage.CandidateSet{set(2, 1), set(3, 2), set(4, 1), set(5, 1)}, noon))
			same(t, must(r.Candidates.Unjudged(ctx, scope, local)), []int{2, 3, 4, 5})
			for _, judge := range []triage.Judge{local, model, local} {
				ok(t, r.Verdicts.Save(ctx, scope, judge, db.Judged{Sets: []int{2, 3, 4, 5, 6}}, noon))
			}
		}
		edited, relabelled := issue(2), issue(1)
		edited.Title, relabelled.Labels = "Edited", []string{"bug"}
		must(r.Items.Save(ctx, []triage.Item{edited, relabelled}, noon))
		ok(t, r.Candidates.Save(ctx, issues, []triage.CandidateSet{set(4, 1), set(6, 1)}, noon))
		ok(t, r.Verdicts.Forget(ctx, issues, model))

		same(t, must(r.Candidates.Unjudged(ctx, issues, local)), []int{3, 4, 6})
		same(t, must(r.Candidates.Unjudged(ctx, issues, model)), []int{2, 3, 4, 5, 6})
		same(t, must(r.Candidates.Unjudged(ctx, intents, model)), []int{3})
		for _, head := range append(must(r.Candidates.Heads(ctx, issues)), must(r.Candidates.Heads(ctx, intents))...) {
			same(t, head.Stale, head.Number == 2)
		}
		ok(t, r.Candidates.Save(ctx, issues, []triage.CandidateSet{set(2, 1)}, noon))
		same(t, must(r.Candidates.Heads(ctx, issues))[0].Stale, false)
		same(t, must(must(r.store.Repo(ctx, gadgets)).Candidates.Unjudged(ctx, issues, local)), nil)
	})
}

func TestVerdicts(t *testing.T) {
	eachRepo(t, func(t *testing.T, r fixture) {
		ctx := t.Context()
		save := func(judge triage.Judge, verdicts ...triage.Verdict) error {
			return r.Verdicts.Save(ctx, issues, judge, db.Judged{Verdicts: verdicts, ModelVersion: "001"}, noon)
		}
		first, back, other := verdict(local, 2, 1, triage.Unrelated), verdict(model, 1, 2, triage.Superset), verdict(local, 3, 1, triage.Subset)
		again, edited := first, first
		again.Relation, again.Thin, again.Lead, again.Reason = triage.Equivalent, true, -1.0/3, "cut \xe2\x82 off\x00"
		edited.ItemHash, edited.KindMismatch = "h2 edited", true
		ok(t, save(local, other, first))
		ok(t, save(local, first, edited, again))
		ok(t, save(model, back))
		ok(t, r.Verdicts.Forget(ctx, issues, local))
		broken := verdict(local, 4, 1, triage.Subset)
		broken.Confidence = math.NaN()
		fails(t, save(local, verdict(local, 5, 1, triage.Subset), broken), "not a number")

		again.Reason = "cut \uFFFD off\uFFFD"
		same(t, must(r.Verdicts.Of(ctx, issues, local, 1, 2)), []triage.Verdict{again, edited})
		same(t, must(r.Verdicts.List(ctx, issues)), []triage.Verdict{back, again, edited, other})
		same(t, must(r.Verdicts.List(ctx, intents)), nil)

		ok(t, r.Verdicts.SetSettled(ctx, issues, local, "print"))
		ok(t, r.Verdicts.SetSettled(ctx, intents, local, "other"))
		same(t, must(r.Verdicts.Settled(ctx, issues, local)), "print")
		same(t, must(r.Verdicts.Settled(ctx, pulls, local)), "")
		same(t, must(r.Verdicts.Count(ctx, issues, local)), 3)
		same(t, must(r.Verdicts.Count(ctx, pulls, local)), 0)
	})
}

func TestEdges(t *testing.T) {
	eachRepo(t, func(t *testing.T, r fixture) {
		ctx, raw := t.Context(), rawSQL(t, r.location)
		ok(t, r.Edges.Replace(ctx, issues, []triage.Edge{edge(2, 1), edge(3, 1), edge(4, 1), edge(5, 1)}, noon))
		rejudged := edge(4, 1)
		rejudged.Judge = model
		edges := []triage.Edge{edge(2, 1), edge(3, 2), rejudged}
		ok(t, r.Edges.Replace(ctx, issues, edges, later))
		same(t, count(t, raw, "duplicate_edges WHERE status = 'rejected'"), 2)
		same(t, count(t, raw, "duplicate_edges WHERE from_number = 2 AND updated_at = (SELECT min(updated_at) FROM duplicate_edges)"), 1)
		ok(t, r.Edges.Replace(ctx, intents, []triage.Edge{edge(2, 3)}, later))

		// Replace checks none of these itself: the database does.
		fails(t, r.Edges.Replace(ctx, issues, []triage.Edge{edge(2, 7)}, later), "does not hold an item")
		fails(t, r.Edges.Replace(ctx, issues, []triage.Edge{edge(7, 2)}, later), "does not hold an item")
		fails(t, r.Edges.Replace(ctx, issues, []triage.Edge{edge(2, 1), edge(2, 3)}, later), "constraint")
		fails(t, r.Edges.Replace(ctx, issues, []triage.Edge{edge(2, 2)}, later), "constraint")
		same(t, must(r.Edges.List(ctx, issues)), edges)

		ok(t, r.Edges.Replace(ctx, issues, []triage.Edge{edge(3, 1)}, later))
		same(t, must(r.Edges.List(ctx, issues)), []triage.Edge{edge(3, 1)})
	})
}
