package llm_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
	"unicode"

	"dupcanon/llm"
	"dupcanon/llm/llmtest"
)

func TestLastingFaults(t *testing.T) {
	eachProvider(t, func(t *testing.T, provider llm.Provider) {
		for fault, want := range map[llmtest.Fault]struct {
			class llm.Class
			fatal bool
			calls int
		}{
			llmtest.DailyQuota:     {llm.DailyQuota, true, 1},
			llmtest.NoCredit:       {llm.NoCredit, true, 1},
			llmtest.BadKey:         {llm.BadKey, true, 1},
			llmtest.Forbidden:      {llm.Forbidden, true, 1},
			llmtest.UnknownModel:   {llm.UnknownModel, true, 1},
			llmtest.PerMinuteLimit: {llm.RateLimited, true, 5},
			llmtest.Overloaded:     {llm.Unreachable, true, 5},
			llmtest.Disconnect:     {llm.Unreachable, true, 5},
			llmtest.ServerError:    {llm.ServerError, false, 5},
			llmtest.RequestTimeout: {llm.ServerError, false, 5},
			llmtest.NoQuota:        {map[llm.Provider]llm.Class{llm.Gemini: llm.DailyQuota, llm.OpenAI: llm.NoCredit}[provider], true, 1},
			llmtest.BadRequest:     {llm.BadRequest, false, 1},
			llmtest.TooLong:        {llm.TooLong, false, 1},
			llmtest.Garbage:        {llm.BadReply, false, 1},
			llmtest.Blocked:        {llm.Blocked, false, 1},
			llmtest.CutOff:         {llm.CutOff, false, 1},
			llmtest.EmptyReply:     {llm.EmptyReply, false, 1},
		} {
			t.Run(string(fault), func(t *testing.T) {
				server := failing(t, fault, 100)
				_, err := newGenerator(t, server.Config(provider)).Generate(t.Context(), hello)
				if e, calls := wantClass(t, err, want.class), server.Counts().GenerateCalls; e.Fatal() != want.fatal || calls != want.calls {
					t.Errorf("fatal %v after %d calls, want %+v", e.Fatal(), calls, want)
				}
			})
		}
	})
}

func TestRefusalsOfOtherServers(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		class  llm.Class
	}{
		{429, `{"error":{"message":"Quota exceeded for metric: requests, limit: 0, model: m"}}`, llm.DailyQuota},
		{429, `{"error":{"message":"Quota exceeded for metric: requests, limit: 100"}}`, llm.RateLimited},
		{429, `{"error":{"message":"Rate limit exceeded: free-models-per-day"}}`, llm.DailyQuota},
		{429, `{"error":{"message":"Request too large for m on tokens per min (TPM)"}}`, llm.TooLong},
		{429, `{"error":{"message":"Too many tokens, please wait before trying again."}}`, llm.RateLimited},
		{429, ``, llm.RateLimited},
		{200, `{"error":{"code":402,"message":"Insufficient credits"}}`, llm.NoCredit},
		{200, `{"error":{"code":403,"message":"Your input was flagged"}}`, llm.Blocked},
		{200, `{"error":{"code":429,"message":"Slow down"}}`, llm.RateLimited},
		{200, `{"error":"Something broke"}`, llm.ServerError},
		{400, `{"error":{"code":400,"message":"m is not a valid model ID"}}`, llm.UnknownModel},
		{400, `{"error":{"message":"This model does not support specifying dimensions."}}`, llm.BadConfig},
		{400, `{"error":{"type":"exceed_context_size_error","message":"Try increasing it"}}`, llm.TooLong},
		{400, `{"object":"error","message":"This model's maximum context length is 512 tokens"}`, llm.TooLong},
		{400, `{"error":"the input length exceeds the context length"}`, llm.TooLong},
		{403, `{"error":{"status":"PERMISSION_DENIED","message":"Key reported as leaked"}}`, llm.Forbidden},
		{404, `404 page not found`, llm.UnknownModel},
		{408, ``, llm.ServerError},
		{413, `<html>nginx</html>`, llm.TooLong},
		{501, `{"error":{"code":501,"message":"Start it with --embeddings"}}`, llm.BadConfig},
		{502, `<html>Bad Gateway</html>`, llm.ServerError},
		{504, `The upstream took too long`, llm.ServerError},
		{200, `<!doctype html><title>Sign in</title>`, llm.BadConfig},
	} {
		t.Run(fmt.Sprint(c.status, c.class), func(t *testing.T) {
			_, err := newGenerator(t, serve(t, llm.OpenAI, replying(c.status, c.body))).Generate(t.Context(), hello)
			if e := wantClass(t, err, c.class); !strings.HasPrefix(e.Error(), "m at 127.0.0.1:") {
				t.Errorf("%q does not name the model and its host", e)
			}
		})
	}
}

