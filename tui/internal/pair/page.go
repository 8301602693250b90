package pair

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"dupcanon/triage"
	"dupcanon/triage/chunk"
	"dupcanon/triage/contrast"
	"dupcanon/triage/retrieve"
	"dupcanon/triage/text"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/markdown"
	"dupcanon/tui/internal/ui"
)

const retryAfter = 2 * time.Second

// stage is how far a page has come. Styling a long body takes a while, so its
// plain text is shown meanwhile.
type stage int

const (
	pending stage = iota
	plain
	styled
)

// content is a pair's text, ready to be wrapped.
type content struct {
	stage  stage
	items  [2]*triage.Item // with their bodies
	titles [2]draw.Line
	bodies [2][]line
	detail [2]string
	// mentions says whether each refers to the other.
	mentions [2]bool
}

// recipe is all that a page's content depends on.
type recipe struct {
	subject  string
	index    *retrieve.Glossary
	unfolded bool
	contrast bool
}

type page struct {
	recipe
	content
	err error
}

// want returns the page of two items, and starts to make it if need be.
func (v *View) want(items [2]*triage.Item, unfolded bool) *page {
	r := recipe{subject(items), v.Index, unfolded, v.Contrast}
	if at := slices.IndexFunc(v.pages, func(p *page) bool { return p.recipe == r }); at >= 0 {
		p := v.pages[at]
		v.pages = append(slices.Delete(v.pages, at, at+1), p)
		return p
	}
	p := &page{recipe: r}
	load, blind := v.Load, v.Blind
	if old := v.page; old != nil && old.subject == r.subject && old.stage != pending {
		// The same texts in another form: they stay in view, and are not read again.
		p.content, items, load = old.content, old.items, nil
	}
	if v.pages = append(v.pages, p); len(v.pages) > keptPages {
		v.pages = slices.Delete(v.pages, 0, 1)
	}
	ui.Do(v.Host, func(ctx context.Context) (content, error) {
		whole, err := withBodies(ctx, load, items)
		if err != nil {
			return content{}, err
		}
		return r.make(whole, plain, blind), nil
	}, func(c content, err error) {
		if p.err = err; err != nil {
			// Once the page is forgotten, it is asked for again.
			v.Host.After(retryAfter, func() { v.pages = slices.DeleteFunc(v.pages, func(q *page) bool { return q == p }) })
			return
		}
		if p.stage == pending {
			p.content = c
		}
		ui.Do(v.Host, func(context.Context) (content, error) { return r.make(c.items, styled, blind), nil },
			func(c content, _ error) { p.content = c })
	})
	return p
}

func withBodies(ctx context.Context, load func(context.Context, ...int) ([]triage.Item, error), items [2]*triage.Item) ([2]*triage.Item, error) {
	if load == nil {
		return items, nil
	}
	found, err := load(ctx, items[0].Number, items[1].Number)
	if err != nil {
		return items, err
	}
	for i, it := range items {
		at := slices.IndexFunc(found, func(f triage.Item) bool { return f.Number == it.Number })
		if at < 0 {
			return items, fmt.Errorf("#%d is not in the database", it.Number)
		}
		items[i] = &found[at]
	}
	return items, nil
}

func (r recipe) make(items [2]*triage.Item, s stage, blind bool) content {
	var (
		boilerplate *text.Boilerplate
		evidence    retrieve.Evidence
	)
	if r.index != nil && !r.unfolded {
		boilerplate = r.index.Boilerplate()
	}
	if r.index != nil && !blind {
		evidence = r.index.Evidence(items[0], items[1])
	}
	if r.contrast {
		evidence.Lines, evidence.Terms = nil, nil
	}
	convert := markdown.Render
	if s == plain {
		convert = markdown.Plain
	}
	c := content{stage: s, items: items}
	for i, only := range [2][]string{evidence.TitleOnlyA, evidence.TitleOnlyB} {
		c.titles[i], _ = markWords(draw.Text(draw.Bold, items[i].Title), only, differing)
		c.bodies[i] = highlight(convert(boilerplate.Lines(chunk.Shown(items[i]))), evidence)
		c.mentions[i] = mentions(items[i], items[1-i].Number)
	}
	if r.contrast {
		markDifferences(c.bodies, 0)
		return c
	}
	if s == styled && !blind && max(len(items[0].Body), len(items[1].Body)) <= maxCompared {
		markDifferences(c.bodies, nearCopy)
	}
	if r.index != nil {
		a, b := r.index.Boilerplate().Strip(items[0].Body), r.index.Boilerplate().Strip(items[1].Body)
		c.detail = [2]string{contrast.Detail(a, b), contrast.Detail(b, a)}
	}
	return c
}

// reference finds #12 and an item's address. At the start of a line, #12 is more
// often a frame of a stack.
var reference = regexp.MustCompile(`(?:\S +\(?#|/issues/|/pull/)(\d+)\b`)

func mentions(it *triage.Item, number int) bool {
	wanted := strconv.Itoa(number)
	if !strings.Contains(it.Body, wanted) {
		return false
	}
	return slices.ContainsFunc(reference.FindAllStringSubmatch(it.Body, -1), func(m []string) bool { return m[1] == wanted })
}
