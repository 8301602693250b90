package ingest

import (
	"context"
	"errors"
	"time"

	"dupcanon/db"
	"dupcanon/ghclient"
	"dupcanon/pipeline"
)

// link joins a repository on GitHub to its part of the store.
type link struct {
	env    *pipeline.Env
	client *ghclient.Client
	remote ghclient.Repository
	repo   *db.Repo
}

// connect stores nothing until GitHub has confirmed env's repository.
func connect(ctx context.Context, env *pipeline.Env) (*link, error) {
	client, err := env.GitHub()
	if err != nil {
		return nil, err
	}
	remote, err := showingWaits(ctx, env, func(ctx context.Context) (ghclient.Repository, error) {
		return client.Repository(ctx, env.Repo)
	})
	if err != nil {
		return nil, err
	}
	repo, err := identify(ctx, env, remote)
	if err != nil {
		return nil, err
	}
	return &link{env: env, client: client, remote: remote, repo: repo}, nil
}

// identify finds or adds the stored repository, by GitHub's id before any name.
// Afterwards both its current name and the one that the user gave lead to it.
func identify(ctx context.Context, env *pipeline.Env, remote ghclient.Repository) (*db.Repo, error) {
	named, err := env.Store.Repo(ctx, env.Repo)
	if err != nil && !errors.Is(err, db.ErrUnknownRepo) {
		return nil, err
	}
	repo, err := env.Store.RepoByGitHubID(ctx, remote.Repo.Host, remote.ID)
	if errors.Is(err, db.ErrUnknownRepo) {
		if repo, err = named, nil; repo == nil {
			repo, err = env.Store.AddRepo(ctx, remote.Repo, env.Now())
		}
	}
	if err != nil {
		return nil, err
	}
	if env.Repo.Key() != remote.Repo.Key() {
		env.Log.Info("repository was renamed", "repo", env.Repo.String(), "now", remote.Repo.String())
		if named == nil || named.Name() != repo.Name() {
			if err := repo.Identify(ctx, remote.ID, env.Repo); err != nil {
				return nil, err
			}
		}
	}
	return repo, repo.Identify(ctx, remote.ID, remote.Repo)
}

const stageConnect pipeline.StageName = "connect"

// showingWaits runs a request that belongs to no task. It shows as a stage only
// if it has to wait, which the first request after a spent quota does for long.
func showingWaits[T any](ctx context.Context, env *pipeline.Env, ask func(context.Context) (T, error)) (T, error) {
	if env.Progress == nil {
		return ask(ctx)
	}
	report := pipeline.Report{Stage: stageConnect, Counts: pipeline.Counts{}, Started: env.Now()}
	answer, err := ask(ghclient.WithWaitNotice(ctx, func(until time.Time, why string) {
		report.Status = pipeline.StatusRunning
		env.Progress(pipeline.Progress{Report: report, WaitUntil: until, WaitReason: why})
	}))
	if report.Status == "" {
		return answer, err
	}
	switch {
	case errors.Is(err, context.Canceled):
		report.Status = pipeline.StatusCancelled
	case err != nil:
		report.Status = pipeline.StatusFailed
	default:
		report.Status = pipeline.StatusDone
	}
	report.Elapsed = env.Now().Sub(report.Started)
	env.Progress(pipeline.Progress{Report: report})
	return answer, err
}
