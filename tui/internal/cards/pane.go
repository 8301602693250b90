// Package cards is the Intent pane: the intent cards of the selected pair, side by
// side and field by field.
package cards

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/triage"
	"dupcanon/triage/intent"
	"dupcanon/triage/plan"
	"dupcanon/triage/text"
	"dupcanon/tui/internal/desk"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/ui"
)

type pane struct {
	*desk.Desk
	scroll ui.Scroll

	// asked is what cards is, or is about to be, the answer to.
	asked  question
	loaded bool
	cards  [2]intent.Record
	// making holds the items whose cards are being made.
	making map[int]bool
}

type question struct {
	pair    triage.Pair
	reloads int
}

// New returns the pane.
func New(d *desk.Desk) ui.Pane { return &pane{Desk: d, making: make(map[int]bool)} }

func (p *pane) Show() {}

func (p *pane) selected() bool { return p.Item(p.Selection.Number) != nil }

func (p *pane) Sync(draw.Size) {
	if !p.selected() && len(p.Board.Queue) > 0 {
		p.Selection = p.Board.Queue[0].Pair
	}
	q := question{p.Selection, p.Reloads}
	if q == p.asked || !p.selected() {
		return
	}
	if q.pair != p.asked.pair {
		p.loaded, p.scroll = false, ui.Scroll{}
	}
	p.asked = q
	session := p.Session
	ui.Do(p.Host, func(ctx context.Context) ([2]intent.Record, error) { return session.Cards(ctx, q.pair) },
		func(cards [2]intent.Record, err error) {
			if err != nil {
				p.Host.Fail(err)
			} else if q == p.asked {
				p.loaded, p.cards = true, cards
			}
		})
}

// wanted lists the items in view that lack the best card that can be had.
func (p *pane) wanted() []int {
	var numbers []int
	for _, r := range p.cards {
		lacking := r.Status != intent.Fresh || (r.Extractor.IsLocal() && p.Env.Generator != nil)
		if p.loaded && lacking && p.Item(r.Number) != nil && !p.making[r.Number] {
			numbers = append(numbers, r.Number)
		}
	}
	return numbers
}

// makeCards runs beside the pipeline, so that it neither waits for a long job nor
// withdraws one that is on offer.
func (p *pane) makeCards() {
	numbers, env, opts := p.wanted(), *p.Env, p.Work.Options
	scope := triage.Scope{Type: p.Scope.Type, Source: triage.SourceIntent}
	env.Progress = nil
	for _, number := range numbers {
		p.making[number] = true
	}
	ui.DoLong(p.Host, func(ctx context.Context) (pipeline.Report, error) {
		analysis, err := analyze.New(ctx, &env, scope, opts)
		if err != nil {
			return pipeline.Report{}, err
		}
		return analysis.Cards(ctx, numbers...)
	}, func(report pipeline.Report, err error) {
		for _, number := range numbers {
			delete(p.making, number)
		}
		switch {
		case err != nil:
			p.Host.Fail(err)
		case report.FirstFailure != "":
			p.Host.Fail(errors.New("no card for " + report.FirstFailure))
		case report.Status == pipeline.StatusCapped:
			p.Host.Say(draw.Warn, "The cap on model calls, --max-calls, was reached.")
		case p.Scope.Source == triage.SourceIntent:
			p.Host.Advise(draw.Good, "The cards are made. {R} compares them with the others.")
		}
		p.Reload()
	})
}

