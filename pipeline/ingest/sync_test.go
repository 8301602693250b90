package ingest_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"dupcanon/db"
	"dupcanon/db/dbtest"
	"dupcanon/ghclient"
	"dupcanon/ghclient/sandbox"
	"dupcanon/pipeline"
	"dupcanon/pipeline/ingest"
	"dupcanon/triage"
)

func TestFirstSyncStoresOpenItemsOfBothTypesFirst(t *testing.T) {
	withSyncer(t, func(s *syncer) {
		s.fill(360)
		s.hub.Add(triage.Item{Number: 361, State: triage.StateClosed, StateReason: triage.ReasonDuplicate, DuplicateOf: 1},
			triage.Item{Number: 362, Type: triage.PullRequest, Files: []string{"main.go"}})
		var atAfterOpen []int
		opts := ingest.SyncOptions{AfterOpen: func(context.Context) error {
			atAfterOpen = append(atAfterOpen, len(s.stored()))
			return nil
		}}
		s.equal(s.sync(opts), "issue done: 181 added, 181 synced; pr done: 181 added, 181 synced")
		s.expectMirror()
		for _, p := range s.progress {
			if p.Done > p.Total || p.Status == pipeline.StatusDone && p.Total != 181 {
				s.Errorf("progress shows %d of %d", p.Done, p.Total)
			}
		}

		s.pass(time.Hour)
		s.sync(opts)
		ops := s.record()
		s.equal(s.sync(opts), "issue done: ; pr done: ")
		s.equal(len(*ops), 3)
		s.equal(atAfterOpen, []int{241})
	})
}

func TestLaterSyncsFetchChangesAndVersionOnlyEdits(t *testing.T) {
	withSyncer(t, func(s *syncer) {
		s.fill(12)
		s.sync(ingest.SyncOptions{})
		s.pass(time.Hour)
		s.hub.Edit(1, "Reworded", "")
		s.hub.CloseAsDuplicate(5, 1)
		s.hub.Merge(2)
		s.hub.Reopen(6)
		s.hub.Add(triage.Item{Number: 13})
		s.pass(time.Hour)
		s.equal(s.sync(ingest.SyncOptions{}), "issue done: 1 added, 1 edited, 3 synced; pr done: 2 synced")
		s.expectMirror()
		s.equal([]int{s.stored()[1].ContentVersion, s.stored()[5].ContentVersion}, []int{2, 1})
		s.equal(s.state(triage.Issue), db.SyncState{Watermark: s.now().Add(-5 * time.Minute), FinishedAt: s.env.Now()})
	})
}

func TestAnInterruptedFirstSyncResumesAndMissesNothing(t *testing.T) {
	const pages = 10 // three open and two closed, of each type
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		for _, stop := range []int{1, 3, 5, 8, 10} {
			repo := triage.Repo{Host: syncRepo.Host, Owner: "acme", Name: fmt.Sprint("stop", stop)}
			s := newSyncer(t, store, t.TempDir(), sandbox.Options{Repo: repo, ID: int64(stop)})
			s.fill(360)
			s.interrupt(nthListing(stop))
			if state := s.state(triage.PullRequest); !state.Watermark.IsZero() {
				s.Errorf("stopped at page %d, the watermark is %v", stop, state.Watermark)
			}
			s.pass(time.Hour)
			s.hub.Edit(1, "Edited behind the cursor", "")
			s.hub.Close(2, "")
			s.hub.Reopen(3)
			s.hub.Reopen(6)
			s.pass(72 * time.Hour)

			ops := s.record()
			s.sync(ingest.SyncOptions{})
			s.expectMirror()
			scanned := len(slices.DeleteFunc(*ops, func(op sandbox.Operation) bool { return op.Variables["states"] == nil }))
			if scanned > pages-stop+2 {
				s.Errorf("stopped at page %d, it read %d more", stop, scanned)
			}
		}
	})
}

