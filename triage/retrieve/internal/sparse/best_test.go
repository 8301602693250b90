package sparse

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTakeAgreesWithSortingEveryRow(t *testing.T) {
	const rows = 70_000 // more than half an id holds
	random := rand.New(rand.NewPCG(1, 2))
	s := NewScanner(rows)
	for round := range 60 {
		n, oneIn, spread := 1+random.IntN(200), 1+random.IntN(300), uint32(1)<<random.IntN(32)
		admit := func(row int) bool { return row%oneIn == 0 }
		var want []Hit
		for _, row := range random.Perm(rows)[:random.IntN(1<<random.IntN(16))] {
			e := newEntry(uint32(row), 0)
			s.sums[e.id()], s.touched = 1+random.Uint32N(spread), append(s.touched, e.id())
			if admit(row) {
				want = append(want, Hit{row, float64(s.sums[row]) / (unit * unit)})
			}
		}
		slices.SortFunc(want, func(a, b Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), a.Row-b.Row) })
		if got := s.Take(n, admit); !slices.Equal(got, want[:min(n, len(want))]) {
			t.Fatalf("round %d: took %v, want the first %d of %v", round, got, n, want)
		}
		if slices.Max(s.sums) > 0 {
			t.Fatalf("round %d left a score behind", round)
		}
	}
}
