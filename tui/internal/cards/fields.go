package cards

import (
	"slices"
	"strings"

	"dupcanon/triage/intent"
	"dupcanon/tui/internal/draw"
)

// field is a row of the comparison.
type field struct {
	label  string
	values func(*intent.Card) []string
	// prose has one value, and no bullets.
	prose bool
	// sourced has the card's facts for values.
	sourced bool
	// always is shown even if both cards leave it empty.
	always bool
}

func ofChange(values func(*intent.Change) []string) func(*intent.Card) []string {
	return func(c *intent.Card) []string {
		if c.Change == nil {
			return nil
		}
		return values(c.Change)
	}
}

var fields = []field{
	{label: "Problem", prose: true, values: func(c *intent.Card) []string { return []string{c.Problem} }},
	{label: "Desired outcome", prose: true, values: func(c *intent.Card) []string { return []string{c.Outcome} }},
	{label: "Intended behaviour", prose: true, values: ofChange(func(c *intent.Change) []string { return []string{c.Behavior} })},
	{label: "Change", prose: true, values: ofChange(func(c *intent.Change) []string { return []string{c.Summary} })},
	{label: "Changed components", values: ofChange(func(c *intent.Change) []string { return c.Components })},
	{label: "Signals", values: func(c *intent.Card) []string { return c.Signals }},
	{label: "Scope", values: func(c *intent.Card) []string { return c.Scope }},
	{label: "Facts, and where each is from", sourced: true, values: func(c *intent.Card) []string { return c.Facts }},
	{label: "The author claims", always: true, values: func(c *intent.Card) []string { return c.Claims }},
	{label: "The extractor infers", always: true, values: func(c *intent.Card) []string { return c.Inferences }},
	{label: "Risks", values: ofChange(func(c *intent.Change) []string { return c.Risks })},
	{label: "Unclear", values: func(c *intent.Card) []string {
		// The head of the card says so.
		return slices.DeleteFunc(slices.Clone(c.Unknowns), func(s string) bool { return s == intent.LocalNote })
	}},
	{label: "Missing", always: true, values: func(c *intent.Card) []string { return c.Missing }},
}

func (f field) of(card *intent.Card) []string {
	if card == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(f.values(card)), func(s string) bool { return s == "" })
}

// fieldRows lays the cards out so that each field starts on the same row in both.
func fieldRows(cards [2]intent.Record, width int) []draw.Line {
	if cards[0].Card == nil && cards[1].Card == nil {
		return nil
	}
	var rows []draw.Line
	for _, f := range fields {
		values := [2][]string{f.of(cards[0].Card), f.of(cards[1].Card)}
		if len(values[0])+len(values[1]) == 0 && !f.always {
			continue
		}
		rows = append(rows, draw.Rule(draw.Text(draw.Bold, f.label), width))
		rows = append(rows, beside(width, func(side, width int) []draw.Line {
			return f.cell(cards[side].Card, values[side], values[1-side], width)
		})...)
	}
	return rows
}

// cell marks with an equals sign the entries that the other card has too.
func (f field) cell(card *intent.Card, values, others []string, width int) []draw.Line {
	switch {
	case card == nil:
		return nil
	case len(values) == 0:
		return []draw.Line{draw.Text(draw.Faint, "nothing")}
	case f.prose:
		return draw.WrapAll(draw.Lines(draw.Plain, values[0]), width)
	}
	var rows []draw.Line
	for i, value := range values {
		line := draw.Text(draw.Faint, "· ")
		if slices.ContainsFunc(others, func(other string) bool { return strings.EqualFold(other, value) }) {
			line = draw.Text(draw.Good, "= ")
		}
		// The source comes first, where no fact's own words can pose as it.
		if f.sourced && i < len(card.Provenance) {
			line = draw.Join(line, draw.Textf(draw.Accent, "%s: ", strings.ReplaceAll(string(card.Provenance[i].Source), "_", " ")))
		}
		rows = append(rows, draw.Join(line, draw.Text(draw.Plain, value)).Wrap(width, 2)...)
	}
	return rows
}

// beside draws the cells of both sides, each with a margin.
func beside(width int, cell func(side, width int) []draw.Line) []draw.Line {
	half := (width - 1) / 2
	left, right := cell(0, max(half-2, 1)), cell(1, max(half-2, 1))
	size := draw.Size{Width: half, Height: max(len(left), len(right))}
	return draw.Beside(draw.Fill(draw.Indent(left, 1), size), draw.Fill(draw.Indent(right, 1), size))
}
