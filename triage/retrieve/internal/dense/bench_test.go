package dense

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
)

const benchRows, benchDimensions, benchK = 20_000, 768, 8

var benchVectors = sync.OnceValue(func() [][]float32 {
	vectors := clustered(rand.New(rand.NewPCG(1, 1)), benchRows, benchDimensions, 500, 1)
	for _, v := range vectors {
		unit := blas32.Vector{N: len(v), Inc: 1, Data: v}
		blas32.Scal(1/blas32.Nrm2(unit), unit)
	}
	return vectors
})

// BenchmarkAllRows finds the top 8 for every row. The baseline only multiplies
// the matrix by its transpose, and is spared picking neighbours.
func BenchmarkAllRows(b *testing.B) {
	vectors, queries := benchVectors(), allRows(benchRows)
	nearest := func(kernel kernel) func(*testing.B) {
		return func(b *testing.B) {
			b.ReportAllocs()
			var hits [][]Hit
			for b.Loop() {
				hits = newMatrix(vectors, kernel).Nearest(queries, benchK, nil)
			}
			reference := newMatrix(vectors, portable)
			for query := 0; query < benchRows; query += 997 {
				if !slices.Equal(hits[query], bruteForce(reference, query, benchK, nil)) {
					b.Fatalf("query %d differs from brute force", query)
				}
			}
		}
	}
	b.Run("fastest", nearest(fastestKernel()))
	b.Run("portable", nearest(portable))
	b.Run("gonum-sgemm", func(b *testing.B) {
		const batch = 1000
		all := blas32.General{Rows: benchRows, Cols: benchDimensions, Stride: benchDimensions, Data: slices.Concat(vectors...)}
		scores := blas32.General{Rows: batch, Cols: benchRows, Stride: benchRows, Data: make([]float32, batch*benchRows)}
		for b.Loop() {
			for first := 0; first < benchRows; first += batch {
				some := all
				some.Rows, some.Data = batch, all.Data[first*benchDimensions:]
				blas32.Gemm(blas.NoTrans, blas.Trans, 1, some, all, 0, scores)
			}
		}
	})
}

func BenchmarkSomeRows(b *testing.B) {
	m := New(benchVectors())
	for _, size := range []struct{ queries, k int }{{1, 8}, {10, 8}, {500, 60}, {2000, 60}} {
		queries := allRows(benchRows)[benchRows-size.queries:]
		b.Run(fmt.Sprintf("queries=%d/k=%d", size.queries, size.k), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				m.Nearest(queries, size.k, nil)
			}
		})
	}
}
