package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"dupcanon/db"
	"dupcanon/ghclient"
	"dupcanon/pipeline"
	"dupcanon/triage"
)

// ErrNoMaintainers means that GitHub will not list the maintainers and that the
// user has given no list. Nothing can be closed without one.
var ErrNoMaintainers = errors.New("the maintainers are unknown, so nothing can be closed: " +
	"name them with --maintainers FILE, one login a line")

// Maintainers asks GitHub for the repository's maintainers, and stores them.
//
// A list that the user gave stands in when GitHub refuses or there is no login.
// When GitHub answers, its people join that list, and nobody leaves it. An
// outage is an error either way, since asking again may find someone new.
func Maintainers(ctx context.Context, env *pipeline.Env) (triage.Maintainers, error) {
	repo, err := storedOrConfirmed(ctx, env)
	if err != nil {
		return triage.Maintainers{}, err
	}

	found, askErr := pipeline.ShowWaits(ctx, env, func(ctx context.Context) (triage.Maintainers, error) {
		client, err := env.GitHub()
		if err != nil {
			return triage.Maintainers{}, err
		}
		return client.Collaborators(ctx, repo.Name())
	})
	if askErr != nil && !isRefusal(askErr) {
		return triage.Maintainers{}, askErr
	}
	stored, err := repo.Maintainers.Get(ctx)
	listed := stored.Origin == triage.FromList
	switch {
	case err != nil:
		return triage.Maintainers{}, err
	case askErr != nil && listed:
		env.Log.Info("using the given maintainer list", "repo", env.Repo.String(), "because", askErr.Error())
		return stored, nil
	case askErr != nil:
		return triage.Maintainers{}, fmt.Errorf("%w. GitHub lists them only to a login with write access, and asking failed: %w", ErrNoMaintainers, askErr)
	case listed:
		for _, login := range found.Logins {
			if !stored.Has(login) {
				stored.Logins = append(stored.Logins, login)
			}
		}
		found.Origin, found.Logins = triage.FromList, stored.Logins
	}
	if err := repo.Maintainers.Put(ctx, found, env.Now()); err != nil {
		return triage.Maintainers{}, err
	}
	return found, nil
}

// RememberMaintainers stores the user's own list of maintainers, in place of any
// earlier list.
func RememberMaintainers(ctx context.Context, env *pipeline.Env, logins []string) error {
	if len(logins) == 0 {
		return errors.New("the list of maintainers is empty, which would protect nobody's items: give at least one login")
	}
	repo, err := storedOrConfirmed(ctx, env)
	if err != nil {
		return err
	}
	return repo.Maintainers.Put(ctx, triage.Maintainers{Origin: triage.FromList, Logins: logins}, env.Now())
}

// storedOrConfirmed needs GitHub only for a repository that is not stored yet.
func storedOrConfirmed(ctx context.Context, env *pipeline.Env) (*db.Repo, error) {
	repo, err := env.Stored(ctx)
	if !errors.Is(err, db.ErrUnknownRepo) {
		return repo, err
	}
	l, err := connect(ctx, env)
	if err != nil {
		return nil, err
	}
	return l.repo, nil
}

func isRefusal(err error) bool {
	return errors.Is(err, ghclient.ErrNotAuthenticated) || errors.Is(err, ghclient.ErrForbidden) ||
		errors.Is(err, ghclient.ErrRepoNotFound)
}

// SuggestMaintainers guesses at the maintainers, for a person to correct: the
// authors whom GitHub marks as owners, members or collaborators, and everyone
// who is assigned an item. The most frequent come first.
func SuggestMaintainers(items []triage.Item) []string {
	times := make(map[string]int) // by lower-case login
	spelling := make(map[string]string)
	count := func(login string) {
		if key := strings.ToLower(login); key != "" && !strings.HasSuffix(key, "[bot]") {
			times[key]++
			spelling[key] = cmp.Or(spelling[key], login)
		}
	}
	for i := range items {
		it := &items[i]
		if it.Association.Privileged() && !it.AuthorIsBot {
			count(it.Author)
		}
		for _, login := range it.Assignees {
			count(login)
		}
	}
	logins := slices.SortedFunc(maps.Keys(times), func(a, b string) int {
		return cmp.Or(cmp.Compare(times[b], times[a]), cmp.Compare(a, b))
	})
	for i, key := range logins {
		logins[i] = spelling[key]
	}
	return logins
}
