package workers

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"dupcanon/db"
	"dupcanon/llm"
	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
)

// keepDesk is how long a run's texts stay in memory after its last job.
const keepDesk = time.Minute

var errRunGone = errors.New("nobody waits for the run")

// Options say what a worker does.
type Options struct {
	// Name tells the worker from others in messages. An id is added to it.
	Name    string
	Version string
	// JudgeCalls and EmbedCalls are how many calls each model gets at once.
	JudgeCalls, EmbedCalls int
	// Tell hears what the worker is doing. It may be called concurrently.
	Tell func(format string, args ...any)
}

// Serve does the jobs that need env's models, for any repository, until ctx
// ends. If a model stops working it hands its jobs back and returns the error.
func Serve(ctx context.Context, env *pipeline.Env, opts Options) error {
	queue, err := env.Store.Queue(ctx, env.Log)
	if err != nil {
		return err
	}
	id, err := env.NewID()
	if err != nil {
		return err
	}
	member := db.Member{ID: fmt.Sprintf("%.60s-%s", opts.Name, id)}
	atOnce := make(map[string]int)
	offer := func(model string, info llm.Info, calls int) {
		atOnce[requirement(model, opts.Version)] = calls
		if !slices.Contains(member.Servers, info.Host) {
			member.Servers = append(member.Servers, info.Host)
		}
		opts.Tell("Taking jobs for %s at %s, %d at once.", model, info.Host, calls)
	}
	if env.Generator != nil {
		offer(analyze.GeneratorName(env.Generator), env.Generator.Info(), opts.JudgeCalls)
	}
	for _, embedder := range []llm.Embedder{env.Embedder, env.CardEmbedder} {
		if embedder != nil {
			offer(analyze.EmbedderName(embedder), embedder.Info(), opts.EmbedCalls)
		}
	}
	if len(atOnce) == 0 {
		return errors.New("a worker needs a model: set GEMINI_API_KEY, or choose the openai provider with a base URL and a model, as for `dupcanon run`")
	}
	member.Models = slices.Sorted(maps.Keys(atOnce))
	leave, err := queue.Join(ctx, member)
	if err != nil {
		return err
	}
	defer leave()

	working, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	w := &worker{env: env, queue: queue, id: member.ID, tell: opts.Tell, stop: stop, desks: make(map[string]*desk)}
	if err := queue.Work(working, member.ID, atOnce, w.handle); err != nil || ctx.Err() != nil {
		return err
	}
	return context.Cause(working)
}

type worker struct {
	env   *pipeline.Env
	queue *db.Queue
	id    string
	tell  func(format string, args ...any)
	stop  context.CancelCauseFunc

	mu    sync.Mutex
	desks map[string]*desk
}

// desk is a stage of one run with its texts loaded, which all its jobs share.
type desk struct {
	open   func() (analyze.Doer, error)
	expiry *time.Timer
}

func (w *worker) handle(ctx context.Context, run string, encoded []byte) ([]byte, error) {
	var order analyze.Order
	if err := json.Unmarshal(encoded, &order); err != nil {
		return nil, err
	}
	result, err := w.do(ctx, run, order)
	a := newAnswer(result)
	_, ofModel := errors.AsType[*llm.Error](err)
	switch {
	case err == nil:
		return json.Marshal(a)
	case errors.Is(err, pipeline.ErrCapped):
		a.Ending = capped
	case errors.Is(err, errRunGone), ctx.Err() != nil:
		a.Ending = handedBack
	case ofModel:
		a.Ending = broken
		w.stop(err)
	default:
		a.Ending = failed
		w.env.Log.Error("job failed", "repo", order.Repo.String(), "stage", order.Stage, "error", err.Error())
	}
	a.Error = fmt.Sprintf("worker %s: %v", w.id, err)
	return json.Marshal(a)
}

func (w *worker) do(ctx context.Context, run string, order analyze.Order) (pipeline.Result, error) {
	do, err := w.desk(context.WithoutCancel(ctx), run, order).open()
	if err != nil {
		return pipeline.Result{}, err
	}
	return do(llm.WithWaitNotice(ctx, func(until time.Time, why string) {
		w.tell("Waiting %s: %s", time.Until(until).Round(time.Second), why)
	}), order)
}

func (w *worker) desk(ctx context.Context, run string, order analyze.Order) *desk {
	key := fmt.Sprint(run, order.Repo, order.Scope, order.Stage, order.Began)
	w.mu.Lock()
	defer w.mu.Unlock()
	if d := w.desks[key]; d != nil {
		d.expiry.Reset(keepDesk)
		return d
	}
	w.desks[key] = &desk{
		open: sync.OnceValues(func() (analyze.Doer, error) {
			w.tell("%s: %s, %s.", order.Repo, order.Stage, order.Scope.Type.Plural())
			return analyze.TakeUp(ctx, w.env, order, pipeline.SharedBudget(func() error { return w.spend(ctx, run) }))
		}),
		expiry: time.AfterFunc(keepDesk, func() {
			w.mu.Lock()
			defer w.mu.Unlock()
			delete(w.desks, key)
		}),
	}
	return w.desks[key]
}

func (w *worker) spend(ctx context.Context, run string) error {
	switch had, err := w.queue.Spend(ctx, run); {
	case errors.Is(err, db.ErrNotFound):
		return errRunGone
	case err == nil && !had:
		return pipeline.ErrCapped
	default:
		return err
	}
}
