package llmtest

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"dupcanon/llm"
)

type openAI struct{ software Software }

// The tokens that each server takes.
const (
	openAIInput   = 8192
	ollamaContext = 4096
	llamaCppBatch = 512
)

var errBatchSize = errors.New("an input is larger than llama.cpp's batch")

func (openAI) authorized(r *http.Request) bool {
	header := r.Header.Get("Authorization")
	return header == "" || header == "Bearer "+Key
}

func (o openAI) parse(r *http.Request, body []byte) (Call, error) {
	parse := o.parseChat
	if strings.HasSuffix(r.URL.Path, "/embeddings") {
		parse = o.parseEmbed
	}
	call, err := parse(body)
	if err == nil && call.Model == "" {
		err = errors.New("model is required")
	}
	return call, err
}

func (o openAI) parseEmbed(body []byte) (Call, error) {
	var req struct {
		Model      string   `json:"model"`
		Input      []string `json:"input"`
		Encoding   string   `json:"encoding_format"`
		Dimensions int      `json:"dimensions"`
	}
	anyOver := func(limit int) bool {
		return slices.ContainsFunc(req.Input, func(text string) bool { return tokens(text) > limit })
	}
	switch err := decodeStrictly(body, &req); {
	case err != nil:
		return Call{}, err
	case len(req.Input) == 0 || len(req.Input) > 2048:
		return Call{}, errors.New("input holds 1 to 2048 texts")
	case slices.Contains(req.Input, ""):
		return Call{}, errors.New("input must not hold an empty string")
	case tokens(req.Input...) > 300_000:
		return Call{}, errors.New("max_tokens_per_request is 300000")
	case req.Encoding != "" && req.Encoding != "float":
		return Call{}, errors.New("only float encoding is served")
	case req.Dimensions < 0:
		return Call{}, errors.New("dimensions must be positive")
	case o.software == "" && anyOver(openAIInput):
		return Call{}, fmt.Errorf("this model's maximum context length is %d tokens", openAIInput)
	case o.software == LlamaCpp && anyOver(llamaCppBatch):
		return Call{}, errBatchSize
	case o.software == LlamaCpp:
		req.Dimensions = 0
	}
	return Call{Provider: llm.OpenAI, Model: req.Model, Texts: req.Input, dimensions: req.Dimensions}, nil
}

var schemaName = regexp.MustCompile(`^[\w-]{1,64}$`)

func (openAI) parseChat(body []byte) (Call, error) {
	var req struct {
		Model    string `json:"model"`
		Messages []struct {
			Role    string `json:"role"`
			Content string `json:"content"`
		} `json:"messages"`
		Format *struct {
			Type  string `json:"type"`
			Named struct {
				Name   string  `json:"name"`
				Strict bool    `json:"strict"`
				Schema *schema `json:"schema"`
			} `json:"json_schema"`
		} `json:"response_format"`
	}
	if err := decodeStrictly(body, &req); err != nil {
		return Call{}, err
	}
	call := Call{Provider: llm.OpenAI, Model: req.Model}
	for _, m := range req.Messages {
		switch m.Role {
		case "system":
			call.System = m.Content
		case "user":
			call.Prompt = m.Content
		default:
			return call, fmt.Errorf("unexpected role %q", m.Role)
		}
	}
	switch f := req.Format; {
	case call.Prompt == "":
		return call, errors.New("messages must hold the user's text")
	case f == nil:
		return call, nil
	case f.Type != "json_schema" || !schemaName.MatchString(f.Named.Name):
		return call, errors.New("response_format must be a json_schema with a valid name")
	case f.Named.Schema == nil || f.Named.Schema.Type != "object":
		return call, errors.New("the schema's root must be an object")
	case f.Named.Strict:
		call.schema = f.Named.Schema
		return call, f.Named.Schema.check(strictRule)
	}
	return call, nil
}

// vectors answers last to first: only the index says which text a vector is for.
func (openAI) vectors(call Call, vectors [][]float32) response {
	var entries []string
	for i, v := range slices.Backward(vectors) {
		entries = append(entries, fmt.Sprintf(`{"index":%d,"embedding":%s}`, i, vectorJSON(v, "null")))
	}
	return response{status: http.StatusOK, body: fmt.Sprintf(`{"data":[%s],"usage":{"prompt_tokens":%d}}`,
		strings.Join(entries, ","), tokens(call.Texts...))}
}

func (o openAI) text(call Call, text string, fault Fault) response {
	message, finish := fmt.Sprintf(`"content":%s,"refusal":null`, quote(text)), "stop"
	switch fault {
	case CutOff:
		finish = "length"
	case Blocked:
		message = `"content":null,"refusal":"I cannot help with that."`
	}
	read, fingerprint := tokens(call.System, call.Prompt), "fp_test"
	if o.software == Ollama {
		read, fingerprint = min(read, ollamaContext), "fp_ollama"
	}
	return response{status: http.StatusOK, body: fmt.Sprintf(
		`{"model":%s,"system_fingerprint":%q,"choices":[{"message":{"role":"assistant",%s},"finish_reason":%q}],"usage":{"prompt_tokens":%d,"completion_tokens":%d}}`,
		quote(call.Model), fingerprint, message, finish, read, tokens(text))}
}

func (openAI) invalid(message string) response { return openAIError(400, "null", message) }

func (openAI) refusals() map[Fault]response { return openAIRefusals }

var openAIRefusals = map[Fault]response{
	PerMinuteLimit: {
		status: 429, retryAfter: "26",
		body: `{"error":{"code":"rate_limit_exceeded","message":"Rate limit reached on requests per min."}}`,
	},
	DailyQuota:     openAIError(429, `"rate_limit_exceeded"`, "Rate limit reached on requests per day."),
	NoCredit:       openAIError(429, `"insufficient_quota"`, "You exceeded your current quota."),
	BadKey:         openAIError(401, `"invalid_api_key"`, "Incorrect API key provided."),
	Forbidden:      openAIError(403, `"unsupported_country_region_territory"`, "The API is not offered in this region."),
	UnknownModel:   openAIError(404, `"model_not_found"`, "No such model."),
	BadRequest:     openAIError(400, "null", "The request has an invalid argument."),
	TooLong:        openAIError(500, "500", "input is too large to process"),
	RequestTimeout: openAIError(408, "408", "The request timed out."),
	NoQuota:        openAIError(402, "402", "Insufficient credits."),
	// OpenRouter reports a failure behind it with a 200.
	ServerError: openAIError(200, "502", "The provider returned an error."),
	Overloaded:  openAIError(503, "null", "The model is overloaded."),
}

func openAIError(status int, code, message string) response {
	return response{status: status, body: fmt.Sprintf(`{"error":{"code":%s,"message":%s}}`, code, quote(message))}
}
