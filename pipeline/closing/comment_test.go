package closing_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"dupcanon/db"
	"dupcanon/db/dbtest"
	"dupcanon/ghclient/sandbox"
	"dupcanon/pipeline/closing"
	"dupcanon/triage"
)

var landsLate = sandbox.Reaction{Fault: sandbox.GatewayTimeout, EffectAfter: 100 * time.Second}

// expectWritesInTheEnd lets every late write land first.
func (w *world) expectWritesInTheEnd(want string) {
	w.Helper()
	w.pass(time.Hour)
	w.sync()
	w.expectWrites(want)
}

// crashOnALateComment crashes work while its first comment is on its way.
func (w *world) crashOnALateComment(work func() (string, error)) {
	w.Helper()
	late := landsLate
	late.Then = func() { w.fuse.Store(1) }
	w.failOnce("Comment", late)
	if err := w.crashing(0, func() error { _, err := work(); return err }); !errors.Is(err, errCrashed) {
		w.Fatal(err)
	}
}

func TestALateCommentIsNotPostedTwice(t *testing.T) {
	const bothUndone = bothClosed + ", reopen 2, comment 2, reopen 3, comment 3"
	t.Run("in one process", func(t *testing.T) {
		w := onSQLite(t)
		planned := w.sign()
		w.failOnce("Comment", landsLate)
		w.expect("2 closed, 3 closed")(w.apply(planned))
		w.failOnce("Comment", landsLate)
		w.expect("2 undone, 3 undone")(w.undo(planned))
		w.expectWritesInTheEnd(bothUndone)
	})
	t.Run("after a crash", func(t *testing.T) {
		w := onSQLite(t)
		planned := w.sign()
		w.crashOnALateComment(func() (string, error) { return w.apply(planned) })
		w.expect("2 closed, 3 closed")(w.apply(planned))
		w.crashOnALateComment(func() (string, error) { return w.undo(planned) })
		w.expect("2 undone, 3 undone")(w.undo(planned))
		w.expectWritesInTheEnd(bothUndone)
	})
	t.Run("by another run", func(t *testing.T) {
		w := onSQLite(t)
		w.crashOnALateComment(func() (string, error) { return w.apply(w.sign()) })
		w.must(w.decide(triage.Accept, 4, 1))
		w.expect("2 closed, 3 closed, 4 closed")(w.apply(w.sign()))
		w.expectWritesInTheEnd(bothClosed + ", comment 4, close 4")
	})
	t.Run("when its repeat waited for a limit", func(t *testing.T) {
		w := onSQLite(t)
		planned := w.sign()
		w.failOnce("Comment", sandbox.Reaction{Fault: sandbox.BadGateway, EffectAfter: 5 * time.Minute, Then: func() {
			w.failOnce("Comment", sandbox.Reaction{Fault: sandbox.PrimaryLimit403})
		}})
		w.expect("2 closed, 3 closed")(w.apply(planned))
		w.expectWritesInTheEnd(bothClosed)
	})
}

func TestAnOldIntentIsNotWaitedFor(t *testing.T) {
	w := onSQLite(t)
	planned := w.sign()
	w.failOnce("Comment", sandbox.Reaction{Fault: sandbox.BadCredentials})
	if _, err := w.apply(planned); err == nil {
		t.Fatal("the apply went on")
	}
	w.pass(time.Hour)
	w.onWait = func(d time.Duration) {
		if d > time.Second {
			t.Errorf("it waited %s", d)
		}
	}
	w.expect("2 closed, 3 closed")(w.apply(planned))
}

func TestUndoSaysNothingOnAPullRequestThatCannotBeReopened(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		w := acceptedWorld(t, store, triage.PullRequest)
		planned := w.sign()
		w.expect("2 closed, 3 closed")(w.apply(planned))
		w.hub.DeleteBranch(2)
		result, err := closing.Undo(t.Context(), w.env, closing.UndoOptions{RunID: planned.Run.ID})
		w.expect("2 failed, 3 undone")(outcomes(result), err)
		w.expectWrites(bothClosed + ", reopen 3, comment 3")
		if detail := result.Rows[0].Detail; !strings.Contains(detail, "restore it") {
			t.Errorf("the reason is %q", detail)
		}

		w.hub.RestoreBranch(2)
		w.expect("2 undone")(w.undo(planned))
		w.expect("")(w.undo(planned))
		w.expectWrites(bothClosed + ", reopen 3, comment 3, reopen 2, comment 2")
	})
}

func TestUndoMakesUpForAFailedCommentWhileTheItemIsOpen(t *testing.T) {
	w := onSQLite(t)
	planned := w.sign()
	w.expect("2 closed, 3 closed")(w.apply(planned))
	w.hub.Intercept(func(op sandbox.Operation) (r sandbox.Reaction) {
		if op.Name == "Comment" {
			r.Fault = sandbox.Unprocessable
		}
		return r
	})
	w.expect("2 failed, 3 failed")(w.undo(planned))
	w.hub.Intercept(nil)
	w.hub.Close(3, triage.ReasonCompleted)
	w.sync()
	w.expect("2 undone, 3 undone")(w.undo(planned))
	w.expect("")(w.undo(planned))
	w.expectWrites(bothClosed + ", reopen 2, reopen 3, comment 2")
}
