package cli

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/cli/go-gh/v2/pkg/term"

	"dupcanon/pipeline/review"
	"dupcanon/triage"
	"dupcanon/triage/chunk"
	"dupcanon/triage/contrast"
	"dupcanon/triage/text"
)

// printContradiction puts the two texts side by side, with the words in which
// they differ between «marks», which survive a pipe.
func (a *app) printContradiction(c review.Contradiction) {
	const gutter, widest = " │ ", 160
	width, _, err := term.FromEnv().Size()
	if err != nil || width < 40 || !a.outTTY {
		width = 100
	}
	column := (min(width, widest) - ansi.StringWidth(gutter)) / 2

	a.say("%s  %s  %s", c.ID, c.Status(), text.InertLine(c.Description))
	titleA, titleB := markedBoth(c.A.Title, c.B.Title)
	bodyA, bodyB := markedBoth(chunk.Shown(c.A), chunk.Shown(c.B))
	left, right := sideLines("a", c.A, titleA+"\n"+bodyA, column), sideLines("b", c.B, titleB+"\n"+bodyB, column)
	for i := range max(len(left), len(right)) {
		left, right = append(left, ""), append(right, "")
		a.say("%s", strings.TrimRight(left[i]+strings.Repeat(" ", max(column-ansi.StringWidth(left[i]), 0))+gutter+right[i], " "))
	}
	for _, r := range c.History {
		a.say("%s", text.InertLine(review.DescribeRuling(r)))
	}
	a.say("")
}

// sideLines keeps, of a long text, the lines around its marks.
func sideLines(name string, it *triage.Item, markedText string, width int) []string {
	const most, context = 24, 2
	head := fmt.Sprintf("%s: %s #%d", name, it.Type, it.Number)
	if it.Passage != nil {
		head += "\n" + text.InertLine(it.Passage.Where())
	}
	all := strings.Split(ansi.Wrap(text.Inert(markedText), width, ""), "\n")
	var lines []string
	for i, line := range all {
		near := strings.ContainsAny(strings.Join(all[max(i-context, 0):min(i+context+1, len(all))], ""), "«»")
		if len(lines) < most && (len(all) <= most || i == 0 || near) {
			lines = append(lines, line)
		} else if lines[len(lines)-1] != "…" {
			lines = append(lines, "…")
		}
	}
	return append(strings.Split(ansi.Wrap(head, width, "/"), "\n"), lines...)
}

func markedBoth(a, b string) (string, string) {
	marksA, marksB := contrast.Compare(a, b).Marks()
	return marked(a, marksA), marked(b, marksB)
}

func marked(s string, marks []contrast.Span) string {
	var b strings.Builder
	done := 0
	for _, m := range marks {
		start := max(m.Start, done)
		b.WriteString(s[done:start] + "«" + s[start:max(m.End, start)] + "»")
		done = max(m.End, start)
	}
	return b.String() + s[done:]
}
