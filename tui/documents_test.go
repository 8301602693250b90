package tui_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"dupcanon/db"
	"dupcanon/ghclient"
	"dupcanon/pipeline"
	"dupcanon/pipeline/docs"
	"dupcanon/triage"
	"dupcanon/tui"
	"dupcanon/tui/internal/tuitest"
)

const sharedParagraph = "Every request carries a bearer token in its header."

// manual repeats a paragraph (1), contradicts itself (2, 4) and has a subset (5 of 3).
var manual = []string{
	"# API\n\n" + sharedParagraph + "\n\nThe rate limit is 100 requests per minute.\n\nWebhooks are retried with growing delays. Failures are emailed to the owner.",
	"# FAQ\n\n" + sharedParagraph + "\n\nThe rate limit is 500 requests per minute.\n\nWebhooks are retried with growing delays.",
}

func storeManual(t *testing.T, env *pipeline.Env) {
	t.Helper()
	var reading docs.Reading
	for i, text := range manual {
		name := fmt.Sprintf("page%d.md", i+1)
		file, err := docs.Parse(triage.Document{Location: name, Path: name, Changed: time.Now()}, strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		reading.Files = append(reading.Files, file)
	}
	if _, err := docs.Store(t.Context(), env, &reading); err != nil {
		t.Fatal(err)
	}
}

// openManual opens a collection that is no repository, and returns a way to read
// its export.
func openManual(t *testing.T) (*tuitest.Terminal, func() string) {
	t.Parallel()
	env, _ := tuitest.World(t)
	env.Connect = func(string) (*ghclient.Client, error) {
		t.Error("GitHub was asked about a collection of documents")
		return nil, ghclient.ErrNotAuthenticated
	}
	storeManual(t, env)
	return tuitest.Open(t, 80, 24, tui.Options{Env: env}), func() string {
		library, err := docs.Load(t.Context(), env)
		if err != nil {
			t.Fatal(err)
		}
		var texts []string
		for _, r := range library.Records() {
			texts = append(texts, r.Text)
		}
		return strings.Join(texts, "\n")
	}
}

func TestAPlainNameHasOnlyDocuments(t *testing.T) {
	t.Parallel()
	env, _ := tuitest.World(t)
	env.Repo = triage.Repo{Name: "handbook"}
	storeManual(t, env)
	tuitest.Open(t, 80, 24, tui.Options{Env: env}).Expect("handbook · chunks").Press("t").Expect("handbook · chunks")
}

func TestTabsTakeTheRoomOfAMissingCaption(t *testing.T) {
	t.Parallel()
	env, _ := tuitest.World(t)
	storeManual(t, env)
	tuitest.Open(t, 80, 24, tui.Options{Env: env}).Press("4").Expect("4 Plan  5 Pipeline  6 Conflicts")
}

func TestChunksMergeAndPart(t *testing.T) {
	term, export := openManual(t)
	expectCopies := func(want int) {
		t.Helper()
		if got := strings.Count(export(), "Webhooks are retried"); got != want {
			t.Fatalf("the export has the sentence %d times, want %d:\n%s", got, want, term.Screen())
		}
	}
	term.Expect("chunks", "page2.md:7-7", "#5 adds nothing to #3", "a merge", "n keep both", "1 contradiction to resolve").ExpectNo("gate", "maintainers")
	expectCopies(2)
	term.Press("a").Expect("Merged #5 into #3")
	expectCopies(1)
	term.Press("z").Expect("Undid")
	expectCopies(2)
	term.Press("n").Expect("stay apart for good", "Nothing is left to decide")
	term.Press("4").Expect("no close plan").Press("M").Expect("never closed")
}

func TestConflictsPane(t *testing.T) {
	term, export := openManual(t)
	term.Press("L", "ctrl+u").Type("4 2").Press("enter", "a").Expect("#2 and #4 contradict each other")
	term.Press("6").Expect("pending", "page1.md:5-5", "limit is 100 requests", "limit is 500 requests")
	term.Press(">").Expect("Keep #4. Note:").Type("raised in May").Press("enter")
	term.Expect("Kept #4 and archived #2", "resolved", "ann kept #4 on", "raised in May")
	if text := export(); strings.Contains(text, "100") || !strings.Contains(text, "500") {
		t.Errorf("the export is\n%s", text)
	}
	term.Expect("z reopen").ExpectNo("z undo")
	term.Press("z").Expect("pending again", "ann reopened it")
	term.Press("=", "esc").Expect("1 pending")
	term.Press("=", "enter").Expect("Kept both")
	term.Press("i", "enter").Expect("ignored")
	for _, size := range [][2]int{{160, 48}, {40, 12}, {10, 3}} {
		term.Resize(size[0], size[1])
	}
}

func TestSearchCrossesTypes(t *testing.T) {
	t.Parallel()
	env, _ := tuitest.World(t, tracker()...)
	term := tuitest.Open(t, 80, 24, tui.Options{Env: env, Yes: true})
	storeManual(t, env)

	term.Press("S").Type("unnamed layer crash").Press("enter").Expect("1 result for", "issue #1", "2 variants", "also issue #2")
	term.Press("ctrl+u").Type("xylophone").Press("enter").Expect("Nothing was found")
	term.Press("ctrl+u").Type("blurry pdf").Press("enter", "tab").Expect("like issue #")
	term.Press("ctrl+u").Type("bearer token").Press("enter").Expect("doc #1", "in page1.md:1-3", "in page2.md:1-3")
	term.Press("enter").Expect("chunks", "#1 has no candidates")
}

func TestIssuePanesShowRelations(t *testing.T) {
	b := open(t, 160, 48)
	repo, err := b.env.Stored(t.Context())
	b.check(err)
	facts := b.stored().Facts
	model := triage.Judge{Provider: "openai", Model: "m", PromptVersion: 1}
	var judged db.Judged
	for pair, relation := range map[triage.Pair]triage.Relation{
		{Number: 5, Target: 4}: triage.Superset, {Number: 5, Target: 10}: triage.Complementary, {Number: 11, Target: 4}: triage.Supersedes,
	} {
		judged.Verdicts = append(judged.Verdicts, triage.Verdict{
			Pair: pair, ItemHash: facts.Item(pair.Number).ContentHash, TargetHash: facts.Item(pair.Target).ContentHash,
			Judge: model, Relation: relation, Confidence: 0.95, Lead: triage.NoRival,
		})
	}
	b.check(repo.Verdicts.Save(t.Context(), issues.Scope, model, judged, time.Now()))
	facts.Setup.Model = model
	b.check(repo.Setups.Put(t.Context(), issues.Scope, facts.Setup))

	term := tuitest.Open(t, 160, 48, tui.Options{Env: b.env, NoSync: true})
	term.Press("#").Type("5").Press("enter")
	term.Expect("+ #5", "Unlike #4, #5 holds more detail", "#5 complements #10", "#4 is replaced by #11")
	term.Press("I").Expect("Related to #5 and #4").Press("esc")
	term.Click("#5 complements #10").Expect("Candidates for #5", "Translate tooltips into Welsh", "complementary 95%")
}
