package workers_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	mathrand "math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"dupcanon/db"
	"dupcanon/db/dbtest"
	"dupcanon/llm"
	"dupcanon/llm/llmtest"
	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/pipeline/internal/pipelinetest"
	"dupcanon/pipeline/workers"
	"dupcanon/triage"
	"dupcanon/triage/intent"
	"dupcanon/triage/judge"
	"dupcanon/triage/plan"
)

const version = "v1"

var issues = triage.Scope{Type: triage.Issue, Source: triage.SourceRaw}

// TestMain is also the worker that tests start as a process of its own.
func TestMain(m *testing.M) {
	if location := os.Getenv("TEST_WORKER_DB"); location != "" {
		ctx := context.Background()
		env := pipelinetest.Env(must(db.Open(ctx, location)), "")
		env.Generator = must(llm.NewGenerator(ctx, llm.Config{Provider: llm.OpenAI, Model: "m", BaseURL: os.Getenv("TEST_WORKER_MODEL")}))
		panic(workers.Serve(ctx, env, workerOptions()))
	}
	os.Exit(m.Run())
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func workerOptions() workers.Options {
	return workers.Options{Name: "test", Version: version, JudgeCalls: analyze.DefaultJudgeWorkers, EmbedCalls: 1, Tell: func(string, ...any) {}}
}

// team is a store with four reports each of some bugs, and a run whose own model
// server must stay idle while there are workers.
type team struct {
	testing.TB
	location string
	env      *pipeline.Env
	repo     *db.Repo
	own      *llmtest.Server
	embeds   bool
}

func newTeam(tb testing.TB, location string, bugs int, embeds bool) *team {
	t := &team{TB: tb, location: location, embeds: embeds, env: pipelinetest.Env(dbtest.Open(tb, location), tb.TempDir())}
	t.repo = must(t.env.Store.AddRepo(tb.Context(), t.env.Repo, time.Now()))
	var items []triage.Item
	for i := range 4 * bugs {
		items = append(items, report(10*(i/4+1)+i%4))
	}
	must(t.repo.Items.Save(tb.Context(), items, time.Now()))
	must(0, t.repo.Maintainers.Put(tb.Context(), triage.Maintainers{Origin: triage.FromList, Logins: []string{"keeper"}}, time.Now()))
	t.own = t.equip(t.env, "m", llmtest.Options{})
	return t
}

// report is about the bug that its tens name.
func report(number int) triage.Item {
	random := mathrand.New(mathrand.NewPCG(uint64(number), 1))
	words := make([]string, 36)
	for i := range words {
		n := random.IntN(400)
		if i%2 == 0 {
			n = number/10*400 + n%30
		}
		const letters = "bdfgklmnprtvz"
		words[i] = fmt.Sprintf("%co%ca%cu%ci%co", letters[n%13], letters[n/13%13], letters[n/169%13], letters[n/2197%13], letters[n/28561%13])
	}
	return triage.Item{
		Type: triage.Issue, Number: number, State: triage.StateOpen, Author: "reporter", AssigneesKnown: true,
		Title: strings.Join(words[:6], " "), Body: strings.Join(words[6:], " "), CreatedAt: time.Unix(int64(number), 0),
	}
}

// writeCard restates a report in the words of its prompt.
func writeCard(prompt string) string {
	empty := map[intent.Shape]string{intent.Text: `""`, intent.List: "[]", intent.SourcedFacts: "[]", intent.Flag: "false", intent.Fraction: "0.9"}
	var fields []string
	for _, f := range intent.Fields(triage.Issue) {
		value := empty[f.Shape]
		if f.Only != "" {
			value = strconv.Quote(f.Only)
		} else if f.Name == "problem_statement" {
			value = strconv.Quote(strings.Join(regexp.MustCompile(`\w{9}o`).FindAllString(prompt, -1), " "))
		}
		fields = append(fields, fmt.Sprintf("%q:%s", f.Name, value))
	}
	return "{" + strings.Join(fields, ",") + "}"
}

func alwaysRight(system, prompt string) string {
	if strings.HasPrefix(system, intent.Instructions(triage.Issue)) {
		return writeCard(prompt)
	}
	var q judge.Question
	must(0, json.Unmarshal([]byte(prompt), &q))
	var verdicts []string
	for _, c := range q.Candidates {
		relation := triage.Unrelated
		if c.Number/10 == q.Item.Number/10 {
			relation = triage.Equivalent
		}
		verdicts = append(verdicts, fmt.Sprintf(`"%d":{"reason":"so it is","kind":"bug","relation":%q,"confidence":0.97}`, c.Number, relation))
	}
	return `{"item_kind":"bug","verdicts":{` + strings.Join(verdicts, ",") + `}}`
}

func (t *team) server(opts llmtest.Options) *llmtest.Server {
	if opts.Generate == nil {
		opts.Generate = alwaysRight
	}
	return llmtest.New(t, opts)
}

// equip gives env a model server of its own.
func (t *team) equip(env *pipeline.Env, model string, opts llmtest.Options) *llmtest.Server {
	server := t.server(opts)
	config := server.Config(llm.OpenAI)
	config.Model, config.Dimensions = model, 512
	env.Generator = must(llm.NewGenerator(t.Context(), config))
	if t.embeds {
		env.Embedder = must(llm.NewEmbedder(t.Context(), config))
	}
	return server
}

// worker runs in the test's process. wait returns what it ended with.
type worker struct {
	*llmtest.Server
	interrupt func()
	wait      func() error
}

// signal is given once, and may be awaited by many.
type signal struct {
	give  func()
	given <-chan struct{}
}

func newSignal() signal {
	given := make(chan struct{})
	return signal{sync.OnceFunc(func() { close(given) }), given}
}

// holding is a server that gives called at its first call, and answers none before release.
func (t *team) holding(called, release signal) llmtest.Options {
	return llmtest.Options{Fault: func(llmtest.Call) llmtest.Fault {
		called.give()
		select {
		case <-release.given:
		case <-t.Context().Done():
		}
		return ""
	}}
}

// startTwoWorkers leaves neither the chance to do everything itself.
func (t *team) startTwoWorkers() (a, b worker) {
	atA, atB := newSignal(), newSignal()
	return t.startWorker("m", t.holding(atA, atB)), t.startWorker("m", t.holding(atB, atA))
}

func (t *team) startWorker(model string, opts llmtest.Options) worker {
	env := pipelinetest.Env(dbtest.Open(t, t.location), t.TempDir())
	w := worker{Server: t.equip(env, model, opts)}
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan struct{})
	var err error
	t.untilOneMore(func() {
		go func() {
			defer close(ended)
			err = workers.Serve(ctx, env, workerOptions())
		}()
	})
	w.interrupt = cancel
	w.wait = func() error {
		<-ended
		return err
	}
	t.Cleanup(func() { _ = w.wait() })
	return w
}

