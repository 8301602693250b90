package dense

import (
	"cmp"
	"math"
	"slices"
	"sync"
)

// entry is a row with its cosine to a query, estimated or exact.
type entry struct {
	cosine float64
	row    int32
	exact  bool
}

// ranking holds one query's best rows so far, in a heap with the worst on top.
type ranking struct {
	mu     sync.Mutex
	matrix *Matrix
	query  int
	heap   []entry
}

// before reports whether a outranks b by exact cosine, then by row. It works
// out exact cosines only where estimates cannot tell.
func (r *ranking) before(a, b *entry) bool {
	if gap := a.cosine - b.cosine; math.Abs(gap) > r.matrix.margin {
		return gap > 0
	}
	if r.matrix.rows[a.row].twin != r.matrix.rows[b.row].twin {
		r.refine(a)
		r.refine(b)
		if a.cosine != b.cosine {
			return a.cosine > b.cosine
		}
	}
	return a.row < b.row
}

func (r *ranking) refine(e *entry) {
	if !e.exact {
		e.cosine, e.exact = r.matrix.Cosine(r.query, int(e.row)), true
	}
}

func (r *ranking) push(e entry) {
	r.heap = append(r.heap, e)
	h := r.heap
	for i := len(h) - 1; i > 0 && r.before(&h[(i-1)/2], &h[i]); i = (i - 1) / 2 {
		h[i], h[(i-1)/2] = h[(i-1)/2], h[i]
	}
}

func (r *ranking) replaceWorst(e entry) {
	h := r.heap
	h[0] = e
	for i, child := 0, 1; child < len(h); i, child = child, 2*child+1 {
		if child+1 < len(h) && r.before(&h[child], &h[child+1]) {
			child++
		}
		if !r.before(&h[i], &h[child]) {
			return
		}
		h[i], h[child] = h[child], h[i]
	}
}

// drain empties the ranking into exact hits, best first.
func (r *ranking) drain() []Hit {
	hits := make([]Hit, len(r.heap))
	for i, e := range r.heap {
		r.refine(&e)
		hits[i] = Hit{Row: int(e.row), Cosine: e.cosine}
	}
	r.heap = nil
	slices.SortFunc(hits, func(a, b Hit) int { return cmp.Or(cmp.Compare(b.Cosine, a.Cosine), a.Row-b.Row) })
	return hits
}
