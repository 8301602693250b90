package analyze

import (
	"context"
	"slices"

	"dupcanon/db"
	"dupcanon/triage"
	"dupcanon/triage/retrieve"
)

// fewItems is how many items are still quicker to look up in pgvector than to
// load every vector for.
const fewItems = 32

// searchIndex returns an index that can search for the numbered items by a
// recipe; with none numbered, for any item.
func (a *Analysis) searchIndex(ctx context.Context, recipe triage.Recipe, numbers []int) (*retrieve.Index, error) {
	if err := a.loadTexts(ctx); err != nil {
		return nil, err
	}
	switch {
	case recipe.Retrieval == triage.Lexical:
		return a.texts, nil
	case a.vectors != nil:
		return a.vectors, nil
	case a.repo.Embeddings.Indexed() && len(numbers) > 0 && len(numbers) <= fewItems && !recipe.EarlierOnly:
		nearby, err := a.neighbourhood(ctx, recipe, numbers)
		if err != nil {
			return nil, err
		}
		return a.withVectors(ctx, recipe.Embedder, nearby)
	}
	var err error
	a.vectors, err = a.withVectors(ctx, recipe.Embedder, nil)
	return a.vectors, err
}

// neighbourhood lists every item whose vector the searches for a few items can
// need. They are then scored in process, so both stores give the same scores.
func (a *Analysis) neighbourhood(ctx context.Context, recipe triage.Recipe, numbers []int) ([]int, error) {
	own, err := a.repo.Embeddings.Load(ctx, a.scope, recipe.Embedder, numbers...)
	if err != nil {
		return nil, err
	}
	searched := []triage.StateFilter{recipe.Include}
	if recipe.Include == triage.OnlyOpen {
		searched = append(searched, triage.OnlyClosed)
	}
	nearby := slices.Clone(numbers)
	for _, e := range own {
		for _, states := range searched {
			// Twice what is needed, since the index is approximate.
			depth := 2 * max(retrieve.NearestVectors, recipe.K)
			nearest, err := a.repo.Embeddings.Nearest(ctx, a.scope, recipe.Embedder, db.NearestQuery{Vector: e.Vector, K: depth, States: states})
			if err != nil {
				return nil, err
			}
			nearby = append(nearby, nearest...)
			if recipe.Retrieval == triage.Hybrid {
				nearby = append(nearby, a.texts.Shortlist(e.Number, query(recipe, states, recipe.K))...)
			}
		}
	}
	slices.Sort(nearby)
	return slices.Compact(nearby), nil
}

// withVectors adds the fresh vectors of the numbered items, or of all, to the texts.
func (a *Analysis) withVectors(ctx context.Context, embedder string, numbers []int) (*retrieve.Index, error) {
	vectors, err := a.freshVectors(ctx, embedder, numbers)
	if err != nil {
		return nil, err
	}
	return a.texts.WithVectors(vectors), nil
}

func (a *Analysis) freshVectors(ctx context.Context, embedder string, numbers []int) (map[int][]float32, error) {
	embeddings, err := a.repo.Embeddings.Load(ctx, a.scope, embedder, numbers...)
	if err != nil {
		return nil, err
	}
	vectors := make(map[int][]float32, len(embeddings))
	for _, e := range embeddings {
		if it := a.texts.Item(e.Number); it != nil && it.ContentHash == e.TextHash {
			vectors[e.Number] = e.Vector
		}
	}
	return vectors, nil
}
