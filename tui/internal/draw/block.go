package draw

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Size is a number of cells. Either side may be zero or less.
type Size struct{ Width, Height int }

// Wrap breaks the line into rows of at most width cells, between words where it
// can. Rows after the first are indented by hang.
func (l Line) Wrap(width, hang int) []Line {
	if width <= 0 || l.Width() <= width {
		return []Line{l.Cut(width)}
	}
	hang = min(hang, width/3)
	whole := l.String()
	var rows []Line
	for at, indent := 0, 0; at < len(whole); indent = hang {
		end := at + rowEnd(whole[at:], width-indent)
		rows = append(rows, Join(Space(indent), l.slice(at, end)).Cut(width))
		for at = end; at < len(whole) && whole[at] == ' '; {
			at++
		}
	}
	return rows
}

// rowEnd returns where the first row of s ends.
func rowEnd(s string, width int) int {
	end := prefix(s, width)
	if end == 0 {
		_, end = utf8.DecodeRuneInString(s)
	}
	if end == len(s) || s[end] == ' ' {
		return end
	}
	space := strings.LastIndexByte(s[:end], ' ')
	if space < 0 || strings.TrimSpace(s[:space]) == "" {
		return end
	}
	// A word that no row could hold may as well start on this one.
	word := s[space+1:]
	if fits := prefix(word, width); fits < len(word) && !strings.Contains(word[:fits+1], " ") {
		return end
	}
	return space
}

// WrapAll wraps each of the lines.
func WrapAll(lines []Line, width int) []Line {
	var rows []Line
	for _, l := range lines {
		whole := l.String()
		rows = append(rows, l.Wrap(width, len(whole)-len(strings.TrimLeft(whole, " ")))...)
	}
	return rows
}

// Hanging wraps lines that start with a sign, and keeps the text clear of it.
func Hanging(lines []Line, width int) []Line {
	var rows []Line
	for _, l := range lines {
		rows = append(rows, l.Wrap(width, 2)...)
	}
	return rows
}

// Lines is a text of several lines in one style.
func Lines(style Style, s string) []Line {
	var lines []Line
	for line := range strings.Lines(s) {
		lines = append(lines, Text(style, strings.TrimSuffix(line, "\n")))
	}
	return lines
}

// Clip keeps at most height rows of width cells, and shows that it dropped some.
func Clip(rows []Line, size Size) []Line {
	if len(rows) <= size.Height {
		return rows
	}
	if size.Height <= 0 {
		return nil
	}
	last := size.Height - 1
	return append(rows[:last:last], Join(rows[last].crop(max(size.Width-1, 0)), Text(Faint, "…")))
}

// Fill cuts and pads rows to exactly the size.
func Fill(rows []Line, size Size) []Line {
	filled := make([]Line, max(size.Height, 0))
	for i := range filled {
		if i < len(rows) {
			filled[i] = rows[i].Fit(size.Width)
		} else {
			filled[i] = Space(size.Width)
		}
	}
	return filled
}

// Indent moves rows to the right.
func Indent(rows []Line, by int) []Line {
	moved := make([]Line, len(rows))
	for i, row := range rows {
		moved[i] = Join(Space(by), row)
	}
	return moved
}

// On hands the mouse to zone wherever the rows have no zone yet.
func On(rows []Line, zone *Zone) []Line {
	for i := range rows {
		rows[i] = rows[i].On(zone)
	}
	return rows
}

// Beside puts two filled blocks of one height side by side, a line between them.
func Beside(left, right []Line) []Line {
	rows := make([]Line, len(left))
	for i := range rows {
		rows[i] = Join(left[i], Text(Faint, joint(left[i], right[i], i == 0)), right[i])
	}
	return rows
}

// joint is the piece of a vertical line that meets the rules on its two sides.
func joint(left, right Line, top bool) string {
	isRule := func(s span) bool { return s.style == Faint && strings.HasPrefix(s.text, "─") }
	west, east := len(left) > 0 && isRule(left[len(left)-1]), len(right) > 0 && isRule(right[0])
	switch {
	case top && east:
		return "┬"
	case west && east:
		return "┼"
	case west:
		return "┤"
	case east:
		return "├"
	default:
		return "│"
	}
}

// Box frames rows of the given width, which makes them four cells wider.
func Box(title Line, rows []Line, width int) []Line {
	edge := func(s string) Line { return Text(Faint, s) }
	boxed := []Line{Join(edge("╭"), Rule(title, width+2), edge("╮"))}
	for _, row := range rows {
		boxed = append(boxed, Join(edge("│ "), row.Fit(width), edge(" │")))
	}
	return append(boxed, Join(edge("╰"), Rule(nil, width+2), edge("╯")))
}

// Center puts a block in the middle of an empty one of the given size.
func Center(rows []Line, size Size) []Line {
	width := 0
	for _, row := range rows {
		width = max(width, row.Width())
	}
	above := make([]Line, max((size.Height-len(rows))/3, 0))
	return Fill(append(above, Indent(rows, (size.Width-width)/2)...), size)
}

// RuleUnder is a Rule that meets the vertical line in the middle of the row above.
// The aside stands to the right of that.
func RuleUnder(above, label, aside Line, width int) Line {
	middle := (width - 1) / 2
	if left := above.crop(middle + 1); label.Width()+3 > middle || !slices.ContainsFunc([]string{"│", "┬"}, func(s string) bool { return strings.HasSuffix(left.String(), s) }) {
		return Rule(First(width-4, Dotted(label, aside), label), width)
	}
	return Join(Rule(label, middle), Text(Faint, "┴"), Rule(aside, width-middle-1))
}

// Still returns the rows without their zones.
func Still(rows []Line) []Line {
	still := make([]Line, len(rows))
	for i, row := range rows {
		still[i] = slices.Clone(row)
		for j := range still[i] {
			still[i][j].zone = nil
		}
	}
	return still
}
