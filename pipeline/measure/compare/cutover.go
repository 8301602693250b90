package compare

import (
	"fmt"

	"dupcanon/triage"
	"dupcanon/triage/gate"
	"dupcanon/triage/intent"
)

// Status is how a line of the checklist stands.
type Status string

// The statuses.
const (
	Met         Status = "met"
	Unmet       Status = "unmet"
	NotMeasured Status = "not_measured"
)

// minQueries is how many known duplicates it takes to call two recalls equal.
const minQueries = 10

// Check is one condition for making intent the source that a repository works with.
type Check struct {
	Name   string `json:"check"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
}

func (c *Comparison) checklist(cards []intent.Record) []Check {
	line := func(name string, check func() (Status, string)) Check {
		status, detail := check()
		return Check{name, status, detail}
	}
	return []Check{
		line("precision gate", c.checkPrecision),
		line("no regression in the vetoes", func() (Status, string) { return c.checkVetoes(cards) }),
		line("retrieval no worse than raw", c.checkRetrieval),
		{"cards tell a triager more than the text", NotMeasured, "only a person can say: read some pairs in the workbench's Intent pane"},
		line("raw still works", c.checkRollback),
	}
}

func (c *Comparison) checkPrecision() (Status, string) {
	switch g := c.Intent.gate; {
	case g.Met:
		return Met, fmt.Sprintf("%d of %d labelled closes were right", g.Correct, g.Labelled)
	case g.Labelled == 0:
		return NotMeasured, fmt.Sprintf("it takes %d labelled closes: run `dupcanon label --source intent`", gate.MinLabelled)
	default:
		return Unmet, g.Missing
	}
}

// checkVetoes looks for pairs that the cards link although a veto on their texts
// spoke against it. Identical patches are evidence that the texts lack.
func (c *Comparison) checkVetoes(records []intent.Record) (Status, string) {
	cards := make(map[int]*intent.Record, len(records))
	for i := range records {
		cards[records[i].Number] = &records[i]
	}
	var (
		links   int
		slipped []triage.Pair
	)
	for _, edge := range c.Intent.board.Clusters.Edges {
		if !c.shared(edge.Number) {
			continue
		}
		links++
		raw := c.Raw.board.Evidence.Between(edge.Pair)
		if raw != nil && raw.Veto != "" && raw.Veto != triage.VetoBelowMinEdge && !cards[edge.Number].SamePatch(cards[edge.Target]) {
			slipped = append(slipped, edge.Pair)
		}
	}
	switch {
	case links == 0:
		return NotMeasured, "the cards link no pair yet"
	case len(slipped) > 0:
		return Unmet, fmt.Sprintf("raw vetoes %d of the %d links that the cards make, such as %s", len(slipped), links, slipped[0])
	default:
		return Met, fmt.Sprintf("raw vetoes none of the %d links that the cards make", links)
	}
}

func (c *Comparison) checkRetrieval() (Status, string) {
	found := fmt.Sprintf("of %d known duplicates, intent finds %d and raw %d", c.Queries, c.Intent.Found, c.Raw.Found)
	switch {
	case c.Queries == 0:
		return NotMeasured, "no known duplicate has cards at both ends: give --truth, or run `dupcanon analyze-intent --state all`"
	case c.Intent.Found < c.Raw.Found:
		return Unmet, found
	case c.Queries < minQueries:
		return NotMeasured, found + ": too few to tell"
	default:
		return Met, found
	}
}

func (c *Comparison) checkRollback() (Status, string) {
	open := c.Cards.Fresh + c.Cards.Stale + c.Cards.Failed + c.Cards.Missing
	switch behind := open - len(c.Raw.sets) + c.Raw.board.Facts.Unjudged; {
	case len(c.Raw.sets) == 0:
		return NotMeasured, "raw has no candidates: run `dupcanon run --source raw`"
	case behind > 0:
		return Unmet, fmt.Sprintf("raw is behind on %d of %d open items: run `dupcanon run --source raw`", behind, open)
	default:
		return Met, "raw has judged every open item, and --source raw gives its own plan"
	}
}
