// Package search finds the items that answer a query or resemble an item, and
// gives one result for each cluster.
package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"dupcanon/db"
	"dupcanon/pipeline"
	"dupcanon/pipeline/review"
	"dupcanon/triage"
	"dupcanon/triage/plan"
	"dupcanon/triage/rank"
	"dupcanon/triage/text"
)

const (
	// DefaultLimit is how many results a search gives unless asked otherwise.
	DefaultLimit = 10
	// maxQuery is the longest query, in bytes.
	maxQuery = 8000
	// nearest is how many items the embeddings put forward.
	nearest = 50
)

// Query is words to look for, or an item to find the like of.
type Query struct {
	Text      string
	SimilarTo *triage.Item // with its body
	Types     []triage.ItemType
	// State is that of the items that match. Zero admits any.
	State triage.StateFilter
	Limit int
}

// Result is a cluster, or a lone item, that matches.
type Result struct {
	// Item is the canonical, with its body.
	Item  *triage.Item
	Score float64
	// Matched is the member that matched best.
	Matched int
	// Variants are the other members, and the chunks archived in its favour.
	Variants []Variant
	// Origins are the places of a chunk and of its variants that are not archived.
	Origins []triage.Origin
	// Conflicts are the pending contradictions that the canonical is in.
	Conflicts []*triage.Conflict
}

// Variant is an item that another stands for.
type Variant struct {
	*triage.Item
	Archived bool
}

// Results are best first.
type Results struct {
	Results []Result
	// Notice says why embeddings that exist were not used, if they were not.
	Notice string
}

// Run searches. It uses embeddings where the store has them, and for typed words
// only if env has the embedder that made them.
func Run(ctx context.Context, env *pipeline.Env, q Query) (Results, error) {
	switch {
	case len(q.Text) > maxQuery:
		return Results{}, fmt.Errorf("the query is longer than %d bytes; shorten it", maxQuery)
	case q.SimilarTo != nil:
		q.Types = []triage.ItemType{q.SimilarTo.Type}
	case text.Length(q.Text+" "+q.Text) == 0:
		return Results{}, errors.New("the query has no words; give some to look for")
	}
	repo, err := env.Stored(ctx)
	if err != nil {
		return Results{}, err
	}
	q.Limit, q.State = cmp.Or(q.Limit, DefaultLimit), cmp.Or(q.State, triage.AnyState)
	s := &search{Query: q, env: env, repo: repo}
	for _, t := range q.Types {
		if err := s.add(ctx, triage.Scope{Type: t, Source: triage.SourceRaw}); err != nil {
			return Results{}, err
		}
	}
	found := s.found.Results
	slices.SortStableFunc(found, func(a, b Result) int { return cmp.Compare(b.Score, a.Score) })
	s.found.Results = found[:min(len(found), q.Limit)]
	return s.found, nil
}

type search struct {
	Query
	env    *pipeline.Env
	repo   *db.Repo
	found  Results
	vector []float32 // of the text, once it is embedded
}

func (s *search) add(ctx context.Context, scope triage.Scope) error {
	var (
		board         *plan.Board
		texts         triage.Facts
		hits, cosines []rank.Hit
	)
	g, gctx := errgroup.WithContext(ctx)
	g.Go(func() (err error) {
		if texts.Items, err = s.repo.Items.List(gctx, scope.Type); s.SimilarTo == nil {
			hits = rank.Search(texts.Items, rank.Query{Title: s.Text})
		} else {
			title, body := text.Excerpt(s.SimilarTo.Title, s.SimilarTo.Body)
			hits = rank.Search(texts.Items, rank.Query{Title: title, Body: body})
		}
		return err
	})
	g.Go(func() (err error) {
		if board, err = review.Load(gctx, s.env, review.Options{Scope: scope}); err == nil {
			cosines, err = s.byVector(gctx, board.Facts)
		}
		return err
	})
	if err := g.Wait(); err != nil {
		return err
	}

	results := make(map[int]*Result)
	for _, hit := range rank.Fuse(hits, cosines) {
		matched, canonical := texts.Item(hit.Number), texts.Item(board.Representative(hit.Number))
		switch {
		case matched == nil || canonical == nil || !s.State.Admits(matched.State) || results[canonical.Number] != nil:
		case s.SimilarTo != nil && s.SimilarTo.Number == hit.Number:
		default:
			results[canonical.Number] = &Result{Item: canonical, Score: hit.Score, Matched: hit.Number}
		}
		if len(results) == s.Limit {
			break
		}
	}
	complete(results, board, texts.Items)
	from := len(s.found.Results)
	for _, r := range results {
		s.found.Results = append(s.found.Results, *r)
	}
	slices.SortFunc(s.found.Results[from:], func(a, b Result) int { return a.Item.Number - b.Item.Number })
	return nil
}

