package analyze_test

import (
	"dupcanon/ghclient"
	"dupcanon/ghclient/sandbox"
	"dupcanon/pipeline/closing"
	"dupcanon/pipeline/ingest"
	"dupcanon/triage"
)

// useGitHub files the items in a sandbox, and syncs them.
func (f *fixture) useGitHub(items []triage.Item) *sandbox.Server {
	github := sandbox.New(sandbox.Options{Repo: f.env.Repo})
	github.Add(items...)
	client := must(github.Client())(f)
	f.env.Connect = func(string) (*ghclient.Client, error) { return client, nil }
	f.sync()
	return github
}

func (f *fixture) sync() { must(ingest.Sync(f.Context(), f.env, ingest.SyncOptions{}))(f) }

// acceptAndApply accepts the plan's closes, signs them and applies them.
func (f *fixture) acceptAndApply() {
	f.Helper()
	for _, row := range f.board().Plan.Closes() {
		f.check(f.decide(triage.Accept, row.Pair()))
	}
	run := must(closing.Plan(f.Context(), f.env, f.board(), closing.PlanOptions{}))(f).Run
	must(closing.Approve(f.Context(), f.env, closing.ApproveOptions{RunID: run.ID}))(f)
	must(closing.Apply(f.Context(), f.env, closing.ApplyOptions{RunID: run.ID}))(f)
}
