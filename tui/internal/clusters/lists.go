package clusters

import (
	"cmp"
	"slices"

	"dupcanon/triage"
	"dupcanon/triage/cluster"
	"dupcanon/triage/plan"
)

// list is one of the pane's lists of pairs.
type list struct {
	// short is for a header that has no room for the name.
	name, short string
	pairs       func(*plan.Board) []plan.Entry
	count       func(*plan.Board) int
	// ranked says that results may reorder it, and that deciding empties it.
	ranked bool
	// grouped puts each canonical above its members.
	grouped bool
	// history says that a pair with an open target has no place in it.
	history bool
	// empty and advice are what it says when it has no pairs.
	empty, advice string
}

var lists = []list{
	{
		name: "Queue", ranked: true,
		pairs: func(b *plan.Board) []plan.Entry { return b.Queue },
		count: func(b *plan.Board) int { return len(b.Queue) },
		empty: "Nothing is left to decide", advice: "{4} shows the plan, to sign and apply it. {R} looks for new duplicates.",
	},
	{
		name: "Clusters", grouped: true, pairs: members,
		count: func(b *plan.Board) int { return len(liveClusters(b)) },
		empty: "There are no clusters", advice: "A pair that you accept in the queue ({[}) becomes one, as does a judge's confident verdict.",
	},
	{
		name: "Already fixed?", short: "Fixed?", ranked: true, history: true,
		pairs: func(b *plan.Board) []plan.Entry { return b.Fixed },
		count: func(b *plan.Board) int { return len(b.Fixed) },
		empty: "No open item matches a fixed one", advice: "Closed items are compared too, once a sync ({R}) has fetched them.",
	},
	{
		name: "Decided", pairs: decided, count: Decided,
		empty: "Nothing has been decided", advice: "In the queue ({]}), {a} accepts a pair and {n} rejects it.",
	},
}

// Decided counts the pairs on which a decision stands.
func Decided(b *plan.Board) int {
	r := b.Clusters.Rulings
	return len(r.Accepts) + len(r.Rejects) + len(r.Skips)
}

// liveClusters are those in which an item could still close.
func liveClusters(b *plan.Board) []*cluster.Cluster {
	return slices.DeleteFunc(b.OpenClusters(), func(c *cluster.Cluster) bool {
		return !slices.ContainsFunc(c.Members, func(n int) bool { return n != c.Canonical && b.Facts.Item(n).IsOpen() })
	})
}

// members lists each member against its canonical, the largest cluster first.
func members(b *plan.Board) []plan.Entry {
	clusters := liveClusters(b)
	slices.SortStableFunc(clusters, func(x, y *cluster.Cluster) int { return len(y.Members) - len(x.Members) })
	var entries []plan.Entry
	for _, c := range clusters {
		for _, open := range []bool{true, false} {
			for _, member := range c.Members {
				if member != c.Canonical && b.Facts.Item(member).IsOpen() == open {
					entries = append(entries, entry(b, triage.Pair{Number: member, Target: c.Canonical}))
				}
			}
		}
	}
	return entries
}

// decided lists the standing decisions, the latest first.
func decided(b *plan.Board) []plan.Entry {
	r := b.Clusters.Rulings
	all := slices.Concat(r.Accepts, r.Rejects, r.Skips)
	slices.SortFunc(all, func(x, y triage.Decision) int { return cmp.Compare(y.Seq, x.Seq) })
	var entries []plan.Entry
	for _, d := range all {
		if b.Facts.Item(d.Number) != nil && b.Facts.Item(d.Target) != nil {
			entries = append(entries, entry(b, d.Pair))
		}
	}
	return entries
}

// entry describes a pair as the queue would.
func entry(b *plan.Board, p triage.Pair) plan.Entry {
	row, _ := b.Row(p.Number)
	e := plan.Entry{Pair: p, Finding: b.Evidence.Between(p), Blocked: b.Guardrail(p), Proposed: row.Review == triage.Unreviewed && row.Canonical == p.Target}
	if e.Finding != nil {
		e.Likelihood = e.Finding.Likelihood
	}
	return e
}
