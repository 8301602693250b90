// Package dbtest gives tests fresh stores of both kinds.
//
// Postgres tests need DUPCANON_TEST_POSTGRES: the URL of a server with pgvector,
// for a user who may create databases. Without it they skip, or fail if
// DUPCANON_TEST_REQUIRE_POSTGRES is set. With DUPCANON_TEST_POOLER, the
// HOST:PORT of a pooler in front of that server, stores connect through it.
package dbtest

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"dupcanon/db"
)

// Each runs test as a subtest on an empty store of each kind.
func Each(t *testing.T, test func(t *testing.T, store *db.Store)) {
	t.Helper()
	EachLocation(t, func(t *testing.T, location string) { test(t, Open(t, location)) })
}

// EachLocation runs test as a subtest on an unused location of each kind.
func EachLocation(t *testing.T, test func(t *testing.T, location string)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, SQLite(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, Postgres(t)) })
}

// Open opens a store that is closed when the test ends.
func Open(t testing.TB, location string) *db.Store {
	t.Helper()
	store, err := db.Open(t.Context(), location)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := store.Close(); err != nil {
			t.Error(err)
		}
	})
	return store
}

// SQLite returns the path of a file that does not exist yet.
func SQLite(t testing.TB) string {
	t.Helper()
	return filepath.Join(t.TempDir(), "dupcanon.db")
}

// Postgres returns the URL of an empty database, which is dropped when the test
// ends.
func Postgres(t testing.TB) string {
	t.Helper()
	admin := os.Getenv("DUPCANON_TEST_POSTGRES")
	if admin == "" {
		const why = "needs Postgres with pgvector: set DUPCANON_TEST_POSTGRES to an administrator's URL"
		if os.Getenv("DUPCANON_TEST_REQUIRE_POSTGRES") != "" {
			t.Fatal(why)
		}
		t.Skip(why)
	}
	location, err := url.Parse(admin)
	if err != nil {
		t.Fatal("DUPCANON_TEST_POSTGRES is not a URL")
	}
	name := "dupcanon_test_" + strings.ToLower(rand.Text())
	administer(t, admin, "CREATE DATABASE "+name)
	t.Cleanup(func() { administer(t, admin, "DROP DATABASE "+name+" WITH (FORCE)") })
	location.Path = "/" + name
	location.Host = cmp.Or(os.Getenv("DUPCANON_TEST_POOLER"), location.Host)
	return location.String()
}

func administer(t testing.TB, admin, statement string) {
	t.Helper()
	ctx := context.Background() // the test's own has ended by cleanup time
	conn, err := pgx.Connect(ctx, admin)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close(ctx) }()
	if _, err := conn.Exec(ctx, statement); err != nil {
		t.Fatal(err)
	}
}
