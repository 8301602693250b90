package plan_test

import (
	"strings"
	"testing"

	"dupcanon/triage"
	"dupcanon/triage/judge"
)

func TestRows(t *testing.T) {
	const accept, reject, skip, pin = triage.Accept, triage.Reject, triage.Skip, triage.Pin
	for _, c := range []struct {
		name  string
		setup func(w *world)
		want  string
	}{
		{"a sound verdict proposes a close", func(w *world) { w.same(2, 1) }, "2>1 unreviewed"},
		{"equivalent holds both ways", func(w *world) { w.same(1, 2) }, "2>1 unreviewed"},
		{"exactly min-close is enough", func(w *world) { w.judge(2, 1, triage.Equivalent, 0.9) }, "2>1 unreviewed"},
		{"min-edge links but does not close", func(w *world) { w.judge(2, 1, triage.Equivalent, 0.85) }, "2>1 low_confidence"},
		{"the lesser item closes", func(w *world) { w.judge(2, 1, triage.Subset, 1) }, "2>1 unreviewed"},
		{"also when told from the other end", func(w *world) { w.judge(1, 2, triage.Superset, 1) }, "2>1 unreviewed"},
		{"the greater item does not", func(w *world) { w.judge(2, 1, triage.Superset, 1) }, "2>1 no_direct_evidence"},
		{"superseding is no duplicate", func(w *world) { w.judge(2, 1, triage.Superseded, 1) }, ""},
		{"a row of verdicts is no direct evidence", func(w *world) { w.same(2, 1); w.same(3, 2) }, "2>1 unreviewed, 3>1 no_direct_evidence"},

		{"veto: below min-edge", func(w *world) { w.judge(2, 1, triage.Equivalent, 0.84) }, ""},
		{"veto: target not open", func(w *world) { w.same(2, 1); w.item(1).State = triage.StateClosed }, ""},
		{"veto: thin", func(w *world) { w.same(2, 1).Thin = true }, ""},
		{"veto: kinds differ", func(w *world) { w.same(2, 1).KindMismatch = true }, ""},
		{"veto: the judge disagrees", func(w *world) { w.same(2, 1); w.judge(1, 2, triage.Unrelated, 0.6) }, ""},
		{"veto: a rival is as near", func(w *world) { w.same(2, 1).Lead = 0.014 }, ""},
		{"an edit outdates a verdict", func(w *world) { w.same(2, 1); w.edit(1) }, ""},
		{"the model takes over from the local judge", func(w *world) { w.guess(2, 1, 0.95); w.judge(1, 2, triage.Unrelated, 0.9) }, ""},
		{"the local judge cannot veto the model", func(w *world) {
			w.same(2, 1)
			w.judge(1, 2, triage.Unrelated, 0.99).Judge = judge.LocalJudge()
		}, "2>1 unreviewed"},

		{"clusters merge on their canonicals", func(w *world) {
			w.same(1, 2)
			w.same(3, 4)
			w.judge(3, 1, triage.Equivalent, 0.92)
		}, "2>1 unreviewed, 3>1 unreviewed, 4>1 no_direct_evidence"},
		{"but not on other members", func(w *world) {
			w.same(2, 1)
			w.same(4, 3)
			w.judge(4, 2, triage.Equivalent, 0.92)
		}, "2>1 unreviewed, 4>3 unreviewed"},
		{"the first edge stays", func(w *world) {
			w.judge(4, 1, triage.Equivalent, 0.91)
			w.judge(4, 2, triage.Equivalent, 0.99)
			w.facts.Edges = []triage.Edge{{Pair: pair(4, 1)}}
		}, "4>1 unreviewed"},
		{"until its pair is rejected", func(w *world) {
			w.same(4, 1)
			w.judge(4, 2, triage.Equivalent, 0.91)
			w.facts.Edges = []triage.Edge{{Pair: pair(4, 1)}}
			w.decide(reject, 1, 4)
		}, "4>2 unreviewed"},

		{"canonical: most discussion", func(w *world) { w.same(2, 1); w.item(2).Comments = 1 }, "1>2 unreviewed"},
		{"canonical: an accept's target beats discussion", func(w *world) { w.decide(accept, 1, 2); w.item(1).Comments = 9 }, "1>2 accepted"},
		{"canonical: the end of a row of accepts", func(w *world) { w.decide(accept, 1, 2); w.decide(accept, 2, 3) }, "1>3 accepted, 2>3 accepted"},
		{"canonical: earlier closes beat an accept", func(w *world) { w.closeInto(3, 2); w.decide(accept, 2, 1) }, "1>2 accepted, 3>2 not_open"},
		{"canonical: the latest pin", func(w *world) { w.decide(accept, 2, 1); w.decide(pin, 1, 0); w.decide(pin, 2, 0) }, "1>2 accepted"},
		{"canonical: never a closed pin", func(w *world) {
			w.decide(accept, 2, 1)
			w.decide(pin, 1, 0)
			w.item(1).State = triage.StateClosed
		}, "1>2 not_open"},

		{"guardrail: maintainer author", func(w *world) { w.decide(accept, 2, 1); w.item(2).Author = "KEEPER" }, "2>1 maintainer_author"},
		{"guardrail: member by association", func(w *world) { w.decide(accept, 2, 1); w.item(2).Association = "MEMBER" }, "2>1 maintainer_author"},
		{"guardrail: maintainer assignee", func(w *world) { w.decide(accept, 2, 1); w.item(2).Assignees = []string{"x", "keeper"} }, "2>1 maintainer_assignee"},
		{"guardrail: deleted author", func(w *world) { w.decide(accept, 2, 1); w.item(2).Author = "" }, "2>1 uncertain_maintainer_identity"},
		{"guardrail: unknown assignees", func(w *world) { w.decide(accept, 2, 1); w.item(2).AssigneesKnown = false }, "2>1 uncertain_maintainer_identity"},
		{"guardrail: unknown permissions", func(w *world) { w.decide(accept, 2, 1); w.item(2).Assignees = []string{"vague"} }, "2>1 uncertain_maintainer_identity"},
		{"guardrail: no list", func(w *world) { w.decide(accept, 2, 1); w.facts.Maintainers = triage.Maintainers{} }, "2>1 uncertain_maintainer_identity"},
		{"guardrail: locked", func(w *world) { w.decide(accept, 2, 1); w.item(2).Locked = true }, "2>1 locked"},
		{"guardrail: canonical locked", func(w *world) { w.decide(accept, 2, 1); w.item(1).Locked = true }, "2>1 canonical_locked"},
		{"guardrail: chain", func(w *world) {
			w.closeInto(3, 1)
			w.closeInto(4, 2)
			w.decide(accept, 2, 1)
		}, "2>1 would_create_chain, 3>1 not_open, 4>1 not_open"},
		{"an intent counts as a close", func(w *world) {
			w.facts.Closures = []triage.Closure{{Pair: pair(3, 2), Outcome: triage.OutcomeIntended}}
			w.decide(accept, 3, 2)
			w.decide(accept, 2, 1)
			w.decide(pin, 1, 0)
		}, "2>1 would_create_chain, 3>1 not_open"},
		{"old closes into a closed item need no plan", func(w *world) { w.closeInto(2, 1); w.item(1).State = triage.StateClosed }, ""},

		{"an edit outdates an accept", func(w *world) { w.decide(accept, 2, 1); w.edit(2) }, ""},
		{"but a reject stands", func(w *world) { w.decide(reject, 2, 1); w.edit(2); w.same(2, 1) }, ""},
		{"a reject splits a row of verdicts", func(w *world) { w.same(2, 1); w.same(3, 2); w.decide(reject, 3, 1) }, "2>1 unreviewed"},
		{"undo restores the earlier decision", func(w *world) { w.decide(accept, 2, 1); w.decide(reject, 2, 1); w.undo(2) }, "2>1 accepted"},
		{"a skip", func(w *world) { w.same(2, 1); w.decide(skip, 2, 1) }, "2>1 reviewer_skipped"},
		{"a skip the other way round", func(w *world) { w.same(2, 1); w.decide(skip, 1, 2) }, "2>1 reviewer_skipped"},
		{"an earlier accept does not lift a skip", func(w *world) {
			w.decide(accept, 3, 2)
			w.decide(accept, 2, 1)
			w.decide(skip, 3, 1)
		}, "2>1 accepted, 3>1 reviewer_skipped"},
		{"a reopened item stays out of other clusters", func(w *world) { w.decide(reject, 3, 1).Via = triage.ViaReopen; w.same(3, 2) }, "3>2 reopened"},
		{"until it is accepted again", func(w *world) { w.decide(reject, 3, 1).Via = triage.ViaReopen; w.decide(accept, 3, 1) }, "3>1 accepted"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(4)
			c.setup(w)
			if got := strings.Join(rows(w.board()), ", "); got != c.want {
				t.Errorf("rows are %q, want %q", got, c.want)
			}
		})
	}
}
