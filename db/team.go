package db

import (
	"context"
	"time"
)

// TeamRules are what a team has agreed on for a repository.
type TeamRules struct {
	// TwoPeople says that whoever signed a close run may not apply it.
	TwoPeople bool
	// By and At tell of the last change.
	By string
	At time.Time
}

var teamRulesTable = table{"team_rules", "repo_id", "two_people, set_by, set_at"}

// TeamRules returns the zero value if none were set.
func (r *Repo) TeamRules(ctx context.Context) (rules TeamRules, err error) {
	err = r.reader().one(ctx, `SELECT two_people, set_by, set_at FROM dupcanon.team_rules WHERE repo_id = $1`, []any{r.id},
		&rules.TwoPeople, &rules.By, &rules.At)
	return rules, optional(err)
}

// SetTeamRules replaces the rules.
func (r *Repo) SetTeamRules(ctx context.Context, rules TeamRules) error {
	return r.put(ctx, "save the team's rules", teamRulesTable, []any{r.id, rules.TwoPeople, rules.By, rules.At})
}
