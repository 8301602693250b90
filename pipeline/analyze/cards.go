package analyze

import (
	"context"
	"errors"
	"slices"

	"dupcanon/llm"
	"dupcanon/pipeline"
	"dupcanon/triage"
	"dupcanon/triage/intent"
	"dupcanon/triage/parallel"
	"dupcanon/triage/retrieve"
)

const (
	// diffBatch is small, since each diff is a request to GitHub.
	diffBatch = 20

	causeInsufficient = "with_insufficient_context"
	causeWithoutDiff  = "without_diff"

	cardsMade pipeline.Counter = "cards"
)

// Cards makes the intent cards that are missing, stale or failed: of the numbered
// items, or of all in Options.CardState. A model also replaces the cards of other
// extractors; the local extractor never replaces a model's.
func (a *Analysis) Cards(ctx context.Context, numbers ...int) (pipeline.Report, error) {
	return a.newExtraction(a.env.Generator, numbers).run(ctx)
}

// cardsLocally fills in for a model until it has made the cards. What the model
// failed on stays failed, so that nobody takes a local card for the model's work.
func (a *Analysis) cardsLocally(ctx context.Context) (pipeline.Report, error) {
	e := a.newExtraction(nil, nil)
	e.keepFailed, e.remake = a.env.Generator != nil, false
	return e.run(ctx)
}

func (a *Analysis) cardsByModel(ctx context.Context) (pipeline.Report, error) { return a.Cards(ctx) }

// extraction is one run of the analyze-intent stage.
type extraction struct {
	*Analysis
	// generator is nil for the local extractor.
	generator  llm.Generator
	by         intent.Extractor
	only       []int
	remake     bool
	keepFailed bool
	meter      meter
	diffs      diffs
	stored     deck
}

func (a *Analysis) newExtraction(g llm.Generator, only []int) *extraction {
	e := &extraction{Analysis: a, generator: g, by: intent.LocalExtractor(), only: only, remake: a.opts.RemakeCards, meter: meter{budget: a.opts.Budget}}
	if g != nil {
		e.by = intent.Extractor{Provider: string(g.Info().Provider), Model: g.Info().Model, PromptVersion: intent.PromptVersion}
	}
	return e
}

func (e *extraction) stage() pipeline.Stage {
	stage := pipeline.Stage{Pending: e.pending, Do: e.do, Workers: e.opts.JudgeWorkers}
	if e.generator != nil {
		return e.movable(stage, pipeline.StageCards, GeneratorName(e.generator), func(o *Order) { o.Diffs = e.diffs.client != nil })
	}
	stage.BatchSize, stage.Workers = localBatch(), parallel.Cores()
	if e.scope.Type.Policy().Patch {
		stage.BatchSize = diffBatch
	}
	return stage
}

func (e *extraction) run(ctx context.Context) (pipeline.Report, error) {
	task := e.env.Begin(e.repo, pipeline.StageCards, triage.Scope{Type: e.scope.Type, Source: triage.SourceIntent}, e.by.String())
	err := task.Run(ctx, e.stage())
	if ctx.Err() == nil {
		err = errors.Join(err, e.loadHeads(ctx))
	}
	return task.End(ctx, err)
}

// asked reports whether an item is among those that cards were asked for.
func (e *extraction) asked(it *triage.Item) bool {
	switch {
	case e.only != nil:
		return slices.Contains(e.only, it.Number)
	case e.opts.CardState != "":
		return e.opts.CardState.Admits(it.State)
	default:
		return e.opts.SourceState.Admits(it.State) || e.opts.Include.Admits(it.State)
	}
}

// due reports whether an item needs a card from this extractor.
func (e *extraction) due(it *triage.Item) bool {
	// Closed items are history to the open ones, and local cards cost nothing.
	free := e.generator == nil && e.only == nil && e.opts.CardState == "" && triage.AnyState.Admits(it.State)
	card := e.stored[it.Number]
	switch {
	case !free && !e.asked(it):
		return false
	case card == nil || card.Status == intent.Stale:
		return true
	case card.Status == intent.Failed:
		return !e.keepFailed || !card.IsOf(it)
	case e.generator == nil && !card.Extractor.IsLocal():
		return e.remake
	default:
		return e.remake || card.Extractor != e.by || (!card.DiffRead && e.diffs.owed() && e.asked(it))
	}
}

