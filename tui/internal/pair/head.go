package pair

import (
	"cmp"
	"slices"
	"strings"

	"dupcanon/triage"
	"dupcanon/triage/text"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/ui"
)

// head is what stands above a body and does not scroll.
type head struct {
	label        draw.Line // in the rule
	title, facts []draw.Line
}

func (h head) rows() []draw.Line { return slices.Concat(h.title, h.facts) }

// levelWith pads the head so that its parts start on the same rows as the other's.
func (h head) levelWith(other head) head {
	pad := func(rows []draw.Line, to int) []draw.Line {
		return slices.Concat(rows, make([]draw.Line, max(to-len(rows), 0)))
	}
	return head{h.label, pad(h.title, len(other.title)), pad(h.facts, len(other.facts))}
}

func (v *View) head(i int, size draw.Size) head {
	it, width := v.items[i], size.Width-2
	title := v.page.titles[i]
	if v.page.stage == pending {
		title = draw.Text(draw.Bold, it.Title)
	}
	most := draw.Size{Width: width, Height: min(max(size.Height/4, 1), 4)}
	h := head{label: v.Labels[i], title: draw.Clip(title.Cut(width*(most.Height+1)).Wrap(width, 0), most)}
	if v.Blind {
		return h
	}

	h.label = draw.Dotted(draw.Textf(draw.Bold, "#%d", it.Number), h.label)
	if it.Passage != nil {
		most.Height = min(most.Height, 3)
		h.facts = draw.Clip(flow(v.passageFacts(it.Passage, width), width), most)
		return h
	}

	author := draw.Text(draw.Plain, cmp.Or(it.Author, "unknown author"))
	switch {
	case it.Association.Privileged() || v.Maintainers.Has(it.Author):
		author = draw.Join(author, draw.Text(draw.Warn, " (maintainer)"))
	case it.AuthorIsBot:
		author = draw.Join(author, draw.Text(draw.Faint, " (bot)"))
	}
	facts := []draw.Line{
		author, draw.Text(draw.Faint, ui.Ago(v.Now(), it.CreatedAt)),
		draw.Text(draw.Faint, text.Count(it.Comments+it.ReviewComments, "comment")),
	}
	// In the rule, the state leaves the other facts a row of their own.
	if label := draw.Dotted(h.label, State(it)); label.Width() <= size.Width-4 {
		h.label = label
	} else {
		facts = slices.Insert(facts, 0, State(it))
	}
	if it.BaseBranch != "" {
		facts = append(facts, draw.Text(draw.Plain, "into "+it.BaseBranch))
	}
	if len(it.Assignees) > 0 {
		facts = append(facts, draw.Text(draw.Faint, "assigned to "+strings.Join(it.Assignees, ", ")))
	}
	for _, label := range it.Labels {
		facts = append(facts, draw.Text(draw.Accent, label))
	}
	most.Height = min(most.Height, 3)
	h.facts = draw.Clip(flow(facts, width), most)
	return h
}

// flow joins facts with dots, and breaks rows only between them.
func flow(facts []draw.Line, width int) []draw.Line {
	rows := []draw.Line{nil}
	for _, fact := range facts {
		last := len(rows) - 1
		if joined := draw.Dotted(rows[last], fact); len(rows[last]) == 0 || joined.Width() <= width {
			rows[last] = joined.Cut(width)
		} else {
			rows = append(rows, fact.Cut(width))
		}
	}
	return rows
}

// State is an item's state in a word or three.
func State(it *triage.Item) draw.Line {
	state := draw.Text(draw.Warn, string(it.State))
	switch {
	case it.IsOpen() && it.Draft:
		state = draw.Text(draw.Warn, "draft")
	case it.IsOpen():
		state = draw.Text(draw.Good, "open")
	case it.DuplicateOf != 0:
		state = draw.Textf(draw.Warn, "closed into #%d", it.DuplicateOf)
	case it.State == triage.StateClosed && it.StateReason != "":
		state = draw.Text(draw.Warn, "closed as "+strings.ReplaceAll(string(it.StateReason), "_", " "))
	}
	if it.Locked {
		state = draw.Join(state, draw.Text(draw.Warn, ", locked"))
	}
	return state
}
