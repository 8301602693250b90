// Package detect turns the verdicts on one new item into an answer: whether it
// is a duplicate, and of which canonical.
package detect

import (
	"cmp"
	"fmt"
	"slices"

	"dupcanon/triage"
	"dupcanon/triage/judge"
	"dupcanon/triage/plan"
)

// Verdict is the answer in a word.
type Verdict string

// The answers.
const (
	Duplicate      Verdict = "duplicate"
	MaybeDuplicate Verdict = "maybe_duplicate"
	NotDuplicate   Verdict = "not_duplicate"
)

const (
	// minDuplicate is the confidence from which a verdict without a veto is believed.
	minDuplicate = 0.92
	// minMaybe is the likelihood from which a match is worth a person's look.
	minMaybe = 0.3
)

// Answer says what an item duplicates.
type Answer struct {
	Verdict Verdict
	// Of is the canonical of the best match's cluster, or 0 for NotDuplicate.
	Of int
	// Confidence is how likely the item is to duplicate its best match.
	Confidence float64
	Reasoning  string
	// Matches lead to an open item, and History does not. Both are likeliest first.
	Matches, History []Match
}

// Match is a stored item that looks like the new one.
type Match struct {
	Item      *triage.Item
	Canonical int
	Score     float64
	judge.Finding
	// Rejected says that a reviewer has ruled the pair out.
	Rejected bool
}

// Leads reports whether a stored item is open, or in the cluster of one that is.
func Leads(board *plan.Board, number int) bool {
	it := board.Facts.Item(number)
	return it != nil && it.State != triage.StateGone && board.Facts.Item(board.Clusters.Canonical(number)).IsOpen()
}

// Hearing is what the judges said of an item's candidates. Each list of verdicts
// is in the order of its candidates.
type Hearing struct {
	Board               *plan.Board
	Number              int
	Candidates, History []triage.Candidate
	Verdicts, OnHistory []triage.Verdict
}

// Answer applies the vetoes and the reviewers' rejects, and names the canonical.
func (h Hearing) Answer() Answer {
	a := Answer{Matches: h.weigh(h.Candidates, h.Verdicts), History: h.weigh(h.History, h.OnHistory)}
	// The canonical of a cluster is no duplicate of its own members.
	eligible := slices.DeleteFunc(slices.Clone(a.Matches), func(m Match) bool { return m.Rejected || m.Canonical == h.Number })
	if at := slices.IndexFunc(eligible, func(m Match) bool { return doubt(m, a.Matches) == "" }); at >= 0 {
		best := eligible[at]
		a.Verdict, a.Of, a.Confidence, a.Reasoning = Duplicate, best.Canonical, best.Confidence, describe(best)
		return a
	}
	if len(eligible) > 0 {
		best := eligible[0]
		if a.Confidence = best.Likelihood; best.Likelihood >= minMaybe {
			a.Verdict, a.Of = MaybeDuplicate, best.Canonical
			a.Reasoning = fmt.Sprintf("%s But %s.", describe(best), doubt(best, a.Matches))
			return a
		}
	}

	a.Verdict, a.Reasoning = NotDuplicate, "No open item is likely to be the same."
	for _, m := range slices.Concat(a.Matches, a.History) {
		switch {
		case m.Likelihood < minMaybe:
			continue
		case m.Rejected:
			a.Reasoning = fmt.Sprintf("It looks like #%d, but a reviewer has rejected that.", m.Target)
		case m.Canonical == h.Number:
			a.Reasoning = fmt.Sprintf("It is the canonical of a cluster with #%d.", m.Target)
		default:
			a.Reasoning += fmt.Sprintf(" It looks like #%d, which is %s.", m.Target, m.Item.State)
		}
		break
	}
	return a
}

func (h Hearing) weigh(candidates []triage.Candidate, verdicts []triage.Verdict) []Match {
	clusters := h.Board.Clusters
	var matches []Match
	for i, v := range verdicts {
		it := h.Board.Facts.Item(v.Target)
		if it == nil {
			continue
		}
		m := Match{Item: it, Canonical: clusters.Canonical(v.Target), Score: candidates[i].Score}
		m.Rejected = clusters.Rulings.Rejected(v.Pair) || clusters.Rulings.Rejected(triage.Pair{Number: h.Number, Target: m.Canonical})
		// The verdict is weighed as one on the canonical, for that is what has to be open.
		items := []triage.Item{
			{Number: v.Number, ContentHash: v.ItemHash},
			{Number: v.Target, ContentHash: v.TargetHash, State: h.Board.Facts.Item(m.Canonical).State},
		}
		slices.SortFunc(items, func(a, b triage.Item) int { return a.Number - b.Number })
		facts := triage.Facts{Scope: triage.Scope{Type: it.Type}, Setup: h.Board.Facts.Setup, Items: items, Verdicts: []triage.Verdict{v}}
		m.Finding = *judge.Weigh(&facts).On(v.Pair)
		matches = append(matches, m)
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(b.Likelihood, a.Likelihood) })
	return matches
}

// doubt says why a match does not make the item a duplicate, or returns "".
func doubt(m Match, all []Match) string {
	switch {
	case !m.Relation.IsDuplicate():
		return "the judge calls them " + string(m.Relation)
	case m.Veto != "":
		return m.Veto.Explain()
	case m.Confidence < minDuplicate:
		return fmt.Sprintf("the judge's confidence is below %g", minDuplicate)
	case m.Relation == triage.Superset:
		return "this one covers more"
	}
	for _, other := range all {
		if other.Target == m.Canonical && !other.Judge.IsLocal() && !other.Relation.IsDuplicate() {
			return fmt.Sprintf("the judge calls #%d itself %s", m.Canonical, other.Relation)
		}
	}
	return ""
}

func describe(m Match) string {
	if m.Canonical == m.Target {
		return fmt.Sprintf("It matches #%d: %s", m.Target, m.Reason)
	}
	return fmt.Sprintf("It matches #%d, whose canonical is #%d: %s", m.Target, m.Canonical, m.Reason)
}
