package triage

import "time"

// Audit is a sample of candidate sets as a cheap and a strong judge saw it. Its
// opinions are no verdicts: they make no edge.
type Audit struct {
	ID            string
	Scope         Scope
	Cheap, Strong string
	Seed          int
	// MinEdge is the confidence from which an opinion counts as "duplicate".
	MinEdge float64
	// Sets is the size of the sample. Unanswered of them lack an opinion of either
	// judge, and are not among the pairs.
	Sets, Unanswered int
	At               time.Time
	Pairs            []AuditedPair
}

// AuditedPair is what both judges made of one pair.
type AuditedPair struct {
	Pair
	Cheap, Strong Opinion
}

// Opinion is what one judge of an audit said.
type Opinion struct {
	Relation   Relation `json:"relation"`
	Confidence float64  `json:"confidence"`
	Reason     string   `json:"reason"`
}

// Agreement counts an audit's pairs by who calls them duplicates.
type Agreement struct {
	Both       int `json:"both"`
	CheapOnly  int `json:"cheap_only"`
	StrongOnly int `json:"strong_only"`
	Neither    int `json:"neither"`
}

// Agreement returns the table of the audit, and the pairs on which the judges differ.
func (a *Audit) Agreement() (table Agreement, disputed []AuditedPair) {
	duplicate := func(o Opinion) bool { return o.Relation.IsDuplicate() && o.Confidence >= a.MinEdge }
	for _, p := range a.Pairs {
		switch cheap, strong := duplicate(p.Cheap), duplicate(p.Strong); {
		case cheap && strong:
			table.Both++
		case cheap:
			table.CheapOnly++
			disputed = append(disputed, p)
		case strong:
			table.StrongOnly++
			disputed = append(disputed, p)
		default:
			table.Neither++
		}
	}
	return table, disputed
}
