package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"dupcanon/db"
	"dupcanon/pipeline"
	"dupcanon/pipeline/review"
	"dupcanon/triage"
)

// allTypes is the --type that means every one.
const allTypes triage.ItemType = "all"

// forChunks are the commands that take --type doc. The others are about GitHub.
var forChunks = []string{"", "review", "demo", "status", "embed", "candidates", "judge", "canonicalize", "decide", "export", "docs", "conflicts", "search"}

// commandName is the first word after the program's name, or empty.
func commandName(cmd *cobra.Command) string {
	if !cmd.HasParent() {
		return ""
	}
	for cmd.Parent().HasParent() {
		cmd = cmd.Parent()
	}
	return cmd.Name()
}

func takesChunks(cmd *cobra.Command) bool { return slices.Contains(forChunks, commandName(cmd)) }

// checkType keeps chunks away from what syncs, plans or closes.
func (a *app) checkType(cmd *cobra.Command, _ []string) error {
	switch {
	case a.itemType != triage.Chunk:
		return nil
	case !takesChunks(cmd):
		return fmt.Errorf("%s is for issues and pull requests; documents are loaded with `dupcanon docs ingest`, and never closed", commandName(cmd))
	case a.source != triage.SourceRaw:
		return errors.New("documents have no intent cards; leave out --source")
	default:
		return nil
	}
}

func (a *app) types() []triage.ItemType {
	if a.itemType == allTypes {
		return triage.GitHubTypes()
	}
	return []triage.ItemType{a.itemType}
}

// everyType is the types asked for, where the default takes in documents too.
func (a *app) everyType() []triage.ItemType {
	if a.itemType == allTypes {
		return triage.Types()
	}
	return a.types()
}

func (a *app) scopes() []triage.Scope {
	var scopes []triage.Scope
	for _, t := range a.types() {
		scopes = append(scopes, triage.Scope{Type: t, Source: a.source})
	}
	return scopes
}

// filledScopes are the scopes asked for, less those without items unless the
// type was named.
func (a *app) filledScopes(ctx context.Context, env *pipeline.Env) ([]triage.Scope, error) {
	repo, err := env.Stored(ctx)
	if err != nil {
		return nil, err
	}
	var filled []triage.Scope
	for _, scope := range a.scopes() {
		counts, err := repo.Items.Counts(ctx, scope.Type)
		if err != nil {
			return nil, err
		}
		if counts != (db.ItemCounts{}) || a.itemType != allTypes {
			filled = append(filled, scope)
		}
	}
	return filled, nil
}

// find returns the item that a number means. Chunks have numbers of their own, so
// one is meant only under --type doc.
func (a *app) find(ctx context.Context, env *pipeline.Env, number int) (*triage.Item, error) {
	if a.itemType == triage.Chunk {
		return review.FindChunk(ctx, env, number)
	}
	it, err := review.Find(ctx, env, number)
	if _, noChunk := review.FindChunk(ctx, env, number); err != nil && noChunk == nil {
		return nil, fmt.Errorf("%s has no issue or pull request #%d; for the chunk with that number, add --type doc", env.Repo, number)
	}
	return it, err
}
