package cluster

import (
	"cmp"

	"dupcanon/triage"
	"dupcanon/triage/judge"
)

// order ranks items as canonicals. It does not depend on which cluster they are
// in, so the canonical of two merged clusters is the better of their two.
type order struct {
	facts   *triage.Facts
	rulings *Rulings
	policy  []triage.Criterion
	// accepted and acceptedInto hold the two ends of every fresh accept.
	accepted     map[int]bool
	acceptedInto map[int]bool
	// lesser holds the statements that add nothing to some fuller one.
	lesser map[int]bool
	// supposed is one more accept, to tell what it would bring about.
	supposed triage.Pair
}

func newOrder(facts *triage.Facts, rulings *Rulings, evidence *judge.Evidence) order {
	o := order{
		facts: facts, rulings: rulings, policy: facts.Scope.Type.Policy().Order,
		accepted: make(map[int]bool), acceptedInto: make(map[int]bool),
	}
	for _, d := range rulings.Accepts {
		o.accepted[d.Number], o.acceptedInto[d.Target] = true, true
	}
	if facts.Scope.Type.Policy().Statements {
		o.lesser = make(map[int]bool)
		for _, f := range evidence.Sound() {
			for _, end := range []int{f.Number, f.Target} {
				o.lesser[end] = o.lesser[end] || f.RelationOf(end) == triage.Subset && !rulings.Rejected(f.Pair)
			}
		}
	}
	return o
}

// standing are the criteria that come before those of the type's policy. The
// item with the higher merit wins.
var standing = []struct {
	why   string
	merit func(o *order, it *triage.Item) int64
}{
	{"it is the only one still open", func(o *order, it *triage.Item) int64 {
		return one(it.IsOpen() && o.rulings.ClosedInto(it.Number) == 0)
	}},
	{"a reviewer pinned it", func(o *order, it *triage.Item) int64 { return o.rulings.pinned[it.Number] }},
	{"others were already closed into it", func(o *order, it *triage.Item) int64 {
		return one(o.rulings.Absorbed(it.Number))
	}},
	{"a reviewer accepted a duplicate into it", func(o *order, it *triage.Item) int64 {
		if !o.acceptedInto[it.Number] && o.supposed.Target != it.Number {
			return 0
		}
		// In a row of accepts, the one at the end was never called a duplicate.
		return 2 - one(o.accepted[it.Number] || o.supposed.Number == it.Number)
	}},
	{"it says all that the other does, and more", func(o *order, it *triage.Item) int64 { return one(!o.lesser[it.Number]) }},
}

func one(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// decide is negative when a makes the better canonical, and says what decided.
func (o *order) decide(a, b int) (int, string) {
	itemA, itemB := o.facts.Item(a), o.facts.Item(b)
	for _, c := range standing {
		if sign := cmp.Compare(c.merit(o, itemB), c.merit(o, itemA)); sign != 0 {
			return sign, c.why
		}
	}
	for _, c := range o.policy {
		if sign := c.Compare(itemA, itemB); sign != 0 {
			return sign, c.Why
		}
	}
	return 0, ""
}

func (o *order) compare(a, b int) int {
	sign, _ := o.decide(a, b)
	return sign
}
