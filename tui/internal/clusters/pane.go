// Package clusters is the first pane: the review queue, the clusters, what may
// be fixed already and what has been decided, each a list of pairs.
package clusters

import (
	"slices"
	"strings"

	"dupcanon/triage"
	"dupcanon/triage/plan"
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

	list    int
	entries []plan.Entry
	// built is the board that entries and counts were made from.
	built  *plan.Board
	counts []int
	// left holds the pair at which each other list was left.
	left map[int]triage.Pair

	bodies bodySearch
	// prompt is the filter's latest.
	prompt ui.Dialog
}

// New returns the pane.
func New(d *desk.Desk) ui.Pane {
	p := &pane{Desk: d, left: make(map[int]triage.Pair)}
	p.list = max(slices.IndexFunc(lists, func(l list) bool { return l.name == d.List }), 0)
	p.panel = decide.New(d, p.moveOn)
	p.cursor.Moved = func() { d.Selection = p.current() }
	return p
}

func (p *pane) current() triage.Pair {
	if len(p.entries) == 0 {
		return triage.Pair{}
	}
	return p.entries[p.cursor.Cursor].Pair
}

func (p *pane) find(pair triage.Pair) int {
	return slices.IndexFunc(p.entries, func(e plan.Entry) bool { return e.Key() == pair.Key() })
}

// build makes the list afresh, with the cursor on the given row.
func (p *pane) build(row int) {
	f, _ := parseFilter(p.Filter, p.bodies.found)
	p.entries = f.apply(p.Board, lists[p.list].pairs(p.Board))
	if p.built != p.Board {
		p.built, p.counts = p.Board, nil
		for _, l := range lists {
			p.counts = append(p.counts, l.count(p.Board))
		}
	}
	p.cursor.Len, p.cursor.Cursor = len(p.entries), max(min(row, len(p.entries)-1), 0)
}

// point puts the cursor on a pair, which joins the list if it is not in it.
func (p *pane) point(pair triage.Pair) {
	at := p.find(pair)
	if at < 0 {
		at = p.cursor.Cursor
		p.entries = slices.Insert(p.entries, at, entry(p.Board, pair))
	} else if p.entries[at].Pair != pair {
		p.entries[at] = entry(p.Board, pair)
	}
	p.cursor.Len, p.cursor.Cursor = len(p.entries), at
}

// rerank builds a ranked list afresh, but keeps above the cursor what the
// reviewer has passed. So no pair comes twice, and better ones come next.
func (p *pane) rerank() {
	passed := make(map[triage.Pair]bool, p.cursor.Cursor)
	for _, e := range p.entries[:p.cursor.Cursor] {
		passed[e.Key()] = true
	}
	if p.build(0); len(passed) == 0 {
		return
	}
	above, below := p.entries[:0], make([]plan.Entry, 0, len(p.entries))
	for _, e := range p.entries {
		if passed[e.Key()] {
			above = append(above, e)
		} else {
			below = append(below, e)
		}
	}
	p.entries, p.cursor.Cursor = slices.Concat(above, below), len(above)
}

// refresh takes in a new board. The pair in view stays.
func (p *pane) refresh() {
	shown := p.current()
	if shown.Number == 0 || !lists[p.list].ranked {
		p.build(p.cursor.Cursor)
	} else if p.rerank(); p.find(shown) >= 0 {
		at := p.find(shown)
		e := p.entries[at]
		p.entries = slices.Insert(slices.Delete(p.entries, at, at+1), p.cursor.Cursor, e)
	}
	if shown.Number != 0 {
		p.point(shown)
	}
}

// moveOn follows the reviewer's own decision.
func (p *pane) moveOn() {
	if !lists[p.list].ranked {
		p.refresh()
		p.cursor.Select(p.cursor.Cursor + 1)
		return
	}
	decided := p.current()
	p.rerank()
	next := p.cursor.Cursor
	if next < len(p.entries) && p.entries[next].Key() == decided.Key() {
		next++ // it is disputed, so it is still in the queue
	}
	if next == len(p.entries) {
		// With nothing below, what was passed over comes up again.
		next = 0
	}
	p.Selection, p.cursor.Cursor = triage.Pair{}, 0
	p.cursor.Select(next)
}

func (p *pane) Show() {}

func (p *pane) Sync(draw.Size) {
	if p.built != p.Board {
		p.refresh()
	}
	if p.Session == nil {
		return
	}
	p.searchBodies()
	if wanted := p.Selection; wanted != p.current() && p.Item(wanted.Number) != nil && p.Item(wanted.Target) != nil {
		if lists[p.list].history && p.Item(wanted.Target).IsOpen() {
			p.list, p.List, p.cursor.Cursor = 0, lists[0].name, 0
		}
		p.build(p.cursor.Cursor)
		p.point(wanted)
	}
	if len(p.entries) == 0 {
		return
	}
	p.Selection = p.current()
	var next []triage.Pair
	for _, row := range []int{p.cursor.Cursor + 1, p.cursor.Cursor + 2, p.cursor.Cursor - 1} {
		if row >= 0 && row < len(p.entries) {
			next = append(next, p.entries[row].Pair)
		}
	}
	p.panel.Show(p.Selection, next...)
}

// restart builds the list after the reviewer has changed what it holds.
func (p *pane) restart(at triage.Pair) {
	p.build(0)
	p.Selection = triage.Pair{}
	p.cursor.Select(p.find(at))
}

func (p *pane) turnTo(list int) {
	p.left[p.list] = p.current()
	p.list = (list + len(lists)) % len(lists)
	p.List = lists[p.list].name
	p.restart(p.left[p.list])
}

func (p *pane) setFilter(text string, at triage.Pair) {
	p.Filter = strings.TrimSpace(text)
	p.restart(at)
}

func (p *pane) askFilter() {
	before, shown := p.Filter, p.current()
	p.prompt = &ui.Prompt{
		Host: p.Host, Label: "Filter", Example: filterExample, Input: ui.NewInput(before),
		Changed: func(text string) { p.setFilter(text, triage.Pair{}) },
		Cancel:  func() { p.setFilter(before, shown) },
		Submit: func(text string) {
			f, err := parseFilter(text, nil)
			if err != nil {
				p.Host.Say(draw.Warn, ui.Sentence(err.Error()))
			}
			if rest := strings.Join(f.rest, " "); f.itemType == "" || f.itemType == p.Scope.Type {
				p.setFilter(rest, p.current())
			} else {
				p.setFilter(before, shown)
				place := p.TurnTo(f.itemType)
				place.Filter, place.Selection = rest, triage.Pair{}
			}
		},
	}
	p.Host.Open(p.prompt)
}

func (p *pane) Keys() []ui.Binding {
	var keys []ui.Binding
	if len(p.entries) > 0 {
		keys = p.panel.Keys()
	}
	keys = slices.Concat(keys, p.cursor.Keys("pair"), []ui.Binding{
		{Keys: "] l right", Help: "next list", Hint: "lists", Run: func() { p.turnTo(p.list + 1) }},
		{Keys: "[ h left", Help: "previous list", Run: func() { p.turnTo(p.list - 1) }},
		{Keys: "/", Help: "filter", Hint: "filter", Run: p.askFilter},
		p.split.Key(),
	})
	if p.Filter != "" {
		keys = append(keys, ui.Binding{Keys: "esc", Help: "clear the filter", Run: func() { p.setFilter("", p.current()) }})
	}
	return keys
}
