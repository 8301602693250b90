package db

import (
	"context"

	"dupcanon/triage"
)

// A row of the judges table is one judge at work in one scope. These conditions
// take the parameters from judged, or for byScopeJudges from scoped.
const (
	ofJudge       = ofScope + ` AND provider = $4 AND model = $5 AND prompt_version = $6`
	byJudge       = `judge_id = (SELECT id FROM dupcanon.judges WHERE ` + ofJudge + `)`
	byScopeJudges = `judge_id IN (SELECT id FROM dupcanon.judges WHERE ` + ofScope + `)`
)

const judgeKey = "repo_id, type, source, provider, model, prompt_version"

func (f family) judged(scope triage.Scope, judge triage.Judge, more ...any) []any {
	return append(f.scoped(scope, judge.Provider, judge.Model, judge.PromptVersion), more...)
}

// internJudge returns the id of a judge in a scope.
func (f family) internJudge(ctx context.Context, tx conn, scope triage.Scope, judge triage.Judge) (id int, err error) {
	args := f.judged(scope, judge)
	if ok, err := found(tx.one(ctx, `SELECT id FROM dupcanon.judges WHERE `+ofJudge, args, &id)); ok || err != nil {
		return id, err
	}
	err = tx.one(ctx, table{name: "judges", rest: judgeKey}.insertSQL(1)+` RETURNING id`, args, &id)
	return id, err
}

// judges returns, by id, the judges that meet a condition.
func (f family) judges(ctx context.Context, condition string, args []any) (map[int]triage.Judge, error) {
	judges := make(map[int]triage.Judge)
	var (
		id int
		j  triage.Judge
	)
	err := f.reader().each(ctx, `SELECT id, provider, model, prompt_version FROM dupcanon.judges WHERE `+condition, args,
		[]any{&id, &j.Provider, &j.Model, &j.PromptVersion}, func() { judges[id] = j })
	return judges, err
}
