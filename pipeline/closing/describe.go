package closing

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"dupcanon/pipeline"
	"dupcanon/pipeline/measure"
	"dupcanon/triage"
	"dupcanon/triage/approval"
	"dupcanon/triage/plan"
)

// Summary is what a signature on a plan covers.
type Summary struct {
	Closes int
	// Accepted counts the closes that a person accepted, by how.
	Accepted   map[triage.Via]int
	Unreviewed int
	Gate       triage.Gate
	// Blocked says why the plan cannot be signed. It is empty if it can.
	Blocked string
}

// Describe says what signing p would cover. p is the board's plan, a part of it
// or an earlier one.
func Describe(ctx context.Context, env *pipeline.Env, board *plan.Board, p triage.Plan) (Summary, error) {
	gate, err := measure.Gate(ctx, env, board)
	if err != nil {
		return Summary{}, err
	}
	file := approval.New(triage.CloseRun{Plan: p})
	s := Summary{Closes: len(file.Closes), Accepted: file.Accepted, Unreviewed: file.Unreviewed, Gate: gate}
	unvouched := 0
	for _, row := range p.Closes() {
		if row.Review != triage.Accepted && !vouchesFor(gate, board, row.Pair()) {
			unvouched++
		}
	}
	switch {
	case s.Closes == 0 && !board.Facts.Maintainers.Known():
		s.Blocked = "it closes nothing, because the maintainers are unknown"
	case s.Closes == 0:
		s.Blocked = "it closes nothing"
	case unvouched > 0 && !gate.Met:
		s.Blocked = fmt.Sprintf("nobody reviewed %d of its closes, and the precision gate is not met: %s", unvouched, gate.Missing)
	case unvouched > 0:
		s.Blocked = fmt.Sprintf("the precision gate vouches for the judge %s, whose verdicts are not behind %d of its unreviewed closes", gate.Judge, unvouched)
	}
	return s, nil
}

// vouchesFor reports whether the gate covers a close that nobody reviewed.
func vouchesFor(gate triage.Gate, board *plan.Board, pair triage.Pair) bool {
	evidence := board.DirectEvidence(pair)
	return gate.Met && evidence != nil && evidence.Judge == gate.Judge
}

var waysOfAccepting = map[triage.Via]string{
	triage.ViaKey: "one by one", triage.ViaCluster: "as whole clusters", triage.ViaScript: "by command", triage.ViaLabel: "while labelling",
}

// Breakdown says who stands behind the closes: "3 accepted one by one, 2 unreviewed".
func (s Summary) Breakdown() string {
	var parts []string
	for _, via := range slices.Sorted(maps.Keys(s.Accepted)) {
		parts = append(parts, strings.TrimSpace(fmt.Sprintf("%d accepted %s", s.Accepted[via], waysOfAccepting[via])))
	}
	if s.Unreviewed > 0 {
		parts = append(parts, fmt.Sprintf("%d unreviewed", s.Unreviewed))
	}
	return strings.Join(parts, ", ")
}

// Change is an item that two plans close differently. Before is nil for a new
// close, and After for one that was dropped.
type Change struct {
	Number        int
	Before, After *triage.Row
}

// Changes compares the closes of two plans, in order of number.
func Changes(before, after triage.Plan) []Change {
	changes := make(map[int]Change)
	for _, row := range before.Closes() {
		changes[row.Number] = Change{Number: row.Number, Before: &row}
	}
	for _, row := range after.Closes() {
		if old := changes[row.Number].Before; old != nil && *old == row {
			delete(changes, row.Number)
		} else {
			changes[row.Number] = Change{Number: row.Number, Before: old, After: &row}
		}
	}
	return slices.SortedFunc(maps.Values(changes), func(a, b Change) int { return a.Number - b.Number })
}
