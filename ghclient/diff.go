package ghclient

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"dupcanon/triage"
	"dupcanon/triage/intent"
)

// maxDiffPages reads 300 files, of which an extractor is shown 40.
const maxDiffPages = 3

// Diff reads what a pull request changes. If there is no such pull request, or
// no such repository, the error is ErrItemGone.
func (c *Client) Diff(ctx context.Context, repo triage.Repo, number int) (*intent.Diff, error) {
	diff := &intent.Diff{}
	for page := 1; page <= maxDiffPages; page++ {
		var files []struct {
			Filename, Status, SHA, Patch string
			PreviousFilename             string `json:"previous_filename"`
		}
		resp, err := c.get(ctx, "Diff", fmt.Sprintf("%s/pulls/%d/files?per_page=100&page=%d", c.repoURL(repo), number, page), &files)
		if errors.Is(err, errNotFound) {
			err = ErrItemGone
		}
		if err != nil {
			return nil, fmt.Errorf("read the diff of #%d: %w", number, err)
		}
		for _, f := range files {
			diff.Files = append(diff.Files, intent.FileChange{Path: f.Filename, OldPath: f.PreviousFilename, Status: f.Status, Blob: f.SHA, Patch: f.Patch})
		}
		if diff.Partial = nextLink.MatchString(resp.header.Get("Link")); !diff.Partial {
			break
		}
	}
	return diff, nil
}

// File reads a file as it is in a commit. It returns "" for one that is missing,
// is no plain file, or is above the megabyte that GitHub serves this way.
func (c *Client) File(ctx context.Context, repo triage.Repo, commit, path string) (string, error) {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if segment == "." || segment == ".." {
			return "", nil
		}
		segments[i] = url.PathEscape(segment)
	}
	var file struct{ Content []byte } // in base64
	_, err := c.get(ctx, "File", c.repoURL(repo)+"/contents/"+strings.Join(segments, "/")+"?ref="+url.QueryEscape(commit), &file)
	if err != nil && !errors.Is(err, errNotFound) {
		return "", fmt.Errorf("read a changed file: %w", err)
	}
	return string(file.Content), nil
}
