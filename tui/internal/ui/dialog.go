package ui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"dupcanon/tui/internal/draw"
)

// Placement is where a dialog goes.
type Placement int

// The placements.
const (
	OverPane   Placement = iota // in place of the pane
	InFooter                    // one row, below the pane
	FullScreen                  // in place of the header too
)

// Dialog is a component that has the keyboard to itself until it closes.
type Dialog interface {
	Component
	Placement() Placement
	// Type takes the keys that no binding has, and pastes.
	Type(key tea.KeyMsg)
}

const dialogWidth = 86

// Sheet is a dialog that shows a text and may take a typed answer.
type Sheet struct {
	Host  *Host
	Title string
	// Text returns rows of at most the given width.
	Text    func(width int) []draw.Line
	Actions []Binding
	// Input, if any, stands below the text, under its Label.
	Input *Input
	Label draw.Line

	scroll Scroll
}

// Paragraphs is a Sheet's Text that wraps the lines.
func Paragraphs(lines ...draw.Line) func(int) []draw.Line {
	return func(width int) []draw.Line { return draw.WrapAll(lines, width) }
}

// Placement implements Dialog.
func (s *Sheet) Placement() Placement { return OverPane }

// Sync implements Component.
func (s *Sheet) Sync(draw.Size) {}

// Type implements Dialog.
func (s *Sheet) Type(key tea.KeyMsg) {
	if s.Input != nil {
		s.Input.Type(key)
	}
}

// Keys implements Component.
func (s *Sheet) Keys() []Binding {
	down, up := func() { s.scroll.By(1) }, func() { s.scroll.By(-1) }
	if s.Input != nil {
		return slices.Concat(s.Actions, []Binding{
			{Keys: "esc", Hint: "cancel", Run: s.Host.Close},
			{Keys: "down", Run: down}, {Keys: "up", Run: up}, s.scroll.Keys()[0],
		})
	}
	leave := Binding{Keys: "esc q enter ?", Hint: "close", Run: s.Host.Close}
	return slices.Concat(s.Actions, []Binding{leave, {Keys: "j down", Run: down}, {Keys: "k up", Run: up}}, s.scroll.Keys())
}

// View implements Component.
func (s *Sheet) View(size draw.Size) []draw.Line {
	width := min(size.Width-4, dialogWidth)
	rows := s.Text(width)
	var answer []draw.Line
	if s.Input != nil {
		const around = 4 // the box, a gap and the label
		typed := draw.Indent(s.Input.View(draw.Size{Width: width - 2, Height: max(size.Height/3, size.Height-len(rows)-around)}), 2)
		typed[0] = draw.Join(Key("> "), typed[0][1:])
		answer = slices.Concat([]draw.Line{nil}, s.Label.Wrap(width, 0), typed)
	}
	rows = s.scroll.View(rows, draw.Size{Width: width, Height: min(len(rows), size.Height-2-len(answer))})
	return draw.Center(draw.Box(draw.Text(draw.Bold, s.Title), append(rows, answer...), width), size)
}

// Prompt is a dialog that takes one line in the footer, and leaves the pane in view.
type Prompt struct {
	Host  *Host
	Label string
	// Example stands beside the input while that is empty.
	Example string
	Input   *Input
	// Submit gets the answer after the prompt has closed.
	Submit func(value string)
	// Changed and Cancel may be nil.
	Changed func(value string)
	Cancel  func()
}

// Placement implements Dialog.
func (p *Prompt) Placement() Placement { return InFooter }

// Sync implements Component.
func (p *Prompt) Sync(draw.Size) {}

// Type implements Dialog.
func (p *Prompt) Type(key tea.KeyMsg) {
	if p.Input.Type(key); p.Changed != nil {
		p.Changed(p.Input.Value())
	}
}

// Keys implements Component.
func (p *Prompt) Keys() []Binding {
	return []Binding{
		{Keys: "enter", Hint: "go", Run: func() {
			p.Host.Close()
			p.Submit(p.Input.Value())
		}},
		{Keys: "esc", Hint: "cancel", Run: func() {
			if p.Host.Close(); p.Cancel != nil {
				p.Cancel()
			}
		}},
	}
}

// View implements Component.
func (p *Prompt) View(size draw.Size) []draw.Line {
	label := draw.Text(draw.Bold|draw.Accent, " "+p.Label+" ")
	line := draw.Join(label, p.Input.View(draw.Size{Width: size.Width - label.Width(), Height: 1})[0])
	if p.Input.Value() == "" {
		line = draw.Join(line, draw.Text(draw.Faint, p.Example))
	}
	return []draw.Line{line}
}

// Picker is a dialog that offers a choice.
type Picker struct {
	Host    *Host
	Title   string
	Options []string
	// Pick gets the option's index after the picker has closed.
	Pick func(i int)
	List List
}

// Placement implements Dialog.
func (p *Picker) Placement() Placement { return OverPane }

// Sync implements Component.
func (p *Picker) Sync(draw.Size) { p.List.Len = len(p.Options) }

// Type implements Dialog.
func (p *Picker) Type(tea.KeyMsg) {}

// Keys implements Component.
func (p *Picker) Keys() []Binding {
	return append(p.List.Keys("option"),
		Binding{Keys: "enter", Hint: "choose", Run: func() {
			p.Host.Close()
			p.Pick(p.List.Cursor)
		}},
		Binding{Keys: "esc q", Hint: "cancel", Run: p.Host.Close})
}

// View implements Component.
func (p *Picker) View(size draw.Size) []draw.Line {
	inner := draw.Size{Width: min(size.Width-4, dialogWidth*2/3), Height: min(size.Height-2, len(p.Options))}
	rows := p.List.View(inner, func(i, _ int, _ bool) Row {
		return Row{Lines: []draw.Line{draw.Text(draw.Plain, p.Options[i])}}
	})
	return draw.Center(draw.Box(draw.Text(draw.Bold, p.Title), rows, inner.Width), size)
}
