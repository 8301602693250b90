package db

import (
	"context"
	"time"

	"dupcanon/triage"
)

// Edges holds the links between duplicates. The database itself allows an item
// one accepted edge in a source, to another item of its type.
type Edges struct{ family }

var edgesTable = table{"duplicate_edges", "repo_id, type, source, from_number, to_number", "confidence, judge_id, status, updated_at"}

// List returns the accepted edges of a scope.
func (t Edges) List(ctx context.Context, scope triage.Scope) ([]triage.Edge, error) {
	return t.accepted(ctx, t.reader(), scope)
}

func (t Edges) accepted(ctx context.Context, c conn, scope triage.Scope) ([]triage.Edge, error) {
	return collect(ctx, c, `SELECT from_number, to_number, confidence, provider, model, prompt_version
		FROM dupcanon.duplicate_edges e JOIN dupcanon.judges j ON j.id = e.judge_id
		WHERE e.repo_id = $1 AND e.type = $2 AND e.source = $3 AND status = 'accepted' ORDER BY from_number`,
		t.scoped(scope), func(e *triage.Edge) []any {
			return []any{&e.Number, &e.Target, &e.Confidence, &e.Judge.Provider, &e.Judge.Model, &e.Judge.PromptVersion}
		})
}

// Replace makes these the accepted edges of a scope. The others are kept, as
// rejected.
func (t Edges) Replace(ctx context.Context, scope triage.Scope, edges []triage.Edge, at time.Time) error {
	return t.write(ctx, "save edges", func(tx conn) error {
		old, err := t.accepted(ctx, tx, scope)
		if err != nil {
			return err
		}
		wanted := make(map[triage.Edge]bool, len(edges))
		for _, e := range edges {
			wanted[e] = true
		}
		var lapsed []int
		for _, e := range old {
			if !wanted[e] {
				lapsed = append(lapsed, e.Number)
			}
			delete(wanted, e)
		}
		err = tx.exec(ctx, `UPDATE dupcanon.duplicate_edges SET status = 'rejected', updated_at = $4
			WHERE `+ofScope+` AND status = 'accepted' AND `+among("from_number", lapsed), t.scoped(scope, at)...)
		if err != nil {
			return err
		}

		judges := make(map[triage.Judge]int)
		var rows [][]any
		for _, e := range edges {
			if !wanted[e] {
				continue
			}
			if _, ok := judges[e.Judge]; !ok {
				if judges[e.Judge], err = t.internJudge(ctx, tx, scope, e.Judge); err != nil {
					return err
				}
			}
			rows = append(rows, t.scoped(scope, e.Number, e.Target, e.Confidence, judges[e.Judge], "accepted", at))
		}
		return tx.put(ctx, edgesTable, rows...)
	})
}
