package analyze

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"dupcanon/db"
	"dupcanon/llm"
	"dupcanon/pipeline"
	"dupcanon/triage"
)

// errNoEmbedder is returned by Embed when there is no model to embed with.
var errNoEmbedder = errors.New("there is no embedding model: set GEMINI_API_KEY, or choose the openai provider " +
	"with a base URL and a model; retrieval is lexical without one")

// Embed gives a vector to each item that has none for its current text.
func (a *Analysis) Embed(ctx context.Context) (pipeline.Report, error) {
	if a.env.Embedder == nil {
		return pipeline.Report{}, errNoEmbedder
	}
	info := a.env.Embedder.Info()
	e := a.newEmbedding()
	task := a.env.Begin(a.repo, pipeline.StageEmbed, a.scope, string(info.Provider)+"/"+info.Model)
	err := task.Run(ctx, a.movable(pipeline.Stage{
		Pending:   a.withTexts(e.pending),
		Do:        e.do,
		BatchSize: a.opts.EmbedBatch,
		Workers:   a.opts.EmbedWorkers,
	}, pipeline.StageEmbed, EmbedderName(a.env.Embedder), nil))
	if e.size.Load() == 0 && ctx.Err() == nil {
		// Workers may have stored the first vectors.
		_, sizeErr := e.pending(ctx)
		err = errors.Join(err, sizeErr)
	}
	a.vectors, err = nil, errors.Join(err, a.countCardless(ctx, task))
	if size := int(e.size.Load()); size > 0 && ctx.Err() == nil {
		err = errors.Join(err,
			a.remember(ctx, func(s *triage.Setup) { s.Embedder = e.key }),
			a.repo.Embeddings.EnsureIndex(ctx, size))
	}
	return task.End(ctx, err)
}

// unembedded lists the items without a fresh vector from an embedder, open ones
// first, and returns the hashes of the texts that have one.
func (a *Analysis) unembedded(ctx context.Context, key string) ([]int, map[int]string, error) {
	embedded, err := a.repo.Embeddings.Hashes(ctx, a.scope, key)
	if err != nil {
		return nil, nil, err
	}
	var numbers []int
	for _, states := range []triage.StateFilter{triage.OnlyOpen, triage.OnlyClosed} {
		for i := range a.heads.Items {
			if it := &a.heads.Items[i]; states.Admits(it.State) && embedded[it.Number] != it.ContentHash {
				numbers = append(numbers, it.Number)
			}
		}
	}
	return numbers, embedded, nil
}

// embedding is one run of the embed stage.
type embedding struct {
	*Analysis
	key   string
	meter meter
	// size is that of this embedder's vectors, once one is known.
	size atomic.Int64
}

func (a *Analysis) newEmbedding() *embedding {
	return &embedding{Analysis: a, key: a.env.Embedder.Info().Key(), meter: meter{budget: a.opts.Budget}}
}

func (e *embedding) pending(ctx context.Context) ([]int, error) {
	numbers, embedded, err := e.unembedded(ctx, e.key)
	if err != nil {
		return nil, err
	}
	for number := range embedded {
		sample, err := e.repo.Embeddings.Load(ctx, e.scope, e.key, number)
		if err != nil {
			return nil, err
		}
		e.size.Store(int64(len(sample[0].Vector)))
		break
	}
	return numbers, nil
}

func (e *embedding) do(ctx context.Context, numbers []int) (pipeline.Result, error) {
	var result pipeline.Result
	// A card may have gone stale since the analysis began.
	if numbers = slices.DeleteFunc(slices.Clone(numbers), func(n int) bool { return e.texts.Item(n) == nil }); len(numbers) == 0 {
		return result, nil
	}
	err := e.embed(ctx, numbers, &result)
	return result, err
}

// embed splits a batch that fails until the item at fault stands alone.
func (e *embedding) embed(ctx context.Context, numbers []int, result *pipeline.Result) error {
	texts := make([]string, len(numbers))
	for i, number := range numbers {
		texts[i] = e.embeddingText(number)
	}
	var vectors [][]float32
	failure, err := e.meter.call(result, func() (usage llm.Usage, err error) {
		if vectors, usage, err = e.env.Embedder.Embed(ctx, texts); err == nil {
			err = e.checkSize(len(vectors[0]))
		}
		return usage, err
	})
	switch {
	case err != nil:
		return err
	case failure != nil && len(numbers) == 1:
		result.Failures = append(result.Failures, pipeline.Failure{Number: numbers[0], Class: pipeline.ErrorClass(failure), Err: failure})
		return nil
	case failure != nil:
		half := len(numbers) / 2
		if err := e.embed(ctx, numbers[:half], result); err != nil {
			return err
		}
		return e.embed(ctx, numbers[half:], result)
	}

	embeddings := make([]db.Embedding, len(numbers))
	for i, number := range numbers {
		embeddings[i] = db.Embedding{Number: number, TextHash: e.texts.Item(number).ContentHash, Vector: vectors[i]}
	}
	// They are paid for, so they are kept even if the run was just cancelled.
	if err := e.repo.Embeddings.Save(context.WithoutCancel(ctx), e.scope, e.key, embeddings, e.env.Now()); err != nil {
		return err
	}
	result.Count(pipeline.Embedded, len(numbers))
	return nil
}

// checkSize refuses vectors that could not be compared with the stored ones, as
// when a local server is restarted with another model under the same name.
func (e *embedding) checkSize(size int) error {
	if e.size.CompareAndSwap(0, int64(size)) || e.size.Load() == int64(size) {
		return nil
	}
	return &llm.Error{Class: llm.BadVector, Detail: fmt.Sprintf("%d dimensions, but this model's others have %d", size, e.size.Load())}
}

func (a *Analysis) embeddingText(number int) string {
	if card := a.cards[number]; card != nil {
		return card.Text
	}
	title, body := a.texts.Clean(number)
	// Servers refuse an empty input.
	if text := triage.NormalizeText(title + "\n\n" + body); text != "" {
		return text
	}
	return "(empty)"
}