// complete adds the variants, origins and conflicts to results, by canonical.
func complete(results map[int]*Result, board *plan.Board, items []triage.Item) {
	rulings := board.Clusters.Rulings
	for i := range items {
		it := &items[i]
		r := results[board.Representative(it.Number)]
		if r == nil {
			continue
		}
		if it != r.Item {
			r.Variants = append(r.Variants, Variant{it, rulings.Archived(it.Number)})
		}
		if it.Passage != nil && !rulings.Archived(it.Number) {
			r.Origins = append(r.Origins, it.Passage.Origins...)
		}
	}
	for number, r := range results {
		slices.SortFunc(r.Origins, triage.Origin.Compare)
		for _, c := range rulings.Conflicts {
			if c.Status() == triage.ConflictPending && (c.Number == number || c.Target == number) {
				r.Conflicts = append(r.Conflicts, c)
			}
		}
	}
}

// byVector returns the items nearest to the query, with their cosines.
func (s *search) byVector(ctx context.Context, facts *triage.Facts) ([]rank.Hit, error) {
	vector, err := s.queryVector(ctx, facts)
	if err != nil || vector == nil {
		return nil, err
	}
	embeddings, embedder := s.repo.Embeddings, facts.Setup.Embedder
	var numbers []int
	if embeddings.Indexed() {
		// Twice what is needed, since the index is approximate.
		numbers, err = embeddings.Nearest(ctx, facts.Scope, embedder, db.NearestQuery{Vector: vector, K: 2 * nearest, States: s.State})
		if err != nil || len(numbers) == 0 {
			return nil, err
		}
	}
	loaded, err := embeddings.Load(ctx, facts.Scope, embedder, numbers...)
	var hits []rank.Hit
	for _, e := range loaded {
		if it := facts.Item(e.Number); it != nil && it.ContentHash == e.TextHash && s.State.Admits(it.State) {
			hits = append(hits, rank.Hit{Number: e.Number, Score: rank.Cosine(vector, e.Vector)})
		}
	}
	slices.SortFunc(hits, rank.Hit.Compare)
	return hits[:min(len(hits), nearest)], err
}

// queryVector is nil where the search has to go by words alone.
func (s *search) queryVector(ctx context.Context, facts *triage.Facts) ([]float32, error) {
	embedder := facts.Setup.Embedder
	switch {
	case embedder == "":
		return nil, nil
	case s.SimilarTo != nil:
		own, err := s.repo.Embeddings.Load(ctx, facts.Scope, embedder, s.SimilarTo.Number)
		if err != nil || len(own) == 0 || own[0].TextHash != s.SimilarTo.ContentHash {
			return nil, err
		}
		return own[0].Vector, nil
	case s.env.Embedder == nil || s.env.Embedder.Info().Key() != embedder:
		s.found.Notice = "Searched by words alone: the stored embeddings are from " + embedder + ", which is not the embedder in use."
		return nil, nil
	case s.vector == nil:
		vectors, _, err := s.env.Embedder.Embed(ctx, []string{strings.TrimSpace(s.Text)})
		if err != nil {
			s.found.Notice = "Searched by words alone, since the query could not be embedded: " + err.Error()
			return nil, ctx.Err()
		}
		s.vector = vectors[0]
	}
	return s.vector, nil
}
