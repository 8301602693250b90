package ghclient

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"time"

	"dupcanon/triage"
)

// Live is the present state of some items. Each number asked for is in exactly
// one of its fields.
type Live struct {
	Found map[int]triage.Item
	// Gone were deleted, transferred or converted, or never existed.
	Gone []int
	// Withheld may well exist, but GitHub would not show them.
	Withheld []int
}

// Items rereads issues and pull requests by number, in batches. They come with
// their ContentHash, and pull requests with their Files.
func (c *Client) Items(ctx context.Context, repo triage.Repo, numbers ...int) (Live, error) {
	live := Live{Found: make(map[int]triage.Item, len(numbers))}
	var pending []int
	for _, n := range slices.Compact(slices.Sorted(slices.Values(numbers))) {
		// A number outside GraphQL's Int would fail its whole batch.
		if n <= 0 || n > math.MaxInt32 {
			live.Gone = append(live.Gone, n)
		} else {
			pending = append(pending, n)
		}
	}
	for len(pending) > 0 {
		read, err := c.readBatch(ctx, repo, pending, &live)
		if err != nil {
			return Live{}, fmt.Errorf("reread items of %s: %w", repo, err)
		}
		pending = pending[read:]
	}
	return live, nil
}

// readBatch reads the first few of numbers into live, and returns how many.
func (c *Client) readBatch(ctx context.Context, repo triage.Repo, numbers []int, live *Live) (int, error) {
	var data struct{ Repository map[string]json.RawMessage }
	resp, err := c.fitted(ctx, &data, func(size int, duplicateFields bool) operation {
		numbers = numbers[:min(size, len(numbers))]
		return operation{Name: "Items", Query: itemsQuery(numbers, duplicateFields), Variables: variables{Owner: repo.Owner, Name: repo.Name}}
	})
	if err != nil {
		return 0, err
	}
	if data.Repository == nil {
		return 0, c.missingRepository(repo, resp)
	}
	var name string
	if err := json.Unmarshal(data.Repository["nameWithOwner"], &name); err != nil {
		return 0, fmt.Errorf("read GitHub's answer: %w", err)
	}
	for _, n := range numbers {
		var node *itemNode
		if err := json.Unmarshal(data.Repository[itemAlias(n)], &node); err != nil {
			return 0, fmt.Errorf("read GitHub's answer on #%d: %w", n, err)
		}
		it, ok := node.item(name)
		switch {
		case node == nil && resp.errorAt("repository", itemAlias(n)).Type == typeNotFound:
			live.Gone = append(live.Gone, n)
		case !ok || node.Repository == nil:
			live.Withheld = append(live.Withheld, n)
		case it.Number != n || !node.Repository.is(name):
			live.Gone = append(live.Gone, n) // the server followed a transfer
		default:
			live.Found[n] = it
		}
	}
	return len(numbers), nil
}

// Comment is one comment in an item's conversation.
type Comment struct {
	Author    string // empty when unknown
	ByViewer  bool   // written with this client's login
	Body      string
	URL       string
	CreatedAt time.Time
}

type commentNode struct {
	Author          *actor
	ViewerDidAuthor bool
	Body            string
	URL             string
	CreatedAt       time.Time
}

// Comments returns an item's comments from since on, oldest first. GitHub keeps
// whole seconds, so those of the same second as since are included. A partial
// list is never returned.
func (c *Client) Comments(ctx context.Context, repo triage.Repo, number int, since time.Time) ([]Comment, error) {
	since = since.Truncate(time.Second)
	var comments []Comment
	for before, more := "", true; more; {
		page, err := c.commentPage(ctx, repo, number, before)
		if err != nil {
			return nil, fmt.Errorf("read the comments on #%d: %w", number, err)
		}
		before, more = page.PageInfo.StartCursor, page.PageInfo.HasPreviousPage
		for _, n := range slices.Backward(page.Nodes) {
			if n.CreatedAt.Before(since) {
				more = false
				continue
			}
			comments = append(comments, Comment{
				Author: n.Author.login(), ByViewer: n.ViewerDidAuthor, Body: n.Body, URL: n.URL, CreatedAt: n.CreatedAt,
			})
		}
	}
	slices.Reverse(comments)
	return comments, nil
}

func (c *Client) commentPage(ctx context.Context, repo triage.Repo, number int, before string) (*connection[commentNode], error) {
	var data struct {
		Repository *struct {
			IssueOrPullRequest *struct{ Comments *connection[commentNode] }
		}
	}
	vars := variables{Owner: repo.Owner, Name: repo.Name, Number: number, Before: before}
	resp, err := c.graphQL(ctx, operation{Name: "Comments", Query: commentsQuery, Variables: vars}, &data)
	if err != nil {
		return nil, err
	}
	if data.Repository == nil {
		return nil, c.missingRepository(repo, resp)
	}
	item := data.Repository.IssueOrPullRequest
	if resp.errorAt("repository", "issueOrPullRequest").Type == typeNotFound {
		return nil, ErrItemGone
	}
	if item == nil || item.Comments == nil || item.Comments.Nodes == nil || slices.Contains(item.Comments.Nodes, nil) {
		return nil, fmt.Errorf("%w: GitHub withheld some of them", ErrRefused)
	}
	if info := item.Comments.PageInfo; info.HasPreviousPage && (info.StartCursor == "" || info.StartCursor == before) {
		return nil, fmt.Errorf("%w properly: its listing does not advance; run the command again", ErrUnavailable)
	}
	return item.Comments, nil
}
