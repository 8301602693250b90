package db

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"dupcanon/triage"
)

// Facts loads what a scope's clusters, queue and plan are computed from. Of the
// local judge's versions, only the newest that has given verdicts is included.
//
// The parts are read side by side while others may write, so they are not one
// snapshot. Still, every item that they name is in Items, and an item is at
// least as new as the closures and decisions on it.
func (r *Repo) Facts(ctx context.Context, scope triage.Scope) (triage.Facts, error) {
	f := triage.Facts{Repo: r.Name(), Scope: scope}
	g, ctx := errgroup.WithContext(ctx)
	g.Go(func() (err error) {
		if f.Closures, err = r.Closures.List(ctx, scope.Type); err != nil {
			return err
		}
		if f.Resolutions, err = r.Resolutions.list(ctx, scope.Type); err != nil {
			return err
		}
		if f.Decisions, err = r.Decisions.Since(ctx, scope.Type, 0); err != nil {
			return err
		}
		if f.Items, err = r.Items.Heads(ctx, scope.Type); err == nil && scope.Source == triage.SourceIntent {
			f.CardHashes, err = r.Cards.hashes(ctx, scope.Type)
		}
		return err
	})
	g.Go(func() (err error) {
		// In this order, a set that is judged meanwhile shows twice, not never.
		if f.Unjudged, f.Similar, err = r.Candidates.untouched(ctx, scope); err != nil {
			return err
		}
		if f.Edges, err = r.Edges.List(ctx, scope); err != nil {
			return err
		}
		if f.Setup, err = r.Setups.Get(ctx, scope); err != nil {
			return err
		}
		if f.Maintainers, err = r.Maintainers.Get(ctx); err != nil {
			return err
		}
		f.Verdicts, err = r.Verdicts.notable(ctx, scope, f.Setup.Model)
		return err
	})
	if err := g.Wait(); err != nil {
		return triage.Facts{}, err
	}
	dropNewerThanItems(&f)
	return f, nil
}

// dropNewerThanItems removes what names an item that was added after the items
// were read.
func dropNewerThanItems(f *triage.Facts) {
	known := make(map[int]bool, len(f.Items))
	for i := range f.Items {
		known[f.Items[i].Number] = true
	}
	unknownPair := func(p triage.Pair) bool { return !known[p.Number] || !known[p.Target] }
	f.Verdicts = slices.DeleteFunc(f.Verdicts, func(v triage.Verdict) bool { return unknownPair(v.Pair) })
	f.Edges = slices.DeleteFunc(f.Edges, func(e triage.Edge) bool { return unknownPair(e.Pair) })
	f.Similar = slices.DeleteFunc(f.Similar, func(s triage.Similarity) bool { return unknownPair(s.Pair) })
}
