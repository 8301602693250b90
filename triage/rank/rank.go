// Package rank orders items by how well they answer a query. It reads every text
// once and keeps nothing: for one query that is far quicker than an index.
package rank

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"dupcanon/triage"
	"dupcanon/triage/parallel"
	"dupcanon/triage/text"
)

// Hit is an item that matches, with a score from 0 to 1.
type Hit struct {
	Number int
	Score  float64
}

// Compare puts the better hit first, and of two equal ones the lower number.
func (h Hit) Compare(other Hit) int {
	return cmp.Or(cmp.Compare(other.Score, h.Score), h.Number-other.Number)
}

const (
	// These are BM25's k1 and b.
	saturation, lengthShare = 1.2, 0.75
	titleWeight             = 3
	// shortQuery is the most terms that someone types. A longer query is a text to
	// find the like of.
	shortQuery = 12
	// finalists is how many hits are read again, for the query as a phrase.
	finalists = 300
)

// Query is what is looked for. Typed words are a title without a body.
type Query struct{ Title, Body string }

// Search returns the items that match a query, best first.
func Search(items []triage.Item, q Query) []Hit {
	terms := make(map[string]int)
	var asked []float64
	for i, part := range []string{q.Title, q.Body} {
		for word := range text.Words(part) {
			for _, term := range termsOf(word) {
				if _, ok := terms[term]; !ok {
					terms[term], asked = len(asked), append(asked, 0)
				}
				asked[terms[term]] += float64(titleWeight - i*(titleWeight-1))
			}
		}
	}
	rows := scan(items, terms)

	frequency, length := make([]float64, len(asked)), 0.0
	for _, r := range rows {
		length += r.length / float64(len(rows))
		for _, m := range r.matches {
			frequency[m.term]++
		}
	}
	weights, most := make([]float64, len(asked)), 0.0
	for term, n := range frequency {
		weights[term] = math.Log1p((float64(len(rows))-n+0.5)/(n+0.5)) * math.Sqrt(asked[term])
		if n == 0 {
			weights[term] /= 2
		} else if q.Body != "" {
			weights[term] *= math.Log1p(float64(len(rows)) / n) // most of a text's words are beside its point
		}
		most += weights[term]
	}

	var hits []Hit
	for i, r := range rows {
		var score, covered float64
		for _, m := range r.matches {
			count := float64(m.count)
			score += weights[m.term] * count / (count + saturation*(1-lengthShare+lengthShare*r.length/length))
			covered += weights[m.term]
		}
		// A few typed words are all meant, so one common word of them is no match.
		if covered > 0 && (q.Body != "" || len(asked) > shortQuery || covered >= most/4) {
			hits = append(hits, Hit{i, score / most})
		}
	}
	slices.SortFunc(hits, Hit.Compare)
	for i := range hits {
		it := &items[hits[i].Number]
		if hits[i].Number = it.Number; q.Body == "" {
			hits[i].Score /= 2
			if i < finalists {
				hits[i].Score += exactness(it, q.Title) / 2
			}
		}
	}
	slices.SortFunc(hits, Hit.Compare)
	return hits
}

// termsOf keeps the small words too, which may be all that a query has.
func termsOf(word string) []string {
	if terms := text.Terms(word); len(terms) > 0 {
		return terms
	}
	return []string{strings.ToLower(word)}
}

// exactness is how literally an item has a phrase, from 0 to 1.
func exactness(it *triage.Item, typed string) float64 {
	switch title, phrase := spelled(it.Title), spelled(typed); {
	case title == phrase && it.Passage == nil:
		return 0.85
	case title == phrase && opensSection(it):
		// Of sections with one heading, the one that most pages repeat is meant.
		return 1 - 0.3/float64(len(it.Passage.Origins))
	case title == phrase:
		return 0.5
	case strings.Contains(title, phrase):
		return 0.35
	case strings.Contains(spelled(it.Body), phrase):
		return 0.25
	default:
		return 0
	}
}

// opensSection is false for a chunk that only continues under its heading.
func opensSection(it *triage.Item) bool {
	return slices.ContainsFunc(it.Passage.Origins, func(o triage.Origin) bool {
		return o.EndLine-o.StartLine > strings.Count(it.Body, "\n")
	})
}

