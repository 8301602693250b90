package known_test

import (
	"slices"
	"testing"
	"time"

	"dupcanon/triage"
	"dupcanon/triage/known"
)

func TestQueriesAndRanks(t *testing.T) {
	var items []triage.Item
	for number := 1; number <= 9; number++ {
		items = append(items, triage.Item{Number: number, CreatedAt: time.Date(2020, 1, number, 0, 0, 0, 0, time.UTC)})
	}
	items[8].CreatedAt = time.Date(2019, 1, 1, 0, 0, 0, 0, time.UTC) // transferred from elsewhere
	var pairs []triage.Pair
	for _, p := range [][2]int{
		{3, 2}, {2, 1}, {1, 3}, // a ring
		{4, 5},             // closed into a later item
		{6, 404}, {7, 404}, // closed into one that is not stored
		{8, 9}, {8, 9}, {5, 5},
	} {
		pairs = append(pairs, triage.Pair{Number: p[0], Target: p[1]})
	}
	d := known.New(items, pairs[:len(pairs)-1])
	if got, want := d.Queries(), []int{2, 3, 7, 8}; !slices.Equal(got, want) {
		t.Errorf("the queries are %v, want %v", got, want)
	}
	if !d.Same(1, 3) || !d.Same(7, 6) || d.Same(3, 4) || d.Same(3, 3) || d.Same(6, 404) {
		t.Errorf("the groups are %v, %v and %v", d.Group(1), d.Group(4), d.Group(6))
	}
	if got := known.New(items, pairs[len(pairs)-1:]).Queries(); len(got) != 0 {
		t.Errorf("an item closed into itself gives the queries %v", got)
	}

	ranks := d.Ranks(d.Queries(), [][]triage.Candidate{{{Number: 1}}, {{Number: 9}, {Number: 2}, {Number: 1}}, {{Number: 1}}, nil})
	if !slices.Equal(ranks, known.Ranks{1, 2, 0, 0}) || ranks.Recall(1) != 0.25 || ranks.Recall(8) != 0.5 || ranks.MRR() != 0.375 {
		t.Errorf("ranks %v, recall %v and %v, MRR %v", ranks, ranks.Recall(1), ranks.Recall(8), ranks.MRR())
	}
}
