package db

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"dupcanon/triage"
)

// Embeddings holds each item's latest vector, for each scope and embedder. An
// embedder is any string under which vectors are comparable.
type Embeddings struct{ family }

// Embedding is the vector of one version of an item's text.
type Embedding struct {
	Number   int
	TextHash string
	Vector   []float32
}

// embeddingKey names vectors that can be compared with each other.
type embeddingKey struct {
	family
	scope    triage.Scope
	embedder string
}

// args are the parameters of ofEmbedder.
func (k embeddingKey) args() []any { return k.scoped(k.scope, k.embedder) }

const ofEmbedder = ofScope + ` AND embedder = $4`

var embeddingsTable = table{"embeddings", "repo_id, type, source, embedder, number", "text_hash, dim, created_at, embedding"}

// Hashes returns the hash of the text that was embedded, by item number.
func (t Embeddings) Hashes(ctx context.Context, scope triage.Scope, embedder string) (map[int]string, error) {
	hashes := make(map[int]string)
	var e Embedding
	err := t.reader().each(ctx, `SELECT number, text_hash FROM dupcanon.embeddings WHERE `+ofEmbedder, t.scoped(scope, embedder),
		[]any{&e.Number, &e.TextHash}, func() { hashes[e.Number] = e.TextHash })
	return hashes, err
}

// Save replaces the items' vectors. It saves none if any has no direction.
func (t Embeddings) Save(ctx context.Context, scope triage.Scope, embedder string, embeddings []Embedding, at time.Time) error {
	rows := make([][]any, len(embeddings))
	for i, e := range embeddings {
		if err := checkVector(e.Vector); err != nil {
			return fmt.Errorf("cannot save the embedding of #%d: %w; check the embedding model", e.Number, err)
		}
		rows[i] = t.scoped(scope, embedder, e.Number, e.TextHash, len(e.Vector), at, t.store.dialect.vectorValue(e.Vector))
	}
	return t.put(ctx, "save embeddings", embeddingsTable, rows...)
}

// checkVector refuses vectors whose cosine is NaN, which Postgres takes to be
// greater than any threshold.
func checkVector(v []float32) error {
	if len(v) > maxDimensions {
		return fmt.Errorf("the vector has %d dimensions, and the limit is %d", len(v), maxDimensions)
	}
	var squares float64
	for _, x := range v {
		squares += float64(x) * float64(x)
	}
	if squares == 0 {
		return errors.New("the vector is empty or all zeros")
	}
	if math.IsNaN(squares) || math.IsInf(squares, 0) {
		return errors.New("the vector holds a value that is not a finite number")
	}
	return nil
}

// Load returns the vectors of the named items, or all if none is named.
func (t Embeddings) Load(ctx context.Context, scope triage.Scope, embedder string, numbers ...int) ([]Embedding, error) {
	query := `SELECT number, text_hash, embedding FROM dupcanon.embeddings WHERE ` + ofEmbedder
	if len(numbers) > 0 {
		query += ` AND ` + among("number", numbers)
	}
	return t.store.dialect.loadVectors(ctx, t.reader(), query+` ORDER BY number`, embeddingKey{t.family, scope, embedder})
}

// Indexed reports whether the store can answer Nearest.
func (t Embeddings) Indexed() bool {
	_, ok := t.store.dialect.(*postgres)
	return ok
}

// NearestQuery asks for the K items nearest to a vector.
type NearestQuery struct {
	Vector []float32
	K      int
	States triage.StateFilter
}

// Nearest returns item numbers, nearest first by cosine, and fewer than K only
// if there are no more. An item is among its own vector's neighbours. Once
// EnsureIndex has run, the search is approximate.
func (t Embeddings) Nearest(ctx context.Context, scope triage.Scope, embedder string, q NearestQuery) ([]int, error) {
	pg, ok := t.store.dialect.(*postgres)
	if !ok {
		return nil, errors.New("a SQLite store has no vector index: load the vectors and scan them")
	}
	if err := checkVector(q.Vector); err != nil {
		return nil, fmt.Errorf("cannot search for neighbours: %w", err)
	}
	if q.K <= 0 {
		return nil, nil
	}
	return pg.nearest(ctx, t.reader(), embeddingKey{t.family, scope, embedder}, q)
}

// EnsureIndex builds the index for vectors of a size, if the store can have one
// and does not yet. Building it after a bulk load is much faster than before.
func (t Embeddings) EnsureIndex(ctx context.Context, dim int) error {
	pg, ok := t.store.dialect.(*postgres)
	if !ok || dim <= 0 {
		return nil
	}
	if err := pg.ensureIndex(ctx, t.reader(), dim); err != nil {
		return fmt.Errorf("cannot build the vector index: %w", err)
	}
	return nil
}
