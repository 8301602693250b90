// Package pair shows two items side by side, scrolled together, with their
// template text folded and what they share highlighted.
package pair

import (
	"context"
	"fmt"
	"slices"
	"time"

	"dupcanon/triage"
	"dupcanon/triage/retrieve"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/ui"
)

const (
	// stackBelow is the width under which one item stands above the other.
	stackBelow = 72
	// keptPages bounds the cache: the pair in view, its neighbours and a few undos.
	keptPages = 12
)

// View is the two items. Set its fields, call Show after every event, and give
// its Keys to the pane.
type View struct {
	Host *ui.Host
	Now  func() time.Time
	// Load fetches bodies. Without it, the items given to Show must have theirs.
	Load func(ctx context.Context, numbers ...int) ([]triage.Item, error)
	// Index, if set, tells what is boilerplate and what the two share.
	Index       *retrieve.Glossary
	Maintainers triage.Maintainers
	// Blind shows only the two original texts: no number, metadata or highlight.
	Blind bool
	// Contrast marks where the texts differ, in place of what they share.
	Contrast bool
	// Labels stand in the rule above each item.
	Labels [2]draw.Line

	items    [2]*triage.Item
	page     *page
	pages    []*page // the most recently wanted last
	columns  [2]column
	unfolded bool
}

// Show puts two items in view. It does nothing if they are there already.
func (v *View) Show(left, right *triage.Item) {
	if subject(v.items) != subject([2]*triage.Item{left, right}) {
		v.columns, v.unfolded = [2]column{}, false
	}
	v.items = [2]*triage.Item{left, right}
	v.page = v.want(v.items, v.unfolded)
}

// Prefetch prepares a pair that may be shown next.
func (v *View) Prefetch(left, right *triage.Item) {
	if v.page != nil && v.page.stage == styled {
		v.want([2]*triage.Item{left, right}, false)
	}
}

// Seen returns the two items with their bodies, if the terminal is showing
// them. A decision must be on these, and must wait until there are some.
func (v *View) Seen() (left, right *triage.Item, ok bool) {
	if v.page == nil || v.page.stage == pending || !v.Host.Seen(subject(v.page.items)) {
		return nil, nil, false
	}
	return v.page.items[0], v.page.items[1], true
}

// Whole returns the two items with their bodies and files, or nils until they
// have been read.
func (v *View) Whole() [2]*triage.Item {
	if v.page == nil {
		return [2]*triage.Item{}
	}
	return v.page.items
}

// subject names two items in their versions.
func subject(items [2]*triage.Item) string {
	if items[0] == nil {
		return ""
	}
	return fmt.Sprintf("%d %s %d %s", items[0].Number, items[0].ContentHash, items[1].Number, items[1].ContentHash)
}

// Mentions reports whether one of the two, 0 or 1, refers to the other.
func (v *View) Mentions(side int) bool { return v.page != nil && v.page.mentions[side] }

// Keys scroll and unfold.
func (v *View) Keys() []ui.Binding {
	half := v.columns[0].height/2 + 1
	keys := []ui.Binding{
		{Keys: "space ctrl+d pgdown", Help: "scroll down", Hint: "scroll", Run: func() { v.scroll(half) }},
		{Keys: "b ctrl+u pgup", Help: "scroll up", Run: func() { v.scroll(-half) }},
		{Keys: "J", Run: func() { v.scroll(1) }},
		{Keys: "K", Run: func() { v.scroll(-1) }},
		{Keys: "f", Help: "unfold or fold templates", Run: v.toggleFolds},
	}
	if v.Blind {
		return keys
	}
	help, hint, none := "scroll to shared evidence", "evidence", "These two share no error line or rare word."
	if v.Contrast {
		help, hint, none = "scroll to a difference", "", "Neither has a word that the other lacks."
	}
	if v.page != nil && slices.ContainsFunc(v.page.bodies[:], func(body []line) bool { return slices.ContainsFunc(body, isEvidence) }) {
		none = ""
	}
	return slices.Insert(keys, 0, ui.Binding{Keys: "e", Help: help, Hint: hint, Disabled: none, Run: v.nextEvidence})
}

// nextEvidence passes over the first evidence if that is where the columns stand.
func (v *View) nextEvidence() {
	for range 2 {
		moved := false
		for i := range v.columns {
			before := v.columns[i].offset
			v.columns[i].nextEvidence()
			v.columns[i].clamp()
			moved = moved || v.columns[i].offset != before
		}
		if moved {
			return
		}
	}
}

func (v *View) toggleFolds() { v.unfolded = !v.unfolded }

func (v *View) scroll(rows int) {
	v.columns[0].offset += rows
	v.columns[1].offset += rows
}

// View draws the pair. Its first row is a rule.
func (v *View) View(size draw.Size) []draw.Line {
	if v.page == nil {
		return draw.Fill(nil, size)
	}
	const leastWidth, leastHeight = 20, 4
	if v.page.stage != pending && size.Width >= leastWidth && size.Height >= leastHeight {
		v.Host.Present(subject(v.page.items))
	}
	var rows []draw.Line
	if size.Width < stackBelow {
		top := draw.Size{Width: size.Width, Height: size.Height / 2}
		bottom := draw.Size{Width: size.Width, Height: size.Height - top.Height}
		rows = slices.Concat(v.side(0, v.head(0, top), top), v.side(1, v.head(1, bottom), bottom))
	} else {
		left := draw.Size{Width: (size.Width - 1) / 2, Height: size.Height}
		right := draw.Size{Width: size.Width - 1 - left.Width, Height: size.Height}
		a, b := v.head(0, left), v.head(1, right)
		rows = draw.Beside(v.side(0, a.levelWith(b), left), v.side(1, b.levelWith(a), right))
	}
	return draw.On(rows, &draw.Zone{Wheel: func(down int) { v.scroll(ui.WheelRows * down) }})
}

func (v *View) side(i int, h head, size draw.Size) []draw.Line {
	const spaciousFrom = 12 // rows of body
	rows := append([]draw.Line{draw.Rule(h.label, size.Width)}, draw.Indent(h.rows(), 1)...)
	if size.Height-len(rows) > spaciousFrom {
		rows = append(rows, nil)
	}
	body := draw.Size{Width: size.Width, Height: size.Height - len(rows)}
	switch {
	case v.page.err != nil:
		rows = append(rows, draw.Indent(draw.Text(draw.Bad, "Error: "+v.page.err.Error()).Wrap(size.Width-2, 0), 1)...)
	case v.page.stage == pending:
	case len(v.page.bodies[i]) == 0:
		rows = append(rows, draw.Text(draw.Faint|draw.Italic, " No description."))
	default:
		rows = append(rows, v.columns[i].view(v.page.bodies[i], body, &draw.Zone{Click: v.toggleFolds, Wheel: func(down int) { v.scroll(ui.WheelRows * down) }})...)
	}
	return draw.Fill(rows, size)
}
