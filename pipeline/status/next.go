package status

import (
	"slices"

	"dupcanon/triage"
)

// StepKind is a thing to do next.
type StepKind int

// The steps.
const (
	Run StepKind = iota
	NameMaintainers
	Apply
	Sign    // the accepted closes
	SignAll // the whole plan
	Review
	ReviewDocuments
	ExportDocuments
)

// Step is the most useful thing to do next.
type Step struct {
	Kind StepKind
	Why  string
	// RunID is the close run to apply.
	RunID string
}

// nextStep finishes what is nearest to done before it starts anything else.
func nextStep(s Status) Step {
	for _, scope := range s.Scopes {
		if signed := scope.Signed; signed != nil && signed.Left > 0 {
			return Step{Kind: Apply, Why: "apply the signed run", RunID: signed.Run.ID}
		}
	}
	some := func(is func(Scope) bool) bool { return slices.ContainsFunc(s.Scopes, is) }
	switch {
	case !s.Maintainers.Known() && len(s.Scopes) > 0:
		return Step{Kind: NameMaintainers, Why: "name the maintainers, whose items are never closed"}
	case some(func(s Scope) bool { return s.Plan.Closes > 0 && s.Plan.Blocked == "" }):
		return Step{Kind: SignAll, Why: "sign the plan"}
	case some(func(s Scope) bool { return s.Plan.Closes > s.Plan.Unreviewed }):
		return Step{Kind: Sign, Why: "sign the accepted closes"}
	case some(func(s Scope) bool { return !s.Freshness.UpToDate() }):
		return Step{Kind: Run, Why: "analyse what is new"}
	case some(func(s Scope) bool { return s.Queue > 0 }):
		return Step{Kind: Review, Why: "review the queue"}
	case s.Documents != nil && s.Documents.ToReview+s.Documents.Contradictions[triage.ConflictPending] > 0:
		return Step{Kind: ReviewDocuments, Why: "review the documents"}
	case s.Documents != nil && len(s.Scopes) == 0:
		return Step{Kind: ExportDocuments, Why: "export the canonical chunks"}
	default:
		return Step{Kind: Run, Why: "look for new items"}
	}
}
