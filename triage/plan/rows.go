package plan

import (
	"slices"

	"dupcanon/triage"
	"dupcanon/triage/cluster"
	"dupcanon/triage/judge"
)

// reviews indexes the decisions that bear on single rows.
type reviews struct {
	// accepts holds, for each item, the fresh accepts that tie it to another
	// member of its cluster, oldest first.
	accepts map[int][]triage.Decision
	// skippedAt is the Seq of the latest skip that holds an item back.
	skippedAt map[int]int64
}

func indexReviews(clusters *cluster.Partition) reviews {
	r := reviews{accepts: make(map[int][]triage.Decision), skippedAt: make(map[int]int64)}
	together := func(p triage.Pair) bool { return clusters.Canonical(p.Number) == clusters.Canonical(p.Target) }
	for _, d := range clusters.Rulings.Accepts {
		if together(d.Pair) {
			r.accepts[d.Number] = append(r.accepts[d.Number], d)
			r.accepts[d.Target] = append(r.accepts[d.Target], d)
		}
	}
	for _, d := range clusters.Rulings.Skips {
		if !together(d.Pair) {
			continue
		}
		held := d.Number
		if clusters.Canonical(held) == held {
			held = d.Target
		}
		r.skippedAt[held] = d.Seq
	}
	return r
}

// paths returns the members that a path of accepts joins to the canonical, each
// with the accept that starts its path.
func (r reviews) paths(canonical int) map[int]triage.Decision {
	if len(r.accepts[canonical]) == 0 {
		return nil
	}
	first := make(map[int]triage.Decision)
	for reached := []int{canonical}; len(reached) > 0; reached = reached[1:] {
		for _, d := range r.accepts[reached[0]] {
			next := d.Other(reached[0])
			if _, seen := first[next]; !seen && next != canonical {
				first[next] = d
				reached = append(reached, next)
			}
		}
	}
	return first
}

func (b *Board) rows() []triage.Row {
	b.settled = make(map[int]bool)
	decided := indexReviews(b.Clusters)
	var rows []triage.Row
	for _, c := range b.Clusters.Clusters {
		if b.isHistory(c) {
			continue
		}
		paths := decided.paths(c.Canonical)
		for _, member := range c.Members {
			if member != c.Canonical {
				rows = append(rows, b.row(triage.Pair{Number: member, Target: c.Canonical}, decided, paths))
			}
		}
	}
	slices.SortFunc(rows, func(x, y triage.Row) int { return x.Number - y.Number })
	return rows
}

// isHistory reports whether a cluster is only old closes into an item that has
// closed too. A long-lived repository has thousands, and they need no plan.
func (b *Board) isHistory(c *cluster.Cluster) bool {
	return !slices.ContainsFunc(c.Members, func(n int) bool { return b.Facts.Item(n).IsOpen() }) &&
		!slices.ContainsFunc(c.Links, func(l cluster.Link) bool { return l.Kind != cluster.ByClose })
}

func (b *Board) row(p triage.Pair, decided reviews, paths map[int]triage.Decision) triage.Row {
	// Only an accept that came after a skip or a reopening lifts it.
	var acceptedAt int64
	accept, onPath := paths[p.Number]
	if onPath {
		own := decided.accepts[p.Number]
		acceptedAt = own[len(own)-1].Seq
	}
	skipped := decided.skippedAt[p.Number] > acceptedAt
	reopened := b.Clusters.Rulings.ReopenedAt(p.Number) > acceptedAt
	b.settled[p.Number] = skipped || (onPath && !reopened)

	row := triage.Row{
		Number: p.Number, Canonical: p.Target, Action: triage.RowSkip, SkipReason: b.Guardrail(p),
		ItemHash: b.Facts.Item(p.Number).ContentHash, CanonicalHash: b.Facts.Item(p.Target).ContentHash,
	}
	switch {
	case row.SkipReason != "":
	case skipped:
		row.SkipReason = triage.SkipReviewerSkipped
	case reopened:
		row.SkipReason = triage.SkipReopened
	case onPath:
		row.Action, row.Review, row.Via = triage.RowClose, triage.Accepted, accept.Via
	default:
		switch f := b.DirectEvidence(p); {
		case f == nil:
			row.SkipReason = triage.SkipNoDirectEvidence
		case !f.Sound() || f.Confidence < b.Facts.Setup.Thresholds.MinClose:
			row.SkipReason = triage.SkipLowConfidence
		default:
			row.Action, row.Review = triage.RowClose, triage.Unreviewed
		}
	}
	if row.Action == triage.RowClose {
		row.ItemHead, row.CanonicalHead = b.Facts.Item(p.Number).HeadCommit, b.Facts.Item(p.Target).HeadCommit
	}
	if row.Action == triage.RowClose && !b.Facts.Scope.Type.Policy().Closes {
		// A merge can be undone at any time, so it does not wait in the queue.
		row.Action, b.settled[p.Number] = triage.RowMerge, true
	}
	return row
}

// DirectEvidence returns the most confident verdict that the pair's item adds
// nothing to its target, and that is sound but perhaps for its confidence. It
// is nil if there is none.
func (b *Board) DirectEvidence(p triage.Pair) *judge.Finding {
	var best *judge.Finding
	for _, f := range []*judge.Finding{b.Evidence.On(p), b.Evidence.On(p.Reversed())} {
		if f == nil || (f.Veto != "" && f.Veto != triage.VetoBelowMinEdge) {
			continue
		}
		relation := f.RelationOf(p.Number)
		if (relation == triage.Equivalent || relation == triage.Subset) && (best == nil || f.Confidence > best.Confidence) {
			best = f
		}
	}
	return best
}
