package db_test

import (
	"errors"
	"testing"

	"golang.org/x/sync/errgroup"

	"dupcanon/db"
	"dupcanon/db/dbtest"
	"dupcanon/triage"
)

func TestDecisionLog(t *testing.T) {
	eachRepo(t, func(t *testing.T, r fixture) {
		ctx := t.Context()
		pin := triage.Decision{Type: triage.PullRequest, Action: triage.Pin, Pair: triage.Pair{Number: 7}, Via: "later"}
		undo := triage.Decision{Type: triage.Issue, Action: triage.Undo, Undoes: 1, Seen: 1, By: "a\x00", At: noon.Local().Add(1)}
		log := must(r.Decisions.Append(ctx, []triage.Decision{accept(2, 1), accept(3, 1)}))
		_, err := r.Decisions.Append(ctx, []triage.Decision{accept(4, 1), accept(4, 7)})
		fails(t, err, "does not hold an item")
		log = append(log, must(r.Decisions.Append(ctx, []triage.Decision{undo, pin}))...)
		for i, d := range log {
			same(t, [2]int64{d.Seq, d.Batch}, [2]int64{int64(i + 1), int64(i/2*2 + 1)})
		}
		same(t, must(r.Decisions.Since(ctx, triage.Issue, 1)), log[1:3])
		same(t, must(r.Decisions.Since(ctx, triage.PullRequest, 0)), log[3:])

		for _, change := range []string{`UPDATE decisions SET action = 'reject'`, `DELETE FROM decisions`} {
			_, err := rawSQL(t, r.location).Exec(change)
			fails(t, err, "append-only")
		}
	})
}

func TestFollowerMissesNoDecisionOfConcurrentWriters(t *testing.T) {
	eachRepo(t, func(t *testing.T, r fixture) {
		const writers, appends = 4, 15
		g, ctx := errgroup.WithContext(t.Context())
		for range writers {
			own := must(dbtest.Open(t, r.location).Repo(ctx, widgets))
			g.Go(func() (err error) {
				for i := 0; i < appends && err == nil; i++ {
					_, err = own.Decisions.Append(ctx, []triage.Decision{accept(2, 1), accept(3, 1)})
				}
				return err
			})
		}
		for seen := int64(0); seen < 2*writers*appends && ctx.Err() == nil; {
			for _, d := range must(r.Decisions.Since(t.Context(), triage.Issue, seen)) {
				same(t, d.Seq, seen+1)
				seen = d.Seq
			}
		}
		ok(t, g.Wait())
	})
}

func TestCloseRuns(t *testing.T) {
	eachRepo(t, func(t *testing.T, r fixture) {
		ctx := t.Context()
		notFound := func(_ any, err error) { t.Helper(); same(t, errors.Is(err, db.ErrNotFound), true) }
		notFound(r.CloseRuns.Latest(ctx, issues))
		_, _, err := r.store.CloseRun(ctx, "zz")
		notFound(nil, err)

		first, second := closeRun("zz"), closeRun("aa")
		second.Plan.Rows = nil
		ok(t, r.CloseRuns.Add(ctx, first))
		ok(t, r.CloseRuns.Add(ctx, second))
		fails(t, r.CloseRuns.Add(ctx, closeRun("aa")), "close run aa")
		same(t, must(r.CloseRuns.Latest(ctx, issues)), second)
		notFound(r.CloseRuns.Latest(ctx, intents))
		owner, run, err := r.store.CloseRun(ctx, "zz")
		ok(t, err)
		same(t, owner.Name(), widgets)
		same(t, run, first)

		same(t, must(r.CloseRuns.FinishedAt(ctx, "zz")).IsZero(), true)
		ok(t, r.CloseRuns.Finish(ctx, "zz", later))
		same(t, must(r.CloseRuns.FinishedAt(ctx, "zz")), later)

		notFound(r.CloseRuns.Approval(ctx, "zz"))
		_, _, err = r.CloseRuns.LatestApproved(ctx, issues)
		notFound(nil, err)
		signed := db.Approval{By: "bo", At: later, File: "{\r\n}\n"}
		ok(t, r.CloseRuns.Approve(ctx, "zz", db.Approval{By: "ana", At: noon}))
		ok(t, r.CloseRuns.Approve(ctx, "aa", db.Approval{By: "ana", At: noon}))
		ok(t, r.CloseRuns.Approve(ctx, "zz", signed))
		same(t, must(r.CloseRuns.Approval(ctx, "zz")), signed)
		run, approval, err := r.CloseRuns.LatestApproved(ctx, issues)
		ok(t, err)
		same(t, run, first)
		same(t, approval, signed)

		other := must(r.store.Repo(ctx, gadgets))
		notFound(other.CloseRuns.Approval(ctx, "zz"))
		notFound(nil, other.CloseRuns.Approve(ctx, "zz", signed))
		notFound(nil, other.CloseRuns.Finish(ctx, "zz", noon))
		notFound(nil, other.Closures.Record(ctx, closure("zz", 2, triage.OutcomeClosed), nil))
	})
}

func TestClosuresAndReopens(t *testing.T) {
	eachRepo(t, func(t *testing.T, r fixture) {
		ctx := t.Context()
		ok(t, r.CloseRuns.Add(ctx, closeRun("r1")))
		ok(t, r.CloseRuns.Add(ctx, closeRun("r2")))
		accepted := must(r.Decisions.Append(ctx, []triage.Decision{accept(2, 1)}))[0]
		closed := func(number int) *triage.Item {
			it := issue(number)
			it.State = triage.StateClosed
			return &it
		}
		var want []triage.Closure
		for _, number := range []int{2, 3, 4} {
			ok(t, r.Closures.Record(ctx, closure("r1", number, triage.OutcomeIntended), nil))
			want = append(want, closure("r1", number, triage.OutcomeClosed))
			ok(t, r.Closures.Record(ctx, want[number-2], closed(number)))
		}
		want = append(want, closure("r2", 5, triage.OutcomeIntended))
		ok(t, r.Closures.Record(ctx, want[3], nil))
		broken := closure("r2", 6, triage.OutcomeClosed)
		broken.Target = 99
		fails(t, r.Closures.Record(ctx, broken, closed(6)), "#6")
		same(t, must(r.Items.Counts(ctx, triage.Issue)), db.ItemCounts{Open: 3, Closed: 3})
		same(t, must(r.Closures.RecordReopens(ctx, later)), 0)

		must(r.Items.Save(ctx, []triage.Item{issue(2), issue(3)}, later))
		same(t, must(r.Closures.RecordReopens(ctx, later)), 2)
		same(t, must(r.Closures.RecordReopens(ctx, later)), 0)
		for i := range 2 {
			want[i].Outcome, want[i].At = triage.OutcomeReopened, later
		}
		same(t, must(r.Closures.List(ctx, triage.Issue)), want)
		same(t, must(r.Closures.OfRun(ctx, "r2")), want[3:])

		items, rejects := must(r.Items.Heads(ctx, triage.Issue)), must(r.Decisions.Since(ctx, triage.Issue, accepted.Seq))
		same(t, rejects[0], triage.Decision{Seq: 2, Batch: 2, Type: triage.Issue, Action: triage.Reject, Pair: accepted.Pair,
			ItemHash: items[1].ContentHash, TargetHash: items[0].ContentHash, By: "github", At: later, Via: triage.ViaReopen, Seen: 1})
		same(t, rejects[1].Batch, 3)
	})
}
