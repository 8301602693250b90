package db

import (
	"context"
	"time"

	"dupcanon/triage"
)

// Syncs holds how far syncing has come for each type.
type Syncs struct{ family }

// SyncState is where the next sync starts.
type SyncState struct {
	Watermark  time.Time // every change before it is stored, but for a gap
	FinishedAt time.Time

	// These let an interrupted scan resume.
	ScanStart time.Time
	Phase     string
	Cursor    string

	// GitHub withheld an item from the changes since GapStart, first at GapFound.
	GapStart, GapFound time.Time
}

var syncsTable = table{"sync_states", "repo_id, type", "watermark, finished_at, scan_start, phase, page_cursor, gap_start, gap_found"}

// Get returns the zero state for a type that was never synced.
func (t Syncs) Get(ctx context.Context, typ triage.ItemType) (SyncState, error) {
	var s SyncState
	err := t.reader().one(ctx, `SELECT `+syncsTable.rest+` FROM dupcanon.sync_states WHERE `+ofType, []any{t.id, typ},
		&s.Watermark, &s.FinishedAt, &s.ScanStart, &s.Phase, &s.Cursor, &s.GapStart, &s.GapFound)
	return s, optional(err)
}

// Put replaces a type's state.
func (t Syncs) Put(ctx context.Context, typ triage.ItemType, s SyncState) error {
	return t.put(ctx, "save the sync's progress", syncsTable, []any{t.id, typ, s.Watermark, s.FinishedAt, s.ScanStart, s.Phase, s.Cursor, s.GapStart, s.GapFound})
}
