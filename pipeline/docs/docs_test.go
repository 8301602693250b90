package docs_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"dupcanon/db"
	"dupcanon/db/dbtest"
	"dupcanon/llm"
	"dupcanon/llm/llmtest"
	"dupcanon/pipeline/docs"
	"dupcanon/pipeline/review"
	"dupcanon/triage"
	"dupcanon/triage/judge"
)

const (
	option  = "## `depth`\n\n* Default: 3\n* Type: Number\n\nHow far the crawler follows links from the first page.\n"
	retries = "Webhooks are retried with growing delays."
	emails  = "Failed deliveries are emailed to the owner."
)

func TestOneCopyAmongManyDiffers(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		f := newFixture(t, store)
		for i := range 20 {
			f.write(fmt.Sprintf("page%02d.md", i), option)
		}
		f.ingest()
		original := f.chunk("Default: 3")
		if f.write("page07.md", strings.Replace(option, "3", "5", 1)); f.ingest() != (docs.Changes{Changed: 1, Unchanged: 19}) {
			t.Error("one document changed")
		}
		conflicts := f.Board.Clusters.Rulings.Conflicts
		if len(conflicts) != 1 || f.exported("Default: 3") != 19 || f.exported("Default: 5") != 1 || len(f.Board.Queue) != 0 {
			t.Fatalf("the contradictions are %v, and the export %v", conflicts, f.Records())
		}
		if was, is := original.Passage.Origins[0], f.chunk("Default: 3").Passage.Origins[0]; !is.Ingested.Equal(was.Ingested) || !is.Verified.After(was.Verified) {
			t.Errorf("ingested at %v and verified at %v, after %v and %v", is.Ingested, is.Verified, was.Ingested, was.Verified)
		}
		if err := f.decide(triage.Accept, "Default: 5", "Default: 3"); err == nil || !strings.Contains(err.Error(), conflicts[0].ID) {
			t.Errorf("merging the two: %v", err)
		}

		_, err := f.session().Resolve(t.Context(), review.Resolve{Conflict: conflicts[0].ID, Ruling: triage.KeepOne, Kept: original.Number})
		f.check(err)
		if f.ingest(); f.exported("Default: 5") != 0 || f.exported("Default: 3") != 19 {
			t.Errorf("after keeping one, the export is %v", f.Records())
		}

		// With the one that was kept gone, the other is all that is known.
		for i := range 20 {
			if i != 7 {
				f.check(os.Remove(f.path(fmt.Sprintf("page%02d.md", i))))
			}
		}
		if changes := f.ingest(); changes.Removed != 19 || f.exported("Default: 5") != 1 || len(f.Records()) != 1 {
			t.Errorf("after %+v, the export is %v", changes, f.Records())
		}

		other := newFixture(t, dbtest.Open(t, dbtest.SQLite(t)))
		other.write("a.md", "Something else comes first here.\n\n"+strings.Replace(option, "3", "5", 1))
		other.write("b.md", option)
		if other.ingest(); other.Board.Clusters.Rulings.Conflicts[0].ID != conflicts[0].ID {
			t.Error("the same contradiction has another ID in another store")
		}
	})
}

func TestAClassIsRepairedWhenItsCanonicalGoes(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		f := newFixture(t, store)
		f.write("a.md", "# Retries\n\n"+retries)
		f.write("b.md", "# Mail\n\n"+emails)
		f.write("full.md", "# Hooks\n\nNote well. "+retries+" "+emails)
		if f.ingest(); len(f.Records()) != 3 || len(f.Board.Queue) != 2 {
			t.Fatalf("without a model nothing merges, but the export is %v and the queue %v", f.Records(), f.Board.Queue)
		}
		f.check(f.decide(triage.Accept, retries, "Note well"))
		f.check(f.decide(triage.Accept, emails, "Note well"))
		if r := f.Records(); len(r) != 1 || len(r[0].Origins) != 3 || !strings.HasPrefix(r[0].Text, "# Retries\n# Mail\n# Hooks\n") {
			t.Fatalf("the export is %v", r)
		}
		if closes := f.Board.Plan.Closes(); len(closes) > 0 {
			t.Errorf("the plan closes %v", closes)
		}

		f.check(os.Rename(f.path("full.md"), f.path("full.bak")))
		if f.ingest(); f.exported(retries) != 1 || f.exported(emails) != 1 {
			t.Errorf("without the canonical, the export is %v", f.Records())
		}
		f.check(os.Rename(f.path("full.bak"), f.path("moved.md")))
		if f.ingest(); f.exported("Note well") != 3 {
			t.Errorf("with it back, the export is %v", f.Records())
		}
	})
}

// useModel judges by relate, and embeds so that only texts with the word "roughly"
// are less similar than 0.95.
func (f *fixture) useModel(relate func(item, candidate string) triage.Relation) *llmtest.Server {
	server := llmtest.New(f, llmtest.Options{
		Embed: func(text string) []float32 {
			if strings.Contains(text, "roughly") {
				return []float32{1, 0.5}
			}
			return []float32{1, 0}
		},
		Generate: func(_, prompt string) string {
			var q judge.Question
			_ = json.Unmarshal([]byte(prompt), &q)
			var verdicts []string
			for _, c := range q.Candidates {
				verdicts = append(verdicts, fmt.Sprintf(`"%d":{"reason":"r","kind":"other","relation":%q,"confidence":0.98}`, c.Number, relate(q.Item.Body, c.Body)))
			}
			return `{"item_kind":"other","verdicts":{` + strings.Join(verdicts, ",") + `}}`
		},
	})
	var err error
	f.env.Generator, err = llm.NewGenerator(f.Context(), server.Config(llm.OpenAI))
	f.check(err)
	config := server.Config(llm.OpenAI)
	config.Dimensions = 2
	f.env.Embedder, err = llm.NewEmbedder(f.Context(), config)
	f.check(err)
	return server
}

