package db

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"dupcanon/triage"
)

// Verdicts holds every verdict ever given, and which sets each judge has
// finished. Lists are ordered by pair, then judge, then hashes.
type Verdicts struct{ family }

// Judged is a piece of one judge's finished work.
type Judged struct {
	Verdicts []triage.Verdict
	// Sets are the items whose candidate sets the judge has now finished.
	Sets []int
	// ModelVersion is what the provider said had answered.
	ModelVersion string
}

var verdictsTable = table{"verdicts", "judge_id, number, target, item_hash, target_hash",
	"relation, confidence, reason, thin, kind_mismatch, cosine_lead, notable, model_version, created_at"}

// Save stores the work in one transaction, as that judge's whatever the
// verdicts' own Judge says. A verdict replaces the judge's earlier one on the
// same texts.
func (t Verdicts) Save(ctx context.Context, scope triage.Scope, judge triage.Judge, work Judged, at time.Time) error {
	if len(work.Verdicts) == 0 && len(work.Sets) == 0 {
		return nil
	}
	return t.write(ctx, "save verdicts", func(tx conn) error {
		id, err := t.internJudge(ctx, tx, scope, judge)
		if err != nil {
			return err
		}
		notable, err := t.markNotable(ctx, tx, scope, work.Verdicts)
		if err != nil {
			return err
		}
		rows := make([][]any, len(work.Verdicts))
		for i, v := range work.Verdicts {
			rows[i] = []any{id, v.Number, v.Target, v.ItemHash, v.TargetHash,
				v.Relation, v.Confidence, v.Reason, v.Thin, v.KindMismatch, v.Lead, notable[v.Key()], work.ModelVersion, at}
		}
		if err := tx.put(ctx, verdictsTable, rows...); err != nil {
			return err
		}
		return tx.exec(ctx, `INSERT INTO dupcanon.judged_sets (judge_id, number)
			SELECT CAST($4 AS BIGINT), number FROM dupcanon.candidate_sets WHERE `+ofScope+` AND `+among("number", work.Sets)+`
			ON CONFLICT DO NOTHING`, t.scoped(scope, id)...)
	})
}

// Of returns a judge's verdicts whose Number is among those given, on any
// version of the texts.
func (t Verdicts) Of(ctx context.Context, scope triage.Scope, judge triage.Judge, numbers ...int) ([]triage.Verdict, error) {
	return t.find(ctx, ofJudge, t.judged(scope, judge), among("number", numbers))
}

// List returns every verdict of a scope.
func (t Verdicts) List(ctx context.Context, scope triage.Scope) ([]triage.Verdict, error) {
	return t.find(ctx, ofScope, t.scoped(scope), "TRUE")
}

func (t Verdicts) find(ctx context.Context, whose string, args []any, condition string) ([]triage.Verdict, error) {
	judges, err := t.judges(ctx, whose, args)
	if err != nil {
		return nil, err
	}
	return t.read(ctx, judges, condition)
}

// read returns the verdicts of some judges that meet a condition.
func (t Verdicts) read(ctx context.Context, judges map[int]triage.Judge, condition string) ([]triage.Verdict, error) {
	if len(judges) == 0 {
		return nil, nil
	}
	var (
		found pile[triage.Verdict]
		v     triage.Verdict
		id    int
	)
	query := `SELECT judge_id, number, target, item_hash, target_hash, relation, confidence, reason, thin, kind_mismatch, cosine_lead
		FROM dupcanon.verdicts WHERE ` + among("judge_id", slices.Sorted(maps.Keys(judges))) + ` AND ` + condition
	err := t.reader().each(ctx, query, nil, []any{&id, &v.Number, &v.Target, &v.ItemHash, &v.TargetHash,
		(*string)(&v.Relation), &v.Confidence, &v.Reason, &v.Thin, &v.KindMismatch, &v.Lead}, func() {
		v.Judge = judges[id]
		found.add(v)
	})
	if err != nil {
		return nil, err
	}
	all := found.list()
	slices.SortFunc(all, compareVerdicts)
	return all, nil
}

// compareVerdicts is here, not in SQL, so that neither row ids nor a server's
// collation decide the order.
func compareVerdicts(a, b triage.Verdict) int {
	if a.Pair != b.Pair {
		return a.Compare(b.Pair)
	}
	return cmp.Or(
		strings.Compare(a.Judge.Provider, b.Judge.Provider), strings.Compare(a.Judge.Model, b.Judge.Model),
		cmp.Compare(a.Judge.PromptVersion, b.Judge.PromptVersion),
		strings.Compare(a.ItemHash, b.ItemHash), strings.Compare(a.TargetHash, b.TargetHash))
}

// Forget makes every set unfinished for a judge. Its verdicts stay.
func (t Verdicts) Forget(ctx context.Context, scope triage.Scope, judge triage.Judge) error {
	return t.write(ctx, "mark the sets as unjudged", func(tx conn) error {
		return tx.exec(ctx, `DELETE FROM dupcanon.judged_sets WHERE `+byJudge, t.judged(scope, judge)...)
	})
}

// Count counts a judge's verdicts.
func (t Verdicts) Count(ctx context.Context, scope triage.Scope, judge triage.Judge) (n int, err error) {
	err = t.reader().one(ctx, `SELECT count(*) FROM dupcanon.verdicts WHERE `+byJudge, t.judged(scope, judge), &n)
	return n, err
}

// Settled returns the fingerprint of the clusters that a judge last
// cross-checked, or "".
func (t Verdicts) Settled(ctx context.Context, scope triage.Scope, judge triage.Judge) (fingerprint string, err error) {
	err = t.reader().one(ctx, `SELECT settled FROM dupcanon.judges WHERE `+ofJudge, t.judged(scope, judge), &fingerprint)
	return fingerprint, optional(err)
}

// SetSettled records what Settled returns.
func (t Verdicts) SetSettled(ctx context.Context, scope triage.Scope, judge triage.Judge, fingerprint string) error {
	return t.put(ctx, "record the clusters as checked", table{"judges", judgeKey, "settled"}, t.judged(scope, judge, fingerprint))
}
