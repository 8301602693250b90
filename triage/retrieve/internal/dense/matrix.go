// Package dense finds exact nearest neighbours by cosine.
//
// A float32 kernel estimates every cosine to within a known bound. Wherever two
// estimates are too close to rank, and for every result, the float64 cosine
// decides. So results are those of a float64 brute force on every machine.
package dense

import (
	"fmt"
	"math"
	"slices"
)

// Matrix is a set of vectors, safe for concurrent use.
type Matrix struct {
	rows       []row
	dimensions int
	// margin is the gap beyond which two estimates are surely in the right order.
	margin float64
	kernel kernel
}

type row struct {
	vector  []float32
	squares float64
	// scaled times toUnit has length 1. It is vector itself, unless that would
	// overflow or underflow float32 arithmetic.
	scaled []float32
	toUnit float32
	// Rows with equal twins have equal vectors, so they tie without being scored.
	twin int32
}

// Hit is a neighbour.
type Hit struct {
	Row    int
	Cosine float64
}

// New wraps vectors without copying them, so they must not change afterwards.
// It panics unless their lengths are equal. A vector that is zero, or is not all
// finite, has cosine 0 with everything.
func New(vectors [][]float32) *Matrix { return newMatrix(vectors, fastestKernel()) }

func newMatrix(vectors [][]float32, k kernel) *Matrix {
	m := &Matrix{rows: make([]row, len(vectors)), kernel: k}
	if len(vectors) > 0 {
		m.dimensions = len(vectors[0])
	}
	// An estimate is off by at most one float32 rounding for each term, and a few
	// for scaling. Two estimates may be off in opposite directions.
	roundings := float64(m.dimensions+8) * 0x1p-24
	m.margin = 2 * roundings / max(1-roundings, 0)

	zero := make([]float32, m.dimensions)
	lastWithSquares := make(map[float64]int32, len(vectors))
	for i, v := range vectors {
		if len(v) != m.dimensions {
			panic(fmt.Sprintf("dense: vector %d has %d dimensions, not %d", i, len(v), m.dimensions))
		}
		r := newRow(v, k.dot(v, v), zero)
		r.twin = int32(i)
		if other, ok := lastWithSquares[r.squares]; ok && slices.Equal(r.vector, m.rows[other].vector) {
			r.twin = other
		}
		lastWithSquares[r.squares], m.rows[i] = r.twin, r
	}
	return m
}

func newRow(v []float32, squares float64, zero []float32) row {
	length := math.Sqrt(squares)
	switch {
	case length == 0 || math.IsNaN(length) || math.IsInf(length, 0):
		return row{vector: zero, scaled: zero}
	case length > 0x1p-40 && length < 0x1p40:
		return row{vector: v, squares: squares, scaled: v, toUnit: float32(1 / length)}
	}
	unit := make([]float32, len(v))
	for i, x := range v {
		unit[i] = float32(float64(x) / length)
	}
	return row{vector: v, squares: squares, scaled: unit, toUnit: 1}
}

// Cosine is the cosine of two rows, to the same bit on every machine and either
// way round. Equal vectors give exactly 1.
func (m *Matrix) Cosine(a, b int) float64 {
	x, y := &m.rows[a], &m.rows[b]
	if x.squares == 0 || y.squares == 0 {
		return 0
	}
	return max(-1, min(1, m.kernel.dot(x.vector, y.vector)/math.Sqrt(x.squares*y.squares)))
}
