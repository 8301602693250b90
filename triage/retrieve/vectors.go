package retrieve

import (
	"maps"
	"slices"

	"dupcanon/triage"
	"dupcanon/triage/retrieve/internal/dense"
)

// vectors are the embeddings of some of an index's items.
type vectors struct {
	matrix *dense.Matrix
	centre *dense.Centre
	// places gives each item's row in the matrix, by number; rows gives each
	// matrix row's in the index.
	places map[int]int
	rows   []int
}

// WithVectors returns an index that can also search by embeddings. The vectors
// are by item number and may cover only some of the items. They must be of one
// model and must not change afterwards. One of another length than most counts
// as missing.
func (ix *Index) WithVectors(byNumber map[int][]float32) *Index {
	v := &vectors{places: make(map[int]int, len(byNumber))}
	dimensions := usualLength(byNumber)
	var ordered [][]float32
	for row := range ix.items {
		if number := ix.items[row].Number; len(byNumber[number]) == dimensions {
			v.places[number] = len(ordered)
			v.rows = append(v.rows, row)
			ordered = append(ordered, byNumber[number])
		}
	}
	var sample []int
	for _, number := range ix.centreSample() {
		if place, ok := v.places[number]; ok {
			sample = append(sample, place)
		}
	}
	v.matrix = dense.New(ordered)
	v.centre = v.matrix.Centre(sample)
	with := *ix
	with.vectors = v
	return &with
}

// centreSample lists the items whose vectors show what all of a repository's have
// in common. They are few, so that a search for one item need not load them all.
func (ix *Index) centreSample() []int {
	const size = 256
	numbers := make([]int, min(size, len(ix.items)))
	for i := range numbers {
		numbers[i] = ix.items[i*len(ix.items)/len(numbers)].Number
	}
	return numbers
}

// usualLength is never 0, which is the length of a missing vector.
func usualLength(byNumber map[int][]float32) int {
	counts := make(map[int]int)
	for _, vector := range byNumber {
		counts[len(vector)]++
	}
	usual := 1
	for _, length := range slices.Sorted(maps.Keys(counts)) {
		if length > 0 && counts[length] > counts[usual] {
			usual = length
		}
	}
	return usual
}

// cosines takes two item numbers, and reports whether both have a vector. The
// centred cosine leaves out the model's own scale.
func (v *vectors) cosines(a, b int) (plain, centred float64, ok bool) {
	placeA, okA := v.places[a]
	placeB, okB := v.places[b]
	if !okA || !okB {
		return 0, 0, false
	}
	plain, centred = v.centre.Cosines(placeA, placeB)
	return plain, centred, true
}

// nearest returns the k admitted items with the closest vectors to each number's.
func (ix *Index) nearest(numbers []int, k int, q Query) [][]triage.Candidate {
	v := ix.vectors
	found := make([][]triage.Candidate, len(numbers))
	var asked, places []int
	for i, number := range numbers {
		if place, ok := v.places[number]; ok {
			asked, places = append(asked, i), append(places, place)
		}
	}
	if len(places) == 0 {
		return found
	}
	admit := func(query, place int) bool { return ix.admits(q, v.rows[query], v.rows[place]) }
	for n, hits := range v.matrix.Nearest(places, k, admit) {
		candidates := make([]triage.Candidate, len(hits))
		for i, hit := range hits {
			candidates[i] = triage.Candidate{Number: ix.items[v.rows[hit.Row]].Number, Score: hit.Cosine, Cosine: hit.Cosine}
		}
		found[asked[n]] = candidates
	}
	return found
}
