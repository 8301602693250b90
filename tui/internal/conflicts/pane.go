// Package conflicts is the pane in which a reviewer resolves contradictions: the
// two texts side by side with the disagreement marked, and the rulings on them.
package conflicts

import (
	"context"
	"fmt"
	"slices"

	"dupcanon/pipeline/review"
	"dupcanon/triage"
	"dupcanon/triage/plan"
	"dupcanon/tui/internal/desk"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/pair"
	"dupcanon/tui/internal/ui"
)

type pane struct {
	*desk.Desk
	view   pair.View
	split  ui.Split
	cursor ui.List

	// rows are the conflicts of board, the pending ones first.
	board   *plan.Board
	rows    []*triage.Conflict
	pending int
	// selected is the ID of the one in view.
	selected string
}

// New returns the pane.
func New(d *desk.Desk) ui.Pane {
	p := &pane{Desk: d, view: pair.View{Host: d.Host, Now: d.Env.Now, Contrast: true}}
	p.cursor.Moved = func() { p.choose(p.rows[p.cursor.Cursor]) }
	return p
}

func (p *pane) choose(c *triage.Conflict) { p.selected, p.Selection = c.ID, c.Pair }

// Show follows the selection, if that is a contradiction.
func (p *pane) Show() {
	if c := p.Board.Clusters.Rulings.Conflict(p.Selection); c != nil {
		p.selected = c.ID
	}
}

func (p *pane) Sync(draw.Size) {
	if p.board != p.Board {
		isPending := func(c *triage.Conflict) bool { return c.Status() == triage.ConflictPending }
		all := p.Board.Clusters.Rulings.Conflicts
		p.board, p.rows = p.Board, slices.DeleteFunc(slices.Clone(all), func(c *triage.Conflict) bool { return !isPending(c) })
		p.pending = len(p.rows)
		p.rows = append(p.rows, slices.DeleteFunc(slices.Clone(all), isPending)...)
	}
	if p.cursor.Len = len(p.rows); len(p.rows) == 0 {
		return
	}
	if at := slices.IndexFunc(p.rows, func(c *triage.Conflict) bool { return c.ID == p.selected }); at >= 0 {
		p.cursor.Cursor = at
	}
	p.cursor.Cursor = min(p.cursor.Cursor, len(p.rows)-1)
	c := p.current()
	p.selected = c.ID
	p.view.Load, p.view.Index, p.view.Maintainers = p.Session.Items, p.Index, p.Board.Facts.Maintainers
	p.view.Show(p.Item(c.Number), p.Item(c.Target))
}

func (p *pane) current() *triage.Conflict { return p.rows[p.cursor.Cursor] }

func (p *pane) Keys() []ui.Binding {
	if len(p.rows) == 0 {
		return nil
	}
	c := p.current()
	var reopen []ui.Binding
	if ruled := p.ruled(); ruled != nil {
		reopen = []ui.Binding{{Keys: "z", Help: "take the ruling back", Hint: "reopen", Run: func() {
			p.choose(ruled)
			p.resolve(review.Resolve{Conflict: ruled.ID, Ruling: triage.Reopen})
		}}}
	}
	ask := func(label string, ruling triage.Ruling, kept int) func() {
		return func() { p.ask(label, review.Resolve{Conflict: c.ID, Ruling: ruling, Kept: kept}) }
	}
	return slices.Concat([]ui.Binding{
		{Keys: "<", Help: "keep the first", Hint: "keep first", Run: ask(fmt.Sprintf("Keep #%d.", c.Number), triage.KeepOne, c.Number)},
		{Keys: ">", Help: "keep the second", Hint: "keep second", Run: ask(fmt.Sprintf("Keep #%d.", c.Target), triage.KeepOne, c.Target)},
		{Keys: "=", Help: "keep both, apart for good", Hint: "keep both", Run: ask("Keep both.", triage.KeepBoth, 0)},
		{Keys: "i", Help: "ignore: no contradiction", Hint: "ignore", Run: ask("Ignore.", triage.Ignore, 0)},
	}, reopen, p.cursor.Keys("contradiction"), p.LinkKeys(c.Pair), p.view.Keys(), []ui.Binding{p.split.Key()})
}

// ruled is the one in view if it has a ruling, or else the user's latest.
func (p *pane) ruled() (latest *triage.Conflict) {
	if p.cursor.Cursor >= p.pending {
		return p.current()
	}
	for _, c := range p.rows[p.pending:] {
		if r := c.Standing(); r.By == p.Env.User && (latest == nil || r.At.After(latest.Standing().At)) {
			latest = c
		}
	}
	return latest
}

