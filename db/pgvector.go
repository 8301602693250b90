package db

import (
	"context"
	"database/sql"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/pgvector/pgvector-go"

	"dupcanon/triage"
)

// pgvector's limits on dimensions.
const (
	maxDimensions     = 16000
	maxIndexedVector  = 2000
	maxIndexedHalfvec = 4000
)

// spareNeighbours are fetched from the index beyond those asked for, so that
// exact distances and the tie rule decide the last places.
const spareNeighbours = 32

// vectorExtension is pgvector as installed. Its schema may be off the search path.
type vectorExtension struct {
	schema  string // quoted where it must be
	version string
}

func (e *vectorExtension) atLeast(minor int) bool {
	var gotMajor, gotMinor int
	_, err := fmt.Sscanf(e.version, "%d.%d", &gotMajor, &gotMinor)
	return err == nil && (gotMajor > 0 || gotMinor >= minor)
}

// indexedAs names the type under which vectors of a size are indexed, if any.
func (e *vectorExtension) indexedAs(dim int) (string, bool) {
	if dim <= maxIndexedVector {
		return "vector", e.atLeast(5)
	}
	return "halfvec", dim <= maxIndexedHalfvec && e.atLeast(7)
}

func (*postgres) vectorValue(v []float32) any { return pgvector.NewVector(v).String() }

// loadVectors goes below pgx, whose exec mode would fetch every float as text.
func (d *postgres) loadVectors(ctx context.Context, c conn, query string, key embeddingKey) ([]Embedding, error) {
	pooled, err := d.native.Acquire(ctx)
	if err != nil {
		return nil, c.fail(ctx, err)
	}
	defer pooled.Release()
	var params [][]byte
	for _, arg := range key.args() {
		params = append(params, []byte(cleanText(fmt.Sprint(arg))))
	}
	result := pooled.Conn().PgConn().ExecParams(ctx, query, params, nil, nil, []int16{pgx.BinaryFormatCode})
	var all []Embedding
	for err == nil && result.NextRow() {
		row := result.Values()
		var v pgvector.Vector
		err = v.DecodeBinary(row[2])
		all = append(all, Embedding{Number: int(binary.BigEndian.Uint64(row[0])), TextHash: string(row[1]), Vector: v.Slice()})
	}
	if _, closeErr := result.Close(); closeErr != nil {
		err = closeErr
	}
	return all, c.fail(ctx, err)
}

// withSettings runs do in a transaction that starts with the given statements.
func (d *postgres) withSettings(ctx context.Context, c conn, settings string, do func(tx conn) error) error {
	tx, err := d.pool.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return c.fail(ctx, err)
	}
	defer rollback(tx)
	c.to = tx
	if err := c.exec(ctx, settings); err != nil {
		return err
	}
	if err := do(c); err != nil {
		return err
	}
	return c.fail(ctx, tx.Commit())
}

func (d *postgres) ensureIndex(ctx context.Context, c conn, dim int) error {
	ext := d.extension.Load()
	kind, ok := ext.indexedAs(dim)
	if !ok {
		return nil
	}
	name := "embeddings_hnsw_" + strconv.Itoa(dim)
	// Looking first spares the table lock that CREATE INDEX takes in any case.
	var exists bool
	if err := c.one(ctx, `SELECT to_regclass($1) IS NOT NULL`, []any{"dupcanon." + name}, &exists); err != nil || exists {
		return err
	}
	// A parallel build needs more shared memory than containers have by default.
	settings := fmt.Sprintf(`SET LOCAL statement_timeout = 0; SET LOCAL maintenance_work_mem = '256MB';
		SET LOCAL max_parallel_maintenance_workers = 0; SELECT pg_advisory_xact_lock(%d, %d)`, lockIndex, dim)
	return d.withSettings(ctx, c, settings, func(tx conn) error {
		return tx.exec(ctx, fmt.Sprintf(`CREATE INDEX IF NOT EXISTS %[1]s ON dupcanon.embeddings
			USING hnsw ((embedding::%[2]s.%[3]s(%[4]d)) %[2]s.%[3]s_cosine_ops) WHERE dim = %[4]d`, name, ext.schema, kind, dim))
	})
}

func (d *postgres) nearest(ctx context.Context, c conn, key embeddingKey, q NearestQuery) (numbers []int, err error) {
	ext := d.extension.Load()
	args := append(key.args(), d.vectorValue(q.Vector))
	if _, ok := ext.indexedAs(len(q.Vector)); ok {
		err := d.withSettings(ctx, c, ext.searchSettings(), func(tx conn) error {
			numbers, err = tx.numbers(ctx, ext.approximateSQL(q), args...)
			return err
		})
		if err != nil || len(numbers) == q.K {
			return numbers, err
		}
	}
	// An index scan gives up before it finds the few rows that a narrow filter admits.
	return c.numbers(ctx, ext.rankSQL(q, admittedSQL(q)), args...)
}

// searchSettings steer the planner to the index, since it does not count the
// cost of fetching vectors, and make the scan go on until enough rows pass.
func (e *vectorExtension) searchSettings() string {
	settings := `SET LOCAL enable_sort = off; SET LOCAL jit = off; SET LOCAL hnsw.ef_search = 100`
	if e.atLeast(8) {
		settings += `; SET LOCAL hnsw.iterative_scan = relaxed_order`
	}
	return settings
}

// admittedSQL selects the embeddings that a query may return.
func admittedSQL(q NearestQuery) string {
	var states []string
	for _, s := range []triage.State{triage.StateOpen, triage.StateClosed, triage.StateMerged} {
		if q.States.Admits(s) {
			states = append(states, string(s))
		}
	}
	return fmt.Sprintf(`SELECT number, embedding FROM dupcanon.embeddings e WHERE %s AND dim = %d
		AND (SELECT state FROM dupcanon.items i WHERE (i.repo_id, i.type, i.number) = (e.repo_id, e.type, e.number)) IN ('%s')`,
		ofEmbedder, len(q.Vector), strings.Join(states, "', '"))
}

func (e *vectorExtension) approximateSQL(q NearestQuery) string {
	kind, _ := e.indexedAs(len(q.Vector))
	return e.rankSQL(q, fmt.Sprintf(`%[1]s ORDER BY embedding::%[2]s.%[3]s(%[4]d) OPERATOR(%[2]s.<=>) $5::%[2]s.vector::%[2]s.%[3]s(%[4]d) LIMIT %[5]d`,
		admittedSQL(q), e.schema, kind, len(q.Vector), q.K+spareNeighbours))
}

// rankSQL picks the K nearest of some rows by exact distance.
func (e *vectorExtension) rankSQL(q NearestQuery, rows string) string {
	return fmt.Sprintf(`SELECT number FROM (%[1]s) near ORDER BY embedding OPERATOR(%[2]s.<=>) $5::%[2]s.vector, number LIMIT %[3]d`,
		rows, e.schema, q.K)
}
