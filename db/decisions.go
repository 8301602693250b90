package db

import (
	"context"
	"slices"

	"dupcanon/triage"
)

// Decisions is a repository's log of decisions. The database itself refuses to
// change or delete an entry.
type Decisions struct{ family }

const decisionColumns = `seq, batch, type, action, number, target, item_hash, target_hash, decided_by, decided_at, via, seen, undoes`

// Append adds decisions as one batch, and returns them as stored. Seq has no
// gaps and follows the order of commits, so a reader who asks Since the last
// one seen misses none.
func (t Decisions) Append(ctx context.Context, decisions []triage.Decision) (stored []triage.Decision, err error) {
	if len(decisions) == 0 {
		return nil, nil
	}
	stored = slices.Clone(decisions)
	if err := t.write(ctx, "save the decision", func(tx conn) error { return t.append(ctx, tx, stored) }); err != nil {
		return nil, err
	}
	return stored, nil
}

// append completes the decisions in place.
func (t Decisions) append(ctx context.Context, tx conn, batch []triage.Decision) error {
	var first int64
	if err := tx.one(ctx, `SELECT coalesce(max(seq), 0) + 1 FROM dupcanon.decisions WHERE repo_id = $1`, []any{t.id}, &first); err != nil {
		return err
	}
	rows := make([][]any, len(batch))
	for i := range batch {
		d := &batch[i]
		d.Seq, d.Batch, d.By, d.At = first+int64(i), first, cleanText(d.By), cleanTime(d.At)
		rows[i] = []any{t.id, d.Seq, d.Batch, d.Type, d.Action, nullIfZero(d.Number), nullIfZero(d.Target),
			d.ItemHash, d.TargetHash, d.By, d.At, d.Via, d.Seen, d.Undoes}
	}
	return tx.put(ctx, table{name: "decisions", rest: "repo_id, " + decisionColumns}, rows...)
}

// Since returns a type's decisions after the given Seq, in order.
func (t Decisions) Since(ctx context.Context, typ triage.ItemType, seq int64) ([]triage.Decision, error) {
	return collect(ctx, t.reader(), `SELECT `+decisionColumns+` FROM dupcanon.decisions WHERE `+ofType+` AND seq > $3 ORDER BY seq`,
		[]any{t.id, typ, seq}, func(d *triage.Decision) []any {
			return []any{&d.Seq, &d.Batch, &d.Type, &d.Action, &d.Number, &d.Target,
				&d.ItemHash, &d.TargetHash, &d.By, &d.At, &d.Via, &d.Seen, &d.Undoes}
		})
}
