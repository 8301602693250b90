package analyze

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"

	"dupcanon/db"
	"dupcanon/llm"
	"dupcanon/pipeline"
	"dupcanon/triage"
)

// AuditOptions say what to audit.
type AuditOptions struct {
	// Nil stands for the local judge.
	Cheap, Strong llm.Generator
	Size, Seed    int
}

const auditedSets pipeline.Counter = "audited_sets"

// Audit has two judges answer a random sample of the candidate sets, and stores
// what they said apart from the verdicts. What both had answered is stored even
// if the run is cut short. The audit is nil if no set got that far.
func (a *Analysis) Audit(ctx context.Context, opts AuditOptions) (*triage.Audit, pipeline.Report, error) {
	cheap, strong := a.newBench(opts.Cheap), a.newBench(opts.Strong)
	if cheap.judge == strong.judge {
		return nil, pipeline.Report{}, fmt.Errorf("both judges are %s: name another with --strong-provider and --strong-model", cheap.judge)
	}
	id, err := a.env.NewID()
	if err != nil {
		return nil, pipeline.Report{}, err
	}
	audit := &triage.Audit{
		ID: id, Scope: a.scope, Cheap: cheap.judge.String(), Strong: strong.judge.String(),
		Seed: opts.Seed, MinEdge: a.setup.Thresholds.MinEdge, At: a.env.Now(),
	}
	if a.opts.MinEdge != nil {
		audit.MinEdge = *a.opts.MinEdge
	}
	dockets, err := a.sampleSets(ctx, opts)
	if err != nil {
		return nil, pipeline.Report{}, err
	}
	audit.Sets, audit.Unanswered = len(dockets), len(dockets)

	var mu sync.Mutex
	task := a.env.Begin(a.repo, pipeline.StageAudit, a.scope, audit.Cheap+" and "+audit.Strong)
	err = task.Run(ctx, pipeline.Stage{
		Workers: a.opts.JudgeWorkers,
		Pending: func(context.Context) (numbers []int, _ error) {
			for _, d := range dockets {
				numbers = append(numbers, d.number)
			}
			return numbers, nil
		},
		Do: func(ctx context.Context, numbers []int) (pipeline.Result, error) {
			at := slices.IndexFunc(dockets, func(d docket) bool { return d.number == numbers[0] })
			pairs, result, err := hearBoth(ctx, cheap, strong, dockets[at])
			mu.Lock()
			defer mu.Unlock()
			audit.Pairs, audit.Unanswered = append(audit.Pairs, pairs...), audit.Unanswered-result.Counts[auditedSets]
			return result, err
		},
	})
	if len(audit.Pairs) == 0 {
		audit = nil
	} else {
		slices.SortFunc(audit.Pairs, func(x, y triage.AuditedPair) int { return x.Compare(y.Pair) })
		err = errors.Join(err, a.repo.Audits.Add(context.WithoutCancel(ctx), *audit))
	}
	report, err := task.End(ctx, err)
	return audit, report, err
}

// sampleSets draws fresh sets that have candidates. A seed gives each item its
// place whatever others there are, so both sources are audited on much the same items.
func (a *Analysis) sampleSets(ctx context.Context, opts AuditOptions) ([]docket, error) {
	sets, err := a.repo.Candidates.List(ctx, a.scope)
	if err != nil || len(sets) == 0 {
		return nil, err
	}
	if err := a.loadTexts(ctx); err != nil {
		return nil, err
	}
	var dockets []docket
	places := make(map[int][]byte)
	for _, set := range sets {
		it, candidates := a.texts.Item(set.Number), a.among(set.Candidates, set.Recipe.Include)
		if it != nil && it.ContentHash == set.TextHash && a.opts.SourceState.Admits(it.State) && len(candidates) > 0 {
			place := sha256.Sum256(fmt.Appendln(nil, opts.Seed, set.Number))
			dockets, places[set.Number] = append(dockets, docket{number: set.Number, candidates: candidates}), place[:]
		}
	}
	slices.SortFunc(dockets, func(x, y docket) int { return bytes.Compare(places[x.number], places[y.number]) })
	return dockets[:min(len(dockets), opts.Size)], nil
}

// hearBoth returns no pairs unless both judges answer.
func hearBoth(ctx context.Context, cheap, strong *bench, d docket) ([]triage.AuditedPair, pipeline.Result, error) {
	var (
		result pipeline.Result
		said   [2]db.Judged
	)
	for i, b := range []*bench{cheap, strong} {
		if err := b.hearOne(ctx, d, nil, &said[i], &result); err != nil || len(result.Failures) > 0 {
			return nil, result, err
		}
	}
	opinion := func(v triage.Verdict) triage.Opinion {
		return triage.Opinion{Relation: v.Relation, Confidence: v.Confidence, Reason: v.Reason}
	}
	pairs := make([]triage.AuditedPair, len(d.candidates))
	for i, v := range said[0].Verdicts {
		pairs[i] = triage.AuditedPair{Pair: v.Pair, Cheap: opinion(v), Strong: opinion(said[1].Verdicts[i])}
	}
	result.Count(auditedSets, 1)
	return pairs, result, nil
}
