package retrieve

import (
	"math/bits"
	"unicode"

	"dupcanon/triage/retrieve/internal/sparse"
	"dupcanon/triage/text"
)

// view is one way of turning an item into a TF-IDF vector.
type view int

const (
	wholeText view = iota
	opening
	titleSpelling
	phrases
	errorLines
	titleShares // the title's part of wholeText
	viewCount
)

// searchedViews is how many of the views, from the first, find the finalists that
// all of them rank.
const searchedViews = 2

const (
	titleWeight  = 3
	openingWords = 60
)

func (ix *Index) buildViews(docs []document) (views [viewCount]*sparse.Matrix) {
	v := ix.vocabulary
	addTerms := func(bag *sparse.Bag, words []uint32, weight int) {
		for _, word := range words {
			for _, term := range v.wordTerms[word] {
				bag.Add(term, weight)
			}
		}
	}
	views[wholeText] = sparse.New(len(docs), len(v.terms), func(row int, bag *sparse.Bag) {
		addTerms(bag, docs[row].title, titleWeight)
		addTerms(bag, docs[row].body, 1)
	})
	views[titleShares] = views[wholeText].Shares(func(row int, bag *sparse.Bag) { addTerms(bag, docs[row].title, 1) })
	views[opening] = sparse.New(len(docs), len(v.terms), func(row int, bag *sparse.Bag) {
		body := docs[row].body
		addTerms(bag, docs[row].title, titleWeight)
		addTerms(bag, body[:min(len(body), openingWords)], 1)
	})

	buckets := bucketsFor(len(docs))
	views[titleSpelling] = sparse.New(len(docs), buckets.count(), func(row int, bag *sparse.Bag) {
		addSpelling(bag, docs[row].spelled, buckets)
	}).Compact()
	views[phrases] = sparse.New(len(docs), buckets.count(), func(row int, bag *sparse.Bag) {
		v.addPhrases(bag, docs[row].title, titleWeight, buckets)
		v.addPhrases(bag, docs[row].body, 1, buckets)
	}).Compact()
	views[errorLines] = sparse.New(len(docs), len(v.errors), func(row int, bag *sparse.Bag) {
		for _, key := range docs[row].errors {
			bag.Add(v.errors[key], 1)
		}
	})
	return views
}

// addSpelling adds the runs of three and four characters in each word, which
// match across typos, compounds and the inflections of any language.
func addSpelling(bag *sparse.Bag, title string, buckets buckets) {
	for word := range text.Words(title) {
		a, b, c := uint64(0), uint64(0), uint64(' ')
		add := func(r rune) {
			d := uint64(unicode.ToLower(r))
			three := b<<42 | c<<21 | d
			if b != 0 {
				bag.Add(buckets.of(three), 1)
			}
			if a != 0 {
				bag.Add(buckets.of(three*31+a), 1)
			}
			a, b, c = b, c, d
		}
		for _, r := range word {
			add(r)
		}
		add(' ')
	}
}

// addPhrases adds each two words in a row, which match error messages, paths and
// qualified names.
func (v *vocabulary) addPhrases(bag *sparse.Bag, words []uint32, weight int, buckets buckets) {
	var previous uint64
	for _, word := range words {
		terms := v.wordTerms[word]
		if len(terms) == 0 {
			continue
		}
		term := uint64(terms[0]) + 1
		if previous != 0 {
			bag.Add(buckets.of(previous<<32|term), weight)
		}
		previous = term
	}
}

// buckets hashes features that are too many to number. It is a count of bits.
type buckets int

func bucketsFor(items int) buckets { return buckets(min(max(bits.Len(uint(items))+7, 18), 24)) }

func (b buckets) count() int { return 1 << b }

func (b buckets) of(feature uint64) uint32 {
	const golden = 0x9E3779B97F4A7C15
	feature *= golden
	return uint32((feature ^ feature>>32) * golden >> (64 - b))
}
