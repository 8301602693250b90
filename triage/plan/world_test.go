package plan_test

import (
	"fmt"
	"slices"
	"time"

	"dupcanon/triage"
	"dupcanon/triage/judge"
	"dupcanon/triage/plan"
)

var model = triage.Judge{Provider: "gemini", Model: "m", PromptVersion: 1}

// world builds facts. Its items start open, by outsiders, and oldest first.
type world struct{ facts triage.Facts }

func newWorld(items int) *world {
	w := &world{triage.Facts{
		Repo:        triage.Repo{Host: "github.com", Owner: "acme", Name: "widgets"},
		Scope:       triage.Scope{Type: triage.Issue, Source: triage.SourceRaw},
		Setup:       triage.Setup{Model: model, Thresholds: triage.DefaultThresholds()},
		Maintainers: triage.Maintainers{Origin: triage.FromList, Logins: []string{"keeper"}, Uncertain: []string{"vague"}},
	}}
	for n := 1; n <= items; n++ {
		w.facts.Items = append(w.facts.Items, triage.Item{
			Type: triage.Issue, Number: n, State: triage.StateOpen, Author: "reporter", AssigneesKnown: true,
			CreatedAt: time.Date(2026, 1, n, 0, 0, 0, 0, time.UTC), ContentHash: fmt.Sprint("text", n),
		})
	}
	return w
}

func pair(number, target int) triage.Pair { return triage.Pair{Number: number, Target: target} }

func (w *world) item(n int) *triage.Item { return w.facts.Item(n) }

func (w *world) edit(n int) { w.item(n).ContentHash += "'" }

func (w *world) closeInto(n, target int) {
	w.item(n).State, w.item(n).DuplicateOf = triage.StateClosed, target
}

// judge adds a verdict of the model, and returns it to be adjusted.
func (w *world) judge(n, target int, relation triage.Relation, confidence float64) *triage.Verdict {
	w.facts.Verdicts = append(w.facts.Verdicts, triage.Verdict{
		Pair: pair(n, target), ItemHash: w.item(n).ContentHash, TargetHash: w.item(target).ContentHash,
		Judge: model, Relation: relation, Confidence: confidence, Lead: triage.NoRival,
	})
	return &w.facts.Verdicts[len(w.facts.Verdicts)-1]
}

func (w *world) same(n, target int) *triage.Verdict {
	return w.judge(n, target, triage.Equivalent, 0.95)
}

func (w *world) guess(n, target int, likelihood float64) {
	w.judge(n, target, triage.Equivalent, likelihood).Judge = judge.LocalJudge()
}

func (w *world) decide(action triage.Action, n, target int) *triage.Decision {
	seq := int64(len(w.facts.Decisions) + 1)
	d := triage.Decision{Seq: seq, Batch: seq, Action: action, Pair: pair(n, target), ItemHash: w.item(n).ContentHash, Via: triage.ViaKey}
	if target != 0 {
		d.TargetHash = w.item(target).ContentHash
	}
	w.facts.Decisions = append(w.facts.Decisions, d)
	return &w.facts.Decisions[seq-1]
}

func (w *world) undo(seq int64) {
	d := w.facts.Decisions[seq-1]
	w.decide(triage.Undo, d.Number, d.Target).Undoes = seq
}

// board takes a snapshot, so the world can go on changing.
func (w *world) board() *plan.Board {
	facts := w.facts
	facts.Items = slices.Clone(facts.Items)
	return plan.New(&facts)
}

// rows spells a plan as "2>1 accepted", with the skip reason for a skip.
func rows(b *plan.Board) []string {
	var out []string
	for _, r := range b.Plan.Rows {
		out = append(out, fmt.Sprintf("%d>%d %s%s", r.Number, r.Canonical, r.Review, r.SkipReason))
	}
	return out
}
