package db

import (
	"context"
	"errors"
	"fmt"

	"dupcanon/triage"
)

// Items holds a repository's issues, pull requests and chunks. None is ever deleted.
type Items struct{ family }

// headColumns are those of headFields and headValues.
const headColumns = `node_id, url, title, state, state_reason, duplicate_of, locked,
	author_login, author_is_bot, author_association, assignees, assignees_known, labels, comment_count,
	created_at_gh, updated_at_gh, closed_at_gh, review_comment_count, draft, base_branch, head_commit,
	content_hash, content_version`

func headFields(it *triage.Item) []any {
	return []any{
		&it.NodeID, &it.URL, &it.Title, (*string)(&it.State), (*string)(&it.StateReason), &it.DuplicateOf, &it.Locked,
		&it.Author, &it.AuthorIsBot, (*string)(&it.Association), &it.Assignees, &it.AssigneesKnown, &it.Labels, &it.Comments,
		&it.CreatedAt, &it.UpdatedAt, &it.ClosedAt, &it.ReviewComments, &it.Draft, &it.BaseBranch, &it.HeadCommit,
		&it.ContentHash, &it.ContentVersion,
	}
}

func headValues(it *triage.Item) []any {
	return []any{
		it.NodeID, it.URL, it.Title, it.State, it.StateReason, it.DuplicateOf, it.Locked,
		it.Author, it.AuthorIsBot, it.Association, it.Assignees, it.AssigneesKnown, it.Labels, it.Comments,
		it.CreatedAt, it.UpdatedAt, it.ClosedAt, it.ReviewComments, it.Draft, it.BaseBranch, it.HeadCommit,
		it.ContentHash, it.ContentVersion,
	}
}

// Heads returns the items of a type without Body and Files.
func (t Items) Heads(ctx context.Context, typ triage.ItemType) ([]triage.Item, error) {
	items, err := collect(ctx, t.reader(), `SELECT number, `+headColumns+` FROM dupcanon.items WHERE `+ofType+` ORDER BY number`,
		[]any{t.id, typ}, func(it *triage.Item) []any {
			it.Type = typ
			return append([]any{&it.Number}, headFields(it)...)
		})
	if err != nil {
		return nil, err
	}
	return t.withPassages(ctx, items, nil)
}

// List returns the items of a type, whole.
func (t Items) List(ctx context.Context, typ triage.ItemType) ([]triage.Item, error) {
	items, err := t.whole(ctx, t.reader(), typ, "TRUE")
	if err != nil {
		return nil, err
	}
	return t.withPassages(ctx, items, nil)
}

// Get returns the named items, whole, leaving out those that it lacks.
func (t Items) Get(ctx context.Context, typ triage.ItemType, numbers ...int) ([]triage.Item, error) {
	items, err := t.whole(ctx, t.reader(), typ, among("number", numbers))
	if err != nil {
		return nil, err
	}
	return t.withPassages(ctx, items, numbers)
}

// EachBody calls visit with each body of a type, in order of number. It keeps none.
func (t Items) EachBody(ctx context.Context, typ triage.ItemType, visit func(number int, body string)) error {
	var (
		number int
		body   string
	)
	return t.reader().each(ctx, `SELECT number, body FROM dupcanon.item_bodies WHERE `+ofType+` ORDER BY number`,
		[]any{t.id, typ}, []any{&number, &body}, func() { visit(number, body) })
}

func (t Items) whole(ctx context.Context, c conn, typ triage.ItemType, condition string) ([]triage.Item, error) {
	return collect(ctx, c, `SELECT number, files, body, `+headColumns+`
		FROM dupcanon.items JOIN dupcanon.item_bodies USING (repo_id, type, number)
		WHERE `+ofType+` AND `+condition+` ORDER BY number`,
		[]any{t.id, typ}, func(it *triage.Item) []any {
			it.Type = typ
			return append([]any{&it.Number, &it.Files, &it.Body}, headFields(it)...)
		})
}

// TypeOf says whether a number is an issue's or a pull request's, or returns
// ErrNotFound.
func (t Items) TypeOf(ctx context.Context, number int) (triage.ItemType, error) {
	var typ triage.ItemType
	err := t.reader().one(ctx, `SELECT type FROM dupcanon.items WHERE repo_id = $1 AND type IN ($2, $3) AND number = $4
		ORDER BY state = $5, type LIMIT 1`, []any{t.id, triage.Issue, triage.PullRequest, number, triage.StateGone}, &typ)
	if errors.Is(err, ErrNotFound) {
		return "", fmt.Errorf("#%d was %w in the database: check the number, or sync", number, ErrNotFound)
	}
	return typ, err
}

// ItemCounts counts items by state. Closed includes merged.
type ItemCounts struct{ Open, Closed, Gone int }

// Counts counts the items of a type.
func (t Items) Counts(ctx context.Context, typ triage.ItemType) (ItemCounts, error) {
	var n ItemCounts
	err := t.reader().one(ctx, `SELECT count(*) FILTER (WHERE state = $3), count(*) FILTER (WHERE state NOT IN ($3, $4)),
		count(*) FILTER (WHERE state = $4) FROM dupcanon.items WHERE `+ofType,
		[]any{t.id, typ, triage.StateOpen, triage.StateGone}, &n.Open, &n.Closed, &n.Gone)
	return n, err
}
