package tui_test

import "testing"

func TestOneKeyDecidesSavesAndMovesOn(t *testing.T) {
	b := open(t, 80, 24)
	b.Expect("0 decided · 4 left · gate not met", "Queue 1/4", "#2 · duplicate?", "#1 · canonical", "Proposed: close #2 into #1")
	b.Press("a").Expect("Accepted: #2 will close into #1.", "1 decided · 3 left", "#3 · duplicate?")
	b.Press("s").Expect("Skipped #3 and #1", "#5 · duplicate?")
	b.Press("n").Expect("Rejected: #5 is not a duplicate of #4.", "3 decided · 1 left")
	b.expectDecisions("accept 2 1", "skip 3 1", "reject 5 4")

	b.Press("z").Expect("Undid the reject of #5 and #4.", "#5 · duplicate?")
	b.Press("z", "z").Expect("Undid the accept", "#2 · duplicate?", "0 decided · 4 left")
	b.Press("z").Expect("You have no decision to undo.")
	b.Press("x")
	b.expectDecisions()
}
