// Package db stores everything dupcanon knows, in SQLite or in Postgres with
// pgvector. A Store owns the connections and transactions, and a Repo has one
// field for each family of tables.
//
// Both stores give the same answers. Lists come in order of item number. Times
// are passed in, kept to the microsecond and returned in UTC. In text, NUL and
// invalid UTF-8 become U+FFFD. All methods are safe for concurrent use.
package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/pressly/goose/v3"
)

// Store is an open database.
type Store struct {
	pool     *sql.DB
	dialect  dialect
	location string // without the password
}

// dialect is all that differs between the two databases.
type dialect interface {
	name() goose.Dialect
	// inspect returns the stored schema version, 0 for an empty database, and
	// whether anything is left for prepare to do.
	inspect(ctx context.Context, c conn) (version int, prepared bool, err error)
	// prepare readies the database for migrations, and keeps other processes
	// from running them until it is released.
	prepare(ctx context.Context, c conn) (release func(), err error)

	rewrite(query string) string
	timeValue(t time.Time) any
	// begin starts a transaction that no other writer to the repository
	// overlaps. Repository 0 stands for the list of repositories.
	begin(ctx context.Context, repoID int64) (tx *sql.Tx, done func(), err error)
	insert(ctx context.Context, c conn, t table, rows [][]any) error
	lockApply(ctx context.Context, repoID int64) (heldLock, error)

	vectorValue(v []float32) any
	// loadVectors runs a query for number, text_hash and embedding.
	loadVectors(ctx context.Context, c conn, query string, key embeddingKey) ([]Embedding, error)

	// diagnose names the kind of a driver's error.
	diagnose(err error) fault
	close()
}

var (
	postgresScheme = regexp.MustCompile(`(?i)^postgres(ql)?://`)
	// One letter before a colon is a Windows drive.
	urlScheme = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]+):`)
	// libpq's other way to name a database, which may hold a password.
	keywordList = regexp.MustCompile(`(?i)(^|[\s;])(host|dbname|user|password)\s*=`)
)

// Open opens the store at a postgres:// URL or a file path, creates it if need
// be, and brings its schema up to date.
func Open(ctx context.Context, location string) (*Store, error) {
	s, err := connect(ctx, strings.TrimSpace(location))
	if err != nil {
		return nil, err
	}
	if err := s.migrate(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func connect(ctx context.Context, location string) (*Store, error) {
	const advice = "give a file path or a URL like postgres://USER:PASSWORD@HOST:5432/DATABASE"
	switch {
	case postgresScheme.MatchString(location):
		return connectPostgres(ctx, postgresScheme.ReplaceAllString(location, "postgres://"))
	case location == "", location == ":memory:":
		return nil, errors.New("the database has no location: " + advice)
	case urlScheme.MatchString(location):
		return nil, fmt.Errorf("cannot use a database location that starts with %q: %s", urlScheme.FindString(location), advice)
	case keywordList.MatchString(location), strings.Contains(location, "://"):
		return nil, errors.New("the database location is neither a path nor a URL: " + advice)
	default:
		return connectSQLite(location, sqlitePatience)
	}
}

// Close closes the store's connections.
func (s *Store) Close() error {
	err := s.pool.Close()
	s.dialect.close()
	return s.explain(err)
}

// Health describes a store that answers.
type Health struct {
	Dialect       string // "sqlite" or "postgres"
	Location      string // without the password
	SchemaVersion int
	VectorVersion string // of pgvector; empty on SQLite
}

// Health asks the database how it is.
func (s *Store) Health(ctx context.Context) (Health, error) {
	version, _, err := s.dialect.inspect(ctx, s.reader())
	if err != nil {
		return Health{}, err
	}
	h := Health{Dialect: "sqlite", Location: s.location, SchemaVersion: version}
	if pg, ok := s.dialect.(*postgres); ok {
		h.Dialect, h.VectorVersion = "postgres", pg.extension.Load().version
	}
	return h, nil
}

func (s *Store) reader() conn { return conn{store: s, to: s.pool} }

// write runs do in one transaction. Writers to one repository take turns on
// both databases, so do may read, decide and then write.
func (s *Store) write(ctx context.Context, repoID int64, what string, do func(tx conn) error) error {
	if err := s.transact(ctx, repoID, do); err != nil {
		return fmt.Errorf("cannot %s: %w", what, err)
	}
	return nil
}

func (s *Store) transact(ctx context.Context, repoID int64, do func(tx conn) error) error {
	tx, done, err := s.dialect.begin(ctx, repoID)
	if err == nil {
		defer done()
		defer rollback(tx)
		if err = do(conn{store: s, to: tx}); err == nil {
			err = s.explain(tx.Commit())
		}
	} else {
		err = s.explain(err)
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err() // drivers have many words for being cancelled
	}
	return err
}

// rollback ends a transaction unless it was committed. If that fails the
// connection is gone, and the transaction with it.
func rollback(tx *sql.Tx) { _ = tx.Rollback() }
