package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"math"
	"math/bits"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode"
)

type openAI struct {
	cfg  Config
	base *url.URL
	web  *http.Client
}

// envelope is what every reply may hold, a successful one too.
type envelope struct {
	Error any `json:"error"`
	Usage struct {
		PromptTokens     int `json:"prompt_tokens"`
		CompletionTokens int `json:"completion_tokens"`
	} `json:"usage"`
}

func (e *envelope) failed() bool { return e.Error != nil }
func (e *envelope) usage() Usage { return Usage{e.Usage.PromptTokens, e.Usage.CompletionTokens} }

func (o *openAI) post(ctx context.Context, path string, in any, out interface{ failed() bool }) error {
	body, err := json.Marshal(in)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, o.base.JoinPath(path).String(), bytes.NewReader(body))
	if err != nil {
		return badConfig("the base URL is not valid")
	}
	req.Header.Set("Content-Type", "application/json")
	if o.cfg.APIKey != "" {
		req.Header.Set("Authorization", "Bearer "+o.cfg.APIKey)
	}
	resp, err := o.web.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if body, err = io.ReadAll(resp.Body); err != nil {
		return err
	}
	err = json.Unmarshal(body, out)
	if out.failed() {
		return &refusal{status: http.StatusOK, header: resp.Header, body: body}
	}
	return err
}

type embeddingsRequest struct {
	Model          string   `json:"model"`
	Input          []string `json:"input"`
	EncodingFormat string   `json:"encoding_format"`
	Dimensions     int      `json:"dimensions,omitempty"`
}

type embeddingsReply struct {
	envelope
	Data []struct {
		Index     int         `json:"index"`
		Embedding []component `json:"embedding"`
	} `json:"data"`
}

func (o *openAI) embed(ctx context.Context, texts []string) ([][]float32, Usage, error) {
	var resp embeddingsReply
	if err := o.post(ctx, "embeddings", embeddingsRequest{o.cfg.Model, texts, "float", o.cfg.Dimensions}, &resp); err != nil {
		return nil, resp.usage(), err
	}
	vectors := make([][]float32, len(resp.Data))
	for _, d := range resp.Data {
		if d.Index < 0 || d.Index >= len(vectors) || vectors[d.Index] != nil {
			return nil, resp.usage(), badVector("got %d vectors for %d texts, with a repeated or stray index", len(vectors), len(texts))
		}
		vectors[d.Index] = make([]float32, len(d.Embedding))
		for i, x := range d.Embedding {
			vectors[d.Index][i] = float32(x)
		}
	}
	return vectors, resp.usage(), nil
}

// component is one number of a vector. llama.cpp writes NaN as null, which
// would decode into a float32 as a harmless-looking zero.
type component float32

func (c *component) UnmarshalJSON(text []byte) error {
	x, err := strconv.ParseFloat(string(text), 32)
	if err != nil {
		x = math.NaN()
	}
	*c = component(x)
	return nil
}

// chatRequest has no temperature or token cap: each is refused by some model.
type chatRequest struct {
	Model          string         `json:"model"`
	Messages       []message      `json:"messages"`
	ResponseFormat responseFormat `json:"response_format,omitzero"`
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
	Refusal string `json:"refusal,omitempty"`
}

type responseFormat struct {
	Type       string      `json:"type"`
	JSONSchema namedSchema `json:"json_schema"`
}

type namedSchema struct {
	Name   string          `json:"name"`
	Strict bool            `json:"strict"`
	Schema json.RawMessage `json:"schema"`
}

type chatReply struct {
	envelope
	Model       string `json:"model"`
	Fingerprint string `json:"system_fingerprint"`
	Choices     []struct {
		Message      message `json:"message"`
		FinishReason string  `json:"finish_reason"`
	} `json:"choices"`
}

func (o *openAI) generate(ctx context.Context, req Request) (Reply, error) {
	chat := chatRequest{Model: o.cfg.Model}
	if req.Schema != nil {
		schema, err := json.Marshal(req.Schema.wire(OpenAI))
		if err != nil {
			return Reply{}, err
		}
		chat.ResponseFormat = responseFormat{"json_schema", namedSchema{cmp.Or(req.Name, "reply"), true, schema}}
		// Some servers ignore the format, and others never show it to the model.
		req.System = strings.TrimSpace(req.System + "\n\nReply with one JSON object and nothing else, following this schema:\n" + string(schema))
	}
	if req.System != "" {
		chat.Messages = append(chat.Messages, message{Role: "system", Content: req.System})
	}
	chat.Messages = append(chat.Messages, message{Role: "user", Content: req.Prompt})

	var resp chatReply
	err := o.post(ctx, "chat/completions", chat, &resp)
	reply := Reply{ModelVersion: resp.Model, Usage: resp.usage()}
	if err != nil {
		return reply, err
	}
	if len(resp.Choices) == 0 {
		return reply, &Error{Class: EmptyReply}
	}
	choice := resp.Choices[0]
	reply.Text = choice.Message.Content
	switch {
	case choice.Message.Refusal != "":
		return reply, &Error{Class: Blocked, Detail: choice.Message.Refusal}
	case resp.Fingerprint == "fp_ollama" && wasTrimmed(req, reply.Usage.InputTokens):
		return reply, &Error{Class: TooLong, Detail: "Ollama read only part of the prompt: raise OLLAMA_CONTEXT_LENGTH"}
	}
	return reply, openAIFinish(choice.FinishReason)
}

func openAIFinish(reason string) error {
	switch reason {
	case "stop", "eos", "end_turn", "":
		return nil
	case "length":
		return &Error{Class: CutOff, Detail: reason}
	case "content_filter":
		return &Error{Class: Blocked, Detail: reason}
	case "error":
		return &Error{Class: ServerError, Detail: "the model stopped with an error", transient: true}
	}
	return &Error{Class: BadReply, Detail: reason}
}

// wasTrimmed reports whether a server that silently trims prompts to its context
// seems to have done so: it read fewer tokens than there are words, or just as
// many as a usual context holds. An answer about unread text must not be trusted.
func wasTrimmed(req Request, tokensRead int) bool {
	const smallestContext = 2048
	words := strings.FieldsFunc(req.System+" "+req.Prompt, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	isContextSize := func(n int) bool { return n >= smallestContext && bits.OnesCount(uint(n)) == 1 }
	return tokensRead >= smallestContext/2 && tokensRead < len(words) || isContextSize(tokensRead) || isContextSize(tokensRead+1)
}
