package closing_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"dupcanon/db"
	"dupcanon/db/dbtest"
	"dupcanon/ghclient"
	"dupcanon/ghclient/sandbox"
	"dupcanon/pipeline"
	"dupcanon/pipeline/closing"
	"dupcanon/pipeline/ingest"
	"dupcanon/pipeline/internal/pipelinetest"
	"dupcanon/pipeline/review"
	"dupcanon/triage"
	"dupcanon/triage/plan"
)

var epoch = time.Date(2026, 4, 1, 0, 0, 0, 0, time.UTC)

// world joins a store to a sandbox, under one clock that moves a second with each
// request and skips over each wait.
type world struct {
	*testing.T
	hub   *sandbox.Server
	env   *pipeline.Env
	scope triage.Scope

	elapsed atomic.Int64
	// skew is how far this machine's clock is ahead of GitHub's.
	skew time.Duration
	// onWait hears of each wait of the client, as it begins.
	onWait func(time.Duration)
	// fuse counts down the boundaries until the process crashes; see boundary.
	fuse atomic.Int64
}

// worlds numbers the repositories, so that many can share a store.
var worlds atomic.Int64

// newWorld has items numbered from 1 to n, synced, and the maintainer "keeper".
func newWorld(t *testing.T, store *db.Store, typ triage.ItemType, n int, opts sandbox.Options) *world {
	w := &world{T: t, scope: triage.Scope{Type: typ, Source: triage.SourceRaw}}
	opts.ID = worlds.Add(1)
	opts.Repo, opts.Now = triage.Repo{Host: "github.localhost", Owner: "acme", Name: fmt.Sprint("widgets", opts.ID)}, w.now
	w.hub = sandbox.New(opts)
	w.hub.SetCollaborators(sandbox.Collaborator{Login: "keeper", Permission: ghclient.PermissionWrite})
	for number := 1; number <= n; number++ {
		w.hub.Add(triage.Item{
			Type: typ, Number: number, Title: fmt.Sprint("Report ", number), Author: fmt.Sprint("author", number),
			CreatedAt: epoch.AddDate(0, -1, number),
		})
	}
	var seed [32]byte
	copy(seed[:], opts.Repo.Name)
	w.env = pipelinetest.Env(store, t.TempDir())
	w.env.Repo, w.env.User, w.env.Rand = opts.Repo, "operator", rand.NewChaCha8(seed)
	w.env.Now = func() time.Time {
		w.boundary()
		return w.now().Add(w.skew)
	}
	w.restart()
	w.sync()
	if opts.Permission == "" {
		_, err := ingest.Maintainers(t.Context(), w.env)
		w.must(err)
	}
	return w
}

// eachStore runs a test on five issues, of which 2 and 3 are accepted into 1.
func eachStore(t *testing.T, test func(*world)) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) { test(acceptedWorld(t, store, triage.Issue)) })
}

func acceptedWorld(t *testing.T, store *db.Store, typ triage.ItemType) *world {
	w := newWorld(t, store, typ, 5, sandbox.Options{})
	w.must(w.decide(triage.Accept, 2, 1))
	w.must(w.decide(triage.Accept, 3, 1))
	return w
}

func onSQLite(t *testing.T) *world {
	return acceptedWorld(t, dbtest.Open(t, dbtest.SQLite(t)), triage.Issue)
}

func (w *world) now() time.Time       { return epoch.Add(time.Duration(w.elapsed.Load())) }
func (w *world) pass(d time.Duration) { w.elapsed.Add(int64(d)) }

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// restart gives the world a client that remembers nothing, like a new process's.
func (w *world) restart() {
	client, err := ghclient.New(ghclient.Options{
		Host: w.env.Repo.Host, Token: "sandbox-token", Transport: w, Now: w.now, Random: func() float64 { return 0 },
		Sleep: func(ctx context.Context, d time.Duration) error {
			if w.onWait != nil {
				w.onWait(d)
			}
			w.pass(d)
			return ctx.Err()
		},
	})
	w.must(err)
	w.env.Connect = func(string) (*ghclient.Client, error) { return client, nil }
}

func (w *world) RoundTrip(req *http.Request) (*http.Response, error) {
	w.boundary()
	w.pass(time.Second)
	resp, err := w.hub.Transport().RoundTrip(req)
	if w.fuse.Load() == 1 && err == nil {
		_ = resp.Body.Close()
	}
	w.boundary()
	return resp, err
}

var errCrashed = errors.New("the process crashed")

// boundary is passed before and after each request, and at each look at the
// clock, which every write to the store begins with. A crash is a panic, so that
// no error handling gets to tidy up.
func (w *world) boundary() {
	if w.fuse.Add(-1) == 0 {
		panic(errCrashed)
	}
}

