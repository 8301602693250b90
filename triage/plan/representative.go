package plan

import "dupcanon/triage"

// Representative returns the item that stands for this one in a search or an
// export: its cluster's canonical, or itself. A chunk stands for itself until it
// is merged or archived, so that no text is lost on a guess.
func (b *Board) Representative(number int) int {
	number = b.Clusters.Rulings.Successor(number)
	if row, _ := b.Row(number); !b.Facts.Scope.Type.Policy().Closes && row.Action != triage.RowMerge {
		return number
	}
	return b.Clusters.Canonical(number)
}
