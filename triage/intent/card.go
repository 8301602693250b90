// Package intent holds the rules about intent cards: what a card is, how it is
// normalised and rendered, what an extractor is shown, and how a card is made
// without a model.
package intent

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"dupcanon/triage"
)

// SchemaVersion names the card's fields and caps.
const SchemaVersion = "v1"

// Origin is the part of an item that a fact was taken from.
type Origin string

// The origins of a fact.
const (
	FromTitle       Origin = "title"
	FromBody        Origin = "body"
	FromDiff        Origin = "diff"
	FromFileContext Origin = "file_context"
)

// Fact is a piece of evidence with its origin.
type Fact struct {
	Fact   string `json:"fact"`
	Source Origin `json:"source"`
}

// Card says what an item is about, apart from how it was worded.
type Card struct {
	SchemaVersion string          `json:"schema_version"`
	ItemType      triage.ItemType `json:"item_type"`

	Problem  string   `json:"problem_statement"`
	Outcome  string   `json:"desired_outcome"`
	Signals  []string `json:"important_signals"`
	Scope    []string `json:"scope_boundaries"`
	Unknowns []string `json:"unknowns_and_ambiguities"`
	// Provenance has one entry for each of Facts, in the same order.
	Facts      []string `json:"evidence_facts"`
	Provenance []Fact   `json:"fact_provenance"`
	// Claims are the author's and may be wrong; Inferences are the extractor's.
	Claims     []string `json:"reported_claims"`
	Inferences []string `json:"extractor_inference"`

	Insufficient bool     `json:"insufficient_context"`
	Missing      []string `json:"missing_info"`
	Confidence   float64  `json:"extraction_confidence"`

	// Change is nil unless the item is a pull request.
	*Change
}

// Change is the part of a card that only pull requests have.
type Change struct {
	Components []string `json:"key_changed_components"`
	Behavior   string   `json:"behavioral_intent"`
	Summary    string   `json:"change_summary"`
	Risks      []string `json:"risk_notes"`
}

// Caps on a text, in characters.
const (
	statementLength = 500
	summaryLength   = 700
	noteLength      = 220
	factLength      = 260
)

// Caps on a list, in entries.
const (
	maxSignals    = 12
	maxNotes      = 10
	maxFacts      = 15
	maxComponents = 60
)

// normalized applies the caps. The facts are those of Provenance.
func (c Card) normalized() Card {
	c.Problem, c.Outcome = tidy(c.Problem, statementLength), tidy(c.Outcome, statementLength)
	c.Signals = tidyList(c.Signals, maxSignals, noteLength)
	c.Scope = tidyList(c.Scope, maxNotes, noteLength)
	c.Unknowns = tidyList(c.Unknowns, maxNotes, noteLength)
	c.Missing = tidyList(c.Missing, maxNotes, noteLength)
	c.Claims = tidyList(c.Claims, maxNotes, factLength)
	c.Inferences = tidyList(c.Inferences, maxNotes, factLength)

	sourced := c.Provenance
	c.Facts, c.Provenance = []string{}, []Fact{}
	for _, f := range sourced {
		if len(c.Facts) == maxFacts {
			break
		}
		if f.Fact = tidy(f.Fact, factLength); isNew(c.Facts, f.Fact) {
			c.Facts, c.Provenance = append(c.Facts, f.Fact), append(c.Provenance, f)
		}
	}
	if c.Change != nil {
		c.Change = &Change{
			Components: tidyList(c.Components, maxComponents, factLength),
			Behavior:   tidy(c.Behavior, statementLength),
			Summary:    tidy(c.Summary, summaryLength),
			Risks:      tidyList(c.Risks, maxNotes, factLength),
		}
	}
	return c
}

var blankLines = regexp.MustCompile(`\n\s*\n`)

func tidy(s string, length int) string {
	if s = triage.NormalizeText(s); strings.Contains(s, "\n") {
		s = blankLines.ReplaceAllString(s, "\n\n")
	}
	return cut(s, length)
}

// cut shortens s to length characters, of which the last then is an ellipsis.
func cut(s string, length int) string {
	if len(s) <= length || utf8.RuneCountInString(s) <= length {
		return s
	}
	end := 0
	for range length - 1 {
		_, size := utf8.DecodeRuneInString(s[end:])
		end += size
	}
	return s[:end] + "…"
}

func tidyList(list []string, most, length int) []string {
	kept := []string{}
	for _, s := range list {
		if len(kept) == most {
			break
		}
		if s = tidy(s, length); isNew(kept, s) {
			kept = append(kept, s)
		}
	}
	return kept
}

func isNew(list []string, s string) bool {
	return s != "" && !slices.ContainsFunc(list, func(have string) bool { return strings.EqualFold(have, s) })
}
