package dense

import (
	"cmp"
	"flag"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"
)

// TestMain makes the property tests repeatable; -rapid.seed still overrides it.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func eachKernel(t *testing.T, test func(*testing.T, kernel)) {
	t.Run("portable", func(t *testing.T) { test(t, portable) })
	t.Run("fastest", func(t *testing.T) { test(t, fastestKernel()) })
}

// clustered returns vectors that lie within about spread of a few centres.
func clustered(rng *rand.Rand, n, dimensions, centres int, spread float64) [][]float32 {
	around := func(centre []float32, spread float64) []float32 {
		v := make([]float32, dimensions)
		for i := range v {
			v[i] = centre[i] + float32(spread*rng.NormFloat64())
		}
		return v
	}
	middles := make([][]float32, centres)
	for i := range middles {
		middles[i] = around(make([]float32, dimensions), 1)
	}
	vectors := make([][]float32, n)
	for i := range vectors {
		vectors[i] = around(middles[rng.IntN(centres)], spread)
	}
	return vectors
}

// awkward draws vectors with exact ties, with ties too near for float32, and of
// every length that float32 can hold.
func awkward(t *rapid.T, maxRows int) [][]float32 {
	rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	vectors := clustered(rng,
		rapid.IntRange(1, maxRows).Draw(t, "rows"),
		rapid.SampledFrom([]int{33, 8, 1, 0, 2, 7, 70}).Draw(t, "dimensions"),
		rapid.IntRange(1, 6).Draw(t, "centres"),
		rapid.SampledFrom([]float64{1e-4, 1, 1e-7, 0}).Draw(t, "spread"))
	scales := []float32{1, 3, -1, 0, 1e37, 1e-42, 1e-11, float32(math.NaN()), float32(math.Inf(1))}
	scales = scales[:rapid.IntRange(1, len(scales)).Draw(t, "scales")]
	whole := rapid.Bool().Draw(t, "whole numbers")
	for _, v := range vectors {
		scale := scales[rng.IntN(len(scales))]
		for i, x := range v {
			if whole {
				x = float32(int(x))
			}
			v[i] = x * scale
		}
	}
	return vectors
}

func allRows(n int) []int {
	rows := make([]int, n)
	for i := range rows {
		rows[i] = i
	}
	return rows
}

func bruteForce(m *Matrix, query, k int, admit func(query, row int) bool) []Hit {
	var hits []Hit
	for row := range m.rows {
		if row != query && (admit == nil || admit(query, row)) {
			hits = append(hits, Hit{row, m.Cosine(query, row)})
		}
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Cosine, a.Cosine) })
	return hits[:min(k, len(hits))]
}

func TestNearestEqualsBruteForce(t *testing.T) {
	filters := []func(query, row int) bool{
		nil,
		func(query, row int) bool { return row < query },
		func(query, row int) bool { return (query+2*row)%7 == 0 },
	}
	eachKernel(t, func(t *testing.T, kernel kernel) {
		rapid.Check(t, func(t *rapid.T) {
			vectors := awkward(t, 2*blockQueries+20)
			queries := allRows(len(vectors))
			if rapid.Bool().Draw(t, "some rows") {
				queries = rapid.SliceOfN(rapid.IntRange(0, len(vectors)-1), 0, 150).Draw(t, "queries")
			}
			k := rapid.IntRange(0, 70).Draw(t, "k")
			admit := filters[rapid.IntRange(0, len(filters)-1).Draw(t, "filter")]

			got, reference := newMatrix(vectors, kernel).Nearest(queries, k, admit), newMatrix(vectors, portable)
			for i, query := range queries {
				if want := bruteForce(reference, query, k, admit); !slices.Equal(got[i], want) {
					t.Fatalf("query %d:\n got %v\nwant %v", query, got[i], want)
				}
			}
		})
	})
}

func TestNearestAcrossSpans(t *testing.T) {
	vectors := clustered(rand.New(rand.NewPCG(1, 2)), spanRows+blockQueries+5, 9, 100, 0.01)
	last := len(vectors) - 1
	eachKernel(t, func(t *testing.T, kernel kernel) {
		m := newMatrix(vectors, kernel)
		for _, queries := range [][]int{allRows(len(vectors)), allRows(len(vectors))[spanRows-200:], {last}} {
			got := m.Nearest(queries, 40, nil)
			for i := len(queries) - 1; i >= 0; i -= 61 {
				if want := bruteForce(m, queries[i], 40, nil); !slices.Equal(got[i], want) {
					t.Fatalf("query %d of %d:\n got %v\nwant %v", queries[i], len(queries), got[i], want)
				}
			}
		}
	})
}

func TestCosineIsAccurate(t *testing.T) {
	dot := func(a, b []float32) *big.Float {
		sum := new(big.Float).SetPrec(1000)
		for i := range a {
			sum.Add(sum, big.NewFloat(float64(a[i])*float64(b[i])))
		}
		return sum
	}
	usable := func(v []float32) bool {
		return slices.ContainsFunc(v, func(x float32) bool { return x != 0 }) &&
			!slices.ContainsFunc(v, func(x float32) bool { return math.IsNaN(float64(x - x)) })
	}
	eachKernel(t, func(t *testing.T, kernel kernel) {
		rapid.Check(t, func(t *rapid.T) {
			vectors := awkward(t, 8)
			m, a := newMatrix(vectors, kernel), vectors[0]
			for row, b := range vectors {
				want := 0.0
				if usable(a) && usable(b) {
					lengths := new(big.Float).Mul(dot(a, a), dot(b, b))
					want, _ = lengths.Quo(dot(a, b), lengths.Sqrt(lengths)).Float64()
				}
				got := m.Cosine(0, row)
				if !(math.Abs(got-want) < 1e-14) || got != m.Cosine(row, 0) || (slices.Equal(a, b) && got != want) {
					t.Fatalf("row %d: cosine %v, reversed %v, want %v", row, got, m.Cosine(row, 0), want)
				}
			}
		})
	})
}

// Cosines are stored and compared, so every platform must agree on the last bit.
func TestCosineIsTheSameEverywhere(t *testing.T) {
	a, b := make([]float32, 771), make([]float32, 771)
	for i := range a {
		a[i], b[i] = 1/float32(i+3), float32(i%17-5)/7
	}
	eachKernel(t, func(t *testing.T, kernel kernel) {
		if got := newMatrix([][]float32{a, b}, kernel).Cosine(0, 1); got != 0x1.aca75fd351129p-4 {
			t.Errorf("cosine = %x", got)
		}
	})
}

func TestAdmitIsAskedOnlyAboutContenders(t *testing.T) {
	const rows = 1000
	for name, spread := range map[string]float64{"distinct": 1, "all equal": 0} {
		var asked atomic.Int64
		m := New(clustered(rand.New(rand.NewPCG(3, 4)), rows, 16, 1, spread))
		m.Nearest(allRows(rows), 3, func(int, int) bool { return asked.Add(1) > 0 })
		if perQuery := asked.Load() / rows; perQuery > rows/10 {
			t.Errorf("%s: admit was asked %d times a query, of %d rows", name, perQuery, rows)
		}
	}
}

func TestNewRefusesMixedLengths(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("New took vectors that the kernel would read past")
		}
	}()
	New([][]float32{{1, 2}, {1}})
}
