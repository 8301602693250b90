package db_test

import (
	"errors"
	"log/slog"
	"testing"

	"golang.org/x/sync/errgroup"

	"dupcanon/db"
	"dupcanon/db/dbtest"
)

var unheard = slog.New(slog.DiscardHandler)

func TestWorkersThatStartAtOnceSetUpTheQueueOnce(t *testing.T) {
	location := dbtest.Postgres(t)
	var g errgroup.Group
	for range 6 {
		store := dbtest.Open(t, location)
		g.Go(func() error {
			_, err := store.Queue(t.Context(), unheard)
			return err
		})
	}
	ok(t, g.Wait())
	raw := rawSQL(t, location)
	same(t, count(t, raw, `pg_tables WHERE tablename = 'river_job' AND schemaname = 'dupcanon'`), 1)
	same(t, count(t, raw, `pg_tables WHERE schemaname = 'public'`), 0)
}

func TestNothingIsSpentForARunThatHasLeftOrDied(t *testing.T) {
	ctx, location := t.Context(), dbtest.Postgres(t)
	queue, raw := must(dbtest.Open(t, location).Queue(ctx, unheard)), rawSQL(t, location)
	leave := must(queue.Join(ctx, db.Member{ID: "left", Calls: 1}))
	must(queue.Add(ctx, "left", "model", [][]byte{[]byte("order")}, false))
	same(t, []bool{must(queue.Spend(ctx, "left")), must(queue.Spend(ctx, "left"))}, []bool{true, false})
	leave()
	same(t, count(t, raw, "river_job"), 0)

	must(raw.Exec(`INSERT INTO queue_members (id, calls_left, seen_at) VALUES ('died', 5, now() - interval '7 seconds')`))
	for _, run := range []string{"left", "died"} {
		if _, err := queue.Spend(ctx, run); !errors.Is(err, db.ErrNotFound) {
			t.Errorf("spending for the run that %s: %v", run, err)
		}
	}
}
