package gate_test

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"dupcanon/triage"
	"dupcanon/triage/gate"
	"dupcanon/triage/plan"
)

// The properties are repeatable; -rapid.seed tries others.
func init() { _ = flag.Set("rapid.seed", "1") }

var model = triage.Judge{Provider: "openai", Model: "m", PromptVersion: 1}

// world pairs #2 with #1, #4 with #3 and so on, at the given confidences. Each
// even item also looks like the next odd one.
func world(confidences []float64) (*triage.Facts, []triage.CandidateSet) {
	facts := &triage.Facts{
		Scope: triage.Scope{Type: triage.Issue, Source: triage.SourceRaw},
		Setup: triage.Setup{Model: model, Thresholds: triage.DefaultThresholds()},
	}
	var sets []triage.CandidateSet
	for i, confidence := range confidences {
		n := 2*i + 2
		for _, number := range []int{n - 1, n} {
			facts.Items = append(facts.Items, triage.Item{Type: triage.Issue, Number: number, State: triage.StateOpen, Author: "a", AssigneesKnown: true})
		}
		facts.Verdicts = append(facts.Verdicts, triage.Verdict{
			Pair: triage.Pair{Number: n, Target: n - 1}, Judge: model, Relation: triage.Equivalent, Confidence: confidence, Lead: triage.NoRival,
		})
		sets = append(sets, triage.CandidateSet{Number: n, Candidates: []triage.Candidate{{Number: n - 1, Cosine: 0.9}, {Number: n + 1, Cosine: 0.5}}})
	}
	return facts, sets
}

func TestTheIntervalIsWilsons(t *testing.T) {
	for tally, want := range map[gate.Tally]string{
		{}: "0.000 1.000", {Labelled: 100, Correct: 90}: "0.826 0.945", {Labelled: 100, Correct: 96}: "0.902 0.984",
		{Labelled: 10, Correct: 10}: "0.722 1.000", {Labelled: 10}: "0.000 0.278",
	} {
		low, high := tally.Interval()
		if got := fmt.Sprintf("%.3f %.3f", low, high); got != want {
			t.Errorf("%+v: got %s, want %s", tally, got, want)
		}
	}
}

func TestEveryProposalIsAsLikelyToBeDrawn(t *testing.T) {
	const proposals, size, draws = 20, 5, 1000
	facts, _ := world(slices.Repeat([]float64{0.91, 0.99}, proposals/2))
	board, times := plan.New(facts), make(map[triage.Pair]float64)
	for seed := range int64(draws) {
		for _, p := range gate.NewLedger(nil, nil).Draw(board, nil, size, seed).Pairs {
			times[p.Pair]++
		}
	}
	for _, v := range facts.Verdicts {
		if want := float64(draws * size / proposals); math.Abs(times[v.Pair]-want) > 55 { // four standard deviations
			t.Errorf("%s was drawn %g times, want about %g", v.Pair, times[v.Pair], want)
		}
	}
}

func TestADrawIsRepeatableAndIgnoresDecisions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		confidences := rapid.SliceOfN(rapid.SampledFrom([]float64{0.1, 0.5, 0.87, 0.9, 0.99}), 3, 40).Draw(t, "confidences")
		size, seed := rapid.IntRange(1, 50).Draw(t, "size"), rapid.Int64().Draw(t, "seed")
		facts, sets := world(confidences)
		board := plan.New(facts)
		s := gate.NewLedger(nil, nil).Draw(board, sets, size, seed)

		roles, distinct := make(map[triage.Role]int), make(map[triage.Pair]bool)
		for _, p := range s.Pairs {
			roles[p.Role]++
			distinct[p.Key()] = true
			if proposed := p.Target == p.Number-1 && p.Number%2 == 0 && confidences[p.Number/2-1] >= 0.9; proposed != (p.Role == triage.RoleProposal) {
				t.Fatalf("%+v has the wrong role", p)
			}
		}
		if len(distinct) != len(s.Pairs) || roles[triage.RoleProposal] != min(size, s.Proposed) || roles[triage.RoleNearMiss] == 0 ||
			roles[triage.RoleProposal]+roles[triage.RoleQueue] != min(size, len(confidences)) {
			t.Fatalf("drew %v of %d proposals: %+v", roles, s.Proposed, s.Pairs)
		}

		var decisions []triage.Decision
		for i, v := range facts.Verdicts {
			action := rapid.SampledFrom([]triage.Action{triage.Accept, triage.Reject, triage.Skip, triage.Pin}).Draw(t, "action")
			decisions = append(decisions, triage.Decision{Seq: int64(i + 1), Action: action, Pair: v.Pair})
		}
		if again := gate.NewLedger(nil, nil).Draw(board.With(decisions), sets, size, seed); !slices.Equal(again.Pairs, s.Pairs) {
			t.Fatalf("after decisions it drew %+v, not %+v", again.Pairs, s.Pairs)
		}
	})
}

func TestTheAdvisedMinCloseIsTheLowestThatIsPreciseEnough(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		confidences := rapid.SliceOfN(rapid.SampledFrom([]float64{0.9, 0.925, 0.929, 0.95, 1}), 20, 60).Draw(t, "confidences")
		facts, _ := world(confidences)
		s := gate.NewLedger(nil, nil).Draw(plan.New(facts), nil, 100, 1)
		var labels []triage.Label
		for i, p := range s.Pairs {
			label := triage.Label{Seq: int64(i + 1), Pair: p.Pair, Answer: triage.AnswerDuplicate}
			if p.Confidence < 0.95 && rapid.Bool().Draw(t, "wrong") {
				label.Answer = triage.AnswerUnsure
			}
			labels = append(labels, label)
		}
		at := func(minClose float64) gate.Evaluation {
			facts.Setup.Thresholds.MinClose = minClose
			return gate.NewLedger([]triage.Sample{s}, labels).Evaluate(plan.New(facts))
		}
		advised := at(0.9).Advised
		if advised != nil && (at(advised.From).Tally != advised.Tally || advised.Precision() < 0.9) {
			t.Fatalf("advised %+v, but that gives %+v", advised, at(advised.From).Tally)
		}
		for _, lower := range confidences {
			if ev := at(lower); ev.Labelled >= gate.MinAdvised && ev.Precision() >= 0.9 && (advised == nil || lower < advised.From) {
				t.Fatalf("advised %+v, but %g gives %+v", advised, lower, ev.Tally)
			}
		}
	})
}
