package analyze_test

import (
	"strings"
	"sync/atomic"
	"testing"

	"dupcanon/db"
	"dupcanon/db/dbtest"
	"dupcanon/ghclient"
	"dupcanon/ghclient/sandbox"
	"dupcanon/llm"
	"dupcanon/llm/llmtest"
	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/triage"
	"dupcanon/triage/intent"
)

var pullCards = triage.Scope{Type: triage.PullRequest, Source: triage.SourceIntent}

func change(path, line string) sandbox.File {
	return sandbox.File{FileChange: intent.FileChange{Path: path, Status: "modified", Patch: "@@ -1 +1 @@\n-old\n+" + line}, Content: "the rest of " + path}
}

// usePulls has a change (100), the same patch with no words (101), its backport in
// the same words (102), and two different patches in the same words (200, 201).
func (f *fixture) usePulls() *sandbox.Server {
	items := reports(3, 2)
	items[1].Title, items[1].Body = "fix", ""
	items[2].Title, items[2].Body = items[0].Title, items[0].Body
	items[4].Title, items[4].Body = items[3].Title, items[3].Body
	for i := range items {
		items[i].Type, items[i].BaseBranch, items[i].HeadCommit = triage.PullRequest, "main", items[i].Author
	}
	items[2].BaseBranch = "release"
	github := f.useGitHub(items)
	for number, file := range map[int]sandbox.File{100: change("a", "x"), 101: change("a", "x"), 102: change("a", "x"), 200: change("b", "y"), 201: change("b", "z")} {
		github.SetDiff(number, file)
	}
	return github
}

func TestPullRequestsAreComparedByWhatTheyChange(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		f := newFixture(t, store)
		github := f.usePulls()
		// The backport takes the one slot that words would fill.
		opts := analyze.Options{K: 1}
		if got := closesOf(f.runIn(pullCards, opts)); got != "101>100" {
			t.Errorf("the plan closes %s", got)
		}

		github.Push(101, change("a", "something else"))
		github.Push(201, change("b", "y"))
		f.sync()
		if status := f.card(triage.PullRequest, 101).Status; status != intent.Stale {
			t.Errorf("after a push the card is %s", status)
		}
		if got := closesOf(f.runIn(pullCards, opts)); got != "201>200" {
			t.Errorf("after the pushes the plan closes %s", got)
		}
	})
}

func TestAModelSeesTheChangesButCannotCloseABackport(t *testing.T) {
	f := newFixture(t, dbtest.Open(t, dbtest.SQLite(t)))
	f.usePulls()
	var sawContext, sawOverlap atomic.Bool
	f.useJudge(llm.OpenAI, llmtest.Options{Generate: func(system, prompt string) string {
		if strings.Contains(prompt, `"file_context": "the rest of a"`) && strings.Contains(prompt, `-old\n+x`) {
			sawContext.Store(true)
		}
		if strings.Contains(prompt, `"shared_files"`) && strings.Contains(prompt, `"identical_patch": true`) {
			sawOverlap.Store(true)
		}
		return extractor(faithful).Generate(system, prompt)
	}})
	if got := closesOf(f.runIn(pullCards, analyze.Options{})); got != "101>100 201>200" || !sawContext.Load() || !sawOverlap.Load() {
		t.Errorf("the plan closes %s; context %t, overlap %t", got, sawContext.Load(), sawOverlap.Load())
	}
}

func TestCardsGetTheirDiffsOnceThereIsALogin(t *testing.T) {
	f := newFixture(t, dbtest.Open(t, dbtest.SQLite(t)))
	github := f.usePulls()
	connect := f.env.Connect
	f.env.Connect = func(string) (*ghclient.Client, error) { return nil, ghclient.ErrNotAuthenticated }
	if report := f.runIn(pullCards, analyze.Options{}).Reports[0]; report.Counts["cards.without_diff"] != 5 || analyze.Advice(report) == "" {
		t.Errorf("without a login: %s", report.Counts)
	}

	f.env.Connect = connect
	github.Delete(200)
	outcome := f.runIn(pullCards, analyze.Options{})
	if got := closesOf(outcome); !strings.Contains(got, "101>100") || f.card(triage.PullRequest, 200).Status != intent.Fresh ||
		total(outcome.Reports, pipeline.Failed.Because("diff_unreadable")) != 1 {
		t.Errorf("with a login the plan closes %s; %v", got, outcome.Reports)
	}
}
