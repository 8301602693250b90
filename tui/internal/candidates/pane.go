// Package candidates is the pane that shows all that retrieval found for the
// selected item, so that a reviewer can accept what the judge missed.
package candidates

import (
	"context"
	"fmt"
	"slices"

	"dupcanon/pipeline/review"
	"dupcanon/triage"
	"dupcanon/tui/internal/decide"
	"dupcanon/tui/internal/desk"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/ui"
)

type pane struct {
	*desk.Desk
	panel  *decide.Panel
	split  ui.Split
	cursor ui.List

	// asked is what found is, or is about to be, the answer to.
	asked  question
	loaded bool
	found  review.Candidates
	rows   []triage.Candidate
}

type question struct{ number, reloads int }

// New returns the pane.
func New(d *desk.Desk) ui.Pane {
	p := &pane{Desk: d, split: ui.Split{MinRows: 5}}
	p.panel = decide.New(d, func() { p.cursor.Select(p.cursor.Cursor + 1) })
	p.cursor.Moved = func() { d.Selection.Target = p.rows[p.cursor.Cursor].Number }
	return p
}

func (p *pane) Show() {}

func (p *pane) Sync(draw.Size) {
	number := p.Selection.Number
	if p.Item(number) == nil {
		p.rows, p.cursor.Len = nil, 0
		return
	}
	if number != p.asked.number {
		p.loaded, p.found, p.rows = false, review.Candidates{}, nil
	}
	if q := (question{number, p.Reloads}); q != p.asked {
		p.load(q)
	}
	if p.Selection.Target == 0 && len(p.rows) > 0 {
		p.Selection.Target = p.rows[0].Number
	}
	target := p.Selection.Target
	if p.Item(target) == nil {
		p.rows, p.cursor.Len = nil, 0
		return
	}
	at := slices.IndexFunc(p.rows, func(c triage.Candidate) bool { return c.Number == target })
	if at < 0 {
		// The pair came from a cluster, a link, or the other item's set.
		at, p.rows = 0, slices.Insert(p.rows, 0, triage.Candidate{Number: target})
	}
	p.cursor.Len, p.cursor.Cursor = len(p.rows), at
	p.panel.Verdict = nil
	if verdict, ok := p.found.Verdicts[target]; ok {
		p.panel.Verdict = &verdict
	}
	p.panel.Show(p.Selection, triage.Pair{Number: number, Target: p.rows[min(at+1, len(p.rows)-1)].Number})
}

func (p *pane) load(q question) {
	p.asked = q
	session := p.Session
	ui.Do(p.Host, func(ctx context.Context) (review.Candidates, error) { return session.Candidates(ctx, q.number) },
		func(found review.Candidates, err error) {
			if err != nil {
				p.Host.Fail(err)
			} else if q == p.asked {
				p.loaded, p.found = true, found
				p.rows = slices.DeleteFunc(slices.Concat(found.Set.Candidates, found.Set.History),
					func(c triage.Candidate) bool { return p.Item(c.Number) == nil })
			}
		})
}

func (p *pane) Keys() []ui.Binding {
	if len(p.rows) == 0 {
		return nil
	}
	return slices.Concat(p.panel.Keys(), p.cursor.Keys("candidate"), []ui.Binding{
		{Keys: "i", Help: "the other one's candidates", Hint: "invert", Run: func() { p.Selection = p.Selection.Reversed() }},
		p.split.Key(),
	})
}

func (p *pane) Caption(width int) draw.Line {
	if len(p.rows) == 0 {
		return nil
	}
	short := draw.Textf(draw.Plain, "%d/%d for #%d", p.cursor.Cursor+1, len(p.rows), p.Selection.Number)
	if p.found.Stale {
		short = draw.Dotted(short, draw.Text(draw.Warn, "stale"))
	}
	return draw.First(width, draw.Dotted(short, draw.Text(draw.Faint, string(p.found.Set.Recipe.Retrieval))), short)
}

func (p *pane) View(size draw.Size) []draw.Line {
	if vacant := p.Vacant(size); vacant != nil {
		return vacant
	}
	say := func(sentence string) draw.Line { return ui.Advice(draw.Plain, sentence) }
	switch it := p.Item(p.Selection.Number); {
	case len(p.rows) > 0:
		return p.split.View(size, max(len(p.rows), p.split.MinRows), p.listView, p.panel.View)
	case it == nil:
		return ui.Empty(size, "No item is selected", say("{#} goes to one by its number."))
	case !p.loaded:
		return nil
	default:
		return ui.Empty(size, fmt.Sprintf("#%d has no candidates", it.Number), draw.Text(draw.Faint, it.Title), nil,
			say("Open items get theirs from the pipeline ({R}). {L} links two items by number."))
	}
}

func (p *pane) listView(size draw.Size, sidebar bool) []draw.Line {
	var rows []draw.Line
	if sidebar {
		rows = append(rows, draw.Rule(draw.Textf(draw.Bold, "Candidates for #%d", p.Selection.Number), size.Width))
		size.Height--
	}
	return append(rows, p.cursor.View(size, func(i, _ int, _ bool) ui.Row { return p.row(p.rows[i], sidebar) })...)
}

func (p *pane) row(c triage.Candidate, sidebar bool) ui.Row {
	it, pair := p.Item(c.Number), triage.Pair{Number: p.Selection.Number, Target: c.Number}
	mark := draw.Text(draw.Faint, "○")
	if decided := decide.PairMark(p.Board, pair); decided != nil {
		mark = decided
	}
	verdict, judged := p.found.Verdicts[c.Number]
	if f := p.Board.Evidence.Between(pair); f != nil {
		verdict, judged = f.Verdict, true
	}
	said := draw.Text(draw.Faint, "not judged")
	if judged {
		style := draw.Faint
		if verdict.Relation.IsDuplicate() {
			style = draw.Good
		}
		said = draw.Textf(style, "%s %s", verdict.RelationOf(pair.Number), ui.Percent(verdict.Confidence))
	}
	var score, state draw.Line
	if c.Score != 0 {
		score = draw.Textf(draw.Faint, "score %.2f", c.Score)
	}
	if !it.IsOpen() {
		state = draw.Textf(draw.Warn, "(%s) ", it.State)
	}
	title := draw.Join(draw.Textf(draw.Faint, "#%d ", it.Number), state, draw.Text(draw.Plain, it.Title))
	if sidebar {
		return ui.Row{Lines: []draw.Line{draw.Join(mark, draw.Space(1), title), draw.Join(draw.Space(2), draw.Dotted(said, score))}}
	}
	return ui.Row{Lines: []draw.Line{draw.Join(mark, draw.Space(1), score.Fit(11), said.Fit(18), title)}}
}
