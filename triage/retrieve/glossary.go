package retrieve

import (
	"dupcanon/triage"
	"dupcanon/triage/text"
)

// Glossary is what an index has learned of a tracker's language: its templates,
// and how rare each word and error line is. It holds no item, so it is a small
// part of the index's size. It is safe for concurrent use.
type Glossary struct{ words Index }

// Glossary lets the rest of the index be freed.
func (ix *Index) Glossary() *Glossary {
	g := &Glossary{Index{boilerplate: ix.boilerplate, thin: ix.thin}}
	// Most terms are in one item alone, and so never evidence.
	shared := make(map[string]uint32)
	for term, id := range ix.vocabulary.terms {
		if ix.views[wholeText].Frequency(id) > 1 {
			shared[term] = id
		}
	}
	g.words.vocabulary = &vocabulary{terms: shared, errors: ix.vocabulary.errors}
	for v, view := range ix.views {
		g.words.views[v] = view.Frequencies()
	}
	return g
}

// Len is how many items it was learned from.
func (g *Glossary) Len() int { return len(g.words.thin) }

// Boilerplate is as the index's.
func (g *Glossary) Boilerplate() *text.Boilerplate { return g.words.boilerplate }

// Evidence is as the index's.
func (g *Glossary) Evidence(a, b *triage.Item) Evidence {
	return g.words.Evidence(g.words.Read(a), g.words.Read(b))
}
