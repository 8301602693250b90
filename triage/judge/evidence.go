// Package judge holds the rules about verdicts: what a model is asked and how
// its reply is read, the local judge that needs no model, and the vetoes that
// decide which verdicts are sound.
package judge

import (
	"cmp"
	"slices"

	"dupcanon/triage"
)

// Finding is a verdict that counts, weighed against the items as they are now.
type Finding struct {
	triage.Verdict
	// Veto is the first that applies to a duplicate verdict, if any does.
	Veto triage.Veto
	// Likelihood is how likely the two are duplicates, whatever the relation.
	Likelihood float64
}

// Sound reports whether this is a duplicate verdict that no veto applies to.
func (f *Finding) Sound() bool { return f.Relation.IsDuplicate() && f.Veto == "" }

// Stopped reports whether a veto is worth counting. Nearly all of the local
// judge's verdicts are only hints for the queue.
func (f *Finding) Stopped(limits triage.Thresholds) bool {
	return f.Veto != "" && (!f.Judge.IsLocal() || f.Confidence >= limits.MinEdge)
}

// Evidence is the verdicts of a scope that count: those on the current texts,
// and the local judge's only on pairs that the model has not judged. It does
// not depend on any decision, so a review weighs it once.
type Evidence struct {
	byPair map[triage.Pair]*Finding
	ranked []*Finding
	sound  []*Finding

	contradictions []*Finding
	links          map[int][]*Finding
}

// Weigh picks the verdicts that count and applies the vetoes to them.
func Weigh(facts *triage.Facts) *Evidence {
	findings := make([]Finding, 0, len(facts.Verdicts))
	byModel := make(map[triage.Pair]bool)
	for _, v := range facts.Verdicts {
		if !facts.Applies(&v) {
			continue
		}
		findings = append(findings, Finding{Verdict: v})
		if !v.Judge.IsLocal() {
			byModel[v.Key()] = true
		}
	}

	e := &Evidence{byPair: make(map[triage.Pair]*Finding, len(findings))}
	var overruled []*Finding
	for i := range findings {
		if f := &findings[i]; !f.Judge.IsLocal() || !byModel[f.Key()] {
			e.byPair[f.Pair] = f
			e.ranked = append(e.ranked, f)
		} else {
			overruled = append(overruled, f)
		}
	}
	vetoes := facts.Scope.Type.Policy().Vetoes
	for _, f := range e.ranked {
		if f.Relation.IsDuplicate() {
			f.Veto = firstVeto(vetoes, f, e.byPair[f.Reversed()], facts)
		}
		f.Likelihood = likelihood(f)
		if f.Sound() {
			e.sound = append(e.sound, f)
		}
	}
	slices.SortFunc(e.ranked, likeliestFirst)
	slices.SortFunc(e.sound, likeliestFirst)
	e.relate(facts.Scope.Type.Policy(), overruled)
	return e
}

func likeliestFirst(a, b *Finding) int {
	return cmp.Or(cmp.Compare(b.Likelihood, a.Likelihood), a.Compare(b.Pair))
}

func firstVeto(vetoes []triage.Veto, f, reverse *Finding, facts *triage.Facts) triage.Veto {
	limits := facts.Setup.Thresholds
	for _, veto := range vetoes {
		var applies bool
		switch veto {
		case triage.VetoBelowMinEdge:
			applies = f.Confidence < limits.MinEdge
		case triage.VetoTargetNotOpen:
			applies = !facts.Item(f.Target).IsOpen()
		case triage.VetoThinReport:
			applies = f.Thin
		case triage.VetoKindMismatch:
			applies = f.KindMismatch
		case triage.VetoJudgeDisagrees:
			applies = reverse != nil && !reverse.Relation.IsDuplicate()
		case triage.VetoGapTooSmall:
			applies = f.Lead < limits.MinGap
		case triage.VetoUnconfirmed:
			applies = f.Judge.IsLocal()
		case triage.VetoNotSimilar:
			applies = f.Lead <= 0
		}
		if applies {
			return veto
		}
	}
	return ""
}

