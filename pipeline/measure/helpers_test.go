package measure_test

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"dupcanon/db"
	"dupcanon/db/dbtest"
	"dupcanon/pipeline"
	"dupcanon/pipeline/internal/pipelinetest"
	"dupcanon/pipeline/measure"
	"dupcanon/pipeline/review"
	"dupcanon/triage"
	"dupcanon/triage/gate"
)

var (
	issues = triage.Scope{Type: triage.Issue, Source: triage.SourceRaw}
	model  = triage.Judge{Provider: "openai", Model: "first", PromptVersion: 1}
	today  = time.Date(2026, 5, 1, 0, 0, 0, 0, time.UTC)
)

// bench is a labeller at a repository in which the judge proposes to close #2
// into #1, #4 into #3, and so on. From #1001 on, the judge has doubts about such
// pairs, and from #2001 on they only look alike.
type bench struct {
	*testing.T
	*measure.Labelling
	env     *pipeline.Env
	repo    *db.Repo
	session *review.Session
	items   map[int]triage.Item
}

const doubted, lookAlikes = 1000, 2000

func eachBench(t *testing.T, proposals int, test func(b bench)) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		b := bench{T: t, items: make(map[int]triage.Item), env: pipelinetest.Env(store, t.TempDir())}
		b.env.Now, b.env.Rand = func() time.Time { return today }, rand.NewChaCha8([32]byte{})
		var err error
		b.repo, err = store.AddRepo(t.Context(), b.env.Repo, today)
		b.check(err)
		var (
			items []triage.Item
			sets  []triage.CandidateSet
		)
		for first, pairs := range map[int]int{0: proposals, doubted: 8, lookAlikes: 20} {
			for n := first + 1; n <= first+2*pairs; n++ {
				it := triage.Item{Type: triage.Issue, Number: n, Title: fmt.Sprint("report ", n), State: triage.StateOpen, Author: "reporter", AssigneesKnown: true}
				it.ContentHash = triage.ContentHash(it.Type, it.Title, "")
				b.items[n], items = it, append(items, it)
				if n > lookAlikes && n%2 == 0 {
					sets = append(sets, triage.CandidateSet{Number: n, TextHash: it.ContentHash, Candidates: []triage.Candidate{{Number: n - 1, Cosine: 0.3}}})
				}
			}
		}
		b.save(items...)
		b.check(b.repo.Candidates.Save(t.Context(), issues, sets, today))
		b.check(b.repo.Maintainers.Put(t.Context(), triage.Maintainers{Origin: triage.FromList, Logins: []string{"keeper"}}, today))
		b.judge(model)
		test(b.as("ann", 0))
	})
}

func (b bench) check(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b bench) save(items ...triage.Item) {
	_, err := b.repo.Items.Save(b.Context(), items, today)
	b.check(err)
}

// judge makes by the scope's model. It is less sure of the first twenty closes.
func (b bench) judge(by triage.Judge) {
	var work db.Judged
	for n, it := range b.items {
		if n%2 != 0 || n > lookAlikes {
			continue
		}
		v := triage.Verdict{Pair: pair(n), ItemHash: it.ContentHash, TargetHash: b.items[n-1].ContentHash, Relation: triage.Equivalent, Confidence: 0.97, Lead: triage.NoRival}
		if n > doubted {
			v.Confidence = float64(n-doubted) / 20
		} else if n <= 40 {
			v.Confidence = 0.91
		}
		work.Verdicts = append(work.Verdicts, v)
	}
	b.check(b.repo.Verdicts.Save(b.Context(), issues, by, work, today))
	b.check(b.repo.Setups.Put(b.Context(), issues, triage.Setup{Retrieval: triage.Lexical, Model: by, Thresholds: triage.DefaultThresholds()}))
}

func pair(number int) triage.Pair { return triage.Pair{Number: number, Target: number - 1} }

