package analyze

import (
	"context"

	"dupcanon/triage"
	"dupcanon/triage/judge"
)

// Freshness is how much each stage has left to do in a scope.
type Freshness struct {
	// ToExtract counts the open items without a fresh card, under the intent source.
	ToExtract int `json:"to_extract"`
	// ToEmbed is 0 when no embedder is configured.
	ToEmbed int `json:"to_embed"`
	// ToRetrieve counts the open items whose candidate set is missing or stale.
	ToRetrieve int `json:"to_retrieve"`
	// ToJudge counts the fresh sets that the configured judge has not finished.
	ToJudge int `json:"to_judge"`
}

// UpToDate reports whether no stage has anything to do.
func (f Freshness) UpToDate() bool { return f == Freshness{} }

// Freshness counts what the stages have left to do. It changes nothing.
func (a *Analysis) Freshness(ctx context.Context) (Freshness, error) {
	var f Freshness
	for i := range a.items {
		if it := &a.items[i]; it.IsOpen() && a.heads.Item(it.Number) == nil {
			f.ToExtract++
		}
	}
	if a.env.Embedder != nil {
		numbers, _, err := a.unembedded(ctx, a.env.Embedder.Info().Key())
		if err != nil {
			return f, err
		}
		f.ToEmbed = len(numbers)
	}

	heads, err := a.repo.Candidates.Heads(ctx, a.scope)
	if err != nil {
		return f, err
	}
	fresh := make(map[int]bool, len(heads))
	for _, head := range heads {
		fresh[head.Number] = !head.Stale
	}
	for i := range a.heads.Items {
		if it := &a.heads.Items[i]; it.State == triage.StateOpen && !fresh[it.Number] {
			f.ToRetrieve++
		}
	}

	by := judge.LocalJudge()
	if a.env.Generator != nil {
		by = modelJudge(a.env.Generator)
	}
	numbers, _, err := a.unjudged(ctx, by)
	f.ToJudge = len(numbers)
	return f, err
}
