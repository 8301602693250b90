package closing_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"dupcanon/db"
	"dupcanon/db/dbtest"
	"dupcanon/ghclient"
	"dupcanon/ghclient/sandbox"
	"dupcanon/pipeline"
	"dupcanon/pipeline/closing"
	"dupcanon/pipeline/ingest"
	"dupcanon/triage"
)

const bothClosed = "comment 2, close 2, comment 3, close 3"

func TestACrashAtAnyBoundaryIsResumed(t *testing.T) {
	for _, typ := range triage.GitHubTypes() {
		t.Run(string(typ), func(t *testing.T) {
			store := dbtest.Open(t, dbtest.SQLite(t))
			step := 1
			if testing.Short() {
				step = 7
			}
			for boundary, crashed := 1, true; crashed; boundary += step {
				w := newWorld(t, store, typ, 2, sandbox.Options{})
				w.must(w.decide(triage.Accept, 2, 1))
				planned := w.sign()
				crashed = false
				for _, work := range []func() error{
					func() error { _, err := w.apply(planned); return err },
					func() error { _, err := w.undo(planned); return err },
				} {
					crashed = errors.Is(w.crashing(boundary, work), errCrashed) || crashed
					w.must(work())
				}
				w.expectWrites("comment 2, close 2, reopen 2, comment 2")
				if board := w.board(); !board.Clusters.Rulings.Rejected(triage.Pair{Number: 2, Target: 1}) || len(board.Facts.Decisions) != 2 {
					t.Fatalf("after a crash at boundary %d the decisions are %v", boundary, board.Facts.Decisions)
				}
			}
		})
	}
}

func TestWhatHappensAfterSigningSkipsTheRow(t *testing.T) {
	store := dbtest.Open(t, dbtest.SQLite(t))
	for why, act := range map[string]func(*world){
		"has been edited":          func(w *world) { w.hub.Edit(2, "Another matter", "") },
		"author2 has commented":    func(w *world) { w.hub.Comment(2, "author2", "No.") },
		"no longer open":           func(w *world) { w.hub.Transfer(2) },
		"it is locked":             func(w *world) { w.hub.Lock(2) },
		"assigned to a maintainer": func(w *world) { w.hub.Assign(2, "keeper") },
		"a maintainer wrote it": func(w *world) {
			w.hub.SetCollaborators(sandbox.Collaborator{Login: "Author2", Permission: ghclient.PermissionAdmin})
		},
		"already closed into it": func(w *world) { w.hub.CloseAsDuplicate(5, 2); w.hub.CloseAsDuplicate(4, 1) },
		"has been rejected":      func(w *world) { w.must(w.decide(triage.Reject, 2, 1)) },
		"nor the precision gate": func(w *world) {
			w.judge(localJudge, triage.Pair{Number: 2, Target: 1})
			w.must(errors.Join(w.decide(triage.Undo, 0, 0), w.decide(triage.Undo, 0, 0), w.decide(triage.Accept, 3, 1)))
		},
	} {
		t.Run(why, func(t *testing.T) {
			w := acceptedWorld(t, store, triage.Issue)
			planned := w.sign()
			act(w)
			result, err := closing.Apply(t.Context(), w.env, closing.ApplyOptions{RunID: planned.Run.ID})
			w.expect("2 skipped, 3 closed")(outcomes(result), err)
			w.expectWrites("comment 3, close 3")
			if detail := result.Rows[0].Detail; !strings.Contains(detail, why) {
				t.Errorf("the reason is %q", detail)
			}
		})
	}
}

func TestAPushAfterSigningSkipsTheRow(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		for pushed, want := range map[int]string{2: "2 skipped, 3 closed", 1: "2 skipped, 3 skipped"} {
			w := acceptedWorld(t, store, triage.PullRequest)
			w.hub.Push(pushed)
			w.sync()
			planned := w.sign()
			w.hub.Push(pushed)
			result, err := closing.Apply(t.Context(), w.env, closing.ApplyOptions{RunID: planned.Run.ID})
			w.expect(want)(outcomes(result), err)
			if detail := result.Rows[0].Detail; !strings.Contains(detail, "pushed to") {
				t.Errorf("the reason is %q", detail)
			}
		}
	})
}

