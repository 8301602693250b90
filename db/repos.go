package db

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"dupcanon/triage"
)

// Repo is one repository's part of a store.
type Repo struct {
	Items       Items
	Syncs       Syncs
	Maintainers Maintainers
	Setups      Setups
	Embeddings  Embeddings
	Candidates  Candidates
	Verdicts    Verdicts
	Edges       Edges
	Decisions   Decisions
	CloseRuns   CloseRuns
	Closures    Closures
	Stages      Stages
	Failures    Failures
	Labels      Labels
	Documents   Documents
	Resolutions Resolutions
	Cards       Cards
	Audits      Audits

	family
	name atomic.Pointer[triage.Repo]
}

// family binds a family of tables to a repository.
type family struct {
	store *Store
	id    int64
}

// Conditions on the first parameters of a query.
const (
	ofType  = `repo_id = $1 AND type = $2`
	ofScope = ofType + ` AND source = $3`
)

// scoped returns the parameters of ofScope, and more after them.
func (f family) scoped(scope triage.Scope, more ...any) []any {
	return append([]any{f.id, string(scope.Type), string(scope.Source)}, more...)
}

func (f family) reader() conn { return f.store.reader() }

func (f family) write(ctx context.Context, what string, do func(tx conn) error) error {
	return f.store.write(ctx, f.id, what, do)
}

// put writes rows in a transaction of their own.
func (f family) put(ctx context.Context, what string, t table, rows ...[]any) error {
	if len(rows) == 0 {
		return nil
	}
	return f.write(ctx, what, func(tx conn) error { return tx.put(ctx, t, rows...) })
}

// Conditions that pick one repository.
const (
	byName     = `id = (SELECT repo_id FROM dupcanon.repo_names WHERE name = $1)`
	byGitHubID = `lower(host) = lower($1) AND github_repo_id = $2`
)

var repoNamesTable = table{"repo_names", "name", "repo_id"}

func findRepo(ctx context.Context, c conn, condition string, args ...any) (*Repo, error) {
	f := family{store: c.store}
	var name triage.Repo
	err := c.one(ctx, `SELECT id, host, owner, name FROM dupcanon.repos WHERE `+condition, args, &f.id, &name.Host, &name.Owner, &name.Name)
	if err != nil {
		return nil, err
	}
	r := &Repo{
		Items: Items{f}, Syncs: Syncs{f}, Maintainers: Maintainers{f}, Setups: Setups{f},
		Embeddings: Embeddings{f}, Candidates: Candidates{f}, Verdicts: Verdicts{f}, Edges: Edges{f},
		Decisions: Decisions{f}, CloseRuns: CloseRuns{f}, Closures: Closures{f}, Stages: Stages{f}, Failures: Failures{f},
		Labels: Labels{f}, Cards: Cards{f}, Audits: Audits{f},
		Documents: Documents{f}, Resolutions: Resolutions{f}, family: f,
	}
	r.name.Store(&name)
	return r, nil
}

// Repo finds a repository by its name or a former one, in any letter case. It
// returns ErrUnknownRepo if there is none.
func (s *Store) Repo(ctx context.Context, name triage.Repo) (*Repo, error) {
	r, err := findRepo(ctx, s.reader(), byName, name.Key())
	if errors.Is(err, ErrNotFound) {
		return nil, fmt.Errorf("%w %s: sync or import it first", ErrUnknownRepo, name)
	}
	return r, err
}

// RepoByGitHubID finds the repository that Identify gave this id, or returns
// ErrUnknownRepo.
func (s *Store) RepoByGitHubID(ctx context.Context, host string, id int64) (*Repo, error) {
	r, err := findRepo(ctx, s.reader(), byGitHubID, host, id)
	if errors.Is(err, ErrNotFound) {
		return nil, fmt.Errorf("%w with id %d on %s", ErrUnknownRepo, id, host)
	}
	return r, err
}

