package triage

import "time"

// MaxNote is the most characters in a note on a label or a ruling.
const MaxNote = 2000

// Answer is a labeller's reply to "would resolving the target resolve the item?".
type Answer string

// The answers. For precision, only the first counts as right.
const (
	AnswerDuplicate    Answer = "duplicate"
	AnswerNotDuplicate Answer = "not_duplicate"
	AnswerUnsure       Answer = "unsure"
)

// Words is the answer as people say it.
func (a Answer) Words() string {
	if a == AnswerNotDuplicate {
		return "not a duplicate"
	}
	return string(a)
}

// Action is the decision that the answer implies. "Unsure" implies none.
func (a Answer) Action() Action {
	switch a {
	case AnswerDuplicate:
		return Accept
	case AnswerNotDuplicate:
		return Reject
	default:
		return ""
	}
}

// Role is why a pair is in a sample. The labeller is never told.
type Role string

// The roles of a sampled pair.
const (
	RoleProposal Role = "proposal"  // a close that the judge proposed; only these count for the gate
	RoleQueue    Role = "queue"     // from the review queue, where proposals are few
	RoleNearMiss Role = "near_miss" // unscored; it keeps a labeller from expecting duplicates
)

// SampledPair is a pair as it stood when it was drawn.
type SampledPair struct {
	Pair
	ItemHash   string
	TargetHash string
	Role       Role
	// Confidence and Lead are those of the verdict behind a proposal. For any
	// other pair, Confidence is its likelihood in the queue.
	Confidence float64
	Lead       float64
}

// Sample is a random draw of pairs to label. It never changes once drawn.
type Sample struct {
	ID string
	Binding
	Thresholds Thresholds
	Seed       int64
	// Proposed counts all the closes that the judge proposed at the time.
	Proposed int
	DrawnBy  string
	DrawnAt  time.Time
	// Pairs are in the order in which they are shown.
	Pairs []SampledPair
}

// Label is one person's blind answer on one version of a pair.
type Label struct {
	// Seq orders a repository's labels, from 1. The store sets it.
	Seq int64
	// Sample is the id of the sample in which the pair was shown.
	Sample string
	Pair
	ItemHash   string
	TargetHash string

	Answer Answer
	Note   string
	By     string
	At     time.Time
}
