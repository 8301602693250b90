package ingest_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"dupcanon/db"
	"dupcanon/db/dbtest"
	"dupcanon/pipeline"
	"dupcanon/pipeline/ingest"
	"dupcanon/pipeline/ingest/internal/itemfile"
	"dupcanon/pipeline/internal/pipelinetest"
	"dupcanon/triage"
)

// importer imports text into acme/widgets.
type importer struct {
	*testing.T
	env *pipeline.Env
}

func withImporter(t *testing.T, test func(importer)) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		env := pipelinetest.Env(store, t.TempDir())
		env.Command, env.Now = "import", func() time.Time { return time.Date(2026, 4, 1, 0, 0, 0, 0, time.UTC) }
		test(importer{t, env})
	})
}

// run imports each text as a file named by its place, from 1.json.
func (im importer) run(types []triage.ItemType, texts ...string) (summary string, err error) {
	opts := ingest.ImportOptions{Types: types}
	dir := im.TempDir()
	for i, text := range texts {
		opts.Files = append(opts.Files, filepath.Join(dir, fmt.Sprintf("%d.json", i+1)))
		im.check(os.WriteFile(opts.Files[i], []byte(text), 0o600))
	}
	reports, err := ingest.Import(im.Context(), im.env, opts)
	for _, r := range reports {
		summary += fmt.Sprintf("[%s %s: %s]", r.Scope.Type, r.Status, r.Counts)
	}
	return summary, err
}

func (im importer) expect(want string, types []triage.ItemType, texts ...string) {
	im.Helper()
	if got, err := im.run(types, texts...); err != nil || got != want {
		im.Fatalf("got %s, %v; want %s", got, err, want)
	}
}

func (im importer) check(err error) {
	im.Helper()
	if err != nil {
		im.Fatal(err)
	}
}

func (im importer) repo() *db.Repo {
	im.Helper()
	repo, err := im.env.Stored(im.Context())
	im.check(err)
	return repo
}

func (im importer) items(t triage.ItemType) []triage.Item {
	im.Helper()
	items, err := im.repo().Items.List(im.Context(), t)
	im.check(err)
	return items
}

func importLine(number, day int, body, more string) string {
	return fmt.Sprintf(`{"number":%d,"title":"t","body":%q,"state":"open","updated_at":"2026-03-%02dT00:00:00Z"%s}`+"\n", number, body, day, more)
}

func TestImportKeepsTheLatestVersion(t *testing.T) {
	withImporter(t, func(im importer) {
		im.expect("[issue done: 1 added, 1 imported][pr done: 1 added, 1 imported]", nil,
			importLine(1, 5, "second", "")+ghPullJSON, importLine(1, 4, "first", ""))
		im.expect("[issue done: 1 imported]", nil, importLine(1, 5, "second", ""))
		im.expect("[issue done: 1 skipped (1 older than stored)]", nil, importLine(1, 4, "first", ""))
		if it := im.items(triage.Issue)[0]; it.Body != "second" || it.ContentVersion != 1 {
			im.Errorf("stored %+v", it)
		}
		im.expect("[issue done: 1 edited, 1 imported]", nil, importLine(1, 6, "third", ""))
	})
}

func TestImportJoinsTwoListingsOfOnePullRequest(t *testing.T) {
	withImporter(t, func(im importer) {
		im.expect("[pr done: 1 added, 1 imported]", nil,
			importLine(2, 1, "", `,"pull_request":{},"comments":3`), importLine(2, 1, "", `,"base":{"ref":"v2"}`))
		if it := im.items(triage.PullRequest)[0]; it.Comments != 3 || it.BaseBranch != "v2" {
			im.Errorf("stored %+v", it)
		}
	})
}

