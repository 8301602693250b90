package db

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"dupcanon/triage"
)

// Saved counts what saving did to each item.
type Saved struct {
	Added     int
	Edited    int // its title or body changed
	Updated   int // something else changed
	Unchanged int
	Outdated  int // ignored, because the stored one is newer
}

var (
	itemsTable  = table{"items", "repo_id, type, number", "updated_at, " + headColumns}
	bodiesTable = table{"item_bodies", "repo_id, type, number", "files, body"}
)

// itemsPerStep bounds the stored items that Save holds in memory.
const itemsPerStep = 1000

// Save adds or updates items of any types, in one transaction. It normalises
// their text and sets ContentHash and ContentVersion. An edit makes the item's
// candidate sets stale, and the sets that contain it unjudged.
//
// An item older than the stored one, by UpdatedAt, is ignored. What some
// sources cannot tell is kept: NodeID, Files until a push, and DuplicateOf while
// the item stays closed.
func (t Items) Save(ctx context.Context, items []triage.Item, at time.Time) (Saved, error) {
	var saved Saved
	if len(items) == 0 {
		return saved, nil
	}
	if err := t.write(ctx, "save items", func(tx conn) error { return t.save(ctx, tx, items, at, &saved) }); err != nil {
		return Saved{}, err
	}
	return saved, nil
}

func (t Items) save(ctx context.Context, tx conn, items []triage.Item, at time.Time, saved *Saved) error {
	byType := make(map[triage.ItemType][]*triage.Item)
	for i := range items {
		it := &items[i]
		if it.Type == "" || it.Number <= 0 {
			return fmt.Errorf("an item needs a type and a positive number, but has %q and %d", it.Type, it.Number)
		}
		byType[it.Type] = append(byType[it.Type], it)
	}
	for typ, ofOneType := range byType {
		var edited []int
		for step := range slices.Chunk(ofOneType, itemsPerStep) {
			numbers, err := t.saveStep(ctx, tx, step, at, saved)
			if err != nil {
				return err
			}
			edited = append(edited, numbers...)
		}
		if err := Candidates(t).outdate(ctx, tx, typ, edited); err != nil {
			return err
		}
	}
	return nil
}

// saveStep saves items of one type, and returns the numbers of the edited ones.
func (t Items) saveStep(ctx context.Context, tx conn, items []*triage.Item, at time.Time, saved *Saved) (edited []int, err error) {
	numbers := make([]int, len(items))
	for i, it := range items {
		numbers[i] = it.Number
	}
	stored, err := t.whole(ctx, tx, items[0].Type, among("number", numbers))
	if err != nil {
		return nil, err
	}
	latest := make(map[int]*triage.Item, len(items))
	for i := range stored {
		latest[stored[i].Number] = &stored[i]
	}
	newBody := make(map[int]bool) // has an entry for every changed item
	for _, incoming := range items {
		old := latest[incoming.Number]
		it := merged(old, normalized(*incoming))
		switch {
		case old == nil:
			saved.Added++
		case outdated(&it, old):
			saved.Outdated++
			continue
		case it.ContentHash != old.ContentHash:
			saved.Edited++
			edited = append(edited, it.Number)
		case reflect.DeepEqual(&it, old):
			saved.Unchanged++
			continue
		default:
			saved.Updated++
		}
		latest[it.Number] = &it
		newBody[it.Number] = newBody[it.Number] || old == nil || it.Body != old.Body || !reflect.DeepEqual(it.Files, old.Files)
	}

	var heads, bodies [][]any
	for _, number := range slices.Sorted(maps.Keys(newBody)) {
		it := latest[number]
		heads = append(heads, append([]any{t.id, it.Type, number, at}, headValues(it)...))
		if newBody[number] {
			bodies = append(bodies, []any{t.id, it.Type, number, it.Files, it.Body})
		}
	}
	if err := tx.put(ctx, itemsTable, heads...); err != nil {
		return nil, err
	}
	return edited, tx.put(ctx, bodiesTable, bodies...)
}

// normalized is the item as it would come back from the store.
func normalized(it triage.Item) triage.Item {
	it.Title, it.Body = triage.NormalizeText(it.Title), triage.NormalizeText(it.Body)
	it.ContentHash, it.ContentVersion = triage.ContentHash(it.Type, it.Title, it.Body), 1
	it.Assignees, it.Labels = nilIfEmpty(it.Assignees), nilIfEmpty(it.Labels)
	for _, field := range headFields(&it) {
		switch p := field.(type) {
		case *string:
			*p = cleanText(*p)
		case *[]string:
			*p = cleanTexts(*p)
		case *time.Time:
			*p = cleanTime(*p)
		}
	}
	it.Files = cleanTexts(it.Files)
	return it
}

// outdated reports whether an incoming item is older than the stored one. One
// without a date cannot show that an item was reopened after a dated close: an
// old export would otherwise reject every pair that has been closed since.
func outdated(it, old *triage.Item) bool {
	if it.UpdatedAt.IsZero() {
		return it.IsOpen() && !old.IsOpen() && !old.UpdatedAt.IsZero()
	}
	return it.UpdatedAt.Before(old.UpdatedAt)
}

// merged fills in an incoming item from the stored one, if there is one.
func merged(old *triage.Item, it triage.Item) triage.Item {
	if old == nil {
		return it
	}
	it.ContentVersion = old.ContentVersion
	if it.ContentHash != old.ContentHash {
		it.ContentVersion++
	}
	if it.NodeID == "" {
		it.NodeID = old.NodeID
	}
	if it.Files == nil && (it.HeadCommit == "" || it.HeadCommit == old.HeadCommit) {
		it.Files = old.Files
	}
	if it.DuplicateOf == 0 && !it.IsOpen() && !old.IsOpen() {
		it.DuplicateOf = old.DuplicateOf
	}
	return it
}

// MarkGone records that items were deleted, transferred or converted.
func (t Items) MarkGone(ctx context.Context, typ triage.ItemType, numbers []int, at time.Time) error {
	if len(numbers) == 0 {
		return nil
	}
	return t.write(ctx, "mark items as gone", func(tx conn) error {
		return tx.exec(ctx, `UPDATE dupcanon.items SET state = $3, updated_at = $4
			WHERE `+ofType+` AND state <> $3 AND `+among("number", numbers), t.id, typ, triage.StateGone, at)
	})
}
