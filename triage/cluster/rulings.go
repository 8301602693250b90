package cluster

import (
	"slices"

	"dupcanon/triage"
	"dupcanon/triage/judge"
)

// Rulings is what people have settled, by deciding or by closing. It outranks
// every verdict.
type Rulings struct {
	last map[triage.Pair]triage.Decision // by Pair.Key

	// Accepts are the standing accepts whose texts are unchanged, and Outdated
	// those whose texts are not. Like Rejects and Skips, they are oldest first.
	Accepts  []triage.Decision
	Outdated []triage.Decision
	Rejects  []triage.Decision
	Skips    []triage.Decision
	// Disputes are the pairs on which reviewers differ. None is in the lists above.
	Disputes []Dispute
	// Conflicts are the contradictions between open items, newest first.
	Conflicts []*triage.Conflict

	conflicts  map[triage.Pair]*triage.Conflict // by Pair.Key
	archived   map[int]int                      // chunk to the one that it gave way to
	disputed   map[triage.Pair]Dispute
	pinned     map[int]int64 // item to the Seq of its latest pin
	reopened   map[int]int64
	closedInto map[int]int
	closes     []triage.Pair
	absorbed   map[int]bool
}

func newRulings(facts *triage.Facts, evidence *judge.Evidence) *Rulings {
	r := &Rulings{
		last:       make(map[triage.Pair]triage.Decision),
		disputed:   make(map[triage.Pair]Dispute),
		pinned:     make(map[int]int64),
		reopened:   make(map[int]int64),
		closedInto: make(map[int]int),
		absorbed:   make(map[int]bool),
	}
	r.readDecisions(facts)
	r.readCloses(facts)
	r.readConflicts(facts, evidence)
	return r
}

func (r *Rulings) readDecisions(facts *triage.Facts) {
	log := triage.InForce(facts.Decisions)
	standing := make(map[triage.Pair][]triage.Decision, len(log))
	for _, d := range log {
		if d.Action == triage.Pin {
			r.pinned[d.Number] = d.Seq
			continue
		}
		standing[d.Key()] = replace(standing[d.Key()], d)
		if d.Via == triage.ViaReopen {
			r.reopened[d.Number] = d.Seq
		}
	}
	for pair, decisions := range standing {
		var dispute Dispute
		if r.last[pair], dispute = resolve(facts, decisions); dispute != nil {
			r.disputed[pair] = dispute
		}
	}
	for _, d := range log {
		if d.Action == triage.Pin || r.last[d.Key()].Seq != d.Seq {
			continue
		}
		switch {
		case r.Dispute(d.Pair) != nil:
			r.Disputes = append(r.Disputes, r.Dispute(d.Pair))
		case d.Action == triage.Reject:
			r.Rejects = append(r.Rejects, d)
		case d.Action == triage.Skip:
			r.Skips = append(r.Skips, d)
		case facts.Current(d.Pair, d.ItemHash, d.TargetHash):
			r.Accepts = append(r.Accepts, d)
		default:
			r.Outdated = append(r.Outdated, d)
		}
	}
}

func (r *Rulings) readCloses(facts *triage.Facts) {
	note := func(p triage.Pair) {
		r.closedInto[p.Number] = p.Target
		r.absorbed[p.Target] = true
		if facts.Item(p.Number) != nil && facts.Item(p.Target) != nil {
			r.closes = append(r.closes, p)
		}
	}
	for i := range facts.Items {
		if it := &facts.Items[i]; it.DuplicateOf != 0 && !it.IsOpen() {
			note(triage.Pair{Number: it.Number, Target: it.DuplicateOf})
		}
	}
	for _, c := range facts.Closures {
		if c.Outcome == triage.OutcomeClosed || c.Outcome == triage.OutcomeIntended {
			note(c.Pair)
		}
	}
}

// Last returns the standing decision on a pair, whichever way round it was made.
// Of a dispute, it is the latest.
func (r *Rulings) Last(p triage.Pair) (triage.Decision, bool) {
	d, ok := r.last[p.Key()]
	return d, ok
}

// Rejected reports whether the pair stands rejected.
func (r *Rulings) Rejected(p triage.Pair) bool {
	return r.last[p.Key()].Action == triage.Reject && r.Dispute(p) == nil
}

// Dispute returns the dispute over a pair, or nil if there is none.
func (r *Rulings) Dispute(p triage.Pair) Dispute { return r.disputed[p.Key()] }

// barriers are the decisions whose pairs no cluster may join.
func (r *Rulings) barriers() []triage.Decision {
	barriers := slices.Clip(r.Rejects)
	for _, dispute := range r.Disputes {
		barriers = append(barriers, dispute.Latest())
	}
	return append(barriers, r.contradicted()...)
}

// ClosedInto returns the item that this one was closed into, or is about to be
// by an apply that has recorded its intent. It is 0 for any other item.
func (r *Rulings) ClosedInto(number int) int { return r.closedInto[number] }

// Absorbed reports whether others were closed into the item, by dupcanon or on
// GitHub. Closing it too would make a chain.
func (r *Rulings) Absorbed(number int) bool { return r.absorbed[number] }

// ReopenedAt is the Seq of the decision that recorded the last reopening of an
// item that dupcanon had closed, or 0.
func (r *Rulings) ReopenedAt(number int) int64 { return r.reopened[number] }
