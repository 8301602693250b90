package db_test

import (
	"context"
	"errors"
	"testing"

	"dupcanon/db"
	"dupcanon/db/dbtest"
	"dupcanon/triage"
)

func ignoreProgress(int, int) {}

// soloStore has a row with each kind of column, and more rows than one batch.
func soloStore(t *testing.T) fixture {
	r := newFixture(t, dbtest.SQLite(t))
	items := make([]triage.Item, 1200)
	for i := range items {
		items[i] = issue(i + 10)
		items[i].Locked, items[i].Labels, items[i].Body = i%2 == 0, []string{"bug", `"é"`}, "tab\t\\N\r\n'💥"
	}
	must(r.Items.Save(t.Context(), items, noon))
	ok(t, r.Embeddings.Save(t.Context(), issues, "e", []db.Embedding{{Number: 1, TextHash: "h", Vector: []float32{0.1, -1e-30, 1.0 / 3}}}, noon))
	ok(t, r.Candidates.Save(t.Context(), issues, []triage.CandidateSet{set(2, 1, 3)}, noon))
	ok(t, r.Verdicts.Save(t.Context(), issues, local, db.Judged{Verdicts: []triage.Verdict{verdict(local, 2, 1, triage.Subset)}, Sets: []int{2}}, noon))
	must(r.Decisions.Append(t.Context(), []triage.Decision{accept(2, 1)}))
	ok(t, r.CloseRuns.Add(t.Context(), closeRun("a")))
	ok(t, r.CloseRuns.Approve(t.Context(), "a", db.Approval{By: "ana", At: later, File: "{\n  \"z\": 1, \"a\": 0.90\n}\n"}))
	return r
}

func TestACopyHoldsTheSameAndGoesOnFromThere(t *testing.T) {
	ctx, url := t.Context(), dbtest.Postgres(t)
	from := soloStore(t)
	copied := must(from.store.CopyTo(ctx, url, ignoreProgress))

	source, target := rawSQL(t, from.location), rawSQL(t, url)
	same(t, len(copied)+1, count(t, source, `sqlite_schema WHERE type = 'table' AND name <> 'sqlite_sequence'`))
	for _, c := range copied {
		same(t, [2]int{c.Rows, count(t, target, "dupcanon."+c.Table)}, [2]int{count(t, source, c.Table), c.Rows})
	}
	same(t, count(t, target, `pg_indexes WHERE indexname = 'embeddings_hnsw_3'`), 1)

	store := dbtest.Open(t, url)
	to := must(store.Repo(ctx, widgets))
	same(t, must(to.Facts(ctx, issues)), must(from.Facts(ctx, issues)))
	same(t, must(to.Items.Get(ctx, triage.Issue, 10, 11)), must(from.Items.Get(ctx, triage.Issue, 10, 11)))
	same(t, must(to.Embeddings.Load(ctx, issues, "e")), must(from.Embeddings.Load(ctx, issues, "e")))
	same(t, must(to.CloseRuns.Latest(ctx, issues)), must(from.CloseRuns.Latest(ctx, issues)))
	same(t, must(to.CloseRuns.Approval(ctx, "a")), must(from.CloseRuns.Approval(ctx, "a")))

	// New rows get ids that the copied ones do not have.
	must(store.AddRepo(ctx, triage.Repo{Host: "github.com", Owner: "acme", Name: "third"}, noon))
	ok(t, to.Verdicts.Save(ctx, issues, model, db.Judged{Sets: []int{2}}, noon))

	_, err := from.store.CopyTo(ctx, url, ignoreProgress)
	fails(t, err, "already holds", "acme/third", "empty database")
}

func TestAnInterruptedCopyLeavesNothingAndCanBeRepeated(t *testing.T) {
	url := dbtest.Postgres(t)
	from := soloStore(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := from.store.CopyTo(ctx, url, func(done, total int) {
		if done > total/2 {
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("the copy ended with %v", err)
	}
	same(t, len(must(dbtest.Open(t, url).Repos(t.Context()))), 0)

	must(from.store.CopyTo(t.Context(), url, ignoreProgress))
	same(t, count(t, rawSQL(t, url), "dupcanon.items"), count(t, rawSQL(t, from.location), "items"))
}

func TestNoCopyIsMadeDuringAnApply(t *testing.T) {
	url := dbtest.Postgres(t)
	from := newFixture(t, dbtest.SQLite(t))
	defer must(from.LockApply(t.Context())).Release()
	_, err := from.store.CopyTo(t.Context(), url, ignoreProgress)
	fails(t, err, "apply is running")
}
