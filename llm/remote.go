package llm

import (
	"cmp"
	"context"
)

// Remote stands for a model that other processes call. It needs no key and no
// URL, and fails if it is called itself.
type Remote struct{ info Info }

// RemoteGenerator has the Info that NewGenerator would give, but for the host.
func RemoteGenerator(cfg Config, host string) Remote {
	return Remote{Info{Provider: cfg.Provider, Model: cfg.modelName(defaultGeminiGenerator), Host: host}}
}

// RemoteEmbedder has the Info that NewEmbedder would give, but for the host.
func RemoteEmbedder(cfg Config, host string) Remote {
	if cfg.Provider == Gemini {
		cfg.Dimensions = cmp.Or(cfg.Dimensions, defaultGeminiDimensions)
	}
	return Remote{Info{Provider: cfg.Provider, Model: cfg.modelName(defaultGeminiEmbedder), Host: host, Dimensions: cfg.Dimensions}}
}

// Info describes the model.
func (r Remote) Info() Info { return r.info }

// Embed fails.
func (r Remote) Embed(context.Context, []string) ([][]float32, Usage, error) {
	return nil, Usage{}, r.refusal()
}

// Generate fails.
func (r Remote) Generate(context.Context, Request) (Reply, error) { return Reply{}, r.refusal() }

func (r Remote) refusal() error {
	return badConfig("%s can be called only at %s", r.info.Model, r.info.Host)
}
