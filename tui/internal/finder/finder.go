// Package finder is the workbench's search, over every type of item at once.
package finder

import (
	"context"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"dupcanon/pipeline/search"
	"dupcanon/triage"
	"dupcanon/triage/chunk"
	"dupcanon/triage/text"
	"dupcanon/tui/internal/desk"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/markdown"
	"dupcanon/tui/internal/pair"
	"dupcanon/tui/internal/ui"
)

const mostResults = 50

type finder struct {
	*desk.Desk
	// goTo shows an item in the panes.
	goTo   func(*triage.Item)
	input  *ui.Input
	split  ui.Split
	cursor ui.List
	scroll ui.Scroll

	// searches counts them, so that only the latest one's answer is taken.
	searches int
	// asked is the input as it was then, and about says what was searched for.
	asked, about string
	waiting      bool
	results      []search.Result
}

// Open starts a search. With a number, it is for the like of that item.
func Open(d *desk.Desk, similarTo int, goTo func(*triage.Item)) {
	f := &finder{Desk: d, goTo: goTo, input: ui.NewInput(""), split: ui.Split{MinRows: 8}}
	f.cursor.Moved = func() { f.scroll = ui.Scroll{} }
	d.Host.Open(f)
	if it := d.Item(similarTo); it != nil {
		f.findSimilar(it)
	}
}

func (f *finder) findSimilar(it *triage.Item) {
	f.input = ui.NewInput("")
	session := f.Session
	f.run(fmt.Sprintf("like %s #%d", it.Type.Policy().Noun, it.Number), func(ctx context.Context) (search.Query, error) {
		if it.Body != "" || it.Type != f.Scope.Type {
			return search.Query{SimilarTo: it}, nil
		}
		whole, err := session.Items(ctx, it.Number)
		if len(whole) == 0 {
			return search.Query{SimilarTo: it}, err
		}
		return search.Query{SimilarTo: &whole[0]}, err
	})
}

func (f *finder) run(about string, query func(context.Context) (search.Query, error)) {
	f.searches++
	f.asked, f.about, f.waiting, f.results = f.input.Value(), about, true, nil
	own := f.searches
	ui.Do(f.Host, func(ctx context.Context) (search.Results, error) {
		q, err := query(ctx)
		if err != nil {
			return search.Results{}, err
		}
		q.Limit = mostResults
		return search.Run(ctx, f.Env, q)
	}, func(found search.Results, err error) {
		if own != f.searches {
			return
		}
		f.waiting, f.results, f.cursor.Cursor, f.scroll = false, found.Results, 0, ui.Scroll{}
		if err != nil {
			f.Host.Fail(err)
		} else if found.Notice != "" {
			f.Host.Say(draw.Warn, found.Notice)
		}
	})
}

func (f *finder) Placement() ui.Placement { return ui.FullScreen }
func (f *finder) Sync(draw.Size)          { f.cursor.Len = len(f.results) }
func (f *finder) Type(key tea.KeyMsg)     { f.input.Type(key) }

func (f *finder) Keys() []ui.Binding {
	words := f.input.Value()
	enter := ui.Binding{Keys: "enter", Hint: "search", Run: func() {
		if strings.TrimSpace(words) != "" {
			f.run("for “"+words+"”", func(context.Context) (search.Query, error) {
				return search.Query{Text: words, Types: triage.Types()}, nil
			})
		}
	}}
	leave := ui.Binding{Keys: "esc", Hint: "close", Run: f.Host.Close}
	if len(f.results) == 0 {
		return []ui.Binding{enter, leave}
	}
	it := f.results[f.cursor.Cursor].Item
	if words == f.asked {
		enter.Hint, enter.Run = "go to it", func() {
			f.Host.Close()
			f.goTo(it)
		}
	}
	const page = 8
	return []ui.Binding{
		enter,
		{Keys: "down ctrl+n", Hint: "next", Run: func() { f.cursor.Select(f.cursor.Cursor + 1) }},
		{Keys: "up ctrl+p", Run: func() { f.cursor.Select(f.cursor.Cursor - 1) }},
		{Keys: "tab", Hint: "more like it", Run: func() { f.findSimilar(it) }},
		{Keys: "ctrl+d pgdown", Hint: "scroll", Run: func() { f.scroll.By(page) }},
		{Keys: "pgup", Run: func() { f.scroll.By(-page) }},
		leave,
	}
}

