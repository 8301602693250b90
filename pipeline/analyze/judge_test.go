package analyze_test

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"dupcanon/db"
	"dupcanon/db/dbtest"
	"dupcanon/llm"
	"dupcanon/llm/llmtest"
	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/triage"
	"dupcanon/triage/plan"
)

func TestARerunAsksNothingAndANewItemLittle(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		f := newFixture(t, store)
		f.save(reports(4, 3, 1, 1)...)
		judge := f.useJudge(llm.Gemini, llmtest.Options{Generate: alwaysRight})
		embedder := f.useEmbedder(llm.OpenAI, llmtest.Options{})
		first := f.run(analyze.Options{}).Boards[0]
		if got := len(first.Plan.Closes()); got != 5 || first.Facts.Setup.Retrieval != triage.Hybrid {
			t.Fatalf("%d closes by %s retrieval", got, first.Facts.Setup.Retrieval)
		}

		calls := judge.Counts().GenerateCalls
		again, err := analyze.All(t.Context(), f.env, []triage.Scope{issues}, analyze.Options{}, func(_ context.Context, e analyze.Estimate) (bool, error) {
			t.Errorf("a rerun asks to pay for: %s", e)
			return true, nil
		})
		f.check(err)
		if judge.Counts().GenerateCalls != calls || embedder.Counts().Texts != 9 || total(again.Reports, pipeline.SetsBuilt) != 0 {
			t.Errorf("the rerun worked: %+v", again.Reports)
		}
		if plan.Hash(again.Boards[0].Plan) != plan.Hash(first.Plan) {
			t.Error("the rerun changed the plan")
		}

		f.save(report(104))
		after := f.run(analyze.Options{})
		// Its own set, and at most a merge check for each of the two clusters and
		// a direct check.
		if more := judge.Counts().GenerateCalls - calls; more < 1 || more > 4 || embedder.Counts().Texts != 10 {
			t.Errorf("one new item took %d calls, and %d texts are embedded", more, embedder.Counts().Texts)
		}
		if row, _ := after.Boards[0].Row(104); row.Action != triage.RowClose || row.Canonical != 100 {
			t.Errorf("its row is %+v", row)
		}
	})
}

func TestAnInvalidReplyIsAFailureThatIsRetried(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		f := newFixture(t, store)
		f.save(reports(2, 2)...)
		var healed atomic.Bool
		f.useJudge(llm.OpenAI, llmtest.Options{Generate: func(system, prompt string) string {
			if bugOf(questionIn(prompt).Item.Number) == 1 && !healed.Load() {
				return `{"item_kind":"bug","verdicts":{"999":{"reason":"","kind":"bug","relation":"equivalent","confidence":1}}}`
			}
			return alwaysRight(system, prompt)
		}})
		outcome := f.run(analyze.Options{})
		if got := total(outcome.Reports, pipeline.Failed.Because("invalid_reply")); got != 2 || len(outcome.Boards[0].Plan.Closes()) != 1 {
			t.Fatalf("%d failures, rows %+v", got, outcome.Boards[0].Plan.Rows)
		}
		for _, v := range must(f.repo.Verdicts.List(t.Context(), issues))(f) {
			if v.Key() == (triage.Pair{Number: 101, Target: 100}) && !v.Judge.IsLocal() {
				t.Errorf("a failure was stored as %+v", v)
			}
		}
		failures := must(f.repo.Failures.List(t.Context(), issues, "judge"))(f)
		if artifact := must(os.ReadFile(failures[0].Artifact))(f); !strings.Contains(string(artifact), "999") {
			t.Errorf("the artifact lacks the reply: %s", artifact)
		}

		healed.Store(true)
		if closes := f.run(analyze.Options{}).Boards[0].Plan.Closes(); len(closes) != 2 {
			t.Errorf("after the retry the closes are %+v", closes)
		}
		if failures := must(f.repo.Failures.List(t.Context(), issues, "judge"))(f); len(failures) != 0 {
			t.Errorf("still on record: %+v", failures)
		}
	})
}

func TestACauseThatHitsEveryCallStopsTheStage(t *testing.T) {
	for fault, class := range map[llmtest.Fault]llm.Class{
		llmtest.DailyQuota: llm.DailyQuota, llmtest.BadKey: llm.BadKey, llmtest.NoCredit: llm.NoCredit, llmtest.UnknownModel: llm.UnknownModel,
	} {
		f := newFixture(t, dbtest.Open(t, dbtest.SQLite(t)))
		f.save(reports(20)...)
		server := f.useJudge(llm.Gemini, llmtest.Options{Generate: alwaysRight, Fault: func(c llmtest.Call) llmtest.Fault {
			if c.Number <= 3 {
				return ""
			}
			return fault
		}})
		_, err := analyze.All(t.Context(), f.env, []triage.Scope{issues}, analyze.Options{JudgeWorkers: 1}, agree)
		if pipeline.ErrorClass(err) != string(class) || server.Counts().GenerateCalls != 4 {
			t.Errorf("%s: %d calls, then %v", fault, server.Counts().GenerateCalls, err)
		}
		if len(f.board().Plan.Closes()) == 0 {
			t.Errorf("%s: the verdicts before it do not count", fault)
		}
	}
}

func TestAServerThatFailsEveryCallStopsTheStage(t *testing.T) {
	f := newFixture(t, dbtest.Open(t, dbtest.SQLite(t)))
	f.save(reports(60)...)
	f.useJudge(llm.OpenAI, llmtest.Options{Fault: func(llmtest.Call) llmtest.Fault { return llmtest.ServerError }})
	outcome, err := analyze.All(t.Context(), f.env, []triage.Scope{issues}, analyze.Options{}, agree)
	if failed := total(outcome.Reports, pipeline.Failed); err == nil || failed > 20 {
		t.Errorf("%d items failed, then %v", failed, err)
	}
	if model := f.board().Facts.Setup.Model; model != (triage.Judge{}) {
		t.Errorf("%s took over without a verdict", model)
	}
}

