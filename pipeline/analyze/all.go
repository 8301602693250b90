package analyze

import (
	"context"

	"dupcanon/pipeline"
	"dupcanon/triage"
	"dupcanon/triage/plan"
)

// Confirm is asked before any text goes to a model. With false, the run ends on
// the local judge's verdicts.
type Confirm func(ctx context.Context, estimate Estimate) (bool, error)

// Outcome is what All came to, also when it was cut short.
type Outcome struct {
	Reports []pipeline.Report
	// Boards has one for each scope that has items, if the run got to the end.
	Boards []*plan.Board
}

// All runs every stage on each scope that has items. What costs nothing comes
// first, so that review can start before anyone is asked to pay. With a nil
// confirm, that is all it does.
func All(ctx context.Context, env *pipeline.Env, scopes []triage.Scope, opts Options, confirm Confirm) (Outcome, error) {
	var (
		outcome  Outcome
		analyses []*Analysis
		estimate Estimate
	)
	for _, scope := range scopes {
		a, err := New(ctx, env, scope, opts)
		if err != nil {
			return outcome, err
		}
		if a.Empty() {
			continue
		}
		analyses = append(analyses, a)
		if err := outcome.run(ctx, a.freeStages()); err != nil {
			return outcome, err
		}
		if confirm != nil {
			work, err := a.Estimate(ctx)
			if err != nil {
				return outcome, err
			}
			estimate = append(estimate, work...)
		}
	}

	agreed := confirm != nil
	if len(estimate) > 0 {
		var err error
		if agreed, err = confirm(ctx, estimate); err != nil {
			return outcome, err
		}
	}
	for _, a := range analyses {
		var stages []stageFunc
		if agreed {
			stages = a.paidStages(estimate)
		}
		if err := outcome.run(ctx, append(stages, a.Canonicalize)); err != nil {
			return outcome, err
		}
		board, err := a.Board(ctx)
		if err != nil {
			return outcome, err
		}
		outcome.Boards = append(outcome.Boards, board)
	}
	return outcome, nil
}

type stageFunc func(context.Context) (pipeline.Report, error)

func (o *Outcome) run(ctx context.Context, stages []stageFunc) error {
	for _, stage := range stages {
		report, err := stage(ctx)
		if report.Stage != "" {
			o.Reports = append(o.Reports, report)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *Analysis) freeStages() []stageFunc {
	var stages []stageFunc
	if a.byCards() {
		stages = append(stages, a.cardsLocally)
	}
	if a.embeds() && a.opts.Retrieval != "" && a.setup.Embedder == "" {
		// The retrieval that was asked for by name has to wait for the vectors.
		return stages
	}
	return append(stages, a.Candidates, a.judgeLocally)
}

func (a *Analysis) paidStages(estimate Estimate) []stageFunc {
	var stages []stageFunc
	if estimate.has(pipeline.StageCards, a.scope) {
		stages = append(stages, a.cardsByModel)
	}
	if a.embeds() && (estimate.has(pipeline.StageEmbed, a.scope) || a.setup.Embedder != a.env.Embedder.Info().Key()) {
		stages = append(stages, a.Embed)
	}
	if len(stages) > 0 {
		stages = append(stages, a.Candidates, a.judgeLocally)
	}
	if a.env.Generator != nil {
		stages = append(stages, a.judgeByModel)
	}
	return stages
}

func (e Estimate) has(stage pipeline.StageName, scope triage.Scope) bool {
	for _, w := range e {
		if w.Stage == stage && w.Scope == scope {
			return true
		}
	}
	return false
}
