package judge

import (
	"slices"

	"dupcanon/triage"
)

// leastRelation is the confidence from which a relation other than a duplicate is
// shown or acted on.
const leastRelation = 0.5

// Contradictions returns the findings that two items contradict each other.
func (e *Evidence) Contradictions() []*Finding { return e.contradictions }

// Links returns the findings that another item complements, replaces or is
// replaced by this one, most confident first, one for each other item.
func (e *Evidence) Links(number int) []*Finding { return e.links[number] }

// relate files the findings that are neither duplicates nor unrelated. overruled
// are the local judge's on pairs that a model has judged.
func (e *Evidence) relate(policy triage.Policy, overruled []*Finding) {
	e.links = make(map[int][]*Finding)
	var linking []*Finding
	for _, f := range e.ranked {
		switch {
		case f.Confidence < leastRelation || f.Relation.IsDuplicate() || f.Relation == triage.Unrelated:
		case f.Relation == triage.Contradictory:
			e.contradictions = append(e.contradictions, f)
		default:
			linking = append(linking, f)
		}
	}
	for _, f := range overruled {
		// Models overlook one digit in a paragraph, and a merge would lose it.
		if policy.Statements && f.Relation == triage.Contradictory {
			e.contradictions = append(e.contradictions, f)
		}
	}
	slices.SortStableFunc(linking, func(a, b *Finding) int { return int(1e4 * (b.Confidence - a.Confidence)) })
	linked := make(map[triage.Pair]bool, len(linking))
	for _, f := range linking {
		if !linked[f.Key()] {
			linked[f.Key()] = true
			e.links[f.Number], e.links[f.Target] = append(e.links[f.Number], f), append(e.links[f.Target], f)
		}
	}
}

// AddsTo reports whether a judge found that the pair's item holds detail that its
// target lacks.
func (e *Evidence) AddsTo(p triage.Pair) bool {
	f := e.Between(p)
	return f != nil && f.RelationOf(p.Number) == triage.Superset
}

// SetMargins measures each Lead against the similarity that the type's policy
// asks of a merge, if it asks any, in place of the rivals.
func SetMargins(t triage.ItemType, verdicts []triage.Verdict, candidates []triage.Candidate) {
	if least := t.Policy().MergeAbove; least > 0 {
		for i := range verdicts {
			verdicts[i].Lead = candidates[i].Cosine - least
		}
	}
}
