package triage

import (
	"strconv"
	"strings"
	"time"
)

// RowAction is what a plan does with an item.
type RowAction string

// The actions of a plan.
const (
	RowClose RowAction = "close"
	RowSkip  RowAction = "skip"
	// RowMerge takes the place of RowClose for a type that never closes.
	RowMerge RowAction = "merge"
)

// Review is whether a person stands behind a close.
type Review string

// The review states of a close.
const (
	Accepted   Review = "accepted"
	Unreviewed Review = "unreviewed"
)

// Row is a plan's word on one member of a cluster.
type Row struct {
	Number     int
	Canonical  int
	Action     RowAction
	SkipReason SkipReason // for a skip
	Review     Review     // for a close
	Via        Via        // how an accepted close was accepted

	ItemHash      string
	CanonicalHash string
	// For a close of a pull request, both head commits, where they are known.
	ItemHead, CanonicalHead string
}

// Pair is the item and its canonical.
func (r Row) Pair() Pair { return Pair{Number: r.Number, Target: r.Canonical} }

// CloseComment is posted on each closed item, with {} standing for the
// canonical. It holds no text from any item.
const CloseComment = "Closing as duplicate of {}. If this is incorrect, please contact us."

// Plan says which items of a scope close into which. Its rows are in order of
// number.
type Plan struct {
	Repo       Repo
	Scope      Scope
	Thresholds Thresholds
	Comment    string
	Rows       []Row
}

// Closes returns the rows that close an item.
func (p Plan) Closes() []Row {
	var closes []Row
	for _, r := range p.Rows {
		if r.Action == RowClose {
			closes = append(closes, r)
		}
	}
	return closes
}

// CommentFor is the comment on an item that closes into canonical.
func (p Plan) CommentFor(canonical int) string {
	return strings.ReplaceAll(p.Comment, "{}", "#"+strconv.Itoa(canonical))
}

// CloseRun is an immutable snapshot of a plan: the thing that gets signed.
type CloseRun struct {
	ID        string
	Plan      Plan
	Hash      string
	CreatedBy string
	CreatedAt time.Time
}

// Outcome is how far applying one row of a close run has come.
type Outcome string

// The outcomes of a row.
const (
	// OutcomeIntended is recorded before the first write. It counts as a close,
	// since the write may have happened.
	OutcomeIntended Outcome = "intended"
	OutcomeClosed   Outcome = "closed"
	OutcomeSkipped  Outcome = "skipped"
	OutcomeFailed   Outcome = "failed"   // nothing was written; applying again retries it
	OutcomeReopened Outcome = "reopened" // someone reopened it on GitHub
	OutcomeUndone   Outcome = "undone"   // dupcanon reopened it
)

// Closure records what applying a close run did to one item.
type Closure struct {
	RunID string
	Type  ItemType
	Pair
	Outcome Outcome
	Detail  string // why it was skipped or failed, or the comment's URL
	// Comments is the item's comment count once it was closed; more means replies.
	Comments int
	At       time.Time
}
