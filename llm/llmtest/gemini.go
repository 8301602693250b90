package llmtest

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"dupcanon/llm"
)

type gemini struct{}

type content struct {
	Role  string `json:"role"`
	Parts []struct {
		Text string `json:"text"`
	} `json:"parts"`
}

func (c content) text() string {
	var text strings.Builder
	for _, part := range c.Parts {
		text.WriteString(part.Text)
	}
	return text.String()
}

func (gemini) authorized(r *http.Request) bool { return r.Header.Get("X-Goog-Api-Key") == Key }

func (g gemini) parse(r *http.Request, body []byte) (Call, error) {
	model, method, _ := strings.Cut(r.PathValue("call"), ":")
	call := Call{Provider: llm.Gemini, Model: model}
	switch method {
	case "batchEmbedContents":
		return g.parseEmbed(call, body)
	case "generateContent":
		return g.parseGenerate(call, body)
	}
	return call, fmt.Errorf("unknown method %q", method)
}

func (gemini) parseEmbed(call Call, body []byte) (Call, error) {
	var batch struct {
		Requests []struct {
			Model      string  `json:"model"`
			Content    content `json:"content"`
			TaskType   string  `json:"taskType"`
			Dimensions int     `json:"outputDimensionality"`
		} `json:"requests"`
	}
	if err := decodeStrictly(body, &batch); err != nil {
		return call, err
	}
	if n := len(batch.Requests); n == 0 || n > 100 {
		return call, errors.New("a batch holds 1 to 100 requests")
	}
	for _, req := range batch.Requests {
		call.Texts, call.dimensions = append(call.Texts, req.Content.text()), cmp.Or(req.Dimensions, 3072)
		switch {
		case req.Model != "models/"+call.Model:
			return call, errors.New("each request must name the batch's model")
		case req.Content.text() == "":
			return call, errors.New("content must not be empty")
		case call.dimensions < 128 || call.dimensions > 3072:
			return call, errors.New("outputDimensionality is out of range")
		case req.TaskType != "" && call.Model == "gemini-embedding-2":
			return call, errors.New("this model takes no taskType")
		}
	}
	return call, nil
}

func (gemini) parseGenerate(call Call, body []byte) (Call, error) {
	var req struct {
		System   content   `json:"systemInstruction"`
		Contents []content `json:"contents"`
		Config   struct {
			MIMEType        string  `json:"responseMimeType"`
			Schema          *schema `json:"responseJsonSchema"`
			MaxOutputTokens int     `json:"maxOutputTokens"`
		} `json:"generationConfig"`
	}
	if err := decodeStrictly(body, &req); err != nil {
		return call, err
	}
	if len(req.Contents) == 0 {
		return call, errors.New("contents must not be empty")
	}
	last := req.Contents[len(req.Contents)-1]
	call.System, call.Prompt, call.schema = req.System.text(), last.text(), req.Config.Schema
	switch {
	case last.Role != "user" || call.Prompt == "":
		return call, errors.New("the last turn must be the user's, with text")
	case req.Config.Schema == nil:
		return call, nil
	case req.Config.MIMEType != "application/json":
		return call, errors.New("a schema needs responseMimeType application/json")
	}
	return call, req.Config.Schema.check(geminiRule)
}

func (gemini) vectors(call Call, vectors [][]float32) response {
	entries := make([]string, len(vectors))
	for i, v := range vectors {
		entries[i] = fmt.Sprintf(`{"values":%s}`, vectorJSON(v, `"NaN"`))
	}
	return response{status: http.StatusOK, body: fmt.Sprintf(`{"embeddings":[%s],"usageMetadata":{"promptTokenCount":%d}}`,
		strings.Join(entries, ","), tokens(call.Texts...))}
}

// successors answer in place of retired models.
var successors = map[string]string{"gemini-2.5-flash": "gemini-3.5-flash-lite"}

func (gemini) text(call Call, text string, fault Fault) response {
	parts, finish := "", "STOP"
	if text != "" {
		parts = fmt.Sprintf(`,"parts":[{"text":%s}]`, quote(text))
	}
	if fault == CutOff {
		finish = "MAX_TOKENS"
	}
	outcome := fmt.Sprintf(`"candidates":[{"content":{"role":"model"%s},"finishReason":%q}]`, parts, finish)
	if fault == Blocked {
		outcome = `"promptFeedback":{"blockReason":"PROHIBITED_CONTENT"}`
	}
	return response{status: http.StatusOK, body: fmt.Sprintf(
		`{%s,"usageMetadata":{"promptTokenCount":%d,"candidatesTokenCount":%d},"modelVersion":%s}`,
		outcome, tokens(call.System, call.Prompt), tokens(text), quote(cmp.Or(successors[call.Model], call.Model)))}
}

func (gemini) invalid(message string) response { return googleError(400, "INVALID_ARGUMENT", message) }

func (gemini) refusals() map[Fault]response { return geminiRefusals }

var geminiRefusals = map[Fault]response{
	PerMinuteLimit: googleQuota("GenerateContentInputTokensPerModelPerMinute-FreeTier"),
	DailyQuota:     googleQuota("GenerateRequestsPerDayPerProjectPerModel-FreeTier"),
	NoQuota: googleError(429, "RESOURCE_EXHAUSTED", "Quota exceeded for metric: requests per minute, limit: 0, model: m",
		`{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"26s"}`),
	RequestTimeout: googleError(408, "DEADLINE_EXCEEDED", "The request timed out."),
	NoCredit:       googleError(402, "RESOURCE_EXHAUSTED", "Your prepaid credit is used up."),
	BadKey: googleError(400, "INVALID_ARGUMENT", "Please pass a valid key.",
		`{"@type":"type.googleapis.com/google.rpc.ErrorInfo","reason":"API_KEY_INVALID"}`),
	Forbidden:    googleError(400, "FAILED_PRECONDITION", "The API is not offered in this region."),
	UnknownModel: googleError(404, "NOT_FOUND", "No such model in this API version."),
	BadRequest:   googleError(400, "INVALID_ARGUMENT", "The request has an invalid argument."),
	TooLong:      googleError(400, "INVALID_ARGUMENT", "The input exceeds the maximum number of tokens allowed."),
	ServerError:  googleError(500, "INTERNAL", "An internal error occurred."),
	Overloaded:   googleError(503, "UNAVAILABLE", "The model is overloaded."),
}

func googleQuota(id string) response {
	return googleError(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota.",
		fmt.Sprintf(`{"@type":"type.googleapis.com/google.rpc.QuotaFailure","violations":[{"quotaId":%q}]}`, id),
		`{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"26s"}`)
}

func googleError(code int, status, message string, details ...string) response {
	return response{status: code, body: fmt.Sprintf(`{"error":{"code":%d,"status":%q,"message":%s,"details":[%s]}}`,
		code, status, quote(message), strings.Join(details, ","))}
}
