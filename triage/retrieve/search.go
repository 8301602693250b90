package retrieve

import (
	"cmp"
	"slices"

	"dupcanon/triage"
	"dupcanon/triage/parallel"
	"dupcanon/triage/retrieve/internal/sparse"
)

// NearestVectors is how many of an item's nearest vectors, among the items
// that the query admits, a hybrid search weighs, unless K is more.
const NearestVectors = 50

const (
	// A lexical search reads a bounded number of postings in each searched view,
	// takes the best contenders, and compares the likeliest finalists in every view.
	minPostings, maxPostings = 8000, 32000
	contenders               = 120
	finalists                = 40
	// lexicalFloor is the least lexical cosine of a lexical candidate.
	lexicalFloor = 0.02
)

// Query says how to search.
type Query struct {
	// Retrieval is lexical unless it says otherwise.
	Retrieval triage.Retrieval
	K         int
	// MinScore is a floor on the embedding cosine. A hybrid search keeps a
	// candidate below it on good lexical evidence.
	MinScore float64
	// Admit says whether candidate may be proposed for item. Nil admits all. It
	// is called concurrently.
	Admit func(item, candidate *triage.Item) bool
}

// Search returns up to K candidates for each number, best first, with ties going
// to the lowest number. An unknown item has none. What one item gets does not
// depend on the others asked for.
func (ix *Index) Search(numbers []int, q Query) [][]triage.Candidate {
	found := make([][]triage.Candidate, len(numbers))
	if q.K <= 0 {
		return found
	}
	switch q.Retrieval {
	case triage.Vector:
		for i, nearest := range ix.nearest(numbers, q.K, q) {
			found[i] = slices.DeleteFunc(nearest, func(c triage.Candidate) bool { return c.Cosine < q.MinScore })
		}
	case triage.Hybrid:
		found = ix.searchHybrid(numbers, q)
	default:
		parallel.Each(len(numbers), func(i int) {
			if row, ok := ix.rows[numbers[i]]; ok {
				p := ix.probe(row)
				defer p.release()
				found[i] = p.search(q.K, q)
			}
		})
	}
	return found
}

// Shortlist returns the items whose vectors a hybrid search for one needs, besides
// its own and its NearestVectors.
func (ix *Index) Shortlist(number int, q Query) []int {
	row, ok := ix.rows[number]
	if !ok {
		return nil
	}
	p := ix.probe(row)
	defer p.release()
	numbers := ix.centreSample()
	for _, c := range p.search(max(q.K, finalists), q) {
		numbers = append(numbers, c.Number)
	}
	return numbers
}

// Compare scores the target of each pair as a candidate for its item, as a search
// that admits every item would. No floor applies. Where a vector is missing the
// figures are lexical, and where an item is unknown they are zero.
func (ix *Index) Compare(pairs []triage.Pair, r triage.Retrieval) []triage.Candidate {
	compared := make([]triage.Candidate, len(pairs))
	var numbers []int
	pairsOf := make(map[int][]int)
	for i, pair := range pairs {
		compared[i].Number = pair.Target
		if ix.Item(pair.Number) == nil || ix.Item(pair.Target) == nil {
			continue
		}
		if pairsOf[pair.Number] == nil {
			numbers = append(numbers, pair.Number)
		}
		pairsOf[pair.Number] = append(pairsOf[pair.Number], i)
	}
	parallel.Each(len(numbers), func(n int) {
		p := ix.probe(ix.rows[numbers[n]])
		defer p.release()
		for _, i := range pairsOf[numbers[n]] {
			target := pairs[i].Target
			compared[i] = p.candidate(ix.rows[target])
			switch fused, embedded := ix.vectors.fuse(numbers[n], compared[i]); {
			case r == triage.Hybrid:
				compared[i] = fused
			case r == triage.Vector && embedded:
				compared[i].Score, compared[i].Cosine = fused.Cosine, fused.Cosine
			}
		}
	})
	return compared
}

// search returns the k best lexical candidates of the probe's item.
func (p *probe) search(k int, q Query) []triage.Candidate {
	budget := min(max(len(p.ix.items)/2, minPostings), maxPostings)
	for _, postings := range p.ix.postings {
		p.scanner.Add(postings, p.row, budget)
	}
	k = min(k, len(p.ix.items))
	hits := p.scanner.Take(max(contenders, k), func(row int) bool { return p.ix.admits(q, p.row, row) })
	for i, hit := range hits {
		hits[i].Score = p.estimate(hit.Row, hit.Score/searchedViews)
	}
	slices.SortFunc(hits, func(a, b sparse.Hit) int {
		if a.Score != b.Score {
			return cmp.Compare(b.Score, a.Score)
		}
		return a.Row - b.Row
	})
	hits = hits[:min(len(hits), max(finalists, k))]

	candidates := make([]triage.Candidate, 0, len(hits))
	for _, hit := range hits {
		if c := p.candidate(hit.Row); c.Cosine >= lexicalFloor {
			candidates = append(candidates, c)
		}
	}
	return best(candidates, k)
}

func (p *probe) candidate(row int) triage.Candidate {
	l := p.resemblance(row)
	return triage.Candidate{Number: p.ix.items[row].Number, Score: l.score(), Cosine: l.Text}
}

func (ix *Index) admits(q Query, row, candidate int) bool {
	return row != candidate && (q.Admit == nil || q.Admit(&ix.items[row], &ix.items[candidate]))
}

// best returns a copy, so that the rest can be collected.
func best(candidates []triage.Candidate, k int) []triage.Candidate {
	slices.SortFunc(candidates, func(a, b triage.Candidate) int {
		if a.Score != b.Score {
			return cmp.Compare(b.Score, a.Score)
		}
		return a.Number - b.Number
	})
	return append([]triage.Candidate(nil), candidates[:min(k, len(candidates))]...)
}
