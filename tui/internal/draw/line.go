// Package draw lays out styled text in terminal cells. Text enters a Line only
// through Text, which makes it inert, and only Palette.Paint writes escape
// sequences, so nothing that an item says can reach the terminal as a command.
package draw

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"dupcanon/triage/text"
)

// Zone is what the mouse can do to a stretch of the screen. Either may be nil.
type Zone struct {
	Click func()
	Wheel func(down int)
}

type span struct {
	text  string
	width int
	style Style
	zone  *Zone
}

// Line is one row of styled text. Its methods return new lines.
type Line []span

// Text is s on one line, in one style.
func Text(style Style, s string) Line {
	if s == "" {
		return nil
	}
	if !isPlainASCII(s) {
		s = steady(text.InertLine(s))
	}
	return Line{{text: s, width: cells(s), style: style}}
}

// Textf is Text with a format.
func Textf(style Style, format string, args ...any) Line {
	return Text(style, fmt.Sprintf(format, args...))
}

// Space is n empty cells.
func Space(n int) Line { return repeat(Plain, " ", n) }

func repeat(style Style, cell string, n int) Line {
	if n <= 0 {
		return nil
	}
	return Line{{text: strings.Repeat(cell, n), width: n, style: style}}
}

// Join puts lines end to end.
func Join(parts ...Line) Line { return slices.Concat(parts...) }

// Dotted joins the parts that are not empty with a dot between them.
func Dotted(parts ...Line) Line {
	var joined Line
	for _, part := range parts {
		if len(joined) > 0 && len(part) > 0 {
			joined = append(joined, Text(Faint, " · ")...)
		}
		joined = append(joined, part...)
	}
	return joined
}

func isPlainASCII(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}

func cells(s string) int {
	if isPlainASCII(s) {
		return len(s)
	}
	return ansi.StringWidth(s)
}

// steady drops what terminals measure differently, namely the joiners and
// modifiers of emoji, and marks piled up beyond what any script needs.
func steady(s string) string {
	const maxMarks = 4
	marks := 0
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\u200d', unicode.Is(unicode.Variation_Selector, r), 0x1f3fb <= r && r <= 0x1f3ff:
			return -1
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
			if marks++; marks > maxMarks {
				return -1
			}
		default:
			marks = 0
		}
		return r
	}, s)
}

// Width is how many cells the line takes.
func (l Line) Width() int {
	width := 0
	for _, s := range l {
		width += s.width
	}
	return width
}

// String is the line without its styles.
func (l Line) String() string {
	if len(l) == 1 {
		return l[0].text
	}
	var b strings.Builder
	for _, s := range l {
		b.WriteString(s.text)
	}
	return b.String()
}

// Has reports whether any part of the line has a style.
func (l Line) Has(style Style) bool {
	return slices.ContainsFunc(l, func(s span) bool { return s.style&style != 0 })
}

// With adds a style to the whole line.
func (l Line) With(style Style) Line {
	l = slices.Clone(l)
	for i := range l {
		l[i].style |= style
	}
	return l
}

// Only gives the whole line one style.
func (l Line) Only(style Style) Line {
	l = slices.Clone(l)
	for i := range l {
		l[i].style = style
	}
	return l
}

// On hands the mouse to zone wherever the line has no zone yet.
func (l Line) On(zone *Zone) Line {
	l = slices.Clone(l)
	for i := range l {
		if l[i].zone == nil {
			l[i].zone = zone
		}
	}
	return l
}

// ZoneAt returns the zone of a cell, or nil.
func (l Line) ZoneAt(x int) *Zone {
	for _, s := range l {
		if x -= s.width; x < 0 {
			return s.zone
		}
	}
	return nil
}

// Mark adds a style between two byte offsets of the line's String.
func (l Line) Mark(from, to int, style Style) Line {
	return Join(l.slice(0, from), l.slice(from, to).With(style), l.slice(to, l.size()))
}

func (l Line) size() int {
	size := 0
	for _, s := range l {
		size += len(s.text)
	}
	return size
}

// slice is the part between two byte offsets of the line's String.
func (l Line) slice(from, to int) Line {
	var part Line
	for _, s := range l {
		size := len(s.text)
		if start, end := max(from, 0), min(to, size); start < end {
			if end-start < size {
				s.text = s.text[start:end]
				s.width = cells(s.text)
			}
			part = append(part, s)
		}
		from, to = from-size, to-size
	}
	return part
}

// prefix returns how many bytes of s fit into width cells.
func prefix(s string, width int) int {
	if width <= 0 {
		return 0
	}
	if isPlainASCII(s[:min(width+1, len(s))]) {
		return min(width, len(s))
	}
	size := 0
	for size < len(s) {
		cluster, w := ansi.FirstGraphemeCluster(s[size:], ansi.GraphemeWidth)
		if width -= w; width < 0 {
			break
		}
		size += len(cluster)
	}
	return size
}

// crop keeps the first width cells.
func (l Line) crop(width int) Line {
	for i, s := range l {
		if s.width > width {
			return Join(l[:i], l[i:i+1].slice(0, prefix(s.text, width)))
		}
		width -= s.width
	}
	return l
}

// Cut shortens the line to at most width cells, and shows that it did.
func (l Line) Cut(width int) Line {
	switch {
	case width <= 0:
		return nil
	case l.Width() <= width:
		return l
	default:
		return Join(l.crop(width-1), Text(Faint, "…"))
	}
}

// Fit cuts or pads the line to exactly width cells.
func (l Line) Fit(width int) Line {
	if l = l.Cut(width); l.Width() == width {
		return l // as most are, by the time that a frame is put together
	}
	return Join(l, Space(width-l.Width()))
}

// Spread puts left and right at the two ends of width cells. Left gives way.
func Spread(left, right Line, width int) Line {
	if right = right.Cut(width); len(right) == 0 {
		return left.Fit(width)
	}
	return Join(left.Fit(width-right.Width()-1), Space(1), right).Fit(width)
}

// Rule is a horizontal line with a label near its start.
func Rule(label Line, width int) Line {
	if len(label) > 0 {
		label = Join(Text(Faint, "─ "), label.Cut(width-3), Space(1)).crop(max(width, 0))
	}
	return Join(label, repeat(Faint, "─", width-label.Width()))
}

// Bar shows how much of total is done.
func Bar(done, total, width int) Line {
	filled := min(width*done/max(total, 1), width)
	return Join(repeat(Accent, "█", filled), repeat(Faint, "░", width-filled))
}

// First returns the first of the lines that fits into width, or else the last.
func First(width int, choices ...Line) Line {
	for _, l := range choices {
		if l.Width() <= width {
			return l
		}
	}
	return choices[len(choices)-1]
}
