package analyze

import (
	"context"
	"errors"
	"slices"

	"dupcanon/pipeline"
	"dupcanon/triage"
	"dupcanon/triage/plan"
)

const clusterCount pipeline.Counter = "clusters"

// Canonicalize brings the stored edges up to date with the verdicts and
// decisions. Clusters and canonicals are computed from them and never stored;
// Board has them.
func (a *Analysis) Canonicalize(ctx context.Context) (pipeline.Report, error) {
	task := a.env.Begin(a.repo, pipeline.StageCanonicalize, a.scope, "")
	board, err := a.settleEdges(ctx)
	if err == nil {
		var result pipeline.Result
		result.Count(clusterCount, len(board.OpenClusters()))
		result.Count(pipeline.AcceptedEdges, len(board.Clusters.Edges))
		err = errors.Join(task.Advance(ctx, nil, result), a.countCardless(ctx, task))
	}
	return task.End(ctx, err)
}

// settleEdges stores the edges as they are now, which makes them the first ones
// that later verdicts do not displace.
func (a *Analysis) settleEdges(ctx context.Context) (*plan.Board, error) {
	board, err := a.Board(ctx)
	if err != nil {
		return nil, err
	}
	byItem := func(edges []triage.Edge) []triage.Edge {
		return slices.SortedFunc(slices.Values(edges), func(x, y triage.Edge) int { return x.Compare(y.Pair) })
	}
	if slices.Equal(byItem(board.Clusters.Edges), byItem(board.Facts.Edges)) {
		return board, nil
	}
	return board, a.repo.Edges.Replace(ctx, a.scope, board.Clusters.Edges, a.env.Now())
}
