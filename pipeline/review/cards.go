package review

import (
	"context"

	"dupcanon/triage"
	"dupcanon/triage/intent"
)

// Cards returns the intent cards of a pair's two items, whatever the session's
// source. One that was never made has the status intent.Missing.
func (s *Session) Cards(ctx context.Context, p triage.Pair) ([2]intent.Record, error) {
	cards := [2]intent.Record{{Number: p.Number, Status: intent.Missing}, {Number: p.Target, Status: intent.Missing}}
	stored, err := s.repo.Cards.Get(ctx, s.opts.Scope.Type, p.Number, p.Target)
	for _, r := range stored {
		for i := range cards {
			if cards[i].Number == r.Number {
				cards[i] = r
			}
		}
	}
	return cards, err
}
