package retrieve

import (
	"fmt"
	"slices"
	"testing"

	"dupcanon/triage"
	"dupcanon/triage/internal/corpustest"
)

func TestNarrowKeepsWhatASearchNeeds(t *testing.T) {
	items := make([]triage.Item, 3*narrowSample)
	for i := range items {
		items[i] = triage.Item{Number: i + 1, State: triage.StateClosed, Title: fmt.Sprintf("scanner jams on tray t%d", i)}
	}
	// Hundreds of closed items are more alike than the only open one.
	items[100].Title = "scanner jams"
	items[4001].Title, items[4001].State = "the scanner is slow to warm up", triage.StateOpen
	items[5000].Title = "printer overheats"
	items[5002].Title = "Printers overheat"

	for number, wanted := range map[int][]int{101: {101, 4002, 5303}, 5001: {5001, 5003, 5303}} {
		narrowed := Narrow(items, number, []int{5303})
		if len(narrowed) > narrowSample+2*narrowBest+2 {
			t.Errorf("%d items are left", len(narrowed))
		}
		for _, want := range wanted {
			if !slices.ContainsFunc(narrowed, func(it triage.Item) bool { return it.Number == want }) {
				t.Errorf("#%d is not kept for #%d", want, number)
			}
		}
	}
}

func TestNarrowFindsWhatTheWholeIndexFinds(t *testing.T) {
	c := corpustest.Load(t, corpora, "golang")
	const every = 50 // each search builds an index
	var (
		queries  []int
		narrowed [][]triage.Candidate
	)
	all := c.Queries()
	for i := 0; i < len(all); i += every {
		queries = append(queries, all[i])
		narrowed = append(narrowed, NewIndex(Narrow(c.Items, all[i], nil)).Search(all[i:i+1], Query{K: 8})[0])
	}
	got, whole := c.Ranks(queries, narrowed).Recall(8), c.Ranks(queries, NewIndex(c.Items).Search(queries, Query{K: 8})).Recall(8)
	t.Logf("%d queries: recall@8 %.3f narrowed, %.3f whole", len(queries), got, whole)
	if got < whole-0.1 {
		t.Errorf("recall@8 falls from %.3f to %.3f", whole, got)
	}
}