func (p *pane) ask(label string, req review.Resolve) {
	if _, _, ok := p.view.Seen(); !ok {
		p.Host.Say(draw.Warn, "That key came before the texts were on the screen, so it decided nothing.")
		return
	}
	p.Host.Open(&ui.Prompt{Host: p.Host, Label: label + " Note:", Example: "why, if you like", Input: ui.NewInput(""), Submit: func(note string) {
		req.Note = note
		p.resolve(req)
	}})
}

func (p *pane) resolve(req review.Resolve) {
	session := p.Session
	ui.Write(p.Host, func(ctx context.Context) (review.Outcome, error) { return session.Resolve(ctx, req) }, func(outcome review.Outcome, err error) {
		if !p.Report(outcome, err) {
			p.Reload()
			return
		}
		// On to the next that is pending. After the last, its ruling stays in view.
		if at := p.cursor.Cursor; req.Ruling != triage.Reopen && p.selected == req.Conflict && at < p.pending && p.pending > 1 {
			p.choose(p.rows[(at+1)%p.pending])
		}
	})
}

func (p *pane) Caption(width int) draw.Line {
	if len(p.rows) == 0 {
		return nil
	}
	place := draw.Textf(draw.Plain, "%d/%d", p.cursor.Cursor+1, len(p.rows))
	return draw.First(width, draw.Dotted(place, draw.Textf(draw.Faint, "%d pending", p.pending)), place)
}

func (p *pane) View(size draw.Size) []draw.Line {
	if vacant := p.Vacant(size); vacant != nil {
		return vacant
	}
	if len(p.rows) == 0 {
		return ui.Empty(size, "No "+p.Scope.Type.Plural()+" contradict each other", ui.Advice(draw.Plain,
			"Two that say the same but for a number, a version or a negation appear here, as do those that a model finds. {t} turns to the next type."))
	}
	return p.split.View(size, len(p.rows), p.listView, p.detail)
}

func (p *pane) listView(size draw.Size, sidebar bool) []draw.Line {
	var rows []draw.Line
	if sidebar {
		rows = append(rows, draw.Rule(draw.Text(draw.Bold, "Contradictions"), size.Width))
		size.Height--
	}
	return append(rows, p.cursor.View(size, func(i, _ int, _ bool) ui.Row {
		c := p.rows[i]
		mark, _ := status(c)
		title := draw.Join(mark, draw.Textf(draw.Faint, " #%d #%d ", c.Number, c.Target), draw.Text(draw.Plain, p.Item(c.Number).Title))
		if sidebar {
			return ui.Row{Lines: []draw.Line{title, draw.Text(draw.Faint, "  "+c.Description)}}
		}
		return ui.Row{Lines: []draw.Line{draw.Dotted(title, draw.Text(draw.Faint, c.Description))}}
	})...)
}

func status(c *triage.Conflict) (mark, word draw.Line) {
	sign, style := "≠", draw.Warn
	switch c.Status() {
	case triage.ConflictResolved:
		sign, style = "✓", draw.Good
	case triage.ConflictIgnored:
		sign, style = "-", draw.Faint
	}
	return draw.Text(style, sign), draw.Text(style|draw.Bold, string(c.Status()))
}

func (p *pane) detail(size draw.Size) []draw.Line {
	c := p.current()
	for i, number := range [2]int{c.Number, c.Target} {
		switch ruling := c.Standing(); {
		case ruling.Kept == number || ruling.Ruling == triage.KeepBoth:
			p.view.Labels[i] = draw.Text(draw.Good, "kept")
		case p.Board.Clusters.Rulings.Archived(number):
			p.view.Labels[i] = draw.Text(draw.Faint, "archived")
		default:
			p.view.Labels[i] = ui.Advice(draw.Faint, "{"+"<>"[i:i+1]+"} keeps it")
		}
	}
	mark, word := status(c)
	lines := []draw.Line{draw.Join(mark, draw.Text(draw.Plain, " "+c.Description))}
	for _, r := range slices.Backward(c.History) {
		lines = append(lines, draw.Text(draw.Faint, "• "+review.DescribeRuling(r)))
	}
	most := draw.Size{Width: size.Width - 2, Height: size.Height * 3 / 10}
	if most.Height <= 0 {
		return p.view.View(size)
	}
	record := draw.Clip(draw.Hanging(lines, most.Width), most)
	rows := p.view.View(draw.Size{Width: size.Width, Height: size.Height - len(record) - 1})
	rule := draw.RuleUnder(rows[len(rows)-1], draw.Dotted(word, draw.Text(draw.Faint, c.ID)), nil, size.Width)
	return slices.Concat(rows, []draw.Line{rule}, draw.Indent(record, 1))
}
