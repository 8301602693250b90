package db

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

const (
	queueSchema = "dupcanon"
	// stopPatience is how long a stopping worker lets its jobs finish.
	stopPatience = 10 * time.Second
)

// errNoQueue is returned for the queue of a SQLite store.
var errNoQueue = errors.New("workers share their jobs through Postgres, and this database is a SQLite file: " +
	"move it with `dupcanon db copy --to URL`, then set DUPCANON_DB to that URL on every machine")

// Queue carries jobs from runs to workers, and their answers back. It is River,
// polling only, so it works behind a transaction pooler.
type Queue struct {
	store  *Store
	driver *riverpgxv5.Driver
	client *river.Client[pgx.Tx]
	log    *slog.Logger
}

// Queue opens the store's queue, and sets up River's tables on first use.
func (s *Store) Queue(ctx context.Context, log *slog.Logger) (*Queue, error) {
	pg, ok := s.dialect.(*postgres)
	if !ok {
		return nil, errNoQueue
	}
	q := &Queue{store: s, driver: riverpgxv5.New(pg.native), log: log}
	err := q.migrate(ctx, pg)
	if err == nil {
		q.client, err = river.NewClient(q.driver, &river.Config{Schema: queueSchema, Logger: log, PollOnly: true})
	}
	if err != nil {
		return nil, fmt.Errorf("cannot set up the job queue: %w", s.reader().fail(ctx, err))
	}
	return q, nil
}

func (q *Queue) migrate(ctx context.Context, pg *postgres) error {
	migrator, err := rivermigrate.New(q.driver, &rivermigrate.Config{Schema: queueSchema, Logger: q.log})
	if err != nil {
		return err
	}
	if state, err := migrator.Validate(ctx, nil); err != nil || state.OK {
		return err
	}
	lock, err := pg.lockSchema(ctx)
	if err != nil {
		return err
	}
	defer lock.release()
	_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}

// job is River's arguments. Orders and answers are bytes, since jsonb refuses
// some of what a model may say.
type job struct {
	Run   string `json:"run"`
	Order []byte `json:"order"`
}

func (job) Kind() string { return "batch" }

// queueName gives each model a queue, in the letters that River allows.
func queueName(model string) string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(model))) }

// Add queues a run's orders, in order, for the workers that have the model.
// Urgent ones go before the rest. It returns the jobs' ids.
func (q *Queue) Add(ctx context.Context, run, model string, orders [][]byte, urgent bool) ([]int64, error) {
	if len(orders) == 0 {
		return nil, nil
	}
	// The run decides what is tried again, since only it knows whether anyone still waits.
	opts := &river.InsertOpts{Queue: queueName(model), MaxAttempts: 1, Priority: 2}
	if urgent {
		opts.Priority = 1
	}
	params := make([]river.InsertManyParams, len(orders))
	for i, order := range orders {
		params[i] = river.InsertManyParams{Args: job{run, order}, InsertOpts: opts}
	}
	inserted, err := q.client.InsertMany(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("cannot queue the work: %w", q.store.reader().fail(ctx, err))
	}
	ids := make([]int64, len(inserted))
	for i, result := range inserted {
		ids[i] = result.Job.ID
	}
	return ids, nil
}

// Ended is a job that no worker has any more.
type Ended struct {
	ID int64
	// Answer is nil if the job's worker died, or else failed with Error.
	Answer []byte
	Error  string
}

// Collect removes and returns a run's finished jobs, and those whose worker has
// fallen silent. River alone can only tell such a job from a slow one by waiting
// longer than any job may take.
func (q *Queue) Collect(ctx context.Context, run string) ([]Ended, error) {
	return collect(ctx, q.store.reader(), `DELETE FROM dupcanon.river_job j WHERE args->>'run' = $1 AND (finalized_at IS NOT NULL OR
			(state = 'running' AND NOT EXISTS (SELECT FROM dupcanon.queue_members m WHERE m.id = ANY (j.attempted_by) AND `+isPresent+`)))
		RETURNING id, decode(metadata->>'output', 'base64'), coalesce(errors[1]->>'error', '')`,
		[]any{run}, func(e *Ended) []any { return []any{&e.ID, &e.Answer, &e.Error} })
}

// Withdraw removes the jobs of a run that no worker has begun, and returns their ids.
func (q *Queue) Withdraw(ctx context.Context, run string) ([]int64, error) {
	return collect(ctx, q.store.reader(), `DELETE FROM dupcanon.river_job WHERE args->>'run' = $1 AND state = 'available' RETURNING id`,
		[]any{run}, func(id *int64) []any { return []any{id} })
}

// Handler does one job of a run, and returns the answer.
type Handler func(ctx context.Context, run string, order []byte) ([]byte, error)

// Work does jobs as the member worker, for each model so many at once, until ctx
// ends. Jobs under way then get a few seconds to finish.
func (q *Queue) Work(ctx context.Context, worker string, atOnce map[string]int, handle Handler) error {
	config := &river.Config{
		ID: worker, Schema: queueSchema, Logger: q.log, PollOnly: true,
		Queues: make(map[string]river.QueueConfig), Workers: river.NewWorkers(),
		FetchCooldown: 5 * time.Millisecond, FetchPollInterval: 200 * time.Millisecond,
		JobTimeout:      -1, // each call to a model has its own
		SoftStopTimeout: stopPatience, ReindexerSchedule: river.NeverSchedule(),
	}
	for model, n := range atOnce {
		config.Queues[queueName(model)] = river.QueueConfig{MaxWorkers: n}
	}
	river.AddWorker(config.Workers, river.WorkFunc(func(ctx context.Context, j *river.Job[job]) error {
		answer, err := handle(ctx, j.Args.Run, j.Args.Order)
		if err != nil {
			return err
		}
		return river.RecordOutput(ctx, answer)
	}))
	client, err := river.NewClient(q.driver, config)
	if err == nil {
		err = client.Start(ctx)
	}
	if err != nil {
		return fmt.Errorf("cannot start the worker: %w", q.store.reader().fail(ctx, err))
	}
	<-client.Stopped()
	return nil
}
