package measure

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"dupcanon/pipeline/review"
	"dupcanon/triage"
	"dupcanon/triage/gate"
	"dupcanon/triage/plan"
)

// ErrNothingToUndo is returned when the user has no answer to take back.
var ErrNothingToUndo = errors.New("you have no answer to undo: answers are final once their sample is finished")

// Reply is an answer on a pair, in the versions that the labeller saw.
type Reply struct {
	Item, Target *triage.Item
	Answer       triage.Answer
	Note         string
}

// Answer stores a reply, accepts or rejects its pair, and returns the round as
// it then stands.
func (l *Labelling) Answer(ctx context.Context, r Round, reply Reply) (Round, error) {
	ledger, err := l.ledger(ctx)
	if err != nil {
		return r, err
	}
	pair := triage.Pair{Number: reply.Item.Number, Target: reply.Target.Number}
	s := find(ledger, r.Sample)
	p, drawn := drawnIn(s, pair)
	if !drawn || p.Pair != pair {
		return r, fmt.Errorf("%s are not a pair of the sample", pair)
	}
	if err := checkNote(reply.Note); err != nil {
		return r, err
	}
	p.ItemHash, p.TargetHash = reply.Item.ContentHash, reply.Target.ContentHash
	c := l.newChange(ledger)
	c.put(s, p, reply.Answer, reply.Note)
	if _, err := c.commit(ctx); err != nil {
		return r, err
	}
	if ledger, err = l.ledger(ctx); err != nil {
		return r, err
	}
	return l.again(ledger, r), nil
}

func checkNote(note string) error {
	if n := utf8.RuneCountInString(note); n > triage.MaxNote {
		return fmt.Errorf("the note has %d characters; shorten it to %d", n, triage.MaxNote)
	}
	return nil
}

// undoable returns the user's latest answer that is not final, in the sample
// with that id, or with none in any sample. Its Seq is 0 if there is none.
func (l *Labelling) undoable(ledger *gate.Ledger, id string) (latest triage.Label) {
	final := ledger.Final(l.env.User)
	for i := range ledger.Samples {
		s := &ledger.Samples[i]
		for _, p := range s.Pairs {
			label, ok := ledger.By(l.env.User, s, p)
			if ok && (id == "" || label.Sample == id) && !final[label.Seq] && label.Seq > latest.Seq {
				latest = label
			}
		}
	}
	return latest
}

// UndoLatest takes back the user's latest answer in any of the labellings.
func UndoLatest(ctx context.Context, labellings []*Labelling) (triage.Label, error) {
	var (
		latest triage.Label
		in     *Labelling
	)
	for _, l := range labellings {
		ledger, err := l.ledger(ctx)
		if err != nil {
			return latest, err
		}
		if label := l.undoable(ledger, ""); label.Seq > latest.Seq {
			latest, in = label, l
		}
	}
	if in == nil {
		return latest, ErrNothingToUndo
	}
	latest, _, err := in.Undo(ctx, Round{Sample: latest.Sample})
	return latest, err
}

// Undo takes back the user's latest answer in a round, with its decision. It
// returns that answer, and the round as it then stands.
func (l *Labelling) Undo(ctx context.Context, r Round) (triage.Label, Round, error) {
	ledger, err := l.ledger(ctx)
	if err != nil {
		return triage.Label{}, r, err
	}
	label := l.undoable(ledger, r.Sample)
	if label.Seq == 0 {
		return label, r, ErrNothingToUndo
	}
	c := l.newChange(ledger)
	c.withdraw = []triage.Label{label}
	if _, err := c.commit(ctx); err != nil {
		return label, r, err
	}
	if ledger, err = l.ledger(ctx); err != nil {
		return label, r, err
	}
	return label, l.again(ledger, r), nil
}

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
	if _, err := c.review.CatchUp(ctx); err != nil {
		return nil, err
	}
	for _, label := range slices.Concat(c.withdraw, c.add) {
		if err := c.undoUnbacked(ctx, label.Pair); err != nil {
			return nil, err
		}
	}
	// With rejects first, the order of the answers has no bearing on the result.
	for _, action := range []triage.Action{triage.Reject, triage.Accept} {
		for _, label := range c.add {
			switch board := c.review.Board(); {
			case label.Answer.Action() != action:
			case action == triage.Accept && !c.mayAccept(board, label):
				unaccepted = append(unaccepted, label.Pair)
			default:
				if err := c.decide(ctx, board, label); err != nil {
					return nil, err
				}
			}
		}
	}
	return unaccepted, c.repo.Labels.Save(ctx, c.scope.Type, c.withdraw, c.add)
}

// standing returns the labels that a pair keeps.
func (c *change) standing(p triage.Pair) []triage.Label {
	return slices.DeleteFunc(slices.Clone(c.before.Of(p)), func(label triage.Label) bool {
		return slices.ContainsFunc(c.withdraw, func(w triage.Label) bool { return w.Seq == label.Seq })
	})
}

// undoUnbacked undoes the user's decisions on a pair that came from labels which
// it does not keep.
func (c *change) undoUnbacked(ctx context.Context, p triage.Pair) error {
	for _, d := range triage.InForce(c.review.Board().Facts.Decisions) {
		backs := func(label triage.Label) bool {
			return label.By == d.By && label.Answer.Action() == d.Action && label.ItemHash == d.ItemHash && label.TargetHash == d.TargetHash
		}
		if d.Via == triage.ViaLabel && d.By == c.env.User && d.Key() == p.Key() && !slices.ContainsFunc(c.standing(p), backs) {
			if _, err := c.review.UndoBatch(ctx, d.Batch, triage.ViaLabel); err != nil {
				return err
			}
		}
	}
	return nil
}

// mayAccept keeps a blind yes from overruling a no that the labeller could not
// see, and from accepting a text that has changed.
func (c *change) mayAccept(board *plan.Board, label triage.Label) bool {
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

// decide has seen nobody else's decision, so a no against a teammate's accept
// starts a dispute.
func (c *change) decide(ctx context.Context, board *plan.Board, label triage.Label) error {
	turned := func(d triage.Decision) bool { return d.Pair == label.Reversed() }
	if label.Answer == triage.AnswerDuplicate && slices.ContainsFunc(board.Clusters.Rulings.Accepts, turned) {
		return nil // a reviewer has chosen which of the two stays open
	}
	item, target := *board.Facts.Item(label.Number), *board.Facts.Item(label.Target)
	item.ContentHash, target.ContentHash = label.ItemHash, label.TargetHash
	_, err := c.review.Decide(ctx, review.Request{
		Action: label.Answer.Action(), Via: triage.ViaLabel, Choices: []review.Choice{{Item: &item, Target: &target}},
	})
	return err
}