func TestAnItemReopenedBetweenThePhasesIsFound(t *testing.T) {
	withSyncer(t, func(s *syncer) {
		s.fill(12)
		s.sync(ingest.SyncOptions{AfterOpen: func(context.Context) error {
			s.hub.Reopen(3)
			s.hub.Reopen(6)
			return nil
		}})
		s.expectMirror()
	})
}

func TestAFailingAfterOpenStopsTheSyncAndItResumes(t *testing.T) {
	withSyncer(t, func(s *syncer) {
		s.fill(12)
		errStop := errors.New("stop")
		reports, err := ingest.Sync(s.Context(), s.env, ingest.SyncOptions{AfterOpen: func(context.Context) error { return errStop }})
		if !errors.Is(err, errStop) || len(reports) != 2 || reports[1].Status != pipeline.StatusFailed {
			s.Errorf("%+v, %v", reports, err)
		}
		s.sync(ingest.SyncOptions{})
		s.expectMirror()
	})
}

func TestAStaleCursorRestartsItsPhase(t *testing.T) {
	withSyncer(t, func(s *syncer) {
		s.fill(200)
		s.interrupt(nthListing(2))
		state := s.state(triage.Issue)
		state.Cursor = "of another age"
		s.must(s.repo().Syncs.Put(s.Context(), triage.Issue, state))
		s.sync(ingest.SyncOptions{})
		s.expectMirror()
	})
}

func TestAPullRequestEditedDuringAScanComesWithTheNext(t *testing.T) {
	withSyncer(t, func(s *syncer) {
		s.fill(140)
		s.sync(ingest.SyncOptions{})
		for n := 2; n <= 140; n += 2 {
			s.pass(time.Minute)
			s.hub.Comment(n, "ann", "ping")
		}
		second := nthListing(3)
		s.hub.Intercept(func(op sandbox.Operation) sandbox.Reaction {
			if second(op) {
				s.pass(time.Minute)
				s.hub.Edit(2, "Jumped the cursor", "")
				s.pass(time.Hour) // a slow scan: only its start is a safe watermark
			}
			return sandbox.Reaction{}
		})
		s.sync(ingest.SyncOptions{})
		s.equal(s.stored()[2].Title, "Report 2")
		s.sync(ingest.SyncOptions{})
		s.expectMirror()
	})
}

func TestAFailedPageKeepsThoseBeforeItAndTheWatermark(t *testing.T) {
	withSyncer(t, func(s *syncer) {
		s.sync(ingest.SyncOptions{})
		before := s.state(triage.Issue)
		for n := 1; n <= 80; n++ {
			s.hub.Add(triage.Item{Number: n})
		}
		s.pass(time.Hour)
		s.hub.Intercept(func(op sandbox.Operation) sandbox.Reaction {
			if op.Variables["after"] != nil {
				return sandbox.Reaction{Fault: sandbox.BadGateway}
			}
			return sandbox.Reaction{}
		})
		reports, err := ingest.Sync(s.Context(), s.env, ingest.SyncOptions{})
		if !errors.Is(err, ghclient.ErrUnavailable) || reports[0].Status != pipeline.StatusFailed || len(s.stored()) != 50 {
			s.Errorf("%d stored; %+v, %v", len(s.stored()), reports, err)
		}
		s.equal(s.state(triage.Issue), before)
		s.hub.Intercept(nil)
		s.sync(ingest.SyncOptions{})
		s.expectMirror()
	})
}

func TestAnItemWithheldForGoodFailsNothingAndIsAskedForEverLess(t *testing.T) {
	withSyncer(t, func(s *syncer) {
		issues := ingest.SyncOptions{Types: []triage.ItemType{triage.Issue}}
		s.fill(12)
		s.hub.Withhold(7, true)
		s.equal(s.sync(issues), "issue done: 5 added, 1 skipped (1 withheld), 5 synced")
		var askedAt []int
		for hour := 1; hour <= 20; hour++ {
			s.pass(time.Hour)
			if summary := s.sync(issues); summary != "issue done: " {
				s.equal(summary, "issue done: 1 skipped (1 withheld), 5 synced")
				askedAt = append(askedAt, hour)
			}
			s.equal(s.state(triage.Issue).Watermark, s.now().Add(-5*time.Minute))
		}
		s.equal(askedAt, []int{1, 2, 4, 8, 16})

		s.hub.Withhold(7, false)
		s.refresh(ingest.RefreshOptions{})
		s.expectMirror()
		s.equal(s.state(triage.Issue), db.SyncState{Watermark: s.now().Add(-5 * time.Minute), FinishedAt: s.env.Now()})
	})
}

