package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"dupcanon/cli/internal/flagval"
	"dupcanon/cli/internal/settings"
	"dupcanon/llm"
	"dupcanon/pipeline"
	"dupcanon/triage"
)

// localProvider stands for no model at all.
const localProvider llm.Provider = triage.LocalProvider

const (
	maxDimensions        = 16000 // what pgvector can store
	geminiCardDimensions = 3072
)

// modelChoice is what the flags say about one model. Settings fill in the rest.
type modelChoice struct {
	provider llm.Provider
	model    string
	baseURL  string
	// remote says that workers call it, so its name is enough.
	remote bool
}

// remoteHost is where a remote model is said to be.
const remoteHost = "the workers' servers"

func providerFlag(p *llm.Provider) pflag.Value {
	return flagval.OneOf(p, llm.Gemini, llm.OpenAI, localProvider)
}

func (c *modelChoice) addFlags(flags *pflag.FlagSet, prefix, role string) {
	flags.Var(providerFlag(&c.provider), prefix+"provider", "who "+role+" (default: gemini if GEMINI_API_KEY is set, else local)")
	flags.StringVar(&c.model, prefix+"model", "", "the `name` of the model that "+role)
	flags.StringVar(&c.baseURL, prefix+"base-url", "", "the `URL` of that model's server, for openai usually ending in /v1")
}

func (c modelChoice) withSettings(provider, model, baseURL settings.Name) (modelChoice, error) {
	var preset llm.Provider
	if name := provider.Get(); name != "" {
		if err := providerFlag(&preset).Set(name); err != nil {
			return c, fmt.Errorf("%s is %q: %w", provider, name, err)
		}
	}
	// A model or server that was set for one provider is no use to another.
	if c.provider != "" && preset != "" && c.provider != preset {
		return c, nil
	}
	return modelChoice{cmp.Or(c.provider, preset), cmp.Or(c.model, model.Get()), cmp.Or(c.baseURL, baseURL.Get()), c.remote}, nil
}

func defaultProvider() llm.Provider {
	if settings.GeminiKey.Get() != "" {
		return llm.Gemini
	}
	return localProvider
}

// config completes a choice, or says which flag or setting it lacks. It is zero
// for the local provider.
func (c modelChoice) config(prefix string, provider, model settings.Name) (llm.Config, error) {
	config := llm.Config{Provider: c.provider, Model: c.model, BaseURL: c.baseURL}
	var missing []string
	switch c.provider {
	case llm.Gemini:
		if config.APIKey = settings.GeminiKey.Get(); config.APIKey == "" && !c.remote {
			missing = append(missing, fmt.Sprintf("a key (set %s)", settings.GeminiKey))
		}
	case llm.OpenAI:
		config.APIKey = settings.OpenAIKey.Get()
		if config.BaseURL = cmp.Or(c.baseURL, settings.OpenAIBaseURL.Get()); config.BaseURL == "" && !c.remote {
			missing = append(missing, fmt.Sprintf("a base URL (--%sbase-url or %s)", prefix, settings.OpenAIBaseURL))
		}
		if c.model == "" {
			missing = append(missing, fmt.Sprintf("a model (--%smodel or %s)", prefix, model))
		}
	default:
		return llm.Config{}, nil
	}
	if len(missing) > 0 {
		return config, fmt.Errorf("the %s provider, chosen by --%sprovider or %s, needs %s", c.provider, prefix, provider, strings.Join(missing, " and "))
	}
	return config, nil
}

// models is the choice of judge and embedder.
type models struct {
	judge, embed modelChoice
	embedPrefix  string
	dimensions   int
}

// leaveToWorkers makes both models remote.
func (m *models) leaveToWorkers() { m.judge.remote, m.embed.remote = true, true }

func (m *models) addJudgeFlags(flags *pflag.FlagSet) { m.judge.addFlags(flags, "", "judges") }

func (m *models) addEmbedFlags(flags *pflag.FlagSet, prefix string) {
	m.embedPrefix = prefix
	m.embed.addFlags(flags, prefix, "embeds")
	flags.Var(flagval.Count(&m.dimensions, 0, 1, maxDimensions), "dimensions", "the size of the vectors (default: for gemini 768, or 3072 for cards; else the model's own)")
}

