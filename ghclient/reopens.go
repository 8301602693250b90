package ghclient

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"dupcanon/triage"
)

// LastReopened is when an item was last reopened, or zero if it never was. Only
// its timeline tells an item that was closed and reopened from one left open.
func (c *Client) LastReopened(ctx context.Context, repo triage.Repo, number int) (time.Time, error) {
	failed := func(err error) (time.Time, error) {
		return time.Time{}, fmt.Errorf("read the timeline of #%d: %w", number, err)
	}
	var data struct {
		Repository *struct {
			IssueOrPullRequest struct {
				OfIssue, OfPull *connection[struct{ CreatedAt time.Time }]
			}
		}
	}
	vars := variables{Owner: repo.Owner, Name: repo.Name, Number: number}
	resp, err := c.graphQL(ctx, operation{Name: "Reopens", Query: reopensQuery, Variables: vars}, &data)
	switch {
	case err != nil:
		return failed(err)
	case data.Repository == nil:
		return failed(c.missingRepository(repo, resp))
	case resp.errorAt("repository", "issueOrPullRequest").Type == typeNotFound:
		return failed(ErrItemGone)
	}
	item := data.Repository.IssueOrPullRequest
	switch events := cmp.Or(item.OfIssue, item.OfPull); {
	case events != nil && events.Nodes != nil && len(events.Nodes) == 0:
		return time.Time{}, nil
	case events == nil || events.Nodes == nil || events.Nodes[0] == nil:
		return failed(fmt.Errorf("%w: GitHub withheld it", ErrRefused))
	default:
		return events.Nodes[0].CreatedAt, nil
	}
}
