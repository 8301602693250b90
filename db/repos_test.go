package db_test

import (
	"errors"
	"testing"

	"dupcanon/db"
	"dupcanon/triage"
)

func TestReposAndRenames(t *testing.T) {
	eachRepo(t, func(t *testing.T, r fixture) {
		ctx, store := t.Context(), r.store
		shouted := triage.Repo{Host: "GitHub.com", Owner: "ACME", Name: "WIDGETS"}
		renamed := triage.Repo{Host: "github.com", Owner: "acme", Name: "sprockets"}
		same(t, must(store.AddRepo(ctx, shouted, noon)).Name(), widgets)
		_, err := store.Repo(ctx, renamed)
		same(t, errors.Is(err, db.ErrUnknownRepo), true)

		ok(t, r.Identify(ctx, 5<<32, widgets))
		ok(t, r.CloseRuns.Add(ctx, closeRun("r1")))
		_, err = store.RepoByGitHubID(ctx, "git.example", 5<<32)
		same(t, errors.Is(err, db.ErrUnknownRepo), true)
		fails(t, r.Identify(ctx, 6, widgets), "id 6", "deleted or renamed")
		fails(t, r.Identify(ctx, 5<<32, gadgets), "holds other items")

		// The user tries the new name before the store has heard of the rename.
		fails(t, must(store.AddRepo(ctx, renamed, noon)).Identify(ctx, 5<<32, renamed), "already holds that repository as Acme/Widgets")
		ok(t, r.Identify(ctx, 5<<32, renamed))
		same(t, r.Name(), renamed)
		same(t, must(store.Repo(ctx, shouted)).Name(), renamed)
		same(t, must(store.RepoByGitHubID(ctx, "GITHUB.COM", 5<<32)).Name(), renamed)
		same(t, must(store.Repos(ctx)), []triage.Repo{gadgets, renamed})
		same(t, must(must(store.Repo(ctx, renamed)).CloseRuns.Latest(ctx, issues)).Plan.Repo, widgets)

		// Another repository moves into the name that was left.
		ok(t, must(store.Repo(ctx, gadgets)).Identify(ctx, 9, widgets))
		same(t, must(store.Repo(ctx, widgets)).Name(), widgets)
	})
}

func TestSyncState(t *testing.T) {
	eachRepo(t, func(t *testing.T, r fixture) {
		for _, state := range []db.SyncState{{ScanStart: noon, Phase: "open", Cursor: "Y3Vy"}, {Watermark: noon, FinishedAt: later}} {
			ok(t, r.Syncs.Put(t.Context(), triage.Issue, state))
			same(t, must(r.Syncs.Get(t.Context(), triage.Issue)), state)
		}
		same(t, must(r.Syncs.Get(t.Context(), triage.PullRequest)), db.SyncState{})
	})
}

func TestStages(t *testing.T) {
	eachRepo(t, func(t *testing.T, r fixture) {
		runs := []db.StageRun{
			{Stage: "judge", Scope: issues, Model: "flash", Calls: 1, InputTokens: 10, OutputTokens: 2},
			{Stage: "sync"},
			{Stage: "judge", Scope: pulls, Model: "Pro", Calls: 1, Counts: map[string]int{"failed": 1}},
			{RunID: "x", Command: "run", Stage: "judge", Scope: issues, Status: "ok", StartedAt: noon, Duration: 1234567891,
				Counts: map[string]int{"judged": 3}, Model: "flash", Calls: 3, InputTokens: 30, OutputTokens: 5},
		}
		for _, run := range runs {
			ok(t, r.Stages.Record(t.Context(), run))
		}
		same(t, must(r.Stages.Latest(t.Context())), runs[1:])
		same(t, must(r.Stages.Usage(t.Context())), []db.ModelUsage{{Model: "Pro", Calls: 1}, {Model: "flash", Calls: 4, InputTokens: 40, OutputTokens: 7}})
	})
}

func TestFailures(t *testing.T) {
	eachRepo(t, func(t *testing.T, r fixture) {
		ctx := t.Context()
		last := db.Failure{Number: 2, Class: "invalid", Message: "bad\x00\xff", Artifact: "a.json", At: noon}
		ok(t, r.Failures.Record(ctx, issues, "judge", []db.Failure{{Number: 2, Class: "timeout"}, {Number: 1}, last}))
		ok(t, r.Failures.Record(ctx, issues, "embed", []db.Failure{{Number: 1}}))
		ok(t, r.Failures.Clear(ctx, issues, "judge", []int{1}))
		ok(t, r.Failures.Clear(ctx, issues, "judge", nil))
		last.Message = "bad\uFFFD\uFFFD"
		same(t, must(r.Failures.List(ctx, issues, "judge")), []db.Failure{last})
		same(t, must(r.Failures.List(ctx, issues, "embed")), []db.Failure{{Number: 1}})
	})
}
