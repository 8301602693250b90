package triage

// SkipReason is the guardrail that keeps an item open.
type SkipReason string

// The guardrails.
const (
	SkipNotOpen            SkipReason = "not_open"
	SkipMaintainerAuthor   SkipReason = "maintainer_author"
	SkipMaintainerAssignee SkipReason = "maintainer_assignee"
	SkipUncertainIdentity  SkipReason = "uncertain_maintainer_identity"
	SkipLocked             SkipReason = "locked"
	SkipCanonicalLocked    SkipReason = "canonical_locked"
	SkipCanonicalNotOpen   SkipReason = "canonical_not_open"
	SkipWouldCreateChain   SkipReason = "would_create_chain"
	SkipNoDirectEvidence   SkipReason = "no_direct_evidence"
	SkipLowConfidence      SkipReason = "low_confidence"
	SkipReopened           SkipReason = "reopened"
	SkipReviewerSkipped    SkipReason = "reviewer_skipped"
)

const liftedByAccept = "accept the pair"

var skipTexts = map[SkipReason]struct{ meaning, remedy string }{
	SkipNotOpen:            {"it is no longer open", ""},
	SkipMaintainerAuthor:   {"a maintainer wrote it", "make it the canonical, or close it by hand"},
	SkipMaintainerAssignee: {"it is assigned to a maintainer", "make it the canonical, or unassign it"},
	SkipUncertainIdentity:  {"it may be a maintainer's: its author, its assignees or the maintainers are unknown", "sync, or give a maintainer list"},
	SkipLocked:             {"it is locked, so its reporter could not object", "unlock it"},
	SkipCanonicalLocked:    {"the canonical is locked, so its reporter would have nowhere to go", "unlock the canonical, or pin another"},
	SkipCanonicalNotOpen:   {"the canonical is no longer open", "reopen the canonical"},
	SkipWouldCreateChain:   {"others were already closed into it", "make it the canonical"},
	SkipNoDirectEvidence:   {"no sound verdict links it straight to the canonical", liftedByAccept},
	SkipLowConfidence:      {"the judge is not confident enough to close it", liftedByAccept},
	SkipReopened:           {"it was closed as a duplicate once, and reopened", liftedByAccept},
	SkipReviewerSkipped:    {"a reviewer skipped it", liftedByAccept},
}

// Explain says in plain words why the item stays open.
func (r SkipReason) Explain() string { return skipTexts[r].meaning }

// Remedy says what would lift the guardrail, if anything does.
func (r SkipReason) Remedy() string { return skipTexts[r].remedy }

// AcceptLifts reports whether a reviewer's accept overrides the guardrail.
func (r SkipReason) AcceptLifts() bool { return r.Remedy() == liftedByAccept }
