// Package llm embeds text and generates structured replies, through Gemini or
// any OpenAI-compatible server. It knows nothing of what the text is about.
//
// Clients are safe for concurrent use and retry what is worth retrying. A call
// fails with an *Error, or with the context's error once that has ended.
package llm

import (
	"context"
	"fmt"
	"time"
)

// Provider names a wire protocol.
type Provider string

// The providers.
const (
	Gemini Provider = "gemini"
	OpenAI Provider = "openai"
)

// What Gemini uses where Config is silent. OpenAI-compatible servers have no
// defaults.
const (
	defaultGeminiEmbedder   = "gemini-embedding-001"
	defaultGeminiGenerator  = "gemini-3.5-flash-lite"
	defaultGeminiDimensions = 768
)

// Config says which model to call and how.
type Config struct {
	Provider Provider
	Model    string
	// BaseURL is required for OpenAI, and usually ends in /v1. For Gemini it
	// defaults to GOOGLE_GEMINI_BASE_URL, then to Google.
	BaseURL string
	// APIKey is required for Gemini.
	APIKey string
	// Dimensions is the vector size to ask for. For OpenAI, zero takes the
	// model's own.
	Dimensions int
	// Timeout limits one attempt. Zero means five minutes.
	Timeout time.Duration
	// Sleep waits between attempts. Nil really waits.
	Sleep func(ctx context.Context, d time.Duration) error
	// Now is the clock. Nil is the real one.
	Now func() time.Time
}

// Usage counts the tokens that the provider reported. Output includes thinking.
type Usage struct {
	InputTokens, OutputTokens int
}

// add counts other in u.
func (u *Usage) add(other Usage) {
	u.InputTokens += other.InputTokens
	u.OutputTokens += other.OutputTokens
}

// Info describes a client.
type Info struct {
	Provider Provider
	Model    string
	// Host is who receives the text.
	Host string
	// Dimensions is zero for a generator, and where the model's own size is taken.
	Dimensions int
}

// Key identifies an embedder's vectors by model, size and task: only vectors
// with equal keys can be compared. It is stored, so its form must not change.
func (i Info) Key() string {
	size, task := "native", "plain"
	if i.Dimensions > 0 {
		size = fmt.Sprint(i.Dimensions)
	}
	if i.Provider == Gemini {
		task = "similarity"
	}
	return fmt.Sprintf("%s:%s:%s:%s", i.Provider, i.Model, size, task)
}

// Embedder turns texts into vectors.
type Embedder interface {
	Info() Info
	// Embed returns one vector for each text, in order, or none. The vectors are
	// finite, not zero and of one size, but need not have unit length. After an
	// error that is not fatal, smaller batches isolate the text at fault.
	Embed(ctx context.Context, texts []string) ([][]float32, Usage, error)
}

// Generator answers prompts.
type Generator interface {
	Info() Info
	// Generate returns usage and any text beside an error too, for the record and
	// the bill. Not every server enforces the schema: validate the text.
	Generate(ctx context.Context, req Request) (Reply, error)
}

// Request is one prompt.
type Request struct {
	System, Prompt string
	// Name labels the schema: letters, digits, dashes and underscores.
	Name string
	// Schema is the shape of the reply, an object. Nil asks for free text.
	Schema *Schema
}

// Reply is a model's answer.
type Reply struct {
	Text string
	// ModelVersion is the model that answered, which is not always the one asked.
	ModelVersion string
	Usage        Usage
}

type waitNoticeKey struct{}

// WithWaitNotice makes calls under the returned context report each wait
// between attempts before it starts. notice may be called concurrently.
func WithWaitNotice(ctx context.Context, notice func(until time.Time, why string)) context.Context {
	return context.WithValue(ctx, waitNoticeKey{}, notice)
}
