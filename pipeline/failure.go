package pipeline

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"dupcanon/db"
	"dupcanon/llm"
	"dupcanon/triage"
)

// ErrorClass names the cause of an error for the counters and the log.
func ErrorClass(err error) string {
	if modelErr, ok := errors.AsType[*llm.Error](err); ok {
		return string(modelErr.Class)
	}
	if errors.Is(err, context.Canceled) {
		return "cancelled"
	}
	return "error"
}

// artifact is the file kept for each failed item, to find out what went wrong.
type artifact struct {
	RunID  string          `json:"run_id"`
	Repo   string          `json:"repo"`
	Stage  StageName       `json:"stage"`
	Type   triage.ItemType `json:"type"`
	Source triage.Source   `json:"source"`
	Number int             `json:"number"`
	Model  string          `json:"model,omitempty"`
	At     time.Time       `json:"at"`
	Class  string          `json:"error_class"`
	Error  string          `json:"error"`
	Reply  string          `json:"reply,omitempty"`
}

func (t *Task) recordFailures(ctx context.Context, failures []Failure) error {
	if len(failures) == 0 {
		return nil
	}
	t.mu.Lock()
	stage, scope, model := t.progress.Stage, t.progress.Scope, t.progress.Model
	t.mu.Unlock()

	now := t.env.Now()
	rows := make([]db.Failure, len(failures))
	for i, f := range failures {
		path, err := t.env.keep(artifact{
			RunID: t.env.RunID, Repo: t.env.Repo.String(), Stage: stage, Type: scope.Type, Source: scope.Source,
			Number: f.Number, Model: model, At: now, Class: f.Class, Error: f.Err.Error(), Reply: f.Reply,
		})
		if err != nil {
			return fmt.Errorf("keep the artifact of failed item #%d: %w", f.Number, err)
		}
		t.log.Warn("item failed", "item_id", f.Number, "status", StatusFailed, "error_class", f.Class,
			"error", f.Err.Error(), "artifact", path)
		rows[i] = db.Failure{Number: f.Number, Class: f.Class, Message: f.Err.Error(), Artifact: path, At: now}
	}
	return t.repo.Failures.Record(ctx, scope, string(stage), rows)
}

func (e *Env) keep(a artifact) (string, error) {
	dir := filepath.Join(e.DataDir, "artifacts", a.RunID)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	content, err := json.MarshalIndent(a, "", "  ")
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, fmt.Sprintf("%s-%s-%d.json", a.Stage, a.Type, a.Number))
	return path, os.WriteFile(path, append(content, '\n'), 0o600)
}
