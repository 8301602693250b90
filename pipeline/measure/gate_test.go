package measure_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"dupcanon/pipeline/measure"
	"dupcanon/triage"
)

func TestTheGateIsShutAt99LabelsAndDrawingAgainAddsToThem(t *testing.T) {
	eachBench(t, 100, func(b bench) {
		b.gateIs(0, 0, "none is")
		b.importSheet(b.filled(b.start(99), 0, ""))
		b.gateIs(99, 99, "99 of the 100")
		b.importSheet(b.filled(b.start(0), 0, ""))
		b.gateIs(100, 100, open)
		if _, _, err := b.Start(b.Context(), measure.StartOptions{}); !errors.Is(err, measure.ErrNothingToLabel) {
			b.Errorf("a third draw: %v", err)
		}
	})
}

func TestTheGateIsShutAt89Of100AndNoSecondTryOpensIt(t *testing.T) {
	eachBench(t, 100, func(b bench) {
		const under = "89 of 100 labelled closes are right"
		r := b.start(0)
		b.importSheet(b.filled(r, 11, "no"))
		b.gateIs(89, 100, under)

		if _, _, err := b.Undo(b.Context(), r); !errors.Is(err, measure.ErrNothingToUndo) {
			b.Errorf("undo in a finished sample: %v", err)
		}
		if im, unaccepted := b.importSheet(b.filled(r, 0, "")); len(im.Late) != 11 || len(unaccepted) != 11 {
			b.Errorf("changing answers afterwards gave %+v, and left %v unaccepted", im, unaccepted)
		}
		b.gateIs(89, 100, under)

		b.as("bob", 0).importSheet("number,canonical,label\n2,1,yes\n3,4,yes\n100,99,yes\n100,99,yes")
		b.gateIs(89, 100, under)
		b.ruledIs(pair(2), triage.Reject)

		b.decide(triage.Accept, evens(2, 22)...)
		b.gateIs(89, 100, under)

		edited, closed := b.items[2], b.items[4]
		edited.Body, closed.State = "more", triage.StateClosed
		b.save(edited, closed)
		b.gateIs(89, 100, under)
	})
}

func TestTheGateIsOpenAt90Of100UntilItsBindingChanges(t *testing.T) {
	eachBench(t, 100, func(b bench) {
		b.importSheet(b.filled(b.start(0), 10, "unsure"))
		b.gateIs(90, 100, open)
		if got := measure.Describe(b.evaluate()).Precision; got != "Precision 90.0%: 90 of 100 right, 95% interval 82.6% to 94.5%. 10 unsure counted as wrong." {
			b.Error(got)
		}

		b.judge(triage.Judge{Provider: "openai", Model: "second", PromptVersion: 1})
		b.gateIs(0, 0, "since the judge changed")
		b.judge(triage.Judge{Provider: "openai", Model: "first", PromptVersion: 2})
		b.gateIs(0, 0, "since the judge's version changed")
		for changed, setup := range map[string]triage.Setup{"retrieval mode": {Retrieval: triage.Vector}, "embedder": {Retrieval: triage.Lexical, Embedder: "e"}} {
			setup.Model, setup.Thresholds = model, triage.DefaultThresholds()
			b.check(b.repo.Setups.Put(b.Context(), issues, setup))
			b.gateIs(0, 0, "since the "+changed+" changed")
		}
		b.judge(model)
		b.gateIs(90, 100, open)

		closed := b.items[200]
		closed.State = triage.StateClosed
		b.save(closed)
		b.gateIs(90, 100, open)

		b.as("bob", 0).importSheet("number,canonical,label\n100,99,no\n102,101,yes")
		b.gateIs(89, 100, "under 90%")
		b.ruledIs(pair(100), triage.Reject)
		if both := b.evaluate().Agreement; both.Labelled != 2 || both.Correct != 1 {
			b.Errorf("agreement is %+v", both)
		}
	})
}

func TestAnEditOutdatesAYes(t *testing.T) {
	eachBench(t, 100, func(b bench) {
		b.importSheet(b.filled(b.start(0), 0, ""))
		edited := b.items[50]
		edited.Body = "now about something else"
		b.save(edited)
		b.gateIs(99, 99, "edits outdated 1 more")
	})
}

