// Package pipeline runs stages: it owns their concurrency, progress, counters,
// log and failure artifacts. Its subpackages are the use cases, and both the
// commands and the workbench call them.
package pipeline

import (
	"context"
	"encoding/base32"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"time"

	"dupcanon/db"
	"dupcanon/ghclient"
	"dupcanon/llm"
	"dupcanon/triage"
)

// Env is what a use case works with. It may be copied to change a field, as the
// workbench does to follow progress or to turn to another repository.
type Env struct {
	Store *db.Store
	Repo  triage.Repo

	// Connect gives the client for a host. Only use cases that need GitHub call
	// it, so the others work without a login.
	Connect func(host string) (*ghclient.Client, error)
	// Embedder is nil when retrieval has no model.
	Embedder llm.Embedder
	// CardEmbedder, if set, takes Embedder's place under the intent source.
	CardEmbedder llm.Embedder
	// Generator is nil when the local judge works alone.
	Generator llm.Generator
	// Dispatcher, if set, has workers make the calls to these models.
	Dispatcher Dispatcher

	// DataDir holds the log, artifacts and approval files.
	DataDir string
	// ConfigDir holds the signing key and the allowed signers.
	ConfigDir string

	// User is recorded as the author of decisions, labels and plans.
	User string
	// RunID and Command tie together what one invocation logs and records.
	RunID   string
	Command string

	Now  func() time.Time
	Rand io.Reader
	Log  *slog.Logger
	// Progress, if set, hears how each stage is doing. It is called from one
	// goroutine at a time and must return quickly.
	Progress func(Progress)
}

// GitHub returns the client for the repository's host.
func (e *Env) GitHub() (*ghclient.Client, error) {
	if !e.Repo.OnGitHub() {
		return nil, fmt.Errorf("%s names a collection of documents; a repository on GitHub is named OWNER/REPO", e.Repo)
	}
	return e.Connect(e.Repo.Host)
}

// Stored returns the repository's part of the store. Only syncing and importing
// add a repository; for any other the error wraps db.ErrUnknownRepo.
func (e *Env) Stored(ctx context.Context) (*db.Repo, error) {
	repo, err := e.Store.Repo(ctx, e.Repo)
	if errors.Is(err, db.ErrUnknownRepo) {
		return nil, unknownRepoError{e.Repo}
	}
	return repo, err
}

type unknownRepoError struct{ repo triage.Repo }

func (e unknownRepoError) Unwrap() error { return db.ErrUnknownRepo }

func (e unknownRepoError) Error() string {
	if !e.repo.OnGitHub() {
		return fmt.Sprintf("no collection of documents is named %[1]s: give --repo a repository as OWNER/REPO, "+
			"or add documents with `dupcanon docs ingest -R %[1]s PATH`", e.repo)
	}
	return fmt.Sprintf("unknown repository %[1]s: nothing of it is in this database; check the name, "+
		"or load it with `dupcanon sync -R %[1]s` or `dupcanon import -R %[1]s FILE`", e.repo)
}

// LogPath is the file that holds the structured log.
func (e *Env) LogPath() string { return filepath.Join(e.DataDir, "dupcanon.log") }

// idEncoding leaves out the letters that are easily misread.
var idEncoding = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz")

// NewID returns a random id that is short enough to type.
func (e *Env) NewID() (string, error) {
	var random [5]byte
	if _, err := io.ReadFull(e.Rand, random[:]); err != nil {
		return "", fmt.Errorf("make an id: %w", err)
	}
	return idEncoding.EncodeToString(random[:]), nil
}
