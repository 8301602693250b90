package db

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"dupcanon/triage"
)

// markNotable flags the stored verdicts on each pair that one of the incoming
// verdicts finds related, and returns the keys of the pairs whose incoming
// verdicts need the flag too. Doing this on saving spares Facts a search of the
// whole table for verdicts that disagree.
func (t Verdicts) markNotable(ctx context.Context, tx conn, scope triage.Scope, incoming []triage.Verdict) (map[triage.Pair]bool, error) {
	var numbers []int
	for _, v := range incoming {
		numbers = append(numbers, v.Number)
	}
	numbers = slices.Compact(numbers)

	notable := make(map[triage.Pair]bool)
	var p triage.Pair
	err := tx.each(ctx, flaggedSQL(numbers), t.scoped(scope), []any{&p.Number, &p.Target}, func() { notable[p.Key()] = true })
	if err != nil {
		return nil, err
	}

	var pairs []string
	for _, v := range incoming {
		if v.Relation != triage.Unrelated && !notable[v.Key()] {
			notable[v.Key()] = true
			pairs = append(pairs, fmt.Sprintf("(%[1]d,%[2]d),(%[2]d,%[1]d)", v.Number, v.Target))
		}
	}
	if len(pairs) == 0 {
		return notable, nil
	}
	return notable, tx.exec(ctx, `UPDATE dupcanon.verdicts SET notable = TRUE WHERE (judge_id, number, target) IN (
		SELECT id, column1, column2 FROM dupcanon.judges, (VALUES `+strings.Join(pairs, ",")+`) pairs WHERE `+ofScope+`)`, t.scoped(scope)...)
}

// flaggedSQL finds the flagged pairs that have one of the numbers at either end.
func flaggedSQL(numbers []int) string {
	const flagged = `SELECT number, target FROM dupcanon.verdicts WHERE notable AND ` + byScopeJudges + ` AND `
	return flagged + among("number", numbers) + ` UNION ALL ` + flagged + among("target", numbers)
}

// notable returns the verdicts that belong in Facts.
func (t Verdicts) notable(ctx context.Context, scope triage.Scope, model triage.Judge) ([]triage.Verdict, error) {
	judges, err := t.judges(ctx, ofScope+` AND EXISTS (SELECT 1 FROM dupcanon.verdicts WHERE judge_id = id)`, t.scoped(scope))
	if err != nil {
		return nil, err
	}
	// Verdicts of the local judge's earlier versions have been superseded.
	newest := 0
	for _, j := range judges {
		if j.IsLocal() {
			newest = max(newest, j.PromptVersion)
		}
	}
	maps.DeleteFunc(judges, func(_ int, j triage.Judge) bool {
		return j != model && (!j.IsLocal() || j.PromptVersion != newest)
	})
	verdicts, err := t.read(ctx, judges, "notable")

	// The flag may be owed to another judge, or to a verdict since replaced.
	related := make(map[triage.Pair]bool, len(verdicts))
	for _, v := range verdicts {
		if v.Relation != triage.Unrelated {
			related[v.Key()] = true
		}
	}
	return slices.DeleteFunc(verdicts, func(v triage.Verdict) bool { return !related[v.Key()] }), err
}
