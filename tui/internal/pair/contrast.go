package pair

import (
	"strings"

	"dupcanon/triage"
	"dupcanon/triage/contrast"
	"dupcanon/triage/text"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/ui"
)

// departing marks the words that only one of two texts has.
const departing = draw.Warn | draw.Reverse

// markDifferences compares the texts as they are drawn, so that no mark has to be
// carried through the Markdown.
func markDifferences(bodies [2][]line) {
	var texts [2]string
	for i, body := range bodies {
		var joined strings.Builder
		for _, l := range body {
			joined.WriteString(l.Text.String() + "\n")
		}
		texts[i] = joined.String()
	}
	var marks [2][]contrast.Span
	marks[0], marks[1] = contrast.Compare(texts[0], texts[1]).Marks()
	for i, body := range bodies {
		start, spans := 0, marks[i]
		for j := range body {
			end := start + len(body[j].Text.String())
			for len(spans) > 0 && spans[0].End <= start {
				spans = spans[1:]
			}
			for _, span := range spans {
				if span.Start >= end {
					break
				}
				body[j].Text, body[j].evidence = body[j].Text.Mark(max(span.Start, start)-start, min(span.End, end)-start, departing), true
			}
			start = end + 1
		}
	}
}

// passageFacts say where a chunk stands, in place of an issue's author and state.
func (v *View) passageFacts(p *triage.Passage, width int) []draw.Line {
	if len(p.Origins) == 0 {
		return []draw.Line{draw.Text(draw.Warn, p.Where())}
	}
	// The end of a path says more than its start.
	place := []rune(p.Origins[0].String())
	if over := len(place) - width; over > 0 && width > 1 {
		place = append([]rune("…"), place[over+1:]...)
	}
	facts := []draw.Line{draw.Text(draw.Accent, string(place))}
	if others := len(p.Origins) - 1; others > 0 {
		facts = append(facts, draw.Text(draw.Plain, "and "+text.Count(others, "other place")))
	}
	facts = append(facts, draw.Text(draw.Faint, "changed "+ui.Ago(v.Now(), p.Changed())))
	if p.Primary() {
		facts = append(facts, draw.Text(draw.Good, "primary"))
	}
	return facts
}

// Detail says what one of the two, 0 or 1, has that the other plainly lacks. It is
// empty if there is nothing, and until the texts have been read.
func (v *View) Detail(side int) string {
	if v.page == nil {
		return ""
	}
	return v.page.detail[side]
}
