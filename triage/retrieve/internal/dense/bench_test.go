package dense

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/pgvector/pgvector-go"
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"dupcanon/db/dbtest"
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

// BenchmarkAllRows finds the top 8 for every row, beside two baselines. Sgemm only
// multiplies the matrix by its transpose, and is spared picking neighbours.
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
	b.Run("pgvector", func(b *testing.B) { benchPgvector(b, vectors) })
}

// benchPgvector makes one exact query for each of a sample of the rows, and reports
// the time that all of them would take.
func benchPgvector(b *testing.B, vectors [][]float32) {
	const sample = 40
	ctx := b.Context()
	conn, err := pgx.Connect(ctx, dbtest.Postgres(b))
	check := func(_ any, err error) {
		b.Helper()
		if err != nil {
			b.Fatal(err)
		}
	}
	check(conn, err)
	defer func() { check(nil, conn.Close(ctx)) }()
	check(conn.Exec(ctx, fmt.Sprintf(`CREATE EXTENSION IF NOT EXISTS vector; CREATE TABLE vectors (id int PRIMARY KEY, v vector(%d))`, benchDimensions)))
	var rows strings.Builder
	for id, v := range vectors {
		fmt.Fprintf(&rows, "%d\t%s\n", id, pgvector.NewVector(v))
	}
	check(conn.PgConn().CopyFrom(ctx, strings.NewReader(rows.String()), `COPY vectors FROM STDIN`))
	check(conn.Exec(ctx, `VACUUM ANALYZE vectors`))

	for b.Loop() {
		for id := 0; id < benchRows; id += benchRows / sample {
			check(conn.Exec(ctx, `SELECT id FROM vectors WHERE id <> $1 ORDER BY v <=> $2::text::vector LIMIT $3`,
				id, pgvector.NewVector(vectors[id]).String(), benchK))
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)*benchRows/sample, "ns/op")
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
