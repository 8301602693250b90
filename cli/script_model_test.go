package cli_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"dupcanon/llm/llmtest"
	"dupcanon/triage"
	"dupcanon/triage/judge"
)

func testOf(ts *testscript.TestScript) testing.TB { return ts.Value(testKey{}).(testing.TB) }

// modelCommand starts a model server, on which every call meets the fault if one
// is named. It points both providers at the server, but chooses neither: a script
// sets GEMINI_API_KEY=$MODEL_KEY or passes --provider openai.
func modelCommand(ts *testscript.TestScript, _ bool, args []string) {
	server := llmtest.New(testOf(ts), llmtest.Options{
		Generate: judgeByTopic,
		Fault:    func(llmtest.Call) llmtest.Fault { return llmtest.Fault(strings.Join(args, "")) },
	})
	ts.Setenv("MODEL_URL", server.URL)
	ts.Setenv("MODEL_KEY", llmtest.Key)
	ts.Setenv("GOOGLE_GEMINI_BASE_URL", server.URL)
	ts.Setenv("OPENAI_BASE_URL", server.URL+"/v1")
}

// judgeByTopic calls two items equivalent if their titles agree up to the colon.
func judgeByTopic(_, prompt string) string {
	var q judge.Question
	if json.Unmarshal([]byte(prompt), &q) != nil {
		return "OK"
	}
	topic := func(e judge.Exhibit) string { return strings.Split(e.Title, ":")[0] }
	var verdicts []string
	for _, c := range q.Candidates {
		relation := triage.Unrelated
		if topic(c) == topic(q.Item) {
			relation = triage.Equivalent
		}
		verdicts = append(verdicts, fmt.Sprintf(`"%d":{"reason":"by topic","kind":"bug","relation":%q,"confidence":0.97}`, c.Number, relation))
	}
	return `{"item_kind":"bug","verdicts":{` + strings.Join(verdicts, ",") + `}}`
}