func TestACappedRunTakesTheLikeliestFirstAndGoesOnLater(t *testing.T) {
	f := newFixture(t, dbtest.Open(t, dbtest.SQLite(t)))
	twin := report(100)
	twin.Number, twin.Author = 101, "another"
	f.save(append(reports(1, 3, 3), twin)...)
	var first atomic.Int64
	server := f.useJudge(llm.Gemini, llmtest.Options{Generate: func(system, prompt string) string {
		first.CompareAndSwap(0, int64(questionIn(prompt).Item.Number))
		return alwaysRight(system, prompt)
	}})
	outcome := f.run(analyze.Options{Budget: pipeline.NewBudget(1), JudgeWorkers: 1})
	capped := slices.ContainsFunc(outcome.Reports, func(r pipeline.Report) bool { return r.Status == pipeline.StatusCapped })
	if !capped || server.Counts().GenerateCalls != 1 || bugOf(int(first.Load())) != 1 {
		t.Fatalf("capped %t after %d calls, the first on #%d", capped, server.Counts().GenerateCalls, first.Load())
	}
	if closes := f.run(analyze.Options{}).Boards[0].Plan.Closes(); len(closes) != 5 {
		t.Errorf("the closes are %+v", closes)
	}
}

func TestDecliningSendsNothingAndStillFillsTheQueue(t *testing.T) {
	f := newFixture(t, dbtest.Open(t, dbtest.SQLite(t)))
	twin := report(100)
	twin.Number = 101
	f.save(append(reports(1, 3), twin)...)
	judge, embedder := f.useJudge(llm.Gemini, llmtest.Options{}), f.useEmbedder(llm.Gemini, llmtest.Options{})
	var shown analyze.Estimate
	outcome := must(analyze.All(t.Context(), f.env, []triage.Scope{issues}, analyze.Options{}, func(_ context.Context, e analyze.Estimate) (bool, error) {
		shown = e
		return false, nil
	}))(f)
	if len(shown) != 2 || shown[0].Items != 5 || shown[1].Calls < 5 || !strings.Contains(shown.String(), "127.0.0.1") {
		t.Errorf("the estimate is %s", shown)
	}
	if judge.Counts().GenerateCalls+embedder.Counts().EmbedCalls != 0 || len(outcome.Boards[0].Queue) == 0 {
		t.Errorf("calls %+v %+v, queue %v", judge.Counts(), embedder.Counts(), outcome.Boards[0].Queue)
	}
}

func TestAStaleSetIsJudgedOnlyWhenAllowed(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		f := newFixture(t, store)
		f.save(reports(3)...)
		must(f.analysis(analyze.Options{}).Candidates(t.Context()))(f)
		edited := report(101)
		edited.Body += " and more"
		f.save(edited)

		refused := must(f.analysis(analyze.Options{}).Judge(t.Context()))(f)
		if total(refused, pipeline.Judged) != 2 || total(refused, pipeline.Skipped) != 1 || !strings.Contains(analyze.Advice(refused[0]), "--allow-stale") {
			t.Errorf("without leave: %s", refused[0].Counts)
		}
		if allowed := must(f.analysis(analyze.Options{AllowStale: true}).Judge(t.Context()))(f); total(allowed, pipeline.Judged) != 1 {
			t.Errorf("with leave: %s", allowed[0].Counts)
		}
	})
}

func TestOnlyRejudgeAsksAgain(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		f := newFixture(t, store)
		f.save(reports(3)...)
		var changedMind atomic.Bool
		server := f.useJudge(llm.Gemini, llmtest.Options{Generate: func(system, prompt string) string {
			if changedMind.Load() {
				return strings.ReplaceAll(alwaysRight(system, prompt), "equivalent", "complementary")
			}
			return alwaysRight(system, prompt)
		}})
		f.run(analyze.Options{})
		changedMind.Store(true)

		// New sets of the same pairs reuse the verdicts.
		calls := server.Counts().GenerateCalls
		if closes := f.run(analyze.Options{K: 5}).Boards[0].Plan.Closes(); len(closes) != 2 || server.Counts().GenerateCalls != calls {
			t.Errorf("%d closes after %d more calls", len(closes), server.Counts().GenerateCalls-calls)
		}
		must(f.analysis(analyze.Options{Rejudge: true}).Judge(t.Context()))(f)
		if board := f.board(); len(board.Plan.Rows) != 0 || len(board.Facts.Edges) != 0 {
			t.Errorf("after rejudging: rows %+v, edges %+v", board.Plan.Rows, board.Facts.Edges)
		}
	})
}

func TestARunWithoutTheKeyKeepsTheModelsWork(t *testing.T) {
	f := newFixture(t, dbtest.Open(t, dbtest.SQLite(t)))
	f.save(reports(4, 2)...)
	f.useJudge(llm.Gemini, llmtest.Options{Generate: alwaysRight})
	f.useEmbedder(llm.OpenAI, llmtest.Options{})
	with := f.run(analyze.Options{}).Boards[0]
	f.env.Generator, f.env.Embedder = nil, nil
	without := f.run(analyze.Options{})
	if plan.Hash(without.Boards[0].Plan) != plan.Hash(with.Plan) || total(without.Reports, pipeline.SetsBuilt) != 0 {
		t.Errorf("rows %+v became %+v", with.Plan.Rows, without.Boards[0].Plan.Rows)
	}
}
