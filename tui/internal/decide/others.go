package decide

import (
	"dupcanon/pipeline/review"
	"dupcanon/triage"
	"dupcanon/triage/plan"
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

// dispute says who differs on the pair.
func (c consideration) dispute() draw.Line {
	opinions := review.Opinions(c.Board.Clusters.Rulings.Dispute(c.pair)...)
	return draw.Join(point(disputeMark, draw.Warn, draw.Textf(draw.Warn, "Disputed: %s.", opinions)), draw.Text(draw.Plain, " Your decision settles it."))
}

// storeOrSettle asks first if the pair became disputed while it was in view,
// since the key may have been on its way already.
func (p *Panel) storeOrSettle(req review.Request) {
	host, board := p.desk.Host, p.desk.Board
	dispute := board.Clusters.Rulings.Dispute(p.pair)
	if dispute == nil || dispute.Latest().Seq <= p.since {
		p.store(req)
		return
	}
	host.Open(&ui.Sheet{
		Host: host, Title: "Settle the dispute over " + p.pair.String() + "?",
		Text: ui.Paragraphs(draw.Textf(draw.Plain, "Just now, %s. Your decision would replace these.", review.Opinions(dispute...))),
		Actions: []ui.Binding{{Keys: "enter", Hint: string(req.Action) + " the pair", Run: func() {
			host.Close()
			p.since = board.Latest()
			p.store(req)
		}}},
	})
}

// overtaken tells of a decision that a teammate made while the pair was in view.
func overtaken(d triage.Decision) draw.Line {
	return draw.Join(Mark(d.Action), draw.Textf(draw.Warn, " %s has just %s this pair.", d.By, d.Action.Past()),
		ui.Advice(draw.Plain, " {j} moves on; deciding otherwise disputes it."))
}
