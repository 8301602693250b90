package closing_test

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"dupcanon/db/dbtest"
	"dupcanon/ghclient/sandbox"
	"dupcanon/triage"
)

func TestALostConnectionStopsTheWritesAndLosesNothing(t *testing.T) {
	for _, write := range []string{"Comment", "CloseDuplicate"} {
		location := dbtest.Postgres(t)
		w := acceptedWorld(t, dbtest.Open(t, location), triage.Issue)
		planned := w.sign()
		admin, err := pgx.Connect(t.Context(), location)
		w.must(err)
		w.failOnce(write, sandbox.Reaction{Then: func() {
			_, err := admin.Exec(t.Context(), `SELECT pg_terminate_backend(pid, 600000) FROM pg_stat_activity
				WHERE datname = current_database() AND pid <> pg_backend_pid() AND backend_type = 'client backend'`)
			if err != nil {
				t.Error(err)
			}
		}})
		if _, err := w.apply(planned); err == nil || !strings.Contains(err.Error(), "lost") {
			t.Fatalf("the error is %v", err)
		}
		w.expectWrites(map[string]string{"Comment": "comment 2", "CloseDuplicate": "comment 2, close 2"}[write])

		w.env.Store = dbtest.Open(t, location)
		_, err = w.apply(planned)
		w.must(err)
		w.expectWrites(bothClosed)
		w.must(admin.Close(t.Context()))
	}
}
