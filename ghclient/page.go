package ghclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"dupcanon/triage"
)

// PageRequest asks for one page of a listing.
type PageRequest struct {
	Type  triage.ItemType
	State triage.StateFilter // empty: any
	// Since keeps the items updated at or after it.
	Since time.Time
	// After is the Next of the page before. It holds only for the same Type,
	// State and Since.
	After string
	// Files asks for the changed paths of pull requests, which is slower.
	Files bool
}

// Page is a part of a listing. Items come oldest first, an order that edits
// during the scan do not disturb. The exception is pull requests with Since:
// GitHub cannot filter them, so they come latest update first, and one that is
// updated during the scan is left for the next.
type Page struct {
	Items []triage.Item
	// Withheld counts the entries that GitHub listed but would not show.
	Withheld int
	// Next is the cursor of the next page; empty on the last.
	Next string
	// Total is the length of the whole listing; 0 when unknown.
	Total      int
	ServerTime time.Time
}

// Page returns one page of a repository's issues or pull requests.
func (c *Client) Page(ctx context.Context, repo triage.Repo, req PageRequest) (Page, error) {
	if !req.Type.OnGitHub() {
		return Page{}, fmt.Errorf("GitHub has no items of type %q", req.Type)
	}
	type listing struct {
		Repository *struct {
			NameWithOwner        string
			Issues, PullRequests *connection[itemNode]
		}
	}
	var data listing
	resp, err := c.fitted(ctx, &data, func(size int, duplicateFields bool) operation {
		return req.operation(repo, size, duplicateFields)
	})
	failed := func(err error) (Page, error) {
		return Page{}, fmt.Errorf("list the %s of %s: %w", req.Type.Plural(), repo, err)
	}
	if err != nil {
		return failed(err)
	}
	if data.Repository == nil {
		return failed(c.missingRepository(repo, resp))
	}
	list := cmp.Or(data.Repository.Issues, data.Repository.PullRequests)
	if list == nil || list.Nodes == nil {
		return failed(c.denied("it withheld the list"))
	}

	page := Page{Total: list.TotalCount, ServerTime: resp.time}
	if list.PageInfo.HasNextPage {
		if page.Next = list.PageInfo.EndCursor; page.Next == "" || page.Next == req.After {
			return failed(fmt.Errorf("%w properly: its listing does not advance; run the command again", ErrUnavailable))
		}
	}
	if req.latestFirst() {
		page.Total = 0
	}
	for _, node := range list.Nodes {
		it, ok := node.item(data.Repository.NameWithOwner)
		if !ok {
			page.Withheld++
			continue
		}
		if req.latestFirst() && it.UpdatedAt.Before(req.Since.Truncate(time.Second)) {
			page.Next = ""
			break
		}
		page.Items = append(page.Items, it)
	}
	return page, nil
}

func (r PageRequest) latestFirst() bool { return r.Type == triage.PullRequest && !r.Since.IsZero() }

func (r PageRequest) operation(repo triage.Repo, size int, duplicateFields bool) operation {
	vars := variables{Owner: repo.Owner, Name: repo.Name, N: size, After: r.After}
	switch r.State {
	case triage.OnlyOpen:
		vars.States = []string{"OPEN"}
	case triage.OnlyClosed:
		vars.States = []string{"CLOSED"}
	}
	if r.Type == triage.Issue {
		vars.Since = r.Since.UTC().Truncate(time.Second)
		return operation{Name: "Issues", Query: issuesQuery + issueFragment(duplicateFields), Variables: vars}
	}
	if r.State == triage.OnlyClosed {
		vars.States = append(vars.States, "MERGED")
	}
	vars.Order = order{Field: "CREATED_AT", Direction: "ASC"}
	if r.latestFirst() {
		vars.Order = order{Field: "UPDATED_AT", Direction: "DESC"}
	}
	return operation{Name: "Pulls", Query: pullsQuery + pullFragment(r.Files), Variables: vars}
}

// fitted runs a query for many items, fitted to the server: for fewer items
// while it times out, and without the duplicate fields if it lacks them.
func (c *Client) fitted(ctx context.Context, data any, build func(size int, duplicateFields bool) operation) (*response, error) {
	c.mu.Lock()
	size := c.pages.size()
	c.mu.Unlock()
	for {
		duplicateFields := !c.noDuplicateFields.Load()
		op := build(size, duplicateFields)
		op.divisible = size > 1
		resp, err := c.graphQL(ctx, op, data)
		switch {
		case errors.Is(err, errTooHeavy):
			size /= 2
		case errors.Is(err, errNoDuplicateFields) && duplicateFields:
			c.noDuplicateFields.Store(true)
		default:
			if err == nil {
				c.mu.Lock()
				c.pages.worked(size)
				c.mu.Unlock()
			}
			return resp, err
		}
	}
}

const (
	fullPageSize = 50
	// Timeouts cost extra quota, so a larger page is tried only now and then.
	pagesBeforeGrowing = 5
)

// pageSizer remembers how many items the server manages at a time.
type pageSizer struct {
	current int
	streak  int
}

func (p *pageSizer) size() int { return cmp.Or(p.current, fullPageSize) }

func (p *pageSizer) worked(size int) {
	if size < p.size() {
		*p = pageSizer{current: size}
	} else if p.streak++; p.streak == pagesBeforeGrowing {
		*p = pageSizer{current: min(2*size, fullPageSize)}
	}
}
