package llm_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"dupcanon/llm"
	"dupcanon/llm/llmtest"
)

var hello = llm.Request{Prompt: "hello"}

func eachProvider(t *testing.T, test func(*testing.T, llm.Provider)) {
	for _, provider := range []llm.Provider{llm.Gemini, llm.OpenAI} {
		t.Run(string(provider), func(t *testing.T) { test(t, provider) })
	}
}

func newEmbedder(t *testing.T, cfg llm.Config) llm.Embedder {
	t.Helper()
	e, err := llm.NewEmbedder(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func newGenerator(t *testing.T, cfg llm.Config) llm.Generator {
	t.Helper()
	g, err := llm.NewGenerator(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func wantClass(t *testing.T, err error, class llm.Class) *llm.Error {
	t.Helper()
	e, ok := errors.AsType[*llm.Error](err)
	if !ok || e.Class != class {
		t.Fatalf("error = %#v, want class %s", err, class)
	}
	if strings.Contains(e.Error(), llmtest.Key) {
		t.Fatalf("the key is in %q", e)
	}
	return e
}

// failing is a server whose first calls have the fault.
func failing(t *testing.T, fault llmtest.Fault, calls int) *llmtest.Server {
	return llmtest.New(t, llmtest.Options{Fault: func(c llmtest.Call) llmtest.Fault {
		if c.Number <= calls {
			return fault
		}
		return ""
	}})
}

// serve points a client at a server whose replies the test writes itself.
func serve(t *testing.T, provider llm.Provider, handler http.HandlerFunc) llm.Config {
	web := httptest.NewServer(handler)
	t.Cleanup(web.Close)
	cfg := llm.Config{Provider: provider, Model: "m", BaseURL: web.URL, APIKey: llmtest.Key}
	recordWaits(&cfg)
	return cfg
}

func replying(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func recordWaits(cfg *llm.Config) *[]time.Duration {
	var waits []time.Duration
	cfg.Sleep = func(_ context.Context, d time.Duration) error {
		waits = append(waits, d)
		return nil
	}
	return &waits
}

func TestBadSettingsAreNamed(t *testing.T) {
	const url = "http://localhost/v1"
	for cause, cfg := range map[string]llm.Config{
		`"local"`:          {Provider: "local"},
		"needs an API key": {Provider: llm.Gemini, APIKey: " "},
		"needs a base URL": {Provider: llm.OpenAI, Model: "m"},
		"needs a model":    {Provider: llm.OpenAI, BaseURL: url},
		"http://":          {Provider: llm.OpenAI, Model: "m", BaseURL: "localhost:11434"},
		"https://":         {Provider: llm.Gemini, APIKey: "k", BaseURL: llmtest.Key},
		"line break":       {Provider: llm.Gemini, APIKey: llmtest.Key + "\nmore"},
		"128 to 3072":      {Provider: llm.Gemini, APIKey: "k", Dimensions: 4096},
		"-1 dimensions":    {Provider: llm.OpenAI, Model: "m", BaseURL: url, Dimensions: -1},
	} {
		_, err := llm.NewEmbedder(t.Context(), cfg)
		if e := wantClass(t, err, llm.BadConfig); !e.Fatal() || !strings.Contains(e.Error(), cause) {
			t.Errorf("%q is not a fatal error that names %s", e, cause)
		}
	}
}

func TestVectorKeysNeverChange(t *testing.T) {
	for want, cfg := range map[string]llm.Config{
		"gemini:gemini-embedding-001:768:similarity": {Provider: llm.Gemini},
		"gemini:gemini-embedding-2:3072:similarity":  {Provider: llm.Gemini, Model: "models/gemini-embedding-2", Dimensions: 3072},
		"openai:all-minilm:native:plain":             {Provider: llm.OpenAI, Model: "all-minilm "},
	} {
		cfg.APIKey, cfg.BaseURL = "k", "http://localhost"
		if got := newEmbedder(t, cfg).Info().Key(); got != want {
			t.Errorf("key = %s, want %s", got, want)
		}
	}
}

func TestGeminiTakesOnlyItsBaseURLFromTheEnvironment(t *testing.T) {
	cfg := llm.Config{Provider: llm.Gemini, APIKey: llmtest.Key + "\r\n"}
	t.Setenv("GOOGLE_GEMINI_BASE_URL", "")
	if host := newGenerator(t, cfg).Info().Host; host != "generativelanguage.googleapis.com" {
		t.Errorf("default host = %s", host)
	}

	server := llmtest.New(t, llmtest.Options{})
	t.Setenv("GOOGLE_GEMINI_BASE_URL", server.URL)
	t.Setenv("GOOGLE_API_KEY", "another-key")
	t.Setenv("GOOGLE_GENAI_USE_VERTEXAI", "true")
	t.Setenv("GOOGLE_GENAI_API_VERSION", "v0")
	g := newGenerator(t, cfg)
	if want := (llm.Info{Provider: llm.Gemini, Model: "gemini-3.5-flash-lite", Host: strings.TrimPrefix(server.URL, "http://")}); g.Info() != want {
		t.Fatalf("info = %+v, want %+v", g.Info(), want)
	}
	if _, err := g.Generate(t.Context(), hello); err != nil {
		t.Error(err)
	}
}
