package itemfile

import (
	"cmp"
	"fmt"
	"slices"

	"dupcanon/triage"
)

// Latest reduces the entries, in place, to one for each number, in order of
// number. Their own order makes no difference to the items.
func Latest(entries []Entry) ([]Entry, error) {
	slices.SortFunc(entries, func(a, b Entry) int {
		if a.Item.Number != b.Item.Number {
			return a.Item.Number - b.Item.Number
		}
		return compareVersions(b.Item, a.Item)
	})
	latest := entries[:0]
	for _, e := range entries {
		if len(latest) == 0 || latest[len(latest)-1].Item.Number != e.Item.Number {
			latest = append(latest, e)
			continue
		}
		kept := &latest[len(latest)-1]
		if e.Item.Type != kept.Item.Type {
			return nil, e.TypeClash(kept.Item.Type, kept.Place())
		}
		if e.Item.UpdatedAt.Equal(kept.Item.UpdatedAt) {
			complete(&kept.Item, &e.Item)
		}
	}
	return latest, nil
}

// TypeClash is the error for an entry whose number has another type elsewhere.
func (e *Entry) TypeClash(other triage.ItemType, elsewhere string) error {
	return fmt.Errorf("%s: #%d has the type %s here but %s in %s, and cannot be both; "+
		"check that the items are of one repository and, with gh, ask for the url field", e.Place(), e.Item.Number, e.Item.Type, other, elsewhere)
}

// compareVersions is positive when a is the later one. Where the dates do not
// tell, the one that is no longer open is, and after that any fixed order will do.
func compareVersions(a, b triage.Item) int {
	if c := a.UpdatedAt.Compare(b.UpdatedAt); c != 0 {
		return c
	}
	progress := []triage.State{triage.StateOpen, triage.StateClosed, triage.StateMerged, triage.StateGone}
	return cmp.Or(
		slices.Index(progress, a.State)-slices.Index(progress, b.State),
		cmp.Compare(fmt.Sprintf("%#v", a), fmt.Sprintf("%#v", b)),
	)
}

// complete adds what only another listing of the same version tells: REST's
// list of issues has no branches, and its list of pulls no comment counts.
func complete(it, other *triage.Item) {
	it.NodeID = cmp.Or(it.NodeID, other.NodeID)
	it.URL = cmp.Or(it.URL, other.URL)
	it.Locked = it.Locked || other.Locked
	it.Draft = it.Draft || other.Draft
	it.Association = cmp.Or(it.Association, other.Association)
	it.Comments = max(it.Comments, other.Comments)
	it.ReviewComments = max(it.ReviewComments, other.ReviewComments)
	it.BaseBranch = cmp.Or(it.BaseBranch, other.BaseBranch)
	it.HeadCommit = cmp.Or(it.HeadCommit, other.HeadCommit)
	it.CreatedAt = cmp.Or(it.CreatedAt, other.CreatedAt)
	if it.State == other.State {
		it.StateReason = cmp.Or(it.StateReason, other.StateReason)
		it.ClosedAt = cmp.Or(it.ClosedAt, other.ClosedAt)
	}
	if it.Author == "" {
		it.Author, it.AuthorIsBot = other.Author, other.AuthorIsBot
	}
	// Whoever either listing names keeps the item from being closed.
	for _, login := range other.Assignees {
		if !slices.Contains(it.Assignees, login) {
			it.Assignees = append(slices.Clip(it.Assignees), login)
		}
	}
	it.AssigneesKnown = it.AssigneesKnown || other.AssigneesKnown
	if it.Labels == nil {
		it.Labels = other.Labels
	}
	if it.Files == nil {
		it.Files = other.Files
	}
}
