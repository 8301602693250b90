package ingest

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"dupcanon/db"
	"dupcanon/ghclient"
	"dupcanon/pipeline"
	"dupcanon/triage"
)

// SyncOptions say what to sync. The zero value fetches everything that changed.
type SyncOptions struct {
	Types []triage.ItemType // none means both
	// State and Since narrow the run. A narrowed run leaves the point from which
	// the next full one starts alone. State limits what is added: stored items
	// that the run meets are updated whatever their state.
	State triage.StateFilter
	Since time.Time
	// AfterOpen is called once during a first sync, when the open items are
	// stored and before the closed ones are fetched, so that review can start.
	AfterOpen func(ctx context.Context) error
}

func (o SyncOptions) narrowed() bool {
	return !o.Since.IsZero() || o.State == triage.OnlyOpen || o.State == triage.OnlyClosed
}

// Sync stores what has changed on GitHub since the last sync, page by page, and
// returns a report for each type that it began. An interrupted sync loses
// nothing, and a first one resumes where it stopped.
func Sync(ctx context.Context, env *pipeline.Env, opts SyncOptions) ([]pipeline.Report, error) {
	l, err := connect(ctx, env)
	if err != nil {
		return nil, err
	}
	return l.sync(ctx, pipeline.StageSync, opts, nil)
}

// sync runs the open phase of every type's first scan, and then the rest of each
// type's work, which ends with last if that is given.
func (l *link) sync(ctx context.Context, stage pipeline.StageName, opts SyncOptions, last func(*scan, context.Context) error) ([]pipeline.Report, error) {
	scans := l.newScans(stage, opts.Types)
	firstSync := false
	for _, s := range scans {
		var err error
		if s.state, err = l.repo.Syncs.Get(ctx, s.typ); err == nil && s.state.Watermark.IsZero() && !opts.narrowed() {
			firstSync, err = true, s.scanOpen(ctx)
		}
		if err != nil {
			return abandon(ctx, scans, err)
		}
	}
	if firstSync && opts.AfterOpen != nil {
		if err := opts.AfterOpen(ctx); err != nil {
			return abandon(ctx, scans, err)
		}
	}
	return finishEach(ctx, scans, func(s *scan, ctx context.Context) error {
		var err error
		switch {
		case opts.narrowed():
			err = s.scanNarrowly(ctx, opts)
		case s.state.Watermark.IsZero():
			err = s.scanClosed(ctx)
		default:
			err = s.scanChanges(ctx, stage == pipeline.StageRefresh || s.gapIsDue())
		}
		if err != nil || last == nil {
			return err
		}
		return last(s, ctx)
	})
}

// The phases of a first scan, as stored.
const (
	phaseOpen   = "open"
	phaseClosed = "closed"
)

// watermarkMargin allows for changes that reach GitHub's listings late.
const watermarkMargin = 5 * time.Minute

func (s *scan) scanOpen(ctx context.Context) error {
	if s.state.Phase == phaseClosed {
		return nil
	}
	if s.state.Phase != phaseOpen {
		s.state = db.SyncState{ScanStart: s.remote.ServerTime, Phase: phaseOpen}
		if err := s.putState(ctx); err != nil {
			return err
		}
	}
	if err := s.scanPhase(ctx, triage.OnlyOpen); err != nil {
		return err
	}
	s.state.Phase, s.state.Cursor = phaseClosed, ""
	return s.putState(ctx)
}

// scanClosed completes a first scan.
func (s *scan) scanClosed(ctx context.Context) error {
	if err := s.scanPhase(ctx, triage.OnlyClosed); err != nil {
		return err
	}
	// The scan may have begun days ago, and an item reopened between its phases is
	// in neither: what changed since it began is still to fetch.
	s.state = db.SyncState{Watermark: s.state.ScanStart.Add(-watermarkMargin), GapStart: s.state.GapStart, GapFound: s.state.GapFound}
	if err := s.putState(ctx); err != nil {
		return err
	}
	if err := s.scanChanges(ctx, false); err != nil {
		return err
	}
	// An imported item that no listing holds is gone.
	return s.rereadUnseen(ctx, (*triage.Item).IsOpen)
}

// scanPhase lists the items in one state, from the stored cursor on.
func (s *scan) scanPhase(ctx context.Context, state triage.StateFilter) error {
	l := listing{
		request: ghclient.PageRequest{State: state, After: s.state.Cursor, Files: state == triage.OnlyOpen},
		afterPage: func(page ghclient.Page) error {
			if page.Withheld > 0 {
				s.noteGap(beforeGitHub)
			}
			s.state.Cursor = cmp.Or(page.Next, s.state.Cursor)
			return s.putState(ctx)
		},
	}
	if l.request.After == "" {
		return s.list(ctx, l)
	}
	stored, err := s.repo.Items.Counts(ctx, s.typ)
	if err != nil {
		return err
	}
	if l.behind = stored.Open; state == triage.OnlyClosed {
		l.behind = stored.Closed
	}
	if err = s.list(ctx, l); errors.Is(err, ghclient.ErrBadCursor) {
		l.request.After, l.behind = "", 0
		err = s.list(ctx, l)
	}
	return err
}

// scanChanges lists what changed since the watermark, or since the start of a gap,
// in any state, or it would never learn that an item closed. Only a listing that
// gets to its end moves the watermark.
func (s *scan) scanChanges(ctx context.Context, withGap bool) error {
	since := s.state.Watermark
	if withGap {
		since = cmp.Or(s.state.GapStart, since)
	}
	s.holes = 0
	if err := s.list(ctx, listing{request: ghclient.PageRequest{Since: since, Files: true}}); err != nil {
		return err
	}
	if s.holes > 0 {
		s.noteGap(since)
	} else if withGap {
		s.state.GapStart, s.state.GapFound = time.Time{}, time.Time{}
	}
	s.state.Watermark, s.state.FinishedAt = s.remote.ServerTime.Add(-watermarkMargin), s.env.Now()
	return s.putState(ctx)
}

func (s *scan) scanNarrowly(ctx context.Context, opts SyncOptions) error {
	state := cmp.Or(opts.State, triage.AnyState)
	if since := cmp.Or(opts.Since, s.state.Watermark); !since.IsZero() {
		heads, err := s.repo.Items.Heads(ctx, s.typ)
		if err != nil {
			return err
		}
		return s.list(ctx, listing{
			request: ghclient.PageRequest{Since: since, Files: state != triage.OnlyClosed},
			keep: func(it triage.Item) bool {
				_, stored := slices.BinarySearchFunc(heads, it.Number, func(h triage.Item, n int) int { return cmp.Compare(h.Number, n) })
				return stored || state.Admits(it.State)
			},
		})
	}
	if err := s.list(ctx, listing{request: ghclient.PageRequest{State: state, Files: state == triage.OnlyOpen}}); err != nil {
		return err
	}
	// Those that the listing should have held have changed state, or are gone.
	return s.rereadUnseen(ctx, func(it *triage.Item) bool { return state.Admits(it.State) })
}

func (s *scan) putState(ctx context.Context) error {
	return s.repo.Syncs.Put(context.WithoutCancel(ctx), s.typ, s.state)
}
