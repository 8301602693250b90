package intent

import (
	"slices"
	"strings"

	"dupcanon/triage/text"
)

// LocalNote is on every card that no model made.
const LocalNote = "Made by the local extractor, which copies what the text states and infers nothing."

// Local makes a card without a model. Every word on it is the author's or the
// diff's, apart from the notes on what is unknown and missing.
func Local(m *Material) Card {
	title, _ := text.Excerpt(m.Boilerplate.StripTitle(m.Item.Title), "")
	parts := readBody(m.Boilerplate.Lines(m.Item.Body))
	card := Card{
		SchemaVersion: SchemaVersion, ItemType: m.Item.Type,
		Problem: title, Outcome: strings.Join(parts.outcome, " "),
		Signals:  slices.Concat(parts.failures, parts.paths),
		Scope:    parts.scope,
		Claims:   parts.claims,
		Unknowns: []string{LocalNote},
		Missing:  m.gaps(),
	}
	for _, statement := range slices.Concat(parts.statements, parts.code) {
		card.Provenance = append(card.Provenance, Fact{statement, FromBody})
	}
	if m.isChange() {
		describeChange(&card, m)
	}
	if len(card.Provenance) == 0 {
		card.Provenance = []Fact{{title, FromTitle}}
	}

	found := 0
	for _, part := range []struct {
		present bool
		lack    string
	}{
		{len(parts.statements)+len(parts.code) > 0, "A description beyond the title."},
		{card.Outcome != "", "A section on the expected or desired outcome."},
		{len(card.Signals) > 0 || len(m.paths()) > 0, "An error message or a path."},
	} {
		if part.present {
			found++
		} else {
			card.Missing = append(card.Missing, part.lack)
		}
	}
	// Copying is certain, so the confidence says how much there was to copy.
	card.Confidence = float64(1+found) / 4
	card.Insufficient = m.Thin && m.Diff.patchID() == ""
	return card.normalized()
}

// describeChange fills in the files, and gives the first changed lines of the
// diff up to half of the facts.
func describeChange(card *Card, m *Material) {
	card.Change = &Change{}
	var summaries []string
	var changed []Fact
	card.Components = slices.DeleteFunc(slices.Clone(m.paths()), generatedPath.MatchString)
	for _, e := range m.Diff.excerpts() {
		if e.Patch == "" {
			continue
		}
		at := slices.IndexFunc(m.Diff.Files, func(f FileChange) bool { return f.Path == e.Path })
		summaries = append(summaries, m.Diff.Files[at].summary())
		const perFile = 3
		taken := 0
		for line := range strings.Lines(e.Patch) {
			if (line[0] == '+' || line[0] == '-') && taken < perFile && text.Says(line[1:], 2) {
				changed = append(changed, Fact{line[:1] + " " + oneLine(line[1:]), FromDiff})
				taken++
			}
		}
	}
	card.Summary = strings.Join(summaries, "; ")
	changed = changed[:min(len(changed), maxFacts/2)]
	card.Provenance = append(card.Provenance[:min(len(card.Provenance), maxFacts-len(changed))], changed...)
}
