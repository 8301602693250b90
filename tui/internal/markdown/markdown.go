// Package markdown turns an item's body into styled lines of any length. All
// that its author wrote stays visible: what Markdown would hide is shown as typed.
package markdown

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"dupcanon/triage/text"
	"dupcanon/tui/internal/draw"
)

const (
	// maxLine is where a line is broken, so that showing its start costs little.
	maxLine = 2000
	// Glamour is slow on large input, which is nearly always a pasted log. A
	// block past maxBlock bytes is shown as typed, as is all past maxStyled.
	maxBlock  = 4 << 10
	maxStyled = 32 << 10
)

// Line is a line of a body before it is wrapped.
type Line struct {
	Text draw.Line
	// Hang is the indent of the rows that it wraps onto.
	Hang int
	// Fold marks a line that stands for folded template text.
	Fold bool
}

// Render styles the lines of a body, and folds those marked as boilerplate.
func Render(body []text.Line) []Line { return convert(body, maxStyled) }

// Plain is Render without the styling, and many times faster.
func Plain(body []text.Line) []Line { return convert(body, 0) }

var (
	fencePattern   = regexp.MustCompile("^\\s*(```+|~~~+)[^`]*$")
	headingPattern = regexp.MustCompile(`^\s{0,3}(?:#{1,6}\s+(.+)|\*\*([^*]+)\*\*:?\s*)$`)
	markerPattern  = regexp.MustCompile(`^\s*(?:(?:[-*+•│]|\d{1,3}\.|\[[ x]\])\s+)*`)
)

type converter struct {
	lines  []Line
	budget int
	styler styler

	fence  string   // that opened the code block which the line is in
	prose  []string // the block that is being gathered
	folded int      // lines in the fold that is being gathered
	topic  string   // its last heading or question
	last   string   // its last line
}

func convert(body []text.Line, budget int) []Line {
	c := converter{budget: budget}
	for _, line := range body {
		c.add(text.Inert(line.Text), line.Boilerplate)
	}
	c.endProse()
	c.endFold()
	c.dropBlank()
	return c.lines
}

func (c *converter) add(line string, boilerplate bool) {
	blank, isFence := strings.TrimSpace(line) == "", c.passFence(line)
	switch {
	case isFence:
		c.endProse()
	case boilerplate && !blank:
		c.endProse()
		c.folded++
		if m := headingPattern.FindStringSubmatch(line); m != nil && c.fence == "" {
			c.topic = m[1] + m[2]
		} else if isQuestion(line) {
			c.topic = strings.TrimSpace(line)
		}
		c.last = strings.TrimSpace(line)
	case blank:
		c.endProse()
		if n := len(c.lines); c.folded == 0 && n > 0 && len(c.lines[n-1].Text) > 0 {
			c.lines = append(c.lines, Line{})
		}
	case c.fence != "", len(c.prose) == 0 && strings.HasPrefix(line, "    "):
		// Glamour would take the backslashes out of code.
		c.endFold()
		c.verbatim(line)
	default:
		c.endFold()
		c.prose = append(c.prose, line)
	}
}

func isQuestion(line string) bool { return strings.HasSuffix(strings.TrimSpace(line), "?") }

// passFence reports whether the line opens or closes a code block and says
// nothing else, but for the name of a language.
func (c *converter) passFence(line string) bool {
	if !strings.Contains(line, "```") && !strings.Contains(line, "~~~") {
		return false
	}
	m := fencePattern.FindStringSubmatch(line)
	if m == nil {
		return false
	}
	rest := strings.TrimSpace(strings.TrimSpace(line)[len(m[1]):])
	switch {
	case c.fence == "":
		const longestLanguage = 12
		c.endProse()
		c.fence = m[1]
		return len(rest) <= longestLanguage && !strings.Contains(rest, " ")
	case rest == "" && strings.HasPrefix(m[1], c.fence):
		c.fence = ""
		return true
	default:
		return false
	}
}

func (c *converter) verbatim(line string) {
	for line != "" {
		end := min(len(line), maxLine)
		for end < len(line) && !utf8.RuneStart(line[end]) {
			end--
		}
		c.put(draw.Text(draw.Plain, line[:end]))
		line = line[end:]
	}
}

func (c *converter) put(line draw.Line) {
	hang := utf8.RuneCountInString(markerPattern.FindString(line.String()))
	if c.fence != "" {
		hang += 2
	}
	c.lines = append(c.lines, Line{Text: line, Hang: hang})
}

func (c *converter) endProse() {
	prose := c.prose
	if c.prose = nil; len(prose) == 0 {
		return
	}
	if block := strings.Join(prose, "\n"); len(block) <= min(maxBlock, c.budget) {
		c.budget -= len(block)
		if styled, ok := c.styler.style(block); ok {
			for _, line := range styled {
				c.put(line)
			}
			return
		}
	}
	for _, line := range prose {
		c.verbatim(line)
	}
}

// endFold keeps the fold's heading in view: an answer needs its question.
func (c *converter) endFold() {
	if c.folded == 0 {
		return
	}
	label := c.topic
	switch {
	case label == "" && c.folded == 1:
		label = c.last
	case label == "":
		label = fmt.Sprintf("%d template lines", c.folded)
	case c.folded > 1:
		label = fmt.Sprintf("%s (+%d)", label, c.folded-1)
	}
	c.dropBlank()
	c.lines = append(c.lines, Line{Text: draw.Text(draw.Faint, "┄ "+label), Fold: true})
	c.folded, c.topic = 0, ""
}

func (c *converter) dropBlank() {
	if n := len(c.lines); n > 0 && len(c.lines[n-1].Text) == 0 {
		c.lines = c.lines[:n-1]
	}
}
