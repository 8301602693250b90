// Package workers spreads the stages that call a model over other processes,
// through the store's job queue. A run's Crew queues a job for each batch and
// keeps the books; Serve does jobs, with the code that a local run uses.
package workers

import (
	"errors"

	"dupcanon/pipeline"
)

// ending is how a job came to its end.
type ending string

const (
	done   ending = "done"
	capped ending = "capped" // the run has no calls left
	// handedBack says that the batch is for another worker, or for later.
	handedBack ending = "handed_back"
	// broken is handedBack by a worker that stops because its model fails.
	broken ending = "broken"
	// failed stops the run.
	failed ending = "failed"
)

// answer is a batch's Result on its way from a worker to the run.
type answer struct {
	Ending   ending          `json:"ending"`
	Error    string          `json:"error,omitempty"`
	Counts   pipeline.Counts `json:"counts,omitempty"`
	Usage    pipeline.Usage  `json:"usage"`
	Failures []failure       `json:"failures,omitempty"`
}

type failure struct {
	Number int    `json:"number"`
	Class  string `json:"class"`
	Error  string `json:"error"`
	Reply  string `json:"reply,omitempty"`
}

func newAnswer(result pipeline.Result) answer {
	a := answer{Ending: done, Counts: result.Counts, Usage: result.Usage}
	for _, f := range result.Failures {
		a.Failures = append(a.Failures, failure{f.Number, f.Class, f.Err.Error(), f.Reply})
	}
	return a
}

func (a answer) result() pipeline.Result {
	result := pipeline.Result{Usage: a.Usage}
	if a.Ending == handedBack || a.Ending == broken {
		return result // the rest is counted when the batch is done again
	}
	result.Counts = a.Counts
	for _, f := range a.Failures {
		result.Failures = append(result.Failures, pipeline.Failure{Number: f.Number, Class: f.Class, Err: errors.New(f.Error), Reply: f.Reply})
	}
	return result
}

// requirement is what a worker must have to be given a job. Another version may
// clean texts or word prompts in another way, so it counts as another model.
func requirement(model, version string) string { return model + " on dupcanon " + version }
