package db_test

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"dupcanon/db"
	"dupcanon/db/dbtest"
	"dupcanon/migrations"
	"dupcanon/triage"
)

func TestOpeningAtOnceMigratesOnce(t *testing.T) {
	dbtest.EachLocation(t, func(t *testing.T, location string) {
		var g errgroup.Group
		for range 6 {
			g.Go(func() error {
				store, err := db.Open(t.Context(), location)
				if err != nil {
					return err
				}
				_, err = store.AddRepo(t.Context(), widgets, noon)
				return errors.Join(err, store.Close())
			})
		}
		ok(t, g.Wait())
		store := dbtest.Open(t, location)
		same(t, must(store.Repos(t.Context())), []triage.Repo{widgets})
		health := must(store.Health(t.Context()))
		same(t, health.SchemaVersion, len(must(fs.ReadDir(migrations.Files, health.Dialect))))
		same(t, health.VectorVersion != "", isPostgres(location))
		same(t, count(t, rawSQL(t, location), "dupcanon_migrations WHERE version_id = 1"), 1)
	})
}

// The two folders of migrations are written apart, and must not drift.
func TestBothStoresHaveTheSameColumns(t *testing.T) {
	columns := func(location, query string) map[string]bool {
		dbtest.Open(t, location)
		rows, err := rawSQL(t, location).Query(query)
		ok(t, err)
		defer rows.Close()
		names := make(map[string]bool)
		for rows.Next() {
			var name string
			ok(t, rows.Scan(&name))
			names[name] = true
		}
		ok(t, rows.Err())
		return names
	}
	postgres := columns(dbtest.Postgres(t), `SELECT table_name || '.' || column_name FROM information_schema.columns WHERE table_schema IN ('dupcanon', 'public')`)
	same(t, postgres["items.title"], true)
	same(t, columns(dbtest.SQLite(t), `SELECT t.name || '.' || c.name FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%'`), postgres)
}

func TestNewerSchemaIsRefused(t *testing.T) {
	eachRepo(t, func(t *testing.T, r fixture) {
		must(rawSQL(t, r.location).Exec(`INSERT INTO dupcanon_migrations (version_id, is_applied) VALUES (999, TRUE)`))
		_, err := db.Open(t.Context(), r.location)
		fails(t, err, "version 999", "upgrade dupcanon")
	})
}

func TestAnyFileNameWorks(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Chdir(home)
	for location, file := range map[string]string{
		"new folder/100% #1 ü.db": "new folder/100% #1 ü.db",
		"~/tilde.db":              "tilde.db",
		" padded.db\n":            "padded.db",
	} {
		dbtest.Open(t, location)
		same(t, must(os.Stat(filepath.Join(home, file))).Size() > 0, true)
	}
}

func TestBadLocationsAreNamedAndLeftAlone(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	notes := strings.Repeat("These are my notes.\n", 50)
	ok(t, os.WriteFile("notes.txt", []byte(notes), 0o600))
	must(rawSQL(t, "other.db").Exec(`CREATE TABLE orders (id INTEGER)`))
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer func() { ok(t, listener.Close()) }()
	go func() { // a server that hangs up
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	server := listener.Addr().String()

	for location, want := range map[string]string{
		"":               "no location",
		":memory:":       "no location",
		dir:              "is a folder",
		"notes.txt":      "some other kind of file",
		"notes.txt/x.db": "cannot make the folder",
		"other.db":       "belongs to another program",

		"mysql://ana:hunter2@" + server + "/x":                   `starts with "mysql:"`,
		"sqlite:x.db":                                            `starts with "sqlite:"`,
		"host=127.0.0.1 password=hunter2":                        "neither a path nor a URL",
		"postgres://ana:hunter2@" + server + "/x":                "postgres://ana@" + server + "/x cannot be reached",
		"PostgreSQL://ana@" + server + "/x?password=hunter2":     "cannot be reached",
		"postgres://ana:a@hunter2@" + server + "/x":              "cannot be reached",
		"postgres://ana:hunter2@" + server + "/x?sslmode=surely": "sslmode",
		"postgres://ana:hunter2/a@" + server + "/x":              "percent-encoded",
		"postgres://ana:12/hunter2@" + server + "/x":             "percent-encoded",
		"postgres://ana:12#hunter2@" + server + "/x":             "percent-encoded",
		"postgres://ana:12?hunter2@" + server + "/x":             "percent-encoded",
		"postgres://ana:%hunter2@" + server + "/x":               "percent-encoded",
	} {
		_, err := db.Open(t.Context(), location)
		fails(t, err, want)
		if strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the password shows in %q", err)
		}
	}
	same(t, must(filepath.Glob("*")), []string{"notes.txt", "other.db"})
	same(t, string(must(os.ReadFile("notes.txt"))), notes)
	same(t, count(t, rawSQL(t, "other.db"), "sqlite_schema"), 1)
}