func TestAChangeMadeWhileWithheldIsNotLost(t *testing.T) {
	withSyncer(t, func(s *syncer) {
		s.fill(12)
		s.sync(ingest.SyncOptions{})
		for _, n := range []int{7, 8} {
			s.hub.Edit(n, "Edited while withheld", "")
			s.hub.Withhold(n, true)
		}
		s.pass(time.Hour)
		s.equal(s.sync(ingest.SyncOptions{}), "issue done: 1 skipped (1 withheld); pr done: 1 skipped (1 withheld)")
		s.equal(s.refresh(ingest.RefreshOptions{}), "issue done: 1 skipped (1 withheld), 5 synced; pr done: 1 skipped (1 withheld), 5 synced")
		s.hub.Withhold(7, false)
		s.hub.Withhold(8, false)
		s.pass(time.Hour)
		s.sync(ingest.SyncOptions{})
		s.expectMirror()
	})
}

func TestNarrowedSyncsLeaveTheWatermarkButNoticeCloses(t *testing.T) {
	withSyncer(t, func(s *syncer) {
		open := ingest.SyncOptions{State: triage.OnlyOpen}
		s.fill(12)
		s.equal(s.sync(open), "issue done: 4 added, 4 synced; pr done: 4 added, 4 synced")
		s.hub.Close(1, triage.ReasonCompleted)
		s.sync(open)
		s.equal(s.stored()[1].State, triage.StateClosed)
		s.equal(s.sync(ingest.SyncOptions{State: triage.OnlyClosed, Since: syncEpoch.AddDate(-1, 0, 0).Add(7 * time.Hour)}),
			"issue done: 1 added, 4 synced; pr done: 1 added, 3 synced")
		s.equal(s.state(triage.Issue), db.SyncState{})

		s.sync(ingest.SyncOptions{State: triage.AnyState})
		before := s.state(triage.Issue)
		s.hub.Close(5, triage.ReasonCompleted)
		s.hub.Add(triage.Item{Number: 13, State: triage.StateClosed})
		s.pass(time.Hour)
		s.sync(open)
		s.equal([]triage.State{s.stored()[5].State, s.stored()[13].State}, []triage.State{triage.StateClosed, ""})
		s.sync(ingest.SyncOptions{Since: s.now()})
		s.equal(s.state(triage.Issue), before)
		s.sync(ingest.SyncOptions{})
		s.expectMirror()
	})
}

func TestSyncOfBadInputStoresNothing(t *testing.T) {
	withSyncer(t, func(s *syncer) {
		expect := func(want error) {
			s.Helper()
			if _, err := ingest.Sync(s.Context(), s.env, ingest.SyncOptions{}); !errors.Is(err, want) {
				s.Errorf("got %v, want %v", err, want)
			}
			repos, err := s.env.Store.Repos(s.Context())
			s.must(err)
			s.equal(len(repos), 0)
		}
		s.env.Repo.Name = "typo"
		expect(ghclient.ErrRepoNotFound)
		s.env.Repo = syncRepo
		s.hub.Intercept(func(sandbox.Operation) sandbox.Reaction { return sandbox.Reaction{Fault: sandbox.BadCredentials} })
		expect(ghclient.ErrNotAuthenticated)
		s.env.Connect = func(string) (*ghclient.Client, error) { return nil, ghclient.ErrNotAuthenticated }
		expect(ghclient.ErrNotAuthenticated)
	})
}

