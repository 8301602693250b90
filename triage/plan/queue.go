package plan

import (
	"cmp"
	"slices"

	"dupcanon/triage"
	"dupcanon/triage/cluster"
	"dupcanon/triage/judge"
)

const (
	// queueFloor is the likelihood below which a pair is not worth a look.
	queueFloor = 0.03
	// fixedFloor is higher, since nearly every item resembles some closed one.
	fixedFloor = 0.1
	// outdatedLikelihood ranks a pair that was accepted before an edit.
	outdatedLikelihood = 0.8
	// indirect discounts what speaks for a pair only by way of other members.
	indirect = 0.5
)

// Entry is a pair for a reviewer to decide.
type Entry struct {
	triage.Pair
	Likelihood float64
	// Finding is the verdict that says most for the pair, in either direction.
	// It is nil if no judge has said more than "unrelated".
	Finding *judge.Finding
	// Proposed says that the plan closes the item unless a reviewer objects.
	Proposed bool
	// Outdated says that the pair was accepted, and a text has changed since.
	Outdated bool
	// Dispute holds the reviewers' decisions, if they differ on the pair.
	Dispute cluster.Dispute
	// Blocked is the guardrail that would keep the item open after an accept.
	Blocked triage.SkipReason
}

// queuer gathers the entries of the queues.
type queuer struct {
	*Board
	queue  []Entry
	fixed  []Entry
	queued map[triage.Pair]bool
	// served holds the items that need no candidate of their own any more.
	served map[int]bool
}

func (b *Board) queues() (queue, fixed []Entry) {
	size := min(len(b.Evidence.Ranked()), len(b.Facts.Items))
	q := &queuer{Board: b, queue: make([]Entry, 0, size), queued: make(map[triage.Pair]bool, size), served: make(map[int]bool, size)}
	q.addDisputes()
	disputes := len(q.queue) // they stay first: each holds up work that was done
	q.addOutdated()
	q.addMembers()
	q.addBestCandidates()
	q.addUnjudged()
	slices.SortFunc(q.queue[disputes:], func(x, y Entry) int {
		if blocked := x.Blocked != ""; blocked != (y.Blocked != "") {
			if blocked {
				return 1
			}
			return -1
		}
		return cmp.Or(cmp.Compare(y.Likelihood, x.Likelihood), x.Compare(y.Pair))
	})
	return q.queue, q.fixed
}

func (q *queuer) add(e Entry) {
	if q.queued[e.Key()] {
		return
	}
	q.queued[e.Key()] = true
	if e.Finding = q.Evidence.Between(e.Pair); e.Finding != nil {
		e.Likelihood = max(e.Likelihood, e.Finding.Likelihood)
	}
	row, _ := q.Row(e.Number)
	e.Proposed = row.Review == triage.Unreviewed && row.Canonical == e.Target
	e.Blocked = q.Forecast(e.Pair).Blocked
	q.queue = append(q.queue, e)
}

func (q *queuer) isOpen(number int) bool {
	it := q.Facts.Item(number)
	return it != nil && it.IsOpen() && !q.Clusters.Rulings.Archived(number)
}

func (q *queuer) addDisputes() {
	for _, dispute := range q.Clusters.Rulings.Disputes {
		if p := dispute.Latest().Pair; q.isOpen(p.Number) && q.isOpen(p.Target) {
			q.served[p.Number] = true
			q.add(Entry{Pair: p, Dispute: dispute})
		}
	}
}

func (q *queuer) addOutdated() {
	for _, d := range q.Clusters.Rulings.Outdated {
		if q.isOpen(d.Number) && q.isOpen(d.Target) && !q.settled[d.Number] {
			q.served[d.Number] = true
			q.add(Entry{Pair: d.Pair, Likelihood: outdatedLikelihood, Outdated: true})
		}
	}
}

// addMembers puts each member against its canonical, since that is the pair
// that would be closed.
func (q *queuer) addMembers() {
	edgeConfidence := make(map[int]float64, len(q.Clusters.Edges))
	for _, edge := range q.Clusters.Edges {
		edgeConfidence[edge.Number] = max(edgeConfidence[edge.Number], edge.Confidence)
		edgeConfidence[edge.Target] = max(edgeConfidence[edge.Target], edge.Confidence)
	}
	for _, row := range q.Plan.Rows {
		q.served[row.Number] = true
		if !q.settled[row.Number] && q.isOpen(row.Number) && q.isOpen(row.Canonical) {
			// Without an edge, only a reviewer can have put the item here.
			q.add(Entry{Pair: row.Pair(), Likelihood: indirect * cmp.Or(edgeConfidence[row.Number], 1)})
		}
	}
}

func (q *queuer) addBestCandidates() {
	matched := make(map[int]bool)
	for _, f := range q.Evidence.Ranked() {
		if f.Likelihood < queueFloor {
			break
		}
		if (q.served[f.Number] && f.Likelihood < fixedFloor) || !q.isOpen(f.Number) {
			continue
		}
		if target := q.Facts.Item(f.Target); !isFixed(target) {
			q.offer(f.Pair, f.Relation, f.Likelihood)
		} else if _, decided := q.Clusters.Rulings.Last(f.Pair); !decided && !matched[f.Number] && f.Likelihood >= fixedFloor {
			matched[f.Number] = true
			q.fixed = append(q.fixed, Entry{Pair: f.Pair, Likelihood: f.Likelihood, Finding: f})
		}
	}
}

// isFixed reports whether an item was closed as completed. Before GitHub had
// reasons, a close gave none.
func isFixed(it *triage.Item) bool {
	if it.Type.Policy().NativeDuplicate {
		return it.State == triage.StateClosed && it.DuplicateOf == 0 &&
			(it.StateReason == triage.ReasonCompleted || it.StateReason == "")
	}
	return it.State == triage.StateMerged
}

// addUnjudged lets a review start on similarity alone. Few similar pairs are
// duplicates, so they rank well below what a judge has confirmed.
func (q *queuer) addUnjudged() {
	for _, set := range q.Facts.Unjudged {
		for _, c := range set.Candidates {
			pair := triage.Pair{Number: set.Number, Target: c.Number}
			likelihood := 0.4 * c.Cosine * c.Cosine * c.Cosine
			if likelihood >= queueFloor && q.isOpen(set.Number) && q.Evidence.Between(pair) == nil {
				q.offer(pair, triage.Equivalent, likelihood)
			}
		}
	}
}

// offer queues a pair as its item's best candidate, unless the item has one or
// there is nothing to decide about the pair.
func (q *queuer) offer(p triage.Pair, relation triage.Relation, likelihood float64) {
	if q.served[p.Number] || !q.undecided(p) {
		return
	}
	q.served[p.Number] = true
	switch canonical := q.Clusters.Canonical(p.Target); {
	case canonical != p.Target:
		if direct := (triage.Pair{Number: p.Number, Target: canonical}); q.Evidence.Between(direct) != nil && q.undecided(direct) {
			p = direct
		}
	case relation == triage.Superset || relation == triage.Supersedes:
		p = p.Reversed()
	case relation != triage.Subset && relation != triage.Superseded:
		p, _ = q.Clusters.Orient(p)
	}
	q.add(Entry{Pair: p, Likelihood: likelihood})
}

func (q *queuer) undecided(p triage.Pair) bool {
	if !q.isOpen(p.Target) || q.Clusters.Canonical(p.Number) == q.Clusters.Canonical(p.Target) {
		return false
	}
	_, decided := q.Clusters.Rulings.Last(p)
	_, forbidden := q.Clusters.Obstacle(p)
	return !decided && !forbidden
}
