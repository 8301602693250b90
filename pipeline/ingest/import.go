package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"dupcanon/db"
	"dupcanon/pipeline"
	"dupcanon/pipeline/ingest/internal/itemfile"
	"dupcanon/triage"
)

// ImportOptions say what to import.
type ImportOptions struct {
	// Files are in any form that ReadItems reads. The name "-" stands for Stdin.
	Files []string
	Stdin io.Reader
	// Types are the types to keep; none means both. If there is just one, it is
	// also the type of each item that does not show its own.
	Types []triage.ItemType
}

const importedItems pipeline.Counter = "imported"

// Import stores the items of some files in env's repository, which it adds if
// need be, and returns a report for each type that the files hold, or one
// without a type if they hold nothing. It reads and checks every file first, so
// bad input changes nothing. Of several versions of an item, the stored one
// included, the latest stays.
func Import(ctx context.Context, env *pipeline.Env, opts ImportOptions) ([]pipeline.Report, error) {
	started := env.Now()
	entries, err := readImport(ctx, opts)
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		// An empty list is what gh prints when nothing has changed.
		return []pipeline.Report{{Stage: pipeline.StageImport, Status: pipeline.StatusDone, Counts: pipeline.Counts{}, Started: started}}, nil
	}
	if err := checkImportOrigin(ctx, env, entries); err != nil {
		return nil, err
	}
	if entries, err = itemfile.Latest(entries); err != nil {
		return nil, err
	}
	types := slices.DeleteFunc(triage.GitHubTypes(), func(t triage.ItemType) bool {
		return len(opts.Types) > 0 && !slices.Contains(opts.Types, t) ||
			!slices.ContainsFunc(entries, func(e itemfile.Entry) bool { return e.Item.Type == t })
	})
	if len(types) == 0 {
		return nil, fmt.Errorf("there is nothing to import: the input holds only %s; leave out --type", entries[0].Item.Type.Plural())
	}
	entries = slices.DeleteFunc(entries, func(e itemfile.Entry) bool { return !slices.Contains(types, e.Item.Type) })

	// A repository that this adds has no items for the check below to refuse.
	repo, err := env.Store.AddRepo(ctx, env.Repo, started)
	if err != nil {
		return nil, err
	}
	stored, err := headsByNumber(ctx, repo)
	if err != nil {
		return nil, err
	}
	if err := checkImportTypes(entries, stored); err != nil {
		return nil, err
	}
	return storeImport(ctx, env, repo, types, entries, stored)
}

func readImport(ctx context.Context, opts ImportOptions) ([]itemfile.Entry, error) {
	if len(opts.Files) == 0 {
		return nil, errors.New("there is nothing to import: name a file, or - for standard input")
	}
	var entries []itemfile.Entry
	for _, name := range opts.Files {
		read, err := readImportFile(ctx, name, opts.Stdin)
		if err != nil {
			return nil, err
		}
		entries = append(entries, read...)
	}
	if len(opts.Types) == 1 {
		for i := range entries {
			if !entries[i].Typed {
				entries[i].Item.Type = opts.Types[0]
			}
		}
	}
	return entries, nil
}

func readImportFile(ctx context.Context, name string, stdin io.Reader) ([]itemfile.Entry, error) {
	if name == "-" && stdin != nil {
		return itemfile.Read("standard input", cancellableReader{ctx, stdin}, itemfile.DefaultLimits())
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("cannot import: %w", err)
	}
	defer func() { _ = file.Close() }()
	return itemfile.Read(name, cancellableReader{ctx, file}, itemfile.DefaultLimits())
}

// cancellableReader lets an interrupt end a long read.
type cancellableReader struct {
	ctx context.Context
	r   io.Reader
}

func (c cancellableReader) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.r.Read(p)
}

// storeImport saves all types at once, so that a failure leaves none half done.
func storeImport(ctx context.Context, env *pipeline.Env, repo *db.Repo, types []triage.ItemType,
	entries []itemfile.Entry, stored map[int]*triage.Item,
) ([]pipeline.Report, error) {
	items := make([]triage.Item, len(entries))
	numbers := make(map[triage.ItemType][]int)
	for i, e := range entries {
		items[i] = e.Item
		numbers[e.Item.Type] = append(numbers[e.Item.Type], e.Item.Number)
	}
	tasks := make([]*pipeline.Task, len(types))
	for i, t := range types {
		tasks[i] = env.Begin(repo, pipeline.StageImport, triage.Scope{Type: t, Source: triage.SourceRaw}, "")
		tasks[i].Expect(len(numbers[t]))
	}

	_, err := repo.Items.Save(ctx, items, env.Now())
	if err == nil {
		_, err = repo.Closures.RecordReopens(ctx, env.Now())
	}

	reports := make([]pipeline.Report, len(types))
	var firstErr error
	for i, t := range types {
		taskErr := err
		if err == nil {
			taskErr = tasks[i].Advance(ctx, numbers[t], countImport(items, t, stored))
		}
		if reports[i], taskErr = tasks[i].End(ctx, taskErr); firstErr == nil {
			firstErr = taskErr
		}
	}
	return reports, firstErr
}

// countImport says what saving does to the items of one type.
func countImport(items []triage.Item, t triage.ItemType, stored map[int]*triage.Item) pipeline.Result {
	var result pipeline.Result
	for _, it := range items {
		if it.Type != t {
			continue
		}
		switch old := stored[it.Number]; {
		case old == nil || old.Type != t:
			result.Count(pipeline.Added, 1)
		case !it.UpdatedAt.IsZero() && it.UpdatedAt.Before(old.UpdatedAt):
			result.Skip("older_than_stored", 1)
			continue
		case triage.ContentHash(t, it.Title, it.Body) != old.ContentHash:
			result.Count(pipeline.Edited, 1)
		}
		result.Count(importedItems, 1)
	}
	return result
}
