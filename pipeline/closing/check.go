package closing

import (
	"context"
	"fmt"

	"dupcanon/pipeline/measure"
	"dupcanon/triage"
	"dupcanon/triage/plan"
)

// The causes of a skip that only applying finds, beside the plan's guardrails.
const (
	causeChanged    = "plan_changed"
	causeEdited     = "edited"
	causePushed     = "pushed"
	causeCommented  = "commented"
	causeUnreviewed = "unreviewed"
)

func guardrail(reason triage.SkipReason) error { return &objection{string(reason), reason.Explain()} }

// sighting is a row's items as GitHub has just shown them.
type sighting struct {
	item, canonical triage.Item
	thread          thread
	notice          notice
}

// check returns an objection unless the row is still right to close.
func (a *applier) check(ctx context.Context, row triage.Row) (seen sighting, err error) {
	if err := a.catchUp(ctx); err != nil {
		return seen, err
	}
	live, err := a.reread(ctx, a.run.Plan.Scope.Type, row.Number, row.Canonical)
	if err != nil {
		return seen, err
	}
	seen.item, seen.canonical = live[0], live[1]
	if seen.item.IsOpen() {
		if seen.thread, err = a.thread(ctx, row.Number); err != nil {
			return seen, err
		}
		if seen.notice, err = a.findNotice(ctx, seen.thread, row.Pair()); err != nil {
			return seen, err
		}
	}

	board, err := boardOf(ctx, a.repo, a.run, live...)
	if err != nil {
		return seen, err
	}
	now, err := rowNow(board, row)
	if err != nil {
		return seen, err
	}
	if who, ok := seen.thread.commenterSince(a.run.CreatedAt.Add(a.skew), a.run.Plan, row.Canonical); ok {
		return seen, &objection{causeCommented, who + " has commented on it since the plan"}
	}
	if now.Review == triage.Accepted {
		return seen, nil
	}
	gate, err := measure.Gate(ctx, a.env, board)
	if err == nil && !vouchesFor(gate, board, row.Pair()) {
		err = &objection{causeUnreviewed, "neither an accept nor the precision gate stands behind it any more"}
	}
	return seen, err
}

// rowNow returns the board's row if it is the same close as the signed one, and
// otherwise an objection.
func rowNow(board *plan.Board, signed triage.Row) (triage.Row, error) {
	now, _ := board.Row(signed.Number)
	reason := board.Guardrail(signed.Pair())
	switch {
	case reason != "":
		return now, guardrail(reason)
	case !board.Facts.Current(signed.Pair(), signed.ItemHash, signed.CanonicalHash):
		return now, &objection{causeEdited, fmt.Sprintf("it or #%d has been edited since the plan", signed.Canonical)}
	case pushedTo(board.Facts.Item(signed.Number), signed.ItemHead), pushedTo(board.Facts.Item(signed.Canonical), signed.CanonicalHead):
		return now, &objection{causePushed, fmt.Sprintf("it or #%d has been pushed to since the plan", signed.Canonical)}
	case now.Canonical != signed.Canonical:
		why := fmt.Sprintf("the plan no longer closes it into #%d", signed.Canonical)
		if board.Clusters.Rulings.Rejected(signed.Pair()) {
			why = "the pair has been rejected since the plan"
		}
		return now, &objection{causeChanged, why}
	case now.Action != triage.RowClose:
		return now, guardrail(now.SkipReason)
	default:
		return now, nil
	}
}

// pushedTo cannot tell for a pull request that was imported without its head.
func pushedTo(item *triage.Item, plannedHead string) bool {
	return plannedHead != "" && item.HeadCommit != plannedHead
}
