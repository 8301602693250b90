package db

import (
	"context"

	"dupcanon/triage"
)

// Resolutions is the record of what people ruled on contradictions. It is only
// added to.
type Resolutions struct{ family }

const resolutionColumns = `type, conflict, description, number, target, ruling, kept, note, resolved_by, resolved_at`

// Append adds a ruling.
func (t Resolutions) Append(ctx context.Context, r triage.Resolution) error {
	return t.write(ctx, "save the resolution", func(tx conn) error {
		var seq int64
		if err := tx.one(ctx, `SELECT coalesce(max(seq), 0) + 1 FROM dupcanon.resolutions WHERE repo_id = $1`, []any{t.id}, &seq); err != nil {
			return err
		}
		return tx.put(ctx, table{name: "resolutions", rest: "repo_id, seq, " + resolutionColumns},
			[]any{t.id, seq, r.Type, r.Conflict, r.Description, r.Number, r.Target, r.Ruling, r.Kept, r.Note, r.By, r.At})
	})
}

// list returns a type's rulings, oldest first.
func (t Resolutions) list(ctx context.Context, typ triage.ItemType) ([]triage.Resolution, error) {
	return collect(ctx, t.reader(), `SELECT `+resolutionColumns+` FROM dupcanon.resolutions WHERE `+ofType+` ORDER BY seq`,
		[]any{t.id, typ}, func(r *triage.Resolution) []any {
			return []any{&r.Type, &r.Conflict, &r.Description, &r.Number, &r.Target, &r.Ruling, &r.Kept, &r.Note, &r.By, &r.At}
		})
}
