package db

import (
	"context"
	"database/sql"
	"slices"
	"strconv"
	"strings"
)

// conn runs portable SQL on the pool or in a transaction, and explains its
// errors. Queries name tables as dupcanon.NAME, and parameters as $1, $2...
type conn struct {
	store *Store
	to    interface {
		ExecContext(context.Context, string, ...any) (sql.Result, error)
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
		PrepareContext(context.Context, string) (*sql.Stmt, error)
	}
}

func (c conn) fail(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return c.store.explain(err)
}

func (c conn) exec(ctx context.Context, query string, args ...any) error {
	args, err := c.bind(nil, args)
	if err != nil {
		return err
	}
	_, err = c.to.ExecContext(ctx, c.store.dialect.rewrite(query), args...)
	return c.fail(ctx, err)
}

// each scans every row of a query into dest, and calls visit after each.
func (c conn) each(ctx context.Context, query string, args, dest []any, visit func()) error {
	args, err := c.bind(nil, args)
	if err != nil {
		return err
	}
	rows, err := c.to.QueryContext(ctx, c.store.dialect.rewrite(query), args...)
	if err != nil {
		return c.fail(ctx, err)
	}
	defer rows.Close()
	dest = scanners(dest)
	for rows.Next() {
		if err := rows.Scan(dest...); err != nil {
			return c.fail(ctx, err)
		}
		visit()
	}
	return c.fail(ctx, rows.Err())
}

// one scans the only row of a query, or returns ErrNotFound.
func (c conn) one(ctx context.Context, query string, args []any, dest ...any) error {
	missing := ErrNotFound
	if err := c.each(ctx, query, args, dest, func() { missing = nil }); err != nil {
		return err
	}
	return missing
}

// collect returns a value for each row of a query. fields says where in the
// value the columns go.
func collect[T any](ctx context.Context, c conn, query string, args []any, fields func(*T) []any) ([]T, error) {
	var (
		row T
		all pile[T]
	)
	if err := c.each(ctx, query, args, fields(&row), func() { all.add(row) }); err != nil {
		return nil, err
	}
	return all.list(), nil
}

// pile gathers a long list of large rows. Unlike append, it copies each only once
// more, and leaves no spare room in a list that may be kept for hours.
type pile[T any] struct {
	full [][]T
	last []T
}

func (p *pile[T]) add(row T) {
	const layer = 1024
	if len(p.last) == layer {
		p.full, p.last = append(p.full, p.last), make([]T, 0, layer)
	}
	p.last = append(p.last, row)
}

func (p *pile[T]) list() []T { return slices.Concat(append(p.full, p.last)...) }

func (c conn) numbers(ctx context.Context, query string, args ...any) ([]int, error) {
	return collect(ctx, c, query, args, func(n *int) []any { return []any{n} })
}

// among is the condition that a column is one of the numbers. Integers are safe
// to write into SQL, and there is no limit on them as there is on parameters.
func among(column string, numbers []int) string {
	if len(numbers) == 0 {
		return "FALSE"
	}
	b := []byte(column + " IN (")
	for _, n := range numbers {
		b = append(strconv.AppendInt(b, int64(n), 10), ',')
	}
	return string(b[:len(b)-1]) + ")"
}

// table describes the rows that put writes: the key's columns, then the rest.
type table struct {
	name string
	// key identifies the row that a new one replaces. Without it rows are only added.
	key  string
	rest string
}

func splitColumns(list string) []string {
	return strings.Fields(strings.ReplaceAll(list, ",", " "))
}

// insertSQL is the statement that writes so many rows.
func (t table) insertSQL(rows int) string {
	columns := slices.Concat(splitColumns(t.key), splitColumns(t.rest))
	b := []byte("INSERT INTO dupcanon." + t.name + " (" + strings.Join(columns, ", ") + ") VALUES (")
	for i := range rows * len(columns) {
		switch {
		case i == 0:
		case i%len(columns) == 0:
			b = append(b, "),("...)
		default:
			b = append(b, ',')
		}
		b = strconv.AppendInt(append(b, '$'), int64(i+1), 10)
	}
	query := string(b) + ")"
	if t.key == "" {
		return query
	}
	var updates []string
	for _, column := range splitColumns(t.rest) {
		updates = append(updates, column+" = excluded."+column)
	}
	return query + " ON CONFLICT (" + t.key + ") DO UPDATE SET " + strings.Join(updates, ", ")
}

// put writes rows to a table, in the way that is fastest on this database. Of
// rows with one key, the last stays.
func (c conn) put(ctx context.Context, t table, rows ...[]any) error {
	if len(rows) == 0 {
		return nil
	}
	return c.store.dialect.insert(ctx, c, t, rows)
}
