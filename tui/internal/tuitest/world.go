package tuitest

import (
	"crypto/rand"
	"log/slog"
	"os"
	"testing"
	"time"

	"dupcanon/db/dbtest"
	"dupcanon/ghclient"
	"dupcanon/ghclient/sandbox"
	"dupcanon/pipeline"
	"dupcanon/triage"
)

// Reviewer is the user of a World, and its repository's one maintainer.
const Reviewer = "ann"

// World returns an empty SQLite store, and a sandbox that holds the items as
// acme/widgets. With Options.Yes, the workbench syncs and analyses them.
func World(t testing.TB, items ...triage.Item) (*pipeline.Env, *sandbox.Server) {
	t.Helper()
	repo := triage.Repo{Host: "github.example", Owner: "acme", Name: "widgets"}
	github := sandbox.New(sandbox.Options{Repo: repo, Viewer: Reviewer})
	github.SetCollaborators(sandbox.Collaborator{Login: Reviewer, Permission: ghclient.PermissionWrite})
	github.Add(items...)
	client, err := github.Client()
	if err != nil {
		t.Fatal(err)
	}
	env := &pipeline.Env{
		Store: dbtest.Open(t, dbtest.SQLite(t)), Repo: repo, DataDir: t.TempDir(), ConfigDir: t.TempDir(),
		Connect: func(string) (*ghclient.Client, error) { return client, nil },
		User:    Reviewer, RunID: "test", Command: "review", Now: time.Now, Rand: rand.Reader,
	}
	log, err := os.Create(env.LogPath())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = log.Close() })
	env.Log = slog.New(slog.NewJSONHandler(log, nil))
	return env, github
}
