package plan_test

import (
	"flag"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"dupcanon/triage"
	"dupcanon/triage/plan"
)

// The properties are repeatable; -rapid.seed tries others.
func init() { _ = flag.Set("rapid.seed", "1") }

// history is a world in which random things happen, applies among them.
type history struct {
	*world
	// closedInto holds every close that stands, by a plan or on GitHub.
	closedInto map[int]int
}

func (h *history) number(t *rapid.T) int {
	return rapid.IntRange(1, len(h.facts.Items)).Draw(t, "number")
}

func (h *history) pair(t *rapid.T) triage.Pair {
	n, items := h.number(t), len(h.facts.Items)
	return pair(n, (n-1+rapid.IntRange(1, items-1).Draw(t, "offset"))%items+1)
}

func (h *history) verdict(t *rapid.T) {
	p := h.pair(t)
	h.facts.Verdicts = slices.DeleteFunc(slices.Clone(h.facts.Verdicts), func(v triage.Verdict) bool { return v.Pair == p })
	relations := append(triage.Relations(), slices.Repeat([]triage.Relation{triage.Equivalent}, 12)...)
	h.judge(p.Number, p.Target, rapid.SampledFrom(relations).Draw(t, "relation"), rapid.SampledFrom([]float64{0.95, 0.95, 1, 0.87, 0.5}).Draw(t, "confidence"))
}

func (h *history) decision(t *rapid.T) {
	p := h.pair(t)
	action := rapid.SampledFrom([]triage.Action{triage.Accept, triage.Accept, triage.Reject, triage.Skip, triage.Pin}).Draw(t, "action")
	if action == triage.Pin {
		p.Target = 0
	}
	h.decide(action, p.Number, p.Target)
}

// rival is another reviewer, who decides a decided pair with or without having
// seen what became of it.
func (h *history) rival(t *rapid.T) {
	if len(h.facts.Decisions) == 0 {
		return
	}
	p := rapid.SampledFrom(h.facts.Decisions).Draw(t, "earlier").Pair
	if p.Target == 0 {
		return
	}
	if rapid.Bool().Draw(t, "reversed") {
		p = p.Reversed()
	}
	d := h.decide(rapid.SampledFrom([]triage.Action{triage.Accept, triage.Reject, triage.Skip}).Draw(t, "action"), p.Number, p.Target)
	d.By, d.Seen = rapid.SampledFrom([]string{"bo", "cy"}).Draw(t, "by"), rapid.Int64Range(0, d.Seq-1).Draw(t, "seen")
}

// unanswered are the decisions on pairs that still have a say.
func (h *history) unanswered() []triage.Decision {
	log := triage.InForce(h.facts.Decisions)
	return slices.DeleteFunc(slices.Clone(log), func(d triage.Decision) bool {
		return d.Action == triage.Pin || (d.Action == triage.Accept && !h.facts.Current(d.Pair, d.ItemHash, d.TargetHash)) ||
			slices.ContainsFunc(log, func(e triage.Decision) bool {
				return e.Key() == d.Key() && e.Seq > d.Seq && (e.By == d.By || e.Seen >= d.Seq || d.Via == triage.ViaReopen)
			})
	})
}

func (h *history) undoAny(t *rapid.T) {
	if inForce := triage.InForce(h.facts.Decisions); len(inForce) > 0 {
		h.undo(rapid.SampledFrom(inForce).Draw(t, "decision").Seq)
	}
}

// people change an item on GitHub.
func (h *history) people(t *rapid.T) {
	it := h.item(h.number(t))
	switch rapid.IntRange(0, 4).Draw(t, "change") {
	case 0:
		h.edit(it.Number)
	case 1:
		it.Comments++
	case 2:
		it.Locked = !it.Locked
	case 3:
		it.Author = "keeper"
	case 4:
		if it.IsOpen() {
			it.State = triage.StateClosed
		}
	}
}

