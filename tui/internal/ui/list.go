package ui

import "dupcanon/tui/internal/draw"

// List is a cursor over rows that its owner keeps and draws.
type List struct {
	Cursor int
	Len    int
	// Moved runs when the user has put the cursor on a row.
	Moved func()
	top   int
}

// Select puts the cursor on a row, or on the nearest there is.
func (l *List) Select(row int) {
	if l.Len == 0 {
		return
	}
	l.Cursor = min(max(row, 0), l.Len-1)
	if l.Moved != nil {
		l.Moved()
	}
}

// Keys are those that move the cursor.
func (l *List) Keys(noun string) []Binding {
	return []Binding{
		{Keys: "j down", Help: "next " + noun, Run: func() { l.Select(l.Cursor + 1) }},
		{Keys: "k up", Help: "previous " + noun, Run: func() { l.Select(l.Cursor - 1) }},
		{Keys: "g home", Help: "first " + noun, Run: func() { l.Select(0) }},
		{Keys: "G end", Help: "last " + noun, Run: func() { l.Select(l.Len - 1) }},
	}
}

// Row is an entry of a list as it is drawn.
type Row struct {
	// Heading, if any, stands above it and cannot be selected.
	Heading draw.Line
	Lines   []draw.Line
}

// View draws the rows around the cursor. It asks only for those, each with its
// width and whether it is the topmost.
func (l *List) View(size draw.Size, row func(i, width int, topmost bool) Row) []draw.Line {
	wheel := &draw.Zone{Wheel: func(down int) { l.Select(l.Cursor + down) }}
	// One row past the cursor stays in view, to show what comes next.
	last := min(l.Cursor+min(size.Height/4, 1), l.Len-1)
	l.top = max(min(l.top, l.Cursor), l.Cursor-size.Height, 0)
	for {
		var lines []draw.Line
		complete := l.top - 1
		for i := l.top; i < l.Len && len(lines) < size.Height; i++ {
			lines = append(lines, l.draw(i, row(i, size.Width-2, i == l.top), size.Width, wheel)...)
			if len(lines) <= size.Height {
				complete = i
			}
		}
		if complete >= last || l.top >= l.Cursor {
			return draw.On(draw.Fill(lines, size), wheel)
		}
		l.top += min(last-complete, l.Cursor-l.top)
	}
}

func (l *List) draw(i int, row Row, width int, wheel *draw.Zone) []draw.Line {
	var lines []draw.Line
	if row.Heading != nil {
		lines = append(lines, draw.Join(draw.Space(1), row.Heading))
	}
	zone := &draw.Zone{Click: func() { l.Select(i) }, Wheel: wheel.Wheel}
	for _, line := range row.Lines {
		margin := draw.Space(1)
		if i == l.Cursor {
			margin, line = draw.Text(draw.Accent, "▌"), line.Only(draw.Bold|draw.Accent)
		}
		lines = append(lines, draw.Join(margin, line).Fit(width).On(zone))
	}
	return lines
}

// Scroll is a window on rows that are too many to show at once.
type Scroll struct{ offset, page int }

// Keys are those that move the window.
func (s *Scroll) Keys() []Binding {
	return []Binding{
		{Keys: "ctrl+d pgdown", Help: "scroll down", Run: func() { s.By(s.page/2 + 1) }},
		{Keys: "ctrl+u pgup", Help: "scroll up", Run: func() { s.By(-s.page/2 - 1) }},
	}
}

// By moves the window down, or up if rows is negative.
func (s *Scroll) By(rows int) { s.offset = max(s.offset+rows, 0) }

// View shows the window, and says how many rows lie below it.
func (s *Scroll) View(rows []draw.Line, size draw.Size) []draw.Line {
	s.page = max(size.Height, 0)
	s.offset = max(min(s.offset, len(rows)-s.page), 0)
	shown := draw.Fill(rows[s.offset:], size)
	if below := len(rows) - s.offset - s.page; below > 0 && s.page > 1 {
		shown[s.page-1] = draw.Textf(draw.Faint, "↓ %d more lines (ctrl+d)", below+1).Fit(size.Width)
	}
	return draw.On(shown, &draw.Zone{Wheel: func(down int) { s.By(WheelRows * down) }})
}

// WheelRows is how far one notch of the wheel scrolls a text.
const WheelRows = 3

// Empty is a state with nothing to show: what is so, and what to do next.
func Empty(size draw.Size, headline string, advice ...draw.Line) []draw.Line {
	const maxWidth = 66
	lines := append([]draw.Line{draw.Text(draw.Bold, headline), nil}, advice...)
	return draw.Center(draw.WrapAll(lines, min(size.Width-2, maxWidth)), size)
}
