package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"
)

const rowsPerCopy = 500

// Copied is how many rows of a table were copied.
type Copied struct {
	Table string `json:"table"`
	Rows  int    `json:"rows"`
}

// CopyTo copies one snapshot of a SQLite store into an empty Postgres store at
// url, in one transaction, and leaves the source as it is. The tables are read
// from the schema, so none is left behind. progress hears how many rows are done.
func (s *Store) CopyTo(ctx context.Context, url string, progress func(done, total int)) ([]Copied, error) {
	if _, ok := s.dialect.(*sqlite); !ok {
		return nil, fmt.Errorf("the database %s is on Postgres already: name the SQLite file to copy with --db, or move this one with pg_dump", s.location)
	}
	if !postgresScheme.MatchString(strings.TrimSpace(url)) {
		return nil, errors.New("a copy goes to a URL like postgres://USER:PASSWORD@HOST:5432/DATABASE")
	}
	repos, err := s.Repos(ctx)
	if err != nil {
		return nil, err
	}
	if len(repos) == 0 {
		return nil, fmt.Errorf("the database %s holds no repository: name the one to copy with --db", s.location)
	}
	// The copy would not know of closes that an apply went on to make.
	for _, name := range repos {
		repo, err := s.Repo(ctx, name)
		if err != nil {
			return nil, err
		}
		lock, err := repo.LockApply(ctx)
		if err != nil {
			return nil, fmt.Errorf("cannot copy %s: %w", name, err)
		}
		defer lock.Release()
	}

	target, err := Open(ctx, url)
	if err != nil {
		return nil, err
	}
	defer func() { _ = target.Close() }()
	snapshot, err := s.pool.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return nil, s.explain(err)
	}
	defer rollback(snapshot)
	c := copier{from: conn{store: s, to: snapshot}, progress: progress}
	if err := target.write(ctx, 0, "copy the database", func(tx conn) error { return c.copy(ctx, tx) }); err != nil {
		return nil, err
	}

	dims, err := c.from.numbers(ctx, `SELECT DISTINCT dim FROM embeddings`)
	for _, dim := range dims {
		err = errors.Join(err, Embeddings{family{store: target}}.EnsureIndex(ctx, dim))
	}
	if err != nil {
		return nil, fmt.Errorf("everything was copied, but the vector index is missing, so searches are slower until items are next embedded: %w", err)
	}
	return c.tables, nil
}

type copier struct {
	from        conn
	tables      []Copied
	done, total int
	progress    func(done, total int)
}

func (c *copier) copy(ctx context.Context, to conn) (err error) {
	held, err := collect(ctx, to, `SELECT owner || '/' || name FROM dupcanon.repos ORDER BY 1`, nil, func(s *string) []any { return []any{s} })
	if err != nil {
		return err
	}
	if len(held) > 0 {
		return fmt.Errorf("%s already holds %s, and two stores cannot be merged: copy to an empty database", to.store.location, strings.Join(held, ", "))
	}
	if err := to.exec(ctx, `SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0`); err != nil {
		return err
	}
	// A table is created after those that it refers to.
	c.tables, err = collect(ctx, c.from, `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*' AND name <> $1 ORDER BY rowid`,
		[]any{c.from.store.dialect.rewrite(versionTable)}, func(t *Copied) []any { return []any{&t.Table} })
	if err != nil {
		return err
	}
	for i := range c.tables {
		t := &c.tables[i]
		if err := c.from.one(ctx, `SELECT count(*) FROM `+quoted(t.Table), nil, &t.Rows); err != nil {
			return err
		}
		c.total += t.Rows
	}
	for _, t := range c.tables {
		if err := c.copyTable(ctx, to, t.Table); err != nil {
			return fmt.Errorf("table %s: %w", t.Table, err)
		}
	}
	return nil
}

func quoted(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// column is one of a Postgres table's.
type column struct {
	name, kind string
	identity   bool
}

func (c *copier) copyTable(ctx context.Context, to conn, name string) error {
	name = quoted(name)
	columns, err := collect(ctx, to, `SELECT quote_ident(attname), typname::text, attidentity <> '' FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
		WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped ORDER BY attnum`, []any{"dupcanon." + name},
		func(col *column) []any { return []any{&col.name, &col.kind, &col.identity} })
	if err != nil {
		return err
	}
	if len(columns) == 0 {
		return errors.New("it is not one of dupcanon's: drop it from the SQLite file")
	}
	names := make([]string, len(columns))
	for i, col := range columns {
		names[i] = col.name
	}
	if err := c.copyRows(ctx, to, table{name: name, rest: strings.Join(names, ", ")}, columns); err != nil {
		return err
	}
	for _, col := range columns {
		if !col.identity {
			continue
		}
		err := to.exec(ctx, `SELECT setval(pg_get_serial_sequence($1, $2), max(`+col.name+`)) FROM dupcanon.`+name, "dupcanon."+name, col.name)
		if err != nil {
			return err
		}
	}
	return to.exec(ctx, `ANALYZE dupcanon.`+name)
}

func (c *copier) copyRows(ctx context.Context, to conn, t table, columns []column) error {
	rows, err := c.from.to.QueryContext(ctx, `SELECT `+t.rest+` FROM `+t.name)
	if err != nil {
		return c.from.fail(ctx, err)
	}
	defer rows.Close()
	var batch [][]any
	flush := func() error {
		err := to.put(ctx, t, batch...)
		c.done, batch = c.done+len(batch), batch[:0]
		c.progress(c.done, c.total)
		return err
	}
	dest := make([]any, len(columns))
	for rows.Next() {
		row := make([]any, len(columns))
		for i := range row {
			dest[i] = &row[i]
		}
		if err := rows.Scan(dest...); err != nil {
			return c.from.fail(ctx, err)
		}
		for i, col := range columns {
			row[i] = col.convert(row[i], to.store.dialect)
		}
		if batch = append(batch, row); len(batch) == rowsPerCopy {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	if err := rows.Err(); err != nil {
		return c.from.fail(ctx, err)
	}
	return flush()
}

// convert gives a SQLite value the type that the column has on Postgres.
func (col column) convert(value any, to dialect) any {
	switch v := value.(type) {
	case int64:
		switch col.kind {
		case "bool":
			return v != 0
		case "timestamptz":
			return time.UnixMicro(v)
		}
	case []byte:
		if col.kind == "vector" {
			return to.vectorValue(decodeVector(v))
		}
	}
	return value
}