// AddRepo returns the repository of that name, which it adds if there is none.
func (s *Store) AddRepo(ctx context.Context, name triage.Repo, at time.Time) (*Repo, error) {
	if r, err := s.Repo(ctx, name); !errors.Is(err, ErrUnknownRepo) {
		return r, err
	}
	err := s.write(ctx, 0, "add "+name.String(), func(tx conn) error {
		if _, err := findRepo(ctx, tx, byName, name.Key()); !errors.Is(err, ErrNotFound) {
			return err
		}
		var id int64
		err := tx.one(ctx, `INSERT INTO dupcanon.repos (host, owner, name, created_at) VALUES ($1, $2, $3, $4) RETURNING id`,
			[]any{name.Host, name.Owner, name.Name, at}, &id)
		if err != nil {
			return err
		}
		return tx.put(ctx, repoNamesTable, []any{name.Key(), id})
	})
	if err != nil {
		return nil, err
	}
	return s.Repo(ctx, name)
}

// Repos lists the store's repositories by name.
func (s *Store) Repos(ctx context.Context) ([]triage.Repo, error) {
	names, err := collect(ctx, s.reader(), `SELECT host, owner, name FROM dupcanon.repos`, nil,
		func(r *triage.Repo) []any { return []any{&r.Host, &r.Owner, &r.Name} })
	slices.SortFunc(names, func(a, b triage.Repo) int { return strings.Compare(a.Key(), b.Key()) })
	return names, err
}

// Name is the repository's current name.
func (r *Repo) Name() triage.Repo { return *r.name.Load() }

// Identify records GitHub's id for the repository, and the name that it has
// there now. Its former names keep working. It refuses to mix two repositories:
// another id for this one, or an id or name that another one has.
func (r *Repo) Identify(ctx context.Context, githubID int64, current triage.Repo) error {
	err := r.store.write(ctx, 0, "record the identity of "+current.String(), func(tx conn) error {
		var recorded int64
		if err := tx.one(ctx, `SELECT coalesce(github_repo_id, 0) FROM dupcanon.repos WHERE id = $1`, []any{r.id}, &recorded); err != nil {
			return err
		}
		if recorded != 0 && recorded != githubID {
			return fmt.Errorf("GitHub gives it the id %d, but the items stored as %s came from the repository with id %d, "+
				"which was deleted or renamed: use that one's new name, or another database", githubID, r.Name(), recorded)
		}
		twin, err := findRepo(ctx, tx, byGitHubID+` AND id <> $3`, current.Host, githubID, r.id)
		if err == nil {
			return fmt.Errorf("the database already holds that repository as %s: use that name", twin.Name())
		}
		if !errors.Is(err, ErrNotFound) {
			return err
		}
		if err := r.claimName(ctx, tx, current); err != nil {
			return err
		}
		return tx.exec(ctx, `UPDATE dupcanon.repos SET github_repo_id = $2, host = $3, owner = $4, name = $5 WHERE id = $1`,
			r.id, githubID, current.Host, current.Owner, current.Name)
	})
	if err == nil {
		r.name.Store(&current)
	}
	return err
}

// claimName takes a name that is free, that another repository has left, or
// that was added but never given an item.
func (r *Repo) claimName(ctx context.Context, tx conn, name triage.Repo) error {
	holder, err := findRepo(ctx, tx, byName+` AND id <> $2`, name.Key(), r.id)
	if optional(err) != nil {
		return err
	}
	if holder != nil && holder.Name().Key() == name.Key() {
		dropped, err := tx.numbers(ctx, `DELETE FROM dupcanon.repos
			WHERE id = $1 AND NOT EXISTS (SELECT 1 FROM dupcanon.items WHERE repo_id = $1) RETURNING id`, holder.id)
		if err != nil {
			return err
		}
		if len(dropped) == 0 {
			return fmt.Errorf("%s now has that name, but the database holds other items under it: use another database", r.Name())
		}
	}
	return tx.put(ctx, repoNamesTable, []any{name.Key(), r.id})
}
