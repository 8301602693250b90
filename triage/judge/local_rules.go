package judge

import (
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
	localDoubted      = 0.04 // stays in the queue, at its end

	// Below the lexical cosine localLeastText two items share a word by chance.
	// From localCopyText up they are compared word by word.
	localLeastText, localCopyText = 0.12, 0.6
	// localSubstantial is how many specific words a copied body must have.
	localSubstantial = 12
	// localCopyShare is how much of their wording two copies must share.
	localCopyShare = 0.85
	// localCopyEdits is how many words of a copy may have been replaced. More are
	// two accounts around one long log.
	localCopyEdits = 6
)

func localExactly(likelihood float64, reason string) localFinding {
	return localFinding{likelihood, likelihood, reason}
}

func (p localPair) finding() localFinding {
	a, b := p.a, p.b
	switch {
	case p.Text < localLeastText && p.ErrorLine == 0:
		return localFinding{atMost: localFloor / 2}
	case p.ix.Thin(a.Number) || p.ix.Thin(b.Number):
		return localFinding{atMost: localDoubted, reason: "They look alike, but one says too little to tell."}
	case a.BaseBranch != "" && b.BaseBranch != "" && a.BaseBranch != b.BaseBranch:
		return localFinding{atMost: localDoubted, reason: "They look alike, but are for different base branches."}
	case len(a.Files) > 0 && len(b.Files) > 0 && !slices.ContainsFunc(a.Files, func(f string) bool { return slices.Contains(b.Files, f) }):
		return localFinding{atMost: localDoubted, reason: "They look alike, but change different files."}
	case strings.HasPrefix(a.Title, `Revert "`) != strings.HasPrefix(b.Title, `Revert "`):
		return localFinding{atMost: localDoubted, reason: "They look alike, but only one is a revert."}
	case a.AuthorIsBot && a.Author == b.Author && a.Title != b.Title:
		return localFinding{atMost: localDoubted, reason: "One bot wrote both on one pattern, under different titles."}
	case p.Text < localCopyText:
		return localFinding{atMost: 1}
	default:
		return p.copyFinding()
	}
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
