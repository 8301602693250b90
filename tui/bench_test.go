package tui_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"sync"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/pipeline/ingest"
	"dupcanon/triage"
	"dupcanon/tui"
	"dupcanon/tui/internal/tuitest"
	"dupcanon/tui/internal/ui"
)

const corpus = "../../shared/corpora/golang/items.jsonl.gz"

// BenchmarkWorkbench times the workbench from the bytes of a key to those of its
// frame, at 160×48, on 17,000 open issues:
//
//	go test ./tui -run - -bench Workbench -benchtime 200x
func BenchmarkWorkbench(b *testing.B) {
	env := analysedCorpus(b)
	k := analyze.DefaultK
	// Another k has every candidate set made and judged again, which is the stage that runs.
	busy := func() tui.Options {
		k++
		return tui.Options{Env: env, NoSync: true, Type: triage.Issue, Analyze: analyze.Options{K: k}}
	}

	b.Run("first frame", func(b *testing.B) {
		var took []time.Duration
		for range min(b.N, 10) {
			start := time.Now()
			s := startSession(busy())
			s.await("duplicate?")
			took = append(took, time.Since(start))
			s.stop()
		}
		report(b, took)
	})
	for _, step := range []struct {
		name, key string
		// shows is what the i-th key brings to the screen.
		shows func(i int) string
	}{
		{"move to an unseen pair", "j", func(i int) string { return fmt.Sprintf(" %d/", i+2) }},
		{"decide", "s", func(int) string { return "Skipped" }},
	} {
		b.Run(step.name, func(b *testing.B) {
			debug.FreeOSMemory()
			_ = os.Remove(env.DataDir + "/workbench.json")
			s := startSession(busy())
			defer s.stop()
			s.await("duplicate?")
			var (
				took []time.Duration
				peak uint64
			)
			for i := range b.N {
				// Ten keys a second are faster than anyone reads.
				time.Sleep(100 * time.Millisecond)
				start := time.Now()
				s.press(step.key, step.shows(i))
				took, peak = append(took, time.Since(start)), max(peak, memoryHeld())
			}
			report(b, took)
			b.ReportMetric(float64(peak>>20), "peak-MB")
		})
	}
}

func analysedCorpus(b *testing.B) *pipeline.Env {
	file, err := os.Open(corpus)
	if err != nil {
		b.Skipf("the golang corpus is not beside the project: %v", err)
	}
	defer func() { _ = file.Close() }()
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	items, err := ingest.ReadItems(corpus, file)
	check(err)
	for i := range items {
		items[i].State, items[i].StateReason, items[i].Locked = triage.StateOpen, "", false
	}
	env, _ := tuitest.World(b)
	repo, err := env.Store.AddRepo(b.Context(), env.Repo, env.Now())
	check(err)
	_, err = repo.Items.Save(b.Context(), items, env.Now())
	check(err)
	check(ingest.RememberMaintainers(b.Context(), env, []string{tuitest.Reviewer}))
	_, err = analyze.All(b.Context(), env, []triage.Scope{issues.Scope}, analyze.Options{}, nil)
	check(err)
	return env
}

func report(b *testing.B, took []time.Duration) {
	slices.Sort(took)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took[len(took)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(took[len(took)*99/100].Seconds()*1000, "p99-ms")
}

func memoryHeld() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64()
}

// session is a terminal that only looks for a text in what it is sent. An
// emulator would take longer than the workbench.
type session struct {
	keys *io.PipeWriter
	stop func()

	mu      sync.Mutex
	written sync.Cond
	output  []byte
}

func startSession(opts tui.Options) *session {
	s := &session{}
	s.written.L, opts.Out = &s.mu, s
	opts.In, s.keys = io.Pipe()
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { _ = tui.Run(ctx, opts) })
	s.stop = func() {
		cancel()
		running.Wait()
		_ = s.keys.Close()
	}
	return s
}

func (s *session) Observe(model tea.Model, _ *ui.Host, _ func(tea.Msg)) tea.Model {
	return sized{model}
}

type sized struct{ tea.Model }

func (m sized) Init() tea.Cmd {
	return tea.Batch(m.Model.Init(), func() tea.Msg { return tea.WindowSizeMsg{Width: 160, Height: 48} })
}

func (s *session) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.output = append(s.output, p...)
	s.written.Broadcast()
	return len(p), nil
}

func (s *session) press(key, shows string) {
	s.mu.Lock()
	s.output = s.output[:0]
	s.mu.Unlock()
	_, _ = io.WriteString(s.keys, key)
	s.await(shows, "decided nothing")
}

func (s *session) await(texts ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for !slices.ContainsFunc(texts, func(text string) bool { return bytes.Contains(s.output, []byte(text)) }) {
		s.written.Wait()
	}
}
