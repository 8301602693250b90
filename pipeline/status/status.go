// Package status tells how far the work on a repository has come, and what to do
// next. It changes nothing.
package status

import (
	"context"
	"errors"
	"slices"
	"time"

	"dupcanon/db"
	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/pipeline/closing"
	"dupcanon/pipeline/docs"
	"dupcanon/triage"
)

// Status is the state of a repository.
type Status struct {
	Maintainers triage.Maintainers
	Usage       []db.ModelUsage
	Scopes      []Scope
	// Documents is nil if there are none.
	Documents *docs.Stats
	Next      Step
}

// Scope is the state of one type of item under one source.
type Scope struct {
	Scope triage.Scope
	Items db.ItemCounts
	// SyncedAt is zero until a sync has finished.
	SyncedAt  time.Time
	Setup     triage.Setup
	Freshness analyze.Freshness
	Failures  []Failures

	// These count pairs.
	Queue, Decided, Disputed, Contradictions, AlreadyFixed int

	Plan closing.Summary
	// Signed is nil if no run ever was.
	Signed    *closing.Signed
	Aftermath []closing.Sequel
}

// Failures are the items on which one stage last failed.
type Failures struct {
	Stage pipeline.StageName
	Items int
	First db.Failure
}

// Read gathers the status of some scopes.
func Read(ctx context.Context, env *pipeline.Env, scopes []triage.Scope) (Status, error) {
	repo, err := env.Stored(ctx)
	if err != nil {
		return Status{}, err
	}
	scopes = slices.DeleteFunc(slices.Clone(scopes), func(s triage.Scope) bool { return !s.Type.Policy().Closes })
	s := Status{Scopes: make([]Scope, len(scopes))}
	if s.Maintainers, err = repo.Maintainers.Get(ctx); err != nil {
		return s, err
	}
	if s.Usage, err = repo.Stages.Usage(ctx); err != nil {
		return s, err
	}
	for i, scope := range scopes {
		s.Scopes[i].Scope = scope
		if err := s.Scopes[i].readStages(ctx, repo); err != nil {
			return s, err
		}
		if err := s.Scopes[i].readBoard(ctx, env); err != nil {
			return s, err
		}
	}
	if library, err := docs.Load(ctx, env); err == nil {
		s.Documents = new(library.Stats())
	} else if !errors.Is(err, docs.ErrNoDocuments) {
		return s, err
	}
	s.Next = nextStep(s)
	return s, nil
}

func (s *Scope) readStages(ctx context.Context, repo *db.Repo) (err error) {
	if s.Items, err = repo.Items.Counts(ctx, s.Scope.Type); err != nil {
		return err
	}
	sync, err := repo.Syncs.Get(ctx, s.Scope.Type)
	if err != nil {
		return err
	}
	s.SyncedAt = sync.FinishedAt
	for _, stage := range []pipeline.StageName{pipeline.StageCards, pipeline.StageEmbed, pipeline.StageJudge} {
		failures, err := repo.Failures.List(ctx, s.Scope, string(stage))
		if err != nil {
			return err
		}
		if len(failures) > 0 {
			s.Failures = append(s.Failures, Failures{stage, len(failures), failures[0]})
		}
	}
	return nil
}

func (s *Scope) readBoard(ctx context.Context, env *pipeline.Env) error {
	analysis, err := analyze.New(ctx, env, s.Scope, analyze.Options{})
	if err != nil {
		return err
	}
	if s.Freshness, err = analysis.Freshness(ctx); err != nil {
		return err
	}
	board, err := analysis.Board(ctx)
	if err != nil {
		return err
	}
	rulings := board.Clusters.Rulings
	s.Setup, s.Aftermath = board.Facts.Setup, closing.Aftermath(board.Facts)
	s.Queue, s.AlreadyFixed, s.Disputed = len(board.Queue), len(board.Fixed), len(rulings.Disputes)
	s.Contradictions = rulings.PendingConflicts()
	s.Decided = len(rulings.Accepts) + len(rulings.Rejects) + len(rulings.Skips)
	if s.Plan, err = closing.Describe(ctx, env, board, board.Plan); err != nil {
		return err
	}
	s.Signed, err = closing.LastSigned(ctx, env, s.Scope)
	return err
}
