package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"dupcanon/pipeline"
	"dupcanon/triage"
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

func stageTitle(r pipeline.Report) string {
	title := string(r.Stage)
	if r.Scope.Type != "" {
		title += " " + plural(r.Scope.Type)
	}
	if r.Model != "" {
		title += " (" + r.Model + ")"
	}
	return title
}

func plural(t triage.ItemType) string { return t.Policy().Noun + "s" }

// summary is the line printed as a stage ends.
func summary(r pipeline.Report) string {
	parts := []string{cmp.Or(r.Counts.String(), "nothing to do")}
	switch r.Status {
	case pipeline.StatusFailed, pipeline.StatusCancelled:
		parts = []string{"stopped after " + cmp.Or(r.Counts.String(), "nothing")}
	case pipeline.StatusCapped:
		parts = []string{"reached --max-calls after " + cmp.Or(r.Counts.String(), "nothing")}
	}
	if r.Usage.Calls > 0 {
		parts = append(parts, fmt.Sprintf("%s, %d tokens", counted(r.Usage.Calls, "call"), r.Usage.InputTokens+r.Usage.OutputTokens))
	}
	if r.Elapsed >= time.Second {
		parts = append(parts, r.Elapsed.Round(100*time.Millisecond).String())
	}
	return stageTitle(r) + ": " + strings.Join(parts, "; ")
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
		counted(failed, "item"), first, filepath.Join(env.DataDir, "artifacts", env.RunID))
}
