package review_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"dupcanon/db"
	"dupcanon/db/dbtest"
	"dupcanon/pipeline"
	"dupcanon/pipeline/internal/pipelinetest"
	"dupcanon/pipeline/review"
	"dupcanon/triage"
)

var issues = review.Options{Scope: triage.Scope{Type: triage.Issue, Source: triage.SourceRaw}}

// desk is a reviewer at a repository of six issues: #5 is a maintainer's, and
// #6 is closed.
type desk struct {
	*testing.T
	*review.Session
	env  *pipeline.Env
	repo *db.Repo
}

func eachDesk(t *testing.T, test func(d desk)) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		d := desk{T: t, env: pipelinetest.Env(store, t.TempDir())}
		d.env.Now = func() time.Time { return time.Date(2026, 5, 1, 0, 0, 0, 0, time.UTC) }
		var err error
		d.repo, err = store.AddRepo(t.Context(), d.env.Repo, d.env.Now())
		d.check(err)
		items := make([]triage.Item, 6)
		for i := range items {
			items[i] = triage.Item{Type: triage.Issue, Number: i + 1, Title: fmt.Sprint("report ", i+1), State: triage.StateOpen, Author: "reporter", AssigneesKnown: true}
		}
		items[4].Author, items[5].State = "keeper", triage.StateClosed
		d.save(items...)
		d.check(d.repo.Maintainers.Put(t.Context(), triage.Maintainers{Origin: triage.FromList, Logins: []string{"keeper"}}, d.env.Now()))
		test(d.as("ann"))
	})
}

func (d desk) check(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d desk) save(items ...triage.Item) {
	_, err := d.repo.Items.Save(d.Context(), items, d.env.Now())
	d.check(err)
}

// as opens a new session for a user.
func (d desk) as(user string) desk {
	env := *d.env
	env.User, d.env = user, &env
	var err error
	d.Session, err = review.Open(d.Context(), d.env, issues)
	d.check(err)
	return d
}

func (d desk) try(action triage.Action, pairs ...[2]int) (review.Outcome, error) {
	req := review.Request{Action: action, Via: triage.ViaKey, Shown: d.Board().Latest()}
	for _, p := range pairs {
		req.Choices = append(req.Choices, review.Choice{Item: d.Board().Facts.Item(p[0]), Target: d.Board().Facts.Item(p[1])})
	}
	return d.Decide(d.Context(), req)
}

// hears checks the answer to a decision, be it a message or a refusal.
func (d desk) hears(want string) func(review.Outcome, error) {
	return func(outcome review.Outcome, err error) {
		d.Helper()
		if got := fmt.Sprint(outcome.Message, err); !strings.Contains(got, want) {
			d.Errorf("the answer is %q, want %q", got, want)
		}
	}
}

func TestADecisionAnswersWithItsRowOrWhatBlocksIt(t *testing.T) {
	eachDesk(t, func(d desk) {
		d.hears("#2 will close into #1.")(d.try(triage.Accept, [2]int{2, 1}))
		d.hears("#3 will close into #1, the canonical because a reviewer accepted")(d.try(triage.Accept, [2]int{3, 2}))
		d.hears("#5 will not be closed: a maintainer wrote it (maintainer_author). To lift that, make it the canonical")(d.try(triage.Accept, [2]int{5, 1}))
		d.hears("#4 will not be closed: the canonical is no longer open")(d.try(triage.Accept, [2]int{4, 6}))
		d.hears("Pinned #5")(d.try(triage.Pin, [2]int{5, 0}))
		if closes := d.Board().Plan.Closes(); len(closes) != 3 || closes[0].Canonical != 5 {
			d.Errorf("after the pin the closes are %+v", closes)
		}
	})
}

func TestARefusedDecisionStoresNothing(t *testing.T) {
	eachDesk(t, func(d desk) {
		d.hears("will close")(d.try(triage.Accept, [2]int{2, 1}))
		d.hears("#3 is not a duplicate of #1")(d.as("bob").try(triage.Reject, [2]int{3, 1}))

		d.hears("would join #3 and #1, which bob rejected on 2026-05-01")(d.try(triage.Accept, [2]int{4, 1}, [2]int{3, 2}))
		d.hears("cannot be a duplicate of itself")(d.try(triage.Accept, [2]int{4, 4}))
		d.hears("it is not open")(d.try(triage.Pin, [2]int{6, 0}))

		onScreen := review.Choice{Item: d.Board().Facts.Item(4), Target: d.Board().Facts.Item(1)}
		edited := *onScreen.Item
		edited.Body = "now about something else"
		d.save(edited)
		_, err := d.Reload(d.Context())
		d.check(err)
		d.hears("was edited while you read it")(d.Decide(d.Context(), review.Request{Action: triage.Accept, Choices: []review.Choice{onScreen}}))

		if log := d.Board().Facts.Decisions; len(log) != 2 {
			d.Errorf("the log is %+v", log)
		}
		d.hears("#3 will close into #1.")(d.try(triage.Accept, [2]int{3, 1}))
	})
}

func TestUndoGoesBackThroughOnesOwnActsAcrossSessions(t *testing.T) {
	eachDesk(t, func(d desk) {
		d.hears("Accepted 2 pairs. All will close.")(d.try(triage.Accept, [2]int{2, 1}, [2]int{3, 1}))
		d.hears("Skipped")(d.try(triage.Skip, [2]int{2, 1}))
		d.hears("will close")(d.as("bob").try(triage.Accept, [2]int{4, 1}))

		d.hears("Undid the skip of #2 and #1")(d.as("ann").Undo(d.Context(), triage.ViaKey))
		d.hears("Undid the accept of 2 pairs")(d.as("ann").Undo(d.Context(), triage.ViaKey))
		if _, err := d.Undo(d.Context(), triage.ViaKey); !errors.Is(err, review.ErrNothingToUndo) {
			d.Errorf("a third undo: %v", err)
		}
		if rows := d.Board().Plan.Rows; len(rows) != 1 || rows[0].Number != 4 {
			d.Errorf("the rows are %+v", rows)
		}
	})
}

func TestADecisionRecordsWhatItsAuthorHadSeen(t *testing.T) {
	eachDesk(t, func(d desk) {
		d.hears("will close")(d.try(triage.Accept, [2]int{2, 1}))
		d.hears("Rejected")(d.as("bob").try(triage.Reject, [2]int{1, 2}))
		outcome, err := d.try(triage.Skip, [2]int{2, 1})
		d.check(err)
		got := outcome.Decisions[0]
		if got.Seq != 3 || got.Seen != 1 || got.By != "ann" || got.Via != triage.ViaKey || got.ItemHash != triage.ContentHash(triage.Issue, "report 2", "") {
			d.Errorf("stored %+v", got)
		}
	})
}
