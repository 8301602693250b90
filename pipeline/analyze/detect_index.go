package analyze

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"dupcanon/db"
	"dupcanon/llm"
	"dupcanon/triage"
	"dupcanon/triage/rank"
	"dupcanon/triage/retrieve"
)

// index returns an index that answers for the subject alone, and sets the
// query's retrieval to the best that the stored vectors allow.
func (d *detector) index(ctx context.Context, items []triage.Item, q *retrieve.Query) (*retrieve.Index, error) {
	vector, err := d.embedSubject(ctx)
	if err != nil {
		return nil, err
	}
	var keep []int
	if vector != nil {
		if keep, err = d.nearest(ctx, vector); err != nil {
			return nil, err
		}
	}
	for number, card := range d.cards {
		if card.SamePatch(d.cards[d.subject.Number]) {
			keep = append(keep, number)
		}
	}
	d.texts = retrieve.NewIndex(retrieve.Narrow(items, d.subject.Number, keep))
	if vector == nil {
		return d.texts, nil
	}

	q.Retrieval, q.MinScore = cmp.Or(d.opts.Retrieval, triage.Hybrid), d.minScore(d.setup.Embedder)
	needed := append([]int{d.subject.Number}, keep...)
	for _, states := range []triage.StateFilter{triage.OnlyOpen, triage.OnlyClosed} {
		needed = append(needed, d.texts.Shortlist(d.subject.Number, query(triage.Recipe{}, states, q.K))...)
	}
	vectors, err := d.freshVectors(ctx, d.setup.Embedder, needed)
	if err != nil {
		return nil, err
	}
	vectors[d.subject.Number] = vector
	return d.texts.WithVectors(vectors), nil
}

// embedSubject returns nil where the search has to be lexical.
func (d *detector) embedSubject(ctx context.Context) ([]float32, error) {
	if !d.embeds() || d.env.Embedder.Info().Key() != d.setup.Embedder {
		if d.opts.Retrieval != "" && d.opts.Retrieval != triage.Lexical {
			return nil, fmt.Errorf("%s retrieval needs the model that made the stored vectors: run `dupcanon embed`, or use --retrieval lexical", d.opts.Retrieval)
		}
		return nil, nil
	}
	if !d.byCards() {
		// The stored vectors are of texts without their boilerplate.
		if err := d.loadTexts(ctx); err != nil {
			return nil, err
		}
	}
	var vectors [][]float32
	failure, err := (&meter{budget: d.opts.Budget}).call(&d.result, func() (usage llm.Usage, err error) {
		vectors, usage, err = d.env.Embedder.Embed(ctx, []string{d.embeddingText(d.subject.Number)})
		return usage, err
	})
	if err = cmp.Or(err, failure); err != nil {
		return nil, fmt.Errorf("%w; run the command again, or with --retrieval lexical", err)
	}
	return vectors[0], nil
}

// nearest lists the open and the closed items whose vectors are nearest to one.
func (d *detector) nearest(ctx context.Context, vector []float32) ([]int, error) {
	var (
		all     []db.Embedding
		nearest []int
		err     error
	)
	if !d.repo.Embeddings.Indexed() {
		if all, err = d.repo.Embeddings.Load(ctx, d.scope, d.setup.Embedder); err != nil {
			return nil, err
		}
		closeness := make(map[int]float64, len(all))
		for _, e := range all {
			closeness[e.Number] = rank.Cosine(vector, e.Vector)
		}
		slices.SortStableFunc(all, func(x, y db.Embedding) int { return cmp.Compare(closeness[y.Number], closeness[x.Number]) })
	}
	// Twice what is needed, since some are stale and the index is approximate.
	depth := 2 * max(retrieve.NearestVectors, d.opts.K)
	for _, states := range []triage.StateFilter{triage.OnlyOpen, triage.OnlyClosed} {
		var found []int
		if d.repo.Embeddings.Indexed() {
			if found, err = d.repo.Embeddings.Nearest(ctx, d.scope, d.setup.Embedder, db.NearestQuery{Vector: vector, K: depth, States: states}); err != nil {
				return nil, err
			}
		}
		for _, e := range all {
			if it := d.board.Facts.Item(e.Number); len(found) < depth && it != nil && states.Admits(it.State) {
				found = append(found, e.Number)
			}
		}
		nearest = append(nearest, found...)
	}
	return nearest, nil
}
