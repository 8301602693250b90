package cli_test

import (
	"crypto/rand"
	"log/slog"
	"testing"
	"time"

	"dupcanon/cli/internal/demo"
	"dupcanon/db"
	"dupcanon/db/dbtest"
	"dupcanon/ghclient"
	"dupcanon/ghclient/sandbox"
	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/pipeline/ingest"
	"dupcanon/pipeline/measure/backtest"
	"dupcanon/pipeline/measure/compare"
	"dupcanon/triage"
	"dupcanon/triage/plan"
)

func TestTheDemoUnderBothSources(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		check := func(err error) {
			t.Helper()
			if err != nil {
				t.Fatal(err)
			}
		}
		items, err := demo.Items(time.Now())
		check(err)
		github := sandbox.New(sandbox.Options{Repo: demo.Repo()})
		github.Add(items...)
		check(demo.AddPatches(github))
		client, err := github.Client()
		check(err)
		env := &pipeline.Env{
			Store: store, Repo: demo.Repo(), DataDir: t.TempDir(), Now: time.Now, Rand: rand.Reader, Log: slog.New(slog.DiscardHandler),
			Connect: func(string) (*ghclient.Client, error) { return client, nil },
		}
		_, err = ingest.Sync(t.Context(), env, ingest.SyncOptions{})
		check(err)
		check(ingest.RememberMaintainers(t.Context(), env, demo.Maintainers()))

		for _, itemType := range triage.GitHubTypes() {
			hashUnder := func(source triage.Source) string {
				outcome, err := analyze.All(t.Context(), env, []triage.Scope{{Type: itemType, Source: source}}, analyze.Options{}, nil)
				check(err)
				return plan.Hash(outcome.Boards[0].Plan)
			}
			if before, cards, after := hashUnder(triage.SourceRaw), hashUnder(triage.SourceIntent), hashUnder(triage.SourceRaw); before != after || before == cards {
				t.Errorf("the %s plans have the hashes %.8s, %.8s and %.8s", itemType, before, cards, after)
			}
			c, err := compare.Run(t.Context(), env, itemType, backtest.Truth{})
			check(err)
			if c.Items != c.Cards.Fresh || c.Cards.Missing+c.Cards.Failed > 0 || c.Raw.Closes == 0 || c.Intent.Closes == 0 {
				t.Errorf("%s: %d items, cards %+v, %d raw and %d intent closes", itemType, c.Items, c.Cards, c.Raw.Closes, c.Intent.Closes)
			}
		}
	})
}
