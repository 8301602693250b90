package intent

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"dupcanon/triage"
)

// Status is how an item's card stands.
type Status string

// The statuses of a card. Only an item with a fresh one is compared.
const (
	Fresh Status = "fresh"
	// Stale is a card whose item was edited, pushed to or given another base.
	Stale  Status = "stale"
	Failed Status = "failed"
	// Missing is the status of an item for which no card was ever tried.
	Missing Status = "missing"
)

// Extractor identifies who made a card.
type Extractor = triage.Judge

// LocalExtractor identifies the cards of Local.
func LocalExtractor() Extractor {
	return Extractor{Provider: triage.LocalProvider, Model: "rules", PromptVersion: 1}
}

// Record is an item's card with how it came about.
type Record struct {
	Number    int
	Status    Status
	Extractor Extractor
	MadeAt    time.Time
	// These are the item's when the card was made.
	ContentHash, HeadCommit, BaseBranch string

	// Card is nil, and Text empty, if the extraction failed.
	Card *Card
	Text string
	// Hash identifies all that a judge's verdict on the card rests on.
	Hash         string
	Insufficient bool
	// Thin says that the item says too little to be judged, however well its card reads.
	Thin bool

	// DiffRead says that the extractor saw the pull request's diff.
	DiffRead bool
	// PatchID is equal for identical patches, and empty if the patch is not wholly known.
	PatchID string
	Files   []string

	ErrorClass, Error string
}

// Record is the record of a card made from this material.
func (m *Material) Record(card Card, by Extractor, at time.Time) Record {
	r := m.record(Fresh, by, at)
	r.Card, r.Text, r.Insufficient = &card, card.Render(), card.Insufficient
	// A diff makes up for a missing description.
	r.Thin = card.Insufficient || (m.Thin && r.PatchID == "")
	h := sha256.New()
	fmt.Fprintf(h, "%d %q %q %q %q %t %q", RenderVersion, r.ContentHash, r.BaseBranch, r.PatchID, r.Files, r.Thin, r.Text)
	r.Hash = hex.EncodeToString(h.Sum(nil))
	return r
}

// Failure is the record of an extraction that gave no card.
func (m *Material) Failure(class string, cause error, by Extractor, at time.Time) Record {
	r := m.record(Failed, by, at)
	r.ErrorClass, r.Error = class, cause.Error()
	return r
}

func (m *Material) record(status Status, by Extractor, at time.Time) Record {
	return Record{
		Number: m.Item.Number, Status: status, Extractor: by, MadeAt: at,
		ContentHash: m.Item.ContentHash, HeadCommit: m.Item.HeadCommit, BaseBranch: m.Item.BaseBranch,
		DiffRead: m.Diff != nil, PatchID: m.Diff.patchID(), Files: m.paths(),
	}
}

// IsOf reports whether the card was made from the item as it is.
func (r *Record) IsOf(it *triage.Item) bool {
	return r.ContentHash == it.ContentHash && r.HeadCommit == it.HeadCommit && r.BaseBranch == it.BaseBranch
}

// StandIn is the item as retrieval and the judges know it under the intent
// source: its text and hash are the card's.
func (r *Record) StandIn(it triage.Item) triage.Item {
	it.Title, it.Body = unlabelled(r.Text)
	it.ContentHash, it.Files = r.Hash, r.Files
	return it
}

// SamePatch reports whether two pull requests make the identical change to the
// same base branch.
func (r *Record) SamePatch(other *Record) bool {
	return r.PatchID != "" && r.PatchID == other.PatchID && r.BaseBranch != "" && r.BaseBranch == other.BaseBranch
}

// SharedFiles lists the paths that both pull requests change.
func (r *Record) SharedFiles(other *Record) []string {
	theirs := make(map[string]bool, len(other.Files))
	for _, path := range other.Files {
		theirs[path] = true
	}
	var shared []string
	for _, path := range r.Files {
		if theirs[path] {
			shared = append(shared, path)
		}
	}
	return shared
}
