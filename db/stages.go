package db

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"dupcanon/triage"
)

// Stages is the record of every stage that ran.
type Stages struct{ family }

// StageRun is one run of one stage.
type StageRun struct {
	RunID     string
	Command   string
	Stage     string
	Scope     triage.Scope
	Status    string
	StartedAt time.Time
	Duration  time.Duration
	Counts    map[string]int

	Model        string // or the retrieval mode, or the local judge
	Calls        int
	InputTokens  int
	OutputTokens int
}

const stageColumns = `run_id, command, stage, type, source, status, started_at, duration_ns, counts, model, calls, input_tokens, output_tokens`

// Record adds a run.
func (t Stages) Record(ctx context.Context, r StageRun) error {
	var counts map[string]int
	if r.Counts != nil {
		counts = make(map[string]int, len(r.Counts))
	}
	for name, n := range r.Counts {
		counts[cleanText(name)] += n
	}
	text, err := json.Marshal(counts)
	if err != nil {
		return err
	}
	return t.put(ctx, "record the stage", table{name: "stage_runs", rest: "repo_id, " + stageColumns}, []any{t.id,
		r.RunID, r.Command, r.Stage, r.Scope.Type, r.Scope.Source, r.Status, r.StartedAt, int64(r.Duration), string(text),
		r.Model, r.Calls, r.InputTokens, r.OutputTokens})
}

// Latest returns the last run of each stage in each scope, in the order in
// which they were recorded.
func (t Stages) Latest(ctx context.Context) ([]StageRun, error) {
	return collect(ctx, t.reader(), `SELECT `+stageColumns+` FROM dupcanon.stage_runs
		WHERE id IN (SELECT max(id) FROM dupcanon.stage_runs WHERE repo_id = $1 GROUP BY stage, type, source) ORDER BY id`,
		[]any{t.id}, func(r *StageRun) []any {
			return []any{&r.RunID, &r.Command, &r.Stage, &r.Scope.Type, &r.Scope.Source, &r.Status, &r.StartedAt, &r.Duration, &r.Counts,
				&r.Model, &r.Calls, &r.InputTokens, &r.OutputTokens}
		})
}

// ModelUsage is all that one model was used for in a repository.
type ModelUsage struct {
	Model        string
	Calls        int
	InputTokens  int
	OutputTokens int
}

// Usage sums the runs by model, in order of name.
func (t Stages) Usage(ctx context.Context) ([]ModelUsage, error) {
	usage, err := collect(ctx, t.reader(), `SELECT model,
		CAST(sum(calls) AS BIGINT), CAST(sum(input_tokens) AS BIGINT), CAST(sum(output_tokens) AS BIGINT)
		FROM dupcanon.stage_runs WHERE repo_id = $1 AND calls > 0 GROUP BY model`,
		[]any{t.id}, func(u *ModelUsage) []any { return []any{&u.Model, &u.Calls, &u.InputTokens, &u.OutputTokens} })
	slices.SortFunc(usage, func(a, b ModelUsage) int { return strings.Compare(a.Model, b.Model) })
	return usage, err
}
