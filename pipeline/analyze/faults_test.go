package analyze_test

import (
	"sync/atomic"
	"testing"

	"dupcanon/db/dbtest"
	"dupcanon/llm"
	"dupcanon/llm/llmtest"
	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
)

func TestASpoiltReplyFailsItsItemAloneAndIsRetried(t *testing.T) {
	for _, provider := range []llm.Provider{llm.Gemini, llm.OpenAI} {
		for _, fault := range []llmtest.Fault{llmtest.Blocked, llmtest.CutOff, llmtest.EmptyReply} {
			f := newFixture(t, dbtest.Open(t, dbtest.SQLite(t)))
			f.save(reports(2, 2)...)
			var healed atomic.Bool
			f.useJudge(provider, llmtest.Options{Generate: alwaysRight, Fault: func(c llmtest.Call) llmtest.Fault {
				if bugOf(questionIn(c.Prompt).Item.Number) == 1 && !healed.Load() {
					return fault
				}
				return ""
			}})
			outcome := f.run(analyze.Options{})
			if failed, closes := total(outcome.Reports, pipeline.Failed.Because(string(fault))), outcome.Boards[0].Plan.Closes(); failed != 2 || len(closes) != 1 {
				t.Errorf("%s, %s: %d items failed of it, and the closes are %+v", provider, fault, failed, closes)
			}
			healed.Store(true)
			if closes := f.run(analyze.Options{}).Boards[0].Plan.Closes(); len(closes) != 2 {
				t.Errorf("%s, %s: after the retry the closes are %+v", provider, fault, closes)
			}
		}
	}
}

func TestACauseThatHitsEveryCallIsNotSplit(t *testing.T) {
	for _, provider := range []llm.Provider{llm.Gemini, llm.OpenAI} {
		for fault, class := range map[llmtest.Fault]llm.Class{
			llmtest.DailyQuota: llm.DailyQuota, llmtest.BadKey: llm.BadKey, llmtest.NoCredit: llm.NoCredit, llmtest.UnknownModel: llm.UnknownModel,
		} {
			f := newFixture(t, dbtest.Open(t, dbtest.SQLite(t)))
			f.save(reports(8)...)
			server := f.useEmbedder(provider, llmtest.Options{Fault: func(llmtest.Call) llmtest.Fault { return fault }})
			_, err := f.analysis(analyze.Options{}).Embed(t.Context())
			if calls := server.Counts().EmbedCalls; pipeline.ErrorClass(err) != string(class) || calls != 1 {
				t.Errorf("%s, %s: %d calls, then %v", provider, fault, calls, err)
			}
		}
	}
}
