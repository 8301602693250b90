package docs

import "dupcanon/triage"

// Stats says what deduplication has come to. A rate is nil where there is nothing
// to measure it on.
type Stats struct {
	Documents int `json:"documents"`
	// Passages counts every place, Chunks the different texts among them, and
	// Canonicals those that are exported.
	Passages   int `json:"passages"`
	Chunks     int `json:"chunks"`
	Canonicals int `json:"canonicals"`

	MergedIdentical  int `json:"merged_identical"`
	MergedByModel    int `json:"merged_by_model"`
	MergedByReviewer int `json:"merged_by_reviewer"`
	Archived         int `json:"archived"`
	Linked           int `json:"linked"`
	ToReview         int `json:"to_review"`

	// DeduplicationRate is the share of passages that merged. They are also the
	// results that a search no longer repeats.
	DeduplicationRate *float64 `json:"deduplication_rate"`
	Bytes             int      `json:"bytes"`
	CanonicalBytes    int      `json:"canonical_bytes"`
	StorageSavings    *float64 `json:"storage_savings"`

	Contradictions map[triage.ConflictStatus]int `json:"contradictions"`
	// FlagPrecision is the share of the flags ruled on that were not ignored.
	FlagPrecision *float64 `json:"flag_precision"`
	// MergesUndone counts the automatic merges that a reviewer took back, and
	// FalsePositiveRate is their share of all that were made.
	MergesUndone      int      `json:"merges_undone"`
	FalsePositiveRate *float64 `json:"false_positive_rate"`
}

// Stats measures the library.
func (l *Library) Stats() Stats {
	board, rulings := l.Board, l.Board.Clusters.Rulings
	s := Stats{
		Chunks: len(board.Facts.Items), ToReview: len(board.Queue),
		Contradictions: map[triage.ConflictStatus]int{triage.ConflictPending: 0, triage.ConflictResolved: 0, triage.ConflictIgnored: 0},
	}
	documents := make(map[string]bool)
	for i := range board.Facts.Items {
		it := &board.Facts.Items[i]
		places := len(it.Passage.Origins)
		for _, o := range it.Passage.Origins {
			documents[o.Location] = true
		}
		s.Passages += places
		s.MergedIdentical += places - 1
		s.Bytes += places * len(it.Body)
		switch row, _ := board.Row(it.Number); {
		case rulings.Archived(it.Number):
			s.Archived++
		case row.Review == triage.Accepted:
			s.MergedByReviewer++
		case row.Review == triage.Unreviewed:
			s.MergedByModel++
		default:
			s.Canonicals++
			s.CanonicalBytes += len(it.Body)
		}
		if len(board.Evidence.Links(it.Number)) > 0 {
			s.Linked++
		}
	}
	for _, c := range rulings.Conflicts {
		s.Contradictions[c.Status()]++
	}
	for _, d := range rulings.Rejects {
		a, b := board.Facts.Item(d.Number), board.Facts.Item(d.Target)
		if f := board.Evidence.Between(d.Pair); f != nil && f.Sound() || a != nil && b != nil && a.Passage.Key == b.Passage.Key {
			s.MergesUndone++
		}
	}
	s.Documents = len(documents)
	s.DeduplicationRate = share(s.MergedIdentical+s.MergedByModel+s.MergedByReviewer, s.Passages)
	s.StorageSavings = share(s.Bytes-s.CanonicalBytes, s.Bytes)
	upheld := s.Contradictions[triage.ConflictResolved]
	s.FlagPrecision = share(upheld, upheld+s.Contradictions[triage.ConflictIgnored])
	if len(board.Facts.Decisions) > 0 { // until someone has looked, no merge is known to be right
		s.FalsePositiveRate = share(s.MergesUndone, s.MergesUndone+s.MergedIdentical+s.MergedByModel)
	}
	return s
}

func share(part, whole int) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}
