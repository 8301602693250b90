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
			p.entries[next[e.id()]] = newEntry(uint32(i), e.weight)
			next[e.id()]++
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
	// keys are scores above inverted rows, so that the greater key is the better row.
	keys, best []uint64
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
		cost := float32(p.matrix.frequency[q.id()]) / float32(uint32(q.weight)*uint32(q.weight)+1)
		s.order = append(s.order, uint64(math.Float32bits(cost))<<32|uint64(i))
	}
	slices.Sort(s.order)
	sums, touched, n := s.sums, s.touched[:cap(s.touched)], len(s.touched)
	for _, key := range s.order {
		q := query[uint32(key)]
		if budget <= 0 {
			break
		}
		list := p.entries[p.starts[q.id()]:p.starts[q.id()+1]]
		budget -= len(list)
		for i := range list {
			// Written without a branch, which would be mispredicted half the time.
			other := list[i].id()
			sum := sums[other]
			touched[n] = other
			if sum == 0 {
				n++
			}
			sums[other] = sum + uint32(q.weight)*uint32(list[i].weight) + 1
		}
	}
	s.touched = touched[:n]
}
