package retrieve

import (
	"slices"

	"dupcanon/triage"
	"dupcanon/triage/internal/parallel"
)

const (
	// vectorShare is the embeddings' part in a hybrid score.
	vectorShare = 0.3
	// goodLexicalCosine keeps a candidate whatever its embedding cosine.
	goodLexicalCosine = 0.12
	// minBackground is how many neighbours it takes to tell a model's scale.
	minBackground = 5
)

// hybrid scores the candidates of one item by words and embeddings together.
type hybrid struct {
	*probe
	vectors *vectors // the probe's own index may be the one without them
	nearest []triage.Candidate
	// background is the cosine that this model gives to items which merely
	// belong to the same repository: that of the last of the nearest.
	background float64
}

// eachHybrid calls do concurrently, for each number that the index knows.
func (ix *Index) eachHybrid(numbers []int, q Query, do func(i int, h *hybrid)) {
	nearest := ix.nearest(numbers, max(q.K, NearestVectors), q)
	parallel.Each(len(numbers), func(i int) {
		row, ok := ix.rows[numbers[i]]
		if !ok {
			return
		}
		h := &hybrid{probe: ix.probe(row), vectors: ix.vectors, nearest: nearest[i]}
		defer h.release()
		if n := min(len(h.nearest), NearestVectors); n >= minBackground {
			const most = 0.999 // where all of the nearest are copies
			h.background = min(h.nearest[n-1].Cosine, most)
		}
		do(i, h)
	})
}

func (h *hybrid) search(q Query) []triage.Candidate {
	pool := h.probe.search(max(q.K, ShortlistSize), q)
	shortlist := pool
	for _, near := range h.nearest {
		if !slices.ContainsFunc(shortlist, func(c triage.Candidate) bool { return c.Number == near.Number }) {
			pool = append(pool, h.candidate(h.ix.rows[near.Number]))
		}
	}
	kept := pool[:0]
	for _, lexical := range pool {
		cosine, embedded := h.cosine(lexical.Number)
		if !embedded || cosine >= q.MinScore || lexical.Cosine >= goodLexicalCosine {
			kept = append(kept, h.fused(lexical, cosine, embedded))
		}
	}
	return best(kept, q.K)
}

func (h *hybrid) cosine(number int) (float64, bool) {
	return h.vectors.cosine(h.ix.items[h.row].Number, number)
}

func (h *hybrid) fuse(lexical triage.Candidate) triage.Candidate {
	cosine, embedded := h.cosine(lexical.Number)
	return h.fused(lexical, cosine, embedded)
}

// fused measures the cosine from the background up to 1, which takes out the
// model's own scale. Where a vector is missing the words stand in for it.
func (h *hybrid) fused(lexical triage.Candidate, cosine float64, embedded bool) triage.Candidate {
	closeness := max((cosine-h.background)/(1-h.background), 0)
	if !embedded {
		cosine, closeness = lexical.Cosine, lexical.Cosine
	}
	score := (1-vectorShare)*lexical.Score + vectorShare*closeness
	return triage.Candidate{Number: lexical.Number, Score: rounded(score), Cosine: cosine}
}
