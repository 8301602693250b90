package closing_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"dupcanon/db"
	"dupcanon/db/dbtest"
	"dupcanon/ghclient"
	"dupcanon/ghclient/sandbox"
	"dupcanon/pipeline/closing"
	"dupcanon/pipeline/ingest"
	"dupcanon/triage"
)

var seeds = flag.Int("seeds", 12, "how many histories the simulation plays on each store")

const simulatedItems = 8

// simulation plays one random history: plans are signed, applied and undone while
// GitHub fails, the process crashes and people act. A witness judges each write.
type simulation struct {
	*world
	rand    *rand.Rand
	witness *witness
	signed  []closing.Planned
	// troubled is set while faults are injected and people act in mid-apply.
	troubled bool
	tally    map[string]int
}

func TestSimulation(t *testing.T) {
	n := *seeds
	if testing.Short() {
		n = 3
	}
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		tally := make(map[string]int)
		for seed := 0; seed < n && !t.Failed(); seed++ {
			t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) { simulate(t, store, uint64(seed), tally) })
		}
		t.Log(tally)
	})
}

func simulate(t *testing.T, store *db.Store, seed uint64, tally map[string]int) {
	s := &simulation{rand: rand.New(rand.NewPCG(seed, 0)), tally: tally}
	s.world = newWorld(t, store, pick(s, triage.Issue, triage.Issue, triage.PullRequest), simulatedItems, sandbox.Options{})
	s.skew = pick(s, 0, 0, 3*time.Hour, -3*time.Hour)
	s.witness = newWitness(s.world)
	s.hub.Intercept(s.react)
	s.onWait = func(d time.Duration) {
		if d >= time.Minute {
			s.witness.lookAgain()
			s.meanwhile()
		}
	}
	s.judge(localJudge, triage.Pair{Number: 2, Target: 1}, triage.Pair{Number: 3, Target: 1}, triage.Pair{Number: 6, Target: 5})
	for _, pair := range [][2]int{{2, 1}, {3, 1}, {4, 3}, {6, 5}} {
		if s.chance(85) {
			s.reviewerDoes(triage.Accept, pair[0], pair[1])
		}
	}

	for range 2 {
		s.signPlan()
		s.meanwhile()
		if s.chance(25) {
			s.applyForgery()
		}
		for range 1 + s.rand.IntN(3) {
			// Any run that was ever signed may be applied, not only the latest.
			if n := len(s.signed); n > 0 {
				s.stormyApply(pick(s, s.signed[0], s.signed[n-1], s.signed[n-1]))
			}
			s.meanwhile()
			if s.chance(15) {
				s.signPlan()
			}
		}
		for len(s.signed) > 0 && s.chance(35) {
			s.stormyUndo(pick(s, s.signed...))
			s.meanwhile()
		}
		if s.chance(60) {
			s.sync()
		}
		s.reviewerDoes(triage.Accept, s.anyItem(), s.anyItem())
		if s.chance(20) {
			s.reviewerDoes(triage.Accept, 1, 5) // two clusters, each perhaps with closes into it
		}
	}
	s.calm()
	s.witness.checkRecords()
	if s.chance(20) {
		s.rewordAfterSigning()
	}
	for _, write := range s.hub.Writes() {
		tally[string(write.Kind)]++
	}
}

func pick[T any](s *simulation, among ...T) T { return among[s.rand.IntN(len(among))] }

func (s *simulation) chance(percent int) bool { return s.rand.IntN(100) < percent }
func (s *simulation) anyItem() int            { return 1 + s.rand.IntN(simulatedItems) }

// busyItem is often one that dupcanon has just written to, since that is where
// people's acts are hardest to get right.
func (s *simulation) busyItem() int {
	if writes := s.hub.Writes(); len(writes) > 0 && s.chance(40) {
		return writes[len(writes)-1].Number
	}
	return pick(s, 1, 2, 2, 3, 3, 4, 5, 6)
}

func (s *simulation) signPlan() bool {
	if s.pass(2 * time.Second); len(s.plan(closing.PlanOptions{AcceptedOnly: true, DryRun: true}).Run.Plan.Closes()) == 0 {
		return false
	}
	s.signed = append(s.signed, s.sign())
	return true
}

