package db

import (
	"context"

	"dupcanon/triage"
)

// Setups holds how each scope was last analysed.
type Setups struct{ family }

var setupsTable = table{"setups", "repo_id, type, source",
	"retrieval, embedder, provider, model, prompt_version, min_edge, min_gap, min_close"}

// Get returns only the default thresholds for a scope that has no setup.
func (t Setups) Get(ctx context.Context, scope triage.Scope) (triage.Setup, error) {
	s := triage.Setup{Thresholds: triage.DefaultThresholds()}
	err := t.reader().one(ctx, `SELECT `+setupsTable.rest+` FROM dupcanon.setups WHERE `+ofScope, t.scoped(scope),
		&s.Retrieval, &s.Embedder, &s.Model.Provider, &s.Model.Model, &s.Model.PromptVersion,
		&s.Thresholds.MinEdge, &s.Thresholds.MinGap, &s.Thresholds.MinClose)
	return s, optional(err)
}

// Put replaces a scope's setup.
func (t Setups) Put(ctx context.Context, scope triage.Scope, s triage.Setup) error {
	return t.put(ctx, "save the setup", setupsTable, t.scoped(scope,
		s.Retrieval, s.Embedder, s.Model.Provider, s.Model.Model, s.Model.PromptVersion,
		s.Thresholds.MinEdge, s.Thresholds.MinGap, s.Thresholds.MinClose))
}
