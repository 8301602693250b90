package retrieve

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"dupcanon/triage/text"
)

// maxEvidence is how many shared lines, and how many shared words, are given.
const maxEvidence = 12

// Evidence is what two items have in common, and how their titles differ. All of
// it is the authors' own text, so it must be made inert before it is printed.
type Evidence struct {
	// Lines are the error lines and stack frames that both have: the errors,
	// rarest first, and then the frames.
	// A line that the two write differently, say with another memory address, is
	// given in both forms.
	Lines []string
	// Terms are the rare words that both use, rarest first. A word that the two
	// write differently is given in both forms.
	Terms []string
	// TitleOnlyA and TitleOnlyB are the words of one title that the other lacks.
	TitleOnlyA, TitleOnlyB []string
}

// Evidence compares two texts word by word.
func (ix *Index) Evidence(a, b Reading) Evidence {
	return Evidence{
		Lines:      ix.sharedFailures(a.Body, b.Body),
		Terms:      ix.sharedTerms(a.Title+"\n"+a.Body, b.Title+"\n"+b.Body),
		TitleOnlyA: ix.wordsOnlyIn(a.Title, b.Title),
		TitleOnlyB: ix.wordsOnlyIn(b.Title, a.Title),
	}
}

func (ix *Index) sharedTerms(a, b string) []string {
	rare := max(len(ix.thin)/10, 3)
	inB := make(map[string]string)
	for word := range text.Words(b) {
		if term, frequency := ix.term(word); term != "" && frequency <= rare && inB[term] == "" {
			inB[term] = word
		}
	}
	var found []shared
	for word := range text.Words(a) {
		term, frequency := ix.term(word)
		if other, ok := inB[term]; ok {
			delete(inB, term)
			if n := len(found) - 1; n >= 0 {
				if run := joinPair(found[n].forms[0], word); run != "" && strings.Contains(a, run) && strings.Contains(b, run) {
					found[n] = shared{min(frequency, found[n].frequency), []string{run}}
					continue
				}
			}
			if text.IsSpecific(word) {
				found = append(found, shared{frequency, slices.Compact([]string{word, other})})
			}
		}
	}
	return rarestFirst(found)
}

// shared is a word or a line that two items have, and how many items have it.
type shared struct {
	frequency int
	forms     []string
}

func rarestFirst(found []shared) []string {
	slices.SortStableFunc(found, func(x, y shared) int { return cmp.Compare(x.frequency, y.frequency) })
	var forms []string
	for _, s := range found[:min(len(found), maxEvidence)] {
		forms = append(forms, s.forms...)
	}
	return forms
}

// joinPair puts the overlapping pairs of a script without spaces back together.
// It returns "" if pair does not continue run.
func joinPair(run, pair string) string {
	if pair[0] < utf8.RuneSelf {
		return ""
	}
	for i := range pair {
		if i > 0 && strings.HasSuffix(run, pair[:i]) {
			return run + pair[i:]
		}
	}
	return ""
}

// term returns the term of a whole word, and how many items have it.
func (ix *Index) term(word string) (term string, frequency int) {
	v := ix.vocabulary
	if id, known := v.words[word]; known {
		if len(v.wordTerms[id]) == 0 {
			return "", 0
		}
		return v.termNames[v.wordTerms[id][0]], ix.views[wholeText].Frequency(v.wordTerms[id][0])
	}
	terms := text.Terms(word)
	if len(terms) == 0 {
		return "", 0
	}
	if id, known := v.terms[terms[0]]; known {
		frequency = ix.views[wholeText].Frequency(id)
	}
	return terms[0], frequency
}

func (ix *Index) wordsOnlyIn(title, other string) []string {
	seen := map[string]bool{"": true}
	for word := range text.Words(other) {
		term, _ := ix.term(word)
		seen[term] = true
	}
	var words []string
	for word := range text.Words(title) {
		if term, _ := ix.term(word); !seen[term] {
			seen[term] = true
			words = append(words, word)
		}
	}
	return words
}