func TestDecisionsAreNoLabelsAndDoNotShapeTheSample(t *testing.T) {
	eachBench(t, 100, func(b bench) {
		b.decide(triage.Accept, evens(42, 200)...)
		b.decide(triage.Reject, evens(2, 40)...)
		b.gateIs(0, 0, "none is")
		b.decide(triage.Accept, evens(2, 20)...)
		b.gateIs(0, 0, "none is")

		b.importSheet(b.filled(b.start(0), 20, "no"))
		b.gateIs(80, 100, "under 90%")
		if ev := b.evaluate(); ev.Reviewed != 100 {
			b.Errorf("%d closes count as reviewed before", ev.Reviewed)
		}
	})
}

func TestLeavingTheWrongPairsBlankOpensNothing(t *testing.T) {
	eachBench(t, 120, func(b bench) {
		r := b.start(120)
		if im, _ := b.importSheet(b.filled(r, 20, "")); im.Blank != 20 || im.New != 112 {
			b.Errorf("imported %+v", im)
		}
		b.gateIs(0, 0, "112 of its 132 pairs are answered")
		if ev := b.evaluate(); len(ev.Bands)+len(ev.Wrong)+ev.Labelled > 0 {
			b.Errorf("an unfinished sample shows in %+v", ev)
		}
		for _, minClose := range []float64{0.9, 0.899, 0.95} {
			if again := b.as("bob", minClose).start(0); again.Sample != r.Sample || len(again.Pending) != 20 {
				b.Errorf("at %g the sample was left aside for %+v", minClose, again)
			}
		}
	})
}

func TestNudgingAThresholdDoesNotStartAfresh(t *testing.T) {
	eachBench(t, 120, func(b bench) {
		b.importSheet(b.filled(b.start(120), 15, "no"))
		b.gateIs(105, 120, "under 90%")
		b.as("ann", 0.901).gateIs(105, 120, "under 90%")

		looser := b.as("ann", 0.899)
		looser.gateIs(105, 120, "needs a new one")
		looser.importSheet(looser.filled(looser.start(0), 15, "no"))
		looser.gateIs(105, 120, "under 90%")

		// A real rise leaves the wrong pairs unproposed, and the rest still count.
		if advice := measure.Describe(b.evaluate()).MinClose; !strings.Contains(advice, "would have to be 0.97: from there up, 100 of 100") {
			b.Error(advice)
		}
		b.as("ann", 0.97).gateIs(100, 100, open)
	})
}

func TestLooserThresholdsNeedANewSample(t *testing.T) {
	eachBench(t, 120, func(b bench) {
		strict := b.as("ann", 0.95)
		strict.importSheet(strict.filled(strict.start(0), 0, ""))
		strict.gateIs(100, 100, open)
		b.gateIs(100, 100, "looser")

		r := b.start(120)
		if slices.ContainsFunc(r.Pending, func(p triage.Pair) bool { return p.Number > 40 && p.Number < doubted }) {
			b.Errorf("labelled pairs are asked again: %v", r.Pending)
		}
		b.importSheet(b.filled(r, 2, "no"))
		b.gateIs(118, 120, open)
	})
}

func TestFewProposalsAreAllLabelledAndTheQueueIsReportedApart(t *testing.T) {
	eachBench(t, 5, func(b bench) {
		b.importSheet(b.filled(b.start(0), 1, "no"))
		b.gateIs(4, 5, "5 of the 100")
		ev := b.evaluate()
		queued := 0
		for _, band := range ev.Queue {
			queued += band.Labelled
		}
		if queued != 8 || len(ev.Queue) != 4 || len(ev.Wrong) != 1 || ev.Wrong[0].Pair != pair(2) {
			b.Errorf("the evaluation is %+v", ev)
		}
		if got := measure.Describe(ev).TooFew; !strings.Contains(got, "too few closes for the gate: 5") || !strings.Contains(got, "accept can still be signed") {
			b.Error(got)
		}
	})
}
