package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"dupcanon/triage/text"
)

// reason names what the two have in common.
func (p localPair) reason() string {
	const maxLine = 100
	evidence := p.ix.Evidence(p.readA(), p.readB())
	if p.ErrorLine > 0 && len(evidence.Lines) > 0 {
		line := []rune(text.InertLine(cmp.Or(text.Message(evidence.Lines[0]), evidence.Lines[0])))
		if len(line) > maxLine {
			line = append(line[:maxLine], '…')
		}
		return fmt.Sprintf("Both show “%s”.", string(line))
	}

	words := localTellingWords(evidence.Terms, p.a.Title+"\n"+p.b.Title)
	alikeTitles := p.Spelling >= 0.5
	switch {
	case len(words) > 0 && len(evidence.Lines) > 2:
		return "They share stack frames, and both mention " + localList(words) + "."
	case len(words) > 0 && alikeTitles:
		return "The titles are alike, and both mention " + localList(words) + "."
	case len(words) > 0:
		return "Both mention " + localList(words) + "."
	case alikeTitles:
		return "The titles are alike."
	default:
		return "They use many of the same words, though no rare ones."
	}
}

// localTellingWords picks a few of the shared words, those of the titles first.
func localTellingWords(shared []string, titles string) []string {
	const maxWords = 4
	var inTitles, inBodies, terms []string
	for _, word := range shared {
		term := strings.Join(text.Terms(word), " ")
		// Two small letters are some language's article.
		letters := []rune(word)
		if slices.Contains(terms, term) || len(letters) == 2 && unicode.IsLower(letters[1]) {
			continue
		}
		terms = append(terms, term)
		if quoted := "“" + word + "”"; strings.Contains(titles, word) {
			inTitles = append(inTitles, quoted)
		} else if !localIsSerial(word) {
			inBodies = append(inBodies, quoted)
		}
	}
	words := slices.Concat(inTitles, inBodies)
	return words[:min(len(words), maxWords)]
}

// localIsSerial spots line numbers, hashes and build ids: rare, but no help to a reader.
func localIsSerial(word string) bool {
	const mostInACode = 5
	digits := 0
	for _, r := range word {
		if unicode.IsDigit(r) {
			digits++
		}
	}
	return digits == len(word) || digits > mostInACode
}

func localList(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}
