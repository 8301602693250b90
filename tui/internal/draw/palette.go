package draw

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Style is a set of attributes and tones. Of several tones, the last named here wins.
type Style uint16

// Plain is the terminal's own foreground.
const Plain Style = 0

// The attributes, which every terminal gets, and the tones, which are colours.
// Nothing may be told by a tone alone.
const (
	Bold Style = 1 << iota
	Faint
	Italic
	Underline
	Reverse
	Struck

	Accent
	Good
	Warn
	Bad
)

// Palette gives the tones their colours, out of the terminal's own sixteen. The
// zero Palette has no colour.
type Palette struct {
	accent, good, warn, bad ansi.Color
	// ASCII draws the frame and the signs with plain characters.
	ASCII bool
}

// toASCII keeps each sign one cell wide.
var toASCII = strings.NewReplacer(
	"─", "-", "│", "|", "┬", "+", "┴", "+", "┼", "+", "├", "+", "┤", "+", "└", "`", "╭", "+", "╮", "+", "╰", "+", "╯", "+",
	"┄", ":", "▌", ">", "█", "#", "░", ".", "·", "|", "…", "~", "•", "*", "“", `"`, "”", `"`, "»", ">", "\u00a0", " ",
	"→", ">", "↔", "&", "↑", "^", "↓", "v", "●", "*", "○", "o", "◆", "@", "✓", "Y", "✗", "N", "≠", "?", "␛", "^", "\ufffd", "?")

// The palettes. Blue is hard to read on black and yellow on white, so Either
// does without both.
var (
	Dark   = Palette{accent: ansi.Cyan, good: ansi.Green, warn: ansi.Yellow, bad: ansi.BrightRed}
	Light  = Palette{accent: ansi.Blue, good: ansi.Green, warn: ansi.Magenta, bad: ansi.Red}
	Either = Palette{accent: ansi.Cyan, good: ansi.Green, warn: ansi.Magenta, bad: ansi.Red}
)

func (p Palette) sequence(style Style) string {
	var sgr ansi.Style
	if style&Bold != 0 {
		sgr = sgr.Bold()
	} else if style&Faint != 0 && p.colour(style) == nil { // a faint colour is unreadable
		sgr = sgr.Faint()
	}
	if style&Italic != 0 {
		sgr = sgr.Italic(true)
	}
	if style&Underline != 0 {
		sgr = sgr.Underline(true)
	}
	if style&Reverse != 0 {
		sgr = sgr.Reverse(true)
	}
	if style&Struck != 0 {
		sgr = sgr.Strikethrough(true)
	}
	if colour := p.colour(style); colour != nil {
		sgr = sgr.ForegroundColor(colour)
	}
	if len(sgr) == 0 {
		return ""
	}
	return sgr.String()
}

func (p Palette) colour(style Style) ansi.Color {
	switch {
	case style&Bad != 0:
		return p.bad
	case style&Warn != 0:
		return p.warn
	case style&Good != 0:
		return p.good
	case style&Accent != 0:
		return p.accent
	default:
		return nil
	}
}

// Paint turns rows into what a terminal is sent.
func (p Palette) Paint(rows []Line) string {
	var out strings.Builder
	sequences := make(map[Style]string)
	for i, row := range rows {
		if i > 0 {
			out.WriteByte('\n')
		}
		column, width := 0, row.Width()
		for _, s := range row {
			sequence, ok := sequences[s.style]
			if !ok {
				sequence = p.sequence(s.style)
				sequences[s.style] = sequence
			}
			if p.ASCII {
				s.text = toASCII.Replace(s.text)
			}
			// A terminal that measures a script its own way must not push the
			// rest of the row out of place, or leave old cells showing.
			disputed := strings.ContainsFunc(s.text, hasDisputedWidth)
			if disputed {
				out.WriteString(ansi.EraseLineRight)
			}
			out.WriteString(sequence)
			out.WriteString(s.text)
			if sequence != "" {
				out.WriteString(ansi.ResetStyle)
			}
			if column += s.width; disputed && column < width {
				out.WriteString(ansi.CursorHorizontalAbsolute(column + 1))
			}
		}
	}
	return out.String()
}

// hasDisputedWidth is false for the alphabets of Europe, punctuation and box drawing.
func hasDisputedWidth(r rune) bool { return r >= 0x0590 && (r < 0x2010 || r > 0x25fc) }
