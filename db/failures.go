package db

import (
	"context"
	"time"

	"dupcanon/triage"
)

// Failures holds the items that each stage last failed on.
type Failures struct{ family }

// Failure is why a stage could not do one item.
type Failure struct {
	Number   int
	Class    string
	Message  string
	Artifact string // the file that holds the evidence, if any
	At       time.Time
}

var failuresTable = table{"failures", "repo_id, type, source, stage, number", "class, message, artifact, failed_at"}

// Record stores failures, each in place of the item's earlier one.
func (t Failures) Record(ctx context.Context, scope triage.Scope, stage string, failures []Failure) error {
	rows := make([][]any, len(failures))
	for i, f := range failures {
		rows[i] = t.scoped(scope, stage, f.Number, f.Class, f.Message, f.Artifact, f.At)
	}
	return t.put(ctx, "record failures", failuresTable, rows...)
}

// Clear forgets the named items' failures.
func (t Failures) Clear(ctx context.Context, scope triage.Scope, stage string, numbers []int) error {
	if len(numbers) == 0 {
		return nil
	}
	return t.write(ctx, "clear failures", func(tx conn) error {
		return tx.exec(ctx, `DELETE FROM dupcanon.failures WHERE `+ofScope+` AND stage = $4 AND `+among("number", numbers), t.scoped(scope, stage)...)
	})
}

// List returns a stage's failures.
func (t Failures) List(ctx context.Context, scope triage.Scope, stage string) ([]Failure, error) {
	return collect(ctx, t.reader(), `SELECT number, `+failuresTable.rest+` FROM dupcanon.failures WHERE `+ofScope+` AND stage = $4 ORDER BY number`,
		t.scoped(scope, stage), func(f *Failure) []any { return []any{&f.Number, &f.Class, &f.Message, &f.Artifact, &f.At} })
}
