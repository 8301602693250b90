package analyze

import (
	"context"
	"errors"
	"slices"
	"sync"

	"dupcanon/db"
	"dupcanon/llm"
	"dupcanon/pipeline"
	"dupcanon/triage"
	"dupcanon/triage/judge"
	"dupcanon/triage/parallel"
)

const reusedVerdicts pipeline.Counter = "reused_verdicts"

// localBatch is how many sets are committed at a time: beside a reviewer, few enough
// that a decision never waits long for its turn. A model's verdicts are paid for,
// and are committed one call at a time.
func localBatch() int {
	if parallel.Sparing() {
		return 25
	}
	return 100
}

// docket is one question for a judge: an item against some others.
type docket struct {
	number     int
	candidates []triage.Candidate
	purpose    purpose
}

// purpose is why a docket's candidates were picked.
type purpose int

const (
	// forSet is an item's own candidate set.
	forSet purpose = iota
	// forMerge is a canonical against the nearest other canonicals.
	forMerge
	// forDirect is a canonical against its own members. No search picked them,
	// so they are not each other's rivals.
	forDirect
)

// bench is one judge at work on a scope: the local judge, or the model.
type bench struct {
	*Analysis
	judge triage.Judge
	// generator is nil for the local judge.
	generator llm.Generator
	meter     meter

	// asked holds the pairs judged in this run, which even Rejudge does not ask
	// twice.
	askedMu sync.Mutex
	asked   map[triage.Pair]bool
}

// newBench seats a model or, without one, the local judge.
func (a *Analysis) newBench(g llm.Generator) *bench {
	b := &bench{Analysis: a, judge: judge.LocalJudge(), generator: g, meter: meter{budget: a.opts.Budget}, asked: make(map[triage.Pair]bool)}
	if g != nil {
		b.judge = modelJudge(g)
	}
	return b
}

// modelJudge is who judges through a generator.
func modelJudge(g llm.Generator) triage.Judge {
	return triage.Judge{Provider: string(g.Info().Provider), Model: g.Info().Model, PromptVersion: judge.PromptVersion}
}

// stage spreads do over as many workers, and as large batches, as suit the judge.
// detail completes the orders for other processes.
func (b *bench) stage(pending func(context.Context) ([]int, error), do func(context.Context, []int) (pipeline.Result, error), detail func(*Order)) pipeline.Stage {
	stage := pipeline.Stage{Pending: b.withTexts(pending), Do: do, Workers: b.opts.JudgeWorkers}
	if !b.judge.IsLocal() {
		return b.movable(stage, pipeline.StageJudge, GeneratorName(b.generator), detail)
	}
	stage.BatchSize, stage.Workers = localBatch(), parallel.Cores()
	return stage
}

// known returns this judge's verdicts on the current texts of the numbered items.
func (b *bench) known(ctx context.Context, numbers []int) (map[triage.Pair]triage.Verdict, error) {
	if len(numbers) == 0 {
		return nil, nil
	}
	stored, err := b.repo.Verdicts.Of(ctx, b.scope, b.judge, numbers...)
	if err != nil {
		return nil, err
	}
	b.askedMu.Lock()
	defer b.askedMu.Unlock()
	known := make(map[triage.Pair]triage.Verdict, len(stored))
	for _, v := range stored {
		item, target := b.texts.Item(v.Number), b.texts.Item(v.Target)
		current := item != nil && target != nil && item.ContentHash == v.ItemHash && target.ContentHash == v.TargetHash
		if current && (!b.opts.Rejudge || b.asked[v.Pair]) {
			known[v.Pair] = v
		}
	}
	return known, nil
}

// hear judges the dockets of the numbered items and stores the verdicts.
func (b *bench) hear(ctx context.Context, numbers []int, dockets []docket) (pipeline.Result, error) {
	var result pipeline.Result
	known, err := b.known(ctx, numbers)
	if err != nil {
		return result, err
	}
	var judged db.Judged
	for _, d := range dockets {
		if err = b.hearOne(ctx, d, known, &judged, &result); err != nil {
			break
		}
	}
	if len(judged.Verdicts) == 0 && len(judged.Sets) == 0 {
		return result, err
	}
	// What is paid for is kept, even if the run was just cancelled.
	ctx = context.WithoutCancel(ctx)
	if !b.judge.IsLocal() && len(judged.Verdicts) > 0 {
		err = errors.Join(err, b.takeOver(ctx))
	}
	judged.Sets = slices.Compact(judged.Sets)
	result.Count(pipeline.Judged, len(judged.Sets))
	return result, errors.Join(err, b.repo.Verdicts.Save(ctx, b.scope, b.judge, judged, b.env.Now()))
}

// takeOver makes this model's verdicts the ones that count. It waits for a first
// verdict, so that a mistyped model name does not set aside another's work.
func (b *bench) takeOver(ctx context.Context) error {
	return b.remember(ctx, func(s *triage.Setup) { s.Model = b.judge })
}

func (b *bench) hearOne(ctx context.Context, d docket, known map[triage.Pair]triage.Verdict, judged *db.Judged, result *pipeline.Result) error {
	verdicts := make([]triage.Verdict, len(d.candidates))
	var missing []int
	for i, c := range d.candidates {
		var ok bool
		if verdicts[i], ok = known[triage.Pair{Number: d.number, Target: c.Number}]; !ok {
			missing = append(missing, i)
		}
	}
	switch {
	case len(missing) == 0:
	case b.judge.IsLocal():
		// The local judge weighs each candidate against the others.
		all, err := b.localVerdicts(ctx, d.number, d.candidates)
		if err != nil {
			return err
		}
		for _, i := range missing {
			verdicts[i] = all[i]
		}
	default:
		answered, err := b.ask(ctx, d, missing, verdicts, judged, result)
		if !answered {
			return err
		}
	}

	if b.byCards() {
		for _, i := range missing {
			judge.ByChange(&verdicts[i], b.judge.IsLocal(), b.cards[d.number], b.cards[verdicts[i].Target])
		}
	}
	judge.SetLeads(verdicts, d.candidates)
	for i := range verdicts {
		// No look-alike casts doubt on an identical patch.
		if b.byCards() && b.cards[d.number].SamePatch(b.cards[verdicts[i].Target]) {
			verdicts[i].Lead = triage.NoRival
		}
	}
	for _, i := range missing {
		b.complete(&verdicts[i], d.purpose)
	}
	judge.SetMargins(b.scope.Type, verdicts, d.candidates)
	if d.purpose != forSet {
		for _, i := range missing {
			judged.Verdicts = append(judged.Verdicts, verdicts[i])
		}
		return nil
	}
	// A reused verdict is stored again, with its lead in the new set.
	judged.Verdicts = append(judged.Verdicts, verdicts...)
	judged.Sets = append(judged.Sets, d.number)
	if reused := len(verdicts) - len(missing); reused > 0 {
		result.Count(reusedVerdicts, reused)
	}
	return nil
}

// complete adds to a new verdict what no judge decides.
func (b *bench) complete(v *triage.Verdict, why purpose) {
	v.Judge = b.judge
	v.ItemHash, v.TargetHash = b.texts.Item(v.Number).ContentHash, b.texts.Item(v.Target).ContentHash
	v.Thin = b.thin(v.Pair)
	if why == forDirect {
		v.Lead = triage.NoRival
	}
	if b.opts.Rejudge {
		b.askedMu.Lock()
		b.asked[v.Pair] = true
		b.askedMu.Unlock()
	}
}
