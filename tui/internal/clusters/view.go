package clusters

import (
	"cmp"
	"slices"

	"dupcanon/triage/plan"
	"dupcanon/tui/internal/decide"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/ui"
)

// Caption names the lists, and the place in the one in view.
func (p *pane) Caption(width int) draw.Line {
	if p.counts == nil {
		return nil
	}
	var all, one, bare, short draw.Line
	for i, l := range lists {
		tab := draw.Textf(draw.Faint, "%s %d", l.name, p.counts[i])
		if i == p.list {
			place := draw.Text(draw.Plain, " 0")
			if len(p.entries) > 0 {
				place = draw.Textf(draw.Plain, " %d/%d", p.cursor.Cursor+1, len(p.entries))
			}
			if p.Filter != "" {
				place = draw.Join(place, draw.Text(draw.Warn, " /"+p.Filter))
			}
			tab = draw.Join(draw.Text(draw.Bold|draw.Underline, l.name), place)
			bare, short = tab, draw.Join(draw.Text(draw.Bold|draw.Underline, cmp.Or(l.short, l.name)), place)
			one = draw.Join(ui.Key("[ "), tab, ui.Key(" ]")).On(&draw.Zone{Click: func() { p.turnTo(i + 1) }})
		}
		all = draw.Dotted(all, tab.On(&draw.Zone{Click: func() { p.turnTo(i) }}))
	}
	return draw.First(width, all, one, bare, short)
}

func (p *pane) View(size draw.Size) []draw.Line {
	if vacant := p.Vacant(size); vacant != nil {
		return vacant
	}
	say := func(sentence string) draw.Line { return ui.Advice(draw.Plain, sentence) }
	switch l := lists[p.list]; {
	case len(p.entries) > 0:
		rows := len(p.entries)
		if l.grouped {
			rows += p.counts[p.list]
		}
		return p.split.View(size, rows, p.listView, p.panel.View)
	case p.bodies.asking:
		return ui.Empty(size, "Searching…")
	case p.Filter != "":
		return ui.Empty(size, "No pair in this list matches "+p.Filter, say("{esc} clears the filter, and {]} turns to the next list."))
	case (p.Jobs.Running() != "" || p.Indexing) && l.ranked:
		return ui.Empty(size, "Looking for duplicates…", say("Pairs appear here as they are found."))
	case l.ranked && !p.Scope.Type.Policy().Closes:
		return ui.Empty(size, l.empty, say("{6} shows the contradictions. `dupcanon docs export` writes the canonical chunks."))
	default:
		return ui.Empty(size, l.empty, say(l.advice))
	}
}

func (p *pane) listView(size draw.Size, sidebar bool) []draw.Line {
	row := func(i, width int, topmost bool) ui.Row { return p.row(i, width, topmost, sidebar) }
	if !sidebar {
		return p.cursor.View(size, row)
	}
	var tree []draw.Line
	if c := decide.ClusterOf(p.Desk, p.current()); c != nil && !lists[p.list].grouped {
		tree = append([]draw.Line{draw.Rule(draw.Textf(draw.Bold, "Cluster of %d", len(c.Members)), size.Width)},
			draw.Indent(decide.Tree(p.Desk, p.current(), size.Height/4), 1)...)
	}
	size.Height -= len(tree) + 1
	return slices.Concat([]draw.Line{draw.Rule(draw.Text(draw.Bold, lists[p.list].name), size.Width)}, p.cursor.View(size, row), tree)
}

func (p *pane) row(i, width int, topmost, sidebar bool) ui.Row {
	e := p.entries[i]
	title := func(style draw.Style, number int) draw.Line {
		return draw.Join(draw.Textf(draw.Faint, "#%d ", number), draw.Text(style, p.Item(number).Title))
	}
	likelihood := draw.Space(5)
	if e.Likelihood > 0 {
		likelihood = draw.Textf(draw.Plain, "%4s ", ui.Percent(e.Likelihood))
	}
	lead := draw.Join(p.mark(e), likelihood)
	if p.Board.Evidence.AddsTo(e.Pair) {
		lead = draw.Join(lead, draw.Text(draw.Warn|draw.Bold, "+ "))
	}
	item := draw.Join(lead, title(draw.Plain, e.Number))
	switch {
	case lists[p.list].grouped:
		row := ui.Row{Lines: []draw.Line{draw.Join(draw.Space(2), item)}}
		if topmost || p.entries[i-1].Target != e.Target {
			row.Heading = draw.Join(draw.Text(draw.Good, "◆ "), title(draw.Bold, e.Target))
		}
		return row
	case sidebar:
		return ui.Row{Lines: []draw.Line{item, draw.Join(draw.Text(draw.Faint, "    → "), title(draw.Faint, e.Target))}}
	default:
		return ui.Row{Lines: []draw.Line{draw.Join(item.Fit(width/2-2), draw.Text(draw.Faint, " → "), title(draw.Faint, e.Target))}}
	}
}

func (p *pane) mark(e plan.Entry) draw.Line {
	switch decided := decide.PairMark(p.Board, e.Pair); {
	case decided != nil && !e.Outdated:
		return decided
	case !p.Item(e.Number).IsOpen():
		return draw.Text(draw.Faint, "-")
	case e.Blocked != "" && p.Item(e.Target).IsOpen():
		return draw.Text(draw.Warn, "!")
	case e.Proposed:
		return draw.Text(draw.Accent, "●")
	default:
		return draw.Text(draw.Faint, "○")
	}
}
