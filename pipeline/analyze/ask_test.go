package analyze_test

import (
	"testing"

	"dupcanon/db/dbtest"
	"dupcanon/llm"
	"dupcanon/llm/llmtest"
	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
)

func TestTheLeastThatTheSchemaAllowsIsAValidReply(t *testing.T) {
	for _, provider := range []llm.Provider{llm.Gemini, llm.OpenAI} {
		f := newFixture(t, dbtest.Open(t, dbtest.SQLite(t)))
		f.save(reports(3, 2)...)
		server := f.useJudge(provider, llmtest.Options{})
		reports := f.run(analyze.Options{}).Reports
		if total(reports, pipeline.Failed) > 0 || server.Counts().GenerateCalls == 0 {
			t.Errorf("%s: %+v", provider, reports)
		}
	}
}
