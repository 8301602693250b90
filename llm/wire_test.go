package llm_test

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"dupcanon/llm"
	"dupcanon/llm/llmtest"
)

var verdictRequest = llm.Request{System: "Be fair.", Prompt: "Compare.", Name: "verdict", Schema: &llm.Schema{
	Type: llm.Object,
	Properties: []llm.Property{
		{Name: "reason", Schema: &llm.Schema{Type: llm.String, Description: "Why."}},
		{Name: "kinds", Schema: &llm.Schema{Type: llm.Array, Items: &llm.Schema{Type: llm.String, Enum: []string{"b", "a"}}}},
	},
}}

// These are compared whole, so that a field that some model refuses cannot creep in.
func TestRequestsOnTheWire(t *testing.T) {
	const strict = `{"type":"object","properties":{"reason":{"type":"string","description":"Why."},` +
		`"kinds":{"type":"array","items":{"type":"string","enum":["b","a"]}}},"required":["reason","kinds"],"additionalProperties":false}`
	for _, c := range []struct {
		provider   llm.Provider
		model      string
		path, body string
	}{
		{llm.Gemini, "gemini-embedding-001", "/v1beta/models/gemini-embedding-001:batchEmbedContents",
			`{"requests":[{"content":{"parts":[{"text":"a"}],"role":"user"},"model":"models/gemini-embedding-001","outputDimensionality":768,"taskType":"SEMANTIC_SIMILARITY"}]}`},
		{llm.Gemini, "gemini-embedding-2", "/v1beta/models/gemini-embedding-2:batchEmbedContents",
			`{"requests":[{"content":{"parts":[{"text":"task: sentence similarity | query: a"}],"role":"user"},"model":"models/gemini-embedding-2","outputDimensionality":768}]}`},
		{llm.OpenAI, "embed", "/embeddings", `{"model":"embed","input":["a"],"encoding_format":"float"}`},
		{llm.Gemini, "chat", "/v1beta/models/chat:generateContent",
			`{"contents":[{"parts":[{"text":"Compare."}],"role":"user"}],"generationConfig":{"maxOutputTokens":32768,` +
				`"responseJsonSchema":{"additionalProperties":false,"properties":{"kinds":{"items":{"enum":["b","a"],"type":"string"},"type":"array"},` +
				`"reason":{"description":"Why.","type":"string"}},"propertyOrdering":["reason","kinds"],"required":["reason","kinds"],"type":"object"},` +
				`"responseMimeType":"application/json"},"systemInstruction":{"parts":[{"text":"Be fair."}],"role":"user"}}`},
		{llm.OpenAI, "chat", "/chat/completions",
			`{"model":"chat","messages":[{"role":"system","content":` +
				strconv.Quote("Be fair.\n\nReply with one JSON object and nothing else, following this schema:\n"+strict) +
				`},{"role":"user","content":"Compare."}],"response_format":{"type":"json_schema","json_schema":{"name":"verdict","strict":true,"schema":` + strict + `}}}`},
	} {
		var path, body string
		cfg := serve(t, c.provider, func(_ http.ResponseWriter, r *http.Request) {
			raw, _ := io.ReadAll(r.Body)
			path, body = r.URL.RequestURI(), strings.TrimSpace(string(raw))
		})
		cfg.Model, cfg.BaseURL = c.model, cfg.BaseURL+"/"
		if c.model == "chat" {
			_, _ = newGenerator(t, cfg).Generate(t.Context(), verdictRequest)
		} else {
			_, _, _ = newEmbedder(t, cfg).Embed(t.Context(), []string{"a"})
		}
		if path != c.path || body != c.body {
			t.Errorf("\n got %s %s\nwant %s %s", path, body, c.path, c.body)
		}
	}
}

func TestGenerate(t *testing.T) {
	eachProvider(t, func(t *testing.T, provider llm.Provider) {
		server := llmtest.New(t, llmtest.Options{Generate: func(system, prompt string) string { return system[:8] + prompt }})
		g := newGenerator(t, server.Config(provider))
		reply, err := g.Generate(t.Context(), verdictRequest)
		if err != nil || reply.Text != "Be fair.Compare." || reply.ModelVersion != g.Info().Model ||
			reply.Usage.InputTokens < 4 || reply.Usage.OutputTokens != 4 {
			t.Errorf("%+v, %v", reply, err)
		}
	})
}

