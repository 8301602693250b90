package docs_test

import (
	"os"
	"testing"

	"dupcanon/db/dbtest"
)

// BenchmarkIngest reads and analyses the folder named by DUPCANON_BENCH_DOCS, into
// an empty store.
func BenchmarkIngest(b *testing.B) {
	folder := os.Getenv("DUPCANON_BENCH_DOCS")
	if folder == "" {
		b.Skip("set DUPCANON_BENCH_DOCS to a folder of documents")
	}
	for b.Loop() {
		newFixture(b, dbtest.Open(b, dbtest.SQLite(b))).ingestPaths(nil, folder)
	}
}
