package judge

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"dupcanon/triage/text"
)

// reason names what the two have in common.
func (p localPair) reason() string {
	const maxLine = 100
	evidence := p.ix.Evidence(p.a, p.b)
	if p.ErrorLine > 0 && len(evidence.Lines) > 0 {
		line := []rune(text.InertLine(evidence.Lines[0]))
		if len(line) > maxLine {
			line = append(line[:maxLine], '…')
		}
		return fmt.Sprintf("Both show “%s”.", string(line))
	}

	words := localTellingWords(evidence.Terms, p.a.Title+"\n"+p.b.Title)
	alikeTitles := p.Spelling >= 0.5
	switch {
	case len(words) > 0 && len(evidence.Lines) > 1:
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
		} else {
			inBodies = append(inBodies, quoted)
		}
	}
	return slices.Concat(inTitles, inBodies)[:min(len(terms), maxWords)]
}

func localList(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}
