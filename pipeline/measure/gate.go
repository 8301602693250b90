// Package measure tells how good the proposals are. People label a random sample
// of them blind, and the result decides whether closes that nobody reviewed may
// be signed.
package measure

import (
	"context"

	"dupcanon/db"
	"dupcanon/pipeline"
	"dupcanon/triage"
	"dupcanon/triage/gate"
	"dupcanon/triage/plan"
)

// Gate says whether the labels vouch for the judge's proposals on a board, at
// that board's thresholds.
func Gate(ctx context.Context, env *pipeline.Env, board *plan.Board) (triage.Gate, error) {
	ledger, err := ledgerOf(ctx, env, board)
	if err != nil {
		return triage.Gate{}, err
	}
	return ledger.Gate(board), nil
}

// Evaluate returns the gate with everything else that the labels show.
func Evaluate(ctx context.Context, env *pipeline.Env, board *plan.Board) (gate.Evaluation, error) {
	ledger, err := ledgerOf(ctx, env, board)
	if err != nil {
		return gate.Evaluation{}, err
	}
	return ledger.Evaluate(board), nil
}

func ledgerOf(ctx context.Context, env *pipeline.Env, board *plan.Board) (*gate.Ledger, error) {
	repo, err := env.Stored(ctx)
	if err != nil {
		return nil, err
	}
	return readLedger(ctx, repo, board.Facts.Scope.Type)
}

func readLedger(ctx context.Context, repo *db.Repo, t triage.ItemType) (*gate.Ledger, error) {
	samples, err := repo.Labels.Samples(ctx, t)
	if err != nil {
		return nil, err
	}
	var labels []triage.Label
	if len(samples) > 0 {
		if labels, err = repo.Labels.List(ctx, t); err != nil {
			return nil, err
		}
	}
	return gate.NewLedger(samples, labels), nil
}
