package ingest

import (
	"context"
	"slices"

	"dupcanon/pipeline"
	"dupcanon/triage"
)

// RefreshOptions say what to refresh.
type RefreshOptions struct {
	Types []triage.ItemType // none means both
	// KnownOnly leaves out the items that are not stored yet.
	KnownOnly bool
}

// Refresh rereads every stored item by number, which is the only way to learn
// that one was deleted, transferred or converted. Unless it is KnownOnly, it
// syncs first.
func Refresh(ctx context.Context, env *pipeline.Env, opts RefreshOptions) ([]pipeline.Report, error) {
	if opts.KnownOnly {
		if _, err := env.Stored(ctx); err != nil {
			return nil, err
		}
	}
	l, err := connect(ctx, env)
	if err != nil {
		return nil, err
	}
	// Gone items are asked for too, since access to one can come back.
	rereadAll := func(s *scan, ctx context.Context) error {
		return s.rereadUnseen(ctx, func(*triage.Item) bool { return true })
	}
	if opts.KnownOnly {
		return finishEach(ctx, l.newScans(pipeline.StageRefresh, opts.Types), rereadAll)
	}
	return l.sync(ctx, pipeline.StageRefresh, SyncOptions{Types: opts.Types}, rereadAll)
}

const rereadBatch = 50

// rereadUnseen rereads the wanted stored items that this run has not read yet,
// open ones first.
func (s *scan) rereadUnseen(ctx context.Context, want func(*triage.Item) bool) error {
	wasGone := make(map[int]bool)
	s.holes = 0
	return s.begin().Run(ctx, pipeline.Stage{
		BatchSize: rereadBatch,
		Pending: func(ctx context.Context) ([]int, error) {
			heads, err := s.repo.Items.Heads(ctx, s.typ)
			var open, others []int
			for i := range heads {
				switch it := &heads[i]; {
				case s.seen[it.Number] || !want(it):
				case it.IsOpen():
					open = append(open, it.Number)
				default:
					others = append(others, it.Number)
					wasGone[it.Number] = it.State == triage.StateGone
				}
			}
			return append(open, others...), err
		},
		Do: func(ctx context.Context, numbers []int) (pipeline.Result, error) {
			return s.reread(ctx, numbers, wasGone)
		},
	})
}

func (s *scan) reread(ctx context.Context, numbers []int, wasGone map[int]bool) (pipeline.Result, error) {
	live, err := s.client.Items(ctx, s.remote.Repo, numbers...)
	if err != nil {
		return pipeline.Result{}, err
	}
	var found []triage.Item
	gone := live.Gone
	for _, n := range numbers {
		if it, ok := live.Found[n]; ok {
			found = append(found, it)
			if it.Type != s.typ {
				gone = append(gone, n) // it was imported as the wrong type
			}
		}
	}
	_, result, err := s.save(ctx, found)
	if err != nil {
		return result, err
	}
	for _, n := range numbers {
		s.seen[n] = true
	}
	for _, n := range live.Withheld {
		s.begin().Log().Warn("GitHub would not show the item, so it stays as stored", "item_id", n)
	}
	s.skipWithheld(&result, len(live.Withheld))
	gone = slices.DeleteFunc(gone, func(n int) bool { return wasGone[n] })
	if err := s.repo.Items.MarkGone(ctx, s.typ, gone, s.env.Now()); err != nil {
		return result, err
	}
	result.Count(goneItems, len(gone))
	return result, nil
}