func TestWhatAModelMaySettle(t *testing.T) {
	const old, reworded = "The limit is 100 requests per minute.", "You may make 100 calls in each minute."
	for _, c := range []struct {
		name, newer         string
		relation            triage.Relation // of the newer to the old
		exported            string
		queued, flagged     int
		placesOfExportedOne int
	}{
		{"equivalent", reworded, triage.Equivalent, reworded, 0, 0, 2},
		{"subset", "There is a limit on the requests.", triage.Subset, old, 0, 0, 2},
		{"superseding", "The request limit has been lifted.", triage.Supersedes, "lifted", 0, 0, 1},
		{"less similar", "You may make roughly 100 calls in each minute.", triage.Equivalent, "", 1, 0, 0},
		{"complementary", "Calls over the limit are queued.", triage.Complementary, "", 0, 0, 0},
		{"contradictory", "Call as often as you like.", triage.Contradictory, "", 0, 1, 0},
		{"a number that the model overlooks", "The limit is 500 requests per minute.", triage.Equivalent, "", 0, 1, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(t, dbtest.Open(t, dbtest.SQLite(t)))
			server := f.useModel(func(item, _ string) triage.Relation {
				if item == old {
					return c.relation.Reversed()
				}
				return c.relation
			})
			f.write("old.md", old)
			f.check(os.Chtimes(f.path("old.md"), time.Time{}, written.AddDate(-1, 0, 0)))
			f.write("new.md", c.newer)
			f.ingest()
			stats, calls := f.Stats(), server.Counts()
			if stats.ToReview != c.queued || stats.Contradictions[triage.ConflictPending] != c.flagged {
				t.Errorf("the stats are %+v", stats)
			}
			if f.ingest(); server.Counts() != calls {
				t.Errorf("ingesting again took the calls from %+v to %+v", calls, server.Counts())
			}
			if c.exported != "" {
				if len(f.Records()) != 1 || f.exported(c.exported) != c.placesOfExportedOne {
					t.Errorf("the export is %v", f.Records())
				}
				f.check(f.decide(triage.Reject, old, c.newer))
				f.ingest()
			}
			if len(f.Records()) != 2 {
				t.Errorf("both should be kept, but the export is %v", f.Records())
			}
		})
	}
}

func TestTheCanonicalGoesByGitThenAuthority(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	f := newFixture(t, dbtest.Open(t, dbtest.SQLite(t)))
	f.useModel(func(string, string) triage.Relation { return triage.Equivalent })
	git := func(args ...string) {
		cmd := exec.CommandContext(t.Context(), "git", slices.Concat([]string{"-C", f.dir, "-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false"}, args)...)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	commit := func(date string, names ...string) {
		git(append([]string{"add"}, names...)...)
		git("commit", "-m", "docs", "--date", date+"T12:00:00Z")
	}
	expect := func(words, why string) {
		t.Helper()
		if c := f.Board.Clusters.Clusters[0]; c.Canonical != f.chunk(words).Number || !strings.Contains(c.Why, why) {
			t.Errorf("the canonical is #%d because %s, want %q for %q", c.Canonical, c.Why, words, why)
		}
	}
	git("init")
	f.write("long one.md", "Backups run nightly, while everybody sleeps soundly.")
	f.write("short.md", "Backups are made every night.")
	f.write("älter.md", "Each night a backup is taken of all that there is to save.")
	commit("2020-01-01", "älter.md")
	commit("2022-01-01", "long one.md", "short.md")
	f.ingest()
	expect("soundly", "complete")
	f.ingest(f.path("short.md"))
	f.ingest()
	expect("are made", "primary")
	f.write("älter.md", "\nEach night a backup is taken of all that there is to save.")
	f.ingest()
	expect("Each night", "recent")
}

func TestAnUnreadableDocumentKeepsItsChunks(t *testing.T) {
	f := newFixture(t, dbtest.Open(t, dbtest.SQLite(t)))
	f.write("a.md", "\ufeff"+retries)
	f.write("b.txt", "\xff\xfe"+strings.Join(strings.Split(retries, ""), "\x00")+"\x00")
	if f.ingest(); f.exported(retries) != 2 {
		t.Fatalf("the export is %v", f.Records())
	}
	f.write("a.md", "caf\xe9")
	f.write("b.txt", strings.Repeat("x", 9<<20))
	if changes := f.ingest(); changes != (docs.Changes{Failed: 2}) || f.exported(retries) != 2 {
		t.Errorf("after %+v, the export is %v", changes, f.Records())
	}
}

func TestAMovedFolderIsTheSameDocuments(t *testing.T) {
	f := newFixture(t, dbtest.Open(t, dbtest.SQLite(t)))
	f.write("a.md", retries)
	t.Chdir(f.dir)
	f.ingestPaths(nil, ".")
	moved := t.TempDir()
	f.check(os.Rename(f.path("a.md"), moved+"/a.md"))
	t.Chdir(moved)
	if changes := f.ingestPaths(nil, "."); changes != (docs.Changes{Unchanged: 1}) || f.exported(retries) != 1 {
		t.Errorf("after %+v, the export is %v", changes, f.Records())
	}
}
