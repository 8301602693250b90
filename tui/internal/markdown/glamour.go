package markdown

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/charmbracelet/glamour"
	"github.com/charmbracelet/glamour/ansi"
	"github.com/muesli/termenv"

	"dupcanon/tui/internal/draw"
)

// Glamour drops <nil> as HTML, makes &#27; a live escape, and eats backslashes
// and the marks in __init__ or (*T). So these cross it as noncharacters, which
// Unicode sets aside for such use.
var (
	hide = strings.NewReplacer("<", "\ufdd0", "&", "\ufdd1", `\*`, "\ufdd2\ufdd4", `\`, "\ufdd2", "__", "\ufdd3\ufdd3",
		"\ufdd0", "\ufffd", "\ufdd1", "\ufffd", "\ufdd2", "\ufffd", "\ufdd3", "\ufffd", "\ufdd4", "\ufffd")
	reveal    = strings.NewReplacer("\ufdd0", "<", "\ufdd1", "&", "\ufdd2", `\`, "\ufdd3", "_", "\ufdd4", "*")
	innerStar = regexp.MustCompile(`([\w(\]])\*(\w)`)

	sgrPattern = regexp.MustCompile(`\x1b\[([\d;]*)m`)
	// tooDeep finds nesting that no reader could follow and that takes glamour long.
	tooDeep = regexp.MustCompile(`(?m)^(?:\s*(?:>|[-*+] |\d+[.)] )){8}`)
)

// sgrStyles reads the attributes of styleSheet back from glamour's output.
var sgrStyles = map[string]draw.Style{
	"1": draw.Bold, "3": draw.Italic, "9": draw.Struck, "36": draw.Accent, "34": draw.Faint,
}

func styleSheet() ansi.StyleConfig {
	accent, faint := ansi.StylePrimitive{Color: new("6")}, ansi.StylePrimitive{Color: new("4")}
	bold := ansi.StylePrimitive{Bold: new(true)}
	return ansi.StyleConfig{
		Heading:        ansi.StyleBlock{StylePrimitive: ansi.StylePrimitive{Bold: new(true), BlockSuffix: "\n"}},
		BlockQuote:     ansi.StyleBlock{Indent: new(uint(1)), IndentToken: new("│ ")},
		List:           ansi.StyleList{LevelIndent: 2},
		Item:           ansi.StylePrimitive{BlockPrefix: "• "},
		Enumeration:    ansi.StylePrimitive{BlockPrefix: ". "},
		Task:           ansi.StyleTask{Ticked: "[x] ", Unticked: "[ ] "},
		Strong:         bold,
		Emph:           ansi.StylePrimitive{Italic: new(true)},
		Strikethrough:  ansi.StylePrimitive{CrossedOut: new(true)},
		HorizontalRule: ansi.StylePrimitive{Format: "\n---\n"},
		Code:           ansi.StyleBlock{StylePrimitive: accent},
		Link:           faint,
		Image:          faint,
		ImageText:      ansi.StylePrimitive{Format: "[image: {{.text}}]"},

		DefinitionDescription: ansi.StylePrimitive{BlockPrefix: "\n: "},
	}
}

// styler styles blocks of prose. Like glamour, it is not safe for concurrent use.
type styler struct{ renderer *glamour.TermRenderer }

// style reports false if glamour fails on the block or leaves any of it out.
func (s *styler) style(block string) (lines []draw.Line, ok bool) {
	if tooDeep.MatchString(block) {
		return nil, false
	}
	defer func() {
		if recover() != nil {
			s.renderer, ok = nil, false
		}
	}()
	if s.renderer == nil {
		// Lines are wrapped later, so that a resize needs no second rendering.
		renderer, err := glamour.NewTermRenderer(glamour.WithStyles(styleSheet()), glamour.WithWordWrap(0),
			glamour.WithPreservedNewLines(), glamour.WithColorProfile(termenv.ANSI), glamour.WithInlineTableLinks(true))
		if err != nil {
			return nil, false
		}
		s.renderer = renderer
	}
	out, err := s.renderer.Render(innerStar.ReplaceAllString(hide.Replace(block), "$1\ufdd4$2"))
	if err != nil {
		return nil, false
	}
	lines = parse(reveal.Replace(out))
	return lines, keepsLetters(block, lines)
}

// parse reads glamour's output, without its empty lines.
func parse(out string) []draw.Line {
	var (
		lines []draw.Line
		style draw.Style
	)
	for row := range strings.SplitSeq(out, "\n") {
		var line draw.Line
		at := 0
		for _, m := range sgrPattern.FindAllStringSubmatchIndex(row, -1) {
			line = append(line, draw.Text(style, row[at:m[0]])...)
			for code := range strings.SplitSeq(row[m[2]:m[3]], ";") {
				if style |= sgrStyles[code]; code == "0" || code == "" {
					style = draw.Plain
				}
			}
			at = m[1]
		}
		line = append(line, draw.Text(style, row[at:])...)
		if strings.Trim(line.String(), " │") != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// keepsLetters reports whether every letter and digit of source is in the lines,
// in order.
func keepsLetters(source string, lines []draw.Line) bool {
	var all strings.Builder
	for _, line := range lines {
		all.WriteString(line.String())
	}
	rest := all.String()
	for _, r := range source {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			var found bool
			if _, rest, found = strings.Cut(rest, string(r)); !found {
				return false
			}
		}
	}
	return len(lines) > 0
}
