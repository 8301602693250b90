package gate

import (
	"cmp"
	"math"
	"slices"

	"dupcanon/triage"
	"dupcanon/triage/plan"
)

// MinAdvised is the fewest labelled closes on which a threshold is advised.
const MinAdvised = 10

// confidenceBands are the lower ends of the bands of the proposals.
var confidenceBands = []float64{0.98, 0.95, 0.92, 0.90, 0.85, 0}

// Evaluation is all that the finished samples of a binding show. It holds
// nothing of an unfinished sample but its progress.
type Evaluation struct {
	Gate triage.Gate
	// Tally is of the proposed closes, and Bands splits it by confidence.
	Tally
	Bands []Band
	// Unsure counts the wrong ones that nobody called "not a duplicate".
	Unsure int
	// Reviewed counts the labelled closes that a labeller had decided in review
	// before, with the judge's verdict in sight.
	Reviewed int
	// Wrong holds the proposed closes that were not right, most confident first.
	Wrong []Case
	// Advised is the lowest min-close, from today's up, at which enough of the
	// labelled closes are right, as the band above it. It is nil if none is.
	Advised *Band

	// Queue is the pairs from the review queue, by likelihood. They do not count.
	Queue []Band
	// Agreement counts as Labelled the pairs that several people labelled, and as
	// Correct those on which they all agreed.
	Agreement Tally

	// Proposed counts the closes that the judge proposes now, and Undrawn those
	// that a new sample could hold.
	Proposed, Undrawn int
	// TooFew says that labelling them all would not meet the gate.
	TooFew bool
	// Answered and Drawn are the progress of the unfinished sample, if any.
	Answered, Drawn int
}

// Band is the labelled pairs with a confidence of From or more, and under To.
// The top band includes 1.
type Band struct {
	From, To float64
	Tally
}

// Evaluate weighs the evidence at a board's thresholds.
func (l *Ledger) Evaluate(board *plan.Board) Evaluation {
	e := l.gather(board)
	cases := slices.Clone(e.proposals.cases)
	slices.SortFunc(cases, func(a, b Case) int { return cmp.Or(cmp.Compare(b.Confidence, a.Confidence), a.Compare(b.Pair)) })
	proposed, undrawn := e.population(undecided(board))
	ev := Evaluation{
		Gate: l.gate(board, e), Tally: tally(cases), Bands: banded(confidenceBands, cases),
		Reviewed: reviewed(cases, board.Facts.Decisions), Advised: advised(cases, e.thresholds.MinClose),
		Queue: banded(likelihoodBands, e.queue.cases), Agreement: agreement(e.all.cases),
		Proposed: proposed, Undrawn: len(undrawn), TooFew: e.tooFew(len(undrawn)),
	}
	for _, c := range cases {
		if !c.right() {
			ev.Wrong = append(ev.Wrong, c)
			if !c.has(triage.AnswerNotDuplicate) {
				ev.Unsure++
			}
		}
	}
	if s := e.unfinished; s != nil {
		ev.Answered, ev.Drawn = len(s.Pairs)-len(l.unanswered(s)), len(s.Pairs)
	}
	return ev
}

func bandOf(lowerEnds []float64, confidence float64) int {
	return slices.IndexFunc(lowerEnds, func(from float64) bool { return confidence >= from })
}

// banded returns the bands that hold a case, highest first.
func banded(lowerEnds []float64, cases []Case) []Band {
	members := make([][]Case, len(lowerEnds))
	for _, c := range cases {
		at := bandOf(lowerEnds, c.Confidence)
		members[at] = append(members[at], c)
	}
	var bands []Band
	to := 1.0
	for i, from := range lowerEnds {
		if len(members[i]) > 0 {
			bands = append(bands, Band{from, to, tally(members[i])})
		}
		to = from
	}
	return bands
}

// advised takes the cases most confident first.
func advised(cases []Case, minClose float64) *Band {
	for n := len(cases); n >= MinAdvised; n-- {
		from := cases[n-1].Confidence
		if n == len(cases) {
			from = minClose
		} else if cases[n].Confidence == from {
			continue // no threshold parts equals
		} else if round := math.Floor(100*from) / 100; cases[n].Confidence < round && round <= from {
			from = round
		}
		if t := tally(cases[:n]); t.precise() {
			return &Band{from, 1, t}
		}
	}
	return nil
}

func agreement(cases []Case) Tally {
	var t Tally
	for _, c := range cases {
		first := c.Labels[0]
		if slices.ContainsFunc(c.Labels, func(l triage.Label) bool { return l.By != first.By }) {
			t.Labelled++
			if !slices.ContainsFunc(c.Labels, func(l triage.Label) bool { return l.Answer != first.Answer }) {
				t.Correct++
			}
		}
	}
	return t
}

func reviewed(cases []Case, log []triage.Decision) int {
	byPair := make(map[triage.Pair][]triage.Decision)
	for _, d := range log {
		if d.Via != triage.ViaLabel {
			byPair[d.Key()] = append(byPair[d.Key()], d)
		}
	}
	n := 0
	for _, c := range cases {
		if slices.ContainsFunc(c.Labels, func(l triage.Label) bool {
			return slices.ContainsFunc(byPair[c.Key()], func(d triage.Decision) bool { return d.By == l.By && !d.At.After(l.At) })
		}) {
			n++
		}
	}
	return n
}
