package decide

import (
	"fmt"
	"slices"

	"dupcanon/pipeline/review"
	"dupcanon/triage"
	"dupcanon/triage/cluster"
	"dupcanon/triage/text"
	"dupcanon/tui/internal/desk"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/ui"
)

// ClusterOf returns the cluster that a pair is in or would join, or nil.
func ClusterOf(d *desk.Desk, p triage.Pair) *cluster.Cluster {
	if c := d.Board.Clusters.Of(p.Target); c != nil {
		return c
	}
	return d.Board.Clusters.Of(p.Number)
}

// Tree draws the pair's cluster in at most that many lines, with the pair's
// item among them.
func Tree(d *desk.Desk, p triage.Pair, most int) []draw.Line {
	c := ClusterOf(d, p)
	if c == nil {
		return []draw.Line{draw.Text(draw.Faint, "Neither is in a cluster yet.")}
	}
	entry := func(lead draw.Line, number int) draw.Line {
		style := draw.Faint
		if number == p.Number || number == p.Target {
			style = draw.Plain
		}
		return draw.Join(lead, draw.Textf(style, " #%d %s", number, d.Item(number).Title))
	}
	members := slices.DeleteFunc(slices.Clone(c.Members), func(n int) bool { return n == c.Canonical })
	hidden := 0
	if room := max(most-2, 1); len(members) > room+1 {
		from := min(max(slices.Index(members, p.Number)-room/2, 0), len(members)-room)
		members, hidden = members[from:from+room], len(members)-room
	}
	lines := []draw.Line{entry(draw.Text(draw.Good, "◆"), c.Canonical)}
	for i, member := range members {
		branch := "├"
		if i == len(members)-1 && hidden == 0 {
			branch = "└"
		}
		row, _ := d.Board.Row(member)
		lines = append(lines, entry(draw.Join(draw.Text(draw.Faint, branch+" "), RowMark(row)), member))
	}
	if hidden > 0 {
		lines = append(lines, draw.Textf(draw.Faint, "└ and %d more", hidden))
	}
	return lines
}

// RowMark is the sign of what the plan does with an item.
func RowMark(row triage.Row) draw.Line {
	switch {
	case row.Review == triage.Accepted:
		return Mark(triage.Accept)
	case row.Review == triage.Unreviewed:
		return draw.Text(draw.Accent, "●")
	case row.SkipReason == triage.SkipReviewerSkipped:
		return Mark(triage.Skip)
	case row.SkipReason == triage.SkipNotOpen || row.SkipReason == "":
		return draw.Text(draw.Faint, "-")
	case row.SkipReason.AcceptLifts():
		return draw.Text(draw.Faint, "○")
	default:
		return draw.Text(draw.Warn, "!")
	}
}

// Marks explains the signs of pairs.
func Marks() draw.Line {
	return draw.Text(draw.Faint, "● proposed  ○ to decide  ! blocked  ✓ accepted  ✗ rejected  ~ skipped  "+disputeMark+" disputed  + holds more detail")
}

func (p *Panel) clusterKey() ui.Binding {
	key := ui.Binding{Keys: "A", Help: "accept the whole cluster"}
	c := p.desk.Board.Clusters.Of(p.pair.Number)
	if c == nil || c != p.desk.Board.Clusters.Of(p.pair.Target) {
		key.Disabled = "These two are not in one cluster; press a to accept the pair."
		return key
	}
	if len(c.Members) > 2 {
		key.Hint = "cluster"
	}
	key.Run = func() { p.offerCluster(c) }
	return key
}

// offerCluster lists the members that no reviewer has settled, and accepts those.
func (p *Panel) offerCluster(c *cluster.Cluster) {
	d := p.desk
	req := review.Request{Action: triage.Accept, Via: triage.ViaCluster}
	canonical := d.Item(c.Canonical)
	lines := []draw.Line{draw.Join(draw.Text(draw.Good, "◆ "), draw.Textf(draw.Bold, "#%d %s", c.Canonical, canonical.Title))}
	for _, e := range d.Board.Queue {
		if e.Target != c.Canonical || d.Board.Clusters.Of(e.Number) != c {
			continue
		}
		req.Choices = append(req.Choices, review.Choice{Item: d.Item(e.Number), Target: canonical})
		row, _ := d.Board.Row(e.Number)
		lines = append(lines, draw.Join(RowMark(row), draw.Textf(draw.Plain, " #%d %s", e.Number, d.Item(e.Number).Title)))
		if e.Blocked != "" {
			lines = append(lines, draw.Textf(draw.Warn, "  stays open: %s", e.Blocked.Explain()))
		}
	}
	if len(req.Choices) == 0 {
		d.Host.Say(draw.Warn, "Every open member of this cluster has been decided.")
		return
	}
	lines = append(lines, nil, draw.Text(draw.Faint, "One undo takes all of them back."))
	d.Host.Open(&ui.Sheet{
		Host:  d.Host,
		Title: fmt.Sprintf("Accept %s into #%d?", text.Count(len(req.Choices), "duplicate"), c.Canonical),
		Text:  func(width int) []draw.Line { return draw.Hanging(lines, width) },
		Actions: []ui.Binding{{Keys: "enter", Hint: "accept them", Run: func() {
			d.Host.Close()
			p.store(req)
		}}},
	})
}
