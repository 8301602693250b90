// Package llmtest runs a local model server for tests. It speaks the wire
// formats of both Gemini and OpenAI, and refuses what they would refuse.
package llmtest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"dupcanon/llm"
)

// Key is the only API key that the server accepts. As with local servers, the
// OpenAI routes also work without any.
const Key = "llmtest-secret-key"

// Options says how a server answers. Its functions are called concurrently.
type Options struct {
	// Embed gives a text's vector, which is sent as it is. Nil gives a hashed bag
	// of words of the size asked for, in which texts that share words are near.
	Embed func(text string) []float32
	// Generate gives the reply. Nil gives the least that the schema allows, like a
	// model that only the server's grammar keeps in line, or "{}" without one.
	Generate func(system, prompt string) string
	// Software is what serves the OpenAI routes; OpenAI itself by default.
	Software Software
	// Delay is how long each valid call takes.
	Delay time.Duration
	// Fault picks how a valid call goes wrong, or returns the empty Fault.
	Fault func(Call) Fault
}

// Software is a server that is compatible with OpenAI, but for its own ways.
type Software string

// The servers, each with its default settings.
const (
	// Ollama silently reads only the first 4,096 tokens of a prompt.
	Ollama Software = "ollama"
	// LlamaCpp ignores dimensions, and answers 500 to a text of over 512 tokens.
	LlamaCpp Software = "llama.cpp"
)

// Call is a valid request.
type Call struct {
	// Number counts the server's calls from 1.
	Number   int
	Provider llm.Provider
	Model    string
	// Texts is empty unless the call embeds.
	Texts []string
	// System and Prompt are empty unless the call generates.
	System, Prompt string

	dimensions int
	schema     *schema
}

// Counts is what a server has been asked, failed calls included.
type Counts struct {
	EmbedCalls, Texts, GenerateCalls int
	// MostAtOnce is the largest number of calls in progress together.
	MostAtOnce int
}

// Server is a running model server.
type Server struct {
	// URL is Gemini's base URL. OpenAI's is this and /v1.
	URL string

	opts     Options
	mu       sync.Mutex
	counts   Counts
	inFlight int
}

// New starts a server that stops when the test ends.
func New(tb testing.TB, opts Options) *Server {
	s := &Server{opts: opts}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/models/{call}", s.handler(gemini{}))
	mux.Handle("POST /v1beta/models/{call}", s.handler(gemini{}))
	mux.Handle("POST /v1/embeddings", s.handler(openAI{opts.Software}))
	mux.Handle("POST /v1/chat/completions", s.handler(openAI{opts.Software}))
	web := httptest.NewServer(mux)
	tb.Cleanup(web.Close)
	s.URL = web.URL
	return s
}

// Config points a client at the server, and spares it the waits between attempts.
func (s *Server) Config(provider llm.Provider) llm.Config {
	cfg := llm.Config{
		Provider: provider, BaseURL: s.URL, APIKey: Key,
		Sleep: func(ctx context.Context, _ time.Duration) error { return ctx.Err() },
	}
	if provider == llm.OpenAI {
		cfg.BaseURL, cfg.Model = s.URL+"/v1", "test-model"
	}
	return cfg
}

// Counts returns the calls so far.
func (s *Server) Counts() Counts {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.counts
}

// A format is one provider's side of the wire.
type format interface {
	authorized(r *http.Request) bool
	parse(r *http.Request, body []byte) (Call, error)
	vectors(call Call, vectors [][]float32) response
	text(call Call, text string, fault Fault) response
	invalid(message string) response
	// refusals holds the faults that replace a whole reply.
	refusals() map[Fault]response
}

type response struct {
	status     int
	body       string
	retryAfter string
}

func (s *Server) handler(f format) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		resp := s.respond(f, r)
		w.Header().Set("Content-Type", "application/json")
		if resp.retryAfter != "" {
			w.Header().Set("Retry-After", resp.retryAfter)
		}
		w.WriteHeader(resp.status)
		_, _ = io.WriteString(w, resp.body) // the client may have gone
	}
}

func (s *Server) respond(f format, r *http.Request) response {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return f.invalid(err.Error())
	}
	if !f.authorized(r) {
		return f.refusals()[BadKey]
	}
	call, err := f.parse(r, body)
	if errors.Is(err, errBatchSize) {
		return f.refusals()[TooLong]
	} else if err != nil {
		return f.invalid(err.Error())
	}
	call.Number = s.begin(call)
	defer s.end()
	select {
	case <-time.After(s.opts.Delay):
	case <-r.Context().Done():
		panic(http.ErrAbortHandler)
	}

	var fault Fault
	if s.opts.Fault != nil {
		fault = s.opts.Fault(call)
	}
	switch fault {
	case Hang:
		<-r.Context().Done()
		panic(http.ErrAbortHandler)
	case Disconnect:
		panic(http.ErrAbortHandler)
	case Garbage:
		return response{status: http.StatusOK, body: `{"unfinished":`}
	}
	if resp, ok := f.refusals()[fault]; ok {
		return resp
	}
	if len(call.Texts) > 0 {
		return f.vectors(call, spoilVectors(s.embed(call), fault))
	}
	return f.text(call, spoilText(s.generate(call), fault), fault)
}

func (s *Server) begin(call Call) (number int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(call.Texts) > 0 {
		s.counts.EmbedCalls++
		s.counts.Texts += len(call.Texts)
	} else {
		s.counts.GenerateCalls++
	}
	s.inFlight++
	s.counts.MostAtOnce = max(s.counts.MostAtOnce, s.inFlight)
	return s.counts.EmbedCalls + s.counts.GenerateCalls
}

func (s *Server) end() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inFlight--
}

func (s *Server) embed(call Call) [][]float32 {
	const nativeDimensions = 256
	vectors := make([][]float32, len(call.Texts))
	for i, text := range call.Texts {
		if s.opts.Embed != nil {
			vectors[i] = s.opts.Embed(text)
		} else {
			vectors[i] = bagOfWords(text, cmp.Or(call.dimensions, nativeDimensions))
		}
	}
	return vectors
}

func (s *Server) generate(call Call) string {
	switch {
	case s.opts.Generate != nil:
		return s.opts.Generate(call.System, call.Prompt)
	case call.schema == nil:
		return "{}"
	}
	text, _ := json.Marshal(call.schema.least(call.schema)) // it holds only plain values
	return string(text)
}

// decodeStrictly refuses unknown fields, as both services do.
func decodeStrictly(body []byte, into any) error {
	dec := json.NewDecoder(bytes.NewReader(body))
	dec.DisallowUnknownFields()
	return dec.Decode(into)
}

// tokens counts one for every four bytes, or part of them.
func tokens(texts ...string) int {
	return (len(strings.Join(texts, "")) + 3) / 4
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text) // any string can be encoded
	return quoted
}
