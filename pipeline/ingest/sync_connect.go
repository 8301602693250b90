package ingest

import (
	"context"
	"errors"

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
	remote, err := pipeline.ShowWaits(ctx, env, func(ctx context.Context) (ghclient.Repository, error) {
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
