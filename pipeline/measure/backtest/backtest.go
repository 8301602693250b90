// Package backtest replays a repository's history to tell how many of its known
// duplicates would have been caught on the day they were filed.
package backtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"dupcanon/db"
	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/triage"
)

// Options say what to replay.
type Options struct {
	Truth Truth
	// Analysis tunes the stages, as for a run. Its states and EarlierOnly are ignored.
	Analysis analyze.Options
	// Confirm is asked before any text goes to the environment's generator. With
	// false, or without it, the local judge's verdicts are scored.
	Confirm analyze.Confirm
}

// Run replays each type that has known duplicates. The stages run on a scratch
// store, so nothing changes in the real one. Only stored vectors are used.
func Run(ctx context.Context, env *pipeline.Env, types []triage.ItemType, opts Options) ([]Result, error) {
	repo, err := env.Stored(ctx)
	if err != nil {
		return nil, err
	}
	var results []Result
	for _, itemType := range types {
		r := replay{scope: triage.Scope{Type: itemType, Source: triage.SourceRaw}, opts: opts}
		if r.known, err = opts.Truth.Known(ctx, repo, itemType); err != nil {
			return nil, err
		}
		if len(r.known.Queries()) == 0 {
			continue
		}
		result, err := r.inScratchStore(ctx, *env, repo)
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	if len(results) == 0 {
		return nil, opts.Truth.nothingKnown(env.Repo)
	}
	return results, nil
}

// replay is the backtest of one scope.
type replay struct {
	scope triage.Scope
	opts  Options
	known Known
	// env and scratch are on the scratch store.
	env     *pipeline.Env
	scratch *db.Repo
}

func (r *replay) inScratchStore(ctx context.Context, env pipeline.Env, from *db.Repo) (_ Result, err error) {
	dir, err := os.MkdirTemp(env.DataDir, "backtest-")
	if err != nil {
		return Result{}, fmt.Errorf("cannot make a folder for the backtest: %w", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if env.Store, err = db.Open(ctx, filepath.Join(dir, "scratch.db")); err != nil {
		return Result{}, err
	}
	defer func() { err = errors.Join(err, env.Store.Close()) }()
	env.Embedder, r.env = nil, &env
	if r.scratch, err = env.Store.AddRepo(ctx, env.Repo, env.Now()); err != nil {
		return Result{}, err
	}
	if err := errors.Join(r.copyItems(ctx, from), r.copySetup(ctx, from)); err != nil {
		return Result{}, err
	}
	return r.run(ctx)
}

func (r *replay) copyItems(ctx context.Context, from *db.Repo) error {
	items, err := from.Items.List(ctx, r.scope.Type)
	if err != nil {
		return err
	}
	filed := items[:0]
	for _, it := range items {
		if !isGone(it) {
			filed = append(filed, asFiled(it))
		}
	}
	_, err = r.scratch.Items.Save(ctx, filed, r.env.Now())
	return err
}

// asFiled names the fields to keep. Whatever came later, such as the state, the
// labels or the comments, could give the answer away.
func asFiled(it triage.Item) triage.Item {
	return triage.Item{
		Type: it.Type, Number: it.Number, Title: it.Title, Body: it.Body, State: triage.StateOpen,
		Author: it.Author, AuthorIsBot: it.AuthorIsBot, CreatedAt: it.CreatedAt, BaseBranch: it.BaseBranch, Files: it.Files,
	}
}

// copySetup copies the thresholds, and the vectors if the search will need them.
func (r *replay) copySetup(ctx context.Context, from *db.Repo) error {
	setup, err := from.Setups.Get(ctx, r.scope)
	if err != nil {
		return err
	}
	if setup.Embedder != "" && r.opts.Analysis.Retrieval != triage.Lexical {
		embeddings, err := from.Embeddings.Load(ctx, r.scope, setup.Embedder)
		if err != nil {
			return err
		}
		heads, err := r.scratch.Items.Heads(ctx, r.scope.Type)
		if err != nil {
			return err
		}
		copied := triage.Facts{Items: heads}
		embeddings = slices.DeleteFunc(embeddings, func(e db.Embedding) bool { return copied.Item(e.Number) == nil })
		if err := r.scratch.Embeddings.Save(ctx, r.scope, setup.Embedder, embeddings, r.env.Now()); err != nil {
			return err
		}
	}
	return r.scratch.Setups.Put(ctx, r.scope, triage.Setup{Embedder: setup.Embedder, Thresholds: setup.Thresholds})
}

func (r *replay) run(ctx context.Context) (Result, error) {
	opts := r.opts.Analysis
	opts.K, opts.MinClose = cmp.Or(opts.K, analyze.DefaultK), cmp.Or(opts.MinClose, triage.DefaultThresholds().MinClose)
	opts.EarlierOnly, opts.Include, opts.SourceState = true, triage.OnlyOpen, triage.OnlyOpen
	result := Result{Type: r.scope.Type, K: opts.K, Pairs: r.known.Pairs, Unstored: r.known.Unstored, Queries: len(r.known.Queries())}

	found, err := r.search(ctx, opts, &result)
	if err != nil {
		return result, err
	}
	analysis, err := r.judge(ctx, opts, &result)
	if err != nil {
		return result, err
	}
	board, err := analysis.Board(ctx)
	if err != nil {
		return result, err
	}
	result.scoreSearches(r.known, found, board.Facts)
	result.scoreJudge(r.known, board, opts.MinClose)
	return result, nil
}

// search returns each query's candidates, down to Depth. It leaves every item a
// set of K for the judge.
func (r *replay) search(ctx context.Context, opts analyze.Options, result *Result) ([][]triage.Candidate, error) {
	k := opts.K
	opts.K = max(k, Depth)
	analysis, err := analyze.New(ctx, r.env, r.scope, opts)
	if err != nil {
		return nil, err
	}
	report, err := analysis.Candidates(ctx)
	if err != nil {
		return nil, err
	}
	result.Reports = append(result.Reports, report)
	sets, err := r.scratch.Candidates.List(ctx, r.scope)
	if err != nil {
		return nil, err
	}
	found := make([][]triage.Candidate, len(r.known.Queries()))
	for i := range sets {
		set := &sets[i]
		if at, ok := slices.BinarySearch(r.known.Queries(), set.Number); ok {
			found[at] = set.Candidates
		}
		if set.Recipe.Embedder != "" {
			result.Embedded++
		}
		set.Recipe.K, set.Candidates = k, set.Candidates[:min(k, len(set.Candidates))]
	}
	return found, r.scratch.Candidates.Save(ctx, r.scope, sets, r.env.Now())
}

func (r *replay) judge(ctx context.Context, opts analyze.Options, result *Result) (*analyze.Analysis, error) {
	analysis, err := analyze.New(ctx, r.env, r.scope, opts)
	if err != nil {
		return nil, err
	}
	agreed := false
	if r.env.Generator != nil && r.opts.Confirm != nil {
		estimate, err := analysis.Estimate(ctx)
		if err == nil {
			agreed, err = r.opts.Confirm(ctx, estimate)
		}
		if err != nil {
			return nil, err
		}
	}
	if !agreed {
		r.env.Generator = nil
	}
	reports, err := analysis.Judge(ctx)
	result.Reports = append(result.Reports, reports...)
	return analysis, err
}
