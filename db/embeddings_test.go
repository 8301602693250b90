package db_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"dupcanon/db"
	"dupcanon/db/dbtest"
	"dupcanon/triage"
)

func TestEmbeddings(t *testing.T) {
	eachRepo(t, func(t *testing.T, r fixture) {
		ctx := t.Context()
		want := []db.Embedding{{Number: 1, TextHash: "a", Vector: []float32{1.0 / 3, -2e-20}}, {Number: 2, TextHash: "b", Vector: []float32{0, 1}}}
		ok(t, r.Embeddings.Save(ctx, issues, "e", []db.Embedding{{Number: 2, TextHash: "old", Vector: []float32{1, 1}}}, noon))
		ok(t, r.Embeddings.Save(ctx, issues, "e", want, noon))
		ok(t, r.Embeddings.Save(ctx, issues, "wider", []db.Embedding{{Number: 3, Vector: []float32{1, 2, 3}}}, noon))
		ok(t, r.Embeddings.EnsureIndex(ctx, 2))
		for _, bad := range [][]float32{nil, {0, 0}, {1, float32(math.NaN())}, {1, float32(math.Inf(1))}, make([]float32, 16001)} {
			fails(t, r.Embeddings.Save(ctx, issues, "e", []db.Embedding{{Number: 3, Vector: []float32{1, 1}}, {Number: 4, Vector: bad}}, noon), "#4")
		}
		same(t, must(r.Embeddings.Load(ctx, issues, "e")), want)
		same(t, must(r.Embeddings.Load(ctx, issues, "e", 2, 5)), want[1:])
		same(t, must(r.Embeddings.Load(ctx, intents, "e")), nil)
		same(t, must(r.Embeddings.Hashes(ctx, issues, "e")), map[int]string{1: "a", 2: "b"})

		_, err := r.Embeddings.Nearest(ctx, issues, "e", db.NearestQuery{Vector: []float32{1, 0}, K: 1})
		same(t, err == nil, isPostgres(r.location))
		same(t, r.Embeddings.Indexed(), isPostgres(r.location))
	})
}

func TestNearestUsesTheIndexUnderFilters(t *testing.T) {
	for _, size := range []struct{ items, dim int }{{1500, 16}, {200, 3072}} {
		t.Run(fmt.Sprint(size.dim), func(t *testing.T) {
			ctx, r := t.Context(), newFixture(t, dbtest.Postgres(t))
			items, embeddings := randomEmbeddings(size.items, size.dim)
			for i := range items {
				if items[i].Number%(size.items/20) != 0 {
					items[i].State = triage.StateClosed
				}
			}
			must(r.Items.Save(ctx, items, noon))
			ok(t, r.Embeddings.Save(ctx, issues, "e", embeddings, noon))
			ok(t, r.Embeddings.Save(ctx, intents, "e", embeddings[:3], noon))
			ok(t, r.Embeddings.Save(ctx, issues, "narrow", []db.Embedding{{Number: 1, Vector: []float32{1}}}, noon))
			q := db.NearestQuery{Vector: embeddings[size.items-1].Vector, K: 8, States: triage.OnlyOpen}
			exact := must(r.Embeddings.Nearest(ctx, issues, "e", q))
			same(t, exact[0], size.items)
			same(t, len(exact), 8)
			for _, number := range exact {
				same(t, items[number-1].State, triage.StateOpen)
			}

			ok(t, r.Embeddings.EnsureIndex(ctx, size.dim))
			ok(t, r.Embeddings.EnsureIndex(ctx, size.dim))
			for range 2 { // without statistics, then with them
				plan, numbers, err := r.Embeddings.ExplainNearest(ctx, issues, "e", q)
				ok(t, err)
				if !strings.Contains(plan, fmt.Sprint("Index Scan using embeddings_hnsw_", size.dim)) {
					t.Errorf("the index is not used:\n%.2000s", plan)
				}
				same(t, len(numbers), 8)
				must(rawSQL(t, r.location).Exec(`ANALYZE embeddings, items`))
			}
			same(t, len(must(r.Embeddings.Nearest(ctx, issues, "e", q))), 8)
			q.States = triage.AnyState
			same(t, len(must(r.Embeddings.Nearest(ctx, intents, "e", q))), 3)
		})
	}
}

func TestNearestBreaksTiesByNumberAtAnySize(t *testing.T) {
	ctx, r := t.Context(), newFixture(t, dbtest.Postgres(t))
	ok(t, r.Items.MarkGone(ctx, triage.Issue, []int{1}, noon))
	for _, dim := range []int{2, 4096} { // the second is too wide for any index
		v := make([]float32, dim)
		v[0] = 1
		for _, number := range []int{5, 3, 1, 4, 2} {
			ok(t, r.Embeddings.Save(ctx, issues, "e", []db.Embedding{{Number: number, Vector: v}}, noon))
		}
		ok(t, r.Embeddings.EnsureIndex(ctx, dim))
		same(t, must(r.Embeddings.Nearest(ctx, issues, "e", db.NearestQuery{Vector: v, K: 2, States: triage.AnyState})), []int{2, 3})
	}
}
