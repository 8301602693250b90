package llmtest

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"dupcanon/llm"
)

func TestTheServerRefusesWhatTheServicesRefuse(t *testing.T) {
	const (
		batch    = "/v1/models/m:batchEmbedContents"
		generate = "/v1beta/models/m:generateContent"
		one      = `{"model":"models/m","content":{"parts":[{"text":"a"}]}}`
	)
	chat := func(schema string) string {
		return `{"model":"m","messages":[{"role":"user","content":"a"}],"response_format":{"type":"json_schema","json_schema":{"name":"n","strict":true,"schema":` + schema + `}}}`
	}
	server := New(t, Options{})
	for _, c := range []struct{ path, key, body, want string }{
		{batch, "wrong", `{}`, "API_KEY_INVALID"},
		{batch, Key, `{"requests":[` + strings.Repeat(one+",", 100) + one + `]}`, "1 to 100"},
		{batch, Key, `{"requests":[{"model":"models/m","content":{"parts":[{}]}}]}`, "must not be empty"},
		{generate, Key, `{"contents":[{"role":"model","parts":[{"text":"a"}]}]}`, "last turn"},
		{generate, Key, `{"generationConfig":{"responseJsonSchema":{"type":"string","maxLength":3}}}`, "maxLength"},
		{"/v1/embeddings", "wrong", `{}`, "invalid_api_key"},
		{"/v1/embeddings", Key, `{"model":"m","input":["a",""]}`, "empty string"},
		{"/v1/embeddings", Key, `{"input":["a"]}`, "model is required"},
		{"/v1/chat/completions", Key, chat(`{"type":"string"}`), "root must be an object"},
		{"/v1/chat/completions", Key, chat(`{"type":"object"}`), "additionalProperties"},
		{"/v1/chat/completions", Key, chat(`{"type":"object","additionalProperties":false,"properties":{"a":{"type":"string"}}}`), "every property"},
		{"/v1/chat/completions", Key, chat(`{"type":"object","properties":{"a":{"$ref":"#/$defs/b"}}}`), "name a definition"},
		{"/v1/chat/completions", Key, chat(`{"type":"object","properties":{"a":{"type":"string","enum":[` + strings.Repeat(`"x",`, 1000) + `"x"]}}}`), "too many enum"},
	} {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+c.path, strings.NewReader(c.body))
		if err != nil {
			t.Fatal(err)
		}
		req.Header.Set("X-Goog-Api-Key", c.key)
		req.Header.Set("Authorization", "Bearer "+c.key)
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(resp.Body)
		resp.Body.Close()
		if resp.StatusCode/100 != 4 || !strings.Contains(string(body), c.want) {
			t.Errorf("%s: %s %s, want %q", c.path, resp.Status, body, c.want)
		}
	}
}

func TestTextsThatShareWordsAreNear(t *testing.T) {
	cfg := New(t, Options{}).Config(llm.OpenAI)
	cfg.APIKey = ""
	e, err := llm.NewEmbedder(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	v, _, err := e.Embed(t.Context(), []string{"Crash on start", "on START, a crash!", "add dark theme"})
	if err != nil {
		t.Fatal(err)
	}
	var near, far float32
	for i := range v[0] {
		near, far = near+v[0][i]*v[1][i], far+v[0][i]*v[2][i]
	}
	if near <= far {
		t.Errorf("the paraphrase scores %v, the other text %v", near, far)
	}
}
