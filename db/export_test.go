package db

import (
	"context"
	"strings"
	"time"

	"dupcanon/triage"
)

// OpenImpatient opens an existing SQLite store that hardly waits for others.
func OpenImpatient(path string) (*Store, error) { return connectSQLite(path, 10*time.Millisecond) }

// LimitPages keeps a SQLite store from growing past a size, as a full disk does.
func (s *Store) LimitPages(ctx context.Context, pages string) error {
	s.pool.SetMaxOpenConns(1) // the limit is the connection's
	return s.reader().exec(ctx, `PRAGMA max_page_count = `+pages)
}

// ExplainNearest returns Postgres's plan for the first query that Nearest
// tries, and that query's own answer.
func (t Embeddings) ExplainNearest(ctx context.Context, scope triage.Scope, embedder string, q NearestQuery) (plan string, numbers []int, err error) {
	pg := t.store.dialect.(*postgres)
	ext := pg.extension.Load()
	args := t.scoped(scope, embedder, pg.vectorValue(q.Vector))
	err = pg.withSettings(ctx, t.reader(), ext.searchSettings(), func(tx conn) error {
		lines, err := collect(ctx, tx, `EXPLAIN `+ext.approximateSQL(q), args, func(s *string) []any { return []any{s} })
		if err != nil {
			return err
		}
		plan = strings.Join(lines, "\n")
		numbers, err = tx.numbers(ctx, ext.approximateSQL(q), args...)
		return err
	})
	return plan, numbers, err
}

// ExplainFlagged returns SQLite's plan for the query that each save of verdicts runs.
func (t Verdicts) ExplainFlagged(ctx context.Context, scope triage.Scope, numbers []int) (string, error) {
	steps, err := collect(ctx, t.reader(), `EXPLAIN QUERY PLAN `+flaggedSQL(numbers), t.scoped(scope),
		func(step *string) []any { return []any{new(int), new(int), new(int), step} })
	return strings.Join(steps, "\n"), err
}
