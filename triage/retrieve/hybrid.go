package retrieve

import (
	"math"
	"slices"

	"dupcanon/triage"
	"dupcanon/triage/parallel"
)

const (
	// vectorShare is the embeddings' part in a hybrid score.
	vectorShare = 0.3
	// goodLexicalCosine keeps a candidate whatever its embedding cosine.
	goodLexicalCosine = 0.12
)

// searchHybrid ranks the lexical finalists and the nearest vectors together.
func (ix *Index) searchHybrid(numbers []int, q Query) [][]triage.Candidate {
	found := ix.nearest(numbers, max(q.K, NearestVectors), q)
	parallel.Each(len(numbers), func(i int) {
		row, ok := ix.rows[numbers[i]]
		if !ok {
			return
		}
		p := ix.probe(row)
		defer p.release()
		pool := p.search(max(q.K, finalists), q)
		shortlist := pool
		for _, near := range found[i] {
			if !slices.ContainsFunc(shortlist, func(c triage.Candidate) bool { return c.Number == near.Number }) {
				pool = append(pool, p.candidate(ix.rows[near.Number]))
			}
		}
		kept := pool[:0]
		for _, lexical := range pool {
			fused, embedded := ix.vectors.fuse(numbers[i], lexical)
			if !embedded || fused.Cosine >= q.MinScore || lexical.Cosine >= goodLexicalCosine {
				kept = append(kept, fused)
			}
		}
		found[i] = best(kept, q.K)
	})
	return found
}

// fuse adds the embeddings' closeness to an item's lexical candidate, and reports
// whether both have a vector. If not, their words stand in for it.
func (v *vectors) fuse(number int, lexical triage.Candidate) (fused triage.Candidate, embedded bool) {
	fused = lexical
	cosine, closeness, embedded := v.cosines(number, lexical.Number)
	if embedded {
		fused.Cosine = cosine
	} else {
		closeness = math.Sqrt(lexical.Cosine)
	}
	fused.Score = rounded((1-vectorShare)*lexical.Score + vectorShare*max(closeness, 0))
	return fused, embedded
}
