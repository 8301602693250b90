package triage

import "cmp"

// Policy holds everything that differs between item types, so that no rule has
// to ask which type it has.
type Policy struct {
	// Noun names one item to people and to models.
	Noun string
	// URLPath comes before the number in the address of an item on GitHub.
	URLPath string
	// StripBoilerplate removes template text before items are compared.
	StripBoilerplate bool
	// Closes says that a duplicate is closed, under a plan and its guardrails.
	// Otherwise it merges into its canonical at once, and only in the store.
	Closes bool
	// Statements says that the items state facts, where others report events. Any
	// value in which two differ then matters, the fuller of two is kept, and one
	// that is out of date is archived.
	Statements bool
	// MergeAbove, if set, is the similarity that a merge needs to go unreviewed.
	MergeAbove float64
	// NativeDuplicate says that GitHub can close the item as a duplicate, with
	// a link. Otherwise only the comment names the canonical.
	NativeDuplicate bool
	// Patch says that an item proposes a change, with a diff and a base branch.
	Patch bool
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
			URLPath:          "issues",
			Closes:           true,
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
			URLPath:          "pull",
			Closes:           true,
			StripBoilerplate: true,
			Patch:            true,
			Rubric: "Ask: would merging one pull request leave the other with nothing to do? A shared topic or " +
				"file is not enough. A backport to another branch, a follow-up and another step of one series " +
				"are not duplicates.",
			Vetoes: gitHubVetoes,
			Order:  gitHubOrder,
		},
		Chunk: {
			Noun:       "chunk",
			Statements: true,
			MergeAbove: 0.95,
			Rubric: "Each chunk is a passage of documentation, and its title is the heading above it. Ask: could one be " +
				"dropped without losing a fact? A shared topic or pattern is not enough. The same statement with another " +
				"number, version, default or negation is contradictory. One supersedes another only where the texts show " +
				"which is newer.",
			Vetoes: []Veto{VetoTargetNotOpen, VetoUnconfirmed, VetoBelowMinEdge, VetoJudgeDisagrees, VetoNotSimilar},
			Order:  chunkOrder,
		},
	}
)

// Policy returns the rules for items of this type.
func (t ItemType) Policy() Policy { return policies[t] }

// Plural names several items of this type: "pull requests".
func (t ItemType) Plural() string { return t.Policy().Noun + "s" }

// compareAge puts the older item first, and one of unknown age last.
func compareAge(a, b *Item) int {
	if a.CreatedAt.IsZero() || b.CreatedAt.IsZero() {
		return b.CreatedAt.Compare(a.CreatedAt)
	}
	return a.CreatedAt.Compare(b.CreatedAt)
}
