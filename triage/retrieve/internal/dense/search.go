package dense

import (
	"math"
	"math/bits"
	"slices"
	"sync/atomic"

	"dupcanon/triage/parallel"
)

const (
	// A block of queries stays in cache while rows stream past it.
	blockQueries = 6 * panelWidth
	// A task is one block against one span of rows: long enough to repay packing
	// the block, short enough to keep every core busy.
	spanRows = 512 * tileRows
)

// Nearest returns, for each query row, the k other rows with the highest
// cosine: best first, ties to the lowest row.
//
// Only rows that admit allows are returned; nil allows all. It is called from
// many goroutines, and only for a row that would enter the query's best k so far.
func (m *Matrix) Nearest(queries []int, k int, admit func(query, row int) bool) [][]Hit {
	results := make([][]Hit, len(queries))
	k = min(k, len(m.rows)-1)
	if k <= 0 || len(queries) == 0 {
		return results
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(queries)))
	s := newSearch(m, distinct, k, admit)
	if len(distinct) < m.kernel.minPanel {
		s.scanExactly()
	} else {
		s.scanTiles()
	}

	hits := make([][]Hit, len(distinct))
	parallel.Workers(len(hits), func() func(int) {
		return func(i int) { hits[i] = s.rankings[i].drain() }
	})
	given := make([]bool, len(distinct))
	for i, query := range queries {
		at, _ := slices.BinarySearch(distinct, query)
		results[i] = hits[at]
		if given[at] {
			results[i] = slices.Clone(hits[at])
		}
		given[at] = true
	}
	return results
}

// search lines the rows up with the queries last, and compares each query with
// every place before its own. So a pair of queries is scored once for both.
type search struct {
	*Matrix
	k     int
	admit func(query, row int) bool

	order      []int32 // the row at each place
	firstQuery int     // a place
	rankings   []ranking
	// floors holds, by place, the estimate below which a row cannot enter that
	// ranking. It is padded so that the last panel can be read whole.
	floors []floor
}

// floor is read without a lock: a stale one costs time, never a neighbour.
type floor struct{ bits atomic.Uint32 }

func (f *floor) get() float32  { return math.Float32frombits(f.bits.Load()) }
func (f *floor) set(x float64) { f.bits.Store(math.Float32bits(float32(x))) }

func newSearch(m *Matrix, sortedQueries []int, k int, admit func(query, row int) bool) *search {
	s := &search{
		Matrix: m, k: k, admit: admit,
		order:      make([]int32, len(m.rows)),
		firstQuery: len(m.rows) - len(sortedQueries),
		rankings:   make([]ranking, len(sortedQueries)),
		floors:     make([]floor, len(m.rows)+panelWidth),
	}
	seen := 0
	for row := range m.rows {
		if seen < len(sortedQueries) && sortedQueries[seen] == row {
			s.order[s.firstQuery+seen] = int32(row)
			s.rankings[seen] = ranking{matrix: m, query: row}
			s.floors[s.firstQuery+seen].set(math.Inf(-1))
			seen++
		} else {
			s.order[row-seen] = int32(row)
		}
	}
	return s
}

// offer puts e in the ranking of the query at place, if it belongs there.
func (s *search) offer(place int, e entry) {
	r := &s.rankings[place-s.firstQuery]
	r.mu.Lock()
	defer r.mu.Unlock()
	full := len(r.heap) == s.k
	if full && !r.before(&e, &r.heap[0]) || s.admit != nil && !s.admit(r.query, int(e.row)) {
		return
	}
	if full {
		r.replaceWorst(e)
	} else {
		r.push(e)
	}
	if len(r.heap) == s.k {
		s.floors[place].set(r.heap[0].cosine - s.margin)
	}
}

// scanExactly serves too few queries to fill a panel.
func (s *search) scanExactly() {
	const span = 256
	parallel.Workers(parts(len(s.rows), span), func() func(int) {
		return func(task int) {
			for row := task * span; row < min((task+1)*span, len(s.rows)); row++ {
				for place := s.firstQuery; place < len(s.order); place++ {
					query := int(s.order[place])
					if cosine := s.Cosine(query, row); query != row && float32(cosine) >= s.floors[place].get() {
						s.offer(place, entry{cosine: cosine, row: int32(row), exact: true})
					}
				}
			}
		}
	})
}

func (s *search) scanTiles() {
	type task struct{ block, span int }
	var tasks []task
	for block := s.firstQuery; block < len(s.order); block += blockQueries {
		for span := 0; span < min(block+blockQueries, len(s.order)); span += spanRows {
			tasks = append(tasks, task{block, span})
		}
	}
	parallel.Workers(len(tasks), func() func(int) {
		w := &worker{search: s, packed: make(panel, blockQueries/panelWidth*s.dimensions)}
		return func(i int) {
			w.pack(tasks[i].block)
			w.scan(tasks[i].span)
		}
	})
}

// worker holds one goroutine's block of queries: the places from start to end.
type worker struct {
	*search
	start, end int
	packed     panel
	streamed   [tileRows][]float32
	tile       tile
}

// panelAt returns the panel that holds the query at place.
func (w *worker) panelAt(place int) panel {
	return w.packed[(place-w.start)/panelWidth*w.dimensions:][:w.dimensions]
}

func (w *worker) pack(block int) {
	if w.start == block && w.end > block {
		return
	}
	w.start, w.end = block, min(block+blockQueries, len(w.order))
	for place := w.start; place < w.end; place++ {
		r, p, lane := &w.rows[w.order[place]], w.panelAt(place), (place-w.start)%panelWidth
		for i, x := range r.scaled {
			p[i][lane] = x * r.toUnit
		}
	}
}

func (w *worker) scan(span int) {
	end := min(span+spanRows, w.end)
	for first := span; first < end; first += tileRows {
		// A short last tile repeats a row, whose products are then ignored.
		for i := range w.streamed {
			w.streamed[i] = w.rows[w.order[min(first+i, end-1)]].scaled
		}
		for queries := w.start; queries < w.end; queries += panelWidth {
			// Each panel fetches one row of the next tile, which then need not wait.
			soon := min(first+tileRows+(queries-w.start)/panelWidth%tileRows, end-1)
			w.kernel.multiply(&w.streamed, w.panelAt(queries), &w.tile, w.rows[w.order[soon]].scaled)
			for i := range min(tileRows, end-first) {
				w.sift(first+i, queries, &w.tile[i])
			}
		}
	}
}

// sift offers each pair of the row at place and the panel that starts at
// queries to whichever of the two may want it.
func (w *worker) sift(place, queries int, products *[panelWidth]float32) {
	row := w.order[place]
	toUnit, ownFloor := w.rows[row].toUnit, float32(math.Inf(1))
	if place >= w.firstQuery {
		ownFloor = w.floors[place].get()
	}
	floors := (*[panelWidth]floor)(w.floors[queries:])
	for lanes := w.kernel.reach(products, toUnit, floors, ownFloor); lanes != 0; lanes &= lanes - 1 {
		lane := bits.TrailingZeros32(lanes)
		if queries+lane <= place || queries+lane >= w.end {
			continue
		}
		estimate := products[lane] * toUnit
		if estimate >= floors[lane].get() {
			w.offer(queries+lane, entry{cosine: float64(estimate), row: row})
		}
		if estimate >= ownFloor {
			w.offer(place, entry{cosine: float64(estimate), row: w.order[queries+lane]})
		}
	}
}

func parts(n, size int) int { return (n + size - 1) / size }
