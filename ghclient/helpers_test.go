package ghclient_test

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"testing"
	"time"

	"dupcanon/ghclient"
	"dupcanon/ghclient/sandbox"
	"dupcanon/triage"
)

var (
	repo  = triage.Repo{Host: "github.localhost", Owner: "acme", Name: "widget"}
	epoch = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
)

// TestMain keeps the developer's own gh login and settings out of every test.
func TestMain(m *testing.M) {
	if os.Getenv(childVariable) != "" {
		os.Exit(runAsChild())
	}
	dir, err := os.MkdirTemp("", "gh")
	if err != nil {
		panic(err)
	}
	for name, value := range map[string]string{
		"GH_CONFIG_DIR": dir, "GH_PATH": dir + "/no-gh", "GH_HOST": repo.Host, "GH_DEBUG": "",
		"GH_TOKEN": "", "GITHUB_TOKEN": "", "GH_ENTERPRISE_TOKEN": "", "GITHUB_ENTERPRISE_TOKEN": "",
	} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	code := m.Run()
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

// world is a client and a sandbox that share a clock, which only sleeping moves.
type world struct {
	*sandbox.Server
	client *ghclient.Client

	mu     sync.Mutex
	clock  time.Time
	sleeps []time.Duration
	ops    []sandbox.Operation
}

func newWorld(t testing.TB, opts sandbox.Options, items ...triage.Item) *world {
	t.Helper()
	w := &world{clock: epoch}
	if opts.Repo == (triage.Repo{}) {
		opts.Repo = repo
	}
	opts.Now = w.now
	w.Server = sandbox.New(opts)
	w.Add(items...)
	w.react(func(sandbox.Operation) sandbox.Reaction { return sandbox.Reaction{} })
	w.client = w.connect(t, opts.Repo.Host, w.Transport())
	return w
}

const token = "ghp_secretsecret"

func (w *world) connect(t testing.TB, host string, transport http.RoundTripper) *ghclient.Client {
	t.Helper()
	client, err := ghclient.New(ghclient.Options{
		Host: host, Token: token, Transport: transport, Now: w.now, Random: func() float64 { return 0 },
		Sleep: func(ctx context.Context, d time.Duration) error {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.clock, w.sleeps = w.clock.Add(d), append(w.sleeps, d)
			return ctx.Err()
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func (w *world) now() time.Time {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.clock
}

func (w *world) pass(d time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.clock = w.clock.Add(d)
}

// react records operations from now on, and answers each as hook says.
func (w *world) react(hook func(sandbox.Operation) sandbox.Reaction) {
	w.ops = nil
	w.Intercept(func(op sandbox.Operation) sandbox.Reaction {
		w.mu.Lock()
		w.ops = append(w.ops, op)
		w.mu.Unlock()
		return hook(op)
	})
}

// failNext gives the next n requests that reaction.
func (w *world) failNext(n int, reaction sandbox.Reaction) {
	w.react(func(sandbox.Operation) sandbox.Reaction {
		if n--; n < 0 {
			return sandbox.Reaction{}
		}
		return reaction
	})
}

func (w *world) item(number int) triage.Item {
	it, _ := w.Item(number)
	return it
}

// answering is a client whose every request gets one fixed answer.
func answering(t *testing.T, status int, header http.Header, body string) (*ghclient.Client, *world) {
	t.Helper()
	w := &world{clock: epoch}
	return w.connect(t, repo.Host, roundTripper(func(*http.Request) (*http.Response, error) {
		w.ops = append(w.ops, sandbox.Operation{})
		rec := httptest.NewRecorder()
		rec.Header().Set("Content-Type", "application/json")
		maps.Copy(rec.Header(), header)
		rec.WriteHeader(status)
		fmt.Fprint(rec, body)
		return rec.Result(), nil
	})), w
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// backlog is n open items numbered from first, filed an hour apart long ago.
func backlog(kind triage.ItemType, first, n int) []triage.Item {
	items := make([]triage.Item, n)
	for i := range items {
		number := first + i
		items[i] = triage.Item{
			Type: kind, Number: number, Title: fmt.Sprint("Report ", number), Author: "reporter",
			CreatedAt: epoch.AddDate(-1, 0, 0).Add(time.Duration(number) * time.Hour),
		}
	}
	return items
}

func listAll(t testing.TB, client *ghclient.Client, req ghclient.PageRequest) []triage.Item {
	t.Helper()
	var items []triage.Item
	for {
		page, err := client.Page(t.Context(), repo, req)
		if err != nil {
			t.Fatal(err)
		}
		items = append(items, page.Items...)
		if req.After = page.Next; req.After == "" {
			return items
		}
	}
}

func numbers(items []triage.Item) []int {
	var ns []int
	for _, it := range items {
		ns = append(ns, it.Number)
	}
	return ns
}
