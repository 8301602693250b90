package ui

import (
	"slices"

	"dupcanon/tui/internal/draw"
)

const (
	// sidebarFrom is the width from which a list stands beside its detail, and
	// stripFrom the height from which it stands above it.
	sidebarFrom = 140
	stripFrom   = 24
)

// Split shares a pane between a list and the detail of its selected row.
type Split struct {
	// MinRows is how much of the list a small window shows unasked.
	MinRows int
	toggled bool
}

// Key is the binding that shows or hides the list.
func (s *Split) Key() Binding {
	return Binding{Keys: "v", Help: "show or hide the list", Run: func() { s.toggled = !s.toggled }}
}

// View lays out a list of count rows and the detail, which starts with a rule.
// A list in the sidebar is narrow and tall; any other is wide and low.
func (s *Split) View(size draw.Size, count int, list func(size draw.Size, sidebar bool) []draw.Line, detail func(draw.Size) []draw.Line) []draw.Line {
	if size.Width >= sidebarFrom && !s.toggled {
		left := draw.Size{Width: min(size.Width/4, 56), Height: size.Height}
		right := draw.Size{Width: size.Width - left.Width - 1, Height: size.Height}
		return draw.Beside(draw.Fill(list(left, true), left), draw.Fill(detail(right), right))
	}
	rows := s.MinRows
	if size.Height >= stripFrom {
		rows = max(rows, size.Height/6)
	}
	switch {
	case s.toggled && (rows > 0 || size.Width >= sidebarFrom):
		rows = 0
	case s.toggled:
		rows = size.Height * 2 / 5
	}
	if rows = min(rows, count, size.Height/2); rows <= 0 {
		return detail(size)
	}
	strip := draw.Size{Width: size.Width, Height: rows}
	return slices.Concat(draw.Fill(list(strip, false), strip), detail(draw.Size{Width: size.Width, Height: size.Height - rows}))
}
