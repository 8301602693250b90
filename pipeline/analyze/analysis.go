// Package analyze finds the duplicates among stored items: it embeds them,
// retrieves candidates, has them judged, and settles edges and clusters.
package analyze

import (
	"context"
	"errors"
	"sync"
	"time"

	"dupcanon/db"
	"dupcanon/pipeline"
	"dupcanon/pipeline/review"
	"dupcanon/triage"
	"dupcanon/triage/plan"
	"dupcanon/triage/retrieve"
)

// Analysis runs the stages of one scope, one after another. It works on the
// items as they were when it began, and reads their texts only if some stage
// has work to do, so a rerun with nothing changed costs next to nothing.
type Analysis struct {
	env   *pipeline.Env
	repo  *db.Repo
	scope triage.Scope
	opts  Options
	began time.Time

	// items are all of the type, perhaps without their bodies. heads holds those
	// that have a text in this scope, each with the hash of that text.
	items []triage.Item
	heads triage.Facts
	// cards is nil under the raw source. It has the cards' texts once texts is loaded.
	cards     deck
	originals originals
	// Each of these is loaded on first use, and dropped when a stage outdates it.
	texts   *retrieve.Index
	vectors *retrieve.Index
	board   *plan.Board

	mu    sync.Mutex
	setup triage.Setup
}

// New begins an analysis.
func New(ctx context.Context, env *pipeline.Env, scope triage.Scope, opts Options) (*Analysis, error) {
	repo, err := env.Stored(ctx)
	if err != nil {
		return nil, err
	}
	a := &Analysis{env: env, repo: repo, scope: scope, opts: opts.withDefaults(), began: env.Now()}
	if a.byCards() {
		if !scope.Type.OnGitHub() {
			return nil, errors.New("only issues and pull requests have intent cards; leave out --type or use --source raw")
		}
		a.env = withCardEmbedder(env)
	}
	if a.items, err = repo.Items.Heads(ctx, scope.Type); err != nil {
		return nil, err
	}
	if err := a.loadHeads(ctx); err != nil {
		return nil, err
	}
	if a.setup, err = repo.Setups.Get(ctx, scope); err != nil {
		return nil, err
	}
	return a, nil
}

// Empty reports whether the scope has no items.
func (a *Analysis) Empty() bool { return len(a.items) == 0 }

// Board returns the clusters, queue and plan as the stages have left them.
func (a *Analysis) Board(ctx context.Context) (*plan.Board, error) {
	if a.board != nil {
		return a.board, nil
	}
	var err error
	a.board, err = review.Load(ctx, a.env, review.Options{Scope: a.scope, MinClose: a.opts.MinClose})
	return a.board, err
}

// withTexts makes a stage's Pending load the texts that its Do will need.
func (a *Analysis) withTexts(pending func(context.Context) ([]int, error)) func(context.Context) ([]int, error) {
	return func(ctx context.Context) ([]int, error) {
		numbers, err := pending(ctx)
		if err != nil || len(numbers) == 0 {
			return nil, err
		}
		return numbers, a.loadTexts(ctx)
	}
}

// remember changes the scope's stored setup. Workers may call it.
func (a *Analysis) remember(ctx context.Context, change func(*triage.Setup)) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	changed := a.setup
	if change(&changed); changed == a.setup {
		return nil
	}
	// Another process may have changed other fields since this one began.
	stored, err := a.repo.Setups.Get(ctx, a.scope)
	if err != nil {
		return err
	}
	change(&stored)
	if err := a.repo.Setups.Put(ctx, a.scope, stored); err != nil {
		return err
	}
	a.setup, a.board = changed, nil
	return nil
}
