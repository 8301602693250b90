package analyze_test

import (
	"slices"
	"testing"
	"time"

	"dupcanon/db/dbtest"
	"dupcanon/llm"
	"dupcanon/llm/llmtest"
	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
)

// BenchmarkWorkersBusy reports the share of a stage's time that its workers
// spend in calls to a model that takes 200 ms to answer.
func BenchmarkWorkersBusy(b *testing.B) {
	const delay = 200 * time.Millisecond
	busy := func(b *testing.B, report pipeline.Report, workers int) {
		b.ReportMetric(100*float64(report.Usage.Calls)*float64(delay)/float64(report.Elapsed)/float64(workers), "%busy")
	}
	b.Run("embed", func(b *testing.B) {
		for b.Loop() {
			f := newFixture(b, dbtest.Open(b, dbtest.SQLite(b)))
			f.save(reports(slices.Repeat([]int{4}, 800)...)...)
			f.useEmbedder(llm.OpenAI, llmtest.Options{Delay: delay})
			busy(b, must(f.analysis(analyze.Options{}).Embed(b.Context()))(f), analyze.DefaultEmbedWorkers)
		}
	})
	b.Run("judge", func(b *testing.B) {
		for b.Loop() {
			f := newFixture(b, dbtest.Open(b, dbtest.SQLite(b)))
			f.save(reports(slices.Repeat([]int{3, 1, 1, 1}, 40)...)...)
			f.run(analyze.Options{})
			f.useJudge(llm.OpenAI, llmtest.Options{Delay: delay, Generate: alwaysRight})
			byModel := must(f.analysis(analyze.Options{}).Judge(b.Context()))(f)[1]
			busy(b, byModel, analyze.DefaultJudgeWorkers)
		}
	})
}
