package measure

import (
	"fmt"
	"strings"

	"dupcanon/triage/gate"
)

// The headings of an evaluation's charts and list.
const (
	BandsTitle = "Proposed closes that were right, by confidence"
	QueueTitle = "Duplicates in the review queue, by likelihood (not counted for the gate)"
	WrongTitle = "Proposed closes that were wrong"
)

// Findings is an evaluation in words, the same in a command and the workbench.
// A sentence that does not apply is empty. None holds an item's text.
type Findings struct {
	Binding   string
	Gate      string
	TooFew    string
	Precision string
	MinClose  string
	Agreement string
	Reviewed  string
}

// Describe puts an evaluation into words.
func Describe(ev gate.Evaluation) Findings {
	g := ev.Gate
	f := Findings{
		Binding: fmt.Sprintf("judge %s v%d, %s, %s text, min-close %g", g.Judge, g.Judge.PromptVersion,
			strings.TrimSpace(fmt.Sprintf("%s retrieval %s", g.Retrieval, g.Embedder)), g.Scope.Source, g.Thresholds.MinClose),
		Gate: "The gate is met: closes that nobody reviewed can be signed.",
	}
	if !g.Met {
		f.Gate = "The gate is not met: " + g.Missing + "."
	}
	if ev.TooFew {
		f.TooFew = fmt.Sprintf("The judge proposes too few closes for the gate: %d, and it takes %d. "+
			"Rows that you accept can still be signed.", ev.Proposed, gate.MinLabelled)
	}
	if ev.Labelled > 0 {
		low, high := ev.Interval()
		f.Precision = fmt.Sprintf("Precision %s: %d of %d right, 95%% interval %s to %s.", share(ev.Precision()), ev.Correct, ev.Labelled, share(low), share(high))
		if ev.Unsure > 0 {
			f.Precision += fmt.Sprintf(" %d unsure counted as wrong.", ev.Unsure)
		}
		f.MinClose = adviseMinClose(ev)
	}
	if both := ev.Agreement; both.Labelled > 0 {
		f.Agreement = fmt.Sprintf("Where several people labelled a pair, they agreed on %d of %d.", both.Correct, both.Labelled)
	}
	if ev.Reviewed > 0 {
		f.Reviewed = fmt.Sprintf("Not fully blind: the labeller had already reviewed %d of the labelled closes.", ev.Reviewed)
	}
	return f
}

func share(x float64) string { return fmt.Sprintf("%.1f%%", 100*x) }

func adviseMinClose(ev gate.Evaluation) string {
	switch a := ev.Advised; {
	case ev.Labelled < gate.MinAdvised:
		return "These are too few labels to advise on min-close."
	case a == nil:
		return fmt.Sprintf("No min-close reaches %d%% on these labels.", gate.MinPercent)
	case a.Labelled == ev.Labelled:
		return fmt.Sprintf("A min-close of %g is high enough for %d%%.", a.From, gate.MinPercent)
	default:
		return fmt.Sprintf("For %d%%, min-close would have to be %g: from there up, %d of %d are right.", gate.MinPercent, a.From, a.Correct, a.Labelled)
	}
}

// Said lists what the labellers said of a pair, notes included.
func Said(c gate.Case) string {
	said := make([]string, len(c.Labels))
	for i, label := range c.Labels {
		if said[i] = label.By + ": " + label.Answer.Words(); label.Note != "" {
			said[i] += " (" + label.Note + ")"
		}
	}
	return strings.Join(said, "; ")
}

// Span is the range of a band.
func Span(b gate.Band) string { return fmt.Sprintf("%.2f–%.2f", b.From, b.To) }
