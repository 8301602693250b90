package sparse

import (
	"math"
	"slices"
)

// Postings lists, for each feature of a matrix, the rows that have it.
type Postings struct {
	matrix  *Matrix
	starts  []uint32
	entries []entry
}

// Invert builds the postings of m.
func (m *Matrix) Invert() *Postings {
	p := &Postings{matrix: m, starts: make([]uint32, len(m.frequency)+1)}
	for id, frequency := range m.frequency {
		p.starts[id+1] = p.starts[id]
		if frequency > 1 {
			p.starts[id+1] += uint32(frequency)
		}
	}
	p.entries = make([]entry, p.starts[len(m.frequency)])
	next := slices.Clone(p.starts)
	for i, row := range m.rows {
		for _, e := range row {
			p.entries[next[e.id]] = entry{uint32(i), e.weight}
			next[e.id]++
		}
	}
	return p
}

// Scanner finds rows that are roughly the most similar to one. It is for one
// goroutine.
type Scanner struct {
	sums    []uint32
	touched []uint32
	order   []uint64
	best    []uint64
}

// NewScanner returns a scanner for matrices of n rows.
func NewScanner(n int) *Scanner {
	return &Scanner{sums: make([]uint32, n), touched: make([]uint32, 0, n+1)}
}

// Add scores the rows that share a feature with row. It takes the features that
// tell most for their cost first, and stops after about budget postings, so its
// time does not grow with the matrix. Two calls may precede Take.
func (s *Scanner) Add(p *Postings, row, budget int) {
	query := p.matrix.rows[row]
	s.order = s.order[:0]
	for i, q := range query {
		// Positive floats sort as their bits do, and integers sort fastest.
		cost := float32(p.matrix.frequency[q.id]) / float32(q.weight*q.weight+1)
		s.order = append(s.order, uint64(math.Float32bits(cost))<<32|uint64(i))
	}
	slices.Sort(s.order)
	sums, touched, n := s.sums, s.touched[:cap(s.touched)], len(s.touched)
	for _, key := range s.order {
		q := query[uint32(key)]
		if budget <= 0 {
			break
		}
		list := p.entries[p.starts[q.id]:p.starts[q.id+1]]
		budget -= len(list)
		for _, e := range list {
			// Written without a branch, which would be mispredicted half the time.
			sum := sums[e.id]
			touched[n] = e.id
			if sum == 0 {
				n++
			}
			sums[e.id] = sum + q.weight*e.weight + 1
		}
	}
	s.touched = touched[:n]
}

// Hit is a row and the sum of its cosines, as far as they were added up.
type Hit struct {
	Row   int
	Score float64
}

// Take returns the n best rows that admit accepts, in no particular order, and
// clears the scores. Ties go to the lowest row.
func (s *Scanner) Take(n int, admit func(row int) bool) []Hit {
	s.keepBest(n, admit)
	hits := make([]Hit, len(s.best))
	for i, key := range s.best {
		hits[i] = Hit{Row: int(^uint32(key)), Score: float64(key>>32) / (unit * unit)}
	}
	return hits
}

func (s *Scanner) keepBest(n int, admit func(row int) bool) {
	best := s.best[:0] // a min-heap of score, then inverted row
	var floor uint64
	for _, row := range s.touched {
		key := uint64(s.sums[row])<<32 | uint64(^row)
		s.sums[row] = 0
		if key <= floor || !admit(int(row)) {
			continue
		}
		if len(best) < n {
			if best = append(best, key); len(best) == n {
				slices.Sort(best)
				floor = best[0]
			}
			continue
		}
		replaceLeast(best, key)
		floor = best[0]
	}
	s.touched, s.best = s.touched[:0], best
}

func replaceLeast(heap []uint64, key uint64) {
	i := 0
	for child := 1; child < len(heap); child = 2*i + 1 {
		if child+1 < len(heap) && heap[child+1] < heap[child] {
			child++
		}
		if key <= heap[child] {
			break
		}
		heap[i], i = heap[child], child
	}
	heap[i] = key
}

// Nth returns the nth highest score, as a cosine, and clears the scores. It is 0
// if fewer rows have one.
func (s *Scanner) Nth(n int) float64 {
	if s.keepBest(n, func(int) bool { return true }); len(s.best) < n {
		return 0
	}
	return float64(s.best[0]>>32) / (unit * unit)
}
