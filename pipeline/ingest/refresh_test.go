package ingest_test

import (
	"errors"
	"testing"

	"dupcanon/db"
	"dupcanon/ghclient"
	"dupcanon/ghclient/sandbox"
	"dupcanon/pipeline/ingest"
	"dupcanon/triage"
)

func TestRefreshFindsWhatNoListingShows(t *testing.T) {
	withSyncer(t, func(s *syncer) {
		known := ingest.RefreshOptions{KnownOnly: true}
		if _, err := ingest.Refresh(s.Context(), s.env, known); !errors.Is(err, db.ErrUnknownRepo) {
			s.Errorf("with nothing stored: %v", err)
		}
		s.fill(120)
		s.sync(ingest.SyncOptions{})
		s.hub.Delete(1)
		s.hub.Transfer(3)
		s.hub.Lock(2)
		s.hub.Add(triage.Item{Number: 121})
		s.equal(s.refresh(known), "issue done: 2 gone, 58 synced; pr done: 60 synced")
		s.equal([]any{len(s.stored()), s.stored()[2].Locked}, []any{118, true})

		s.hub.Delete(4)
		s.equal(s.refresh(ingest.RefreshOptions{}), "issue done: 1 added, 59 synced; pr done: 1 gone, 59 synced")
		s.expectMirror()

		s.fill(4) // they are back
		s.hub.Lock(2)
		s.refresh(known)
		s.expectMirror()
	})
}

func TestRefreshTakesNothingHiddenForGone(t *testing.T) {
	withSyncer(t, func(s *syncer) {
		opts := ingest.RefreshOptions{KnownOnly: true, Types: []triage.ItemType{triage.Issue}}
		fail := func(fault sandbox.Fault) {
			s.hub.Intercept(func(op sandbox.Operation) sandbox.Reaction {
				if op.Name == "Items" {
					return sandbox.Reaction{Fault: fault}
				}
				return sandbox.Reaction{}
			})
		}
		s.fill(6)
		s.sync(ingest.SyncOptions{})
		fail(sandbox.WithheldItem)
		s.equal(s.refresh(opts), "issue done: 1 skipped (1 withheld), 2 synced")
		fail(sandbox.NotFound)
		if _, err := ingest.Refresh(s.Context(), s.env, opts); !errors.Is(err, ghclient.ErrRepoNotFound) {
			s.Errorf("with the repository hidden: %v", err)
		}
		s.expectMirror()
	})
}

func TestAFirstSyncCorrectsImportedItems(t *testing.T) {
	withSyncer(t, func(s *syncer) {
		repo, err := s.env.Store.AddRepo(s.Context(), s.env.Repo, s.now())
		s.must(err)
		var imported []triage.Item
		for _, n := range []int{1, 2, 9} { // 2 is really a pull request, and 9 is no more
			imported = append(imported, triage.Item{Type: triage.Issue, Number: n, Title: "Imported", State: triage.StateOpen})
		}
		_, err = repo.Items.Save(s.Context(), imported, s.now())
		s.must(err)
		s.fill(2)
		s.sync(ingest.SyncOptions{})
		s.expectMirror()
		counts, err := repo.Items.Counts(s.Context(), triage.Issue)
		s.must(err)
		s.equal(counts, db.ItemCounts{Open: 1, Gone: 2})
	})
}
