package analyze

import (
	"context"
	"errors"
	"sync/atomic"

	"dupcanon/ghclient"
	"dupcanon/triage"
	"dupcanon/triage/intent"
)

const (
	classNoDiff = "diff_unreadable"
	// maxDiffOutage is how many diffs in a row may go unanswered before GitHub is
	// taken to be down. One alone may just be too large for it.
	maxDiffOutage = 3
)

// diffs reads pull requests' changes from GitHub. Its zero value reads none.
type diffs struct {
	client *ghclient.Client
	repo   triage.Repo
	// synced says that the items came from GitHub. Imported ones may be from
	// anywhere, so for them the first error only ends the reading.
	synced bool
	ended  atomic.Bool
	outage atomic.Int32
}

// connect readies the reading, if there are diffs to read and a login to do it with.
func (d *diffs) connect(ctx context.Context, a *Analysis) error {
	if !a.scope.Type.Policy().Patch || a.opts.NoDiffs || a.env.Connect == nil {
		return nil
	}
	scan, err := a.repo.Syncs.Get(ctx, a.scope.Type)
	if err != nil {
		return err
	}
	d.repo, d.synced = a.repo.Name(), scan.Phase != "" || !scan.Watermark.IsZero()
	if d.client, err = a.env.GitHub(); errors.Is(err, ghclient.ErrNotAuthenticated) {
		return nil
	}
	return err
}

// owed reports whether a card that was made without its diff can now have it.
func (d *diffs) owed() bool { return d.client != nil && d.synced }

// read adds the diff to the material, and for a model the files' context. It
// tells the failure of this item apart from an error that must stop the stage.
func (d *diffs) read(ctx context.Context, m *intent.Material, withContext bool) (failure, stop error) {
	if d.client == nil || d.ended.Load() {
		return nil, nil
	}
	var err error
	if m.Diff, err = d.client.Diff(ctx, d.repo, m.Item.Number); err == nil && withContext && m.Item.HeadCommit != "" {
		err = m.ReadContext(func(path string) (string, error) { return d.client.File(ctx, d.repo, m.Item.HeadCommit, path) })
	}
	switch {
	case err == nil:
		d.outage.Store(0)
		return nil, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case !d.synced:
		d.ended.Store(true)
		return nil, nil
	case errors.Is(err, ghclient.ErrNotAuthenticated), errors.Is(err, ghclient.ErrForbidden), errors.Is(err, ghclient.ErrRateLimited),
		errors.Is(err, ghclient.ErrUnavailable) && d.outage.Add(1) >= maxDiffOutage:
		return nil, err
	default:
		return err, nil
	}
}
