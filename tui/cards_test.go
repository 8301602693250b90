package tui_test

import (
	"strings"
	"testing"

	"dupcanon/llm"
	"dupcanon/llm/llmtest"
	"dupcanon/pipeline/ingest"
	"dupcanon/triage"
	"dupcanon/tui"
	"dupcanon/tui/internal/tuitest"
)

const modelCard = `{"schema_version":"v1","item_type":"issue","problem_statement":"Saving fails\u001b]0;owned\u0007",
	"desired_outcome":"It saves","important_signals":[],"scope_boundaries":[],"unknowns_and_ambiguities":[],
	"evidence_facts":["The window vanishes"],"fact_provenance":[{"fact":"The window vanishes","source":"body"}],
	"reported_claims":["Autosave is to blame"],"extractor_inference":["A map is not initialised"],
	"insufficient_context":false,"missing_info":["The version"],"extraction_confidence":0.8}`

func TestIntentPaneMakesAndAgesCards(t *testing.T) {
	b := open(t, 80, 24)
	b.goTo(2)
	b.Press("3").Expect("#2", "#1", "no card yet", "m makes 2 cards with the local extractor")
	b.Press("m").Expect("fresh", "local, infers nothing", "= panic: assignment", "= body: Saving a workspace").ExpectNo("no card yet", "Missing")
	b.Press("space", "space", "space").Expect("The author claims", "The extractor infers", "Missing")
	b.Press("m").Expect("No card is missing")

	b.github.Edit(2, crashTitle, crashReport+"\nIt also happens with groups.")
	b.Press("R").Expect("stale: edited since", "m makes 1 card ")
	b.Press("m").ExpectNo("stale")
	b.Press("j").ExpectNo("#2 ")
	b.Press("enter").Expect("accept")
	for _, size := range [][2]int{{20, 5}, {1, 1}, {200, 60}} {
		b.Press("3").Resize(size[0], size[1])
	}
	b.Expect("source: raw")
}

func TestIntentPaneWithAModel(t *testing.T) {
	t.Parallel()
	items := tracker()
	items[2].Body += "\nRefuse this one."
	env, _ := tuitest.World(t, items...)
	server := llmtest.New(t, llmtest.Options{Generate: func(_, prompt string) string {
		if strings.Contains(prompt, "Refuse this one") {
			return "Sorry."
		}
		return modelCard
	}})
	var err error
	if env.Generator, err = llm.NewGenerator(t.Context(), server.Config(llm.Gemini)); err != nil {
		t.Fatal(err)
	}
	if _, err := ingest.Sync(t.Context(), env, ingest.SyncOptions{Types: triage.GitHubTypes()}); err != nil {
		t.Fatal(err)
	}
	term := tuitest.Open(t, 160, 48, tui.Options{Env: env, Source: triage.SourceIntent, NoSync: true})
	term.Press("R", "5").Expect("analyze-intent sends the titles and bodies of 16 issues")
	term.Press("L").Press("ctrl+u").Type("3 1").Press("enter", "3").Expect("local, infers nothing", "m sends 2 issues to")
	if calls := server.Counts().GenerateCalls; calls != 0 {
		t.Fatalf("%d calls were made unasked", calls)
	}

	term.Press("m").Expect("failed: invalid card", "body: The window vanishes", "The version", "m sends 1 issue to")
	var rows []int
	for _, text := range []string{"The author claims", "Autosave is to blame", "The extractor infers", "A map is not initialised"} {
		if _, y := term.Find(text); len(rows) > 0 && y != rows[len(rows)-1]+1 {
			t.Errorf("%q is out of place:\n%s", text, term.Screen())
		} else {
			rows = append(rows, y)
		}
	}
	if strings.Contains(term.Raw(), "\x1b]0;owned") {
		t.Error("a card's escape sequence reached the terminal")
	}
	if calls := server.Counts().GenerateCalls; calls != 2 {
		t.Errorf("%d calls for two cards", calls)
	}
	term.Press("5").Expect("Paid work")
}