func (f *finder) View(size draw.Size) []draw.Line {
	label := draw.Text(draw.Bold|draw.Accent, " Search ")
	head := []draw.Line{draw.Join(label, f.input.View(draw.Size{Width: size.Width - label.Width(), Height: 1})[0])}
	size.Height -= 2
	switch {
	case f.searches == 0:
		return slices.Concat(head, ui.Empty(size, "Search issues, pull requests and documents",
			ui.Advice(draw.Plain, "Type some words and press {enter}. Each cluster is one result.")))
	case f.waiting:
		return slices.Concat(head, ui.Empty(size, "Searching…"))
	case len(f.results) == 0:
		return slices.Concat(head, ui.Empty(size, "Nothing was found "+f.about))
	}
	head = append(head, draw.Rule(draw.Text(draw.Faint, text.Count(len(f.results), "result")+" "+f.about).Cut(size.Width-4), size.Width))
	return slices.Concat(head, f.split.View(size, len(f.results), f.listView, f.detail))
}

func (f *finder) listView(size draw.Size, sidebar bool) []draw.Line {
	return f.cursor.View(size, func(i, width int, _ bool) ui.Row {
		r := f.results[i]
		var facts draw.Line
		if len(r.Origins) > 0 {
			facts = draw.Text(draw.Faint, (&triage.Passage{Origins: r.Origins}).Where())
		} else if !r.Item.IsOpen() {
			facts = pair.State(r.Item)
		}
		if len(r.Variants) > 0 {
			facts = draw.Dotted(facts, draw.Text(draw.Accent, text.Count(len(r.Variants), "variant")))
		}
		if sidebar {
			return ui.Row{Lines: []draw.Line{title(r.Item, draw.Plain), draw.Join(draw.Space(2), facts)}}
		}
		return ui.Row{Lines: []draw.Line{draw.Spread(title(r.Item, draw.Plain), facts.Cut(width/2), width-1)}}
	})
}

func title(it *triage.Item, style draw.Style) draw.Line {
	return draw.Join(draw.Textf(draw.Faint, "%s #%d ", it.Type, it.Number), draw.Text(style, it.Title))
}

func (f *finder) detail(size draw.Size) []draw.Line {
	const mostBody = 4000 // characters; the panes have the rest
	r, width := f.results[f.cursor.Cursor], size.Width-2
	var lines []draw.Line
	for _, c := range r.Conflicts {
		lines = append(lines, draw.Textf(draw.Warn, "≠ #%d contradicts it. %s", c.Other(r.Item.Number), c.Description))
	}
	for _, v := range r.Variants {
		word := "also "
		if v.Archived {
			word = "replaces "
		}
		lines = append(lines, draw.Join(draw.Text(draw.Accent, word), title(v.Item, draw.Plain)).Cut(width))
	}
	if len(lines) > 0 {
		lines = append(lines, nil)
	}
	var boilerplate *text.Boilerplate
	if f.Index != nil && r.Item.Type == f.Scope.Type {
		boilerplate = f.Index.Boilerplate()
	}
	for _, l := range markdown.Plain(boilerplate.Lines(fmt.Sprintf("%.*s", mostBody, chunk.Shown(r.Item)))) {
		lines = append(lines, l.Text)
	}
	if len(r.Origins) > 0 {
		lines = append(lines, nil)
	}
	for _, o := range r.Origins {
		lines = append(lines, draw.Dotted(draw.Text(draw.Accent, "in "+o.String()), draw.Text(draw.Faint, "verified "+ui.Ago(f.Env.Now(), o.Verified))))
	}
	rows := f.scroll.View(draw.WrapAll(lines, width), draw.Size{Width: width, Height: size.Height - 1})
	return append([]draw.Line{draw.Rule(title(r.Item, draw.Bold).Cut(size.Width-4), size.Width)}, draw.Indent(rows, 1)...)
}
