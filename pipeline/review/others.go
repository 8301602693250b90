package review

import (
	"fmt"
	"strings"

	"dupcanon/triage"
	"dupcanon/triage/plan"
)

// Opinions says who decided what on one pair: "ann accepted #2 as a duplicate
// of #1, and bo rejected it".
func Opinions(decisions ...triage.Decision) string {
	parts := make([]string, len(decisions))
	for i, d := range decisions {
		parts[i] = fmt.Sprintf("%s %s it", d.By, d.Action.Past())
		if d.Action == triage.Accept {
			parts[i] = fmt.Sprintf("%s accepted #%d as a duplicate of #%d", d.By, d.Number, d.Target)
		}
	}
	return strings.Join(parts, ", and ")
}

// explainOthers adds how the outcome's decisions stand to other reviewers'.
// before is the board that they were made on.
func (o *Outcome) explainOthers(before *plan.Board) {
	for _, d := range o.Decisions {
		dispute := o.Board.Clusters.Rulings.Dispute(d.Pair)
		if dispute == nil {
			continue
		}
		if len(o.Decisions) == 1 {
			o.Message, o.Row, o.Blocked = "", nil, ""
		}
		o.Disputed = true
		o.Message = strings.TrimSpace(fmt.Sprintf("%s Disputed: %s. %s stay out of the plan until someone settles it.",
			o.Message, Opinions(dispute...), d.Pair))
	}
	if o.Disputed || len(o.Decisions) > 1 {
		return
	}
	d, rulings := o.Decisions[0], before.Clusters.Rulings
	switch earlier, decided := rulings.Last(d.Pair); {
	case rulings.Dispute(d.Pair) != nil:
		o.Message += " That settles the dispute."
	case decided && earlier.Via != triage.ViaReopen && !strings.EqualFold(earlier.By, d.By):
		o.Message += fmt.Sprintf(" Before you, %s.", Opinions(earlier))
	}
}
