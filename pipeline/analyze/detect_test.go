package analyze_test

import (
	"os"
	"strings"
	"testing"

	"dupcanon/db"
	"dupcanon/db/dbtest"
	"dupcanon/llm"
	"dupcanon/llm/llmtest"
	"dupcanon/pipeline/analyze"
	"dupcanon/pipeline/ingest"
	"dupcanon/pipeline/internal/pipelinetest"
	"dupcanon/triage"
	"dupcanon/triage/detect"
)

func draftOf(it triage.Item) analyze.Subject {
	return analyze.Subject{Type: it.Type, Title: it.Title, Body: it.Body}
}

func (f *fixture) expectDetected(source triage.Source, subject analyze.Subject, verdict detect.Verdict, of int) analyze.Detection {
	f.Helper()
	found := must(analyze.Detect(f.Context(), f.env, source, subject, analyze.Options{}))(f)
	if found.Verdict != verdict || found.Of != of {
		f.Errorf("got %s of #%d, want %s of #%d: %s", found.Verdict, found.Of, verdict, of, found.Reasoning)
	}
	return found
}

func TestDetectNamesTheCanonical(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, store *db.Store) {
		f := newFixture(t, store)
		items := reports(3, 1, 1)
		items[2].State, items[2].StateReason, items[2].DuplicateOf = triage.StateClosed, triage.ReasonDuplicate, 100
		items[3].State = triage.StateClosed
		github := f.useGitHub(items)
		f.check(f.decide(triage.Accept, triage.Pair{Number: 101, Target: 100}))
		f.useEmbedder(llm.OpenAI, llmtest.Options{})
		late := items[1]
		late.Number, late.Author, late.CreatedAt = 900, "late", f.env.Now()
		github.Add(late)

		for _, scope := range []triage.Scope{issues, issueCards} {
			f.runIn(scope, analyze.Options{})
			found := f.expectDetected(scope.Source, analyze.Subject{Number: 900}, detect.Duplicate, 100)
			if found.Matches[0].Target != 101 || found.Source != scope.Source || found.Retrieval != triage.Hybrid {
				t.Errorf("got %+v", found)
			}
			f.expectDetected(scope.Source, draftOf(items[2]), detect.Duplicate, 100)
			if found = f.expectDetected(scope.Source, draftOf(items[3]), detect.NotDuplicate, 0); found.History[0].Target != 200 || !strings.Contains(found.Reasoning, "#200") {
				t.Errorf("the history is %+v", found.History)
			}
			f.expectDetected(scope.Source, draftOf(report(800)), detect.NotDuplicate, 0)
		}
		if stored := must(f.repo.Items.Get(t.Context(), triage.Issue, 900))(f); len(stored) > 0 || len(github.Writes()) > 0 {
			t.Errorf("it stored %v and wrote %v", stored, github.Writes())
		}

		f.sync()
		f.check(f.decide(triage.Reject, triage.Pair{Number: 900, Target: 100}))
		f.expectDetected(triage.SourceRaw, analyze.Subject{Number: 900}, detect.NotDuplicate, 0)
		f.useJudge(llm.Gemini, llmtest.Options{Generate: alwaysRight})
		f.expectDetected(triage.SourceRaw, analyze.Subject{Number: 100}, detect.NotDuplicate, 0)
	})
}

