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

// Two reports that share nearCopy of their words are told apart by the rest. Those
// past maxCompared bytes are logs, which differ in every address.
const (
	nearCopy    = 0.8
	maxCompared = 8 << 10
)

// markDifferences compares the texts as they are drawn, so that no mark has to be
// carried through the Markdown. It marks nothing in texts that share less than
// the given part of their words.
func markDifferences(bodies [2][]line, leastShared float64) {
	var texts [2]string
	for i, body := range bodies {
		var joined strings.Builder
		for _, l := range body {
			joined.WriteString(own(l) + "\n")
		}
		texts[i] = joined.String()
	}
	compared := contrast.Compare(texts[0], texts[1])
	if compared.Shared() < leastShared {
		return
	}
	var marks [2][]contrast.Span
	marks[0], marks[1] = compared.Marks()
	for i, body := range bodies {
		start, spans := 0, marks[i]
		for j := range body {
			end := start + len(own(body[j]))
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

// own is what the author wrote of a line.
func own(l line) string {
	if l.Fold {
		return ""
	}
	return l.Text.String()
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