func TestAnItemThatStaysWithheldDoesNotStallAnApply(t *testing.T) {
	w := onSQLite(t)
	planned := w.sign()
	w.hub.Comment(5, "author5", "Any news?")
	w.pass(2 * time.Hour)
	w.hub.Intercept(func(op sandbox.Operation) (r sandbox.Reaction) {
		// A listing from before the hole is long.
		if since, _ := time.Parse(time.RFC3339, fmt.Sprint(op.Variables["since"])); op.Name == "Issues" && since.Before(epoch.Add(time.Hour)) {
			w.pass(time.Minute)
			r.Fault = sandbox.WithheldItem
		}
		return r
	})
	w.expect("2 closed, 3 closed")(w.apply(planned))
}

func TestOwnAndEarlierCommentsAreNoObjection(t *testing.T) {
	w := onSQLite(t)
	w.skew = -time.Hour
	w.hub.Comment(2, "author2", "Any news?")
	w.pass(time.Minute)
	planned := w.sign()
	w.hub.Comment(3, "triager", "This looks like #1.")
	w.expect("2 closed, 3 closed")(w.apply(planned))
}

func TestAFailureOfOneRowSparesTheRest(t *testing.T) {
	eachStore(t, func(w *world) {
		planned := w.sign()
		w.hub.Intercept(func(op sandbox.Operation) (r sandbox.Reaction) {
			if op.Name == "CloseDuplicate" && op.Number == 2 {
				r.Fault = sandbox.BadGateway
			}
			return r
		})
		result, err := closing.Apply(w.Context(), w.env, closing.ApplyOptions{RunID: planned.Run.ID})
		w.expect("2 failed, 3 closed")(outcomes(result), err)
		if result.Report.Status != pipeline.StatusPartial {
			w.Errorf("the status is %s", result.Report.Status)
		}
		w.hub.Intercept(nil)
		w.expect("2 closed")(w.apply(planned))
		w.expectWrites("comment 2, comment 3, close 3, close 2")
	})
}

func TestALostAnswerIsLookedUp(t *testing.T) {
	for _, name := range []string{"Comment", "CloseDuplicate"} {
		for _, tookEffect := range []bool{true, false} {
			w := onSQLite(t)
			planned := w.sign()
			w.failOnce(name, sandbox.Reaction{Fault: sandbox.GatewayTimeout, AfterEffect: tookEffect})
			w.expect("2 closed, 3 closed")(w.apply(planned))
			w.expectWrites(bothClosed)
		}
	}
}

func TestALostWriteIsCheckedBeforeItIsSentAgain(t *testing.T) {
	w := onSQLite(t)
	planned := w.sign()
	w.failOnce("CloseDuplicate", sandbox.Reaction{Fault: sandbox.BadGateway, Then: func() { w.hub.Comment(2, "author2", "No.") }})
	w.expect("2 failed, 3 closed")(w.apply(planned))
	w.expect("2 skipped")(w.apply(planned))
	w.expectWrites("comment 2, comment 3, close 3")
}

func TestAFailureOfEveryRowStops(t *testing.T) {
	w := onSQLite(t)
	planned := w.sign()
	w.failOnce("CloseDuplicate", sandbox.Reaction{Fault: sandbox.BadCredentials})
	if _, err := w.apply(planned); !errors.Is(err, ghclient.ErrNotAuthenticated) {
		t.Fatal(err)
	}
	w.expectWrites("comment 2")

	// A new run takes over the comment of the one that stopped.
	w.must(w.decide(triage.Accept, 4, 1))
	w.expect("2 closed, 3 closed, 4 closed")(w.apply(w.sign()))
	w.expect("2 skipped, 3 skipped")(w.apply(planned))
	w.expectWrites(bothClosed + ", comment 4, close 4")
}

