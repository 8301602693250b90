package judge

import (
	"fmt"
	"slices"
	"strings"

	"dupcanon/triage/text"
)

// copyFinding tells a report that was filed twice from two that were written on
// one pattern.
func (p localPair) copyFinding() localFinding {
	a, b := p.readA(), p.readB()
	substantial := text.Says("- "+a.Title, 1) && text.Says("- "+b.Title, 1) &&
		text.Says(a.Body, localSubstantial) && text.Says(b.Body, localSubstantial)
	if localSameText(p.a.Title, p.b.Title) && localSameText(p.a.Body, p.b.Body) {
		if substantial {
			return localExactly(localVerbatim, "The title and the body are the same, word for word.")
		}
		return localFinding{atMost: 1, reason: "The text is the same, word for word, but it is short."}
	}

	const most, titleAdditions = 0.5, 2
	title := localDiffer(a.Title, b.Title)
	// The whole bodies, since two logs may part only after the excerpt's end.
	body := localDiffer(a.WholeBody, b.WholeBody)
	// An unknown author may be the same one.
	oneAuthor := p.a.Author == p.b.Author || p.a.Author == "" || p.b.Author == ""
	switch {
	case oneAuthor && title.swapped() && title.shared >= most && body.shared >= most:
		return localFinding{atMost: localDoubted, reason: fmt.Sprintf(
			"The wording is much the same, but one title has “%s” where the other has “%s”.", title.onlyA[0], title.onlyB[0])}
	case oneAuthor && title.shared >= most && title.inNumbers():
		return localFinding{atMost: localDoubted, reason: "The wording is much the same, but the titles differ in a number."}
	case !substantial || body.shared < localCopyShare || oneAuthor || title.swapped() ||
		min(len(body.onlyA), len(body.onlyB)) > localCopyEdits:
		return localFinding{atMost: 1}
	case len(title.onlyA)+len(title.onlyB) > titleAdditions || slices.ContainsFunc(body.onlyA, localIsName) && slices.ContainsFunc(body.onlyB, localIsName):
		return localExactly(localVeryClose, "The text is nearly the same, but some details differ.")
	default:
		return localExactly(localNearVerbatim, "The title and the body are nearly the same, word for word.")
	}
}

func localSameText(a, b string) bool {
	return a == b || slices.EqualFunc(strings.Fields(a), strings.Fields(b), strings.EqualFold)
}

// localIsName spots numbers and identifiers, where a small change is a large one.
func localIsName(word string) bool {
	return strings.ContainsAny(word, "0123456789_") || len(text.Terms(word)) > 1
}

// localDifference is how two texts differ in their words.
type localDifference struct {
	onlyA, onlyB []string
	shared       float64 // the part of all words that has a match in the other text
}

func (d localDifference) swapped() bool { return len(d.onlyA) > 0 && len(d.onlyB) > 0 }

func (d localDifference) inNumbers() bool {
	words := slices.Concat(d.onlyA, d.onlyB)
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !strings.ContainsAny(word, "0123456789") })
}

func localDiffer(a, b string) localDifference {
	wordsA, wordsB := slices.Collect(text.Words(a)), slices.Collect(text.Words(b))
	all := len(wordsA) + len(wordsB)
	// Copies begin and end alike, which is quicker to see than to count.
	for len(wordsA) > 0 && len(wordsB) > 0 && wordsA[0] == wordsB[0] {
		wordsA, wordsB = wordsA[1:], wordsB[1:]
	}
	for len(wordsA) > 0 && len(wordsB) > 0 && wordsA[len(wordsA)-1] == wordsB[len(wordsB)-1] {
		wordsA, wordsB = wordsA[:len(wordsA)-1], wordsB[:len(wordsB)-1]
	}
	d := localDifference{onlyA: localUnmatched(wordsA, wordsB), onlyB: localUnmatched(wordsB, wordsA), shared: 1}
	if all > 0 {
		d.shared = 1 - float64(len(d.onlyA)+len(d.onlyB))/float64(all)
	}
	return d
}

func localUnmatched(words, others []string) []string {
	counts := make(map[string]int, len(others))
	for _, word := range others {
		counts[strings.ToLower(word)]++
	}
	var unmatched []string
	for _, word := range words {
		if key := strings.ToLower(word); counts[key] > 0 {
			counts[key]--
		} else {
			unmatched = append(unmatched, word)
		}
	}
	return unmatched
}
