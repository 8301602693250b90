package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"dupcanon/triage"
	"dupcanon/triage/plan"
)

func spell(entries []plan.Entry) string {
	var out []string
	for _, e := range entries {
		s := fmt.Sprintf("%d>%d", e.Number, e.Target)
		if e.Proposed {
			s += " proposed"
		}
		if e.Outdated {
			s += " outdated"
		}
		if e.Dispute != nil {
			s += " disputed"
		}
		out = append(out, strings.TrimSpace(s+" "+string(e.Blocked)))
	}
	return strings.Join(out, ", ")
}

func TestQueues(t *testing.T) {
	for _, c := range []struct {
		name         string
		setup        func(w *world)
		queue, fixed string
	}{
		{"likeliest first, blocked last", func(w *world) {
			w.guess(2, 1, 0.2)
			w.same(4, 3)
			w.judge(6, 5, triage.Equivalent, 0.99)
			w.item(6).Locked = true
		}, "4>3 proposed, 2>1, 6>5 locked", ""},
		{"a pair once, towards the better canonical", func(w *world) { w.guess(1, 2, 0.5); w.guess(2, 1, 0.4) }, "2>1", ""},
		{"only an item's best candidate", func(w *world) { w.guess(3, 1, 0.4); w.guess(3, 2, 0.5) }, "3>2", ""},
		{"and then its next", func(w *world) { w.guess(3, 1, 0.4); w.guess(3, 2, 0.5); w.decide(triage.Reject, 3, 2) }, "3>1", ""},
		{"nothing below the floor", func(w *world) { w.guess(2, 1, 0.01) }, "", ""},
		{"vetoed and superseding pairs", func(w *world) { w.same(2, 1).Lead = 0; w.judge(4, 3, triage.Supersedes, 0.9) }, "2>1, 3>4", ""},
		{"a member against its canonical", func(w *world) { w.same(2, 1); w.same(3, 2) }, "2>1 proposed, 3>1", ""},
		{"a newcomer against the canonical too", func(w *world) {
			w.decide(triage.Accept, 2, 1)
			w.guess(3, 2, 0.6)
			w.guess(3, 1, 0.3)
		}, "3>1", ""},
		{"pairs that no judge has seen", func(w *world) {
			w.facts.Similar = []triage.Similarity{{Pair: triage.Pair{Number: 2, Target: 1}, Cosine: 0.8}, {Pair: triage.Pair{Number: 2, Target: 3}, Cosine: 0.7}}
		}, "2>1", ""},
		{"not what is decided", func(w *world) {
			w.same(2, 1)
			w.same(4, 3)
			w.decide(triage.Accept, 2, 1)
			w.decide(triage.Skip, 4, 3)
		}, "", ""},
		{"not what could not be accepted", func(w *world) {
			w.decide(triage.Accept, 2, 1)
			w.decide(triage.Reject, 3, 1)
			w.guess(3, 2, 0.7)
		}, "", ""},
		{"an accept returns after an edit", func(w *world) { w.decide(triage.Accept, 2, 1); w.edit(1) }, "2>1 outdated", ""},
		{"already fixed", func(w *world) {
			w.guess(4, 1, 0.5)
			w.guess(5, 2, 0.5)
			w.guess(6, 1, 0.5)
			w.item(1).State, w.item(1).StateReason = triage.StateClosed, triage.ReasonCompleted
			w.item(2).State, w.item(2).StateReason = triage.StateClosed, triage.ReasonNotPlanned
			w.decide(triage.Reject, 6, 1)
		}, "", "4>1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(6)
			c.setup(w)
			if b := w.board(); spell(b.Queue) != c.queue || spell(b.Fixed) != c.fixed {
				t.Errorf("the queues are %q and %q, want %q and %q", spell(b.Queue), spell(b.Fixed), c.queue, c.fixed)
			}
		})
	}
}

func TestForecastOffersThePinOnlyWhereItHelps(t *testing.T) {
	w := newWorld(3)
	w.item(2).Author, w.item(3).Author = "keeper", "keeper"
	if f := w.board().Forecast(pair(2, 1)); f.Blocked != triage.SkipMaintainerAuthor || !f.PinUnblocks {
		t.Errorf("a maintainer's item against an outsider's: %+v", f)
	}
	if f := w.board().Forecast(pair(2, 3)); f.Blocked != triage.SkipMaintainerAuthor || f.PinUnblocks {
		t.Errorf("two maintainers' items: %+v", f)
	}
	w.decide(triage.Pin, 2, 0)
	if f := w.board().Forecast(pair(2, 1)); f != (plan.Forecast{Close: pair(1, 2)}) {
		t.Errorf("after the pin: %+v", f)
	}
}
