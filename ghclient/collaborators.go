package ghclient

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"dupcanon/triage"
)

// maxCollaboratorPages allows 200,000 people, and ends a Link that loops.
const maxCollaboratorPages = 2000

var nextLink = regexp.MustCompile(`<([^>]+)>;\s*rel="next"`)

type collaborator struct {
	Login       string
	Permissions *struct{ Push, Maintain, Admin bool }
}

// Collaborators returns the people who can push to the repository, maintain it
// or administer it. Listing them takes write access: without it the error is
// ErrForbidden or ErrRepoNotFound. A partial list is never returned.
func (c *Client) Collaborators(ctx context.Context, repo triage.Repo) (triage.Maintainers, error) {
	found := triage.Maintainers{Origin: triage.FromCollaborators}
	url := c.repoURL(repo) + "/collaborators?affiliation=all&per_page=100"
	for range maxCollaboratorPages {
		var people []collaborator
		resp, err := c.get(ctx, "Collaborators", url, &people)
		if errors.Is(err, errNotFound) {
			err = repoNotFound(repo)
		}
		if err != nil {
			return triage.Maintainers{}, fmt.Errorf("list the collaborators of %s: %w", repo, err)
		}
		for _, p := range people {
			switch can := p.Permissions; {
			case can == nil:
				found.Uncertain = append(found.Uncertain, p.Login)
			case can.Push || can.Maintain || can.Admin:
				found.Logins = append(found.Logins, p.Login)
			}
		}
		next := nextLink.FindStringSubmatch(resp.header.Get("Link"))
		if next == nil {
			slices.Sort(found.Logins)
			slices.Sort(found.Uncertain)
			return found, nil
		}
		url = next[1]
	}
	return triage.Maintainers{}, fmt.Errorf("list the collaborators of %s: the list has not ended after %d pages", repo, maxCollaboratorPages)
}
