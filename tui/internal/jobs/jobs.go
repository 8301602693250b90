// Package jobs runs the pipeline behind the workbench, one job at a time, and
// keeps what the screen shows of it.
package jobs

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/tui/internal/ui"
)

const (
	// progressEvery is how often a running job's progress is taken in, and
	// resultsEvery how often what it has stored is.
	progressEvery = 200 * time.Millisecond
	resultsEvery  = 3 * time.Second
)

// Job is a piece of the pipeline.
type Job struct {
	// Name completes "Running ...".
	Name string
	// Run gets an env that reports its progress. It may return, undone, paid
	// work that needs the user's consent.
	Run func(ctx context.Context, env *pipeline.Env) (*Offer, error)
	// Writes says that it changes GitHub, so that q does not cut it short.
	Writes bool
	// Ended, if set, runs on the event loop after Run.
	Ended func(error)
}

// Offer is paid work that waits for a yes.
type Offer struct {
	Estimate analyze.Estimate
	Job      Job
}

// Runner runs jobs on one repository. Only the event loop calls it.
type Runner struct {
	// Stored is called when a job has stored results that are worth showing.
	Stored func()
	// Stages holds the latest progress of each stage that has run, oldest first.
	Stages []pipeline.Progress
	// Offer and Err are what the last job ended with.
	Offer *Offer
	Err   error

	host     *ui.Host
	env      *pipeline.Env
	running  *run
	storedAt time.Time
}

type run struct {
	job    Job
	cancel context.CancelFunc

	mu    sync.Mutex
	inbox []pipeline.Progress
}

// NewRunner returns a runner that has nothing to do.
func NewRunner(host *ui.Host, env *pipeline.Env) *Runner { return &Runner{host: host, env: env} }

// Running names the job that is running, or is "".
func (r *Runner) Running() string {
	if r.running == nil {
		return ""
	}
	return r.running.job.Name
}

// Writing reports whether the running job changes GitHub.
func (r *Runner) Writing() bool { return r.running != nil && r.running.job.Writes }

// Busy says why no job can start now, or is "".
func (r *Runner) Busy() string {
	if r.running == nil {
		return ""
	}
	return "Still running " + r.Running() + ": wait for it, or cancel it in the Pipeline pane."
}

// Start runs a job, unless one is running.
func (r *Runner) Start(job Job) {
	if r.running != nil {
		return
	}
	cancelled, cancel := context.WithCancel(context.Background())
	current := &run{job: job, cancel: cancel}
	r.running, r.Offer, r.Err = current, nil, nil
	env := *r.env
	env.Progress = func(p pipeline.Progress) {
		current.mu.Lock()
		defer current.mu.Unlock()
		current.inbox = note(current.inbox, p)
	}
	ui.DoLong(r.host, func(ctx context.Context) (*Offer, error) {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		context.AfterFunc(cancelled, stop)
		return job.Run(ctx, &env)
	}, func(offer *Offer, err error) {
		cancel()
		r.takeIn(current)
		r.running, r.Offer = nil, offer
		if !errors.Is(err, context.Canceled) {
			r.Err = err
		}
		if r.Stored(); job.Ended != nil {
			job.Ended(err)
		}
	})
	r.follow(current)
}

// Cancel stops the running job. What it has finished stays.
func (r *Runner) Cancel() {
	if r.running != nil {
		r.running.cancel()
	}
}

// Current is the stage that is running, if one is.
func (r *Runner) Current() (pipeline.Progress, bool) {
	for _, p := range slices.Backward(r.Stages) {
		if r.running != nil && p.Status == pipeline.StatusRunning {
			return p, true
		}
	}
	return pipeline.Progress{}, false
}

func (r *Runner) follow(current *run) {
	r.host.After(progressEvery, func() {
		if r.running != current {
			return
		}
		ended, advanced := r.takeIn(current)
		if now := r.env.Now(); ended || (advanced && now.Sub(r.storedAt) >= resultsEvery) {
			r.storedAt = now
			r.Stored()
		}
		r.follow(current)
	})
}

// takeIn reports whether a stage that did some work has ended, and whether a
// long one has advanced. What leads up to the judge does not count: the pair that
// comes first stays selected, and the judge is about to find a far better one.
func (r *Runner) takeIn(current *run) (ended, advanced bool) {
	current.mu.Lock()
	inbox := current.inbox
	current.inbox = nil
	current.mu.Unlock()
	for _, p := range inbox {
		r.Stages = note(r.Stages, p)
		if p.Done > 0 && p.Stage != pipeline.StageCandidates {
			advanced = advanced || p.Elapsed >= resultsEvery
			ended = ended || (p.Status != pipeline.StatusRunning && p.Stage != pipeline.StageSync)
		}
	}
	return ended, advanced
}

// note puts p last, in place of any earlier word on its stage.
func note(stages []pipeline.Progress, p pipeline.Progress) []pipeline.Progress {
	return append(slices.DeleteFunc(stages, func(q pipeline.Progress) bool {
		return q.Stage == p.Stage && q.Scope == p.Scope && q.Model == p.Model
	}), p)
}
