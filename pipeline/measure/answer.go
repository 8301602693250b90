package measure

import (
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"dupcanon/triage"
	"dupcanon/triage/gate"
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
