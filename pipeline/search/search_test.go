package search_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"dupcanon/db"
	"dupcanon/db/dbtest"
	"dupcanon/llm"
	"dupcanon/llm/llmtest"
	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/pipeline/ingest"
	"dupcanon/pipeline/internal/pipelinetest"
	"dupcanon/pipeline/review"
	"dupcanon/pipeline/search"
	"dupcanon/triage"
)

var issues = triage.Scope{Type: triage.Issue, Source: triage.SourceRaw}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// tracker has #2 closed into #1.
func tracker(t *testing.T, store *db.Store) *pipeline.Env {
	env := pipelinetest.Env(store, t.TempDir())
	repo, err := store.AddRepo(t.Context(), env.Repo, time.Now())
	check(t, err)
	var items []triage.Item
	for i, text := range []string{
		"Editor crashes on saving|The window vanishes when a drawing is saved.",
		"Segfault while writing a file|Saving crashes it.",
		"Saving is slow|A large drawing takes a minute to be saved.",
		"Dark theme|The toolbar stays white in paintSidebar and draw_ruler2x.",
		"无法打开文件|打开文件时出现错误",
	} {
		title, body, _ := strings.Cut(text, "|")
		items = append(items, triage.Item{Type: triage.Issue, Number: i + 1, Title: title, Body: body, State: triage.StateOpen})
	}
	items[1].State, items[1].DuplicateOf = triage.StateClosed, 1
	_, err = repo.Items.Save(t.Context(), items, time.Now())
	check(t, err)
	return env
}

// expect takes each result as its number, and its variants' after a plus.
func expect(t *testing.T, env *pipeline.Env, q search.Query, want string) search.Results {
	t.Helper()
	q.Types = triage.Types()
	found, err := search.Run(t.Context(), env, q)
	check(t, err)
	var got []string
	for _, r := range found.Results {
		numbers := []string{fmt.Sprint(r.Item.Number)}
		for _, v := range r.Variants {
			numbers = append(numbers, fmt.Sprint(v.Number))
		}
		got = append(got, strings.Join(numbers, "+"))
	}
	if strings.Join(got, " ") != want {
		t.Errorf("%+v finds %q, want %q", q, got, want)
	}
	return found
}

func TestOneResultForEachCluster(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		env := tracker(t, store)
		expect(t, env, search.Query{Text: "CRASHING"}, "1+2")
		expect(t, env, search.Query{Text: "segfault"}, "1+2")
		expect(t, env, search.Query{Text: "segfault", State: triage.OnlyOpen}, "")
		expect(t, env, search.Query{Text: "saving is slow", Limit: 1}, "3")
		expect(t, env, search.Query{Text: "sidebar"}, "4")
		expect(t, env, search.Query{Text: "Rulers"}, "4")
		expect(t, env, search.Query{Text: "打开"}, "5")
		expect(t, env, search.Query{Text: "'; DROP TABLE items --"}, "")
		slow, err := review.Find(t.Context(), env, 3)
		check(t, err)
		expect(t, env, search.Query{SimilarTo: slow, Limit: 1}, "1+2")
		for _, text := range []string{" ?! ", strings.Repeat("long ", 2000)} {
			if _, err := search.Run(t.Context(), env, search.Query{Text: text}); err == nil {
				t.Errorf("%.20q is taken for a query", text)
			}
		}
	})
}

func TestEmbeddingsFindOtherWords(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		env := tracker(t, store)
		config := llmtest.New(t, llmtest.Options{Embed: func(text string) []float32 {
			if strings.Contains(text, "Dark") || strings.Contains(text, "night") || strings.Contains(text, "文件") {
				return []float32{0, 1}
			}
			return []float32{1, 0}
		}}).Config(llm.OpenAI)
		config.Dimensions = 2
		var err error
		env.Embedder, err = llm.NewEmbedder(t.Context(), config)
		check(t, err)
		analysis, err := analyze.New(t.Context(), env, issues, analyze.Options{})
		check(t, err)
		_, err = analysis.Embed(t.Context())
		check(t, err)
		expect(t, env, search.Query{Text: "night mode"}, "4 5")

		env.Embedder = nil
		if found := expect(t, env, search.Query{Text: "night mode"}, ""); !strings.Contains(found.Notice, "words alone") {
			t.Errorf("without the embedder, the notice is %q", found.Notice)
		}
		foreign, err := review.Find(t.Context(), env, 5)
		check(t, err)
		expect(t, env, search.Query{SimilarTo: foreign}, "4")
	})
}

// BenchmarkSearch has 17,000 analysed items, and keeps nothing between searches.
func BenchmarkSearch(b *testing.B) {
	corpus := pipelinetest.Corpus(b, "golang")
	env := pipelinetest.Env(dbtest.Open(b, dbtest.SQLite(b)), b.TempDir())
	env.Repo.Owner, env.Repo.Name = "golang", "go"
	_, err := ingest.Import(b.Context(), env, ingest.ImportOptions{Files: []string{corpus}})
	check(b, err)
	_, err = analyze.All(b.Context(), env, []triage.Scope{issues}, analyze.Options{}, nil)
	check(b, err)
	item, err := review.Find(b.Context(), env, 13272)
	check(b, err)
	for name, q := range map[string]search.Query{
		"words": {Text: "garbage collector crash on arm", Types: triage.Types()}, "similar": {SimilarTo: item},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := search.Run(b.Context(), env, q)
				check(b, err)
			}
		})
	}
}