func TestAReopeningDuringACrashStands(t *testing.T) {
	w := acceptedWorld(t, dbtest.Open(t, dbtest.SQLite(t)), triage.PullRequest)
	planned := w.sign()
	w.failOnce("ClosePull", sandbox.Reaction{Then: func() { w.fuse.Store(1) }})
	if err := w.crashing(0, func() error { _, err := w.apply(planned); return err }); !errors.Is(err, errCrashed) {
		t.Fatal(err)
	}
	w.hub.Reopen(2)
	w.expect("2 skipped, 3 closed")(w.apply(planned))
	w.expectWrites(bothClosed)
	if !w.board().Clusters.Rulings.Rejected(triage.Pair{Number: 2, Target: 1}) {
		t.Error("the pair is not rejected")
	}
}

func TestAWaitIsShownAndCanBeCancelled(t *testing.T) {
	w := onSQLite(t)
	planned := w.sign()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	w.env.Progress = func(p pipeline.Progress) {
		if p.Stage == pipeline.StageApply && p.WaitUntil.Sub(w.now()) >= time.Minute {
			cancel()
		}
	}
	w.failOnce("CloseDuplicate", sandbox.Reaction{Fault: sandbox.SubmittedTooQuickly})
	if _, err := closing.Apply(ctx, w.env, closing.ApplyOptions{RunID: planned.Run.ID}); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	w.expect("2 closed, 3 closed")(w.apply(planned))
	w.expectWrites(bothClosed)
}

func TestALongApplyKeepsToTheLimitsThatItForetold(t *testing.T) {
	if testing.Short() {
		t.Skip("it closes 260 issues")
	}
	const closes = 260
	w := newWorld(t, dbtest.Open(t, dbtest.SQLite(t)), triage.Issue, closes+1, sandbox.Options{LimitWrites: true})
	facts := w.board().Facts
	var accepts []triage.Decision
	for n := 2; n <= closes+1; n++ {
		accepts = append(accepts, triage.Decision{
			Type: triage.Issue, Action: triage.Accept, Via: triage.ViaCluster, Pair: triage.Pair{Number: n, Target: 1},
			ItemHash: facts.Item(n).ContentHash, TargetHash: facts.Item(1).ContentHash,
		})
	}
	_, err := w.repo().Decisions.Append(t.Context(), accepts)
	w.must(err)
	var foretold time.Duration
	_, err = closing.Apply(t.Context(), w.env, closing.ApplyOptions{RunID: w.sign().Run.ID, Confirm: func(p closing.Prospect) error {
		foretold = p.Takes
		return nil
	}})
	w.must(err)

	writes := w.hub.Writes()
	if took := writes[len(writes)-1].At.Sub(writes[0].At); len(writes) != 2*closes || took < foretold || took > foretold*11/10 {
		t.Errorf("%d writes took %s, and %s was foretold", len(writes), took, foretold)
	}
	for i := 500; i < len(writes); i++ {
		if writes[i].At.Sub(writes[i-500].At) < time.Hour {
			t.Fatalf("write %d is the 501st within an hour", i)
		}
	}
}

func TestApplyRefusesBeforeAnyWrite(t *testing.T) {
	errNo := errors.New("no")
	store := dbtest.Open(t, dbtest.SQLite(t))
	for want, arrange := range map[error]func(*world, *closing.ApplyOptions){
		errNo:                func(_ *world, o *closing.ApplyOptions) { o.Confirm = func(closing.Prospect) error { return errNo } },
		ghclient.ErrArchived: func(w *world, _ *closing.ApplyOptions) { w.hub.Archive() },
		ingest.ErrNoMaintainers: func(w *world, _ *closing.ApplyOptions) {
			w.failOnce("Collaborators", sandbox.Reaction{Fault: sandbox.Forbidden})
		},
		db.ErrLocked: func(w *world, _ *closing.ApplyOptions) {
			lock, err := w.repo().LockApply(w.Context())
			w.must(err)
			w.Cleanup(lock.Release)
		},
	} {
		w := acceptedWorld(t, store, triage.Issue)
		opts := closing.ApplyOptions{RunID: w.sign().Run.ID}
		arrange(w, &opts)
		if _, err := closing.Apply(t.Context(), w.env, opts); !errors.Is(err, want) {
			t.Errorf("the error is %v, want %v", err, want)
		}
		w.expectWrites("")
	}
}

