// Package pipelinetest gives the tests of the use cases what they all start from.
package pipelinetest

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"dupcanon/db"
	"dupcanon/pipeline"
	"dupcanon/triage"
)

// Env works on acme/widgets with the real clock, and has no GitHub and no model.
// Its files go to home.
func Env(store *db.Store, home string) *pipeline.Env {
	return &pipeline.Env{
		Store: store, Repo: triage.Repo{Host: "github.com", Owner: "acme", Name: "widgets"},
		DataDir: home, ConfigDir: home, User: "tester", RunID: "run",
		Now: time.Now, Rand: rand.Reader, Log: slog.New(slog.DiscardHandler),
	}
}

// Corpus returns the path of a real tracker's items, for a test in a package
// directly under pipeline. It skips the test where there is no such corpus.
func Corpus(tb testing.TB, name string) string {
	tb.Helper()
	path := filepath.Join("../../../shared/corpora", name, "items.jsonl.gz")
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		tb.Skipf("needs the %s corpus, which is not part of the repository: %v", name, err)
	}
	return path
}
