package plan

import (
	"cmp"
	"slices"

	"dupcanon/triage"
	"dupcanon/triage/cluster"
	"dupcanon/triage/judge"
)

const (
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
	// touched holds the items that are in a cluster, or were ever decided on.
	touched map[int]bool
	// first says that no other board has the leads yet, so they may be changed.
	first bool
}

// newQueuer takes the board that b follows, or nil.
func newQueuer(b, before *Board) *queuer {
	size := 0
	if before != nil {
		size = len(before.Queue) * 17 / 16 // room for an undo
	}
	q := &queuer{
		Board: b, first: before == nil, queue: make([]Entry, 0, size),
		queued: make(map[triage.Pair]bool, size), served: make(map[int]bool, size), touched: make(map[int]bool),
	}
	for _, d := range b.Facts.Decisions {
		q.touched[d.Number], q.touched[d.Target] = true, true
	}
	for _, c := range b.Clusters.Clusters {
		for _, member := range c.Members {
			q.touched[member] = true
		}
	}
	return q
}

func (q *queuer) queues() (queue, fixed []Entry) {
	q.addDisputes()
	disputes := len(q.queue) // they stay first: each holds up work that was done
	q.addOutdated()
	q.addMembers()
	q.addLeads()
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

func (q *queuer) add(e Entry) { q.push(q.complete(e)) }

func (q *queuer) push(e Entry) {
	if !q.queued[e.Key()] {
		q.queued[e.Key()] = true
		q.queue = append(q.queue, e)
	}
}

// complete adds what the board knows of an entry's pair.
func (q *queuer) complete(e Entry) Entry {
	if e.Finding = q.Evidence.Between(e.Pair); e.Finding != nil {
		e.Likelihood = max(e.Likelihood, e.Finding.Likelihood)
	}
	row, _ := q.Row(e.Number)
	e.Proposed = row.Review == triage.Unreviewed && row.Canonical == e.Target
	e.Blocked = q.Forecast(e.Pair).Blocked
	return e
}

func (q *queuer) isOpen(number int) bool {
	return isOpen(q.Facts.Item(number)) && !q.Clusters.Rulings.Archived(number)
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

// addLeads gives each item its best lead, and its best match that is fixed.
func (q *queuer) addLeads() {
	rulings, matched := q.Clusters.Rulings, make(map[int]bool)
	for i := range q.leads {
		switch l := &q.leads[i]; {
		case rulings.Archived(l.Number) || rulings.Archived(l.Target):
		case l.fixed == nil:
			q.offer(l)
		case !matched[l.Number]:
			if _, decided := rulings.Last(l.Pair); !decided {
				matched[l.Number] = true
				q.fixed = append(q.fixed, Entry{Pair: l.Pair, Likelihood: l.likelihood, Finding: l.fixed})
			}
		}
	}
}

// offer queues a lead, unless its item has an entry or there is nothing to
// decide about the pair.
func (q *queuer) offer(l *lead) {
	if q.served[l.Number] {
		return
	}
	e, plain := l.plain, !q.touched[l.Number] && !q.touched[l.Target]
	if e == nil || !plain {
		if !q.undecided(l.Pair) {
			return
		}
		e = new(q.complete(Entry{Pair: q.orient(l.Pair, l.relation), Likelihood: l.likelihood}))
	}
	if plain && q.first {
		l.plain = e
	}
	q.served[l.Number] = true
	q.push(*e)
}

// orient turns a pair into the one that would be closed.
func (q *queuer) orient(p triage.Pair, relation triage.Relation) triage.Pair {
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
	return p
}

func (q *queuer) undecided(p triage.Pair) bool {
	if !q.isOpen(p.Target) || q.Clusters.Canonical(p.Number) == q.Clusters.Canonical(p.Target) {
		return false
	}
	_, decided := q.Clusters.Rulings.Last(p)
	_, forbidden := q.Clusters.Obstacle(p)
	return !decided && !forbidden
}
