package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"
)

const (
	// maxBatch is Gemini's limit, and well under OpenAI's.
	maxBatch = 100
	// OpenAI takes 300,000 tokens a call, and no token is less than a byte.
	maxBatchBytes = 300_000
	// A text refused at this length is not refused for its length.
	minShortenedRunes = 32
)

// NewEmbedder checks cfg and returns a client for it, without calling the server.
func NewEmbedder(ctx context.Context, cfg Config) (Embedder, error) {
	cfg.Model = cfg.modelName(defaultGeminiEmbedder)
	if cfg.Provider == Gemini {
		cfg.Dimensions = cmp.Or(cfg.Dimensions, defaultGeminiDimensions)
	}
	c, err := newClient(ctx, cfg)
	if err != nil {
		return nil, err
	}
	e := &embedder{client: c}
	e.size.Store(int64(cfg.Dimensions))
	return e, nil
}

type embedder struct {
	*client
	// size is the configured one, or else that of the first good vectors.
	size atomic.Int64
}

func (e *embedder) Embed(ctx context.Context, texts []string) ([][]float32, Usage, error) {
	var usage Usage
	if slices.ContainsFunc(texts, func(text string) bool { return strings.TrimSpace(text) == "" }) {
		return nil, usage, e.finish(&Error{Class: BadRequest, Detail: "an empty text has no vector"})
	}
	all := make([][]float32, 0, len(texts))
	for len(all) < len(texts) {
		batch := nextBatch(texts[len(all):])
		vectors, err := e.embedBatch(ctx, batch, &usage)
		if isTooLong(err) {
			vectors, err = e.embedShortening(ctx, batch, &usage)
		}
		if err != nil {
			return nil, usage, err
		}
		all = append(all, vectors...)
	}
	return all, usage, nil
}

func nextBatch(texts []string) []string {
	size := 0
	for i, text := range texts {
		size += len(text)
		if i == maxBatch || (i > 0 && size > maxBatchBytes) {
			return texts[:i]
		}
	}
	return texts
}

// embedShortening sends each text alone, and drops its last quarter until the
// server takes it. No limit is carried from text to text, so that a vector does
// not depend on what was embedded before.
func (e *embedder) embedShortening(ctx context.Context, texts []string, usage *Usage) ([][]float32, error) {
	var all [][]float32
	for _, text := range texts {
		runes := []rune(text)
		for {
			vectors, err := e.embedBatch(ctx, []string{string(runes)}, usage)
			if err == nil {
				all = append(all, vectors...)
				break
			}
			if !isTooLong(err) || len(runes) <= minShortenedRunes {
				return nil, err
			}
			runes = runes[:len(runes)*3/4]
		}
	}
	return all, nil
}

func isTooLong(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Class == TooLong
}

func (e *embedder) embedBatch(ctx context.Context, texts []string, usage *Usage) (vectors [][]float32, err error) {
	err = e.retry(ctx, len(texts), func(ctx context.Context) (err error) {
		var used Usage
		vectors, used, err = e.protocol.embed(ctx, texts)
		usage.add(used)
		if err != nil {
			return err
		}
		return e.checkVectors(vectors, len(texts))
	})
	return vectors, err
}

func (e *embedder) checkVectors(vectors [][]float32, count int) error {
	if len(vectors) != count {
		return badVector("got %d vectors for %d texts", len(vectors), count)
	}
	for _, v := range vectors {
		var squares float64
		for _, x := range v {
			squares += float64(x) * float64(x)
		}
		switch {
		case squares == 0:
			return badVector("got an empty or zero vector")
		case math.IsNaN(squares) || math.IsInf(squares, 0):
			return badVector("got a vector that is not all finite numbers")
		case len(v) != len(vectors[0]):
			return badVector("got vectors of both %d and %d dimensions", len(vectors[0]), len(v))
		}
	}
	got := int64(len(vectors[0]))
	e.size.CompareAndSwap(0, got)
	switch want := e.size.Load(); {
	case got == want:
		return nil
	case count > 1 && e.cfg.Dimensions != 0 && e.successes.Load() == 0:
		// A whole batch agrees, so every other text would get this size too.
		return badConfig("the server gives %d dimensions when asked for %d; ask for no size, or for that one", got, want)
	default:
		return badVector("got %d dimensions, not %d", got, want)
	}
}

func badVector(format string, args ...any) *Error {
	return &Error{Class: BadVector, Detail: fmt.Sprintf(format, args...)}
}