func TestImportOrderMakesNoDifference(t *testing.T) {
	line := rapid.Custom(func(t *rapid.T) string {
		return importLine(rapid.IntRange(1, 2).Draw(t, "number"), rapid.IntRange(1, 2).Draw(t, "day"),
			rapid.SampledFrom([]string{"a", "b"}).Draw(t, "body"),
			rapid.SampledFrom([]string{"", `,"state":"closed"`, `,"assignees":["x"]`, `,"assignees":["y"]`, `,"user":"u"`}).Draw(t, "more"))
	})
	rapid.Check(t, func(t *rapid.T) {
		latest := func(lines []string) (items []triage.Item) {
			entries, err := itemfile.Read("f", strings.NewReader(strings.Join(lines, "")), itemfile.DefaultLimits())
			if err == nil {
				entries, err = itemfile.Latest(entries)
			}
			if err != nil {
				t.Fatal(err)
			}
			for _, e := range entries {
				items = append(items, e.Item)
			}
			return items
		}
		lines := rapid.SliceOfN(line, 1, 8).Draw(t, "lines")
		if diff := cmp.Diff(latest(lines), latest(rapid.Permutation(lines).Draw(t, "shuffled"))); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestImportOfBadInputChangesNothing(t *testing.T) {
	withImporter(t, func(im importer) {
		for second, want := range map[string]string{
			"\n{": "2.json, line 2: the record is cut short",
			importLine(2, 1, "", `,"url":"https://github.com/acme/gadgets/issues/2"`):           `#2 belongs to "acme/gadgets" by its URL, not to "acme/widgets"`,
			importLine(2, 1, "", `,"url":"https://api.github.com/repos/acme/gadgets/issues/2"`): `"acme/gadgets"`,
			importLine(1, 1, "", `,"isDraft":false`):                                            "cannot be both",
		} {
			if _, err := im.run(nil, importLine(1, 1, "", ""), second); err == nil || !strings.Contains(err.Error(), want) {
				im.Errorf("got %v, want %s", err, want)
			}
		}
		im.expect("[ done: ]", nil, "[]")
		if _, err := im.run([]triage.ItemType{triage.Issue}, ghPullJSON); err == nil || !strings.Contains(err.Error(), "only pull requests") {
			im.Errorf("with the wrong type: %v", err)
		}
		if _, err := ingest.Import(im.Context(), im.env, ingest.ImportOptions{Files: []string{"absent.json"}}); !errors.Is(err, os.ErrNotExist) {
			im.Errorf("with no such file: %v", err)
		}
		ctx, cancel := context.WithCancel(im.Context())
		cancel()
		if _, err := ingest.Import(ctx, im.env, ingest.ImportOptions{Files: []string{"-"}, Stdin: strings.NewReader(ghPullJSON)}); !errors.Is(err, context.Canceled) {
			im.Errorf("when cancelled: %v", err)
		}
		if _, err := im.env.Stored(im.Context()); !errors.Is(err, db.ErrUnknownRepo) {
			im.Errorf("the repository was added: %v", err)
		}
	})
}

func TestImportTypes(t *testing.T) {
	withImporter(t, func(im importer) {
		im.expect("[pr done: 2 added, 2 imported]", []triage.ItemType{triage.PullRequest}, ghIssueJSON+ghPullJSON+importLine(3, 1, "", ""))
		_, err := im.run(nil, ghIssueJSON+importLine(3, 2, "", ""))
		if err == nil || !strings.Contains(err.Error(), "#3 has the type issue here but pr in the database") {
			im.Errorf("got %v", err)
		}
		if issues := im.items(triage.Issue); len(issues) > 0 {
			im.Errorf("stored %+v", issues)
		}
	})
}

func TestImportAdmitsOtherSpellingsAndTrackers(t *testing.T) {
	withImporter(t, func(im importer) {
		im.expect("[issue done: 2 added, 2 imported]", nil,
			importLine(1, 1, "", `,"url":"https://GitHub.com/ACME/Widgets/issues/1"`),
			importLine(2, 1, "", `,"url":"https://tracker.example/old/name/issues/2"`))

		im.env.Repo.Name = "renamed"
		former, err := im.env.Store.Repo(im.Context(), triage.Repo{Host: "github.com", Owner: "acme", Name: "widgets"})
		im.check(err)
		im.check(former.Identify(im.Context(), 7, im.env.Repo))
		im.expect("[issue done: 1 added, 1 imported]", nil, importLine(3, 1, "", `,"url":"https://github.com/acme/widgets/issues/3"`))
	})
}

func TestImportNoticesAReopenedClose(t *testing.T) {
	withImporter(t, func(im importer) {
		ctx, now := im.Context(), im.env.Now()
		_, err := ingest.Import(ctx, im.env, ingest.ImportOptions{
			Files: []string{"-"}, Stdin: strings.NewReader(importLine(1, 1, "", "") + importLine(2, 3, "", `,"state":"closed"`)),
		})
		im.check(err)
		repo, row := im.repo(), triage.Row{Number: 2, Canonical: 1, Action: triage.RowClose, Review: triage.Unreviewed}
		im.check(repo.CloseRuns.Add(ctx, triage.CloseRun{ID: "r1", Hash: "h", CreatedAt: now, Plan: triage.Plan{
			Repo: im.env.Repo, Scope: triage.Scope{Type: triage.Issue, Source: triage.SourceRaw}, Rows: []triage.Row{row},
		}}))
		im.check(repo.Closures.Record(ctx, triage.Closure{RunID: "r1", Type: triage.Issue, Pair: row.Pair(), Outcome: triage.OutcomeClosed, At: now}, nil))

		// A file from before the close says nothing about it.
		for _, c := range []struct{ day, rejects int }{{2, 0}, {4, 1}} {
			_, err := im.run(nil, importLine(2, c.day, "", ""))
			im.check(err)
			if log, err := repo.Decisions.Since(ctx, triage.Issue, 0); err != nil || len(log) != c.rejects {
				im.Errorf("open on day %d: decisions %+v, %v", c.day, log, err)
			}
		}
	})
}
