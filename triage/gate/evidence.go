package gate

import (
	"slices"

	"dupcanon/triage"
	"dupcanon/triage/plan"
)

// Case is one distinct pair with all that its labellers said.
type Case struct {
	triage.SampledPair
	Labels []triage.Label
	// covered says that a sample drawn at thresholds as loose as today's holds it.
	covered bool
}

// right reports whether every labeller called the pair a duplicate.
func (c Case) right() bool { return !c.has(triage.AnswerNotDuplicate) && !c.has(triage.AnswerUnsure) }

func (c Case) has(answer triage.Answer) bool {
	return slices.ContainsFunc(c.Labels, func(l triage.Label) bool { return l.Answer == answer })
}

// caseList gathers cases, one for a pair however often and whichever way round
// it was drawn.
type caseList struct {
	cases []Case
	at    map[triage.Pair]int
}

func (list *caseList) add(c Case) {
	at, seen := list.at[c.Key()]
	if !seen {
		if list.at == nil {
			list.at = make(map[triage.Pair]int)
		}
		list.at[c.Key()] = len(list.cases)
		list.cases = append(list.cases, c)
		return
	}
	known := &list.cases[at]
	known.covered = known.covered || c.covered
	for _, label := range c.Labels {
		if !slices.ContainsFunc(known.Labels, func(l triage.Label) bool { return l.Seq == label.Seq }) {
			known.Labels = append(slices.Clip(known.Labels), label)
		}
	}
}

// evidence is what the finished samples of a board's binding show at its
// thresholds.
type evidence struct {
	binding    triage.Binding
	thresholds triage.Thresholds
	samples    []*triage.Sample
	unfinished *triage.Sample

	proposals caseList
	queue     caseList
	all       caseList
	// outdated counts the right proposals that an edit took out.
	outdated int
}

// gather goes by each pair as it was drawn, not by today's plan. Otherwise
// rejecting, locking or closing the wrong ones would take them out of the
// evidence, and applying a plan would take out the right ones.
func (l *Ledger) gather(board *plan.Board) *evidence {
	binding := BindingOf(board.Facts)
	e := &evidence{
		binding: binding, thresholds: board.Facts.Setup.Thresholds,
		samples: l.Finished(binding), unfinished: l.Unfinished(binding),
	}
	outdated := make(map[triage.Pair]bool)
	for _, s := range e.samples {
		for _, p := range s.Pairs {
			c := Case{SampledPair: p, Labels: l.On(s, p), covered: covers(s.Thresholds, e.thresholds)}
			e.all.add(c)
			switch {
			case p.Role == triage.RoleQueue:
				e.queue.add(c)
			case p.Role != triage.RoleProposal || !e.stillProposed(board, &c):
			case c.right() && isOutdated(board.Facts, c):
				outdated[p.Key()] = true
			default:
				e.proposals.add(c)
			}
		}
	}
	for pair := range outdated {
		if _, relabelled := e.proposals.at[pair]; !relabelled {
			e.outdated++
		}
	}
	return e
}

// covers reports whether a sample drawn at one set of thresholds could have held
// every close that is proposed at another.
func covers(drawn, now triage.Thresholds) bool {
	return drawn.MinEdge <= now.MinEdge && drawn.MinGap <= now.MinGap && drawn.MinClose <= now.MinClose
}

// stillProposed reports whether the thresholds admit the verdict that the pair
// was drawn on, or one that the same judge has on it today. In the second case
// it gives c today's confidence.
func (e *evidence) stillProposed(board *plan.Board, c *Case) bool {
	if t := e.thresholds; c.Confidence >= max(t.MinEdge, t.MinClose) && c.Lead >= t.MinGap {
		return true
	}
	f := board.DirectEvidence(c.Pair)
	if f == nil || f.Judge != e.binding.Judge || !f.Sound() || f.Confidence < e.thresholds.MinClose {
		return false
	}
	c.Confidence = f.Confidence
	return true
}

// isOutdated reports whether an edit has come between the proposal and its
// labels, or after them while the item is still open. As with decisions, that
// outdates a yes and leaves a no standing.
func isOutdated(facts *triage.Facts, c Case) bool {
	if !slices.ContainsFunc(c.Labels, func(l triage.Label) bool { return sameTexts(l, c.SampledPair) }) {
		return true
	}
	item := facts.Item(c.Number)
	return item != nil && item.IsOpen() && !facts.Current(c.Pair, c.ItemHash, c.TargetHash)
}

// covered returns the proposals that are a fair draw from today's.
func (e *evidence) covered() []Case {
	return slices.DeleteFunc(slices.Clone(e.proposals.cases), func(c Case) bool { return !c.covered })
}
