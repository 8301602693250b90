package db

import (
	"context"
	"sync"
)

// firstAnalysis is how many rows make a table worth a look.
const firstAnalysis = 500

// statistics keeps Postgres's planner informed during a bulk load. Autovacuum comes
// a minute too late: until then the planner takes each table for nearly empty, and
// joins them in quadratic time.
type statistics struct {
	mu sync.Mutex
	// written counts this process's rows by table, and analysed is that count as of
	// the last analysis.
	written, analysed map[string]int
}

// grew analyses a table each time that the rows written to it have tripled.
func (s *statistics) grew(ctx context.Context, c conn, table string, rows int) error {
	if !s.due(table, rows) {
		return nil
	}
	// Whoever holds the lock is analysing it too.
	return c.exec(ctx, `ANALYZE (SKIP_LOCKED) dupcanon.`+table)
}

func (s *statistics) due(table string, rows int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.written == nil {
		s.written, s.analysed = make(map[string]int), make(map[string]int)
	}
	if s.written[table] += rows; s.written[table] < max(firstAnalysis, 3*s.analysed[table]) {
		return false
	}
	s.analysed[table] = s.written[table]
	return true
}
