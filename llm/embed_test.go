package llm_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"dupcanon/llm"
	"dupcanon/llm/llmtest"
)

func TestEmbedKeepsOrderAcrossBatches(t *testing.T) {
	eachProvider(t, func(t *testing.T, provider llm.Provider) {
		server := llmtest.New(t, llmtest.Options{Embed: func(text string) []float32 {
			n, _ := strconv.Atoi(text)
			return slices.Repeat([]float32{float32(n) + 0.1}, 128)
		}})
		cfg := server.Config(provider)
		cfg.Dimensions = 128
		texts := make([]string, 250)
		for i := range texts {
			texts[i] = fmt.Sprintf("%04d", i)
		}
		vectors, usage, err := newEmbedder(t, cfg).Embed(t.Context(), texts)
		if err != nil || len(vectors) != 250 || usage.InputTokens != 250 || server.Counts().EmbedCalls != 3 {
			t.Fatalf("%d vectors, %+v, %+v, %v", len(vectors), usage, server.Counts(), err)
		}
		for i, v := range vectors {
			if v[127] != float32(i)+0.1 {
				t.Fatalf("text %d got the vector of %v", i, v[127])
			}
		}
	})
}

func TestEmbedStaysUnderTheTokensOfOneCall(t *testing.T) {
	server := llmtest.New(t, llmtest.Options{Embed: func(string) []float32 { return []float32{1} }})
	texts := slices.Repeat([]string{strings.Repeat("界", 8000)}, 60)
	_, _, err := newEmbedder(t, server.Config(llm.OpenAI)).Embed(t.Context(), texts)
	if calls := server.Counts().EmbedCalls; err != nil || calls != 5 {
		t.Errorf("%d calls, %v", calls, err)
	}
}

func TestEmbedSendsNothingEmpty(t *testing.T) {
	server := llmtest.New(t, llmtest.Options{})
	e := newEmbedder(t, server.Config(llm.Gemini))
	if vectors, _, err := e.Embed(t.Context(), nil); err != nil || len(vectors) != 0 {
		t.Errorf("no texts gave %v, %v", vectors, err)
	}
	_, _, err := e.Embed(t.Context(), []string{"a", " \n"})
	if wantClass(t, err, llm.BadRequest).Fatal() || server.Counts().EmbedCalls != 0 {
		t.Errorf("%v after %+v", err, server.Counts())
	}
}

func TestBadVectorsFailTheBatchOnce(t *testing.T) {
	eachProvider(t, func(t *testing.T, provider llm.Provider) {
		for _, fault := range []llmtest.Fault{llmtest.MissingVector, llmtest.WrongSize, llmtest.ZeroVector, llmtest.NaNVector} {
			t.Run(string(fault), func(t *testing.T) {
				server := failing(t, fault, 1)
				e := newEmbedder(t, server.Config(provider))
				vectors, _, err := e.Embed(t.Context(), []string{"one", "two"})
				class := llm.BadVector
				if provider == llm.Gemini && fault == llmtest.NaNVector {
					class = llm.BadReply // the SDK cannot decode it
				}
				if wantClass(t, err, class).Fatal() || vectors != nil || server.Counts().EmbedCalls != 1 {
					t.Errorf("%v, %d vectors, %+v", err, len(vectors), server.Counts())
				}
				if _, _, err := e.Embed(t.Context(), []string{"one"}); err != nil {
					t.Errorf("the next call failed too: %v", err)
				}
			})
		}
	})
}

func TestVectorsKeepOneSize(t *testing.T) {
	server := llmtest.New(t, llmtest.Options{Embed: func(text string) []float32 { return slices.Repeat([]float32{1}, len(text)) }})
	cfg := server.Config(llm.OpenAI)
	native := newEmbedder(t, cfg)
	if _, _, err := native.Embed(t.Context(), []string{"four"}); err != nil {
		t.Fatal(err)
	}
	cfg.Dimensions = 4
	for _, e := range []llm.Embedder{native, newEmbedder(t, cfg)} {
		_, _, err := e.Embed(t.Context(), []string{"three"})
		if got := wantClass(t, err, llm.BadVector).Detail; got != "got 5 dimensions, not 4" {
			t.Error(got)
		}
	}
}