func TestRetriesBackOff(t *testing.T) {
	eachProvider(t, func(t *testing.T, provider llm.Provider) {
		cfg := failing(t, llmtest.ServerError, 4).Config(provider)
		waits := recordWaits(&cfg)
		if _, _, err := newEmbedder(t, cfg).Embed(t.Context(), []string{"a"}); err != nil || len(*waits) != 4 {
			t.Fatalf("%v after waits of %v", err, *waits)
		}
		for i, wait := range *waits {
			if base := time.Second << i; (wait - base).Abs() > base/4 {
				t.Errorf("wait %d is %v, want about %v", i, wait, base)
			}
		}
	})
}

func TestAPerMinuteLimitWaitsAsToldAndSaysSo(t *testing.T) {
	eachProvider(t, func(t *testing.T, provider llm.Provider) {
		cfg, now := failing(t, llmtest.PerMinuteLimit, 1).Config(provider), time.Unix(1000, 0)
		cfg.Now = func() time.Time { return now }
		waits, notices := recordWaits(&cfg), ""
		ctx := llm.WithWaitNotice(t.Context(), func(until time.Time, why string) { notices += fmt.Sprint(until.Unix(), " ", why) })
		g := newGenerator(t, cfg)
		_, err := g.Generate(ctx, hello)
		if err != nil || fmt.Sprint(*waits) != "[26s]" || notices != "1026 "+g.Info().Host+": rate limit" {
			t.Errorf("%v after waits of %v and notice %q", err, *waits, notices)
		}
	})
}

func TestRetryAfter(t *testing.T) {
	eachProvider(t, func(t *testing.T, provider llm.Provider) {
		for header, want := range map[string]string{
			"90":                            "[1m30s 1m30s 1m30s 1m30s]",
			"Mon, 01 Jan 2001 00:00:40 GMT": "[40s 40s 40s 40s]",
			"soon":                          "[15s 15s 15s 15s]",
			"7200":                          "[]",
		} {
			cfg := serve(t, provider, func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Date", "Mon, 01 Jan 2001 00:00:00 GMT")
				w.Header().Set("Retry-After", header)
				replying(429, "Too many requests per minute")(w, r)
			})
			waits := recordWaits(&cfg)
			_, err := newGenerator(t, cfg).Generate(t.Context(), hello)
			if !wantClass(t, err, llm.RateLimited).Fatal() || fmt.Sprint(*waits) != want {
				t.Errorf("Retry-After %s: %v after waits of %v, want %s", header, err, *waits, want)
			}
		}
	})
}

func TestAWorkerThatKeepsLosingTheQuotaToOthersGoesOn(t *testing.T) {
	cfg := llmtest.New(t, llmtest.Options{Fault: func(c llmtest.Call) llmtest.Fault {
		if c.Prompt == "unlucky" && c.Number < 20 {
			return llmtest.PerMinuteLimit
		}
		return ""
	}}).Config(llm.Gemini)
	var g llm.Generator
	cfg.Sleep = func(ctx context.Context, _ time.Duration) error {
		_, err := g.Generate(ctx, hello)
		return err
	}
	g = newGenerator(t, cfg)
	if _, err := g.Generate(t.Context(), llm.Request{Prompt: "unlucky"}); err != nil {
		t.Error(err)
	}
}