func TestDetectBelievesAModelOnlyFromItsThresholdAndWithoutAVeto(t *testing.T) {
	f := newFixture(t, dbtest.Open(t, dbtest.SQLite(t)))
	f.useGitHub(reports(1, 1)).Add(report(101))
	answer := func(old, replacement string) {
		f.useJudge(llm.OpenAI, llmtest.Options{Generate: func(system, prompt string) string {
			return strings.ReplaceAll(alwaysRight(system, prompt), old, replacement)
		}})
	}
	for _, c := range []struct {
		old, replacement string
		want             detect.Verdict
		of               int
	}{
		{"0.97", "0.92", detect.Duplicate, 100},
		{"0.97", "0.919", detect.MaybeDuplicate, 100},
		{`"item_kind":"bug"`, `"item_kind":"request"`, detect.MaybeDuplicate, 100},
		{"equivalent", "superset", detect.MaybeDuplicate, 100},
		{"equivalent", "complementary", detect.NotDuplicate, 0},
	} {
		answer(c.old, c.replacement)
		f.expectDetected(triage.SourceRaw, analyze.Subject{Number: 101}, c.want, c.of)
	}
	answer(`"100":`, `"7":`)
	if found, err := analyze.Detect(t.Context(), f.env, triage.SourceRaw, analyze.Subject{Number: 101}, analyze.Options{}); err == nil {
		t.Errorf("an invalid reply gave %s", found.Verdict)
	}
}

func TestDetectSaysWhyItFallsBack(t *testing.T) {
	f := newFixture(t, dbtest.Open(t, dbtest.SQLite(t)))
	f.useGitHub(reports(1, 1, 1)).Add(report(101))
	expect := func(source triage.Source, reason string) {
		t.Helper()
		if found := f.expectDetected(triage.SourceIntent, analyze.Subject{Number: 101}, detect.Duplicate, 100); found.Source != source || found.Fallback != reason {
			t.Errorf("it used %s, because of %q", found.Source, found.Fallback)
		}
	}
	f.useJudge(llm.Gemini, extractor(faithful))
	expect(triage.SourceRaw, "intent_cards_missing")
	must(must(analyze.New(t.Context(), f.env, issueCards, analyze.Options{}))(f).Cards(t.Context(), 200))(f)
	expect(triage.SourceRaw, "intent_cards_missing")
	f.runIn(issueCards, analyze.Options{})
	expect(triage.SourceIntent, "")
	f.useJudge(llm.Gemini, extractor(func(string) string { return "{}" }))
	expect(triage.SourceRaw, "intent_extraction_failed")
}

func TestDetectListsWhatWasClosedIntoAnUnknownItemAsHistory(t *testing.T) {
	f := newFixture(t, dbtest.Open(t, dbtest.SQLite(t)))
	items := reports(1, 1)
	items[0].State, items[0].StateReason, items[0].DuplicateOf = triage.StateClosed, triage.ReasonDuplicate, 7
	f.save(items...)
	if found := f.expectDetected(triage.SourceRaw, draftOf(items[0]), detect.NotDuplicate, 0); found.History[0].Target != 100 {
		t.Errorf("the history is %+v", found.History)
	}
}

func TestDetectFindsAnIdenticalPatch(t *testing.T) {
	f := newFixture(t, dbtest.Open(t, dbtest.SQLite(t)))
	github := f.usePulls()
	f.runIn(pullCards, analyze.Options{})
	github.Add(triage.Item{Type: triage.PullRequest, Number: 900, Title: "typo", BaseBranch: "main"})
	github.SetDiff(900, change("b", "z"))
	f.expectDetected(triage.SourceIntent, analyze.Subject{Number: 900}, detect.Duplicate, 201)
}

// BenchmarkDetect answers for a draft on Go's tracker, from a SQLite store.
func BenchmarkDetect(b *testing.B) {
	file, err := os.Open(pipelinetest.Corpus(b, "golang"))
	f := newFixture(b, dbtest.Open(b, dbtest.SQLite(b)))
	f.check(err)
	defer func() { _ = file.Close() }()
	items := must(ingest.ReadItems(file.Name(), file))(f)
	f.save(items[:len(items)-1]...)
	for _, scope := range []triage.Scope{issues, issueCards} {
		f.runIn(scope, analyze.Options{})
		b.Run(string(scope.Source), func(b *testing.B) {
			for b.Loop() {
				must(analyze.Detect(b.Context(), f.env, scope.Source, draftOf(items[len(items)-1]), analyze.Options{}))(f)
			}
		})
	}
}
