package retrieve

import (
	"math"

	"dupcanon/triage"
	"dupcanon/triage/internal/parallel"
)

type vectors struct {
	byNumber map[int][]float32
}

// WithVectors returns an index that can also search by embeddings. The vectors
// are by item number and of one model, and may cover only some of the items.
func (ix *Index) WithVectors(byNumber map[int][]float32) *Index {
	with := *ix
	with.vectors = &vectors{byNumber: byNumber}
	return &with
}

func (v *vectors) cosine(a, b int) (float64, bool) {
	x, y := v.byNumber[a], v.byNumber[b]
	if len(x) == 0 || len(x) != len(y) {
		return 0, false
	}
	var xy, xx, yy float64
	for i := range x {
		xy += float64(x[i]) * float64(y[i])
		xx += float64(x[i]) * float64(x[i])
		yy += float64(y[i]) * float64(y[i])
	}
	return xy / math.Sqrt(xx*yy), xx*yy > 0
}

// nearest returns the k admitted items with the closest vectors to each number's.
func (ix *Index) nearest(numbers []int, k int, q Query) [][]triage.Candidate {
	found := make([][]triage.Candidate, len(numbers))
	parallel.Each(len(numbers), func(i int) {
		row, ok := ix.rows[numbers[i]]
		if !ok {
			return
		}
		for other := range ix.items {
			number := ix.items[other].Number
			if cosine, ok := ix.vectors.cosine(numbers[i], number); ok && ix.admits(q, row, other) {
				found[i] = append(found[i], triage.Candidate{Number: number, Score: cosine, Cosine: cosine})
			}
		}
		found[i] = best(found[i], k)
	})
	return found
}
