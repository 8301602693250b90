package measure_test

import (
	"errors"
	"slices"
	"testing"

	"dupcanon/db"
	"dupcanon/pipeline/measure"
	"dupcanon/pipeline/review"
	"dupcanon/triage"
)

func TestAnAnswerIsRecordedDecidesItsPairAndCanBeUndone(t *testing.T) {
	eachBench(t, 5, func(b bench) {
		r := b.start(0)
		first := slices.Clone(r.Pending)
		r = b.answer(r, first[0], triage.AnswerDuplicate, "")
		r = b.answer(r, first[1], triage.AnswerNotDuplicate, " other\x00cause ")
		r = b.answer(r, first[2], triage.AnswerUnsure, "")
		b.ruledIs(first[0], triage.Accept)
		b.ruledIs(first[1], triage.Reject)
		b.ruledIs(first[2], "")

		got := r.Mine[first[1]]
		if got.By != "ann" || !got.At.Equal(today) || got.Note != "other\uFFFDcause" ||
			got.ItemHash != b.items[got.Number].ContentHash || got.TargetHash != b.items[got.Target].ContentHash {
			b.Errorf("stored %+v", got)
		}

		b = b.as("ann", 0)
		if r = b.start(0); !slices.Equal(r.Pending, first[3:]) {
			b.Fatalf("resumed with %v, want %v", r.Pending, first[3:])
		}
		if _, _, err := b.as("bob", 0).Undo(b.Context(), r); !errors.Is(err, measure.ErrNothingToUndo) {
			b.Errorf("undoing another's answer: %v", err)
		}
		for _, p := range slices.Backward(first[:3]) {
			label, back, err := b.Undo(b.Context(), r)
			if err != nil || label.Pair != p || back.Pending[0] != p {
				b.Fatalf("undid %+v, %v; want %s", label, err, p)
			}
			b.ruledIs(p, "")
		}
	})
}

func TestChangingAnAnswerChangesItsDecision(t *testing.T) {
	eachBench(t, 5, func(b bench) {
		r := b.start(0)
		b.decide(triage.Skip, 2)
		for _, answer := range []triage.Answer{triage.AnswerNotDuplicate, triage.AnswerDuplicate} {
			r = b.answer(r, pair(2), answer, "")
			b.ruledIs(pair(2), answer.Action())
		}
		b.answer(r, pair(2), triage.AnswerUnsure, "")
		b.ruledIs(pair(2), triage.Skip)
	})
}

func TestAYesOverrulesNobodyAndAcceptsNoEditedText(t *testing.T) {
	eachBench(t, 5, func(b bench) {
		b.start(0)
		b.as("bob", 0).decide(triage.Reject, 2)
		edited := b.items[4]
		edited.Body = "changed since the export"
		b.save(edited)
		_, unaccepted := b.as("ann", 0).importSheet("number,canonical,label\n2,1,y\n4,3,y\n6,5,y")
		if !slices.Equal(unaccepted, []triage.Pair{pair(2), pair(4)}) {
			b.Errorf("left %v unaccepted", unaccepted)
		}
		b.ruledIs(pair(2), triage.Reject)
		b.ruledIs(pair(4), "")
		b.ruledIs(pair(6), triage.Accept)
	})
}

func TestAYesKeepsTheCanonicalThatAReviewerChose(t *testing.T) {
	eachBench(t, 5, func(b bench) {
		bob, facts := b.as("bob", 0), b.session.Board().Facts
		_, err := bob.session.Decide(b.Context(), review.Request{Action: triage.Accept, Choices: []review.Choice{{Item: facts.Item(1), Target: facts.Item(2)}}})
		b.check(err)
		b.answer(b.start(0), pair(2), triage.AnswerDuplicate, "")
		if row, _ := b.session.Board().Row(1); row.Review != triage.Accepted || row.Canonical != 2 {
			b.Errorf("the row is %+v", row)
		}
	})
}

func TestASecondOpinionAsksEveryPairOfAFinishedSample(t *testing.T) {
	eachBench(t, 5, func(b bench) {
		first := b.start(0)
		b.importSheet(b.filled(first, 0, ""))
		if _, _, err := b.Start(b.Context(), measure.StartOptions{SecondOpinion: true}); !errors.Is(err, measure.ErrNothingToLabel) {
			b.Errorf("a second opinion from the same person: %v", err)
		}
		bob := b.as("bob", 0)
		r, _, err := bob.Start(b.Context(), measure.StartOptions{SecondOpinion: true})
		if err != nil || !slices.Equal(r.Pending, first.Pairs) || len(r.Mine) > 0 {
			b.Fatalf("got %+v, %v", r, err)
		}
		r = bob.answer(r, pair(2), triage.AnswerNotDuplicate, "")
		b.gateIs(4, 5, "5 of the 100")
		if row, _ := b.session.Board().Row(2); row.Action == triage.RowClose {
			b.Error("a pair on which labellers differ is still closed")
		}
		_, _, err = bob.Undo(b.Context(), r)
		b.check(err)
		b.ruledIs(pair(2), triage.Accept)
	})
}

func TestTwoDrawsAtOnceLeaveOneSample(t *testing.T) {
	eachBench(t, 5, func(b bench) {
		b.start(0)
		if err := b.repo.Labels.AddSample(b.Context(), triage.Sample{ID: "late", Binding: triage.Binding{Scope: issues}}, 0); !errors.Is(err, db.ErrSampleOvertaken) {
			b.Errorf("got %v", err)
		}
	})
}
