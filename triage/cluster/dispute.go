package cluster

import (
	"slices"
	"strings"

	"dupcanon/triage"
)

// Dispute is two or more decisions on one pair that differ, each made without
// sight of the others. Until a decision that has seen them all settles it, none
// of them counts and the two items are kept apart. They are oldest first.
type Dispute []triage.Decision

// Latest is the decision that made the dispute what it is.
func (d Dispute) Latest() triage.Decision { return d[len(d)-1] }

// replace adds a decision to those that stand on its pair, and drops the ones
// that it replaces: its author's own, and those that its author had seen. A
// reopening is nobody's opinion, so whatever comes after replaces it.
func replace(standing []triage.Decision, d triage.Decision) []triage.Decision {
	return append(slices.DeleteFunc(standing, func(earlier triage.Decision) bool {
		return earlier.Seq <= d.Seen || strings.EqualFold(earlier.By, d.By) || earlier.Via == triage.ViaReopen
	}), d)
}

// agree reports whether two decisions on one pair come to the same. Accepts
// that would close opposite ends do not.
func agree(a, b triage.Decision) bool {
	return a.Action == b.Action && (a.Action != triage.Accept || a.Pair == b.Pair)
}

// resolve returns the one of a pair's standing decisions that rules, and the
// dispute if they differ. An accept of text that has since changed has no say
// against another decision.
func resolve(facts *triage.Facts, standing []triage.Decision) (triage.Decision, Dispute) {
	last := standing[len(standing)-1]
	if len(standing) == 1 {
		return last, nil
	}
	standing = slices.DeleteFunc(standing, func(d triage.Decision) bool {
		return d.Action == triage.Accept && !facts.Current(d.Pair, d.ItemHash, d.TargetHash)
	})
	if len(standing) > 0 {
		last = standing[len(standing)-1]
	}
	if slices.ContainsFunc(standing, func(d triage.Decision) bool { return !agree(d, last) }) {
		return last, standing
	}
	return last, nil
}
