package ingest

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"dupcanon/db"
	"dupcanon/pipeline"
	"dupcanon/pipeline/ingest/internal/itemfile"
	"dupcanon/triage"
)

// checkImportOrigin refuses the items of another repository on the same host:
// their numbers would stand for the wrong items when a plan is applied. Items
// from another host are let through, as converted from another tracker.
func checkImportOrigin(ctx context.Context, env *pipeline.Env, entries []itemfile.Entry) error {
	checked := map[string]bool{env.Repo.Key(): true}
	for i := range entries {
		e := &entries[i]
		if !strings.EqualFold(e.Repo.Host, env.Repo.Host) || checked[e.Repo.Key()] {
			continue
		}
		same, err := namesOneRepo(ctx, env.Store, e.Repo, env.Repo)
		if err != nil {
			return err
		}
		if !same {
			return fmt.Errorf("%s: #%d belongs to %.200q by its URL, not to %q, so nothing was imported; "+
				"correct --repo, or fetch the file again from the right repository", e.Place(), e.Item.Number, e.Repo, env.Repo)
		}
		checked[e.Repo.Key()] = true
	}
	return nil
}

// namesOneRepo reports whether the store knows both names for one repository,
// as it does once a sync has followed a rename.
func namesOneRepo(ctx context.Context, store *db.Store, a, b triage.Repo) (bool, error) {
	var current [2]string
	for i, name := range []triage.Repo{a, b} {
		repo, err := store.Repo(ctx, name)
		if errors.Is(err, db.ErrUnknownRepo) {
			return false, nil
		}
		if err != nil {
			return false, err
		}
		current[i] = repo.Name().Key()
	}
	return current[0] == current[1], nil
}

// headsByNumber returns the stored items of both types. Where a number is in
// both, the item that is gone gives way.
func headsByNumber(ctx context.Context, repo *db.Repo) (map[int]*triage.Item, error) {
	byNumber := make(map[int]*triage.Item)
	for _, t := range triage.GitHubTypes() {
		heads, err := repo.Items.Heads(ctx, t)
		if err != nil {
			return nil, err
		}
		for i := range heads {
			if it := &heads[i]; byNumber[it.Number] == nil || it.State != triage.StateGone {
				byNumber[it.Number] = it
			}
		}
	}
	return byNumber, nil
}

func checkImportTypes(entries []itemfile.Entry, stored map[int]*triage.Item) error {
	for i := range entries {
		e := &entries[i]
		if old := stored[e.Item.Number]; old != nil && old.Type != e.Item.Type && old.State != triage.StateGone {
			return e.TypeClash(old.Type, "the database")
		}
	}
	return nil
}
