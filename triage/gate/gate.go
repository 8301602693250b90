package gate

import (
	"fmt"
	"math"

	"dupcanon/triage"
	"dupcanon/triage/plan"
)

// The bar that the evidence has to clear.
const (
	MinLabelled = 100
	MinPercent  = 90
)

// Tally counts labelled pairs and the right ones among them.
type Tally struct{ Labelled, Correct int }

func tally(cases []Case) Tally {
	t := Tally{Labelled: len(cases)}
	for _, c := range cases {
		if c.right() {
			t.Correct++
		}
	}
	return t
}

// Precision is the share of right pairs, or 0 if there are none.
func (t Tally) Precision() float64 { return float64(t.Correct) / float64(max(t.Labelled, 1)) }

// precise compares whole numbers, so that rounding cannot decide the gate.
func (t Tally) precise() bool { return 100*t.Correct >= MinPercent*t.Labelled }

// Interval is the 95% Wilson score interval of the precision.
func (t Tally) Interval() (low, high float64) {
	if t.Labelled == 0 {
		return 0, 1
	}
	const z = 1.959964
	n, p := float64(t.Labelled), t.Precision()
	centre, spread := p+z*z/(2*n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	return max(0, (centre-spread)/(1+z*z/n)), min(1, (centre+spread)/(1+z*z/n))
}

// Gate weighs the evidence at a board's thresholds. The board's decisions have
// no bearing on it.
func (l *Ledger) Gate(board *plan.Board) triage.Gate { return l.gate(board, l.gather(board)) }

func (l *Ledger) gate(board *plan.Board, e *evidence) triage.Gate {
	all := tally(e.proposals.cases)
	g := triage.Gate{
		Labelled: all.Labelled, Correct: all.Correct, Missing: l.missing(e),
		Repo: board.Facts.Repo, Binding: e.binding, Thresholds: e.thresholds,
	}
	g.Met = g.Missing == ""
	for _, s := range e.samples {
		g.Samples = append(g.Samples, s.ID)
	}
	return g
}

// missing asks two things of the evidence. All of it must be precise, so that
// loosening a threshold sheds no bad sample. And the part that was drawn at
// thresholds as loose as today's must clear the bar alone, so that a strict
// sample cannot carry closes that it could never have held.
func (l *Ledger) missing(e *evidence) string {
	all, covered := tally(e.proposals.cases), tally(e.covered())
	var why string
	switch {
	case len(e.samples) == 0 && e.unfinished != nil:
		return l.toFinish(e.unfinished)
	case len(e.samples) == 0:
		why = fmt.Sprintf("%d proposed closes must be labelled, and none is", MinLabelled)
		if changed := l.changedSinceLast(e.binding); changed != "" {
			why += " since the " + changed + " changed"
		}
	case all.Labelled < MinLabelled && covered == all:
		why = fmt.Sprintf("%d of the %d proposed closes that it needs are labelled", all.Labelled, MinLabelled)
		if e.outdated > 0 {
			why += fmt.Sprintf(" (edits outdated %d more)", e.outdated)
		}
	case covered.Labelled < MinLabelled:
		why = fmt.Sprintf("the thresholds are looser than those a sample was drawn at, so it needs a new one: "+
			"%d of %d closes are labelled at these", covered.Labelled, MinLabelled)
	case !all.precise():
		why = fmt.Sprintf("%d of %d labelled closes are right, which is under %d%%", all.Correct, all.Labelled, MinPercent)
	case !covered.precise():
		why = fmt.Sprintf("%d of the %d closes drawn at these thresholds are right, which is under %d%%",
			covered.Correct, covered.Labelled, MinPercent)
	default:
		return ""
	}
	if e.unfinished != nil {
		why += "; " + l.toFinish(e.unfinished)
	}
	return why
}

func (l *Ledger) toFinish(s *triage.Sample) string {
	return fmt.Sprintf("a sample counts once it is finished, and %d of its %d pairs are answered",
		len(s.Pairs)-len(l.unanswered(s)), len(s.Pairs))
}

// changedSinceLast names what sets a binding apart from that of its scope's last
// sample.
func (l *Ledger) changedSinceLast(now triage.Binding) string {
	var changed string
	for _, s := range l.Samples {
		switch {
		case s.Scope != now.Scope:
		case s.Judge.String() != now.Judge.String():
			changed = "judge"
		case s.Judge != now.Judge:
			changed = "judge's version"
		case s.Retrieval != now.Retrieval:
			changed = "retrieval mode"
		default:
			changed = "embedder"
		}
	}
	return changed
}
