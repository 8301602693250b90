package plan

import (
	"dupcanon/triage"
	"dupcanon/triage/judge"
)

const (
	// queueFloor is the likelihood below which a pair is not worth a look.
	queueFloor = 0.03
	// fixedFloor is higher, since nearly every item resembles some closed one.
	fixedFloor = 0.1
)

// lead is a pair that could be queued for its open item. No decision changes the
// leads, so a board hands them on to the next: finding them, and making their
// entries, would be most of the time that a decision takes.
type lead struct {
	triage.Pair
	relation   triage.Relation
	likelihood float64
	// fixed is the finding, if the target was closed as completed. Any other
	// target is open.
	fixed *judge.Finding
	// plain is the lead's entry while neither item is in a cluster or a decision.
	// Only the first board sets it.
	plain *Entry
}

// findLeads lists the judged leads, likeliest first, and then the unjudged ones.
func findLeads(facts *triage.Facts, evidence *judge.Evidence) []lead {
	var leads []lead
	for _, f := range evidence.Ranked() {
		if f.Likelihood < queueFloor {
			break
		}
		l := lead{Pair: f.Pair, relation: f.Relation, likelihood: f.Likelihood}
		switch target := facts.Item(f.Target); {
		case !isOpen(facts.Item(f.Number)):
		case isOpen(target):
			leads = append(leads, l)
		case isFixed(target) && f.Likelihood >= fixedFloor:
			l.fixed = f
			leads = append(leads, l)
		}
	}
	// A review can start on similarity alone. Few similar pairs are duplicates, so
	// they rank well below what a judge has confirmed.
	for _, s := range facts.Similar {
		if isOpen(facts.Item(s.Number)) && isOpen(facts.Item(s.Target)) && evidence.Between(s.Pair) == nil {
			leads = append(leads, lead{Pair: s.Pair, relation: triage.Equivalent, likelihood: 0.4 * s.Cosine * s.Cosine * s.Cosine})
		}
	}
	return leads
}

func isOpen(it *triage.Item) bool { return it != nil && it.IsOpen() }

// isFixed reports whether an item was closed as completed. Before GitHub had
// reasons, a close gave none.
func isFixed(it *triage.Item) bool {
	if it.Type.Policy().NativeDuplicate {
		return it.State == triage.StateClosed && it.DuplicateOf == 0 &&
			(it.StateReason == triage.ReasonCompleted || it.StateReason == "")
	}
	return it.State == triage.StateMerged
}
