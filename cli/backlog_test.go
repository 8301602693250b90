package cli_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"dupcanon/db/dbtest"
	"dupcanon/ghclient"
	"dupcanon/ghclient/sandbox"
	"dupcanon/pipeline/ingest"
)

// A plan that was made and signed on an imported backlog is applied to the same
// backlog on GitHub, by someone who cannot list the collaborators.
func TestARealBacklogGoesFromImportToClosed(t *testing.T) {
	if testing.Short() {
		t.Skip("reads a whole corpus")
	}
	corpus, err := filepath.Abs("../../shared/corpora/backlog")
	if err != nil {
		t.Fatal(err)
	}
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(corpus, name))
		if err != nil {
			t.Skipf("needs the backlog corpus, which is not part of the repository: %v", err)
		}
		return data
	}
	known := strings.Fields(string(read("duplicates.csv")))
	items, err := ingest.ReadItems("backlog", bytes.NewReader(read("items.jsonl.gz")))
	if err != nil {
		t.Fatal(err)
	}

	dbtest.EachLocation(t, func(t *testing.T, database string) {
		t.Parallel()
		hub := sandbox.New(sandbox.Options{Repo: widgets, Permission: ghclient.PermissionTriage})
		hub.Add(items...)
		user := newTriager(t, database, hub)
		user.run("import", filepath.Join(corpus, "items.jsonl.gz"))
		user.run("run", "--no-sync", "--maintainers", filepath.Join(corpus, "maintainers.txt"))

		const top, accepts = 30, 4
		queue := strings.Fields(user.run("export", "queue", "--jq", `"issue,\(.number),\(.candidate)"`))
		duplicates := slices.DeleteFunc(queue[:top], func(pair string) bool { return !slices.Contains(known, pair) })
		if len(duplicates) < accepts {
			t.Fatalf("the queue's first %d pairs hold only these known duplicates: %v", top, duplicates)
		}
		for _, pair := range duplicates[:accepts] {
			cells := strings.Split(pair, ",")
			user.run("decide", cells[1], "--of", cells[2], "--accept")
		}
		plan := func(jq string) string {
			return user.run("plan-close", "--type", "issue", "--accepted-only", "--jq", jq)
		}
		id := plan(".close_run_id")
		want := plan(`.rows[] | select(.action == "close") | "comment #\(.number) into #0\nclose #\(.number) into #\(.canonical)"`)
		user.run("approve", "--close-run", id, "--yes")

		user.run("sync")
		user.run("apply-close", "--close-run", id, "--yes")
		var got []string
		for _, w := range hub.Writes() {
			got = append(got, fmt.Sprintf("%s #%d into #%d", w.Kind, w.Number, w.DuplicateOf))
		}
		if len(got) != 2*accepts || strings.Join(got, "\n") != want {
			t.Errorf("the writes are %q, want %q", got, want)
		}
		if left := plan(`[.rows[] | select(.action == "close")] | length`); left != "0" {
			t.Errorf("the next plan has %s closes", left)
		}
	})
}
