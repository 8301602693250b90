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
	Title    float64
	Spelling float64 // runs of characters in the title
	Phrases  float64 // words in a row
	// Distance is the logarithm of one more than the days between the two.
	Distance float64
	// Substance is the logarithm of how much the lesser of the two says.
	Substance float64
	// Score is what lexical retrieval ranks by.
	Score float64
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
	whole := p.ix.views[wholeText]
	l := Likeness{
		Text:      p.views[wholeText].Cosine(row),
		Opening:   p.views[opening].Cosine(row),
		Title:     p.views[titleTerms].Cosine(row),
		Spelling:  p.views[titleSpelling].Cosine(row),
		Phrases:   p.views[phrases].Cosine(row),
		Distance:  p.ix.distance(p.row, row),
		Substance: math.Log1p(min(whole.Mass(p.row), whole.Mass(row))),
	}
	l.Score = rounded((0.5*l.Text + 0.25*l.Opening + 0.15*l.Spelling + 0.1*l.Phrases) * (1 - 0.05*l.Distance))
	return l
}

// rounded drops the last bits, in which processors differ.
func rounded(score float64) float64 { return math.Round(score*1e9) / 1e9 }

func (ix *Index) distance(a, b int) float64 {
	const unknownDays, maxDays = 90, 3650
	days := float64(unknownDays)
	if filedA, filedB := ix.items[a].CreatedAt, ix.items[b].CreatedAt; !filedA.IsZero() && !filedB.IsZero() {
		days = math.Abs(float64(filedA.Unix()-filedB.Unix())) / (24 * 60 * 60)
	}
	return math.Log1p(min(days, maxDays))
}
