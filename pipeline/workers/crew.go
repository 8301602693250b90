package workers

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"dupcanon/db"
	"dupcanon/pipeline"
)

const defaultPatience = 30 * time.Second

// CrewOptions say how a run uses workers.
type CrewOptions struct {
	// Version is this program's. Only workers of the same one get its jobs.
	Version string
	// MaxCalls caps the calls of all workers together. Nil caps nothing.
	MaxCalls *int
	// Patience is how long a stage waits while no worker has its model. Zero
	// means half a minute.
	Patience time.Duration
}

// Crew is the workers as one run sees them. It is a pipeline.Dispatcher, for one
// stage at a time. Workers make no call for a run whose Crew is closed or killed.
type Crew struct {
	queue *db.Queue
	run   string
	opts  CrewOptions
	leave func()
}

// Hire announces a run to the workers.
func Hire(ctx context.Context, env *pipeline.Env, opts CrewOptions) (*Crew, error) {
	queue, err := env.Store.Queue(ctx, env.Log)
	if err != nil {
		return nil, err
	}
	opts.Patience = cmp.Or(opts.Patience, defaultPatience)
	c := &Crew{queue: queue, opts: opts}
	if c.run, err = env.NewID(); err != nil {
		return nil, err
	}
	calls := math.MaxInt32
	if opts.MaxCalls != nil {
		calls = *opts.MaxCalls
	}
	if c.leave, err = queue.Join(ctx, db.Member{ID: c.run, Calls: calls}); err != nil {
		return nil, err
	}
	return c, nil
}

// Close withdraws the run and its jobs.
func (c *Crew) Close() { c.leave() }

// Roll says which workers are running, and where they send texts.
func (c *Crew) Roll(ctx context.Context) (string, error) {
	present, err := c.queue.Workers(ctx)
	if err != nil || len(present) == 0 {
		return "No worker is running yet: start `dupcanon worker` on this database.", err
	}
	lines := []string{"Workers make the calls, each to its own server:"}
	for _, w := range present {
		lines = append(lines, fmt.Sprintf("  %s calls %s", w.ID, strings.Join(w.Servers, " and ")))
	}
	return strings.Join(lines, "\n"), nil
}

// absence says why no worker can take a job, or is empty if one can.
func (c *Crew) absence(ctx context.Context, need string) (string, error) {
	present, err := c.queue.Workers(ctx)
	if err != nil {
		return "", err
	}
	var others []string
	for _, w := range present {
		others = append(others, w.Models...)
	}
	slices.Sort(others)
	switch {
	case slices.Contains(others, need):
		return "", nil
	case len(others) == 0:
		return "no worker is running", nil
	default:
		return fmt.Sprintf("no worker has %s, only %s", need, strings.Join(slices.Compact(others), "; ")), nil
	}
}
