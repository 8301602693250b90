package db

import (
	"context"
	"time"

	"dupcanon/triage"
)

// Maintainers holds a repository's list of maintainers.
type Maintainers struct{ family }

var maintainersTable = table{"maintainers", "repo_id", "origin, logins, uncertain, updated_at"}

// Get returns the zero value if there is no list.
func (t Maintainers) Get(ctx context.Context) (triage.Maintainers, error) {
	var m triage.Maintainers
	err := t.reader().one(ctx, `SELECT origin, logins, uncertain FROM dupcanon.maintainers WHERE repo_id = $1`, []any{t.id},
		&m.Origin, &m.Logins, &m.Uncertain)
	return m, optional(err)
}

// Put replaces the list.
func (t Maintainers) Put(ctx context.Context, m triage.Maintainers, at time.Time) error {
	return t.put(ctx, "save the maintainers", maintainersTable, []any{t.id, m.Origin, m.Logins, m.Uncertain, at})
}
