package analyze

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"dupcanon/llm"
	"dupcanon/pipeline"
	"dupcanon/triage"
	"dupcanon/triage/retrieve"
)

const (
	// historySize is how many closed look-alikes each item keeps.
	historySize = 3
	// candidatesBatch is large because a search spreads one batch over every core.
	candidatesBatch = 1000

	emptySets pipeline.Counter = "empty_sets"
)

// Candidates makes a candidate set for each item that lacks a fresh one of the
// recipe asked for. A new or edited item finds the old ones, so their sets are
// not made again for its sake.
func (a *Analysis) Candidates(ctx context.Context) (pipeline.Report, error) {
	r, err := a.newRetrieval(ctx)
	if err != nil {
		return pipeline.Report{}, err
	}
	task := a.env.Begin(a.repo, pipeline.StageCandidates, a.scope, string(r.recipe.Retrieval))
	err = task.Run(ctx, pipeline.Stage{Pending: r.pending, Do: r.do, BatchSize: candidatesBatch})
	if err == nil {
		var left pipeline.Result
		left.Skip(causeNotEmbedded, r.unembedded)
		err = errors.Join(task.Advance(ctx, nil, left), a.countCardless(ctx, task))
	}
	if err == nil {
		err = a.remember(ctx, func(s *triage.Setup) { s.Retrieval = r.recipe.Retrieval })
	}
	return task.End(ctx, err)
}

// retrieval is one run of the candidates stage.
type retrieval struct {
	*Analysis
	recipe     triage.Recipe
	embedded   map[int]string
	unembedded int
	index      *retrieve.Index
}

func (a *Analysis) newRetrieval(ctx context.Context) (*retrieval, error) {
	scan, err := a.repo.Syncs.Get(ctx, a.scope.Type)
	if err != nil {
		return nil, err
	}
	r := &retrieval{Analysis: a, recipe: triage.Recipe{
		Retrieval: triage.Lexical, K: a.opts.K, Include: a.opts.Include, EarlierOnly: a.opts.EarlierOnly,
		Version: retrieve.Version, Partial: scan.Phase != "" && scan.Watermark.IsZero(),
	}}
	embedder := a.setup.Embedder
	switch {
	case a.opts.Retrieval == triage.Lexical, a.opts.Retrieval == "" && embedder == "":
		return r, nil
	case embedder == "":
		return nil, fmt.Errorf("%s retrieval needs embeddings, and no %s has one: run `dupcanon embed` first, or use --retrieval lexical",
			a.opts.Retrieval, a.scope.Type.Policy().Noun)
	}
	r.recipe.Retrieval, r.recipe.Embedder = cmp.Or(a.opts.Retrieval, triage.Hybrid), embedder
	r.recipe.MinScore = a.minScore(embedder)
	r.embedded, err = a.repo.Embeddings.Hashes(ctx, a.scope, embedder)
	return r, err
}

func (a *Analysis) minScore(embedder string) float64 {
	switch {
	case a.opts.MinScore != nil:
		return *a.opts.MinScore
	case strings.HasPrefix(embedder, string(llm.Gemini)+":"):
		return DefaultMinScore
	default:
		return 0
	}
}

// recipeFor is the recipe that an item can be given. Until it has a vector,
// hybrid retrieval is lexical for it, and vector retrieval is impossible.
func (r *retrieval) recipeFor(it *triage.Item) (triage.Recipe, bool) {
	recipe := r.recipe
	if recipe.Retrieval == triage.Lexical || r.embedded[it.Number] == it.ContentHash {
		return recipe, true
	}
	recipe.Retrieval, recipe.Embedder, recipe.MinScore = triage.Lexical, "", 0
	return recipe, r.recipe.Retrieval == triage.Hybrid
}

func (r *retrieval) pending(ctx context.Context) ([]int, error) {
	heads, err := r.repo.Candidates.Heads(ctx, r.scope)
	if err != nil {
		return nil, err
	}
	fresh := make(map[int]triage.Recipe, len(heads))
	for _, head := range heads {
		if it := r.heads.Item(head.Number); it != nil && !head.Stale && head.TextHash == it.ContentHash {
			fresh[head.Number] = head.Recipe
		}
	}
	var numbers []int
	// The newest first: those are the ones that a triager is waiting for.
	for i := range slices.Backward(r.heads.Items) {
		it := &r.heads.Items[i]
		if !r.opts.SourceState.Admits(it.State) {
			continue
		}
		if recipe, ok := r.recipeFor(it); !ok {
			r.unembedded++
		} else if fresh[it.Number] != recipe {
			numbers = append(numbers, it.Number)
		}
	}
	if len(numbers) == 0 {
		return nil, nil
	}
	r.board = nil
	r.index, err = r.searchIndex(ctx, r.recipe, numbers)
	return numbers, err
}

func (r *retrieval) do(ctx context.Context, numbers []int) (pipeline.Result, error) {
	byRecipe := make(map[triage.Recipe][]int)
	for _, number := range numbers {
		recipe, _ := r.recipeFor(r.heads.Item(number))
		byRecipe[recipe] = append(byRecipe[recipe], number)
	}
	var sets []triage.CandidateSet
	for recipe, numbers := range byRecipe {
		sets = append(sets, r.search(recipe, numbers)...)
	}
	for some := range slices.Chunk(sets, localBatch()) {
		if err := r.repo.Candidates.Save(ctx, r.scope, some, r.env.Now()); err != nil {
			return pipeline.Result{}, err
		}
	}
	var result pipeline.Result
	result.Count(pipeline.SetsBuilt, len(sets))
	for _, set := range sets {
		if len(set.Candidates) == 0 {
			result.Count(emptySets, 1)
		}
	}
	return result, nil
}

func (r *retrieval) search(recipe triage.Recipe, numbers []int) []triage.CandidateSet {
	// A card may have gone stale since the analysis began.
	numbers = slices.DeleteFunc(numbers, func(n int) bool { return r.index.Item(n) == nil })
	q := query(recipe, recipe.Include, recipe.K)
	found := r.index.Search(numbers, q)
	sets := make([]triage.CandidateSet, len(numbers))
	for i, number := range numbers {
		sets[i] = triage.CandidateSet{Number: number, TextHash: r.index.Item(number).ContentHash, Recipe: recipe, Candidates: r.withTwins(r.index, number, found[i], q)}
	}
	anyClosed := slices.ContainsFunc(r.heads.Items, func(it triage.Item) bool { return triage.OnlyClosed.Admits(it.State) })
	if recipe.Include == triage.OnlyOpen && anyClosed {
		for i, history := range r.index.Search(numbers, query(recipe, triage.OnlyClosed, historySize)) {
			sets[i].History = history
		}
	}
	return sets
}

// query searches by a recipe among the items in some states.
func query(recipe triage.Recipe, states triage.StateFilter, k int) retrieve.Query {
	return retrieve.Query{
		Retrieval: recipe.Retrieval, K: k, MinScore: recipe.MinScore,
		Admit: func(item, candidate *triage.Item) bool {
			return states.Admits(candidate.State) && (!recipe.EarlierOnly || candidate.FiledBefore(item))
		},
	}
}
