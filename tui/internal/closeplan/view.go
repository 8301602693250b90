package closeplan

import (
	"fmt"
	"slices"

	"dupcanon/triage/text"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/ui"
)

func (p *pane) Caption(int) draw.Line {
	if p.standing.board == nil {
		return nil
	}
	return draw.Text(draw.Plain, text.Count(p.standing.whole.Closes, "close"))
}

func (p *pane) View(size draw.Size) []draw.Line {
	if vacant := p.Vacant(size); vacant != nil {
		return vacant
	}
	selected, ok := p.selected()
	if !ok {
		return ui.Empty(size, "The plan is empty", ui.Advice(draw.Plain, "Accept pairs with {a} in the first pane ({1}), and they appear here to be signed."))
	}
	text := draw.Size{Width: size.Width - 2, Height: size.Height / 3}
	top := append([]draw.Line{draw.Rule(draw.Text(draw.Bold, "Review, sign, apply"), size.Width)}, draw.Indent(draw.Clip(p.steps(text.Width), text), 1)...)
	text.Height = 2
	detail := draw.Clip(draw.Text(draw.Plain, selected.detail).Wrap(text.Width, 0), text)
	bottom := append([]draw.Line{draw.Rule(draw.Textf(draw.Bold, "%s#%d", selected.about, selected.Number), size.Width)}, draw.Indent(detail, 1)...)
	list := p.cursor.View(draw.Size{Width: size.Width, Height: size.Height - len(top) - len(bottom) - 1}, p.row)
	return slices.Concat(top, []draw.Line{draw.Rule(nil, size.Width)}, list, bottom)
}

// steps say how far the plan has come, and what is next.
func (p *pane) steps(width int) []draw.Line {
	if p.standing.board == nil {
		return make([]draw.Line, 3)
	}
	const nameWidth = 8
	var rows []draw.Line
	for _, step := range []struct {
		name string
		text draw.Line
	}{{"Review", p.reviewStep()}, {"Sign", p.signStep()}, {"Apply", p.applyStep()}} {
		rows = append(rows, draw.Join(draw.Text(draw.Bold, step.name).Fit(nameWidth), step.text).Wrap(width, nameWidth)...)
	}
	return rows
}

func (p *pane) reviewStep() draw.Line {
	whole := p.standing.whole
	if whole.Closes == 0 {
		return ui.Advice(draw.Plain, "Nothing is to be closed. Accept pairs in the first pane ({1}).")
	}
	return draw.Textf(draw.Plain, "To close: %s.", whole.Breakdown())
}

func (p *pane) signStep() draw.Line {
	var line draw.Line
	if s := p.standing.signed; s != nil && s.Left > 0 {
		line = draw.Textf(draw.Good, "✓ Signed by %s, %s, as run %s. ", s.By, ui.Ago(p.Env.Now(), s.At), s.Run.ID)
		if changes := len(p.changes()); changes > 0 {
			return draw.Join(line, ui.Advice(draw.Warn, text.Count(changes, "close")+" changed since: press {s} to sign again."))
		}
		return line
	}
	switch covered := p.covered(); {
	case p.standing.whole.Closes == 0:
		return draw.Text(draw.Faint, "Nothing to sign.")
	case covered.Blocked != "":
		return draw.Text(draw.Warn, p.whyNotSign())
	case p.leavesOut():
		return ui.Advice(draw.Plain, fmt.Sprintf("Press {s} to sign the %d accepted. %s", covered.Closes, p.leftOut()))
	default:
		return ui.Advice(draw.Plain, "Press {s} to sign "+text.Count(covered.Closes, "close")+".")
	}
}

func (p *pane) leftOut() string {
	if p.standing.whole.Blocked == "" {
		return fmt.Sprintf("You left out the %d unreviewed.", p.standing.whole.Unreviewed)
	}
	return fmt.Sprintf("The %d unreviewed must wait for review, or for the gate ({B}).", p.standing.whole.Unreviewed)
}

func (p *pane) applyStep() draw.Line {
	switch s := p.standing.signed; {
	case p.live.running:
		return draw.Textf(draw.Accent, "%s %d of %d…", p.live.heading, len(p.live.list()), p.live.total)
	case s == nil:
		return draw.Text(draw.Faint, "Nothing reaches GitHub before a signed plan is applied.")
	case s.Left > 0:
		return ui.Advice(draw.Plain, fmt.Sprintf("Press {a} to close %s on GitHub. It asks first.", text.Count(s.Left, p.Noun())))
	default:
		return draw.Textf(draw.Good, "✓ Run %s was applied %s.", s.Run.ID, ui.Ago(p.Env.Now(), s.Applied))
	}
}

func (p *pane) row(i, width int, topmost bool) ui.Row {
	r := p.rows[i]
	item := draw.Join(draw.Space(1), r.mark, draw.Textf(draw.Faint, " #%d ", r.Number), draw.Text(draw.Plain, p.Item(r.Number).Title))
	rest := draw.Textf(draw.Faint, " → #%d %s", r.Target, p.Item(r.Target).Title)
	split := width * 11 / 20
	if r.note != "" {
		rest = draw.Join(draw.Textf(draw.Faint, " → #%d ", r.Target), draw.Text(draw.Accent, r.note))
		split = max(min(split, width-rest.Width()), width/3)
	}
	made := ui.Row{Lines: []draw.Line{draw.Join(item.Fit(split), rest)}}
	if topmost || p.rows[i-1].group != r.group {
		count := draw.Textf(draw.Faint, " (%d)", r.size)
		made.Heading = draw.Join(draw.Text(draw.Bold, r.group).Cut(width-count.Width()), count)
	}
	return made
}
