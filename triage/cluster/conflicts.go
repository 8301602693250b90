package cluster

import (
	"cmp"
	"slices"

	"dupcanon/triage"
	"dupcanon/triage/judge"
)

// readConflicts joins the judges' contradictions with the rulings on them, and
// archives the chunks that have given way to another.
func (r *Rulings) readConflicts(facts *triage.Facts, evidence *judge.Evidence) {
	history := make(map[string][]triage.Resolution)
	for _, res := range facts.Resolutions {
		history[res.Conflict] = append(history[res.Conflict], res)
	}
	r.conflicts, r.archived = make(map[triage.Pair]*triage.Conflict), make(map[int]int)
	note := func(p triage.Pair, description string) *triage.Conflict {
		p = p.Key().Reversed()
		a, b := facts.Item(p.Number), facts.Item(p.Target)
		if a != nil && b != nil && a.IsOpen() && b.IsOpen() && r.Conflict(p) == nil {
			id := triage.ConflictID(a, b)
			r.conflicts[p.Key()] = &triage.Conflict{ID: id, Type: a.Type, Pair: p, Description: description, History: history[id]}
		}
		return r.Conflict(p)
	}
	// Of a finding and its reverse, the one that quotes the lower number first.
	found := slices.SortedStableFunc(slices.Values(evidence.Contradictions()), func(a, b *judge.Finding) int { return a.Compare(b.Pair) })
	for _, f := range found {
		note(f.Pair, f.Reason)
	}
	statements := facts.Scope.Type.Policy().Statements
	for _, res := range facts.Resolutions {
		// A ruling stands while the texts do, whatever a later judge says.
		a, b := facts.Item(res.Number), facts.Item(res.Target)
		if a == nil || b == nil || triage.ConflictID(a, b) != res.Conflict {
			continue
		}
		if c := note(res.Pair, res.Description); c != nil && statements && c.Standing() == res && res.Ruling == triage.KeepOne {
			r.archive(triage.Pair{Number: res.Other(res.Kept), Target: res.Kept})
		}
	}
	if statements {
		r.archiveSuperseded(facts, evidence)
	}
	for key, c := range r.conflicts {
		// What is archived contradicts nothing any more.
		if c.Status() == triage.ConflictPending && r.archived[c.Number]+r.archived[c.Target] != 0 {
			delete(r.conflicts, key)
		} else {
			r.Conflicts = append(r.Conflicts, c)
		}
	}
	slices.SortFunc(r.Conflicts, func(a, b *triage.Conflict) int { return cmp.Or(b.Target-a.Target, a.Number-b.Number) })
}

// archive lets the pair's item give way to its target, unless that would leave
// neither.
func (r *Rulings) archive(p triage.Pair) {
	if r.Successor(p.Target) != p.Number {
		r.archived[p.Number] = p.Target
	}
}

// archiveSuperseded takes a model's word that a chunk is out of date where it
// would for a merge, and otherwise waits for a reviewer's accept.
func (r *Rulings) archiveSuperseded(facts *triage.Facts, evidence *judge.Evidence) {
	for _, f := range evidence.Ranked() {
		old := f.Pair
		if f.Relation == triage.Supersedes {
			old = old.Reversed()
		} else if f.Relation != triage.Superseded {
			continue
		}
		d, decided := r.Last(old)
		accepted := d.Action == triage.Accept && d.Pair == old && r.Dispute(old) == nil
		sure := !decided && f.Lead > 0 && f.Confidence >= facts.Setup.Thresholds.MinClose
		if (accepted || sure) && r.Conflict(old) == nil && r.archived[old.Number] == 0 {
			r.archive(old)
		}
	}
}

// Conflict returns the contradiction between the pair's items, or nil.
func (r *Rulings) Conflict(p triage.Pair) *triage.Conflict { return r.conflicts[p.Key()] }

// PendingConflicts counts the contradictions that wait for a ruling.
func (r *Rulings) PendingConflicts() (n int) {
	for _, c := range r.Conflicts {
		if c.Status() == triage.ConflictPending {
			n++
		}
	}
	return n
}

// Archived reports whether a chunk has given way to one that contradicts or
// supersedes it. It is then in no cluster, queue or export.
func (r *Rulings) Archived(number int) bool { return r.archived[number] != 0 }

// Successor returns what stands in an archived chunk's place, or else the item.
func (r *Rulings) Successor(number int) int {
	for r.archived[number] != 0 {
		number = r.archived[number]
	}
	return number
}

// contradicted are the pairs that a contradiction keeps apart, in the form of
// decisions that nobody made.
func (r *Rulings) contradicted() []triage.Decision {
	var apart []triage.Decision
	for _, c := range r.Conflicts {
		if c.Status() == triage.ConflictPending || c.Standing().Ruling == triage.KeepBoth {
			apart = append(apart, triage.Decision{Type: c.Type, Pair: c.Pair})
		}
	}
	return apart
}
