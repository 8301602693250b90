package docs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"dupcanon/db"
	"dupcanon/pipeline"
	"dupcanon/pipeline/review"
	"dupcanon/triage"
	"dupcanon/triage/chunk"
	"dupcanon/triage/judge"
	"dupcanon/triage/plan"
	"dupcanon/triage/retrieve"
	"dupcanon/triage/text"
)

// Scope is the one in which chunks are compared.
func Scope() triage.Scope { return triage.Scope{Type: triage.Chunk, Source: triage.SourceRaw} }

// Changes counts what an ingest did to the documents.
type Changes struct {
	Added     int `json:"added"`
	Changed   int `json:"changed"`
	Unchanged int `json:"unchanged"`
	Removed   int `json:"removed"`
	Skipped   int `json:"skipped"`
	Failed    int `json:"failed"`
}

// Store makes the collection hold what was read, and forgets the documents that
// are gone from those paths. The analysis stages then find the duplicates.
func Store(ctx context.Context, env *pipeline.Env, r *Reading) (Changes, error) {
	repo, err := env.Store.Repo(ctx, env.Repo)
	if errors.Is(err, db.ErrUnknownRepo) {
		// A mistyped path must not leave an empty collection behind.
		if err = r.check(triage.Collection{}); err == nil {
			repo, err = env.Store.AddRepo(ctx, env.Repo, env.Now())
		}
	}
	if err != nil {
		return Changes{}, err
	}
	var changes Changes
	err = repo.Documents.Update(ctx, env.Now(), func(old triage.Collection) (next triage.Collection, err error) {
		next, changes, err = r.apply(old, env.Now())
		return next, err
	})
	if err == nil {
		env.Log.Info("ingested", "repo", env.Repo.String(), "type", triage.Chunk, "stage", "docs", "counts", changes)
	}
	return changes, err
}

// check refuses paths that neither hold nor held a document.
func (r *Reading) check(old triage.Collection) error {
	held := func(root string) bool {
		for location := range old.Documents {
			if within(root, location) {
				return true
			}
		}
		return false
	}
	for _, path := range r.missing {
		if !held(locate(path)) {
			return fmt.Errorf("%s does not exist; check the path", path)
		}
	}
	hasText := func(f chunk.File) bool { return len(f.Chunks) > 0 }
	switch {
	case slices.ContainsFunc(r.Files, hasText) || len(r.Files) > 0 && len(old.Chunks) > 0 || slices.ContainsFunc(r.roots, held):
		return nil
	case len(r.Failures) > 0:
		return errors.Join(r.Failures...)
	case len(r.Files) > 0:
		return fmt.Errorf("there is no text in the %s; check the path", text.Count(len(r.Files), "document"))
	default:
		return fmt.Errorf("there is no document to ingest, among %s; documents end in .md, .markdown, .mdx or .txt", text.Count(r.Skipped, "file"))
	}
}

func (r *Reading) apply(old triage.Collection, now time.Time) (triage.Collection, Changes, error) {
	changes := Changes{Skipped: r.Skipped, Failed: len(r.Failures)}
	if err := r.check(old); err != nil {
		return old, changes, err
	}
	byPath := make(map[string]*triage.Document, len(old.Documents))
	for _, d := range old.Documents {
		byPath[d.Path] = d
	}
	var removed []string
	files := slices.Clone(r.Files)
	present := make(map[string]bool)
	for i := range files {
		f := &files[i]
		was := old.Documents[f.Location]
		if namesake := byPath[f.Path]; was == nil && namesake != nil {
			if isGone(namesake.Location) {
				// The checkout has moved, or is a teammate's.
				was, removed = namesake, append(removed, namesake.Location)
			} else {
				f.Path = filepath.ToSlash(f.Location)
			}
		}
		if f.Verified = now; was == nil {
			changes.Added++
			continue
		}
		present[was.Location] = true
		if f.Path = was.Path; !r.ranked {
			f.Primary = was.Primary
		}
		if was.Hash == f.Hash {
			changes.Unchanged++
		} else {
			changes.Changed++
		}
	}
	for location := range old.Documents {
		if !present[location] && slices.ContainsFunc(r.roots, func(root string) bool { return within(root, location) }) && isGone(location) {
			removed = append(removed, location)
			changes.Removed++
		}
	}
	return chunk.Collect(old, files, removed, now), changes, nil
}

func isGone(location string) bool {
	_, err := os.Lstat(location)
	return errors.Is(err, fs.ErrNotExist)
}

// Preview tells what Store and the local judge would make of a reading. It stores
// nothing and calls no model.
func Preview(ctx context.Context, env *pipeline.Env, r *Reading, k int) (*Library, Changes, error) {
	var old triage.Collection
	facts := triage.Facts{Scope: Scope(), Setup: triage.Setup{Thresholds: triage.DefaultThresholds()}}
	repo, err := env.Store.Repo(ctx, env.Repo)
	if err == nil {
		if old, err = repo.Documents.Get(ctx); err == nil {
			facts, err = repo.Facts(ctx, Scope())
		}
	}
	if err != nil && !errors.Is(err, db.ErrUnknownRepo) {
		return nil, Changes{}, err
	}
	next, changes, err := r.apply(old, env.Now())
	if err != nil {
		return nil, changes, err
	}

	var live []triage.Item
	var fresh []int
	for _, it := range next.Chunks {
		if it.IsOpen() {
			if live = append(live, it); !facts.Current(triage.Pair{Number: it.Number, Target: it.Number}, it.ContentHash, it.ContentHash) {
				fresh = append(fresh, it.Number)
			}
		}
	}
	facts.Items = live
	index := retrieve.NewIndex(live)
	for i, candidates := range index.Search(fresh, retrieve.Query{K: k}) {
		for _, v := range judge.Local(index, fresh[i], candidates) {
			if v.Relation != triage.Unrelated {
				v.Judge, v.ItemHash, v.TargetHash = judge.LocalJudge(), index.Item(v.Number).ContentHash, index.Item(v.Target).ContentHash
				facts.Verdicts = append(facts.Verdicts, v)
			}
		}
	}
	return newLibrary(plan.New(&facts)), changes, nil
}

// SetApart undoes the merge of identical text: one document's copy of a chunk
// becomes a chunk of its own, whose number it returns, and both are kept for good.
func SetApart(ctx context.Context, env *pipeline.Env, number int, path string, via triage.Via) (int, error) {
	repo, err := stored(ctx, env)
	if err != nil {
		return 0, err
	}
	var own int
	err = repo.Documents.Update(ctx, env.Now(), func(old triage.Collection) (next triage.Collection, err error) {
		location := locate(path)
		for _, d := range old.Documents {
			if d.Path == path {
				location = d.Location
			}
		}
		next, own, err = chunk.SetApart(old, number, location)
		return next, err
	})
	if err != nil {
		return 0, err
	}
	session, err := review.Open(ctx, env, review.Options{Scope: Scope()})
	if err != nil {
		return 0, err
	}
	facts := session.Board().Facts
	_, err = session.Decide(ctx, review.Request{
		Action: triage.Reject, Via: via, Choices: []review.Choice{{Item: facts.Item(own), Target: facts.Item(number)}},
	})
	return own, err
}