func spelled(s string) string {
	return " " + strings.ToLower(strings.Join(slices.Collect(text.Words(s)), " ")) + " "
}

type match struct{ term, count int32 }

// row is what one item has of a query's terms.
type row struct {
	length  float64
	matches []match
}

func scan(items []triage.Item, terms map[string]int) []row {
	rows := make([]row, len(items))
	workers := parallel.Cores()
	parallel.Each(workers, func(w int) {
		s := scanner{terms: terms, known: make(map[string][]int32), counts: make([]int32, len(terms))}
		for term := range terms {
			if len(term) > 1 {
				s.openings[pairAt(term, 0)] = true
			}
		}
		for i := w; i < len(items); i += workers {
			rows[i] = s.read(&items[i])
		}
	})
	return rows
}

type scanner struct {
	terms  map[string]int
	known  map[string][]int32 // the query's terms in each word met so far
	counts []int32
	// openings has the first two letters of each of the query's terms.
	openings [1 << 10]bool
}

func pairAt(s string, i int) int { return int(s[i]&31)<<5 | int(s[i+1]&31) } // whatever their case

// mayMatch spares most words the stemmer, which changes only how a word ends.
func (s *scanner) mayMatch(word string) bool {
	for i := range len(word) - 1 {
		// A part of an identifier begins after a digit or an underscore, or with no small letter.
		begins := i == 0 || word[i] < 'a' || word[i-1] < 'A' || word[i-1] == '_'
		if word[i] >= utf8.RuneSelf || begins && s.openings[pairAt(word, i)] {
			return true
		}
	}
	return len(word) == 1
}

func (s *scanner) read(it *triage.Item) (r row) {
	add := func(part string, weight int32) {
		for word := range text.Words(part) {
			r.length += float64(weight)
			for _, term := range s.match(word) {
				if s.counts[term] == 0 {
					r.matches = append(r.matches, match{term: term})
				}
				s.counts[term] += weight
			}
		}
	}
	title, body := text.Excerpt(it.Title, it.Body)
	if it.Passage != nil {
		body = it.Body // a long table is one chunk, and every row of it counts
		seen := map[string]bool{it.Title: true}
		for _, o := range it.Passage.Origins {
			if !seen[o.Heading] {
				seen[o.Heading] = true
				add(o.Heading, 1)
			}
		}
	}
	add(title, titleWeight)
	add(body, 1)
	for i, m := range r.matches {
		r.matches[i].count, s.counts[m.term] = s.counts[m.term], 0
	}
	return r
}

func (s *scanner) match(word string) []int32 {
	if !s.mayMatch(word) {
		return nil
	}
	found, ok := s.known[word]
	if !ok {
		for _, term := range termsOf(word) {
			if id, asked := s.terms[term]; asked {
				found = append(found, int32(id))
			}
		}
		s.known[word] = found
	}
	return found
}

// Fuse ranks by words and by embeddings together. cosines are those of the items
// nearest to the query, and are measured from the least of them, which takes out
// the model's own scale.
func Fuse(lexical, cosines []Hit) []Hit {
	const vectorShare = 0.4
	if len(cosines) == 0 {
		return lexical
	}
	scores := make(map[int]float64, len(lexical)+len(cosines))
	for _, h := range lexical {
		scores[h.Number] = (1 - vectorShare) * h.Score
	}
	background := min(slices.MaxFunc(cosines, Hit.Compare).Score, 0.99)
	for _, h := range cosines {
		if h.Score > background {
			scores[h.Number] += vectorShare * (h.Score - background) / (1 - background)
		}
	}
	fused := make([]Hit, 0, len(scores))
	for number, score := range scores {
		fused = append(fused, Hit{number, score})
	}
	slices.SortFunc(fused, Hit.Compare)
	return fused
}

// Cosine is that of two vectors, or 0 if their lengths differ.
func Cosine(a, b []float32) float64 {
	if len(a) != len(b) {
		return 0
	}
	var dot, squaresA, squaresB float64
	for i := range a {
		x, y := float64(a[i]), float64(b[i])
		dot, squaresA, squaresB = dot+x*y, squaresA+x*x, squaresB+y*y
	}
	return dot / max(math.Sqrt(squaresA*squaresB), math.SmallestNonzeroFloat64)
}
