package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

// The first halves of our advisory locks' keys.
const (
	lockSchema = 0x64757000 + iota // "dup"
	lockWrite
	lockApply
	lockIndex
)

const (
	connectTimeout = 10 * time.Second
	rowsPerInsert  = 1000 // keeps the widest table under the limit of 65,535 parameters
)

// postgres keeps nothing on a connection beyond a transaction: no prepared
// statement, setting or session lock. So it works behind a transaction pooler.
type postgres struct {
	native    *pgxpool.Pool
	pool      *sql.DB // over native
	extension atomic.Pointer[vectorExtension]
	stats     statistics
}

func connectPostgres(ctx context.Context, location string) (*Store, error) {
	config, err := parsePostgresURL(location)
	if err != nil {
		return nil, err
	}
	cc := config.ConnConfig
	cc.DefaultQueryExecMode = pgx.QueryExecModeExec
	if cc.ConnectTimeout == 0 {
		cc.ConnectTimeout = connectTimeout
	}
	if cc.RuntimeParams["application_name"] == "" {
		cc.RuntimeParams["application_name"] = "dupcanon"
	}
	shown := url.URL{Scheme: "postgres", User: url.User(cc.User), Host: net.JoinHostPort(cc.Host, strconv.Itoa(int(cc.Port))), Path: "/" + cc.Database}
	native, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return nil, fmt.Errorf("cannot open the database %s: %w", &shown, err)
	}
	pool := stdlib.OpenDBFromPool(native)
	return &Store{pool: pool, location: shown.String(), dialect: &postgres{native: native, pool: pool}}, nil
}

// parsePostgresURL quotes no part of a malformed URL, because a password with
// an unescaped character spills into the other parts.
func parsePostgresURL(location string) (*pgxpool.Config, error) {
	malformed := errors.New("the database URL is malformed: write it as postgres://USER:PASSWORD@HOST:5432/DATABASE, " +
		"with any @ / ? # % or space in the password percent-encoded")
	u, err := url.Parse(location)
	if err != nil || strings.Contains(u.EscapedPath()+u.Fragment, "@") {
		return nil, malformed
	}
	if name, _, _ := strings.Cut(u.RawQuery, "="); strings.Contains(name, "@") {
		return nil, malformed
	}
	config, err := pgxpool.ParseConfig(u.String())
	if err != nil {
		if cause := errors.Unwrap(err); cause != nil {
			return nil, fmt.Errorf("the database URL has a setting that cannot be used: %w", cause)
		}
		return nil, malformed
	}
	return config, nil
}

func (*postgres) name() goose.Dialect { return goose.DialectPostgres }

func (d *postgres) close() { d.native.Close() }

func (*postgres) rewrite(query string) string { return query }

func (*postgres) timeValue(t time.Time) any { return t }

func (d *postgres) inspect(ctx context.Context, c conn) (version int, prepared bool, err error) {
	var (
		ext       vectorExtension
		versioned bool
	)
	prepared, err = found(c.one(ctx, `SELECT extnamespace::regnamespace::text, extversion, to_regclass($1) IS NOT NULL
		FROM pg_extension WHERE extname = 'vector'`, []any{versionTable}, &ext.schema, &ext.version, &versioned))
	d.extension.Store(&ext)
	if !versioned {
		return 0, false, err
	}
	version, err = schemaVersion(ctx, c)
	return version, prepared, err
}

func (d *postgres) prepare(ctx context.Context, c conn) (func(), error) {
	lock, err := d.lockSchema(ctx)
	if err != nil {
		return nil, c.fail(ctx, err)
	}
	if err := createSchema(ctx, c); err != nil {
		lock.release()
		return nil, err
	}
	return lock.release, nil
}

