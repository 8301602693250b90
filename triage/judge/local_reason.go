package judge

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"dupcanon/triage/text"
)

// reason names what the two have in common.
func (p localPair) reason() string {
	const maxWords, maxLine = 4, 100
	evidence := p.ix.Evidence(p.a, p.b)
	if len(evidence.Lines) > 0 {
		line := []rune(evidence.Lines[0])
		if len(line) > maxLine {
			line = append(line[:maxLine], '…')
		}
		return fmt.Sprintf("Both show “%s”.", string(line))
	}

	var words, terms []string
	for _, word := range evidence.Terms {
		if term := text.Terms(word)[0]; len(words) < maxWords && !slices.Contains(terms, term) {
			words, terms = append(words, strconv.Quote(word)), append(terms, term)
		}
	}
	alikeTitles := p.Spelling >= 0.5
	switch {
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

func localList(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}
