package docs_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"dupcanon/db"
	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/pipeline/docs"
	"dupcanon/pipeline/internal/pipelinetest"
	"dupcanon/pipeline/review"
	"dupcanon/triage"
)

// written is every file's date, so that midnight cannot make one the more recent.
var written = time.Date(2024, 1, 1, 12, 0, 0, 0, time.UTC)

// fixture is a folder of documents and a store.
type fixture struct {
	testing.TB
	env *pipeline.Env
	dir string
	*docs.Library
}

func newFixture(tb testing.TB, store *db.Store) *fixture {
	return &fixture{TB: tb, dir: tb.TempDir(), env: pipelinetest.Env(store, tb.TempDir())}
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) path(name string) string { return filepath.Join(f.dir, name) }

func (f *fixture) write(name, text string) {
	f.Helper()
	f.check(os.WriteFile(f.path(name), []byte(text), 0o600))
	f.check(os.Chtimes(f.path(name), time.Time{}, written))
}

func (f *fixture) ingest(primary ...string) docs.Changes {
	f.Helper()
	return f.ingestPaths(primary, f.dir)
}

func (f *fixture) ingestPaths(primary []string, paths ...string) docs.Changes {
	f.Helper()
	reading, err := docs.Read(f.Context(), paths, primary)
	f.check(err)
	changes, err := docs.Store(f.Context(), f.env, reading)
	f.check(err)
	_, err = analyze.All(f.Context(), f.env, []triage.Scope{docs.Scope()}, analyze.Options{},
		func(context.Context, analyze.Estimate) (bool, error) { return true, nil })
	f.check(err)
	f.load()
	return changes
}

func (f *fixture) load() {
	f.Helper()
	var err error
	f.Library, err = docs.Load(f.Context(), f.env)
	f.check(err)
}

// chunk returns the one that has some words.
func (f *fixture) chunk(words string) *triage.Item {
	f.Helper()
	for i := range f.Board.Facts.Items {
		if it := &f.Board.Facts.Items[i]; strings.Contains(it.Body, words) {
			return it
		}
	}
	f.Fatalf("no chunk has %q", words)
	return nil
}

// exported counts the places of the record that has some words, if one does.
func (f *fixture) exported(words string) int {
	for _, r := range f.Records() {
		if strings.Contains(r.Text, words) {
			return len(r.Origins)
		}
	}
	return 0
}

func (f *fixture) session() *review.Session {
	f.Helper()
	session, err := review.Open(f.Context(), f.env, review.Options{Scope: docs.Scope()})
	f.check(err)
	return session
}

func (f *fixture) decide(action triage.Action, item, target string) error {
	defer f.load()
	_, err := f.session().Decide(f.Context(), review.Request{
		Action: action, Via: triage.ViaScript, Choices: []review.Choice{{Item: f.chunk(item), Target: f.chunk(target)}},
	})
	return err
}