func (t *team) startProcess(server *llmtest.Server) *os.Process {
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), "TEST_WORKER_DB="+t.location, "TEST_WORKER_MODEL="+server.URL+"/v1")
	cmd.Stderr = os.Stderr
	t.untilOneMore(func() { must(0, cmd.Start()) })
	t.Cleanup(func() { _ = cmd.Wait() })
	return cmd.Process
}

func (t *team) untilOneMore(start func()) {
	queue := must(t.env.Store.Queue(t.Context(), t.env.Log))
	before := must(queue.Workers(t.Context()))
	// Counting would not do: another worker may leave meanwhile.
	isNew := func(m db.Member) bool {
		return !slices.ContainsFunc(before, func(old db.Member) bool { return old.ID == m.ID })
	}
	start()
	for !slices.ContainsFunc(must(queue.Workers(t.Context())), isNew) {
		time.Sleep(20 * time.Millisecond)
	}
}

// outcome is what a run came to, over all its stages.
type outcome struct {
	hash   string
	closes int
	counts pipeline.Counts
	usage  pipeline.Usage
	capped bool
}

func (t *team) runLocally(scope triage.Scope) (outcome, error) {
	result, err := analyze.All(t.Context(), t.env, []triage.Scope{scope}, analyze.Options{EmbedBatch: 4},
		func(context.Context, analyze.Estimate) (bool, error) { return true, nil })
	o := outcome{counts: pipeline.Counts{}}
	for _, r := range result.Reports {
		o.usage, o.capped = o.usage.Plus(r.Usage), o.capped || r.Status == pipeline.StatusCapped
		for name, n := range r.Counts {
			o.counts[name] += n
		}
	}
	if err == nil {
		o.hash, o.closes = plan.Hash(result.Boards[0].Plan), len(result.Boards[0].Plan.Closes())
	}
	return o, err
}

func (t *team) run(scope triage.Scope, opts workers.CrewOptions) (outcome, error) {
	opts.Version, opts.Patience = cmp.Or(opts.Version, version), cmp.Or(opts.Patience, time.Hour)
	crew := must(workers.Hire(t.Context(), t.env, opts))
	defer crew.Close()
	t.env.Dispatcher = crew
	o, err := t.runLocally(scope)
	if counts := t.own.Counts(); counts != (llmtest.Counts{}) {
		t.Errorf("the run called its own server: %+v", counts)
	}
	return o, err
}

// alone is what one process makes of the same reports, on SQLite.
func alone(tb testing.TB, bugs int, embeds bool) outcome {
	o := must(newTeam(tb, dbtest.SQLite(tb), bugs, embeds).runLocally(issues))
	if o.closes < 2*bugs {
		tb.Fatalf("only %d closes to compare", o.closes)
	}
	return o
}

func calls(servers ...*llmtest.Server) (n int) {
	for _, s := range servers {
		n += s.Counts().EmbedCalls + s.Counts().GenerateCalls
	}
	return n
}

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, w := range words {
		if err == nil || !strings.Contains(err.Error(), w) {
			t.Errorf("the error is %v, want one that says %q", err, w)
		}
	}
}
