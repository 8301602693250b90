// Package review lets a person decide pairs: it keeps a board of one scope in
// memory, stores each decision, and answers with what the decision brought about.
package review

import (
	"context"
	"sync"

	"dupcanon/db"
	"dupcanon/pipeline"
	"dupcanon/triage"
	"dupcanon/triage/plan"
)

// Options say what to review.
type Options struct {
	Scope triage.Scope
	// MinClose is the confidence at which a close is proposed. Zero means the
	// default.
	MinClose float64
}

// Load computes the board of a scope from what the store holds now.
func Load(ctx context.Context, env *pipeline.Env, opts Options) (*plan.Board, error) {
	repo, err := env.Stored(ctx)
	if err != nil {
		return nil, err
	}
	return load(ctx, repo, opts)
}

func load(ctx context.Context, repo *db.Repo, opts Options) (*plan.Board, error) {
	facts, err := repo.Facts(ctx, opts.Scope)
	if err != nil {
		return nil, err
	}
	if opts.MinClose > 0 {
		facts.Setup.Thresholds.MinClose = opts.MinClose
	}
	return plan.New(&facts), nil
}

// Session is one reviewer's view of one scope. It is safe for concurrent use.
type Session struct {
	env  *pipeline.Env
	repo *db.Repo
	opts Options

	// reloading keeps an older snapshot from replacing a newer one.
	reloading sync.Mutex
	// mu is held across each decision, so that they take effect in order.
	mu    sync.Mutex
	board *plan.Board
}

// Open starts a session.
func Open(ctx context.Context, env *pipeline.Env, opts Options) (*Session, error) {
	repo, err := env.Stored(ctx)
	if err != nil {
		return nil, err
	}
	board, err := load(ctx, repo, opts)
	if err != nil {
		return nil, err
	}
	return &Session{env: env, repo: repo, opts: opts, board: board}, nil
}

// Board returns the latest board.
func (s *Session) Board() *plan.Board {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.board
}

// Reload takes in what stages have stored. Decisions go on while it reads.
func (s *Session) Reload(ctx context.Context) (*plan.Board, error) {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	board, err := load(ctx, s.repo, s.opts)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.catchUp(ctx, board)
}

// CatchUp takes in the decisions made elsewhere, which is far cheaper than
// Reload. If there are none, it returns the board that it had.
func (s *Session) CatchUp(ctx context.Context) (*plan.Board, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.catchUp(ctx, s.board)
}

// catchUp makes board, with the decisions that it lacks, the session's.
func (s *Session) catchUp(ctx context.Context, board *plan.Board) (*plan.Board, error) {
	newer, err := s.repo.Decisions.Since(ctx, s.opts.Scope.Type, board.Latest())
	if err != nil {
		return nil, err
	}
	if len(newer) > 0 {
		board = board.With(newer)
	}
	s.board = board
	return board, nil
}
