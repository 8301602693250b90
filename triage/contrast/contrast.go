// Package contrast compares two texts word by word: how much they share, where
// they part, and whether they state the same thing with another number, version
// or negation.
package contrast

import (
	"slices"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Span is a stretch of a text, in bytes.
type Span struct{ Start, End int }

// edit is a run of words in one text, and what the other has in their place.
// Either may be empty; at is then where it would stand.
type edit struct {
	a, b     []token
	atA, atB int
}

// Comparison is two texts, aligned.
type Comparison struct {
	a, b  side
	edits []edit
}

type side struct {
	text    string
	tokens  []token
	changed []bool
}

// Compare aligns two texts. Case, inflection, punctuation and the wrapping of
// lines make no difference.
func Compare(a, b string) *Comparison {
	words := lexicon{}
	c := &Comparison{a: newSide(a, words), b: newSide(b, words)}
	ids := make(map[string]rune)
	numbered := func(tokens []token) []rune {
		runes := make([]rune, len(tokens))
		for i, t := range tokens {
			if ids[t.form] == 0 {
				ids[t.form] = rune(len(ids) + 1)
			}
			runes[i] = ids[t.form]
		}
		return runes
	}
	for _, d := range lcs.DiffRunes(numbered(c.a.tokens), numbered(c.b.tokens)) {
		c.edits = append(c.edits, edit{c.a.change(d.Start, d.End), c.b.change(d.ReplStart, d.ReplEnd), d.Start, d.ReplStart})
	}
	return c
}

func newSide(s string, words lexicon) side {
	tokens := words.tokenize(s)
	return side{s, tokens, make([]bool, len(tokens))}
}

func (s *side) change(from, to int) []token {
	for i := from; i < to; i++ {
		s.changed[i] = true
	}
	return s.tokens[from:to]
}

// count returns how many of the words that carry meaning are kept and changed.
func (s *side) count(from, to int) (kept, changed int) {
	for i := from; i < to; i++ {
		switch {
		case s.tokens[i].class == filler:
		case s.changed[i]:
			changed++
		default:
			kept++
		}
	}
	return kept, changed
}

// Counts says how many words of meaning the texts have in common, and how many
// each has alone.
func (c *Comparison) Counts() (shared, onlyA, onlyB int) {
	shared, onlyA = c.a.count(0, len(c.a.tokens))
	_, onlyB = c.b.count(0, len(c.b.tokens))
	return shared, onlyA, onlyB
}

// Shared is the part of all words of meaning that has a match, from 0 to 1.
func (c *Comparison) Shared() float64 {
	shared, onlyA, onlyB := c.Counts()
	return 2 * float64(shared) / float64(max(2*shared+onlyA+onlyB, 1))
}

// Overlap is like Shared, but of the different words, in any order.
func (c *Comparison) Overlap() float64 {
	const inA, inB = 1, 2
	seen := make(map[string]uint8)
	for in, s := range map[uint8]*side{inA: &c.a, inB: &c.b} {
		for _, t := range s.tokens {
			if t.class != filler {
				seen[t.form] |= in
			}
		}
	}
	both := 0
	for _, in := range seen {
		if in == inA|inB {
			both++
		}
	}
	return 2 * float64(both) / float64(max(len(seen)+both, 1))
}

// Marks returns where each text departs from the other, in order.
func (c *Comparison) Marks() (a, b []Span) {
	for _, e := range c.edits {
		if len(e.a) > 0 {
			a = append(a, spanOf(e.a))
		}
		if len(e.b) > 0 {
			b = append(b, spanOf(e.b))
		}
	}
	return a, b
}

// Swap returns the first words of meaning that one text has in place of the
// other's, as they are written.
func (c *Comparison) Swap() (a, b string, ok bool) {
	for _, e := range c.edits {
		if meaningful(e.a) && meaningful(e.b) {
			return c.a.quote(e.a), c.b.quote(e.b), true
		}
	}
	return "", "", false
}

// ValuesDiffer reports whether a number or a name in code is replaced, or a
// negation is added, anywhere, whether or not that makes a contradiction.
func (c *Comparison) ValuesDiffer() bool {
	return slices.ContainsFunc(c.edits, func(e edit) bool {
		literal := func(t token) bool { return t.literal }
		return e.kind() != "" || slices.ContainsFunc(e.a, literal) && slices.ContainsFunc(e.b, literal)
	})
}

func spanOf(tokens []token) Span { return Span{tokens[0].Start, tokens[len(tokens)-1].End} }

func has(tokens []token, c class) bool {
	return slices.ContainsFunc(tokens, func(t token) bool { return t.class == c })
}

func meaningful(tokens []token) bool {
	return slices.ContainsFunc(tokens, func(t token) bool { return t.class != filler })
}
