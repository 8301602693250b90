// Package plan derives, from the facts of a scope, everything that a reviewer
// acts on: the close plan with its guardrails, and the queues of pairs to decide.
package plan

import (
	"slices"

	"dupcanon/triage"
	"dupcanon/triage/cluster"
	"dupcanon/triage/judge"
)

// Board is a pure function of the facts. It is never changed once made, so it
// is safe to share; a decision gives a new one.
type Board struct {
	Facts    *triage.Facts
	Evidence *judge.Evidence
	Clusters *cluster.Partition
	Plan     triage.Plan
	// Queue holds the pairs to decide, in review order.
	Queue []Entry
	// Fixed holds open items that match one closed as completed, likeliest
	// first. They never enter the plan.
	Fixed []Entry

	// settled holds the cluster members on which a reviewer has had their say.
	settled map[int]bool
	leads   []lead
}

// New computes the board. It keeps facts, which must not change afterwards.
func New(facts *triage.Facts) *Board {
	evidence := judge.Weigh(facts)
	b := build(facts, evidence, findLeads(facts, evidence))
	b.Queue, b.Fixed = newQueuer(b, nil).queues()
	return b
}

// With returns the board after more entries of the decision log.
func (b *Board) With(decisions []triage.Decision) *Board {
	facts := *b.Facts
	facts.Decisions = slices.Concat(facts.Decisions, decisions)
	next := build(&facts, b.Evidence, b.leads)
	next.Queue, next.Fixed = newQueuer(next, b).queues()
	return next
}

// build makes all of a board but its queues.
func build(facts *triage.Facts, evidence *judge.Evidence, leads []lead) *Board {
	b := &Board{Facts: facts, Evidence: evidence, Clusters: cluster.Build(facts, evidence), leads: leads}
	b.Plan = triage.Plan{
		Repo:       facts.Repo,
		Scope:      facts.Scope,
		Thresholds: facts.Setup.Thresholds,
		Comment:    triage.CloseComment,
		Rows:       b.rows(),
	}
	return b
}

// Row returns the plan's row for an item. A canonical and a lone item have none.
func (b *Board) Row(number int) (triage.Row, bool) {
	at, ok := slices.BinarySearchFunc(b.Plan.Rows, number, func(r triage.Row, n int) int { return r.Number - n })
	if !ok {
		return triage.Row{}, false
	}
	return b.Plan.Rows[at], true
}

// Latest is the Seq of the last entry of the decision log that the board holds.
func (b *Board) Latest() int64 {
	if log := b.Facts.Decisions; len(log) > 0 {
		return log[len(log)-1].Seq
	}
	return 0
}

// OpenClusters returns the clusters whose canonical is open.
func (b *Board) OpenClusters() []*cluster.Cluster {
	return slices.DeleteFunc(slices.Clone(b.Clusters.Clusters), func(c *cluster.Cluster) bool {
		return !b.Facts.Item(c.Canonical).IsOpen()
	})
}

// AcceptedOnly returns the plan without its unreviewed closes.
func AcceptedOnly(p triage.Plan) triage.Plan {
	p.Rows = slices.DeleteFunc(slices.Clone(p.Rows), func(r triage.Row) bool { return r.Review == triage.Unreviewed })
	return p
}
