package analyze

import (
	"context"

	"dupcanon/triage"
)

// Replay searches for the numbered items among the earlier ones that pass admit,
// whatever state those are in now. It searches as the scope's sets were last
// made, and stores nothing.
func (a *Analysis) Replay(ctx context.Context, numbers []int, admit func(number int) bool) ([][]triage.Candidate, error) {
	recipe := triage.Recipe{Retrieval: triage.Lexical}
	if a.setup.Retrieval != "" && a.setup.Embedder != "" {
		recipe = triage.Recipe{Retrieval: a.setup.Retrieval, Embedder: a.setup.Embedder, MinScore: a.minScore(a.setup.Embedder)}
	}
	index, err := a.searchIndex(ctx, recipe, nil)
	if err != nil {
		return nil, err
	}
	q := query(recipe, triage.AnyState, a.opts.K)
	q.Admit = func(item, candidate *triage.Item) bool { return candidate.FiledBefore(item) && admit(candidate.Number) }
	return index.Search(numbers, q), nil
}
