package llm

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
	"unicode"
)

const (
	defaultTimeout = 5 * time.Minute
	maxDetailRunes = 400
	// Shorter keys are placeholders for local servers, and match ordinary words.
	minSecretLength = 5
)

// A protocol makes single attempts in one provider's wire format.
type protocol interface {
	embed(ctx context.Context, texts []string) ([][]float32, Usage, error)
	generate(ctx context.Context, req Request) (Reply, error)
}

// client is what embedders and generators share, whatever the provider.
type client struct {
	cfg      Config
	host     string
	web      *http.Client
	protocol protocol

	successes     atomic.Int64
	failureStreak atomic.Int64
}

func newClient(ctx context.Context, cfg Config) (*client, error) {
	cfg.APIKey, cfg.BaseURL = strings.TrimSpace(cfg.APIKey), strings.TrimSpace(cfg.BaseURL)
	cfg.Timeout = cmp.Or(cfg.Timeout, defaultTimeout)
	if cfg.Sleep == nil {
		cfg.Sleep = sleep
	}
	if cfg.Now == nil {
		cfg.Now = time.Now
	}
	if err := cfg.check(); err != nil {
		return nil, err
	}

	c := &client{cfg: cfg, web: &http.Client{Transport: newTransport()}}
	if cfg.Provider == Gemini {
		g, err := newGemini(ctx, cfg, c.web)
		if err != nil {
			return nil, err
		}
		c.protocol, cfg.BaseURL = g, g.baseURL()
	}
	// The URL is never quoted: it may hold a password, or be a misplaced key.
	base, err := url.Parse(cfg.BaseURL)
	if err != nil || base.Host == "" || (base.Scheme != "http" && base.Scheme != "https") {
		return nil, badConfig("the base URL must start with http:// or https:// and name a host")
	}
	if cfg.Provider == OpenAI {
		c.protocol = &openAI{cfg: cfg, base: base, web: c.web}
	}
	c.host = base.Host
	return c, nil
}

func (cfg Config) check() error {
	switch {
	case cfg.Provider != Gemini && cfg.Provider != OpenAI:
		return badConfig("the provider is %q, not %s or %s", cfg.Provider, Gemini, OpenAI)
	case cfg.Provider == Gemini && cfg.APIKey == "":
		return badConfig("Gemini needs an API key")
	case cfg.Provider == OpenAI && cfg.BaseURL == "":
		return badConfig("an OpenAI-compatible server needs a base URL, such as http://localhost:11434/v1")
	case cfg.Model == "":
		return badConfig("an OpenAI-compatible server needs a model name")
	case strings.ContainsFunc(cfg.APIKey, func(r rune) bool { return r < ' ' || r > '~' }):
		return badConfig("the API key holds a line break or another character that no key has")
	case cfg.Dimensions < 0:
		return badConfig("a vector cannot have %d dimensions", cfg.Dimensions)
	case cfg.Provider == Gemini && cfg.Dimensions != 0 &&
		(cfg.Dimensions < minGeminiDimensions || cfg.Dimensions > maxGeminiDimensions):
		return badConfig("Gemini's vectors have %d to %d dimensions, not %d", minGeminiDimensions, maxGeminiDimensions, cfg.Dimensions)
	}
	return nil
}

func badConfig(format string, args ...any) *Error {
	return &Error{Class: BadConfig, Detail: fmt.Sprintf(format, args...)}
}

// modelName gives one spelling to each model, since it enters stored keys.
func (cfg Config) modelName(geminiDefault string) string {
	name := strings.TrimSpace(cfg.Model)
	if cfg.Provider == Gemini {
		return cmp.Or(strings.TrimPrefix(name, "models/"), geminiDefault)
	}
	return name
}

func (c *client) Info() Info {
	return Info{Provider: c.cfg.Provider, Model: c.cfg.Model, Host: c.host, Dimensions: c.cfg.Dimensions}
}

// finish makes e fit to leave the package.
func (c *client) finish(e *Error) *Error {
	e.Model, e.Host, e.Detail = c.cfg.Model, c.host, c.safeLine(e.Detail)
	return e
}

// safeLine makes a server's words one short printable line without the key.
func (c *client) safeLine(text string) string {
	if len(c.cfg.APIKey) >= minSecretLength {
		text = strings.ReplaceAll(text, c.cfg.APIKey, "[key]")
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	line := []rune(strings.Join(words, " "))
	if len(line) > maxDetailRunes {
		line = append(line[:maxDetailRunes], '…')
	}
	return string(line)
}
