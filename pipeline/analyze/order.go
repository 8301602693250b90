package analyze

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"dupcanon/llm"
	"dupcanon/pipeline"
	"dupcanon/triage"
)

// Order is one batch of a stage that calls a model, with all that another
// process needs to do it. It survives JSON.
type Order struct {
	Repo    triage.Repo
	Scope   triage.Scope
	Stage   pipeline.StageName
	Numbers []int
	// Began is when the analysis did. Texts that were loaded for another may be too old.
	Began time.Time

	// Checks are the judge's questions on clusters. Without them it takes the
	// items' candidate sets.
	Checks []check `json:",omitempty"`
	// Diffs says that cards are to be made with the pull requests' diffs.
	Diffs bool `json:",omitempty"`
}

// check is a docket in an order.
type check struct {
	Number     int
	Candidates []triage.Candidate
	Purpose    purpose
}

func (o *Order) addChecks(dockets []docket) {
	for _, d := range dockets {
		o.Checks = append(o.Checks, check{d.number, d.candidates, d.purpose})
	}
}

// GeneratorName names a model that judges and writes cards, as Stage.Model does.
func GeneratorName(g llm.Generator) string { return "the judge " + modelJudge(g).String() }

// EmbedderName names an embedder, as Stage.Model does.
func EmbedderName(e llm.Embedder) string { return "the embedder " + e.Info().Key() }

// movable lets workers that have the model do a stage. detail, if given, completes each order.
func (a *Analysis) movable(stage pipeline.Stage, name pipeline.StageName, model string, detail func(*Order)) pipeline.Stage {
	stage.Model = model
	stage.Order = func(numbers []int) any {
		order := Order{Repo: a.repo.Name(), Scope: a.scope, Stage: name, Numbers: numbers, Began: a.began}
		if detail != nil {
			detail(&order)
		}
		return order
	}
	return stage
}

// Doer does orders. It is safe for concurrent use.
type Doer func(ctx context.Context, order Order) (pipeline.Result, error)

// TakeUp loads what it takes to do the orders of one stage of one analysis,
// of which first is one, with env's models.
func TakeUp(ctx context.Context, env *pipeline.Env, first Order, budget *pipeline.Budget) (Doer, error) {
	env = new(*env)
	env.Repo = first.Repo
	// The run has chosen the items, whatever their state.
	a, err := New(ctx, env, first.Scope, Options{Budget: budget, CardState: triage.AnyState, NoDiffs: !first.Diffs})
	if err != nil {
		return nil, err
	}
	switch first.Stage {
	case pipeline.StageEmbed:
		e := a.newEmbedding()
		if _, err := e.pending(ctx); err != nil {
			return nil, err
		}
		return byNumbers(e.do), a.loadTexts(ctx)
	case pipeline.StageCards:
		e := a.newExtraction(env.Generator, nil)
		if _, err := e.pending(ctx); err != nil {
			return nil, err
		}
		if first.Diffs && e.diffs.client == nil {
			return nil, errors.New("it has no GitHub login to read diffs with: give it a token that can read the repository, or run with --no-diffs")
		}
		return byNumbers(e.do), nil
	case pipeline.StageJudge:
		return a.newBench(env.Generator).hearOrder, a.loadTexts(ctx)
	default:
		return nil, fmt.Errorf("workers do not do the stage %q", first.Stage)
	}
}

func byNumbers(do func(context.Context, []int) (pipeline.Result, error)) Doer {
	return func(ctx context.Context, order Order) (pipeline.Result, error) { return do(ctx, order.Numbers) }
}

func (b *bench) hearOrder(ctx context.Context, order Order) (pipeline.Result, error) {
	if order.Checks == nil {
		return b.hearSets(ctx, order.Numbers)
	}
	var dockets []docket
	for _, c := range order.Checks {
		// A card may have gone stale since the run read it.
		textless := func(c triage.Candidate) bool { return b.texts.Item(c.Number) == nil }
		if b.texts.Item(c.Number) != nil {
			dockets = append(dockets, docket{number: c.Number, candidates: slices.DeleteFunc(c.Candidates, textless), purpose: c.Purpose})
		}
	}
	return b.hearChecks(ctx, order.Numbers, dockets)
}