// pending lists open items before closed ones, and the newest first.
func (e *extraction) pending(ctx context.Context) ([]int, error) {
	records, err := e.repo.Cards.Heads(ctx, e.scope.Type)
	if err != nil {
		return nil, err
	}
	e.stored = newDeck(records)
	if err := e.diffs.connect(ctx, e.Analysis); err != nil {
		return nil, err
	}
	var open, closed []int
	for i := range slices.Backward(e.items) {
		switch it := &e.items[i]; {
		case !e.due(it):
		case it.IsOpen():
			open = append(open, it.Number)
		default:
			closed = append(closed, it.Number)
		}
	}
	return append(open, closed...), nil
}

func (e *extraction) do(ctx context.Context, numbers []int) (pipeline.Result, error) {
	var (
		result  pipeline.Result
		records []intent.Record
	)
	own, err := e.ownTexts(ctx)
	for _, number := range numbers {
		var record intent.Record
		if err == nil {
			record, err = e.extract(ctx, own, number, &result)
		}
		if err != nil {
			break
		}
		// A failure is no reason to lose a good card, unless that only filled in for it.
		old := e.stored[number]
		if record.Status == intent.Fresh || e.stored.status(number) != intent.Fresh || (old.Extractor.IsLocal() && e.generator != nil) {
			records = append(records, record)
		}
	}
	// They are paid for, so they are kept even if the run was just cancelled.
	return result, errors.Join(err, e.repo.Cards.Save(context.WithoutCancel(ctx), e.scope.Type, records))
}

// extract makes one item's card, or the record of its failure, and counts it.
func (e *extraction) extract(ctx context.Context, own *retrieve.Index, number int, result *pipeline.Result) (intent.Record, error) {
	m := &intent.Material{Item: own.Item(number), Boilerplate: own.Boilerplate(), Thin: own.Thin(number)}
	fail := func(class string, cause error, reply string) (intent.Record, error) {
		result.Failures = append(result.Failures, pipeline.Failure{Number: number, Class: class, Err: cause, Reply: reply})
		return m.Failure(class, cause, e.by, e.env.Now()), nil
	}
	if e.asked(m.Item) {
		if failure, err := e.diffs.read(ctx, m, e.generator != nil); err != nil {
			return intent.Record{}, err
		} else if failure != nil {
			return fail(classNoDiff, failure, "")
		}
	}

	var card intent.Card
	if e.generator == nil {
		card = intent.Local(m)
	} else {
		reply, failure, err := e.generate(ctx, m, result)
		if err != nil {
			return intent.Record{}, err
		}
		if failure != nil {
			return fail(pipeline.ErrorClass(failure), failure, reply)
		}
		if card, failure = m.Read(reply); failure != nil {
			return fail(classInvalidReply, failure, reply)
		}
	}
	result.Count(cardsMade, 1)
	if card.Insufficient {
		result.Count(cardsMade.Because(causeInsufficient), 1)
	}
	if card.Change != nil && m.Diff == nil && e.asked(m.Item) {
		result.Count(cardsMade.Because(causeWithoutDiff), 1)
	}
	return m.Record(card, e.by, e.env.Now()), nil
}

func (e *extraction) generate(ctx context.Context, m *intent.Material, result *pipeline.Result) (text string, failure, stop error) {
	prompt, err := m.Prompt()
	if err != nil {
		return "", nil, err
	}
	var reply llm.Reply
	failure, stop = e.meter.call(result, func() (_ llm.Usage, err error) {
		reply, err = e.generator.Generate(ctx, llm.Request{
			System: intent.Instructions(m.Item.Type), Prompt: prompt, Name: "intent_card", Schema: cardSchema(m),
		})
		return reply.Usage, err
	})
	return reply.Text, failure, stop
}

// cardSchema is the form that intent.Material.Read takes.
func cardSchema(m *intent.Material) *llm.Schema {
	text := &llm.Schema{Type: llm.String}
	shapes := map[intent.Shape]*llm.Schema{
		intent.Text: text, intent.Flag: {Type: llm.Boolean}, intent.Fraction: {Type: llm.Number},
		intent.List: {Type: llm.Array, Items: text},
		intent.SourcedFacts: {Type: llm.Array, Items: &llm.Schema{Type: llm.Object, Properties: []llm.Property{
			{Name: "fact", Schema: text}, {Name: "source", Schema: enumSchema(m.Origins())},
		}}},
	}
	schema := &llm.Schema{Type: llm.Object}
	for _, f := range intent.Fields(m.Item.Type) {
		property := llm.Property{Name: f.Name, Schema: shapes[f.Shape]}
		if f.Only != "" {
			property.Schema = enumSchema([]string{f.Only})
		}
		schema.Properties = append(schema.Properties, property)
	}
	return schema
}
