package closing

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"dupcanon/db"
	"dupcanon/pipeline"
	"dupcanon/triage"
)

// Find returns a close run, and the present name of its repository. If env
// names a repository, the run must be that one's.
func Find(ctx context.Context, env *pipeline.Env, id string) (triage.Repo, triage.CloseRun, error) {
	repo, run, err := findRun(ctx, env, id)
	if err != nil {
		return triage.Repo{}, triage.CloseRun{}, err
	}
	return repo.Name(), run, nil
}

func findRun(ctx context.Context, env *pipeline.Env, id string) (*db.Repo, triage.CloseRun, error) {
	repo, run, err := env.Store.CloseRun(ctx, strings.ToLower(strings.TrimSpace(id)))
	if err != nil {
		return nil, run, err
	}
	// Each name may be an earlier one, so the store has to say where it leads.
	for _, name := range []triage.Repo{env.Repo, run.Plan.Repo} {
		if name == (triage.Repo{}) {
			continue
		}
		named, err := env.Store.Repo(ctx, name)
		if err != nil && !errors.Is(err, db.ErrUnknownRepo) {
			return nil, run, err
		}
		if err != nil || named.Name() != repo.Name() {
			return nil, run, fmt.Errorf("close run %s belongs to %s, not to %s", run.ID, repo.Name(), name)
		}
	}
	return repo, run, nil
}

// Signed is a close run that someone has approved.
type Signed struct {
	Run triage.CloseRun
	By  string
	At  time.Time
	// Applied is when an apply of it last got to the end, or zero.
	Applied time.Time
	// Left counts the closes that applying it would still try.
	Left int
}

// LastSigned returns the scope's run that was signed last, or nil.
func LastSigned(ctx context.Context, env *pipeline.Env, scope triage.Scope) (*Signed, error) {
	repo, err := env.Stored(ctx)
	if err != nil {
		return nil, err
	}
	run, approved, err := repo.CloseRuns.LatestApproved(ctx, scope)
	if errors.Is(err, db.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	left, err := rowsLeft(ctx, repo, run)
	if err != nil {
		return nil, err
	}
	applied, err := repo.CloseRuns.FinishedAt(ctx, run.ID)
	if err != nil {
		return nil, err
	}
	return &Signed{Run: run, By: approved.By, At: approved.At, Applied: applied, Left: len(left)}, nil
}

// rowsLeft returns the closes of a run that were neither made nor skipped.
func rowsLeft(ctx context.Context, repo *db.Repo, run triage.CloseRun) ([]triage.Row, error) {
	closures, err := repo.Closures.OfRun(ctx, run.ID)
	if err != nil {
		return nil, err
	}
	done := make(map[int]bool, len(closures))
	for _, c := range closures {
		done[c.Number] = c.Outcome != triage.OutcomeIntended && c.Outcome != triage.OutcomeFailed
	}
	var left []triage.Row
	for _, row := range run.Plan.Closes() {
		if !done[row.Number] {
			left = append(left, row)
		}
	}
	return left, nil
}
