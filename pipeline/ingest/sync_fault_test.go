package ingest_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"dupcanon/db"
	"dupcanon/db/dbtest"
	"dupcanon/ghclient/sandbox"
	"dupcanon/pipeline/ingest"
	"dupcanon/pipeline/internal/pipelinetest"
	"dupcanon/triage"
)

// passingFaults are those that a sync must get past by itself.
var passingFaults = []sandbox.Fault{
	sandbox.PrimaryLimit403, sandbox.PrimaryLimit429, sandbox.PrimaryLimit200, sandbox.PrimaryLimitNoData,
	sandbox.SecondaryLimit403, sandbox.SecondaryLimit429, sandbox.SecondaryLimit200, sandbox.LastOfQuota, sandbox.OverdueReset,
	sandbox.BadGateway, sandbox.ServiceUnavailable, sandbox.GatewayTimeout, sandbox.SomethingWentWrong,
	sandbox.DroppedConnection, sandbox.CutOffAnswer, sandbox.ResourceLimits, sandbox.WithheldItem,
}

func numberedSandbox(n int) sandbox.Options {
	// Every other one is an old Enterprise Server.
	host := []string{syncRepo.Host, "ghe.test"}[n%2]
	return sandbox.Options{Repo: triage.Repo{Host: host, Owner: "acme", Name: fmt.Sprint("repo", n)}, ID: int64(n + 1), NoDuplicateFields: n%2 == 1}
}

func TestSyncSurvivesEachFaultOnEveryOtherRequest(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		for i, fault := range passingFaults {
			t.Run(string(fault), func(t *testing.T) {
				s := newSyncer(t, store, t.TempDir(), numberedSandbox(2*i))
				s.fill(24)
				fail := false
				s.hub.Intercept(func(sandbox.Operation) sandbox.Reaction {
					if fail = !fail; fail {
						return sandbox.Reaction{Fault: fault}
					}
					return sandbox.Reaction{}
				})
				s.equal(s.sync(ingest.SyncOptions{}), "issue done: 12 added, 12 synced; pr done: 12 added, 12 synced")
				s.expectMirror()
			})
		}
	})
}

// Whatever happened during earlier runs, one undisturbed sync makes up for it.
func TestSyncConvergesAfterFaultsInterruptionsAndEdits(t *testing.T) {
	const seeds, size = 8, 170
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		for seed := range seeds {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
				s := newSyncer(t, store, t.TempDir(), numberedSandbox(seed))
				s.fill(size)
				var mu sync.Mutex // an abandoned request may outlive its sync
				random, filed := rand.New(rand.NewPCG(uint64(seed), 0)), size
				for run := range 6 {
					ctx, cancel := context.WithCancel(t.Context())
					s.hub.Intercept(func(sandbox.Operation) sandbox.Reaction {
						mu.Lock()
						defer mu.Unlock()
						s.pass(time.Duration(random.IntN(600)) * time.Second)
						switch n := 1 + random.IntN(filed); random.IntN(4) {
						case 0:
							s.hub.Edit(n, fmt.Sprint("Edit ", random.Int()), "")
						case 1:
							s.hub.Close(n, triage.ReasonCompleted)
						case 2:
							s.hub.Reopen(max(3, n-n%3))
						default:
							filed++
							s.hub.Add(triage.Item{Number: filed, Type: triage.GitHubTypes()[n%2]})
						}
						switch luck := random.IntN(12); {
						case luck == 0:
							cancel()
							return sandbox.Reaction{Fault: sandbox.DroppedConnection}
						case luck < 3:
							return sandbox.Reaction{Fault: sandbox.WithheldItem}
						case luck < 6:
							return sandbox.Reaction{Fault: passingFaults[random.IntN(len(passingFaults))]}
						default:
							return sandbox.Reaction{}
						}
					})
					opts := []ingest.SyncOptions{{}, {State: triage.OnlyOpen}, {}, {}, {Since: s.now()}, {}}[run]
					if _, err := ingest.Sync(ctx, s.env, opts); err != nil && !errors.Is(err, context.Canceled) {
						t.Errorf("run %d: %v", run, err)
					}
					cancel()
				}
				s.hub.Intercept(nil)
				s.pass(s.now().Sub(syncEpoch) + time.Hour) // any gap has doubled its age
				s.sync(ingest.SyncOptions{})
				s.expectMirror()
			})
		}
	})
}

func backlogCorpus(t testing.TB) []triage.Item {
	t.Helper()
	path := pipelinetest.Corpus(t, "backlog")
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	items, err := ingest.ReadItems(path, file)
	if err != nil {
		t.Fatal(err)
	}
	return items
}

func TestARealBacklogSyncsThroughFaults(t *testing.T) {
	items := backlogCorpus(t)
	withSyncer(t, func(s *syncer) {
		s.hub.Add(items...)
		requests := 0
		s.hub.Intercept(func(sandbox.Operation) sandbox.Reaction {
			if requests++; requests%5 == 0 {
				return sandbox.Reaction{Fault: passingFaults[requests/5%len(passingFaults)]}
			}
			return sandbox.Reaction{}
		})
		s.equal(s.sync(ingest.SyncOptions{}), fmt.Sprintf("issue done: %[1]d added, %[1]d synced; pr done: ", len(items)))

		stored := s.stored()
		for _, it := range items {
			// go-gh spells out control characters and their escapes.
			rewritten := strings.Contains(it.Body, `\u00`) || strings.ContainsFunc(it.Title+it.Body, func(r rune) bool {
				return r < ' ' && !strings.ContainsRune("\t\n\r", r) || r >= 0x80 && r < 0xa0
			})
			if got := stored[it.Number]; !rewritten && got.ContentHash != triage.ContentHash(it.Type, it.Title, it.Body) || got.Author != it.Author {
				s.Errorf("#%d differs from the file", it.Number)
			}
		}
		s.hub.Intercept(nil)
		s.equal(s.refresh(ingest.RefreshOptions{KnownOnly: true}), fmt.Sprintf("issue done: %d synced; pr done: ", len(items)))
	})
}

func BenchmarkFirstSyncOfARealBacklog(b *testing.B) {
	items := backlogCorpus(b)
	for b.Loop() {
		s := newSyncer(b, dbtest.Open(b, dbtest.SQLite(b)), b.TempDir(), sandbox.Options{})
		s.hub.Add(items...)
		ops := s.record()
		s.sync(ingest.SyncOptions{})
		b.ReportMetric(float64(len(*ops)), "requests")
	}
}
