package retrieve

import (
	"math"

	"dupcanon/triage/retrieve/internal/sparse"
)

// Likeness is how alike two items are. It is the same from either end.
type Likeness struct {
	// These are cosines of TF-IDF vectors, from 0 to 1.
	Text     float64 // title and body
	Opening  float64 // the title and the first words of the body
	Spelling float64 // runs of characters in the title
	Phrases  float64 // words in a row
	// Coverage is how much of each title the other item says anywhere, from 0 to 1.
	Coverage float64
	// ErrorLine is how rare the rarest error line is that both show, from 0 to 1.
	ErrorLine float64
	// Distance is the logarithm of one more than the days between the two.
	Distance float64
	// Crowd is how much the two resemble other items too, from 0 to 1.
	Crowd float64
	// Substance is the logarithm of how much the lesser of the two says.
	Substance float64
	// OneAuthor is 0 unless one person filed both, and then the share of the
	// other items that someone else filed.
	OneAuthor float64
}

// Likeness compares an item with others by their words, however they were found.
// An unknown item is like nothing.
func (ix *Index) Likeness(number int, others []int) []Likeness {
	likenesses := make([]Likeness, len(others))
	row, ok := ix.rows[number]
	if !ok {
		return likenesses
	}
	p := ix.probe(row)
	defer p.release()
	for i, other := range others {
		if otherRow, ok := ix.rows[other]; ok {
			likenesses[i] = p.likeness(otherRow)
		}
	}
	return likenesses
}

// probe compares one item with many. It is for one goroutine.
type probe struct {
	ix      *Index
	row     int
	views   [viewCount]*sparse.Probe
	scanner *sparse.Scanner
}

func (ix *Index) newProbe() *probe {
	p := &probe{ix: ix, scanner: sparse.NewScanner(len(ix.items))}
	for v, m := range ix.views {
		p.views[v] = m.NewProbe()
	}
	return p
}

func (ix *Index) probe(row int) *probe {
	p := ix.probes.Get().(*probe)
	p.row = row
	for _, v := range p.views {
		v.Load(row)
	}
	return p
}

func (p *probe) release() { p.ix.probes.Put(p) }

func (p *probe) likeness(row int) Likeness {
	ix, whole := p.ix, p.ix.views[wholeText]
	l := p.resemblance(row)
	l.Substance = math.Log1p(min(whole.Mass(p.row), whole.Mass(row)))
	if author := ix.items[row].Author; author != "" && author == ix.items[p.row].Author {
		l.OneAuthor = 1 - float64(ix.filedBy[author]-2)/float64(max(len(ix.items)-2, 1))
	}
	return l
}

// resemblance is the part of the likeness that retrieval ranks by.
func (p *probe) resemblance(row int) Likeness {
	return Likeness{
		Text:      p.views[wholeText].Cosine(row),
		Opening:   p.views[opening].Cosine(row),
		Spelling:  p.views[titleSpelling].Cosine(row),
		Phrases:   p.views[phrases].Cosine(row),
		Coverage:  (p.views[titleShares].Within(p.ix.views[wholeText], row) + p.views[wholeText].Holds(p.ix.views[titleShares], row)) / 2,
		ErrorLine: p.views[errorLines].Rarest(row),
		Distance:  p.ix.distance(p.row, row),
		Crowd:     (p.crowd(p.row) + p.crowd(row)) / 2,
	}
}

// estimate is the score that row would have if its views all agreed with cosine.
// It reads no vector, which is what takes the time.
func (p *probe) estimate(row int, cosine float64) float64 {
	return Likeness{
		Text: cosine, Opening: cosine, Spelling: cosine, Phrases: cosine, Coverage: cosine,
		Distance: p.ix.distance(p.row, row),
		Crowd:    (p.crowd(p.row) + p.crowd(row)) / 2,
	}.score()
}

// rankWeights are fitted by TestRefit, in the order of the signals.
var rankWeights = [...]float64{6.43, 3.12, 1.16, 4.28, 6.09, 1.4, 5.01, 4.11}

// signals each run from 0 to 1, and more is likelier a duplicate.
func (l Likeness) signals() [len(rankWeights)]float64 {
	return [...]float64{
		math.Sqrt(l.Text), math.Sqrt(l.Opening), math.Sqrt(l.Spelling), math.Sqrt(l.Phrases), l.Coverage, l.ErrorLine,
		1 - l.Distance/maxDistance, (maxCrowd - l.Crowd) / (maxCrowd - minCrowd),
	}
}

// score is the weighted mean of the signals.
func (l Likeness) score() float64 {
	var sum, weights float64
	for i, signal := range l.signals() {
		sum += rankWeights[i] * signal
		weights += rankWeights[i]
	}
	return rounded(sum / weights)
}

// rounded drops the last bits, in which processors differ.
func rounded(score float64) float64 { return math.Round(score*1e9) / 1e9 }

// maxDistance is ten years.
const maxDistance = 8.2

func (ix *Index) distance(a, b int) float64 {
	const unknownDays = 90
	days := float64(unknownDays)
	if filedA, filedB := ix.filedAt[a], ix.filedAt[b]; filedA != 0 && filedB != 0 {
		days = math.Abs(float64(filedA-filedB)) / (24 * 60 * 60)
	}
	return min(math.Log1p(days), maxDistance)
}