func (h *history) reopen(t *rapid.T) {
	n := h.number(t)
	for i, c := range h.facts.Closures {
		if c.Number == n && c.Outcome == triage.OutcomeClosed {
			h.facts.Closures[i].Outcome, h.item(n).State = triage.OutcomeReopened, triage.StateOpen
			h.decide(triage.Reject, n, c.Target).Via = triage.ViaReopen
			delete(h.closedInto, n)
		}
	}
}

// apply closes some rows of the plan, and may be killed between intent and close.
func (h *history) apply(t *rapid.T) {
	board := h.board()
	h.facts.Edges = board.Clusters.Edges
	for _, row := range board.Plan.Closes() {
		if !rapid.Bool().Draw(t, "signed") {
			continue
		}
		outcome := rapid.SampledFrom([]triage.Outcome{triage.OutcomeClosed, triage.OutcomeClosed, triage.OutcomeIntended}).Draw(t, "outcome")
		h.facts.Closures = slices.DeleteFunc(h.facts.Closures, func(c triage.Closure) bool { return c.Number == row.Number })
		h.facts.Closures = append(h.facts.Closures, triage.Closure{Pair: row.Pair(), Outcome: outcome})
		if earlier := h.closedInto[row.Number]; earlier != 0 && earlier != row.Canonical {
			t.Fatalf("#%d closes into #%d, though its close into #%d had begun", row.Number, row.Canonical, earlier)
		}
		h.closedInto[row.Number] = row.Canonical
		if outcome == triage.OutcomeClosed {
			h.item(row.Number).State = triage.StateClosed
		}
	}
}

func (h *history) check(t *rapid.T) {
	b := h.board()
	for number, target := range h.closedInto {
		if further := h.closedInto[target]; further != 0 {
			t.Fatalf("a chain has formed: #%d, #%d, #%d", number, target, further)
		}
	}
	for _, row := range b.Plan.Closes() {
		item, canonical := h.item(row.Number), h.item(row.Canonical)
		if other, ok := b.Row(row.Canonical); ok {
			t.Fatalf("#%d is a target and has the row %+v", row.Canonical, other)
		}
		if !item.IsOpen() || !canonical.IsOpen() || item.Locked || canonical.Locked || item.Author == "keeper" {
			t.Fatalf("the plan closes %+v into %+v", item, canonical)
		}
		if row.Review == triage.Unreviewed && !h.judgedDuplicate(row.Pair()) {
			t.Fatalf("%+v has no direct evidence", row)
		}
	}
	last := make(map[triage.Pair]triage.Decision)
	disputed := make(map[triage.Pair]bool)
	for _, d := range h.unanswered() {
		if e, ok := last[d.Key()]; ok && (e.Action != d.Action || (d.Action == triage.Accept && e.Pair != d.Pair)) {
			disputed[d.Key()] = true
		}
		last[d.Key()] = d
	}
	for p, d := range last {
		if (d.Action == triage.Reject || disputed[p]) && b.Clusters.Canonical(p.Number) == b.Clusters.Canonical(p.Target) {
			t.Fatalf("%s are rejected or disputed, and share a cluster", p)
		}
	}
	for _, v := range h.facts.Verdicts {
		open := h.item(v.Number).IsOpen() && h.item(v.Target).IsOpen()
		if v.Relation == triage.Contradictory && open && h.facts.Applies(&v) && b.Clusters.Canonical(v.Number) == b.Clusters.Canonical(v.Target) {
			t.Fatalf("%s contradict each other, and share a cluster", v.Pair)
		}
	}
	queued := make(map[triage.Pair]bool)
	for _, e := range b.Queue {
		if queued[e.Key()] || (last[e.Key()].Action == triage.Reject && e.Dispute == nil) || disputed[e.Key()] != (e.Dispute != nil) ||
			!h.item(e.Number).IsOpen() || !h.item(e.Target).IsOpen() {
			t.Fatalf("%s should not be in the queue %s", e.Pair, spell(b.Queue))
		}
		queued[e.Key()] = true
	}
	for p := range disputed {
		if !queued[p] && h.item(p.Number).IsOpen() && h.item(p.Target).IsOpen() {
			t.Fatalf("the dispute over %s is not in the queue %s", p, spell(b.Queue))
		}
	}
	for _, row := range b.Plan.Closes() {
		if row.Review == triage.Unreviewed && !queued[row.Pair().Key()] {
			t.Fatalf("the proposed close %+v is not in the queue %s", row, spell(b.Queue))
		}
	}
}

