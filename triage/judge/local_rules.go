package judge

import (
	"fmt"
	"slices"
	"strings"

	"dupcanon/triage"
	"dupcanon/triage/text"
)

// localFinding bounds the likelihood where a rule knows better than the model.
type localFinding struct {
	atLeast, atMost float64
	reason          string
}

const (
	localVerbatim     = 0.98
	localNearVerbatim = 0.92
	localVeryClose    = 0.87 // links the two, but proposes no close
	localDoubted      = 0.10
	localThin         = 0.05

	// localSubstantial is how many specific words a copied body must have.
	localSubstantial = 12
	// localCopyShare is how much of their wording two copies must share.
	localCopyShare = 0.85
)

func localExactly(likelihood float64, reason string) localFinding {
	return localFinding{likelihood, likelihood, reason}
}

func (p localPair) finding() localFinding {
	a, b := p.a, p.b
	switch {
	case p.ix.Thin(a.Number) || p.ix.Thin(b.Number):
		return localFinding{atMost: localThin, reason: "They look alike, but one says too little to tell."}
	case a.BaseBranch != "" && b.BaseBranch != "" && a.BaseBranch != b.BaseBranch:
		return localFinding{atMost: localThin, reason: "They look alike, but are for different base branches."}
	case len(a.Files) > 0 && len(b.Files) > 0 && !slices.ContainsFunc(a.Files, func(f string) bool { return slices.Contains(b.Files, f) }):
		return localFinding{atMost: localDoubted, reason: "They look alike, but change different files."}
	case p.Text < 0.6:
		return localFinding{atMost: 1}
	default:
		return p.copyFinding()
	}
}

// copyFinding tells a report that was filed twice from two that were written on
// one pattern.
func (p localPair) copyFinding() localFinding {
	titleA, bodyA := p.ix.Clean(p.a.Number)
	titleB, bodyB := p.ix.Clean(p.b.Number)
	substantial := text.Says("- "+titleA, 1) && text.Says("- "+titleB, 1) &&
		text.Says(bodyA, localSubstantial) && text.Says(bodyB, localSubstantial)
	if localSameText(p.a.Title, p.b.Title) && localSameText(p.a.Body, p.b.Body) {
		if substantial {
			return localExactly(localVerbatim, "The title and the body are the same, word for word.")
		}
		return localFinding{atMost: 1, reason: "The text is the same, word for word, but it is short."}
	}

	// The whole bodies, since two logs may part only after the excerpt's end.
	strip := p.ix.Boilerplate().Strip
	title := localDiffer(titleA, titleB)
	body := localDiffer(strip(p.a.Body), strip(p.b.Body))
	oneAuthor := p.a.Author == p.b.Author || p.a.Author == "" || p.b.Author == ""
	switch {
	case oneAuthor && title.swapped() && title.shared >= 0.5 && body.shared >= 0.5:
		return localFinding{atMost: localDoubted, reason: fmt.Sprintf(
			"The wording is much the same, but one title has %q where the other has %q.", title.onlyA[0], title.onlyB[0])}
	case oneAuthor && title.shared >= 0.5 && title.inNumbers():
		return localFinding{atMost: localDoubted, reason: "The wording is much the same, but the titles differ in a number."}
	case !substantial || body.shared < localCopyShare || oneAuthor || title.swapped():
		return localFinding{atMost: 1}
	case len(title.onlyA)+len(title.onlyB) > 2 || slices.ContainsFunc(body.onlyA, localIsName) && slices.ContainsFunc(body.onlyB, localIsName):
		return localExactly(localVeryClose, "The text is nearly the same, but some details differ.")
	default:
		return localExactly(localNearVerbatim, "The title and the body are nearly the same, word for word.")
	}
}

func localSameText(a, b string) bool {
	return slices.EqualFunc(strings.Fields(a), strings.Fields(b), strings.EqualFold)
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
	d := localDifference{onlyA: localUnmatched(wordsA, wordsB), onlyB: localUnmatched(wordsB, wordsA), shared: 1}
	if all := len(wordsA) + len(wordsB); all > 0 {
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

// localKindsDiffer reports whether one title is tagged as a bug and the other as
// a request. Anything less explicit is too often wrong for a veto.
func localKindsDiffer(a, b *triage.Item) bool {
	bugA, requestA := localKind(a.Title)
	bugB, requestB := localKind(b.Title)
	return bugA && requestB || requestA && bugB
}

func localKind(title string) (bug, request bool) {
	end := strings.IndexAny(title, "]:(】：")
	if end < 0 {
		return false, false
	}
	switch strings.ToLower(strings.Join(slices.Collect(text.Words(title[:end])), " ")) {
	case "bug", "bug report", "crash", "regression":
		return true, false
	case "feature", "feature request", "feat", "fr", "request", "enhancement", "proposal", "suggestion", "idea", "rfe":
		return false, true
	default:
		return false, false
	}
}