// choose gives env both models.
func (m *models) choose(ctx context.Context, env *pipeline.Env) (err error) {
	if env.Generator, err = m.generator(ctx); err == nil {
		err = m.chooseEmbedders(ctx, env)
	}
	return err
}

// chooseEmbedders gives env the embedder of each source.
func (m *models) chooseEmbedders(ctx context.Context, env *pipeline.Env) (err error) {
	env.Embedder, err = m.embedder(ctx)
	if err != nil || env.Embedder == nil || env.Embedder.Info().Provider != llm.Gemini || m.dimensions != 0 || settings.EmbedDimensions.Get() != "" {
		return err
	}
	forCards := *m
	forCards.dimensions = geminiCardDimensions
	env.CardEmbedder, err = forCards.embedder(ctx)
	return err
}

func (m *models) judgeChoice() (modelChoice, error) {
	return m.judge.withSettings(settings.JudgeProvider, settings.JudgeModel, settings.JudgeBaseURL)
}

// generator is nil for the local judge.
func (m *models) generator(ctx context.Context) (llm.Generator, error) {
	choice, err := m.judgeChoice()
	if err != nil {
		return nil, err
	}
	return choice.generator(ctx, "")
}

// generator takes the prefix of the flags that made the choice.
func (c modelChoice) generator(ctx context.Context, prefix string) (llm.Generator, error) {
	c, err := c.withDefaultProvider(defaultProvider(), prefix)
	if err != nil {
		return nil, err
	}
	config, err := c.config(prefix, settings.JudgeProvider, settings.JudgeModel)
	if err != nil || config.Provider == "" {
		return nil, err
	}
	if c.remote {
		return llm.RemoteGenerator(config, remoteHost), nil
	}
	return llm.NewGenerator(ctx, config)
}

// withDefaultProvider refuses to drop a named model in silence for want of a
// provider.
func (c modelChoice) withDefaultProvider(provider llm.Provider, prefix string) (modelChoice, error) {
	if c.provider == "" && provider == localProvider && c.model != "" {
		return c, fmt.Errorf("the model %s has no provider: set %s, or choose openai with --%sprovider", c.model, settings.GeminiKey, prefix)
	}
	c.provider = cmp.Or(c.provider, provider)
	return c, nil
}

// embedder is nil when retrieval is to be lexical.
func (m *models) embedder(ctx context.Context) (llm.Embedder, error) {
	choice, err := m.embed.withSettings(settings.EmbedProvider, settings.EmbedModel, settings.EmbedBaseURL)
	if err != nil {
		return nil, err
	}
	judge, err := m.judgeChoice()
	if err != nil {
		return nil, err
	}
	// Someone who keeps the judge away from Gemini does not expect the texts to go
	// there for embedding.
	fallback := defaultProvider()
	switch {
	case judge.provider == llm.Gemini && judge.remote:
		fallback = llm.Gemini // as for the workers, who have the key
	case judge.provider == llm.OpenAI && choice.model != "":
		fallback = llm.OpenAI
	case judge.provider != "" && judge.provider != llm.Gemini && choice.model == "":
		fallback = localProvider
	}
	if choice, err = choice.withDefaultProvider(fallback, m.embedPrefix); err != nil {
		return nil, err
	}
	if choice.provider == judge.provider {
		choice.baseURL = cmp.Or(choice.baseURL, judge.baseURL)
	}
	config, err := choice.config(m.embedPrefix, settings.EmbedProvider, settings.EmbedModel)
	if err != nil || config.Provider == "" {
		return nil, err
	}
	if config.Dimensions = m.dimensions; m.dimensions == 0 && settings.EmbedDimensions.Get() != "" {
		if err := flagval.Count(&config.Dimensions, 0, 1, maxDimensions).Set(settings.EmbedDimensions.Get()); err != nil {
			return nil, fmt.Errorf("%s: %w", settings.EmbedDimensions, err)
		}
	}
	if choice.remote {
		return llm.RemoteEmbedder(config, remoteHost), nil
	}
	return llm.NewEmbedder(ctx, config)
}
