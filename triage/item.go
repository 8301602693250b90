package triage

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// ItemType says what an item is. Items are only compared within a type.
type ItemType string

// The item types.
const (
	Issue       ItemType = "issue"
	PullRequest ItemType = "pr"
	// Chunk is a passage of one or more documents.
	Chunk ItemType = "doc"
)

// GitHubTypes lists the types that live on GitHub, in the order of the work.
func GitHubTypes() []ItemType { return []ItemType{Issue, PullRequest} }

// OnGitHub reports whether t is one of GitHubTypes.
func (t ItemType) OnGitHub() bool { return slices.Contains(GitHubTypes(), t) }

// Types lists every type.
func Types() []ItemType { return append(GitHubTypes(), Chunk) }

// State is whether an item is still open.
type State string

// The states of an item.
const (
	StateOpen   State = "open"
	StateClosed State = "closed"
	StateMerged State = "merged"
	// StateGone is an item that was deleted, transferred or converted.
	StateGone State = "gone"
)

// StateFilter selects items by state.
type StateFilter string

// The state filters. None admits an item that is gone.
const (
	OnlyOpen   StateFilter = "open"
	OnlyClosed StateFilter = "closed"
	AnyState   StateFilter = "all"
)

// Admits reports whether an item in state s passes the filter.
func (f StateFilter) Admits(s State) bool {
	switch s {
	case StateOpen:
		return f != OnlyClosed
	case StateClosed, StateMerged:
		return f != OnlyOpen
	default:
		return false
	}
}

// StateReason is GitHub's reason for an issue's state. It is often empty.
type StateReason string

// The state reasons.
const (
	ReasonCompleted  StateReason = "completed"
	ReasonNotPlanned StateReason = "not_planned"
	ReasonDuplicate  StateReason = "duplicate"
	ReasonReopened   StateReason = "reopened"
)

// Association is GitHub's word, in capitals, for an author's standing in the
// repository.
type Association string

// Privileged reports whether the association alone marks a maintainer. Its
// absence clears nobody: GitHub hides private members from outsiders.
func (a Association) Privileged() bool {
	return a == "OWNER" || a == "MEMBER" || a == "COLLABORATOR"
}

// Item is an issue, a pull request or a chunk. Its type and number identify it
// within a repository.
type Item struct {
	Type   ItemType
	Number int
	NodeID string // GitHub's opaque id; empty for most imported items
	URL    string
	Title  string
	Body   string

	State       State
	StateReason StateReason
	DuplicateOf int // what GitHub says it was closed into, in this repository; else 0
	Locked      bool

	Author         string // empty when unknown, as for a deleted account
	AuthorIsBot    bool
	Association    Association
	Assignees      []string
	AssigneesKnown bool // false when the list was missing or cut short
	Labels         []string
	Comments       int

	CreatedAt time.Time
	UpdatedAt time.Time
	ClosedAt  time.Time

	// For pull requests only.
	ReviewComments int
	Draft          bool
	BaseBranch     string
	HeadCommit     string
	Files          []string // changed paths; nil when unknown

	// Passage is set for chunks only.
	Passage *Passage

	// Set by the store.
	ContentHash    string
	ContentVersion int
}

// IsOpen reports whether the item is open.
func (it *Item) IsOpen() bool { return it.State == StateOpen }

// FiledBefore reports whether it already existed when other was filed.
func (it *Item) FiledBefore(other *Item) bool {
	if it.CreatedAt.IsZero() || other.CreatedAt.IsZero() || it.CreatedAt.Equal(other.CreatedAt) {
		return it.Number < other.Number
	}
	return it.CreatedAt.Before(other.CreatedAt)
}

// NormalizeText gives text the one form in which it is hashed and stored: valid
// UTF-8 without NUL, which Postgres refuses, with Unix line ends, and trimmed.
func NormalizeText(s string) string {
	if !utf8.ValidString(s) {
		s = strings.ToValidUTF8(s, "\uFFFD")
	}
	return strings.TrimSpace(strings.ReplaceAll(UnixLines(s), "\x00", "\uFFFD"))
}

// UnixLines turns the line ends of Windows and of old Macs into "\n".
func UnixLines(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}

// ContentHash identifies what an item says. State, labels and other metadata
// stay out of it, so changing them outdates no verdict or decision.
func ContentHash(t ItemType, title, body string) string {
	h := sha256.New()
	// NormalizeText leaves no NUL, so the fields cannot run into each other.
	fmt.Fprintf(h, "%s\x00%s\x00%s", t, NormalizeText(title), NormalizeText(body))
	return hex.EncodeToString(h.Sum(nil))
}

// Pair is an item and the target that it may duplicate, by number.
type Pair struct {
	Number int
	Target int
}

// Reversed swaps the ends.
func (p Pair) Reversed() Pair { return Pair{Number: p.Target, Target: p.Number} }

// Other is the end that is not number, which has to be one of the two.
func (p Pair) Other(number int) int { return p.Number + p.Target - number }

// Key is the same for a pair and its reverse.
func (p Pair) Key() Pair {
	if p.Number < p.Target {
		return p.Reversed()
	}
	return p
}

// Compare orders pairs by number, then by target.
func (p Pair) Compare(q Pair) int {
	if p.Number != q.Number {
		return p.Number - q.Number
	}
	return p.Target - q.Target
}

func (p Pair) String() string { return fmt.Sprintf("#%d and #%d", p.Number, p.Target) }
