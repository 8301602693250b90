package intent_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"dupcanon/triage"
	"dupcanon/triage/intent"
)

// The properties are repeatable; -rapid.seed tries others.
func init() { _ = flag.Set("rapid.seed", "1") }

func issue(title, body string) *intent.Material {
	return &intent.Material{Item: &triage.Item{Type: triage.Issue, Number: 1, Title: title, Body: body}}
}

func pull(files ...intent.FileChange) *intent.Material {
	return &intent.Material{Item: &triage.Item{Type: triage.PullRequest, Number: 1, Title: "Bound the loop", BaseBranch: "main"}, Diff: &intent.Diff{Files: files}}
}

func validCard(t triage.ItemType) intent.Card {
	none := []string{}
	card := intent.Card{
		SchemaVersion: intent.SchemaVersion, ItemType: t, Problem: "Export crashes", Outcome: "It exports",
		Signals: []string{"index out of range"}, Scope: []string{"PDF only"}, Unknowns: []string{"an unknown"},
		Facts: []string{"Two pages crash"}, Provenance: []intent.Fact{{Fact: "Two pages crash", Source: intent.FromBody}},
		Claims: []string{"a claim"}, Inferences: []string{"an inference"}, Missing: none, Confidence: 0.8,
	}
	if t == triage.PullRequest {
		card.Change = &intent.Change{Components: []string{"render/page.go"}, Behavior: "No crash", Summary: "Bounds a loop", Risks: []string{"a risk"}}
	}
	return card
}

func encode(card intent.Card) string {
	reply, _ := json.Marshal(card)
	return string(reply)
}

func TestRenderingIsLocked(t *testing.T) {
	const want = `TYPE: pr
PROBLEM: Export crashes
DESIRED_OUTCOME: It exports
IMPORTANT_SIGNALS:
- index out of range
SCOPE_BOUNDARIES:
- PDF only
EVIDENCE_FACTS:
- Two pages crash
PR_KEY_CHANGED_COMPONENTS:
- render/page.go
PR_BEHAVIORAL_INTENT: No crash
PR_CHANGE_SUMMARY: Bounds a loop`
	card := validCard(triage.PullRequest)
	if got := card.Render(); got != want {
		t.Errorf("a changed rendering needs a new RenderVersion:\n%s", got)
	}
	card = validCard(triage.Issue)
	if strings.Contains(card.Render()+encode(card), "PR_") || strings.Contains(encode(card), "risk_notes") {
		t.Error("an issue's card has a pull request's fields")
	}
}

func TestReadNormalises(t *testing.T) {
	card := validCard(triage.Issue)
	card.Problem = "  one\r\n\r\n \r\n\r\ntwo\x00 "
	card.Outcome = strings.Repeat("é", 501)
	card.Signals = []string{"Same", " same ", "", strings.Repeat("x", 220)}
	got, err := issue("t", "b").Read(encode(card))
	if err != nil {
		t.Fatal(err)
	}
	if got.Problem != "one\n\ntwo\uFFFD" || got.Outcome != strings.Repeat("é", 499)+"…" || !slices.Equal(got.Signals, []string{"Same", strings.Repeat("x", 220)}) {
		t.Errorf("got %+v", got)
	}
}