// likelihood puts every relation on one scale for the review queue. The local
// judge's confidence already is such a likelihood. A model's is discounted by
// what casts doubt on it; the factors only have to give a sensible order.
func likelihood(f *Finding) float64 {
	const (
		doubted     = 0.5  // a veto speaks against the verdict itself
		superseding = 0.4  // one replaces the other, which often ends in a close
		hesitant    = 0.25 // the share of a model's doubt that goes to "duplicate"
	)
	switch {
	case f.Relation == triage.Supersedes || f.Relation == triage.Superseded:
		return superseding * f.Confidence
	case !f.Relation.IsDuplicate():
		return hesitant * (1 - f.Confidence)
	case !f.Judge.IsLocal() && (f.Thin || f.KindMismatch || f.Veto == triage.VetoJudgeDisagrees):
		return doubted * f.Confidence
	default:
		return f.Confidence
	}
}

// On returns the finding on the pair's item against its target, or nil.
func (e *Evidence) On(p triage.Pair) *Finding { return e.byPair[p] }

// Between returns the finding that says most for the pair, in either direction,
// or nil.
func (e *Evidence) Between(p triage.Pair) *Finding {
	forward, reverse := e.byPair[p], e.byPair[p.Reversed()]
	switch {
	case forward == nil:
		return reverse
	case reverse == nil:
		return forward
	case forward.Sound() != reverse.Sound():
		if forward.Sound() {
			return forward
		}
		return reverse
	case reverse.Likelihood > forward.Likelihood:
		return reverse
	default:
		return forward
	}
}

// Ranked returns every finding, likeliest first. The caller must not change it.
func (e *Evidence) Ranked() []*Finding { return e.ranked }

// Sound returns the sound findings, most confident first. The caller must not
// change it.
func (e *Evidence) Sound() []*Finding { return e.sound }

// Edges gives each item its one accepted edge, most confident first. A stored
// edge stays while it is sound and not rejected, so that clusters do not flip
// as verdicts arrive; otherwise the item's most confident sound verdict is it.
func (e *Evidence) Edges(stored []triage.Edge, rejected func(triage.Pair) bool) []triage.Edge {
	chosen := make(map[int]*Finding)
	for _, edge := range stored {
		if f := e.byPair[edge.Pair]; f != nil && f.Sound() && !rejected(f.Pair) {
			chosen[f.Number] = f
		}
	}
	var edges []triage.Edge
	for _, f := range e.sound {
		if chosen[f.Number] == nil && !rejected(f.Pair) {
			chosen[f.Number] = f
		}
		if chosen[f.Number] == f {
			edges = append(edges, triage.Edge{Pair: f.Pair, Confidence: f.Confidence, Judge: f.Judge})
		}
	}
	return edges
}

// SetLeads fills in the Lead of the verdicts on one item's candidates, which
// come in the same order.
func SetLeads(verdicts []triage.Verdict, candidates []triage.Candidate) {
	for i := range verdicts {
		verdicts[i].Lead = triage.NoRival
		for j, rival := range candidates {
			if j != i && !verdicts[j].Relation.IsDuplicate() {
				verdicts[i].Lead = min(verdicts[i].Lead, candidates[i].Cosine-rival.Cosine)
			}
		}
	}
}

// InForce lists the judges whose verdicts count in a scope. A later one's take
// over from an earlier one's.
func InForce(setup triage.Setup) []triage.Judge {
	if setup.Model == (triage.Judge{}) {
		return []triage.Judge{LocalJudge()}
	}
	return []triage.Judge{LocalJudge(), setup.Model}
}

// Latest picks, of any stored verdicts, the one in force on each pair's current
// texts.
func Latest(facts *triage.Facts, stored []triage.Verdict) map[triage.Pair]triage.Verdict {
	latest := make(map[triage.Pair]triage.Verdict)
	for _, by := range InForce(facts.Setup) {
		for _, v := range stored {
			if v.Judge == by && facts.Applies(&v) {
				latest[v.Pair] = v
			}
		}
	}
	return latest
}