// lockSchema asks again and again. Waiting on the server would tie up one of a
// pooler's few connections, and the lock's holder needs a second one to finish.
func (d *postgres) lockSchema(ctx context.Context) (heldLock, error) {
	for {
		lock, err := d.hold(ctx, fmt.Sprintf(`SELECT pg_try_advisory_xact_lock(%d, 0)`, lockSchema))
		if !errors.Is(err, ErrLocked) {
			return lock, err
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// createSchema looks before it creates, since IF NOT EXISTS asks for rights
// that a user with a ready-made schema need not have.
func createSchema(ctx context.Context, c conn) error {
	var hasSchema, hasVector, hasExtensions bool
	err := c.one(ctx, `SELECT to_regnamespace('dupcanon') IS NOT NULL,
		EXISTS (SELECT FROM pg_extension WHERE extname = 'vector'), to_regnamespace('extensions') IS NOT NULL`,
		nil, &hasSchema, &hasVector, &hasExtensions)
	if err != nil {
		return err
	}
	if !hasVector {
		create := `CREATE EXTENSION IF NOT EXISTS vector`
		if hasExtensions {
			create += ` SCHEMA extensions` // where Supabase keeps them
		}
		if err := c.exec(ctx, create); err != nil {
			if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
				return fmt.Errorf("the database %s lacks the pgvector extension: install pgvector on the server, "+
					"then run CREATE EXTENSION vector in this database as an administrator (%w)", c.store.location, refusal)
			}
			return err
		}
	}
	if hasSchema {
		return nil
	}
	return c.exec(ctx, `CREATE SCHEMA dupcanon`)
}

func (d *postgres) begin(ctx context.Context, repoID int64) (*sql.Tx, func(), error) {
	// Under a stricter default, statements would not see the previous writer's work.
	tx, err := d.pool.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return nil, nil, err
	}
	// The timeout keeps a machine that drops off the network from holding up the others.
	const lock = `SELECT set_config('idle_in_transaction_session_timeout', '30s', true), pg_advisory_xact_lock($1, $2)`
	if _, err := tx.ExecContext(ctx, lock, lockWrite, repoID); err != nil {
		rollback(tx)
		return nil, nil, err
	}
	return tx, func() {}, nil
}

func (d *postgres) insert(ctx context.Context, c conn, t table, rows [][]any) error {
	for chunk := range slices.Chunk(lastPerKey(rows, len(splitColumns(t.key))), rowsPerInsert) {
		if err := c.exec(ctx, t.insertSQL(len(chunk)), slices.Concat(chunk...)...); err != nil {
			return err
		}
	}
	return d.stats.grew(ctx, c, t.name, len(rows))
}

// lastPerKey drops rows that a later one replaces: Postgres refuses to write a
// row twice in one statement.
func lastPerKey(rows [][]any, keyColumns int) [][]any {
	if keyColumns == 0 {
		return rows
	}
	format := strings.Repeat("%v\x00", keyColumns)
	places := make(map[string]int, len(rows))
	kept := make([][]any, 0, len(rows))
	for _, row := range rows {
		key := fmt.Sprintf(format, row[:keyColumns]...)
		if i, ok := places[key]; ok {
			kept[i] = row
			continue
		}
		places[key] = len(kept)
		kept = append(kept, row)
	}
	return kept
}

func (d *postgres) lockApply(ctx context.Context, repoID int64) (heldLock, error) {
	return d.hold(ctx, fmt.Sprintf(`SELECT pg_try_advisory_xact_lock(%d, %d)`, lockApply, repoID))
}

// hold opens a transaction and runs a query that says whether it got a lock.
// The connection leaves the pool, so holding it starves no one.
func (d *postgres) hold(ctx context.Context, query string) (heldLock, error) {
	pooled, err := d.native.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	lock := transactionLock{pooled.Hijack()}
	var got bool
	_, err = lock.conn.Exec(ctx, `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = 0`)
	if err == nil {
		err = lock.conn.QueryRow(ctx, query).Scan(&got)
	}
	if err == nil && !got {
		err = ErrLocked
	}
	if err != nil {
		lock.release()
		return nil, err
	}
	return lock, nil
}

type transactionLock struct{ conn *pgx.Conn }

func (l transactionLock) check(ctx context.Context) error { return l.conn.Ping(ctx) }

// release rolls back first, so that the lock is free by the time it returns.
// Should that fail, closing the connection frees it.
func (l transactionLock) release() {
	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	_, _ = l.conn.Exec(ctx, `ROLLBACK`)
	_ = l.conn.Close(ctx)
}

func (*postgres) diagnose(err error) fault {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch e.Code {
		case "28000", "28P01":
			return faultLogin
		case "3D000":
			return faultNoDatabase
		case "42501":
			return faultDenied
		case "53100":
			return faultFull
		case "23503":
			return faultReference
		case "57P01", "57P02", "57P03", "08000", "08003", "08006":
			return faultLost
		default:
			return faultOther
		}
	}
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return faultUnreachable
	}
	_, network := errors.AsType[net.Error](err)
	if network || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, driver.ErrBadConn) || errors.Is(err, pgconn.ErrConnClosed) {
		return faultLost
	}
	return faultOther
}