func TestARenamedRepositoryStaysOneUnderEveryName(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		s := newSyncer(t, store, t.TempDir(), sandbox.Options{StrictNames: true})
		s.fill(6)
		s.sync(ingest.SyncOptions{})
		between, current := triage.Repo{Host: syncRepo.Host, Owner: "acme", Name: "gadgets"}, triage.Repo{Host: syncRepo.Host, Owner: "Corp", Name: "gizmos"}
		s.hub.Rename(between.Owner, between.Name)
		s.hub.Rename(current.Owner, current.Name)
		s.hub.Archive()
		for _, s.env.Repo = range []triage.Repo{current, between, syncRepo} {
			s.equal(s.sync(ingest.SyncOptions{}), "issue done: ; pr done: ")
			s.equal(s.repo().Name(), current)
		}
		repos, err := s.env.Store.Repos(s.Context())
		s.must(err)
		s.equal(repos, []triage.Repo{current})
	})
}

func TestAnotherRepositoryUnderTheOldNameIsRefused(t *testing.T) {
	withSyncer(t, func(s *syncer) {
		s.fill(2)
		s.sync(ingest.SyncOptions{})
		s.hub = sandbox.New(sandbox.Options{Repo: syncRepo, ID: 2})
		s.hub.Add(triage.Item{Number: 1, Title: "A stranger"})
		if _, err := ingest.Sync(s.Context(), s.env, ingest.SyncOptions{}); err == nil || !strings.Contains(err.Error(), "deleted or renamed") {
			s.Errorf("got %v", err)
		}
		s.equal(s.stored()[1].Title, "Report 1")
	})
}

func TestSyncTurnsAReopenedCloseIntoAReject(t *testing.T) {
	withSyncer(t, func(s *syncer) {
		s.fill(3)
		s.sync(ingest.SyncOptions{})
		pair, repo := triage.Pair{Number: 3, Target: 1}, s.repo()
		s.must(repo.CloseRuns.Add(s.Context(), triage.CloseRun{ID: "r1", Hash: "h", CreatedAt: s.now(), Plan: triage.Plan{
			Repo: syncRepo, Scope: triage.Scope{Type: triage.Issue, Source: triage.SourceRaw}, Thresholds: triage.DefaultThresholds(),
			Rows: []triage.Row{{Number: 3, Canonical: 1, Action: triage.RowClose, Review: triage.Accepted}},
		}}))
		s.must(repo.Closures.Record(s.Context(), triage.Closure{RunID: "r1", Type: triage.Issue, Pair: pair, Outcome: triage.OutcomeClosed, At: s.now()}, nil))
		s.hub.Reopen(3)
		s.equal(s.sync(ingest.SyncOptions{}), "issue done: 1 reopened, 1 synced; pr done: ")
		closures, err := repo.Closures.OfRun(s.Context(), "r1")
		s.must(err)
		s.equal(closures[0].Outcome, triage.OutcomeReopened)
	})
}

func TestEveryWaitOfASyncShows(t *testing.T) {
	withSyncer(t, func(s *syncer) {
		s.fill(2)
		limited := map[string]bool{}
		s.hub.Intercept(func(op sandbox.Operation) sandbox.Reaction {
			if limited[op.Name] {
				return sandbox.Reaction{}
			}
			limited[op.Name] = true
			return sandbox.Reaction{Fault: sandbox.PrimaryLimit200}
		})
		s.sync(ingest.SyncOptions{})
		var waits []string
		last := map[string]pipeline.Status{}
		for _, p := range s.progress {
			name := strings.TrimSpace(fmt.Sprint(p.Stage, " ", p.Scope.Type))
			if last[name] = p.Status; !p.WaitUntil.IsZero() && strings.Contains(p.WaitReason, "rate limit") {
				waits = append(waits, name)
			}
		}
		s.equal(slices.Compact(waits), []string{"connect", "sync issue", "sync pr"})
		s.equal(last, map[string]pipeline.Status{"connect": "done", "sync issue": "done", "sync pr": "done"})
	})
}
