package db_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"dupcanon/db"
	"dupcanon/db/dbtest"
	"dupcanon/triage"
)

// backlog is a large analysed repository: 17,000 items with 2 KB bodies, 8
// candidates each, and a verdict on every candidate, 1 in 11 of them related.
type backlog struct {
	items    []triage.Item
	sets     []triage.CandidateSet
	verdicts []triage.Verdict
}

const (
	backlogItems = 17000
	candidates   = 8
	setsPerBatch = 500
)

func newBacklog() backlog {
	random := rand.New(rand.NewPCG(1, 2))
	var l backlog
	for n := 1; n <= backlogItems; n++ {
		it := issue(n)
		it.Title, it.Body = fmt.Sprint("cmd/compile: internal error in a generic function ", n), strings.Repeat("sixteen letters ", 128)
		it.NodeID, it.URL = fmt.Sprint("I_kwDOAWBuf85", n), fmt.Sprint("https://github.com/acme/widgets/issues/", n)
		it.Author, it.Association, it.CreatedAt = fmt.Sprint("user", n%3000), "NONE", noon
		it.Labels = []string{"NeedsInvestigation", fmt.Sprint("area/", random.IntN(500))}
		it.ContentHash = triage.ContentHash(it.Type, it.Title, it.Body)
		l.items = append(l.items, it)
	}
	for _, it := range l.items {
		s := triage.CandidateSet{Number: it.Number, TextHash: it.ContentHash, Recipe: lexical}
		for len(s.Candidates) < candidates {
			target := &l.items[random.IntN(backlogItems)]
			if target.Number == it.Number {
				continue
			}
			s.Candidates = append(s.Candidates, triage.Candidate{Number: target.Number, Score: random.Float64(), Cosine: random.Float64()})
			v := verdict(local, it.Number, target.Number, triage.Unrelated)
			v.ItemHash, v.TargetHash, v.Reason = it.ContentHash, target.ContentHash, "they share few terms and no error line"
			if random.IntN(11) == 0 {
				v.Relation = triage.Equivalent
			}
			l.verdicts = append(l.verdicts, v)
		}
		l.sets = append(l.sets, s)
	}
	return l
}

func (l backlog) saveItems(b *testing.B, r *db.Repo) { must(r.Items.Save(b.Context(), l.items, noon)) }

func (l backlog) saveSets(b *testing.B, r *db.Repo) {
	for batch := range slices.Chunk(l.sets, setsPerBatch) {
		ok(b, r.Candidates.Save(b.Context(), issues, batch, noon))
	}
}

func (l backlog) saveVerdicts(b *testing.B, r *db.Repo) {
	for batch := range slices.Chunk(l.verdicts, setsPerBatch*candidates) {
		work := db.Judged{Verdicts: batch}
		for i := 0; i < len(batch); i += candidates {
			work.Sets = append(work.Sets, batch[i].Number)
		}
		ok(b, r.Verdicts.Save(b.Context(), issues, local, work, noon))
	}
}

func eachKind(b *testing.B, bench func(b *testing.B, newLocation func(testing.TB) string)) {
	b.Run("sqlite", func(b *testing.B) { bench(b, dbtest.SQLite) })
	b.Run("postgres", func(b *testing.B) { bench(b, dbtest.Postgres) })
}

func emptyRepo(b *testing.B, location string) *db.Repo {
	return must(dbtest.Open(b, location).AddRepo(b.Context(), widgets, noon))
}

// BenchmarkSave times each step of filling an empty store.
func BenchmarkSave(b *testing.B) {
	l := newBacklog()
	eachKind(b, func(b *testing.B, newLocation func(testing.TB) string) {
		steps := []struct {
			unit string
			do   func(*testing.B, *db.Repo)
		}{{"s/items", l.saveItems}, {"s/sets", l.saveSets}, {"s/verdicts", l.saveVerdicts}}
		seconds := make(map[string]float64)
		for range b.N {
			r := emptyRepo(b, newLocation(b))
			for _, step := range steps {
				before := b.Elapsed()
				step.do(b, r)
				seconds[step.unit] += (b.Elapsed() - before).Seconds()
			}
		}
		for unit, total := range seconds {
			b.ReportMetric(total/float64(b.N), unit)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	l := newBacklog()
	eachKind(b, func(b *testing.B, newLocation func(testing.TB) string) {
		ctx, location := b.Context(), newLocation(b)
		r := emptyRepo(b, location)
		l.saveItems(b, r)
		l.saveSets(b, r)
		run := func(name string, do func()) {
			b.Run(name, func(b *testing.B) {
				for b.Loop() {
					do()
				}
			})
		}
		run("FactsBeforeJudging", func() { must(r.Facts(ctx, issues)) })
		l.saveVerdicts(b, r)
		run("Open", func() { ok(b, must(db.Open(ctx, location)).Close()) })
		run("Facts", func() { must(r.Facts(ctx, issues)) })
		run("ItemHeads", func() { must(r.Items.Heads(ctx, triage.Issue)) })
		run("Items", func() { must(r.Items.List(ctx, triage.Issue)) })
		run("SetHeads", func() { must(r.Candidates.Heads(ctx, issues)) })
		run("Unjudged", func() { must(r.Candidates.Unjudged(ctx, issues, local)) })
		run("Pair", func() {
			must(r.Items.Get(ctx, triage.Issue, 500, 9000))
			must(r.Candidates.Get(ctx, issues, 9000))
			must(r.Verdicts.Of(ctx, issues, local, 9000))
		})
		edited := issue(500)
		run("Edit", func() {
			edited.Body += "."
			must(r.Items.Save(ctx, []triage.Item{edited}, noon))
		})
		run("Decide", func() { must(r.Decisions.Append(ctx, []triage.Decision{accept(2, 1)})) })
	})
}

func BenchmarkLoadVectors(b *testing.B) {
	items, embeddings := randomEmbeddings(20000, 768)
	eachKind(b, func(b *testing.B, newLocation func(testing.TB) string) {
		r := emptyRepo(b, newLocation(b))
		must(r.Items.Save(b.Context(), items, noon))
		for batch := range slices.Chunk(embeddings, 500) {
			ok(b, r.Embeddings.Save(b.Context(), issues, "e", batch, noon))
		}
		for b.Loop() {
			must(r.Embeddings.Load(b.Context(), issues, "e"))
		}
	})
}

func randomEmbeddings(n, dim int) (items []triage.Item, embeddings []db.Embedding) {
	random := rand.New(rand.NewPCG(3, 4))
	for number := 1; number <= n; number++ {
		e := db.Embedding{Number: number, TextHash: "h", Vector: make([]float32, dim)}
		for i := range e.Vector {
			e.Vector[i] = float32(random.NormFloat64())
		}
		items, embeddings = append(items, issue(number)), append(embeddings, e)
	}
	return items, embeddings
}
