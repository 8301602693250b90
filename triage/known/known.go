// Package known scores retrieval against the duplicates that maintainers have
// already found.
package known

import (
	"maps"
	"slices"

	"dupcanon/triage"
)

// Duplicates is the known duplicates among the items of one type. Two duplicates
// of one item are duplicates of each other.
type Duplicates struct {
	// groups has each member's whole group, in order of number.
	groups  map[int][]int
	queries []int
}

// New takes pairs of an item and what it was closed into. Items are in order of
// number. One that is not among them still links those that were closed into it.
func New(items []triage.Item, pairs []triage.Pair) *Duplicates {
	links, closed := make(map[int][]int), make(map[int]bool)
	for _, p := range pairs {
		links[p.Number] = append(links[p.Number], p.Target)
		links[p.Target] = append(links[p.Target], p.Number)
		closed[p.Number] = true
	}
	d, facts := &Duplicates{groups: make(map[int][]int)}, triage.Facts{Items: items}
	for _, start := range slices.Sorted(maps.Keys(links)) {
		var group []int
		var first *triage.Item
		for next := []int{start}; len(next) > 0; next = next[1:] {
			number := next[0]
			next = append(next, links[number]...)
			if it := facts.Item(number); it != nil && links[number] != nil {
				group = append(group, number)
				if first == nil || it.FiledBefore(first) {
					first = it
				}
			}
			delete(links, number)
		}
		slices.Sort(group)
		for _, number := range group {
			d.groups[number] = group
			if closed[number] && number != first.Number {
				d.queries = append(d.queries, number)
			}
		}
	}
	slices.Sort(d.queries)
	return d
}

// Same reports whether two items are known to be duplicates.
func (d *Duplicates) Same(a, b int) bool {
	_, found := slices.BinarySearch(d.groups[a], b)
	return found && a != b
}

// Group returns an item and its known duplicates, in order of number. The caller
// must not change it.
func (d *Duplicates) Group(number int) []int { return d.groups[number] }

// Queries lists the items that could have been caught on the day they were filed:
// those closed as duplicates that have an earlier match. The caller must not
// change it.
func (d *Duplicates) Queries() []int { return d.queries }

// Ranks takes the candidates that were found for each number.
func (d *Duplicates) Ranks(numbers []int, found [][]triage.Candidate) Ranks {
	ranks := make(Ranks, len(numbers))
	for i, number := range numbers {
		ranks[i] = 1 + slices.IndexFunc(found[i], func(c triage.Candidate) bool { return d.Same(number, c.Number) })
	}
	return ranks
}

// Ranks has, for each search, the place of the first known duplicate among its
// candidates, counted from 1. It is 0 for a search that found none.
type Ranks []int

// Recall is the share of the searches with a known duplicate among the first k.
func (r Ranks) Recall(k int) float64 {
	return r.mean(func(rank int) float64 {
		if rank > k {
			return 0
		}
		return 1
	})
}

// MRR is the mean of one over the rank, with 0 for a miss.
func (r Ranks) MRR() float64 { return r.mean(func(rank int) float64 { return 1 / float64(rank) }) }

func (r Ranks) mean(worth func(rank int) float64) float64 {
	var sum float64
	for _, rank := range r {
		if rank > 0 {
			sum += worth(rank)
		}
	}
	return sum / float64(max(len(r), 1))
}
