package db

import (
	"context"
	"fmt"
	"time"

	"dupcanon/triage"
)

// Closures holds what applying each run did to each item. One item's closures
// are listed oldest first.
type Closures struct{ family }

var closuresTable = table{"closures", "close_run_id, number", "repo_id, type, target, outcome, detail, comment_count, recorded_at"}

// Record stores a closure, in place of that run's earlier one for the item. If
// item is not nil it is saved in the same transaction, so that a close is never
// seen beside the open item, which would look like a reopening.
func (t Closures) Record(ctx context.Context, c triage.Closure, item *triage.Item) error {
	return t.write(ctx, fmt.Sprintf("record the outcome for #%d", c.Number), func(tx conn) error {
		if err := CloseRuns(t).require(ctx, tx, c.RunID); err != nil {
			return err
		}
		if item != nil {
			if err := Items(t).save(ctx, tx, []triage.Item{*item}, c.At, new(Saved)); err != nil {
				return err
			}
		}
		return tx.put(ctx, closuresTable, []any{c.RunID, c.Number, t.id, c.Type, c.Target, c.Outcome, c.Detail, c.Comments, c.At})
	})
}

// List returns the closures of a type, from every run.
func (t Closures) List(ctx context.Context, typ triage.ItemType) ([]triage.Closure, error) {
	return t.find(ctx, `c.type = $2`, typ)
}

// OfRun returns the closures of one run.
func (t Closures) OfRun(ctx context.Context, id string) ([]triage.Closure, error) {
	return t.find(ctx, `close_run_id = $2`, id)
}

func (t Closures) find(ctx context.Context, condition string, arg any) ([]triage.Closure, error) {
	return collect(ctx, t.reader(), `SELECT close_run_id, c.type, number, target, outcome, detail, comment_count, recorded_at
		FROM dupcanon.closures c JOIN dupcanon.close_runs r ON r.id = close_run_id
		WHERE c.repo_id = $1 AND `+condition+` ORDER BY number, recorded_at NULLS FIRST, seq`,
		[]any{t.id, arg}, func(c *triage.Closure) []any {
			return []any{&c.RunID, &c.Type, &c.Number, &c.Target, &c.Outcome, &c.Detail, &c.Comments, &c.At}
		})
}

// RecordReopens finds the items that were closed and are open again. It marks
// their closures as reopened, rejects their pairs, and returns how many pairs.
// A pair that an interrupted undo has rejected already is marked as undone.
func (t Closures) RecordReopens(ctx context.Context, at time.Time) (int, error) {
	var rejects []triage.Decision
	err := t.write(ctx, "record reopened items", func(tx conn) (err error) {
		rejects, err = collect(ctx, tx, `SELECT DISTINCT c.type, c.number, c.target, i.content_hash, t.content_hash,
				(SELECT coalesce(max(seq), 0) FROM dupcanon.decisions d WHERE d.repo_id = c.repo_id AND d.type = c.type
					AND d.number IN (c.number, c.target) AND d.target IN (c.number, c.target))
			FROM dupcanon.closures c
			JOIN dupcanon.items i ON (i.repo_id, i.type, i.number) = (c.repo_id, c.type, c.number)
			JOIN dupcanon.items t ON (t.repo_id, t.type, t.number) = (c.repo_id, c.type, c.target)
			WHERE c.repo_id = $1 AND c.outcome = $2 AND i.state = $3 ORDER BY c.number, c.target, c.type`,
			[]any{t.id, triage.OutcomeClosed, triage.StateOpen}, func(d *triage.Decision) []any {
				*d = triage.Decision{Action: triage.Reject, Via: triage.ViaReopen, By: "github", At: at}
				return []any{&d.Type, &d.Number, &d.Target, &d.ItemHash, &d.TargetHash, &d.Seen}
			})
		if err != nil {
			return err
		}
		for _, d := range rejects {
			if err := t.recordReopen(ctx, tx, d); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return len(rejects), nil
}

func (t Closures) recordReopen(ctx context.Context, tx conn, reject triage.Decision) error {
	undone, err := found(tx.one(ctx, `SELECT 1 FROM dupcanon.decisions WHERE repo_id = $1 AND seq = $2 AND via = $3`,
		[]any{t.id, reject.Seen, triage.ViaReopen}, new(int)))
	if err != nil {
		return err
	}
	outcome := triage.OutcomeUndone
	if !undone {
		outcome = triage.OutcomeReopened
		// A batch each, so that undoing one leaves the others.
		if err := Decisions(t).append(ctx, tx, []triage.Decision{reject}); err != nil {
			return err
		}
	}
	return tx.exec(ctx, `UPDATE dupcanon.closures SET outcome = $5, recorded_at = $6 WHERE `+ofType+` AND number = $3 AND outcome = $4`,
		t.id, reject.Type, reject.Number, triage.OutcomeClosed, outcome, reject.At)
}
