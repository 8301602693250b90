package triage

import "cmp"

// Policy holds everything that differs between item types, so that no rule has
// to ask which type it has.
type Policy struct {
	// Noun names one item to people and to models.
	Noun string
	// StripBoilerplate removes template text before items are compared.
	StripBoilerplate bool
	// NativeDuplicate says that GitHub can close the item as a duplicate, with
	// a link. Otherwise only the comment names the canonical.
	NativeDuplicate bool
	// Rubric tells a model what makes two such items duplicates.
	Rubric string
	// Vetoes are tried in order on each duplicate verdict.
	Vetoes []Veto
	// Order picks the canonical where no reviewer or earlier close has.
	Order []Criterion
}

// Criterion is one step of an order of preference among items.
type Criterion struct {
	// Why completes "it is the canonical because ...".
	Why string
	// Compare is negative when a is preferred.
	Compare func(a, b *Item) int
}

var (
	gitHubVetoes = []Veto{VetoTargetNotOpen, VetoThinReport, VetoKindMismatch, VetoBelowMinEdge, VetoJudgeDisagrees, VetoGapTooSmall}

	gitHubOrder = []Criterion{
		{"it has the most discussion", func(a, b *Item) int {
			return cmp.Compare(b.Comments+b.ReviewComments, a.Comments+a.ReviewComments)
		}},
		{"it is the oldest", compareAge},
		{"it has the lowest number", func(a, b *Item) int { return cmp.Compare(a.Number, b.Number) }},
	}

	policies = map[ItemType]Policy{
		Issue: {
			Noun:             "issue",
			StripBoilerplate: true,
			NativeDuplicate:  true,
			Rubric: "Ask: would resolving one issue resolve the other? A shared topic, component, symptom or " +
				"template is not enough. The same failure on another platform, in another function or from " +
				"another cause is a different issue, and so are an author's deliberate siblings.",
			Vetoes: gitHubVetoes,
			Order:  gitHubOrder,
		},
		PullRequest: {
			Noun:             "pull request",
			StripBoilerplate: true,
			Rubric: "Ask: would merging one pull request leave the other with nothing to do? A shared topic or " +
				"file is not enough. A backport to another branch, a follow-up and another step of one series " +
				"are not duplicates.",
			Vetoes: gitHubVetoes,
			Order:  gitHubOrder,
		},
	}
)

// Policy returns the rules for items of this type.
func (t ItemType) Policy() Policy { return policies[t] }

// compareAge puts the older item first, and one of unknown age last.
func compareAge(a, b *Item) int {
	if a.CreatedAt.IsZero() || b.CreatedAt.IsZero() {
		return b.CreatedAt.Compare(a.CreatedAt)
	}
	return a.CreatedAt.Compare(b.CreatedAt)
}