// as starts afresh as a user, at a min-close.
func (b bench) as(user string, minClose float64) bench {
	env := *b.env
	env.User, b.env = user, &env
	var err error
	b.session, err = review.Open(b.Context(), b.env, review.Options{Scope: issues, MinClose: minClose})
	b.check(err)
	b.Labelling, err = measure.NewLabelling(b.Context(), b.env, b.session)
	b.check(err)
	return b
}

func (b bench) start(size int) measure.Round {
	b.Helper()
	r, _, err := b.Start(b.Context(), measure.StartOptions{Size: size, Seed: 7})
	b.check(err)
	return r
}

func (b bench) answer(r measure.Round, p triage.Pair, answer triage.Answer, note string) measure.Round {
	b.Helper()
	facts := b.session.Board().Facts
	r, err := b.Answer(b.Context(), r, measure.Reply{Item: facts.Item(p.Number), Target: facts.Item(p.Target), Answer: answer, Note: note})
	b.check(err)
	return r
}

func (b bench) export(r measure.Round) [][]string {
	var file strings.Builder
	_, err := measure.NewSheetWriter(&file).Write(b.Labelling, r)
	b.check(err)
	rows, err := csv.NewReader(strings.NewReader(file.String())).ReadAll()
	b.check(err)
	return rows
}

// filled is a round's sheet with a label in each row. The first wrong closes get
// bad, and the look-alikes no.
func (b bench) filled(r measure.Round, wrong int, bad string) string {
	rows := b.export(r)
	for _, row := range rows[1:] {
		switch n, _ := strconv.Atoi(row[1]); {
		case n > lookAlikes:
			row[3] = "no"
		case n <= 2*wrong:
			row[3] = bad
		default:
			row[3] = "yes"
		}
	}
	var file strings.Builder
	b.check(csv.NewWriter(&file).WriteAll(rows))
	return file.String()
}

func (b bench) read(file string) (*measure.Import, error) {
	return measure.ReadSheet(b.Context(), []*measure.Labelling{b.Labelling}, "labels.csv", strings.NewReader(file))
}

func (b bench) importSheet(file string) (*measure.Import, []triage.Pair) {
	b.Helper()
	im, err := b.read(file)
	b.check(err)
	unaccepted, err := im.Commit(b.Context())
	b.check(err)
	return im, unaccepted
}

func (b bench) evaluate() gate.Evaluation {
	b.Helper()
	board, err := b.session.Reload(b.Context())
	b.check(err)
	ev, err := measure.Evaluate(b.Context(), b.env, board)
	b.check(err)
	return ev
}

const open = ""

// gateIs checks the gate's tally, and that it is open or says what is missing.
func (b bench) gateIs(correct, labelled int, missing string) {
	b.Helper()
	board, err := b.session.Reload(b.Context())
	b.check(err)
	g, err := measure.Gate(b.Context(), b.env, board)
	b.check(err)
	if g.Correct != correct || g.Labelled != labelled || g.Met != (missing == open) || !strings.Contains(g.Missing, missing) {
		b.Fatalf("the gate has %d of %d, met %v, missing %q; want %d of %d, missing %q", g.Correct, g.Labelled, g.Met, g.Missing, correct, labelled, missing)
	}
}

func (b bench) decide(action triage.Action, numbers ...int) {
	b.Helper()
	req, facts := review.Request{Action: action, Via: triage.ViaKey}, b.session.Board().Facts
	for _, n := range numbers {
		req.Choices = append(req.Choices, review.Choice{Item: facts.Item(n), Target: facts.Item(n - 1)})
	}
	_, err := b.session.Decide(b.Context(), req)
	b.check(err)
}

// ruledIs checks the standing decision on a pair, as the store has it.
func (b bench) ruledIs(p triage.Pair, want triage.Action) {
	b.Helper()
	board, err := review.Load(b.Context(), b.env, review.Options{Scope: issues})
	b.check(err)
	if d, _ := board.Clusters.Rulings.Last(p); d.Action != want {
		b.Errorf("the decision on %s is %q, want %q", p, d.Action, want)
	}
}

func evens(from, to int) (numbers []int) {
	for n := from; n <= to; n += 2 {
		numbers = append(numbers, n)
	}
	return numbers
}
