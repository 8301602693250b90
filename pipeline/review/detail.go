package review

import (
	"context"
	"strings"

	"dupcanon/triage"
	"dupcanon/triage/judge"
	"dupcanon/triage/retrieve"
)

// Items returns the numbered items with their bodies, in order of number.
func (s *Session) Items(ctx context.Context, numbers ...int) ([]triage.Item, error) {
	return s.repo.Items.Get(ctx, s.opts.Scope.Type, numbers...)
}

// Containing returns, for each of some lower-case words, the items whose body has
// it in any case, in order of number.
func (s *Session) Containing(ctx context.Context, words []string) (map[string][]int, error) {
	found := make(map[string][]int, len(words))
	err := s.repo.Items.EachBody(ctx, s.opts.Scope.Type, func(number int, body string) {
		body = strings.ToLower(body)
		for _, word := range words {
			if strings.Contains(body, word) {
				found[word] = append(found[word], number)
			}
		}
	})
	return found, err
}

// Glossary reads every text of the scope, to learn what is boilerplate and which
// words are rare. It takes about a second for 17,000 items: keep it.
func (s *Session) Glossary(ctx context.Context) (*retrieve.Glossary, error) {
	items, err := s.repo.Items.List(ctx, s.opts.Scope.Type)
	if err != nil {
		return nil, err
	}
	return retrieve.NewIndex(items).Glossary(), nil
}

// Candidates is an item's candidate set with what the judges made of it.
type Candidates struct {
	// Set has no Number if retrieval has not come to the item.
	Set triage.CandidateSet
	// Stale says that the item was edited after the set was made.
	Stale bool
	// Verdicts holds, by candidate, the verdict on the current texts: the
	// model's, or else the local judge's. Unlike the board, it has the unrelated
	// ones too.
	Verdicts map[int]triage.Verdict
}

// Candidates returns what retrieval found for an item.
func (s *Session) Candidates(ctx context.Context, number int) (Candidates, error) {
	facts := s.Board().Facts
	sets, err := s.repo.Candidates.Get(ctx, s.opts.Scope, number)
	if err != nil || len(sets) == 0 || facts.Item(number) == nil {
		return Candidates{}, err
	}
	var stored []triage.Verdict
	for _, by := range judge.InForce(facts.Setup) {
		verdicts, err := s.repo.Verdicts.Of(ctx, s.opts.Scope, by, number)
		if err != nil {
			return Candidates{}, err
		}
		stored = append(stored, verdicts...)
	}
	found := Candidates{
		Set:      sets[0],
		Stale:    sets[0].TextHash != facts.TextHash(number),
		Verdicts: make(map[int]triage.Verdict),
	}
	for pair, v := range judge.Latest(facts, stored) {
		found.Verdicts[pair.Target] = v
	}
	return found, nil
}
