package tui_test

import (
	"testing"

	"dupcanon/db/dbtest"
	"dupcanon/tui"
	"dupcanon/tui/internal/tuitest"
)

// twoReviewers have a workbench and connections each, on one Postgres store.
// Both start at #2, and have #3 next.
func twoReviewers(t *testing.T) (ann, bea bench) {
	t.Parallel()
	location := dbtest.Postgres(t)
	env, github := tuitest.World(t, tracker()...)
	sit := func(user string) bench {
		own := *env
		own.User, own.Store, own.DataDir = user, dbtest.Open(t, location), t.TempDir()
		b := bench{tuitest.Open(t, 120, 30, tui.Options{Env: &own, Yes: true}), t, &own, github}
		b.Expect("#2 · duplicate?")
		return b
	}
	return sit(tuitest.Reviewer), sit("bea")
}

func TestAReviewerIsNotSentToAPairThatAnotherHasDecided(t *testing.T) {
	ann, bea := twoReviewers(t)
	ann.Press("j").Expect("#3 · duplicate?").Press("a")
	bea.Press("a").ExpectNo("#3 · duplicate").Expect("2 decided")
	ann.WaitFor("bea accepted #2 and #1.")
	ann.expectDecisions("accept 3 1", "accept 2 1")
}

func TestAKeyPressedTwiceSettlesNothing(t *testing.T) {
	ann, bea := twoReviewers(t)
	bea.Press("/").Type("unnamed -twice").Press("enter").Expect("Queue 1/1")
	ann.Press("a")
	bea.Press("n", "n").Expect("Settle the dispute over #2 and #1?")
	if len(bea.stored().Clusters.Rulings.Disputes) != 1 {
		t.Fatalf("the pair is not disputed:\n%s", bea.Screen())
	}
	bea.Press("enter").Expect("That settles the dispute")
}

func TestReviewersSeeAndSettleADispute(t *testing.T) {
	ann, bea := twoReviewers(t)
	ann.Press("a")
	bea.WaitFor("ann has just accepted this pair").Expect("#2 · duplicate")
	bea.Press("n").Expect("Disputed: ann accepted #2 as a duplicate of #1, and bea rejected it.", "#3 · duplicate?")
	if row, ok := bea.stored().Row(2); ok {
		t.Fatalf("the plan has %+v", row)
	}

	ann.WaitFor("bea rejected #2 and #1.").Expect("≠")
	ann.goTo(2)
	ann.Expect("Disputed: ann accepted", "settles it").Press("a").Expect("#2 will close into #1", "That settles the dispute")
	bea.WaitFor("ann accepted #2 and #1.").ExpectNo("≠")
}
