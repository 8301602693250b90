package measure

import (
	"context"
	"errors"
	"slices"
	"strings"

	"dupcanon/pipeline/review"
	"dupcanon/triage"
	"dupcanon/triage/gate"
	"dupcanon/triage/plan"
)

// change is a set of the user's labels that are stored together.
type change struct {
	*Labelling
	before        *gate.Ledger
	final         map[int64]bool
	withdraw, add []triage.Label
	// late holds the pairs whose new answer contradicts a final one.
	late []triage.Pair
}

func (l *Labelling) newChange(ledger *gate.Ledger) *change {
	return &change{Labelling: l, before: ledger, final: ledger.Final(l.env.User)}
}

// put replaces the user's earlier answer on the pair, unless that is final: then
// both stand, so that seeing the result is no way to improve it.
func (c *change) put(s *triage.Sample, p triage.SampledPair, answer triage.Answer, note string) {
	note = strings.TrimSpace(note)
	switch old, answered := c.before.By(c.env.User, s, p); {
	case !answered:
	case old.Answer == answer && (note == "" || note == old.Note):
		return
	case !c.final[old.Seq]:
		c.withdraw = append(c.withdraw, old)
	case old.Answer != answer:
		c.late = append(c.late, p.Pair)
	}
	c.add = append(c.add, triage.Label{
		Sample: s.ID, Pair: p.Pair, ItemHash: p.ItemHash, TargetHash: p.TargetHash,
		Answer: answer, Note: note, By: c.env.User, At: c.env.Now(),
	})
}

// commit returns the pairs that were called duplicates but not accepted. The
// decisions go first: if it is cut short, no pair has a label without its reject.
func (c *change) commit(ctx context.Context) (unaccepted []triage.Pair, err error) {
	if len(c.withdraw)+len(c.add) == 0 {
		return nil, nil
	}
	if err := c.undoUnbacked(ctx); err != nil {
		return nil, err
	}
	// With rejects first, the order of the answers has no bearing on them.
	var rejects, accepts []triage.Label
	for _, label := range c.add {
		if label.Answer.Action() == triage.Reject {
			rejects = append(rejects, label)
		}
	}
	if err := c.decide(ctx, triage.Reject, rejects); err != nil {
		return nil, err
	}
	board := c.review.Board()
	admit := board.Clusters.Admitter()
	for _, label := range c.add {
		turned := func(d triage.Decision) bool { return d.Pair == label.Reversed() }
		switch {
		case label.Answer.Action() != triage.Accept:
		case !mayAccept(board, label) || !admit(label.Pair):
			unaccepted = append(unaccepted, label.Pair)
		case slices.ContainsFunc(board.Clusters.Rulings.Accepts, turned):
			// A reviewer has chosen which of the two stays open.
		default:
			accepts = append(accepts, label)
		}
	}
	if err := c.decide(ctx, triage.Accept, accepts); err != nil {
		return nil, err
	}
	return unaccepted, c.repo.Labels.Save(ctx, c.scope.Type, c.withdraw, c.add)
}

// standing returns the labels that a pair keeps.
func (c *change) standing(p triage.Pair) []triage.Label {
	return slices.DeleteFunc(slices.Clone(c.before.Of(p)), func(label triage.Label) bool {
		return slices.ContainsFunc(c.withdraw, func(w triage.Label) bool { return w.Seq == label.Seq })
	})
}

// undoUnbacked undoes the user's decisions on the changed pairs that came from
// labels which those do not keep.
func (c *change) undoUnbacked(ctx context.Context) error {
	changed := make(map[triage.Pair]bool)
	for _, label := range slices.Concat(c.withdraw, c.add) {
		changed[label.Key()] = true
	}
	_, err := c.review.UndoEach(ctx, func(d triage.Decision) bool {
		backs := func(label triage.Label) bool {
			return label.By == d.By && label.Answer.Action() == d.Action && label.ItemHash == d.ItemHash && label.TargetHash == d.TargetHash
		}
		return d.Via == triage.ViaLabel && d.By == c.env.User && changed[d.Key()] && !slices.ContainsFunc(c.standing(d.Pair), backs)
	}, triage.ViaLabel)
	if errors.Is(err, review.ErrNothingToUndo) {
		return nil
	}
	return err
}

// mayAccept keeps a blind yes from overruling a no that the labeller could not
// see, and from accepting a text that has changed.
func mayAccept(board *plan.Board, label triage.Label) bool {
	last, decided := board.Clusters.Rulings.Last(label.Pair)
	if decided && last.Action != triage.Accept && (last.By != label.By || last.Via == triage.ViaLabel || last.Via == triage.ViaReopen) {
		return false
	}
	if board.Clusters.Rulings.Dispute(label.Pair) != nil {
		return false
	}
	_, forbidden := board.Clusters.Obstacle(label.Pair)
	return !forbidden && board.Clusters.Rulings.ReopenedAt(label.Number) == 0 && board.Facts.Current(label.Pair, label.ItemHash, label.TargetHash)
}

// decide takes the labels together, since each request makes a new board. It has
// seen nobody else's decision, so a no against a teammate's accept starts a dispute.
func (c *change) decide(ctx context.Context, action triage.Action, labels []triage.Label) error {
	if len(labels) == 0 {
		return nil
	}
	req, facts := review.Request{Action: action, Via: triage.ViaLabel}, c.review.Board().Facts
	for _, label := range labels {
		item, target := *facts.Item(label.Number), *facts.Item(label.Target)
		item.ContentHash, target.ContentHash = label.ItemHash, label.TargetHash
		req.Choices = append(req.Choices, review.Choice{Item: &item, Target: &target})
	}
	_, err := c.review.Decide(ctx, req)
	return err
}
