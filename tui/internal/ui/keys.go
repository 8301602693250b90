package ui

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"dupcanon/tui/internal/draw"
)

// Binding is a key and what it does now. Help and hints are made from bindings.
type Binding struct {
	// Keys are as Bubble Tea names them, with spaces between; "space" is the bar.
	Keys string
	Help string
	// Hint is a word or two for the footer. Most keys have none.
	Hint string
	// Disabled says why the key does nothing now, if that is so.
	Disabled string
	Run      func()
}

// Disable disables the bindings for a reason, unless that is empty.
func Disable(reason string, bindings ...Binding) []Binding {
	for i := range bindings {
		if reason != "" {
			bindings[i].Disabled = reason
		}
	}
	return bindings
}

// Press runs the first binding that has the key, and reports whether one does.
func (h *Host) Press(bindings []Binding, key tea.KeyMsg) bool {
	name := key.String()
	if name == " " {
		name = "space"
	}
	for _, b := range bindings {
		if slices.Contains(strings.Fields(b.Keys), name) {
			h.run(b)
			return true
		}
	}
	return false
}

func (h *Host) run(b Binding) {
	if b.Disabled != "" {
		h.Say(draw.Warn, b.Disabled)
		return
	}
	b.Run()
}

// Hints lists as many of the enabled hints as fit, one for each key.
func Hints(bindings []Binding, width int) draw.Line {
	var line draw.Line
	for i, b := range bindings {
		shadowed := slices.ContainsFunc(bindings[:i], func(earlier Binding) bool { return earlier.Keys == b.Keys })
		if b.Hint == "" || b.Disabled != "" || shadowed {
			continue
		}
		hint := draw.Join(draw.Space(min(len(line), 2)), Key(strings.Fields(b.Keys)[0]), draw.Text(draw.Faint, " "+b.Hint))
		if line.Width()+hint.Width() <= width {
			line = append(line, hint...)
		}
	}
	return line
}

// Key is a key's name, as it stands in hints and sentences.
func Key(name string) draw.Line { return draw.Text(draw.Bold|draw.Accent, name) }

// Advice is a sentence in which each {k} names a key. It is for the workbench's
// own words, not an item's.
func Advice(style draw.Style, sentence string) draw.Line {
	var line draw.Line
	for {
		before, rest, found := strings.Cut(sentence, "{")
		if line = append(line, draw.Text(style, before)...); !found {
			return line
		}
		var name string
		name, sentence, _ = strings.Cut(rest, "}")
		line = append(line, Key(name)...)
	}
}

// Help lists the bindings, in two columns where there is room.
func Help(bindings []Binding, width int) []draw.Line {
	const keysWidth, columnWidth = 9, 36
	var rows []draw.Line
	for _, b := range bindings {
		if b.Help == "" {
			continue
		}
		names := strings.Fields(b.Keys)
		for len(names) > 1 && len(strings.Join(names, " ")) >= keysWidth {
			names = names[:len(names)-1]
		}
		row := draw.Join(Key(strings.Join(names, " ")).Fit(keysWidth), draw.Text(draw.Plain, b.Help))
		if b.Disabled != "" {
			row = row.Only(draw.Faint)
		}
		rows = append(rows, row)
	}
	if width < 2*columnWidth {
		return rows
	}
	half := (len(rows) + 1) / 2
	for i, right := range rows[half:] {
		rows[i] = draw.Join(rows[i].Fit(width/2-1), draw.Space(1), right)
	}
	return rows[:half]
}