// crashing runs work, and crashes it at the nth boundary. 0 is never.
func (w *world) crashing(n int, work func() error) (err error) {
	w.fuse.Store(int64(n))
	defer func() {
		w.fuse.Store(0)
		if cause := recover(); cause == any(errCrashed) {
			w.restart()
			err = errCrashed
		} else if cause != nil {
			panic(cause)
		}
	}()
	return work()
}

func (w *world) sync() {
	w.Helper()
	_, err := ingest.Sync(w.Context(), w.env, ingest.SyncOptions{Types: []triage.ItemType{w.scope.Type}})
	w.must(err)
}

func (w *world) repo() *db.Repo {
	repo, err := w.env.Stored(w.Context())
	w.must(err)
	return repo
}

func (w *world) board() *plan.Board {
	board, err := review.Load(w.Context(), w.env, review.Options{Scope: w.scope})
	w.must(err)
	return board
}

// decide is a reviewer in another process.
func (w *world) decide(action triage.Action, number, target int) error {
	_, err := w.review(action, number, target)
	return err
}

func (w *world) review(action triage.Action, number, target int) (review.Outcome, error) {
	env := *w.env
	env.User, env.Now = "reviewer", w.now
	session, err := review.Open(w.Context(), &env, review.Options{Scope: w.scope})
	w.must(err)
	if action == triage.Undo {
		return session.Undo(w.Context(), triage.ViaKey)
	}
	board := session.Board()
	choice := review.Choice{Item: board.Facts.Item(number)}
	if action != triage.Pin {
		choice.Target = board.Facts.Item(target)
	}
	return session.Decide(w.Context(), review.Request{Action: action, Via: triage.ViaKey, Choices: []review.Choice{choice}, Shown: board.Latest()})
}

var (
	localJudge = triage.Judge{Provider: triage.LocalProvider, PromptVersion: 1}
	modelJudge = triage.Judge{Provider: "openai", Model: "judge", PromptVersion: 1}
)

// judge stores confident verdicts that each pair is a duplicate.
func (w *world) judge(judge triage.Judge, pairs ...triage.Pair) {
	facts := w.board().Facts
	var work db.Judged
	for _, p := range pairs {
		work.Verdicts = append(work.Verdicts, triage.Verdict{
			Pair: p, ItemHash: facts.Item(p.Number).ContentHash, TargetHash: facts.Item(p.Target).ContentHash,
			Relation: triage.Equivalent, Confidence: 0.97, Lead: triage.NoRival,
		})
	}
	w.must(w.repo().Verdicts.Save(w.Context(), w.scope, judge, work, w.now()))
}

func (w *world) plan(opts closing.PlanOptions) closing.Planned {
	w.Helper()
	w.pass(2 * time.Second)
	planned, err := closing.Plan(w.Context(), w.env, w.board(), opts)
	w.must(err)
	return planned
}

// sign plans the accepted closes and signs them.
func (w *world) sign() closing.Planned {
	w.Helper()
	planned := w.plan(closing.PlanOptions{AcceptedOnly: true})
	_, err := closing.Approve(w.Context(), w.env, closing.ApproveOptions{RunID: planned.Run.ID})
	w.must(err)
	return planned
}

// apply returns what became of each row, as "2 closed, 3 skipped".
func (w *world) apply(planned closing.Planned) (string, error) {
	result, err := closing.Apply(w.Context(), w.env, closing.ApplyOptions{RunID: planned.Run.ID})
	return outcomes(result), err
}

func (w *world) undo(planned closing.Planned, numbers ...int) (string, error) {
	result, err := closing.Undo(w.Context(), w.env, closing.UndoOptions{RunID: planned.Run.ID, Numbers: numbers})
	return outcomes(result), err
}

func outcomes(result closing.Result) string {
	var rows []string
	for _, c := range result.Rows {
		rows = append(rows, fmt.Sprint(c.Number, " ", c.Outcome))
	}
	return strings.Join(rows, ", ")
}

// expect checks what apply or undo returned.
func (w *world) expect(want string) func(string, error) {
	return func(got string, err error) {
		w.Helper()
		if w.must(err); got != want {
			w.Fatalf("the rows are %q, want %q", got, want)
		}
	}
}

// expectWrites checks all that was written, as "comment 2, close 2".
func (w *world) expectWrites(want string) {
	w.Helper()
	var writes []string
	for _, write := range w.hub.Writes() {
		writes = append(writes, fmt.Sprint(write.Kind, " ", write.Number))
	}
	if got := strings.Join(writes, ", "); got != want {
		w.Fatalf("the writes are %q, want %q", got, want)
	}
}

// failOnce answers the next operation of that name with a reaction.
func (w *world) failOnce(name string, reaction sandbox.Reaction) {
	w.hub.Intercept(func(op sandbox.Operation) sandbox.Reaction {
		if op.Name != name {
			return sandbox.Reaction{}
		}
		w.hub.Intercept(nil)
		return reaction
	})
}