func TestBusySQLite(t *testing.T) {
	r := newFixture(t, dbtest.SQLite(t))
	other := must(rawSQL(t, r.location+"?_txlock=immediate").Begin())
	same(t, len(must(r.Items.Heads(t.Context(), triage.Issue))), 6) // readers never wait

	impatient := must(db.OpenImpatient(r.location))
	defer func() { ok(t, impatient.Close()) }()
	_, err := must(impatient.Repo(t.Context(), widgets)).Items.Save(t.Context(), []triage.Item{issue(8)}, noon)
	fails(t, err, "cannot save items", "busy by another process")

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err = r.Items.Save(ctx, []triage.Item{issue(8)}, noon)
	same(t, errors.Is(err, context.DeadlineExceeded), true)

	time.AfterFunc(20*time.Millisecond, func() { _ = other.Rollback() })
	same(t, must(r.Items.Save(t.Context(), []triage.Item{issue(8)}, noon)), db.Saved{Added: 1})
}

func TestFullDiskLosesNothing(t *testing.T) {
	r := newFixture(t, dbtest.SQLite(t))
	ok(t, r.store.LimitPages(t.Context(), "1"))
	large := issue(9)
	large.Body = strings.Repeat("x", 1<<20)
	_, err := r.Items.Save(t.Context(), []triage.Item{issue(8), large}, noon)
	fails(t, err, "disk space")
	same(t, must(r.Items.Counts(t.Context(), triage.Issue)), db.ItemCounts{Open: 6})
	ok(t, r.store.LimitPages(t.Context(), "100000"))
	same(t, must(r.Items.Save(t.Context(), []triage.Item{issue(8), large}, noon)), db.Saved{Added: 2})
}

func TestLostConnection(t *testing.T) {
	r := newFixture(t, dbtest.Postgres(t))
	lock := must(r.LockApply(t.Context()))
	defer lock.Release()
	raw := rawSQL(t, r.location)
	// The server ends the writer's connection in mid-transaction.
	must(raw.Exec(`CREATE FUNCTION hang_up() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
		PERFORM pg_terminate_backend(pg_backend_pid()); PERFORM pg_sleep(5); RETURN NEW; END $$;
		CREATE TRIGGER hang_up BEFORE INSERT ON item_bodies FOR EACH ROW EXECUTE FUNCTION hang_up()`))
	_, err := r.Items.Save(t.Context(), []triage.Item{issue(8)}, noon)
	fails(t, err, "lost its connection", "run the command again")
	same(t, must(r.Items.Counts(t.Context(), triage.Issue)), db.ItemCounts{Open: 6})

	ok(t, lock.Check(t.Context()))
	must(raw.Exec(`SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle in transaction'`))
	fails(t, lock.Check(t.Context()), "lock was lost")
}

func TestPostgresSetUpByAnAdministrator(t *testing.T) {
	ctx := t.Context()
	location := must(url.Parse(direct(dbtest.Postgres(t)))) // a pooler would not know the new user
	admin, role := rawSQL(t, location.String()), strings.TrimPrefix(location.Path, "/")
	must(admin.Exec(`CREATE ROLE ` + role + ` LOGIN PASSWORD 'hunter2'`))
	t.Cleanup(func() { must(admin.Exec(`DROP OWNED BY ` + role + ` CASCADE; DROP ROLE ` + role)) })
	location.User = url.UserPassword(role, "hunter2")

	_, err := db.Open(ctx, location.String())
	fails(t, err, "lacks the pgvector extension", "CREATE EXTENSION vector")
	must(admin.Exec(`CREATE SCHEMA "Odd Place"; CREATE EXTENSION vector SCHEMA "Odd Place"; GRANT USAGE ON SCHEMA "Odd Place" TO ` + role))
	_, err = db.Open(ctx, location.String())
	fails(t, err, "denied access")
	must(admin.Exec(`CREATE SCHEMA dupcanon AUTHORIZATION ` + role))

	r := newFixture(t, location.String())
	same(t, strings.Contains(must(r.store.Health(ctx)).Location, "hunter2"), false)
	ok(t, r.Embeddings.Save(ctx, issues, "e", []db.Embedding{{Number: 1, Vector: []float32{1, 0}}, {Number: 2, Vector: []float32{0, 1}}}, noon))
	ok(t, r.Embeddings.EnsureIndex(ctx, 2))
	same(t, must(r.Embeddings.Nearest(ctx, issues, "e", db.NearestQuery{Vector: []float32{0, 2}, K: 2})), []int{2, 1})

	location.Path += "_absent"
	_, err = db.Open(ctx, location.String())
	fails(t, err, "does not exist", "CREATE DATABASE")
}

func TestCancellingIsReportedAsSuch(t *testing.T) {
	eachRepo(t, func(t *testing.T, r fixture) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := r.Facts(ctx, issues)
		same(t, errors.Is(err, context.Canceled), true)
		_, err = r.Items.Save(ctx, []triage.Item{issue(8)}, noon)
		same(t, errors.Is(err, context.Canceled), true)
		same(t, must(r.Items.Save(t.Context(), []triage.Item{issue(8)}, noon)), db.Saved{Added: 1})
	})
}
