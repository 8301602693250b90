package analyze_test

import (
	"context"
	"encoding/json"
	"fmt"
	mathrand "math/rand/v2"
	"strings"
	"testing"
	"time"

	"dupcanon/db"
	"dupcanon/llm"
	"dupcanon/llm/llmtest"
	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/pipeline/internal/pipelinetest"
	"dupcanon/pipeline/review"
	"dupcanon/triage"
	"dupcanon/triage/judge"
	"dupcanon/triage/plan"
)

var (
	issues  = triage.Scope{Type: triage.Issue, Source: triage.SourceRaw}
	widgets = triage.Repo{Host: "github.com", Owner: "acme", Name: "widgets"}
	epoch   = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
)

// fixture is a repository in a real store.
type fixture struct {
	testing.TB
	env  *pipeline.Env
	repo *db.Repo
}

func newFixture(tb testing.TB, store *db.Store) *fixture { return newFixtureFor(tb, store, widgets) }

func newFixtureFor(tb testing.TB, store *db.Store, repo triage.Repo) *fixture {
	f := &fixture{TB: tb, env: pipelinetest.Env(store, tb.TempDir())}
	f.env.Repo = repo
	f.repo = must(store.AddRepo(tb.Context(), repo, epoch))(f)
	f.check(f.repo.Maintainers.Put(tb.Context(), triage.Maintainers{Origin: triage.FromList, Logins: []string{"keeper"}}, epoch))
	return f
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func must[T any](v T, err error) func(*fixture) T {
	return func(f *fixture) T {
		f.Helper()
		f.check(err)
		return v
	}
}

func (f *fixture) save(items ...triage.Item) { must(f.repo.Items.Save(f.Context(), items, epoch))(f) }

func (f *fixture) useJudge(provider llm.Provider, opts llmtest.Options) *llmtest.Server {
	server := llmtest.New(f, opts)
	f.env.Generator = must(llm.NewGenerator(f.Context(), server.Config(provider)))(f)
	return server
}

func (f *fixture) useEmbedder(provider llm.Provider, opts llmtest.Options) *llmtest.Server {
	server := llmtest.New(f, opts)
	config := server.Config(provider)
	// In fewer dimensions, words that share a slot make strangers look alike.
	config.Dimensions = 1024
	f.env.Embedder = must(llm.NewEmbedder(f.Context(), config))(f)
	return server
}

func agree(context.Context, analyze.Estimate) (bool, error) { return true, nil }

func (f *fixture) run(opts analyze.Options) analyze.Outcome {
	f.Helper()
	return must(analyze.All(f.Context(), f.env, []triage.Scope{issues}, opts, agree))(f)
}

func (f *fixture) analysis(opts analyze.Options) *analyze.Analysis {
	f.Helper()
	return must(analyze.New(f.Context(), f.env, issues, opts))(f)
}

func (f *fixture) board() *plan.Board {
	f.Helper()
	return must(review.Load(f.Context(), f.env, review.Options{Scope: issues}))(f)
}

func (f *fixture) decide(action triage.Action, p triage.Pair) error {
	session := must(review.Open(f.Context(), f.env, review.Options{Scope: issues}))(f)
	facts := session.Board().Facts
	_, err := session.Decide(f.Context(), review.Request{
		Action: action, Via: triage.ViaScript, Choices: []review.Choice{{Item: facts.Item(p.Number), Target: facts.Item(p.Target)}},
	})
	return err
}

// total sums a counter over reports.
func total(reports []pipeline.Report, c pipeline.Counter) int {
	n := 0
	for _, r := range reports {
		n += r.Counts[c]
	}
	return n
}

// bugOf tells which bug a report is about: the hundreds of its number.
func bugOf(number int) int { return number / 100 }

// report words a bug in its own way: with some of that bug's words, and as many
// that any report might use.
func report(number int) triage.Item {
	random := mathrand.New(mathrand.NewPCG(uint64(number), 1))
	word := func(family, of int) string {
		const letters = "bdfgklmnprtvz"
		n := family*1000 + random.IntN(of)
		return fmt.Sprintf("%co%ca%cu%ci%co", letters[n%13], letters[n/13%13], letters[n/169%13], letters[n/2197%13], letters[n/28561%13])
	}
	words := make([]string, 36)
	for i := range words {
		if words[i] = word(0, 400); i%2 == 0 {
			words[i] = word(1+bugOf(number), 40)
		}
	}
	return triage.Item{
		Type: triage.Issue, Number: number, State: triage.StateOpen, Author: fmt.Sprint("user", number), AssigneesKnown: true,
		Title: strings.Join(words[:6], " "), Body: strings.Join(words[6:], " "), CreatedAt: epoch.Add(time.Duration(number) * time.Hour),
	}
}

// reports gives each bug, counted from 1, that many reports.
func reports(each ...int) []triage.Item {
	var items []triage.Item
	for bug, n := range each {
		for i := range n {
			items = append(items, report(100*(bug+1)+i))
		}
	}
	return items
}

func questionIn(prompt string) judge.Question {
	var q judge.Question
	if err := json.Unmarshal([]byte(prompt), &q); err != nil {
		panic(err)
	}
	return q
}

// alwaysRight is a model that knows which bug each report is about.
func alwaysRight(_, prompt string) string {
	q := questionIn(prompt)
	var verdicts []string
	for _, c := range q.Candidates {
		relation := triage.Unrelated
		if bugOf(c.Number) == bugOf(q.Item.Number) {
			relation = triage.Equivalent
		}
		verdicts = append(verdicts, fmt.Sprintf(`"%d":{"reason":"so it is","kind":"bug","relation":%q,"confidence":0.97}`, c.Number, relation))
	}
	return `{"item_kind":"bug","verdicts":{` + strings.Join(verdicts, ",") + `}}`
}
