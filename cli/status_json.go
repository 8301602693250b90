package cli

import (
	"time"

	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/pipeline/closing"
	"dupcanon/pipeline/docs"
	"dupcanon/pipeline/status"
	"dupcanon/triage"
)

type statusJSON struct {
	Repo             string            `json:"repo"`
	MaintainersKnown bool              `json:"maintainers_known"`
	Types            []scopeStatusJSON `json:"types"`
	Usage            []usageJSON       `json:"usage"`
	Documents        *docs.Stats       `json:"documents"`
	NextStep         string            `json:"next_step"`
}

type usageJSON struct {
	Model string `json:"model"`
	pipeline.Usage
}

type scopeStatusJSON struct {
	Type     triage.ItemType `json:"type"`
	Source   triage.Source   `json:"source"`
	Open     int             `json:"open"`
	Closed   int             `json:"closed"`
	Gone     int             `json:"gone"`
	SyncedAt *time.Time      `json:"synced_at"`
	analyze.Freshness
	Failed       int          `json:"failed"`
	Queue        int          `json:"queue"`
	Decided      int          `json:"decided"`
	Disputed     int          `json:"disputed"`
	AlreadyFixed int          `json:"already_fixed"`
	Closes       int          `json:"closes"`
	Unreviewed   int          `json:"unreviewed"`
	GateMet      bool         `json:"gate_met"`
	SignedRunID  *string      `json:"signed_close_run_id"`
	Aftermath    []sequelJSON `json:"aftermath"`
}

type sequelJSON struct {
	Number    int                `json:"number"`
	Canonical int                `json:"canonical"`
	Kind      closing.SequelKind `json:"kind"`
}

func newStatusJSON(env *pipeline.Env, s status.Status, next string) statusJSON {
	out := statusJSON{env.Repo.String(), s.Maintainers.Known(), []scopeStatusJSON{}, []usageJSON{}, s.Documents, next}
	for _, u := range s.Usage {
		out.Usage = append(out.Usage, usageJSON{u.Model, pipeline.Usage{Calls: u.Calls, InputTokens: u.InputTokens, OutputTokens: u.OutputTokens}})
	}
	for _, scope := range s.Scopes {
		out.Types = append(out.Types, newScopeStatusJSON(scope))
	}
	return out
}

func newScopeStatusJSON(s status.Scope) scopeStatusJSON {
	out := scopeStatusJSON{
		Type: s.Scope.Type, Source: s.Scope.Source, Open: s.Items.Open, Closed: s.Items.Closed, Gone: s.Items.Gone,
		SyncedAt: orNull(s.SyncedAt), Freshness: s.Freshness,
		Queue: s.Queue, Decided: s.Decided, Disputed: s.Disputed, AlreadyFixed: s.AlreadyFixed,
		Closes: s.Plan.Closes, Unreviewed: s.Plan.Unreviewed, GateMet: s.Plan.Gate.Met, Aftermath: []sequelJSON{},
	}
	for _, f := range s.Failures {
		out.Failed += f.Items
	}
	if s.Signed != nil {
		out.SignedRunID = &s.Signed.Run.ID
	}
	for _, sequel := range s.Aftermath {
		out.Aftermath = append(out.Aftermath, sequelJSON{sequel.Closure.Number, sequel.Closure.Target, sequel.Kind})
	}
	return out
}
