package intent_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"dupcanon/triage/intent"
)

func TestLocalCopiesWhatTheTextStates(t *testing.T) {
	card := intent.Local(issue("Export crashes", strings.Join([]string{
		"### What happened", "Saving a brochure with two pages closes the editor. It stops in `render/paginate.go`, every single time.",
		"I think the new paginator is to blame.", "", "```", "panic: runtime error: index out of range [2]", "```",
		"**Expected behaviour**", "A PDF with both pages.", "", "Version: 2.4.1", "## Environment", "Debian 13",
	}, "\n")))
	for name, field := range map[string][2][]string{
		"statements": {{card.Problem, card.Outcome}, {"Export crashes", "A PDF with both pages."}},
		"facts":      {card.Facts, {"Saving a brochure with two pages closes the editor.", "It stops in `render/paginate.go`, every single time."}},
		"signals":    {card.Signals, {"panic: runtime error: index out of range [2]", "render/paginate.go"}},
		"scope":      {card.Scope, {"Version: 2.4.1", "Debian 13"}},
		"claims":     {card.Claims, {"I think the new paginator is to blame."}},
		"inferences": {card.Inferences, {}},
		"unknowns":   {card.Unknowns, {intent.LocalNote}},
		"missing":    {card.Missing, {}},
	} {
		if !slices.Equal(field[0], field[1]) {
			t.Errorf("%s are %q, want %q", name, field[0], field[1])
		}
	}
	if read, err := issue("", "").Read(encode(card)); err != nil || !reflect.DeepEqual(read, card) {
		t.Errorf("it is not a card that a model could have given: %v", err)
	}
}

func TestLocalSaysWhatItLacks(t *testing.T) {
	m := issue("Help", "")
	m.Thin = true
	if card := intent.Local(m); !card.Insufficient || len(card.Missing) != 3 || card.Provenance[0].Source != intent.FromTitle {
		t.Errorf("got %+v", card)
	}

	m = pull()
	m.Diff, m.Item.Files = nil, []string{"render/page.go", "go.sum"}
	if card := intent.Local(m); card.Missing[0] != "The diff was not read." || !slices.Equal(card.Components, []string{"render/page.go"}) {
		t.Errorf("got %+v, %+v", card, card.Change)
	}
}
