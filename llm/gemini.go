package llm

import (
	"context"
	"net/http"
	"strings"

	"google.golang.org/genai"
)

const (
	// The SDK's default, v1, lacks the -latest aliases and some previews.
	geminiAPIVersion = "v1beta"
	// Thinking counts against the cap, so it is far above any reply's length.
	geminiMaxOutputTokens = 32768

	minGeminiDimensions = 128
	maxGeminiDimensions = 3072
)

type gemini struct {
	sdk        *genai.Client
	model      string
	dimensions int32
}

func newGemini(ctx context.Context, cfg Config, web *http.Client) (*gemini, error) {
	sdk, err := genai.NewClient(ctx, &genai.ClientConfig{
		APIKey:      cfg.APIKey,
		Backend:     genai.BackendGeminiAPI,
		HTTPClient:  web,
		HTTPOptions: genai.HTTPOptions{BaseURL: cfg.BaseURL, APIVersion: geminiAPIVersion},
	})
	if err != nil {
		// The SDK's errors go on to print its whole configuration, key included.
		cause, _, _ := strings.Cut(err.Error(), "ClientConfig")
		return nil, badConfig("%s", strings.ReplaceAll(cause, cfg.APIKey, "[key]"))
	}
	return &gemini{sdk: sdk, model: cfg.Model, dimensions: int32(cfg.Dimensions)}, nil
}

// baseURL is where the SDK sends requests, having read its environment.
func (g *gemini) baseURL() string { return g.sdk.ClientConfig().HTTPOptions.BaseURL }

func (g *gemini) embed(ctx context.Context, texts []string) (vectors [][]float32, usage Usage, err error) {
	defer recoverBadReply(&err)
	// The first generation takes the task as a field; later ones, in the text.
	config := &genai.EmbedContentConfig{OutputDimensionality: &g.dimensions}
	prefix := "task: sentence similarity | query: "
	if strings.Contains(g.model, "embedding-0") {
		config.TaskType, prefix = "SEMANTIC_SIMILARITY", ""
	}
	contents := make([]*genai.Content, len(texts))
	for i, text := range texts {
		contents[i] = genai.NewContentFromText(prefix+text, genai.RoleUser)
	}
	resp, err := g.sdk.Models.EmbedContent(ctx, g.model, contents, config)
	if err != nil {
		return nil, usage, err
	}
	if resp.UsageMetadata != nil {
		usage.InputTokens = int(resp.UsageMetadata.PromptTokenCount)
	}
	vectors = make([][]float32, len(resp.Embeddings))
	for i, e := range resp.Embeddings {
		if e != nil {
			vectors[i] = e.Values
		}
	}
	return vectors, usage, nil
}

// generate sends no temperature, penalty or thinking level: each is ignored or
// refused by some current model.
func (g *gemini) generate(ctx context.Context, req Request) (reply Reply, err error) {
	defer recoverBadReply(&err)
	config := &genai.GenerateContentConfig{MaxOutputTokens: geminiMaxOutputTokens, AutomaticContinuation: new(false)}
	if req.System != "" {
		config.SystemInstruction = genai.NewContentFromText(req.System, genai.RoleUser)
	}
	if req.Schema != nil {
		config.ResponseMIMEType, config.ResponseJsonSchema = "application/json", req.Schema.wire(Gemini)
	}
	resp, err := g.sdk.Models.GenerateContent(ctx, g.model, genai.Text(req.Prompt), config)
	if err != nil {
		return reply, err
	}
	reply.ModelVersion = resp.ModelVersion
	if u := resp.UsageMetadata; u != nil {
		reply.Usage = Usage{int(u.PromptTokenCount), int(u.CandidatesTokenCount) + int(u.ThoughtsTokenCount)}
	}
	if f := resp.PromptFeedback; f != nil && f.BlockReason != "" {
		return reply, &Error{Class: Blocked, Detail: string(f.BlockReason)}
	}
	if len(resp.Candidates) == 0 {
		return reply, &Error{Class: EmptyReply}
	}
	candidate := resp.Candidates[0]
	reply.Text = answerOf(candidate.Content)
	return reply, geminiFinish(candidate.FinishReason)
}

// answerOf stands in for the SDK's Text, which writes warnings to the terminal.
func answerOf(content *genai.Content) string {
	if content == nil {
		return ""
	}
	var text strings.Builder
	for _, part := range content.Parts {
		if !part.Thought {
			text.WriteString(part.Text)
		}
	}
	return text.String()
}

func geminiFinish(reason genai.FinishReason) error {
	class := BadReply
	switch reason {
	case genai.FinishReasonStop:
		return nil
	case genai.FinishReasonMaxTokens, genai.FinishReasonContinuation:
		class = CutOff
	case genai.FinishReasonSafety, genai.FinishReasonRecitation, genai.FinishReasonLanguage,
		genai.FinishReasonBlocklist, genai.FinishReasonProhibitedContent, genai.FinishReasonSPII:
		class = Blocked
	}
	return &Error{Class: class, Detail: string(reason)}
}

// recoverBadReply keeps one odd reply from ending the program: the SDK asserts
// the types of a reply's fields without checking them.
func recoverBadReply(err *error) {
	if recover() != nil {
		*err = &Error{Class: BadReply, Detail: "it is not in Gemini's format"}
	}
}
