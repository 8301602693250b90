package analyze_test

import (
	"reflect"
	"strings"
	"testing"

	"dupcanon/db"
	"dupcanon/db/dbtest"
	"dupcanon/llm"
	"dupcanon/llm/llmtest"
	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/triage"
)

func TestAuditIsSeededAndStoredAndMakesNoEdge(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		f := newFixture(t, store)
		f.save(reports(4, 4, 4)...)
		f.run(analyze.Options{})
		verdicts := must(f.repo.Verdicts.List(t.Context(), issues))(f)

		opts := analyze.AuditOptions{Size: 5, Seed: 1}
		f.useJudge(llm.Gemini, llmtest.Options{Generate: alwaysRight})
		opts.Strong = f.env.Generator
		// The cheap judge calls everything a duplicate.
		f.useJudge(llm.OpenAI, llmtest.Options{Generate: func(system, prompt string) string {
			return strings.ReplaceAll(alwaysRight(system, prompt), "unrelated", "equivalent")
		}})
		opts.Cheap = f.env.Generator
		audit := func(tuning analyze.Options) *triage.Audit {
			audit, _, err := f.analysis(tuning).Audit(t.Context(), opts)
			f.check(err)
			return audit
		}

		first := audit(analyze.Options{})
		table, disputed := first.Agreement()
		if first.Sets != 5 || table.Both != 15 || table.CheapOnly != len(disputed) || len(disputed) == 0 || table.StrongOnly+table.Neither > 0 {
			t.Errorf("%d sets gave %+v", first.Sets, table)
		}
		if !reflect.DeepEqual(audit(analyze.Options{}).Pairs, first.Pairs) {
			t.Error("one seed drew two samples")
		}
		opts.Seed = 2
		other := audit(analyze.Options{})
		if stored := must(f.repo.Audits.Latest(t.Context(), issues))(f); reflect.DeepEqual(other.Pairs, first.Pairs) || !reflect.DeepEqual(stored.Pairs, other.Pairs) {
			t.Errorf("stored %v", stored)
		}
		if capped := audit(analyze.Options{Budget: pipeline.NewBudget(5), JudgeWorkers: 1}); capped.Unanswered != 3 {
			t.Errorf("five calls left %d sets unanswered", capped.Unanswered)
		}
		if !reflect.DeepEqual(must(f.repo.Verdicts.List(t.Context(), issues))(f), verdicts) || len(f.board().Clusters.Edges) > 0 {
			t.Error("the audit left verdicts or edges")
		}
	})
}