func TestRepliesOnTheWire(t *testing.T) {
	candidate := func(finish string) string {
		return `{"candidates":[{"content":{"parts":[{"text":"hm","thought":true},{"text":"a"},{"text":"b"}]},"finishReason":"` + finish + `"}],` +
			`"continuationToken":"bW9yZQ==","usageMetadata":{"promptTokenCount":9,"candidatesTokenCount":2,"thoughtsTokenCount":5},"modelVersion":"next"}`
	}
	choice := func(finish string) string {
		return `{"error":null,"model":"next","choices":[{"message":{"content":"ab"},"finish_reason":` + finish + `}],"usage":{"prompt_tokens":9,"completion_tokens":7}}`
	}
	whole := llm.Reply{Text: "ab", ModelVersion: "next", Usage: llm.Usage{InputTokens: 9, OutputTokens: 7}}
	none := llm.Reply{ModelVersion: "m"}
	for i, c := range []struct {
		provider llm.Provider
		body     string
		reply    llm.Reply
		class    llm.Class
	}{
		{llm.Gemini, candidate("STOP"), whole, ""},
		{llm.Gemini, candidate("MAX_TOKENS"), whole, llm.CutOff},
		{llm.Gemini, candidate("CONTINUATION"), whole, llm.CutOff},
		{llm.Gemini, candidate("RECITATION"), whole, llm.Blocked},
		{llm.Gemini, candidate("OTHER"), whole, llm.BadReply},
		{llm.Gemini, candidate(""), whole, llm.BadReply},
		{llm.Gemini, `{"candidates":[{"finishReason":"SAFETY"}]}`, none, llm.Blocked},
		{llm.Gemini, `{"candidates":[null]}`, none, llm.BadReply},
		{llm.Gemini, `{"candidates":7}`, none, llm.BadReply},
		{llm.Gemini, `{}`, none, llm.EmptyReply},
		{llm.OpenAI, choice(`"stop"`), whole, ""},
		{llm.OpenAI, choice(`null`), whole, ""},
		{llm.OpenAI, choice(`"length"`), whole, llm.CutOff},
		{llm.OpenAI, choice(`"content_filter"`), whole, llm.Blocked},
		{llm.OpenAI, choice(`"tool_calls"`), whole, llm.BadReply},
		{llm.OpenAI, choice(`"error"`), llm.Reply{Text: "ab", ModelVersion: "next", Usage: llm.Usage{InputTokens: 45, OutputTokens: 35}}, llm.ServerError},
		{llm.OpenAI, `{"choices":[]}`, none, llm.EmptyReply},
	} {
		t.Run(fmt.Sprint(c.provider, i), func(t *testing.T) {
			reply, err := newGenerator(t, serve(t, c.provider, replying(200, c.body))).Generate(t.Context(), hello)
			if reply != c.reply {
				t.Errorf("reply = %+v, want %+v", reply, c.reply)
			}
			if (c.class != "" || err != nil) && wantClass(t, err, c.class).Fatal() {
				t.Errorf("%v is fatal", err)
			}
		})
	}
}

func TestJSONLosesACodeFenceThatIsTheWholeReply(t *testing.T) {
	const object = `{"code": "` + "```go```" + `"}`
	for text, want := range map[string]string{
		"```json\n" + object + "\n```\n":    object,
		" ```\r\n" + object + "\r\n```":     object,
		"It says:\n```json\n{}\n```":        "It says:\n```json\n{}\n```",
		"```json\n{}\n```\nis what it says": "```json\n{}\n```\nis what it says",
	} {
		body := fmt.Sprintf(`{"choices":[{"message":{"content":%q},"finish_reason":"stop"}]}`, text)
		generator := newGenerator(t, serve(t, llm.OpenAI, replying(http.StatusOK, body)))
		reply, err := generator.Generate(t.Context(), llm.Request{Prompt: "hello", Schema: &llm.Schema{Type: llm.Object}})
		if reply.Text != want || err != nil {
			t.Errorf("%q gives %q, %v", text, reply.Text, err)
		}
	}
}

func TestAPromptThatOllamaTrimmedIsAFailure(t *testing.T) {
	for _, c := range []struct {
		fingerprint       string
		words, tokensRead int
		trimmed           bool
	}{
		{"fp_ollama", 3500, 4096, true},
		{"fp_ollama", 3500, 4095, true},
		{"fp_ollama", 3500, 2050, true},
		{"fp_ollama", 3500, 5000, false},
		{"fp_ollama", 3500, 0, false},
		{"fp_ollama", 400, 512, false},
		{"fp_other", 3500, 4096, false},
	} {
		body := fmt.Sprintf(`{"system_fingerprint":%q,"choices":[{"message":{"content":"{}"}}],"usage":{"prompt_tokens":%d}}`, c.fingerprint, c.tokensRead)
		_, err := newGenerator(t, serve(t, llm.OpenAI, replying(200, body))).Generate(t.Context(), llm.Request{Prompt: strings.Repeat("word ", c.words)})
		if (err != nil) != c.trimmed || c.trimmed && !strings.Contains(err.Error(), "OLLAMA_CONTEXT_LENGTH") {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestANamedSchemaIsSentOnce(t *testing.T) {
	eachProvider(t, func(t *testing.T, provider llm.Provider) {
		// Spelled out 600 times, it would hold more choices than OpenAI takes.
		choice := &llm.Schema{Name: "choice", Type: llm.String, Enum: []string{"yes", "no"}}
		ballot := &llm.Schema{Type: llm.Object}
		for i := range 600 {
			ballot.Properties = append(ballot.Properties, llm.Property{Name: strconv.Itoa(i), Schema: choice})
		}
		g := newGenerator(t, llmtest.New(t, llmtest.Options{}).Config(provider))
		if reply, err := g.Generate(t.Context(), llm.Request{Prompt: "Vote.", Schema: ballot}); err != nil || strings.Count(reply.Text, `"yes"`) != 600 {
			t.Errorf("%.80s, %v", reply.Text, err)
		}
	})
}

func TestOllamasDefaultContextFailsOnlyWhatOverflowsIt(t *testing.T) {
	g := newGenerator(t, llmtest.New(t, llmtest.Options{Software: llmtest.Ollama}).Config(llm.OpenAI))
	if _, err := g.Generate(t.Context(), llm.Request{Prompt: strings.Repeat("word ", 3000)}); err != nil {
		t.Error(err)
	}
	_, err := g.Generate(t.Context(), llm.Request{Prompt: strings.Repeat("word ", 4000)})
	if wantClass(t, err, llm.TooLong).Fatal() {
		t.Errorf("%v is fatal", err)
	}
}

func TestAReplyNamesTheSuccessorOfARetiredModel(t *testing.T) {
	cfg := llmtest.New(t, llmtest.Options{}).Config(llm.Gemini)
	cfg.Model = "gemini-2.5-flash"
	if reply, err := newGenerator(t, cfg).Generate(t.Context(), hello); err != nil || reply.ModelVersion != "gemini-3.5-flash-lite" {
		t.Errorf("%+v, %v", reply, err)
	}
}