func (h *history) judgedDuplicate(p triage.Pair) bool {
	return slices.ContainsFunc(h.facts.Verdicts, func(v triage.Verdict) bool {
		relation := v.RelationOf(p.Number)
		return v.Key() == p.Key() && v.Confidence >= 0.9 && h.facts.Current(v.Pair, v.ItemHash, v.TargetHash) &&
			(relation == triage.Equivalent || relation == triage.Subset)
	})
}

func randomHistory(t *rapid.T, check func(*history, *rapid.T)) *history {
	h := &history{world: newWorld(rapid.IntRange(2, 9).Draw(t, "items")), closedInto: make(map[int]int)}
	for range rapid.IntRange(0, 14).Draw(t, "verdicts") {
		h.verdict(t)
	}
	t.Repeat(map[string]func(*rapid.T){
		"verdict": h.verdict, "decision": h.decision, "rival": h.rival, "undo": h.undoAny,
		"people": h.people, "reopen": h.reopen, "apply": h.apply,
		"": func(t *rapid.T) { check(h, t) },
	})
	return h
}

func TestNoHistoryBreaksThePlansPromises(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { randomHistory(t, (*history).check) })
}

func TestThePlanDoesNotDependOnTheOrderOfFacts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := randomHistory(t, func(*history, *rapid.T) {})
		before := h.board()
		h.facts.Verdicts = rapid.Permutation(h.facts.Verdicts).Draw(t, "verdicts")
		h.facts.Edges = rapid.Permutation(h.facts.Edges).Draw(t, "edges")
		if after := h.board(); plan.Hash(after.Plan) != plan.Hash(before.Plan) || spell(after.Queue) != spell(before.Queue) {
			t.Fatalf("rows %v became %v; queue %s became %s", rows(before), rows(after), spell(before.Queue), spell(after.Queue))
		}
	})
}

func TestUndoRestoresThePlan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := randomHistory(t, func(*history, *rapid.T) {})
		before, seen := h.board(), len(h.facts.Decisions)
		h.decision(t)
		h.undo(int64(seen + 1))
		if after := before.With(h.facts.Decisions[seen:]); plan.Hash(after.Plan) != plan.Hash(before.Plan) {
			t.Fatalf("rows %v became %v", rows(before), rows(after))
		}
	})
}

func TestStoringTheEdgesKeepsThePlan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := randomHistory(t, func(*history, *rapid.T) {})
		before := h.board()
		h.facts.Edges = before.Clusters.Edges
		if after := h.board(); plan.Hash(after.Plan) != plan.Hash(before.Plan) {
			t.Fatalf("rows %v became %v", rows(before), rows(after))
		}
	})
}

func TestABoardThatTookInDecisionsIsTheOneThatStartedWithThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := randomHistory(t, func(*history, *rapid.T) {})
		earlier, log := h.facts, h.facts.Decisions
		earlier.Decisions = log[:rapid.IntRange(0, len(log)).Draw(t, "known")]
		got := plan.New(&earlier)
		for i := len(earlier.Decisions); i < len(log); i++ {
			got = got.With(log[i : i+1])
		}
		want := h.board()
		if diff := cmp.Diff([][]plan.Entry{want.Queue, want.Fixed}, [][]plan.Entry{got.Queue, got.Fixed}); diff != "" {
			t.Fatal(diff)
		}
	})
}
