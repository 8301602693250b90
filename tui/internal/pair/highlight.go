package pair

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"dupcanon/triage/retrieve"
	"dupcanon/triage/text"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/markdown"
)

// The highlights. Each has an attribute or a mark, for terminals without colour.
const (
	differing  = draw.Warn | draw.Italic
	sharedWord = draw.Good | draw.Underline
	sharedLine = draw.Good
	sharedMark = "="
)

// Legend explains the highlights.
func Legend() draw.Line {
	return draw.Dotted(
		draw.Text(draw.Bold|differing, "only in this title"),
		draw.Text(departing, "only in this text"),
		draw.Text(sharedWord, "rare word in both"),
		draw.Text(sharedLine, sharedMark+" error line in both"),
		draw.Text(draw.Faint, "┄ template"))
}

type line struct {
	markdown.Line
	// shared marks a line that both items have; evidence also one with such a word.
	shared, evidence bool
}

func isShared(l line) bool   { return l.shared }
func isEvidence(l line) bool { return l.evidence }

func highlight(body []markdown.Line, evidence retrieve.Evidence) []line {
	var failures []string
	for _, failure := range evidence.Lines {
		failures = append(failures, letters(failure))
	}
	lines := make([]line, len(body))
	for i, l := range body {
		lines[i].Line = l
		if l.Fold || len(l.Text) == 0 {
			continue
		}
		if len(failures) > 0 {
			own := letters(l.Text.String())
			lines[i].shared = slices.ContainsFunc(failures, func(f string) bool { return f != "" && strings.Contains(own, f) })
		}
		if lines[i].shared {
			lines[i].Text, lines[i].evidence = l.Text.Only(sharedLine), true
		} else {
			lines[i].Text, lines[i].evidence = markWords(l.Text, evidence.Terms, sharedWord)
		}
	}
	return lines
}

// letters is what Markdown leaves of a line for certain.
func letters(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, s)
}

// markWords styles the words wherever they stand whole, and reports whether any does.
func markWords(l draw.Line, words []string, style draw.Style) (_ draw.Line, found bool) {
	const maxMarks = 40 // on one line
	whole, marks := l.String(), 0
	for _, word := range words {
		word = text.InertLine(word)
		for from := 0; word != "" && marks < maxMarks; {
			at := strings.Index(whole[from:], word)
			if at < 0 {
				break
			}
			start, end := from+at, from+at+len(word)
			before, _ := utf8.DecodeLastRuneInString(whole[:start])
			after, _ := utf8.DecodeRuneInString(whole[end:])
			if !continuesWord(before) && !continuesWord(after) {
				l = l.Mark(start, end, style)
				marks++
			}
			from = end
		}
	}
	return l, marks > 0
}

// continuesWord is false in scripts that put no spaces between words.
func continuesWord(r rune) bool {
	return unicode.IsDigit(r) || r == '_' || unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Greek)
}