func TestAServerThatFailsEveryInputBecomesFatal(t *testing.T) {
	e := newEmbedder(t, llmtest.New(t, llmtest.Options{Fault: func(c llmtest.Call) llmtest.Fault {
		if c.Texts[0] == "bad" {
			return llmtest.ServerError
		}
		return ""
	}}).Config(llm.OpenAI))
	fail := func(times int, class llm.Class, texts ...string) {
		t.Helper()
		for range times {
			_, _, err := e.Embed(t.Context(), texts)
			_ = wantClass(t, err, class)
		}
	}
	fail(10, llm.ServerError, "bad", "batch")
	fail(7, llm.ServerError, "bad")
	if _, _, err := e.Embed(t.Context(), []string{"good"}); err != nil {
		t.Fatal(err)
	}
	fail(7, llm.ServerError, "bad")
	fail(1, llm.Unreachable, "bad")
}

func TestCancellingEndsACallOrAWait(t *testing.T) {
	eachProvider(t, func(t *testing.T, provider llm.Provider) {
		for _, fault := range []llmtest.Fault{llmtest.Hang, llmtest.PerMinuteLimit} {
			ctx, cancel := context.WithCancel(t.Context())
			ctx = llm.WithWaitNotice(ctx, func(time.Time, string) { cancel() })
			server := llmtest.New(t, llmtest.Options{Fault: func(llmtest.Call) llmtest.Fault {
				if fault == llmtest.Hang {
					cancel()
				}
				return fault
			}})
			cfg := server.Config(provider)
			cfg.Sleep = nil
			if _, err := newGenerator(t, cfg).Generate(ctx, hello); !errors.Is(err, context.Canceled) || server.Counts().GenerateCalls != 1 {
				t.Errorf("%s: %v after %+v", fault, err, server.Counts())
			}
		}
	})
}

func TestErrorsAreOneSafeLine(t *testing.T) {
	eachProvider(t, func(t *testing.T, provider llm.Provider) {
		for _, status := range []int{200, 401} {
			body := "\x1b[2J\x00\u202e\xff\n" + strings.Repeat(llmtest.Key, 1000)
			_, err := newGenerator(t, serve(t, provider, replying(status, body))).Generate(t.Context(), hello)
			text := fmt.Sprint(err)
			if err == nil || len(text) > 600 || strings.Contains(text, llmtest.Key[:8]) || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
				t.Errorf("%q", text)
			}
		}
	})
}

func TestAnUntrustedServerIsNotRetriedAndItsURLIsNotQuoted(t *testing.T) {
	web := httptest.NewUnstartedServer(replying(200, "{}"))
	web.Config.ErrorLog = log.New(io.Discard, "", 0)
	web.StartTLS()
	defer web.Close()
	eachProvider(t, func(t *testing.T, provider llm.Provider) {
		cfg := llm.Config{Provider: provider, Model: "m", APIKey: "k", BaseURL: web.URL + "/" + llmtest.Key}
		waits := recordWaits(&cfg)
		_, err := newGenerator(t, cfg).Generate(t.Context(), hello)
		if !strings.Contains(wantClass(t, err, llm.Unreachable).Detail, "certificate") || len(*waits) > 0 {
			t.Errorf("%v after waits of %v", err, *waits)
		}
	})
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	eachProvider(t, func(t *testing.T, provider llm.Provider) {
		other := serve(t, provider, func(http.ResponseWriter, *http.Request) { t.Error("the key and the text went to another server") })
		cfg := serve(t, provider, http.RedirectHandler(other.BaseURL, http.StatusTemporaryRedirect).ServeHTTP)
		_, err := newGenerator(t, cfg).Generate(t.Context(), hello)
		_ = wantClass(t, err, llm.BadConfig)
	})
}

func TestAnEndlessReplyIsCut(t *testing.T) {
	cfg := serve(t, llm.Gemini, func(w http.ResponseWriter, _ *http.Request) {
		for chunk := make([]byte, 1<<20); ; {
			if _, err := w.Write(chunk); err != nil {
				return
			}
		}
	})
	_, err := newGenerator(t, cfg).Generate(t.Context(), hello)
	if got := wantClass(t, err, llm.BadReply).Detail; got != "it is over 32 MiB" {
		t.Error(got)
	}
}