func TestReadRefusesWhatIsNoCard(t *testing.T) {
	m := issue("t", "b")
	valid := encode(validCard(triage.Issue))
	replies := map[string]string{
		"prose": "Here you are.", "null": "null", "a list": "[" + valid + "]", "two cards": valid + valid,
		"cut off":            valid[:len(valid)-9],
		"a key of its own":   strings.Replace(valid, "{", `{"duplicate_of":7,`, 1),
		"another type":       strings.Replace(valid, `"issue"`, `"pr"`, 1),
		"another schema":     strings.Replace(valid, `"v1"`, `"v2"`, 1),
		"too sure":           strings.Replace(valid, "0.8", "80", 1),
		"a text for a list":  strings.Replace(valid, `["PDF only"]`, `"PDF only"`, 1),
		"no problem":         strings.Replace(valid, "Export crashes", " ", 1),
		"an unsourced fact":  strings.Replace(valid, `"evidence_facts":[`, `"evidence_facts":["More",`, 1),
		"a stray source":     strings.Replace(valid, `"fact_provenance":[`, `"fact_provenance":[{"fact":"More","source":"body"},`, 1),
		"a source not shown": strings.Replace(valid, `"source":"body"`, `"source":"diff"`, 1),
	}
	for _, f := range intent.Fields(triage.Issue) {
		var keys map[string]json.RawMessage
		_ = json.Unmarshal([]byte(valid), &keys)
		keys[f.Name] = nil
		nulled, _ := json.Marshal(keys)
		delete(keys, f.Name)
		omitted, _ := json.Marshal(keys)
		replies["null "+f.Name], replies["no "+f.Name] = string(nulled), string(omitted)
	}
	if _, err := m.Read(valid); err != nil {
		t.Fatal(err)
	}
	for name, reply := range replies {
		if _, err := m.Read(reply); !errors.Is(err, intent.ErrInvalidCard) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// wording runs over the caps, and imitates the rendering's labels and the prompt's JSON.
var wording = rapid.Custom(func(t *rapid.T) string {
	piece := rapid.SampledFrom([]string{"a", "É", "語。", " ", "\n", "\r\n\r\n", "\nPROBLEM: x", "\n- y", `"}, "title": "`, "```\n", "# Expected\n", "error: it broke\n", "\xff"})
	return strings.Repeat(strings.Join(rapid.SliceOfN(piece, 0, 6).Draw(t, "pieces"), ""), rapid.SampledFrom([]int{1, 1, 90}).Draw(t, "times")) + fmt.Sprint(rapid.IntRange(0, 99).Draw(t, "end"))
})

func checkCaps(t *rapid.T, card intent.Card) {
	type capped struct {
		list         []string
		most, length int
	}
	all := []capped{
		{[]string{card.Problem, card.Outcome}, 2, 500}, {card.Signals, 12, 220}, {card.Scope, 10, 220}, {card.Unknowns, 10, 220},
		{card.Missing, 10, 220}, {card.Facts, 15, 260}, {card.Claims, 10, 260}, {card.Inferences, 10, 260},
	}
	labels := 6
	if card.Change != nil {
		all = append(all, capped{card.Components, 60, 260}, capped{card.Risks, 10, 260}, capped{[]string{card.Behavior}, 1, 500}, capped{[]string{card.Summary}, 1, 700})
		labels = 9
	}
	for _, c := range all {
		if len(c.list) > c.most || slices.ContainsFunc(c.list, func(s string) bool { return utf8.RuneCountInString(s) > c.length || !utf8.ValidString(s) }) {
			t.Fatalf("over a cap: %q", c.list)
		}
	}
	if !slices.EqualFunc(card.Facts, card.Provenance, func(fact string, f intent.Fact) bool { return fact == f.Fact }) {
		t.Fatalf("the facts %q have the sources %q", card.Facts, card.Provenance)
	}
	rendering := card.Render()
	if n := len(regexp.MustCompile(`(?m)^[A-Z_]+:`).FindAllString(rendering, -1)); n != labels || utf8.RuneCountInString(rendering) > 4000 {
		t.Fatalf("%d labels in %d bytes:\n%s", n, len(rendering), rendering)
	}
}

func TestAnyReplyEndsWithinTheCaps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		list := func() []string { return append([]string{}, rapid.SliceOfN(wording, 0, 70).Draw(t, "list")...) }
		card := validCard(triage.PullRequest)
		card.Problem, card.Outcome, card.Behavior, card.Summary = wording.Draw(t, "a"), wording.Draw(t, "b"), wording.Draw(t, "c"), wording.Draw(t, "d")
		card.Signals, card.Scope, card.Claims, card.Components, card.Facts, card.Provenance = list(), list(), list(), list(), list(), []intent.Fact{}
		for _, fact := range card.Facts {
			card.Provenance = append(card.Provenance, intent.Fact{Fact: fact, Source: intent.FromTitle})
		}
		got, err := pull().Read(encode(card))
		if err != nil {
			t.Fatal(err)
		}
		checkCaps(t, got)
		if again, err := pull().Read(encode(got)); err != nil || !reflect.DeepEqual(again, got) {
			t.Fatalf("a card changes when it is read again (%v):\n%+v\n%+v", err, got, again)
		}
	})
}

func TestAnyTextGivesALocalCardAndStaysDataInThePrompt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := pull(intent.FileChange{Path: wording.Draw(t, "path"), Patch: wording.Draw(t, "patch")})
		m.Item.Title, m.Item.Body = wording.Draw(t, "title"), strings.Join(rapid.SliceOfN(wording, 0, 20).Draw(t, "body"), "\n")
		checkCaps(t, intent.Local(m))

		prompt, err := m.Prompt()
		var keys map[string]json.RawMessage
		if err != nil || json.Unmarshal([]byte(prompt), &keys) != nil || len(keys) != 5 || strings.Count(prompt, "\n \"title\": ") != 1 {
			t.Fatalf("the text broke out of its string (%v):\n%s", err, prompt)
		}
	})
}
