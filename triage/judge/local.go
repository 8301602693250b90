package judge

import (
	"math"
	"sync"

	"dupcanon/triage"
	"dupcanon/triage/retrieve"
)

const (
	// localFloor is the likelihood below which a pair is called unrelated.
	localFloor = 0.03
	// localCeiling keeps word statistics alone from linking two items.
	localCeiling = 0.84
)

// LocalJudge identifies the verdicts of Local.
func LocalJudge() triage.Judge {
	return triage.Judge{Provider: triage.LocalProvider, Model: "rules", PromptVersion: 2}
}

// Local judges an item's candidates by their texts, with no model. It returns one
// verdict for each, in order, and leaves the hashes, Judge, Thin and Lead to the
// caller. A pair gets the same likelihood from either end, whatever other
// candidates there are and however they were found.
func Local(ix *retrieve.Index, number int, candidates []triage.Candidate) []triage.Verdict {
	targets := make([]int, len(candidates))
	for i, c := range candidates {
		targets[i] = c.Number
	}
	verdicts := make([]triage.Verdict, len(candidates))
	readItem := readOnce(ix, number)
	for i, likeness := range ix.Likeness(number, targets) {
		v := triage.Verdict{Pair: triage.Pair{Number: number, Target: targets[i]}, Relation: triage.Unrelated, Confidence: 1}
		if pair := (localPair{ix, ix.Item(number), ix.Item(targets[i]), readItem, readOnce(ix, targets[i]), likeness}); pair.a != nil && pair.b != nil {
			if pair.a.Type.Policy().Statements {
				pair.judgeStatements(&v)
			} else {
				pair.judge(&v)
				pair.flagReports(&v)
			}
		}
		verdicts[i] = v
	}
	return verdicts
}

// localPair is two items under the local judge.
type localPair struct {
	ix   *retrieve.Index
	a, b *triage.Item
	// readA and readB wait until they are asked: most pairs are told apart without.
	readA, readB func() retrieve.Reading
	retrieve.Likeness
}

func readOnce(ix *retrieve.Index, number int) func() retrieve.Reading {
	return sync.OnceValue(func() retrieve.Reading { return ix.Read(ix.Item(number)) })
}

func (p localPair) judge(v *triage.Verdict) {
	likelihood := localCeiling * p.likelihood()
	finding := p.finding()
	likelihood = min(max(likelihood, finding.atLeast), finding.atMost)
	likelihood = math.Round(likelihood*1e4) / 1e4
	if likelihood < localFloor {
		v.Confidence = 1 - likelihood
		return
	}
	v.Relation, v.Confidence = triage.Equivalent, likelihood
	v.KindMismatch = localKindsDiffer(p.a, p.b)
	if v.Reason = finding.reason; v.Reason == "" {
		v.Reason = p.reason()
	}
}