func (p *pane) Keys() []ui.Binding {
	if !p.selected() {
		return nil
	}
	produce := ui.Binding{Keys: "m", Help: "make the missing cards", Hint: "make cards", Run: p.makeCards}
	if len(p.wanted()) == 0 {
		produce.Disabled = "No card is missing."
	}
	queue := p.Board.Queue
	at := slices.IndexFunc(queue, func(e plan.Entry) bool { return e.Key() == p.Selection.Key() })
	step := func(keys, which string, to int) ui.Binding {
		if to < 0 || to >= len(queue) {
			return ui.Binding{Keys: keys, Help: which + " pair in the queue", Disabled: "There is no " + which + " pair."}
		}
		return ui.Binding{Keys: keys, Help: which + " pair in the queue", Hint: which, Run: func() { p.Selection = queue[to].Pair }}
	}
	read := ui.Binding{Keys: "enter", Help: "read the texts, and decide", Hint: "read and decide", Run: func() {
		if p.Pane = desk.ClustersPane; at < 0 {
			p.Pane = desk.CandidatesPane
		}
	}}
	// The same keys scroll a pair's texts.
	scroll := p.scroll.Keys()
	scroll[0].Keys, scroll[0].Hint, scroll[1].Keys = "space "+scroll[0].Keys, "scroll", "b "+scroll[1].Keys
	return slices.Concat([]ui.Binding{
		produce, read, step("j down", "next", at+1), step("k up", "previous", at-1),
		{Keys: "J", Run: func() { p.scroll.By(1) }},
		{Keys: "K", Run: func() { p.scroll.By(-1) }},
	}, scroll)
}

func (p *pane) Caption(int) draw.Line {
	return draw.Textf(draw.Faint, "source: %s", p.Scope.Source)
}

func (p *pane) View(size draw.Size) []draw.Line {
	if vacant := p.Vacant(size); vacant != nil {
		return vacant
	}
	if !p.selected() {
		return ui.Empty(size, "No item is selected", ui.Advice(draw.Plain, "{#} goes to one by its number."))
	}
	if !p.loaded {
		return nil
	}
	rows := beside(size.Width, func(side, width int) []draw.Line { return p.head(p.cards[side], width) })
	if offer := p.offer(); offer != nil {
		rows = append(rows, draw.Indent(offer.Wrap(size.Width-2, 0), 1)...)
	}
	rows = append(rows, p.scroll.View(fieldRows(p.cards, size.Width), draw.Size{Width: size.Width, Height: size.Height - len(rows)})...)
	return draw.On(rows, &draw.Zone{Wheel: func(down int) { p.scroll.By(ui.WheelRows * down) }})
}

// offer says what the key would do, and above all whether it would cost anything.
func (p *pane) offer() draw.Line {
	wanted := len(p.wanted())
	switch {
	case wanted == 0:
		return nil
	case p.Env.Generator == nil:
		return ui.Advice(draw.Accent, fmt.Sprintf("{m} makes %s with the local extractor.", text.Count(wanted, "card")))
	default:
		model := p.Env.Generator.Info()
		return draw.Join(ui.Advice(draw.Accent, "{m} sends "), draw.Textf(draw.Accent, "%s to %s at %s, one call for each card.", text.Count(wanted, p.Noun()), model.Model, model.Host))
	}
}

func (p *pane) head(r intent.Record, width int) []draw.Line {
	it := p.Item(r.Number)
	if it == nil {
		return nil
	}
	rows := []draw.Line{draw.Join(draw.Textf(draw.Accent, "#%d ", it.Number), draw.Text(draw.Bold, it.Title)).Cut(width)}
	return append(rows, draw.Clip(p.standing(r, it).Wrap(width, 0), draw.Size{Width: width, Height: 3})...)
}

func (p *pane) standing(r intent.Record, it *triage.Item) draw.Line {
	switch {
	case p.making[r.Number]:
		return draw.Text(draw.Accent, "making the card…")
	case r.Status == intent.Missing:
		return draw.Text(draw.Warn, "no card yet")
	case r.Status == intent.Failed:
		return draw.Text(draw.Bad, "failed: "+r.Error)
	}
	state := draw.Text(draw.Good, "fresh")
	switch {
	case r.Status == intent.Fresh:
	case r.ContentHash != it.ContentHash:
		state = draw.Text(draw.Warn, "stale: edited since")
	case r.HeadCommit != it.HeadCommit:
		state = draw.Text(draw.Warn, "stale: pushed to since")
	default:
		state = draw.Text(draw.Warn, "stale")
	}
	var lacking draw.Line
	if r.Insufficient {
		lacking = draw.Text(draw.Warn, "insufficient context")
	}
	by := r.Extractor.Model
	if r.Extractor.IsLocal() {
		by = "local, infers nothing"
	}
	return draw.Dotted(state, lacking, draw.Text(draw.Faint, by), draw.Text(draw.Faint, ui.Percent(r.Card.Confidence)))
}
