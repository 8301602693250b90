package dense

import "math"

// Centre is the mean direction of some rows. Angles seen from there are about the
// same for any model, however narrow a cone it puts its vectors in.
type Centre struct {
	matrix  *Matrix
	squares float64
	// along is each unit row's dot product with the centre.
	along []float64
}

// Centre averages the sample's rows. Of no rows it is the origin.
func (m *Matrix) Centre(sample []int) *Centre {
	sums, mean := make([]float64, m.dimensions), make([]float32, m.dimensions)
	for _, i := range sample {
		if r := &m.rows[i]; r.squares > 0 {
			divisor := math.Sqrt(r.squares) * float64(len(sample))
			for d, x := range r.vector {
				sums[d] += float64(x) / divisor
			}
		}
	}
	for d, sum := range sums {
		mean[d] = float32(sum)
	}
	c := &Centre{matrix: m, squares: m.kernel.dot(mean, mean), along: make([]float64, len(m.rows))}
	for i, r := range m.rows {
		if r.squares > 0 {
			c.along[i] = m.kernel.dot(r.vector, mean) / math.Sqrt(r.squares)
		}
	}
	return c
}

// Cosines returns the cosine of two rows from the origin and from the centre. The
// second is 0 if either row is at the centre.
func (c *Centre) Cosines(a, b int) (plain, centred float64) {
	const roundingError = 1e-5
	plain = c.matrix.Cosine(a, b)
	squaresA, squaresB := 1-2*c.along[a]+c.squares, 1-2*c.along[b]+c.squares
	if min(squaresA, squaresB) < roundingError {
		return plain, 0
	}
	dot := plain - (c.along[a] + c.along[b]) + c.squares
	return plain, max(-1, min(1, dot/math.Sqrt(squaresA*squaresB)))
}
