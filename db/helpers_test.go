package db_test

import (
	"database/sql"
	"flag"
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"dupcanon/db"
	"dupcanon/db/dbtest"
	"dupcanon/triage"
)

var (
	widgets = triage.Repo{Host: "github.com", Owner: "Acme", Name: "Widgets"}
	gadgets = triage.Repo{Host: "github.com", Owner: "acme", Name: "gadgets"}
	issues  = triage.Scope{Type: triage.Issue, Source: triage.SourceRaw}
	intents = triage.Scope{Type: triage.Issue, Source: "intent"}
	pulls   = triage.Scope{Type: triage.PullRequest, Source: triage.SourceRaw}
	local   = triage.Judge{Provider: triage.LocalProvider, PromptVersion: 1}
	model   = triage.Judge{Provider: "gemini", Model: "flash", PromptVersion: 1}
	lexical = triage.Recipe{Retrieval: triage.Lexical, K: 8, Include: triage.OnlyOpen, Version: 1}
	noon    = time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)
	later   = noon.Add(time.Hour)
)

// must is for calls that are not under test. Its panic shows the failing line.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// same also tells apart equal times in different zones.
func same[T any](t testing.TB, got, want T) {
	t.Helper()
	identical := cmp.Comparer(func(a, b time.Time) bool { return a.Equal(b) && a.Location() == b.Location() })
	if diff := cmp.Diff(want, got, identical); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func fails(t testing.TB, err error, words ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want one that says %q", words)
	}
	for _, w := range words {
		if !strings.Contains(err.Error(), w) {
			t.Errorf("error %q does not say %q", err, w)
		}
	}
}

// seedRapid makes property tests repeatable, unless -rapid.seed asks for others.
func seedRapid(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		ok(t, seed.Set("1"))
	}
}

// fixture is a repository with open issues 1 to 6 and pull request 7.
type fixture struct {
	*db.Repo
	store    *db.Store
	location string
}

func eachRepo(t *testing.T, test func(t *testing.T, r fixture)) {
	dbtest.EachLocation(t, func(t *testing.T, location string) { test(t, newFixture(t, location)) })
}

func newFixture(t *testing.T, location string) fixture {
	store := dbtest.Open(t, location)
	// A neighbour with the same numbers shows up any query that forgets its repository.
	other := must(store.AddRepo(t.Context(), gadgets, noon))
	r := must(store.AddRepo(t.Context(), widgets, noon))
	pull := issue(7)
	pull.Type = triage.PullRequest
	items := []triage.Item{issue(1), issue(2), issue(3), issue(4), issue(5), issue(6), pull}
	must(r.Items.Save(t.Context(), items, noon))
	must(other.Items.Save(t.Context(), items, noon))
	ok(t, other.Candidates.Save(t.Context(), issues, []triage.CandidateSet{set(6, 5)}, noon))
	ok(t, other.Verdicts.Save(t.Context(), issues, local, db.Judged{Verdicts: []triage.Verdict{verdict(local, 6, 5, triage.Subset)}, Sets: []int{6}}, noon))
	ok(t, other.Edges.Replace(t.Context(), issues, []triage.Edge{edge(6, 5)}, noon))
	must(other.Decisions.Append(t.Context(), []triage.Decision{accept(6, 5)}))
	return fixture{r, store, location}
}

func isPostgres(location string) bool { return strings.HasPrefix(location, "postgres") }

// direct is a Postgres location without the pooler, if there is one.
func direct(location string) string {
	u := must(url.Parse(location))
	u.Host = must(url.Parse(os.Getenv("DUPCANON_TEST_POSTGRES"))).Host
	return u.String()
}

// rawSQL reaches a database behind the store's back.
func rawSQL(t testing.TB, location string) *sql.DB {
	driver := "sqlite"
	if isPostgres(location) {
		separator := "?"
		if strings.Contains(location, "?") {
			separator = "&"
		}
		driver, location = "pgx", direct(location)+separator+"search_path=dupcanon,public"
	}
	raw := must(sql.Open(driver, location))
	t.Cleanup(func() { ok(t, raw.Close()) })
	return raw
}

func count(t testing.TB, raw *sql.DB, from string) (n int) {
	t.Helper()
	ok(t, raw.QueryRow("SELECT count(*) FROM "+from).Scan(&n))
	return n
}

func issue(number int) triage.Item {
	return triage.Item{Type: triage.Issue, Number: number, Title: fmt.Sprint("Crash ", number), Body: "It crashes.", State: triage.StateOpen, UpdatedAt: noon}
}

func set(number int, candidates ...int) triage.CandidateSet {
	s := triage.CandidateSet{Number: number, TextHash: fmt.Sprint("h", number), Recipe: lexical}
	for i, c := range candidates {
		s.Candidates = append(s.Candidates, triage.Candidate{Number: c, Score: 1 / float64(i+3), Cosine: 0.9})
	}
	return s
}

func verdict(judge triage.Judge, number, target int, relation triage.Relation) triage.Verdict {
	return triage.Verdict{
		Pair: triage.Pair{Number: number, Target: target}, ItemHash: fmt.Sprint("h", number), TargetHash: fmt.Sprint("h", target),
		Judge: judge, Relation: relation, Confidence: 0.9, Reason: "same trace", Lead: triage.NoRival,
	}
}

func edge(number, target int) triage.Edge {
	return triage.Edge{Pair: triage.Pair{Number: number, Target: target}, Confidence: 0.9, Judge: local}
}

func accept(number, target int) triage.Decision {
	return triage.Decision{Type: triage.Issue, Action: triage.Accept, Pair: triage.Pair{Number: number, Target: target},
		ItemHash: "a", TargetHash: "b", By: "ana", At: noon, Via: triage.ViaKey}
}

func closeRun(id string) triage.CloseRun {
	return triage.CloseRun{ID: id, Hash: "hash-" + id, CreatedBy: "ana", CreatedAt: noon, Plan: triage.Plan{
		Repo: widgets, Scope: issues, Thresholds: triage.DefaultThresholds(), Comment: triage.CloseComment,
		Rows: []triage.Row{
			{Number: 2, Canonical: 1, Action: triage.RowClose, Review: triage.Accepted, Via: triage.ViaKey, ItemHash: "a", CanonicalHash: "b"},
			{Number: 3, Canonical: 1, Action: triage.RowSkip, SkipReason: triage.SkipLocked, ItemHash: "c", CanonicalHash: "b"},
		},
	}}
}

func closure(run string, number int, outcome triage.Outcome) triage.Closure {
	return triage.Closure{RunID: run, Type: triage.Issue, Pair: triage.Pair{Number: number, Target: 1}, Outcome: outcome, Detail: "url", Comments: 2, At: noon}
}
