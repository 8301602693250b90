package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"dupcanon/pipeline"
	"dupcanon/triage"
	"dupcanon/triage/text"
)

type reportJSON struct {
	Stage      pipeline.StageName `json:"stage"`
	Type       triage.ItemType    `json:"type"`
	Source     triage.Source      `json:"source"`
	Model      string             `json:"model"`
	Status     pipeline.Status    `json:"status"`
	Counts     pipeline.Counts    `json:"counts"`
	Usage      pipeline.Usage     `json:"usage"`
	DurationMS int64              `json:"duration_ms"`
}

type stagesJSON struct {
	RunID  string       `json:"run_id"`
	Stages []reportJSON `json:"stages"`
}

func newStagesJSON(env *pipeline.Env, reports []pipeline.Report) stagesJSON {
	out := stagesJSON{RunID: env.RunID, Stages: []reportJSON{}}
	for _, r := range reports {
		if r.Stage != "" {
			out.Stages = append(out.Stages, reportJSON{r.Stage, r.Scope.Type, r.Scope.Source, r.Model, r.Status, r.Counts, r.Usage, r.Elapsed.Milliseconds()})
		}
	}
	return out
}

// finish ends a command that ran stages: it prints their reports if JSON was
// asked for, and fails if the stages did or if any item did.
func (a *app) finish(env *pipeline.Env, reports []pipeline.Report, err error) error {
	stages := newStagesJSON(env, reports)
	if a.wantsJSON() && (err == nil || len(stages.Stages) > 0) {
		err = errors.Join(err, a.printJSON(stages))
	}
	if err != nil {
		return err
	}
	return itemFailures(env, reports...)
}

func itemFailures(env *pipeline.Env, reports ...pipeline.Report) error {
	failed, first := 0, ""
	for _, r := range reports {
		failed += r.Counts[pipeline.Failed]
		first = cmp.Or(first, r.FirstFailure)
	}
	if failed == 0 {
		return nil
	}
	return fmt.Errorf("%s failed, such as %s\nThe rest is saved, and running the command again retries these. Details are in %s",
		text.Count(failed, "item"), first, filepath.Join(env.DataDir, "artifacts", env.RunID))
}
