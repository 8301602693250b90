package db

import (
	"context"

	"dupcanon/triage"
)

// Audits holds the comparisons of a cheap and a strong judge.
type Audits struct{ family }

const (
	auditColumns     = `id, cheap, strong, seed, min_edge, sets, unanswered, created_at`
	auditPairColumns = `number, target, cheap_relation, cheap_confidence, cheap_reason, strong_relation, strong_confidence, strong_reason`
)

// Add stores an audit.
func (t Audits) Add(ctx context.Context, a triage.Audit) error {
	rows := make([][]any, len(a.Pairs))
	for i, p := range a.Pairs {
		rows[i] = []any{a.ID, p.Number, p.Target, p.Cheap.Relation, p.Cheap.Confidence, p.Cheap.Reason, p.Strong.Relation, p.Strong.Confidence, p.Strong.Reason}
	}
	return t.write(ctx, "save the audit", func(tx conn) error {
		var earlier int
		if err := tx.one(ctx, `SELECT count(*) FROM dupcanon.judge_audits WHERE `+ofScope, t.scoped(a.Scope), &earlier); err != nil {
			return err
		}
		err := tx.put(ctx, table{name: "judge_audits", rest: "repo_id, type, source, seq, " + auditColumns},
			t.scoped(a.Scope, earlier+1, a.ID, a.Cheap, a.Strong, a.Seed, a.MinEdge, a.Sets, a.Unanswered, a.At))
		if err != nil {
			return err
		}
		return tx.put(ctx, table{name: "judge_audit_pairs", rest: "audit_id, " + auditPairColumns}, rows...)
	})
}

// Latest returns a scope's last audit, or nil.
func (t Audits) Latest(ctx context.Context, scope triage.Scope) (*triage.Audit, error) {
	a := &triage.Audit{Scope: scope}
	err := t.reader().one(ctx, `SELECT `+auditColumns+` FROM dupcanon.judge_audits WHERE `+ofScope+` ORDER BY seq DESC LIMIT 1`,
		t.scoped(scope), &a.ID, &a.Cheap, &a.Strong, &a.Seed, &a.MinEdge, &a.Sets, &a.Unanswered, &a.At)
	if err != nil {
		return nil, optional(err)
	}
	a.Pairs, err = collect(ctx, t.reader(), `SELECT `+auditPairColumns+` FROM dupcanon.judge_audit_pairs WHERE audit_id = $1 ORDER BY number, target`,
		[]any{a.ID}, func(p *triage.AuditedPair) []any {
			return []any{&p.Number, &p.Target, &p.Cheap.Relation, &p.Cheap.Confidence, &p.Cheap.Reason, &p.Strong.Relation, &p.Strong.Confidence, &p.Strong.Reason}
		})
	return a, err
}
