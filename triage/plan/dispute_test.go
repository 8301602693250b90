package plan_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"dupcanon/triage"
	"dupcanon/triage/plan"
)

func (w *world) decideAs(who string, seen int64, action triage.Action, n, target int) {
	d := w.decide(action, n, target)
	d.By, d.Seen = who, seen
}

func TestReviewersWhoDiffer(t *testing.T) {
	const accepted, disputed = "2>1 accepted | ", " | 2>1 disputed"
	for name, c := range map[string]struct {
		then func(w *world)
		want string
	}{
		"unknowingly":         {func(w *world) { w.decideAs("bo", 0, triage.Reject, 2, 1) }, disputed},
		"by a skip":           {func(w *world) { w.decideAs("bo", 0, triage.Skip, 2, 1) }, disputed},
		"on which one closes": {func(w *world) { w.decideAs("bo", 0, triage.Accept, 1, 2) }, " | 1>2 disputed"},
		"knowingly":           {func(w *world) { w.decideAs("bo", 1, triage.Reject, 2, 1) }, " | "},
		"not at all":          {func(w *world) { w.decideAs("bo", 0, triage.Accept, 2, 1) }, accepted},
		"from themselves":     {func(w *world) { w.decideAs("Ann", 0, triage.Reject, 2, 1) }, " | "},
		"and a third sides with one, blind": {func(w *world) {
			w.decideAs("bo", 0, triage.Reject, 2, 1)
			w.decideAs("cy", 0, triage.Accept, 2, 1)
		}, disputed},
		"and one insists, blind": {func(w *world) {
			w.decideAs("bo", 0, triage.Reject, 2, 1)
			w.decideAs("ann", 1, triage.Accept, 2, 1)
		}, disputed},
		"and one comes round": {func(w *world) {
			w.decideAs("bo", 0, triage.Reject, 2, 1)
			w.decideAs("bo", 0, triage.Accept, 2, 1)
		}, accepted},
		"and one undoes": {func(w *world) {
			w.decideAs("bo", 0, triage.Reject, 2, 1)
			w.undo(2)
		}, accepted},
		"and the settlement is undone": {func(w *world) {
			w.decideAs("bo", 0, triage.Reject, 2, 1)
			w.decideAs("cy", 2, triage.Accept, 2, 1)
			w.undo(3)
		}, disputed},
		"and an edit leaves only the reject": {func(w *world) {
			w.decideAs("bo", 0, triage.Reject, 2, 1)
			w.edit(2)
		}, " | "},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(2)
			w.same(2, 1)
			w.decideAs("ann", 0, triage.Accept, 2, 1)
			c.then(w)
			b := w.board()
			if got := strings.Join(rows(b), ", ") + " | " + spell(b.Queue); got != c.want {
				t.Errorf("rows | queue are %q, want %q", got, c.want)
			}
		})
	}
}

func TestWhoWasFasterDoesNotChangeThePlan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := randomHistory(t, func(*history, *rapid.T) {})
		p, log := h.pair(t), h.facts.Decisions
		actions := rapid.Permutation([]triage.Action{triage.Accept, triage.Reject, triage.Skip}).Draw(t, "actions")
		race := func(first, second triage.Action) *plan.Board {
			h.facts.Decisions = log[:len(log):len(log)]
			h.decideAs(string(first), int64(len(log)), first, p.Number, p.Target)
			h.decideAs(string(second), int64(len(log)), second, p.Number, p.Target)
			return h.board()
		}
		if one, other := race(actions[0], actions[1]), race(actions[1], actions[0]); plan.Hash(one.Plan) != plan.Hash(other.Plan) {
			t.Fatalf("the rows are %v or %v", rows(one), rows(other))
		}
	})
}

func TestADecisionThatHasSeenAllSettlesThePair(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := randomHistory(t, func(*history, *rapid.T) {})
		for _, dispute := range h.board().Clusters.Rulings.Disputes {
			p := dispute.Latest().Pair
			h.decideAs("dee", int64(len(h.facts.Decisions)), dispute[0].Action, p.Number, p.Target)
		}
		if left := h.board().Clusters.Rulings.Disputes; left != nil {
			t.Fatalf("still disputed: %+v", left)
		}
	})
}