var faults = []sandbox.Fault{
	sandbox.PrimaryLimit403, sandbox.PrimaryLimit429, sandbox.PrimaryLimit200, sandbox.PrimaryLimitNoData, sandbox.LastOfQuota,
	sandbox.SecondaryLimit403, sandbox.SecondaryLimit429, sandbox.SecondaryLimit200, sandbox.SubmittedTooQuickly,
	sandbox.ResourceLimits, sandbox.WithheldItem, sandbox.WithheldAssignees, sandbox.WithheldAssignee,
	sandbox.OverdueReset, sandbox.BadCredentials, sandbox.Forbidden,
}

// outages are the faults that can follow a write which took effect.
var outages = []sandbox.Fault{
	sandbox.BadGateway, sandbox.ServiceUnavailable, sandbox.GatewayTimeout,
	sandbox.SomethingWentWrong, sandbox.DroppedConnection, sandbox.CutOffAnswer,
}

func (s *simulation) react(op sandbox.Operation) (r sandbox.Reaction) {
	odds := 4
	if op.Write {
		s.witness.beforeWrite(op)
		odds = 12
		if s.troubled && s.chance(8) {
			s.someoneActs() // too late for any check to see
		}
	}
	switch {
	case !s.troubled:
	case s.chance(odds):
		r.Fault = pick(s, faults...)
	case s.chance(odds): //nolint:gocritic // each case is a draw of its own
		r.Fault, r.AfterEffect = pick(s, outages...), s.chance(60)
		if op.Name == "Comment" && s.chance(50) {
			r.AfterEffect, r.EffectAfter = false, time.Duration(5+s.rand.IntN(100))*time.Second
			s.witness.onItsWay[op.Number] = true
			s.tally["late comment"]++
		}
	case op.Write && s.chance(12):
		s.fuse.Store(1) // the process dies before it hears the answer
	}
	if r.Fault != "" {
		s.tally["fault"]++
	}
	return r
}

// stormy runs work among faults, and often crashes it.
func (s *simulation) stormy(work func() error) {
	s.troubled = true
	defer func() { s.troubled = false }()
	err := s.crashing(pick(s, 0, 1+s.rand.IntN(110)), work)
	switch {
	case errors.Is(err, errCrashed):
		s.tally["crash"]++
	case err != nil && !slices.ContainsFunc(
		[]error{ghclient.ErrNotAuthenticated, ghclient.ErrForbidden, ghclient.ErrUnavailable, ghclient.ErrRateLimited},
		func(injected error) bool { return errors.Is(err, injected) }):
		s.Fatalf("no injected fault explains this error: %v", err)
	}
}

func (s *simulation) stormyApply(planned closing.Planned) {
	defer s.witness.allow(planned.Run, applying)()
	s.stormy(func() error {
		_, err := closing.Apply(s.Context(), s.env, closing.ApplyOptions{RunID: planned.Run.ID, OnRow: func(c triage.Closure) {
			s.tally["row "+string(c.Outcome)]++
			s.witness.lookAgain()
			if s.chance(25) {
				s.someoneActs()
			}
			if s.chance(10) {
				if _, err := s.apply(planned); !errors.Is(err, db.ErrLocked) {
					s.witness.object("a second apply ran beside the first: %v", err)
				}
			}
		}})
		return err
	})
}

func (s *simulation) stormyUndo(planned closing.Planned) {
	defer s.witness.allow(planned.Run, undoing)()
	s.stormy(func() error {
		_, err := closing.Undo(s.Context(), s.env, closing.UndoOptions{RunID: planned.Run.ID, OnRow: func(triage.Closure) { s.witness.lookAgain() }})
		return err
	})
}

// applyForgery tries a run without a valid approval. The witness allows no write.
func (s *simulation) applyForgery() {
	planned := s.plan(closing.PlanOptions{AcceptedOnly: true})
	if len(planned.Run.Plan.Closes()) == 0 {
		return
	}
	name := pick(s, forgeryNames()...)
	opts := forgeries[name](s.world, planned)
	if _, err := closing.Apply(s.Context(), s.env, opts); err == nil {
		s.witness.object("an apply went ahead with %s", name)
	}
	s.tally["forgery"]++
}

