package retrieve

import (
	"math"
	"slices"

	"dupcanon/triage/retrieve/internal/sparse"
)

// An item's crowd is the square root of its cosine with its eighth nearest
// neighbour. To be like an item that is like many others means little.
const (
	crowdRank   = 8 + 1 // the nearest is the item itself
	crowdBudget = 4000
	// minCrowd stands in where a repository is too small to have crowds.
	minCrowd = 0.2
	maxCrowd = 0.55
)

// crowd is measured when first needed, since a few new items meet few others.
func (p *probe) crowd(row int) float64 {
	known := &p.ix.crowds[row]
	bits := known.Load()
	if bits == 0 {
		bits = math.Float64bits(min(p.ix.measureCrowd(p.scanner, row), p.ix.crowdLimit()))
		known.Store(bits)
	}
	return math.Float64frombits(bits)
}

func (ix *Index) measureCrowd(scanner *sparse.Scanner, row int) float64 {
	scanner.Add(ix.postings[opening], row, crowdBudget)
	return max(math.Sqrt(scanner.Nth(crowdRank)), minCrowd)
}

// usualCrowdLimit is a little above the repository's median. A crowd that is far
// denser is one thing reported many times, which must not count against itself.
func (ix *Index) usualCrowdLimit() float64 {
	const sampleSize, margin = 101, 1.3
	scanner := sparse.NewScanner(len(ix.items))
	sample := make([]float64, min(sampleSize, len(ix.items)))
	for i := range sample {
		sample[i] = ix.measureCrowd(scanner, i*len(ix.items)/len(sample))
	}
	slices.Sort(sample)
	return min(margin*sample[len(sample)/2], maxCrowd)
}
