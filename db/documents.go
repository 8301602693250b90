package db

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	"dupcanon/triage"
)

// Documents holds a collection's files, and where in them each chunk stands. The
// chunks themselves are items.
type Documents struct{ family }

var (
	documentsTable = table{"documents", "repo_id, location", "path, is_primary, hash, changed_at, verified_at"}
	chunksTable    = table{"chunks", "repo_id, number", "type, text_key, only_location, words, sentences"}
	originsTable   = table{"chunk_origins", "", "repo_id, location, start_line, end_line, number, heading, lead_lines, ingested_at"}
)

// Get returns the whole collection, with the chunks that are gone.
func (t Documents) Get(ctx context.Context) (triage.Collection, error) { return t.get(ctx, t.reader()) }

func (t Documents) get(ctx context.Context, c conn) (triage.Collection, error) {
	chunks, err := Items(t).whole(ctx, c, triage.Chunk, "TRUE")
	if err != nil {
		return triage.Collection{}, err
	}
	documents, err := t.attach(ctx, c, chunks, "TRUE")
	return triage.Collection{Documents: documents, Chunks: chunks}, err
}

// attach gives chunks their passages, and returns every document by location.
func (t Documents) attach(ctx context.Context, c conn, chunks []triage.Item, condition string) (map[string]*triage.Document, error) {
	var (
		d         triage.Document
		documents = make(map[string]*triage.Document)
		args      = []any{t.id}
	)
	err := c.each(ctx, `SELECT location, `+documentsTable.rest+` FROM dupcanon.documents WHERE repo_id = $1`, args,
		[]any{&d.Location, &d.Path, &d.Primary, &d.Hash, &d.Changed, &d.Verified}, func() { documents[d.Location] = new(d) })
	if err != nil {
		return nil, err
	}
	var (
		number   int
		location string
		p        triage.Passage
		o        triage.Origin
		passages = make(map[int]*triage.Passage, len(chunks))
	)
	err = c.each(ctx, `SELECT number, text_key, only_location, words, sentences, coalesce(location, ''),
		start_line, end_line, coalesce(heading, ''), coalesce(lead_lines, ''), ingested_at
		FROM dupcanon.chunks LEFT JOIN dupcanon.chunk_origins USING (repo_id, number) WHERE repo_id = $1 AND `+condition, args,
		[]any{&number, &p.Key, &p.Only, &p.Words, &p.Sentences, &location, &o.StartLine, &o.EndLine, &o.Heading, &o.Lead, &o.Ingested},
		func() {
			if passages[number] == nil {
				passages[number] = new(p)
			}
			if o.Document = documents[location]; o.Document != nil {
				passages[number].Origins = append(passages[number].Origins, o)
			}
		})
	for i := range chunks {
		if chunks[i].Passage = passages[chunks[i].Number]; chunks[i].Passage == nil {
			chunks[i].Passage = &triage.Passage{}
		}
		slices.SortFunc(chunks[i].Passage.Origins, triage.Origin.Compare)
	}
	return documents, err
}

// withPassages completes items that were just read, if they are chunks. Of all
// the chunks, those that are gone are left out: they only keep their numbers.
func (t Items) withPassages(ctx context.Context, items []triage.Item, numbers []int) ([]triage.Item, error) {
	if len(items) == 0 || items[0].Type != triage.Chunk {
		return items, nil
	}
	condition := among("number", numbers)
	if numbers == nil {
		condition = "TRUE"
		items = slices.DeleteFunc(items, func(it triage.Item) bool { return !it.IsOpen() })
	}
	_, err := Documents(t).attach(ctx, t.reader(), items, condition)
	return items, err
}

// Update replaces the collection with what change makes of it, in one
// transaction, so that two ingests never give out one number. Only what differs
// is written. change must leave its argument as it is.
func (t Documents) Update(ctx context.Context, at time.Time, change func(triage.Collection) (triage.Collection, error)) error {
	return t.write(ctx, "save the documents", func(tx conn) error {
		old, err := t.get(ctx, tx)
		if err != nil {
			return err
		}
		next, err := change(old)
		if err != nil {
			return err
		}
		if err := t.saveChunks(ctx, tx, old, next, at); err != nil {
			return err
		}
		return t.saveOrigins(ctx, tx, old, next)
	})
}

func (t Documents) saveChunks(ctx context.Context, tx conn, old, next triage.Collection, at time.Time) error {
	var (
		changed []triage.Item
		rows    [][]any
		back    []int
	)
	for i, it := range next.Chunks {
		if i >= len(old.Chunks) {
			p := it.Passage
			rows = append(rows, []any{t.id, it.Number, it.Type, p.Key, p.Only, p.Words, p.Sentences})
		} else if was := &old.Chunks[i]; was.State == it.State && was.ContentHash == it.ContentHash {
			continue
		} else if !was.IsOpen() {
			back = append(back, it.Number)
		}
		changed = append(changed, it)
	}
	if err := Items(t).save(ctx, tx, changed, at, &Saved{}); err != nil {
		return err
	}
	// A chunk that is back has not met those that came while it was away.
	if err := Candidates(t).outdate(ctx, tx, triage.Chunk, back); err != nil {
		return err
	}
	return tx.put(ctx, chunksTable, rows...)
}

func (t Documents) saveOrigins(ctx context.Context, tx conn, old, next triage.Collection) error {
	before, after := t.originRows(old), t.originRows(next)
	var documents, origins [][]any
	for location := range old.Documents {
		if !reflect.DeepEqual(before[location], after[location]) {
			if err := tx.exec(ctx, `DELETE FROM dupcanon.chunk_origins WHERE repo_id = $1 AND location = $2`, t.id, location); err != nil {
				return err
			}
		}
		if next.Documents[location] == nil {
			if err := tx.exec(ctx, `DELETE FROM dupcanon.documents WHERE repo_id = $1 AND location = $2`, t.id, location); err != nil {
				return err
			}
		}
	}
	for _, location := range slices.Sorted(maps.Keys(next.Documents)) {
		if d := next.Documents[location]; d != old.Documents[location] {
			documents = append(documents, []any{t.id, location, d.Path, d.Primary, d.Hash, d.Changed, d.Verified})
		}
		if !reflect.DeepEqual(before[location], after[location]) {
			origins = append(origins, after[location]...)
		}
	}
	if err := tx.put(ctx, documentsTable, documents...); err != nil {
		return err
	}
	return tx.put(ctx, originsTable, origins...)
}

func (t Documents) originRows(c triage.Collection) map[string][][]any {
	rows := make(map[string][][]any, len(c.Documents))
	for _, it := range c.Chunks {
		for _, o := range it.Passage.Origins {
			rows[o.Location] = append(rows[o.Location], []any{t.id, o.Location, o.StartLine, o.EndLine, it.Number, o.Heading, o.Lead, o.Ingested})
		}
	}
	return rows
}
