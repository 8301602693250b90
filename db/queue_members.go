package db

import (
	"context"
	"fmt"
	"time"
)

// A member that has missed five beats is taken for dead, by the database's clock.
const (
	heartbeat = time.Second
	isPresent = `seen_at > now() - interval '6 seconds'`
)

// Member is a process on the queue: a worker if it has models, or else a run.
type Member struct {
	ID string
	// Models are those that a worker takes jobs for, and Servers the hosts that it calls.
	Models, Servers []string
	// Calls is how many calls to a model a run allows.
	Calls int
}

// Join makes a member present until leave is called or its process ends.
func (q *Queue) Join(ctx context.Context, m Member) (leave func(), err error) {
	c := q.store.reader()
	err = c.exec(ctx, `WITH dead AS (DELETE FROM dupcanon.queue_members WHERE seen_at < now() - interval '30 days' RETURNING id),
			orphans AS (DELETE FROM dupcanon.river_job WHERE args->>'run' IN (SELECT id FROM dead))
		INSERT INTO dupcanon.queue_members (id, models, servers, calls_left, seen_at) VALUES ($1, $2, $3, $4, now())`,
		m.ID, m.Models, m.Servers, m.Calls)
	if err != nil {
		return nil, fmt.Errorf("cannot join the job queue: %w", err)
	}
	// A member is present while it winds down, too.
	ctx = context.WithoutCancel(ctx)
	tell := func(query string) {
		ctx, cancel := context.WithTimeout(ctx, connectTimeout)
		defer cancel()
		if err := c.exec(ctx, query, m.ID); err != nil {
			q.log.Warn("the job queue did not answer", "member", m.ID, "error", err.Error())
		}
	}
	leaving, left := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(left)
		for {
			select {
			case <-time.After(heartbeat):
				tell(`UPDATE dupcanon.queue_members SET seen_at = now() WHERE id = $1`)
			case <-leaving:
				tell(`WITH orphans AS (DELETE FROM dupcanon.river_job WHERE args->>'run' = $1) DELETE FROM dupcanon.queue_members WHERE id = $1`)
				return
			}
		}
	}()
	return func() {
		close(leaving)
		<-left
	}, nil
}

// Workers lists the workers that are present.
func (q *Queue) Workers(ctx context.Context) ([]Member, error) {
	return collect(ctx, q.store.reader(), `SELECT id, models, servers FROM dupcanon.queue_members WHERE models IS NOT NULL AND `+isPresent+` ORDER BY id`,
		nil, func(m *Member) []any { return []any{&m.ID, &m.Models, &m.Servers} })
}

// Spend takes one of a run's calls, and reports whether it had one. It returns
// ErrNotFound if the run is not present.
func (q *Queue) Spend(ctx context.Context, run string) (had bool, err error) {
	err = q.store.reader().one(ctx, `UPDATE dupcanon.queue_members SET calls_left = calls_left - 1 WHERE id = $1 AND `+isPresent+`
		RETURNING calls_left >= 0`, []any{run}, &had)
	return had, err
}
