package text

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/russian"
	"golang.org/x/text/unicode/norm"
)

// Terms returns what a word is matched by: first its own stem, then those of its
// parts if it is an identifier such as readFile or max_len. A word that only
// holds a sentence together has none.
func Terms(word string) []string {
	word = strings.Trim(norm.NFKC.String(word), "_")
	whole := stem(strings.ReplaceAll(word, "_", ""))
	if whole == "" {
		return nil
	}
	terms := []string{whole}
	for _, part := range identifierParts(word) {
		if term := stem(part); len(term) > 1 && !slices.Contains(terms, term) {
			terms = append(terms, term)
		}
	}
	return terms
}

func stem(word string) string {
	word = strings.ToLower(word)
	if word == "" || functionWords[word] {
		return ""
	}
	stemmer := english.Stem
	switch first, _ := utf8.DecodeRuneInString(word); {
	case first >= utf8.RuneSelf && unicode.Is(unicode.Cyrillic, first):
		stemmer = russian.Stem
	case len(word) <= 3 || !isLower(word[len(word)-1]):
		return word
	}
	env := snowballstem.NewEnv(word)
	stemmer(env)
	return env.Current()
}

// identifierParts splits at underscores, at changes of case and between letters
// and digits. It returns nothing for a plain word or a hash.
func identifierParts(word string) []string {
	if len(word) >= 7 && strings.Trim(word, "0123456789abcdefABCDEF") == "" {
		return nil
	}
	var parts []string
	start := 0
	for i := 1; i < len(word); i++ {
		before, c := word[i-1], word[i]
		if c == '_' || before == '_' ||
			isLower(before) && isUpper(c) ||
			isUpper(before) && isUpper(c) && i+2 < len(word) && isLower(word[i+1]) && isLower(word[i+2]) ||
			isLetter(before) && isDigit(c) || isDigit(before) && isLetter(c) {
			parts = append(parts, word[start:i])
			start = i
		}
	}
	if start == 0 {
		return nil
	}
	return append(parts, word[start:])
}

// functionWords would be discounted by their frequency alone in a large
// repository, but not in a small one. The stubs are of contractions.
var functionWords = wordSet(`a an the this that these those there here it its i me my we our us you your he she they them their
	is are was were be been being am do does did doing done has have had having will would shall should can could may might must
	and or but so than then as at by of on in into to from with for about also just very too such some any
	what which who whom how why when where while if because s t d m ll re ve don doesn didn isn aren wasn won
	dont doesnt didnt isnt cant wont`)

// vagueWords fit any report, so they say nothing of this one.
var vagueWords = wordSet(`bug bugs issue issues problem problems error errors help please pls thanks thank hi hello urgent asap
	work works working worked broken broke wrong fail fails failed not no cannot nothing something anything everything anymore
	fix feature request report question title new test app program get got getting same again still now all need happens
	na none todo tbd yes see above`)

func wordSet(words string) map[string]bool {
	set := make(map[string]bool)
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// IsSpecific reports whether a word could tell one report from another.
func IsSpecific(word string) bool {
	word = strings.ToLower(word)
	if !strings.ContainsFunc(word, unicode.IsLetter) {
		return len(word) >= len("404") && !strings.Contains(word, ".") // a code, not a count or a version
	}
	oneLetter := utf8.RuneCountInString(word) == 1 && halfWords(word) == 2
	return !oneLetter && !functionWords[word] && !vagueWords[word]
}

// Says reports whether s has at least n different words that say something
// specific. Headings, which may be a form's, and links do not count.
func Says(s string, n int) bool {
	seen := make(map[string]bool)
	halves := 0
	for line := range strings.Lines(s) {
		if isHeading(strings.TrimSpace(line)) {
			continue
		}
		for word := range Words(withoutLinks(line)) {
			if word = strings.ToLower(word); IsSpecific(word) && !seen[word] {
				seen[word] = true
				if halves += halfWords(word); halves >= 2*n {
					return true
				}
			}
		}
	}
	return n <= 0
}

func withoutLinks(line string) string {
	if !strings.Contains(line, "://") {
		return line
	}
	return strings.Join(slices.DeleteFunc(strings.Fields(line), func(field string) bool { return strings.Contains(field, "://") }), " ")
}
