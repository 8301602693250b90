package text

import (
	"strings"
	"unicode"
)

var (
	blockSpaces = strings.NewReplacer("\r\n", "\n", "\u2028", "\n", "\u2029", "\n", "\t", "    ")
	lineSpaces  = strings.NewReplacer("\r\n", " ", "\u2028", " ", "\u2029", " ", "\t", " ", "\n", " ")
)

// Inert makes s safe to print on a terminal. Control and bidirectional
// characters become visible symbols, tabs become spaces, and lines stay lines.
func Inert(s string) string { return strings.Map(inertRune, blockSpaces.Replace(s)) }

// InertLine is Inert for text that must stay on one line.
func InertLine(s string) string { return strings.Map(inertRune, lineSpaces.Replace(s)) }

func inertRune(r rune) rune {
	const controlPictures = '\u2400' // ␀ to ␟, in the order of the C0 controls
	switch {
	case r == '\n' || ' ' <= r && r <= '~':
		return r
	case r < ' ':
		return controlPictures + r
	case r == '\x7f':
		return '␡'
	case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
		return unicode.ReplacementChar
	default:
		return r
	}
}
