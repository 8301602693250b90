package ingest_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"dupcanon/db"
	"dupcanon/db/dbtest"
	"dupcanon/ghclient"
	"dupcanon/ghclient/sandbox"
	"dupcanon/pipeline"
	"dupcanon/pipeline/ingest"
	"dupcanon/pipeline/internal/pipelinetest"
	"dupcanon/triage"
)

var (
	syncRepo  = triage.Repo{Host: "github.localhost", Owner: "acme", Name: "widgets"}
	syncEpoch = time.Date(2026, 4, 1, 0, 0, 0, 0, time.UTC)
)

// syncTB is what testing and rapid have in common.
type syncTB interface {
	Helper()
	Context() context.Context
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// syncer joins a store to a sandbox. The store's clock is a year ahead of
// GitHub's, so that a watermark taken from the wrong one loses changes.
type syncer struct {
	syncTB
	hub      *sandbox.Server
	env      *pipeline.Env
	elapsed  atomic.Int64
	progress []pipeline.Progress
}

func withSyncer(t *testing.T, test func(*syncer)) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) { test(newSyncer(t, store, t.TempDir(), sandbox.Options{})) })
}

func newSyncer(t syncTB, store *db.Store, dir string, opts sandbox.Options) *syncer {
	s := &syncer{syncTB: t}
	if opts.Repo == (triage.Repo{}) {
		opts.Repo = syncRepo
	}
	opts.Now = s.now
	s.hub = sandbox.New(opts)
	s.env = pipelinetest.Env(store, dir)
	s.env.Repo, s.env.Command = opts.Repo, "sync"
	s.env.Connect = func(string) (*ghclient.Client, error) { return s.hub.Client() }
	s.env.Now = func() time.Time { return s.now().AddDate(1, 0, 0) }
	s.env.Progress = func(p pipeline.Progress) { s.progress = append(s.progress, p) }
	return s
}

func (s *syncer) now() time.Time       { return syncEpoch.Add(time.Duration(s.elapsed.Load())) }
func (s *syncer) pass(d time.Duration) { s.elapsed.Add(int64(d)) }

func (s *syncer) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatalf("%v", err)
	}
}

// fill files n items long ago. Even numbers are pull requests, and multiples of
// three are closed.
func (s *syncer) fill(n int) {
	for number := 1; number <= n; number++ {
		it := triage.Item{
			Number: number, Title: fmt.Sprint("Report ", number), Author: "reporter",
			CreatedAt: syncEpoch.AddDate(-1, 0, 0).Add(time.Duration(number) * time.Hour),
		}
		if number%2 == 0 {
			it.Type = triage.PullRequest
		}
		if number%3 == 0 {
			it.State = triage.StateClosed
		}
		s.hub.Add(it)
	}
}

func (s *syncer) sync(opts ingest.SyncOptions) string {
	s.Helper()
	return s.summary(ingest.Sync(s.Context(), s.env, opts))
}

func (s *syncer) refresh(opts ingest.RefreshOptions) string {
	s.Helper()
	return s.summary(ingest.Refresh(s.Context(), s.env, opts))
}

func (s *syncer) summary(reports []pipeline.Report, err error) string {
	s.Helper()
	s.must(err)
	var parts []string
	for _, r := range reports {
		parts = append(parts, fmt.Sprintf("%s %s: %s", r.Scope.Type, r.Status, r.Counts))
	}
	return strings.Join(parts, "; ")
}

// interrupt cancels a sync during the first request that stop picks.
func (s *syncer) interrupt(stop func(sandbox.Operation) bool) {
	s.Helper()
	ctx, cancel := context.WithCancel(s.Context())
	defer cancel()
	s.hub.Intercept(func(op sandbox.Operation) sandbox.Reaction {
		if stop(op) {
			cancel()
			return sandbox.Reaction{Fault: sandbox.DroppedConnection}
		}
		return sandbox.Reaction{}
	})
	defer s.hub.Intercept(nil)
	if _, err := ingest.Sync(ctx, s.env, ingest.SyncOptions{}); !errors.Is(err, context.Canceled) {
		s.Fatalf("the interrupted sync returned %v", err)
	}
}

// record collects the operations from now on.
func (s *syncer) record() *[]sandbox.Operation {
	var ops []sandbox.Operation
	s.hub.Intercept(func(op sandbox.Operation) sandbox.Reaction {
		ops = append(ops, op)
		return sandbox.Reaction{}
	})
	return &ops
}

func (s *syncer) equal(got, want any) {
	s.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		s.Errorf("-want +got:\n%s", diff)
	}
}

func (s *syncer) repo() *db.Repo {
	s.Helper()
	repo, err := s.env.Stored(s.Context())
	s.must(err)
	return repo
}

func (s *syncer) state(typ triage.ItemType) db.SyncState {
	s.Helper()
	state, err := s.repo().Syncs.Get(s.Context(), typ)
	s.must(err)
	return state
}

// stored returns the items that are not gone, by number.
func (s *syncer) stored() map[int]triage.Item {
	s.Helper()
	stored := make(map[int]triage.Item)
	for _, typ := range triage.GitHubTypes() {
		items, err := s.repo().Items.List(s.Context(), typ)
		s.must(err)
		for _, it := range items {
			if it.State != triage.StateGone {
				stored[it.Number] = it
			}
		}
	}
	return stored
}

// expectMirror checks that the store holds just what the sandbox does.
func (s *syncer) expectMirror() {
	s.Helper()
	stored, live := s.stored(), s.hub.Items()
	if len(stored) != len(live) {
		s.Errorf("%d items are stored, of %d", len(stored), len(live))
	}
	ignored := cmpopts.IgnoreFields(triage.Item{}, "ContentHash", "ContentVersion")
	for _, it := range live {
		if got := stored[it.Number]; !cmp.Equal(it, got, ignored) {
			s.Fatalf("#%d, -GitHub +store:\n%s", it.Number, cmp.Diff(it, got, ignored))
		}
	}
}

func isListing(op sandbox.Operation) bool { return op.Name == "Issues" || op.Name == "Pulls" }

// nthListing picks the nth request for a page, from 1.
func nthListing(n int) func(sandbox.Operation) bool {
	return func(op sandbox.Operation) bool {
		if isListing(op) {
			n--
		}
		return n == 0
	}
}
