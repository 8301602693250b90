package ghclient

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"dupcanon/triage"
)

const maxCommentRunes = 65535

// Comment posts a comment on an item and returns the comment's URL. Like every
// write, it needs an item read from GitHub, which has a NodeID.
func (c *Client) Comment(ctx context.Context, item triage.Item, body string) (string, error) {
	failed := func(err error) (string, error) { return "", fmt.Errorf("comment on #%d: %w", item.Number, err) }
	if strings.TrimSpace(body) == "" || utf8.RuneCountInString(body) > maxCommentRunes {
		return failed(fmt.Errorf("%w: a comment takes 1 to %d characters", ErrRefused, maxCommentRunes))
	}
	var data struct {
		AddComment struct {
			CommentEdge struct{ Node *struct{ URL string } }
		}
	}
	if err := c.mutate(ctx, "Comment", commentMutation, variables{ID: item.NodeID, Body: body}, &data); err != nil {
		return failed(err)
	}
	node := data.AddComment.CommentEdge.Node
	if node == nil {
		return failed(fmt.Errorf("%w: its answer holds no comment", ErrUncertain))
	}
	return node.URL, nil
}

// CloseIssueAsDuplicate closes an issue with GitHub's duplicate reason and a
// link to canonical. An Enterprise Server that has neither closes it as not
// planned.
func (c *Client) CloseIssueAsDuplicate(ctx context.Context, issue, canonical triage.Item) error {
	if err := c.closeIssue(ctx, issue, canonical); err != nil {
		return fmt.Errorf("close #%d as a duplicate of #%d: %w", issue.Number, canonical.Number, err)
	}
	return nil
}

func (c *Client) closeIssue(ctx context.Context, issue, canonical triage.Item) error {
	switch {
	case issue.Type != triage.Issue || canonical.Type != triage.Issue:
		return fmt.Errorf("%w: both must be issues", ErrRefused)
	case canonical.NodeID == "":
		return errNoNodeID
	case issue.NodeID == canonical.NodeID:
		return fmt.Errorf("%w: an issue is no duplicate of itself", ErrRefused)
	}
	if !c.noDuplicateFields.Load() {
		want := itemState{State: "CLOSED", StateReason: "DUPLICATE", DuplicateOf: numberRef{canonical.Number}}
		err := c.setState(ctx, "CloseDuplicate", closeDuplicateMutation, variables{ID: issue.NodeID, Canonical: canonical.NodeID}, want)
		if !errors.Is(err, errNoDuplicateFields) {
			return err
		}
		c.noDuplicateFields.Store(true)
	}
	want := itemState{State: "CLOSED", StateReason: "NOT_PLANNED"}
	return c.setState(ctx, "CloseNotPlanned", closeNotPlannedMutation, variables{ID: issue.NodeID}, want)
}

// ClosePull closes a pull request without merging it.
func (c *Client) ClosePull(ctx context.Context, pull triage.Item) error {
	if err := c.setState(ctx, "ClosePull", closePullMutation, variables{ID: pull.NodeID}, itemState{State: "CLOSED"}); err != nil {
		return fmt.Errorf("close #%d: %w", pull.Number, err)
	}
	return nil
}

// Reopen reopens an issue or a pull request.
func (c *Client) Reopen(ctx context.Context, item triage.Item) error {
	name, mutation := "ReopenIssue", reopenIssueMutation
	if item.Type == triage.PullRequest {
		name, mutation = "ReopenPull", reopenPullMutation
	}
	if err := c.setState(ctx, name, mutation, variables{ID: item.NodeID}, itemState{State: "OPEN"}); err != nil {
		return fmt.Errorf("reopen #%d: %w", item.Number, err)
	}
	return nil
}

type numberRef struct{ Number int }

// itemState is what a mutation says of the item it was given.
type itemState struct {
	State       string
	StateReason string
	DuplicateOf numberRef
}

// contradicts allows for a null reason or link, which GitHub may give any time.
// The link outweighs the reason: servers from before October 2025 call a
// duplicate not planned.
func (s itemState) contradicts(want itemState) bool {
	switch {
	case s.State != want.State:
		return true
	case s.DuplicateOf.Number != 0:
		return s.DuplicateOf != want.DuplicateOf
	default:
		return s.StateReason != "" && s.StateReason != want.StateReason
	}
}

func (s itemState) String() string {
	words := s.State
	if s.StateReason != "" {
		words += " as " + strings.ReplaceAll(s.StateReason, "_", " ")
	}
	if s.DuplicateOf.Number != 0 {
		words += fmt.Sprintf(" of #%d", s.DuplicateOf.Number)
	}
	return strings.ToLower(words)
}

// setState runs a mutation and checks the state that it returns: GitHub may
// answer with success and change nothing.
func (c *Client) setState(ctx context.Context, name, mutation string, vars variables, want itemState) error {
	var data map[string]map[string]*itemState // the mutation's field, then "issue" or "pullRequest"
	if err := c.mutate(ctx, name, mutation, vars, &data); err != nil {
		return err
	}
	for _, payload := range data {
		for _, got := range payload {
			if got == nil {
				continue
			}
			if got.contradicts(want) {
				return fmt.Errorf("%w: it is %s", ErrUnexpectedState, got)
			}
			return nil
		}
	}
	return fmt.Errorf("%w: its answer holds no state", ErrUncertain)
}

var errNoNodeID = fmt.Errorf("%w: the item was not read from GitHub; sync first", ErrRefused)

func (c *Client) mutate(ctx context.Context, name, mutation string, vars variables, data any) error {
	if vars.ID == "" {
		return errNoNodeID
	}
	if err := c.writing.take(ctx); err != nil {
		return err
	}
	defer c.writing.release()
	_, err := c.graphQL(ctx, operation{Name: name, Query: mutation, Variables: vars, write: true}, data)
	return err
}
