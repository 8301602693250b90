package db_test

import (
	"strings"
	"testing"
	"time"

	"dupcanon/db/dbtest"
	"dupcanon/triage"
)

func TestPostgresKnowsOfABulkLoadAtOnce(t *testing.T) {
	r := newFixture(t, dbtest.Postgres(t))
	for first := 100; first < 1100; first += 100 {
		var items []triage.Item
		for n := range 100 {
			items = append(items, issue(first+n))
		}
		must(r.Items.Save(t.Context(), items, time.Now()))
	}
	if count(t, rawSQL(t, r.location), `pg_class WHERE relname IN ('items', 'item_bodies') AND reltuples >= 500`) != 2 {
		t.Error("the planner takes the tables for empty")
	}
}

// A scan for each batch makes the judge's time quadratic.
func TestSavingVerdictsScansNoneOfTheStoredOnes(t *testing.T) {
	r := newFixture(t, dbtest.SQLite(t))
	batch := make([]int, 100)
	for i := range batch {
		batch[i] = i + 1
	}
	plan := must(r.Verdicts.ExplainFlagged(t.Context(), issues, batch))
	if !strings.Contains(plan, "number=?") || !strings.Contains(plan, "target=?") {
		t.Errorf("the plan does not look up both ends:\n%s", plan)
	}
}