func TestVectorsNeedTheirOwnIndex(t *testing.T) {
	for _, index := range []int{0, 2, -1} {
		body := fmt.Sprintf(`{"data":[{"index":0,"embedding":[1]},{"index":%d,"embedding":[2]}]}`, index)
		_, _, err := newEmbedder(t, serve(t, llm.OpenAI, replying(200, body))).Embed(t.Context(), []string{"a", "b"})
		if wantClass(t, err, llm.BadVector).Fatal() {
			t.Errorf("%v is fatal", err)
		}
	}
}

func TestOnlyWhatIsTooLongIsShortened(t *testing.T) {
	const limit = 500
	long := strings.Repeat("né界 ", 2000)
	server := llmtest.New(t, llmtest.Options{
		Embed: func(text string) []float32 {
			if !strings.HasPrefix(long, text) {
				t.Errorf("%q is not the start of the text", text)
			}
			return []float32{float32(utf8.RuneCountInString(text))}
		},
		Fault: func(c llmtest.Call) llmtest.Fault {
			if slices.ContainsFunc(c.Texts, func(text string) bool { return utf8.RuneCountInString(text) > limit }) {
				return llmtest.TooLong
			}
			return ""
		},
	})
	cfg := server.Config(llm.OpenAI)
	waits := recordWaits(&cfg)
	vectors, _, err := newEmbedder(t, cfg).Embed(t.Context(), []string{"né", long, string([]rune(long)[:limit])})
	if err != nil || len(*waits) > 0 {
		t.Fatalf("%v after waits of %v", err, *waits)
	}
	if vectors[0][0] != 2 || vectors[1][0] < limit*3/4 || vectors[2][0] != limit {
		t.Errorf("lengths embedded: %v", vectors)
	}
}

func TestShorteningEnds(t *testing.T) {
	server := failing(t, llmtest.TooLong, 100)
	_, _, err := newEmbedder(t, server.Config(llm.OpenAI)).Embed(t.Context(), []string{strings.Repeat("a", 8000)})
	if wantClass(t, err, llm.TooLong).Fatal() {
		t.Errorf("%v is fatal", err)
	}
}

func TestATextOverTheServersOwnLimitIsEmbedded(t *testing.T) {
	for _, software := range []llmtest.Software{"", llmtest.Ollama, llmtest.LlamaCpp} {
		cfg := llmtest.New(t, llmtest.Options{Software: software}).Config(llm.OpenAI)
		waits := recordWaits(&cfg)
		vectors, _, err := newEmbedder(t, cfg).Embed(t.Context(), []string{"short", strings.Repeat("word ", 8000)})
		if err != nil || len(vectors) != 2 || len(*waits) > 0 {
			t.Errorf("%q: %d vectors after waits of %v; %v", software, len(vectors), *waits, err)
		}
	}
}

func TestAServerThatIgnoresTheSizeStopsTheWork(t *testing.T) {
	cfg := llmtest.New(t, llmtest.Options{Software: llmtest.LlamaCpp}).Config(llm.OpenAI)
	cfg.Dimensions = 128
	_, _, err := newEmbedder(t, cfg).Embed(t.Context(), []string{"one", "two"})
	if e := wantClass(t, err, llm.BadConfig); !e.Fatal() || !strings.Contains(e.Detail, "256 dimensions when asked for 128") {
		t.Error(e)
	}
}

func TestGeminiNeedNotCountTheTokensOfAnEmbedding(t *testing.T) {
	cfg := serve(t, llm.Gemini, replying(200, `{"embeddings":[{"values":[1`+strings.Repeat(",1", 767)+`]}]}`))
	if vectors, usage, err := newEmbedder(t, cfg).Embed(t.Context(), []string{"a"}); err != nil || len(vectors) != 1 || usage != (llm.Usage{}) {
		t.Errorf("%d vectors, %+v, %v", len(vectors), usage, err)
	}
}
