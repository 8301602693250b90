package jobs

import (
	"context"
	"errors"
	"slices"

	"dupcanon/db"
	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/pipeline/ingest"
	"dupcanon/triage"
)

// Work makes the jobs of the pipeline. None sends text to a model without Yes
// or an Offer that the user took.
type Work struct {
	Scopes  []triage.Scope
	Options analyze.Options
	NoSync  bool
	Yes     bool
	// SyncFirst analyses nothing until the sync has ended. Otherwise a first sync
	// lets review start on the open items.
	SyncFirst bool
}

// Everything syncs, unless NoSync, and then runs every stage.
func (w Work) Everything() Job {
	if w.NoSync {
		return w.Analysis()
	}
	return Job{Name: "the pipeline", Run: func(ctx context.Context, env *pipeline.Env) (*Offer, error) {
		syncErr := w.sync(ctx, env, func(ctx context.Context) error {
			_, err := analyze.All(ctx, env, w.Scopes, w.Options, nil)
			return err
		})
		// Without GitHub, what is stored can still be analysed and reviewed.
		offer, err := w.Analysis().Run(ctx, env)
		if syncErr != nil && (errors.Is(err, db.ErrUnknownRepo) || ctx.Err() != nil) {
			return nil, syncErr
		}
		return offer, errors.Join(syncErr, err)
	}}
}

// Sync fetches what has changed, and the maintainers.
func (w Work) Sync() Job {
	return Job{Name: "sync", Run: func(ctx context.Context, env *pipeline.Env) (*Offer, error) {
		return nil, w.sync(ctx, env, nil)
	}}
}

// sync calls afterOpen, if it is set, once a first sync has the open items.
func (w Work) sync(ctx context.Context, env *pipeline.Env, afterOpen func(context.Context) error) error {
	maintainers := func(ctx context.Context) error {
		// The workbench asks for a list where GitHub gives none.
		if _, err := ingest.Maintainers(ctx, env); !errors.Is(err, ingest.ErrNoMaintainers) {
			return err
		}
		return nil
	}
	var opts ingest.SyncOptions
	for _, scope := range w.Scopes {
		if scope.Type.OnGitHub() {
			opts.Types = append(opts.Types, scope.Type)
		}
	}
	if len(opts.Types) == 0 {
		return nil // documents alone
	}
	if afterOpen != nil && !w.SyncFirst {
		opts.AfterOpen = func(ctx context.Context) error { return errors.Join(maintainers(ctx), afterOpen(ctx)) }
	}
	if _, err := ingest.Sync(ctx, env, opts); err != nil {
		return err
	}
	return maintainers(ctx)
}

// Analysis runs every stage but sync.
func (w Work) Analysis() Job {
	return Job{Name: "the analysis", Run: func(ctx context.Context, env *pipeline.Env) (offer *Offer, err error) {
		_, err = analyze.All(ctx, env, w.Scopes, w.Options, func(_ context.Context, estimate analyze.Estimate) (bool, error) {
			if !w.Yes {
				offer = &Offer{estimate, w.agreed().Analysis()}
			}
			return w.Yes, nil
		})
		return offer, err
	}}
}

func (w Work) agreed() Work {
	w.Yes = true
	return w
}

// Stage runs one stage of the analysis on each scope.
func (w Work) Stage(name pipeline.StageName, run func(context.Context, *analyze.Analysis) error) Job {
	return Job{Name: string(name), Run: func(ctx context.Context, env *pipeline.Env) (*Offer, error) {
		var (
			analyses []*analyze.Analysis
			estimate analyze.Estimate
		)
		for _, scope := range w.Scopes {
			a, err := analyze.New(ctx, env, scope, w.Options)
			if err != nil {
				return nil, err
			}
			if a.Empty() {
				continue
			}
			work, err := a.Estimate(ctx)
			if err != nil {
				return nil, err
			}
			analyses = append(analyses, a)
			estimate = append(estimate, slices.DeleteFunc(work, func(w analyze.Work) bool { return w.Stage != name })...)
		}
		if len(estimate) > 0 && !w.Yes {
			return &Offer{estimate, w.agreed().Stage(name, run)}, nil
		}
		for _, a := range analyses {
			if err := run(ctx, a); err != nil {
				return nil, err
			}
		}
		return nil, nil
	}}
}
