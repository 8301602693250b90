package workers

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"dupcanon/db"
	"dupcanon/pipeline"
)

const (
	// window is how many of a run's jobs are queued at once. It keeps every worker
	// busy, and lets runs take turns.
	window = 512
	poll   = 100 * time.Millisecond
	// maxDeaths keeps a batch that kills its worker from killing them all.
	maxDeaths = 3
)

type batch struct {
	numbers []int
	deaths  int
}

// dispatch is one stage on its way through the queue.
type dispatch struct {
	*Crew
	task  *pipeline.Task
	stage pipeline.Stage
	need  string

	waiting, again []batch
	queued         map[int64]batch
	// stop is why no more is queued. The jobs under way are paid for, and are awaited.
	stop error
	// breakdown is the error of the last worker that stopped because of its model.
	breakdown error
	// deadline is set while no worker has the model.
	deadline time.Time
}

// Dispatch queues a stage's batches and follows them to the end. The batches of
// a worker that stops or dies go to the others.
func (c *Crew) Dispatch(ctx context.Context, task *pipeline.Task, stage pipeline.Stage, batches [][]int) error {
	d := &dispatch{Crew: c, task: task, stage: stage, need: requirement(stage.Model, c.opts.Version), queued: make(map[int64]batch)}
	for _, numbers := range batches {
		d.waiting = append(d.waiting, batch{numbers: numbers})
	}
	for {
		if err := d.feed(ctx); err != nil {
			return err
		}
		if len(d.queued) == 0 {
			return d.stop
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(poll):
		}
		// In this order, a worker that has left is never missed before its last answer is in.
		absence, err := d.absence(ctx, d.need)
		if err != nil {
			return err
		}
		if err := d.collect(ctx); err != nil {
			return err
		}
		d.await(absence)
	}
}

// feed fills the window or, once the stage is to stop, empties it.
func (d *dispatch) feed(ctx context.Context) error {
	if d.stop != nil {
		withdrawn, err := d.queue.Withdraw(ctx, d.run)
		for _, id := range withdrawn {
			delete(d.queued, id)
		}
		return err
	}
	if err := d.add(ctx, d.again, true); err != nil {
		return err
	}
	next := d.waiting[:min(len(d.waiting), max(window-len(d.queued), 0))]
	d.again, d.waiting = nil, d.waiting[len(next):]
	return d.add(ctx, next, false)
}

func (d *dispatch) add(ctx context.Context, batches []batch, urgent bool) (err error) {
	orders := make([][]byte, len(batches))
	for i, b := range batches {
		if orders[i], err = json.Marshal(d.stage.Order(b.numbers)); err != nil {
			return err
		}
	}
	ids, err := d.queue.Add(ctx, d.run, d.need, orders, urgent)
	for i, id := range ids {
		d.queued[id] = batches[i]
	}
	return err
}

func (d *dispatch) collect(ctx context.Context) error {
	ended, err := d.queue.Collect(ctx, d.run)
	for _, job := range ended {
		if b, ok := d.queued[job.ID]; ok {
			delete(d.queued, job.ID)
			err = errors.Join(err, d.book(ctx, b, job))
		}
	}
	return err
}

// book takes in the end of one job.
func (d *dispatch) book(ctx context.Context, b batch, job db.Ended) error {
	var a answer
	switch {
	case job.Answer != nil:
		if err := json.Unmarshal(job.Answer, &a); err != nil {
			return fmt.Errorf("read a worker's answer: %w", err)
		}
	case job.Error != "":
		a = answer{Ending: failed, Error: "a worker failed: " + job.Error}
	case b.deaths+1 == maxDeaths:
		a = answer{Ending: failed, Error: fmt.Sprintf("%d workers died while at #%d; see their logs, and whether they have enough memory", maxDeaths, b.numbers[0])}
	default:
		d.task.Log().Warn("a worker died; its job is queued again", "item_id", b.numbers[0])
		a.Ending = handedBack
		b.deaths++
	}

	var finished []int
	switch a.Ending {
	case done:
		finished = b.numbers
	case capped:
		d.stop = cmp.Or(d.stop, pipeline.ErrCapped)
	case broken:
		d.task.Log().Warn("a worker stopped", "error", a.Error)
		d.breakdown, d.again = errors.New(a.Error), append(d.again, b)
	case handedBack:
		d.again = append(d.again, b)
	default:
		d.stop = errors.New(a.Error)
	}
	return d.task.Finish(ctx, d.stage, finished, a.result())
}

// await gives the user a while to start a worker, if there is none.
func (d *dispatch) await(absence string) {
	switch {
	case absence == "":
		d.deadline = time.Time{}
	case d.stop != nil || len(d.queued)+len(d.again)+len(d.waiting) == 0:
	case d.breakdown != nil:
		d.stop = fmt.Errorf("the last worker has stopped: %w", d.breakdown)
	case d.deadline.IsZero():
		d.deadline = time.Now().Add(d.opts.Patience)
		d.task.Wait(d.deadline, absence)
	case time.Now().After(d.deadline):
		d.stop = fmt.Errorf("%s: start `dupcanon worker` with the same database and model, and run again; what is done is saved", absence)
	}
}