func TestApplyOnARenamedRepositoryOfAnOldServer(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		w := newWorld(t, store, triage.Issue, 3, sandbox.Options{NoDuplicateFields: true, StrictNames: true})
		w.must(w.decide(triage.Accept, 2, 1))
		planned := w.sign()
		w.hub.Rename("acme", "gadgets")
		w.expect("2 closed")(w.apply(planned))

		// The server keeps no link, so only the store can prevent a chain.
		w.must(w.decide(triage.Accept, 1, 3))
		w.must(w.decide(triage.Pin, 3, 0))
		if row, _ := w.board().Row(1); row.SkipReason != triage.SkipWouldCreateChain {
			t.Errorf("the row is %+v", row)
		}
		w.expect("2 undone")(w.undo(planned))
	})
}

func TestAGitHubAppCanApplyAndUndo(t *testing.T) {
	w := newWorld(t, dbtest.Open(t, dbtest.SQLite(t)), triage.Issue, 2, sandbox.Options{AsApp: true})
	w.must(w.decide(triage.Accept, 2, 1))
	planned := w.sign()
	w.expect("2 closed")(w.apply(planned))
	w.expect("2 undone")(w.undo(planned))
}

func TestUndoLeavesAloneWhatOthersChanged(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		w := newWorld(t, store, triage.Issue, 7, sandbox.Options{})
		for n := 2; n <= 7; n++ {
			w.must(w.decide(triage.Accept, n, 1))
		}
		planned := w.sign()
		_, err := w.apply(planned)
		w.must(err)
		w.hub.Comment(2, "author2", "This is another bug.")
		w.hub.Reopen(3)
		w.hub.Reopen(4)
		w.hub.CloseAsDuplicate(4, 1)
		w.hub.Lock(5)
		w.hub.Delete(6)
		w.expect("7 undone")(w.undo(planned, 7))
		w.expect("2 undone, 3 skipped, 4 skipped, 5 skipped, 6 skipped")(w.undo(planned))
		if closes := w.board().Plan.Closes(); len(closes) > 0 {
			t.Errorf("the plan would close again: %v", closes)
		}

		// A close that is made anew is explained anew.
		w.must(w.decide(triage.Accept, 7, 1))
		w.expect("7 closed")(w.apply(w.sign()))
		if n := len(w.hub.Comments(7)); n != 3 {
			t.Errorf("#7 has %d comments", n)
		}
	})
}

func TestAftermath(t *testing.T) {
	eachStore(t, func(w *world) {
		expect := func(want string) {
			w.Helper()
			w.sync()
			var got []string
			for _, s := range closing.Aftermath(w.board().Facts) {
				got = append(got, fmt.Sprint(s.Closure.Number, " ", s.What))
			}
			if strings.Join(got, "; ") != want {
				w.Errorf("the aftermath is %q, want %q", got, want)
			}
		}
		w.hub.Comment(2, "author2", "Before the plan.")
		w.hub.Comment(1, "author1", "So is this.")
		w.expect("2 closed, 3 closed")(w.apply(w.sign()))
		expect("")
		w.hub.Comment(2, "author2", "Why?")
		w.hub.Reopen(3)
		expect("2 has a reply; 3 was reopened")
		w.hub.Close(1, triage.ReasonNotPlanned)
		w.hub.Close(3, triage.ReasonCompleted)
		expect("2 has a reply; 2 lost its canonical, which was closed as not planned")
	})
}
