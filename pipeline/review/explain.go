package review

import (
	"fmt"

	"dupcanon/triage"
	"dupcanon/triage/text"
)

// explain fills in what the outcome's decisions brought about.
func (o *Outcome) explain() {
	d := o.Decisions[0]
	o.findRow(d.Pair)
	switch {
	case !d.Type.Policy().Closes && d.Action != triage.Pin:
		o.Message = o.explainMerge(d)
	case len(o.Decisions) > 1:
		o.Message = fmt.Sprintf("%s %d pairs.%s", text.Capital(d.Action.Past()), len(o.Decisions), o.tally())
	case d.Action == triage.Accept:
		o.Message = o.explainAccept(d.Pair)
	case d.Action == triage.Reject:
		o.Message = fmt.Sprintf("Rejected: #%d is not a duplicate of #%d.%s", d.Number, d.Target, o.stillCloses(d.Number))
	case d.Action == triage.Skip:
		o.Message = fmt.Sprintf("Skipped %s: out of plans until undone.%s", d.Pair, o.stillCloses(d.Number))
	default:
		o.Message = fmt.Sprintf("Pinned #%d as the canonical.", d.Number)
	}
}

// findRow prefers the item's row. If the item is the canonical, the decision
// bears on the target's.
func (o *Outcome) findRow(p triage.Pair) {
	if row, ok := o.Board.Row(p.Number); ok {
		o.Row = &row
	} else if row, ok := o.Board.Row(p.Target); ok && row.Canonical == p.Number {
		o.Row = &row
	}
}

func (o *Outcome) explainAccept(p triage.Pair) string {
	stays := p.Number
	switch {
	case o.Row == nil || (o.Row.Number == p.Target && o.Row.SkipReason == triage.SkipNotOpen):
		o.Blocked = triage.SkipCanonicalNotOpen
	case o.Row.Action == triage.RowSkip:
		o.Blocked, stays = o.Row.SkipReason, o.Row.Number
	case o.Row.Canonical == p.Target:
		return fmt.Sprintf("Accepted: #%d will close into #%d.", p.Number, p.Target)
	default:
		return fmt.Sprintf("Accepted: #%d will close into #%d, the canonical because %s.",
			o.Row.Number, o.Row.Canonical, o.Board.Clusters.Of(o.Row.Number).Why)
	}
	message := fmt.Sprintf("Accepted, but #%d will not be closed: %s (%s).", stays, o.Blocked.Explain(), o.Blocked)
	if remedy := o.Blocked.Remedy(); remedy != "" {
		message += " To lift that, " + remedy + "."
	}
	return message
}

func (o *Outcome) stillCloses(number int) string {
	if row, ok := o.Board.Row(number); ok && row.Action == triage.RowClose {
		return fmt.Sprintf(" The plan closes #%d into #%d.", number, row.Canonical)
	}
	return ""
}

func (o *Outcome) tally() string {
	closes := 0
	for _, d := range o.Decisions {
		if row, _ := o.Board.Row(d.Number); row.Action == triage.RowClose {
			closes++
		}
	}
	if held := len(o.Decisions) - closes; held > 0 {
		return fmt.Sprintf(" %d will close and %d will not; the plan says why.", closes, held)
	}
	return " All will close."
}

func (o *Outcome) explainUndo(undone []triage.Decision) {
	d := undone[0]
	o.findRow(d.Pair)
	switch {
	case len(undone) > 1:
		o.Message = fmt.Sprintf("Undid the %s of %d pairs.", d.Action, len(undone))
	case d.Action == triage.Pin:
		o.Message = fmt.Sprintf("Undid the pin of #%d.", d.Number)
	default:
		o.Message = fmt.Sprintf("Undid the %s of %s.", d.Action, d.Pair)
	}
	if dispute := o.Board.Clusters.Rulings.Dispute(d.Pair); dispute != nil {
		o.Disputed = true
		o.Message += " The pair is disputed: " + Opinions(dispute...) + "."
	}
	if d.Action == triage.Accept && o.Board.Clusters.Rulings.ClosedInto(d.Number) != 0 {
		o.Message += fmt.Sprintf(" #%d stays closed; `dupcanon undo-close` reopens it.", d.Number)
	}
}
