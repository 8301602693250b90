package decide

import (
	"dupcanon/pipeline/review"
	"dupcanon/triage"
	"dupcanon/triage/plan"
	"dupcanon/tui/internal/desk"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/ui"
)

const disputeMark = "≠"

// PairMark is the sign of what reviewers have made of a pair, or nil.
func PairMark(b *plan.Board, p triage.Pair) draw.Line {
	switch d, ok := b.Clusters.Rulings.Last(p); {
	case !ok:
		return nil
	case b.Clusters.Rulings.Dispute(p) != nil:
		return draw.Text(draw.Warn|draw.Bold, disputeMark)
	default:
		return Mark(d.Action)
	}
}

func (c consideration) disputed(p triage.Pair) bool {
	return c.Board.Clusters.Rulings.Dispute(p) != nil
}

// dispute says who differs on the pair; latest is the last of their decisions.
func (c consideration) dispute(latest triage.Decision) draw.Line {
	advice := " Your decision settles it."
	if latest.Seq > c.since {
		advice = " To settle it, leave the pair and come back."
	}
	opinions := review.Opinions(c.Board.Clusters.Rulings.Dispute(c.pair)...)
	return draw.Join(point(disputeMark, draw.Warn, draw.Textf(draw.Warn, "Disputed: %s.", opinions)), draw.Text(draw.Plain, advice))
}

// overtaken tells of a decision that a teammate made while the pair was in view.
func overtaken(d triage.Decision) draw.Line {
	return draw.Join(Mark(d.Action), draw.Textf(draw.Warn, " %s has just %s this pair.", d.By, desk.Past(d.Action)),
		ui.Advice(draw.Plain, " {j} moves on; deciding otherwise disputes it."))
}
