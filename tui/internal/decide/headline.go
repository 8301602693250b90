package decide

import (
	"fmt"
	"math"
	"slices"

	"dupcanon/triage"
	"dupcanon/triage/plan"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/ui"
)

// headline is the verdict in a few words.
func (c consideration) headline() draw.Line {
	f := c.finding
	if f == nil {
		return draw.Text(draw.Faint, "no duplicate verdict")
	}
	relation, style := f.RelationOf(c.pair.Number), draw.Bold
	if f.Sound() {
		style |= draw.Good
	}
	by := f.Judge.Model
	if f.Judge.IsLocal() {
		by = "local judge"
	}
	said := draw.Textf(style, "%s %s", relation, ui.Percent(f.Confidence))
	if f.Confidence < 0.5 {
		// The relation must not be read as what the judge believes.
		said = draw.Textf(style, "%s likely %s", ui.Percent(f.Confidence), relation)
	}
	return draw.Dotted(said, draw.Text(draw.Faint, by))
}

// queued returns the pair's entry in the queue, if its percentage there is not
// the verdict's.
func (c consideration) queued() (plan.Entry, bool) {
	at := slices.IndexFunc(c.Board.Queue, func(e plan.Entry) bool { return e.Pair == c.pair })
	if at < 0 || c.Board.Queue[at].Likelihood == 0 {
		return plan.Entry{}, false
	}
	e := c.Board.Queue[at]
	return e, c.finding == nil || ui.Percent(e.Likelihood) != ui.Percent(c.finding.Confidence)
}

// rank repeats the list's percentage, so that the two are not taken for one.
func (c consideration) rank() draw.Line {
	if e, differs := c.queued(); differs {
		return draw.Text(draw.Faint, "ranked "+ui.Percent(e.Likelihood))
	}
	return nil
}

// verdict is the rule under the pair, in full.
func (c consideration) verdict() []draw.Line {
	lines := []draw.Line{draw.Dotted(c.headline(), c.circumstances(math.MaxInt))}
	e, differs := c.queued()
	if !differs {
		return lines
	}
	var why string
	switch {
	case e.Outdated:
		why = "it was accepted before an edit"
	case c.finding != nil && e.Likelihood < c.finding.Confidence:
		why = "this verdict falls short of calling it a duplicate, or is in doubt"
	case ClusterOf(c.Desk, c.pair) != nil:
		why = "one of the two is more like another member of the cluster"
	default:
		why = "the texts are similar"
	}
	return append(lines, point("•", draw.Faint, draw.Textf(draw.Plain, "The queue ranks it at %s, since %s.", ui.Percent(e.Likelihood), why)))
}

// circumstances are what neither text shows by itself, as many as fit. One author's
// two reports within minutes are a double post or deliberate siblings.
func (c consideration) circumstances(width int) draw.Line {
	a, b := c.Item(c.pair.Number), c.Item(c.pair.Target)
	if a.Passage != nil {
		return nil
	}
	var facts []draw.Line
	for side, p := range [2]triage.Pair{c.pair, c.pair.Reversed()} {
		if c.mentions[side] {
			facts = append(facts, draw.Textf(draw.Plain, "#%d mentions #%d", p.Number, p.Target))
		}
	}
	if a.Author != "" && a.Author == b.Author {
		facts = append(facts, draw.Text(draw.Plain, "same author"))
	}
	if !a.CreatedAt.IsZero() && !b.CreatedAt.IsZero() {
		facts = append(facts, draw.Text(draw.Faint, ui.Span(a.CreatedAt.Sub(b.CreatedAt).Abs())+" apart"))
	}
	var line draw.Line
	for _, fact := range facts {
		line = draw.First(width, draw.Dotted(line, fact), line)
	}
	return line
}

// sinceClosed tells a report that a fix may have cured from one that came after it.
func (c consideration) sinceClosed() string {
	filed, closed := c.Item(c.pair.Number).CreatedAt, c.Item(c.pair.Target).ClosedAt
	switch {
	case filed.IsZero() || closed.IsZero():
		return fmt.Sprintf("#%d is no longer open, so this never enters the plan.", c.pair.Target)
	case filed.Before(closed):
		return fmt.Sprintf("#%d closed %s after #%d was filed, which may have fixed it.", c.pair.Target, ui.Span(closed.Sub(filed)), c.pair.Number)
	default:
		return fmt.Sprintf("#%d came %s after #%d closed: an old version, or a regression?", c.pair.Number, ui.Span(filed.Sub(closed)), c.pair.Target)
	}
}
