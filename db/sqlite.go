package db

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// sqlitePatience is how long a writer waits for another process.
const sqlitePatience = time.Minute

type sqlite struct {
	pool *sql.DB
	path string
	// turn queues this process's writers, which SQLite would leave to poll.
	turn chan struct{}
}

func connectSQLite(path string, patience time.Duration) (*Store, error) {
	path, err := placeFile(path)
	if err != nil {
		return nil, err
	}
	options := url.Values{
		"_txlock": {"immediate"},
		"_pragma": {
			fmt.Sprintf("busy_timeout(%d)", patience.Milliseconds()),
			"foreign_keys(1)",
			"synchronous(FULL)",  // the intent to close an item must survive a power cut
			"cache_size(-12000)", // KiB a connection: room for the items that foreign keys look up
			"journal_size_limit(67108864)",
		},
	}
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options.Encode()}
	pool, err := sql.Open("sqlite", uri.String())
	if err != nil {
		return nil, fmt.Errorf("cannot open the database %s: %w", path, err)
	}
	pool.SetMaxOpenConns(8)
	pool.SetMaxIdleConns(3)
	return &Store{pool: pool, location: path, dialect: &sqlite{pool: pool, path: path, turn: make(chan struct{}, 1)}}, nil
}

// placeFile makes the folder for a database file, and returns its full path.
func placeFile(path string) (string, error) {
	// No shell expands the tilde in a settings file, or in --db=~/x.
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path), "~/"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("cannot find the database %s: %w; give its full path", path, err)
		}
		path = filepath.Join(home, rest)
	}
	full, err := filepath.Abs(path)
	if err != nil {
		return "", fmt.Errorf("cannot find the database %s: %w; give its full path", path, err)
	}
	if info, err := os.Stat(full); err == nil && info.IsDir() {
		return "", fmt.Errorf("the database location %s is a folder: give the path of a file in it", full)
	}
	if err := os.MkdirAll(filepath.Dir(full), 0o700); err != nil {
		return "", fmt.Errorf("cannot make the folder for the database %s: %w; give another path", full, err)
	}
	return full, nil
}

func (*sqlite) name() goose.Dialect { return goose.DialectSQLite3 }

func (*sqlite) close() {}

func (*sqlite) rewrite(query string) string { return strings.ReplaceAll(query, "dupcanon.", "") }

func (*sqlite) timeValue(t time.Time) any { return t.UnixMicro() }

func (d *sqlite) inspect(ctx context.Context, c conn) (version int, prepared bool, err error) {
	var tables, ours int
	err = c.one(ctx, `SELECT count(*), count(*) FILTER (WHERE name = $1), (SELECT journal_mode = 'wal' FROM pragma_journal_mode)
		FROM sqlite_schema`, []any{d.rewrite(versionTable)}, &tables, &ours, &prepared)
	if err != nil || tables == 0 {
		return 0, false, err
	}
	if ours == 0 {
		return 0, false, fmt.Errorf("the database %s belongs to another program: %s", d.path, faultNotDatabase.remedy)
	}
	version, err = schemaVersion(ctx, c)
	return version, prepared, err
}

func (d *sqlite) prepare(ctx context.Context, c conn) (func(), error) {
	lock := d.lockFile("migrate")
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, fmt.Errorf("cannot lock the database %s to set up its tables: %w", d.path, err)
	}
	release := fileLock{lock}.release
	if err := c.exec(ctx, `PRAGMA journal_mode = WAL`); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

func (d *sqlite) begin(ctx context.Context, _ int64) (*sql.Tx, func(), error) {
	select {
	case d.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
	done := func() { <-d.turn }
	tx, err := d.pool.BeginTx(ctx, nil)
	if err != nil {
		done()
		return nil, nil, err
	}
	return tx, done, nil
}

// insert reuses one prepared statement: there is no round trip to save.
func (d *sqlite) insert(ctx context.Context, c conn, t table, rows [][]any) error {
	stmt, err := c.to.PrepareContext(ctx, d.rewrite(t.insertSQL(1)))
	if err != nil {
		return c.fail(ctx, err)
	}
	defer func() { _ = stmt.Close() }()
	// The driver would start a goroutine for each row to watch the context.
	// Cancelling it still ends the transaction.
	unwatched := context.WithoutCancel(ctx)
	var args []any
	for _, row := range rows {
		if args, err = c.bind(args[:0], row); err != nil {
			return err
		}
		if _, err := stmt.ExecContext(unwatched, args...); err != nil {
			return c.fail(ctx, err)
		}
	}
	return nil
}

// lockFile is beside the database's real file, whatever link led to it.
func (d *sqlite) lockFile(purpose string) *flock.Flock {
	path := d.path
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return flock.New(path + "-" + purpose + ".lock")
}

func (d *sqlite) lockApply(_ context.Context, repoID int64) (heldLock, error) {
	lock := d.lockFile(fmt.Sprintf("apply-%d", repoID))
	switch ok, err := lock.TryLock(); {
	case err != nil:
		return nil, err
	case !ok:
		return nil, ErrLocked
	}
	return fileLock{lock}, nil
}

type fileLock struct{ file *flock.Flock }

// check fails once the file is deleted, since anyone could then lock a new one.
func (l fileLock) check(context.Context) error {
	held, err := l.file.Stat()
	if err != nil {
		return err
	}
	if named, err := os.Stat(l.file.Path()); err != nil || !os.SameFile(held, named) {
		return fmt.Errorf("%s was removed", l.file.Path())
	}
	return nil
}

func (l fileLock) release() { _ = l.file.Unlock() }

func (*sqlite) vectorValue(v []float32) any {
	blob := make([]byte, 0, 4*len(v))
	for _, x := range v {
		blob = binary.LittleEndian.AppendUint32(blob, math.Float32bits(x))
	}
	return blob
}

func decodeVector(blob []byte) []float32 {
	v := make([]float32, len(blob)/4)
	for i := range v {
		v[i] = math.Float32frombits(binary.LittleEndian.Uint32(blob[4*i:]))
	}
	return v
}

func (*sqlite) loadVectors(ctx context.Context, c conn, query string, key embeddingKey) ([]Embedding, error) {
	var (
		all  []Embedding
		e    Embedding
		blob sql.RawBytes
	)
	err := c.each(ctx, query, key.args(), []any{&e.Number, &e.TextHash, &blob}, func() {
		e.Vector = decodeVector(blob)
		all = append(all, e)
	})
	return all, err
}

func (*sqlite) diagnose(err error) fault {
	e, ok := errors.AsType[*driver.Error](err)
	if !ok {
		return faultOther
	}
	if e.Code() == codes.SQLITE_CONSTRAINT_FOREIGNKEY {
		return faultReference
	}
	switch e.Code() & 0xff {
	case codes.SQLITE_BUSY:
		return faultBusy
	case codes.SQLITE_FULL:
		return faultFull
	case codes.SQLITE_IOERR:
		return faultDisk
	case codes.SQLITE_NOTADB:
		return faultNotDatabase
	case codes.SQLITE_CORRUPT:
		return faultDamaged
	case codes.SQLITE_CANTOPEN, codes.SQLITE_READONLY, codes.SQLITE_PERM:
		return faultNoAccess
	default:
		return faultOther
	}
}
