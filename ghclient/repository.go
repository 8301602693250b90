package ghclient

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"dupcanon/triage"
)

// Permission is a login's role in a repository.
type Permission string

// The roles. A GitHub App has none of them.
const (
	PermissionRead     Permission = "READ"
	PermissionTriage   Permission = "TRIAGE"
	PermissionWrite    Permission = "WRITE"
	PermissionMaintain Permission = "MAINTAIN"
	PermissionAdmin    Permission = "ADMIN"
)

// Repository is what GitHub says of a repository now.
type Repository struct {
	// ID stays the same through renames and changes of owner.
	ID         int64
	Repo       triage.Repo // its current name
	Archived   bool
	Permission Permission // empty for a GitHub App
	ServerTime time.Time
}

// CheckWritable returns why this login certainly cannot close the repository's
// items, or nil.
func (r Repository) CheckWritable() error {
	switch {
	case r.Archived:
		return fmt.Errorf("%w: unarchive %s to change anything in it", ErrArchived, r.Repo)
	case r.Permission == PermissionRead:
		return fmt.Errorf("%w: this login can only read %s; closing needs the triage role or higher", ErrForbidden, r.Repo)
	default:
		return nil
	}
}

// Viewer returns the login that the token belongs to.
func (c *Client) Viewer(ctx context.Context) (string, error) {
	var data struct{ Viewer *actor }
	resp, err := c.graphQL(ctx, operation{Name: "Viewer", Query: viewerQuery}, &data)
	if err == nil && data.Viewer == nil {
		err = c.denied(resp.errorAt("viewer").Message)
	}
	if err != nil {
		return "", fmt.Errorf("ask who is logged in: %w", err)
	}
	return data.Viewer.Login, nil
}

// Repository looks up a repository by its current name or an earlier one.
func (c *Client) Repository(ctx context.Context, repo triage.Repo) (Repository, error) {
	found, err := c.repositoryNamed(ctx, repo)
	if !errors.Is(err, ErrRepoNotFound) {
		return found, err
	}
	// Only the REST API is documented to redirect from an old name.
	var moved struct {
		FullName string `json:"full_name"`
	}
	switch _, restErr := c.get(ctx, "RepositoryName", c.repoURL(repo), &moved); {
	case errors.Is(restErr, errNotFound), restErr == nil && moved.FullName == "":
		return Repository{}, err
	case restErr != nil:
		return Repository{}, fmt.Errorf("look up %s: %w", repo, restErr)
	}
	return c.repositoryNamed(ctx, renamed(repo, moved.FullName))
}

func (c *Client) repositoryNamed(ctx context.Context, repo triage.Repo) (Repository, error) {
	var data struct {
		Repository *struct {
			DatabaseID       int64
			NameWithOwner    string
			IsArchived       bool
			ViewerPermission Permission
		}
	}
	op := operation{Name: "Repository", Query: repositoryQuery, Variables: variables{Owner: repo.Owner, Name: repo.Name}}
	resp, err := c.graphQL(ctx, op, &data)
	if err != nil {
		return Repository{}, fmt.Errorf("look up %s: %w", repo, err)
	}
	r := data.Repository
	if r == nil {
		return Repository{}, c.missingRepository(repo, resp)
	}
	return Repository{
		ID: r.DatabaseID, Repo: renamed(repo, r.NameWithOwner),
		Archived: r.IsArchived, Permission: r.ViewerPermission, ServerTime: resp.time,
	}, nil
}

// missingRepository explains a response whose repository is null.
func (c *Client) missingRepository(repo triage.Repo, resp *response) error {
	for _, e := range resp.Errors {
		if e.Type == typeForbidden {
			return c.denied(e.Message)
		}
	}
	return repoNotFound(repo)
}

func repoNotFound(repo triage.Repo) error {
	return fmt.Errorf("%w: %s does not exist, or this login cannot see it; check the name and `gh auth status`", ErrRepoNotFound, repo)
}

func renamed(repo triage.Repo, nameWithOwner string) triage.Repo {
	if owner, name, ok := strings.Cut(nameWithOwner, "/"); ok {
		repo.Owner, repo.Name = owner, name
	}
	return repo
}

func (c *Client) repoURL(repo triage.Repo) string {
	return c.restURL + "repos/" + url.PathEscape(repo.Owner) + "/" + url.PathEscape(repo.Name)
}