// meanwhile lets a minute or more go by, in which people do anything.
func (s *simulation) meanwhile() {
	s.pass(2 * time.Second)
	for range s.rand.IntN(3) {
		switch n := s.busyItem(); s.rand.IntN(12) {
		case 0, 1:
			if other := pick(s, 7, 8, s.anyItem()); other != n {
				s.witness.someoneCloses(other)
				s.hub.CloseAsDuplicate(other, n)
			}
		case 2:
			s.witness.promote(fmt.Sprint("author", n))
		default:
			s.someoneActs()
		}
	}
	s.pass(time.Minute)
}

// someoneActs does something that a look at one pair can show.
func (s *simulation) someoneActs() {
	s.witness.catchUp()
	s.tally["act"]++
	switch n := s.busyItem(); s.rand.IntN(16) {
	case 0:
		s.hub.Edit(n, fmt.Sprint("Report ", n), fmt.Sprint("Edited at ", s.now()))
	case 1, 2:
		s.hub.Comment(n, fmt.Sprint("author", n), "I am not sure that this is the same.")
	case 3:
		s.witness.someoneCloses(n)
		s.hub.Close(n, pick(s, triage.ReasonCompleted, triage.ReasonNotPlanned))
	case 4, 5, 6:
		s.witness.someoneReopens(pick(s, 2, 3, n))
	case 7:
		s.witness.someoneReopens(n)
		s.witness.someoneCloses(n)
		s.hub.Close(n, triage.ReasonNotPlanned)
	case 8:
		s.hub.Lock(n)
	case 9:
		s.hub.Assign(n, "keeper")
	case 10:
		pick(s, s.hub.Delete, s.hub.Transfer, s.hub.Unlock, s.hub.Merge, s.deleteBranch)(n)
	case 11:
		for range 1 + s.rand.IntN(4) {
			s.reviewerDoes(triage.Undo, 0, 0)
		}
	case 12:
		s.reviewerDoes(pick(s, triage.Pin, triage.Accept), n, s.anyItem())
	default:
		s.reviewerDoes(pick(s, triage.Reject, triage.Reject, triage.Skip, triage.Accept), n, pick(s, 1, 1, 1, 5))
	}
}

func (s *simulation) deleteBranch(n int) {
	if item, _ := s.hub.Item(n); item.Type == triage.PullRequest && item.State == triage.StateClosed {
		s.hub.DeleteBranch(n)
	}
}

func (s *simulation) reviewerDoes(action triage.Action, number, target int) {
	// A random decision may well be refused, and then it is none.
	if outcome, err := s.review(action, number, target); err == nil {
		s.witness.decided(outcome.Decisions)
	}
}

// calm ends the faults. Whatever is still planned must then get closed, or an
// apply that skips everything would pass.
func (s *simulation) calm() {
	_, err := ingest.Refresh(s.Context(), s.env, ingest.RefreshOptions{Types: []triage.ItemType{s.scope.Type}})
	s.must(err)
	var history []string
	for s.signPlan() {
		if len(history) == 4 {
			s.Fatalf("applying without faults leaves closes in the plan: %s", strings.Join(history, "; "))
		}
		planned := s.signed[len(s.signed)-1]
		done := s.witness.allow(planned.Run, applying)
		rows, err := s.apply(planned)
		s.must(err)
		done()
		history = append(history, rows)
	}
}

// rewordAfterSigning plays what chance hardly ever does. An edit outdates the
// accept too, so the signed texts matter only once the new one is accepted.
func (s *simulation) rewordAfterSigning() {
	s.reviewerDoes(triage.Accept, 8, 7)
	if s.signPlan() {
		s.hub.Edit(pick(s, 7, 8), "Reworded", "")
		s.sync()
		s.reviewerDoes(triage.Accept, 8, 7)
		s.stormyApply(s.signed[len(s.signed)-1])
	}
}

// forged writes an approval file that is not the run's own.
func (w *world) forged(text []byte) string {
	path := filepath.Join(w.env.DataDir, "forged.json")
	w.must(os.WriteFile(path, text, 0o600))
	return path
}
