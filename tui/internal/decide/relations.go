package decide

import (
	"fmt"

	"dupcanon/triage"
	"dupcanon/triage/text"
	"dupcanon/tui/internal/desk"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/ui"
)

// link is a relation, other than being a duplicate, that one of the pair has with
// a third item.
type link struct {
	triage.Pair
	relation triage.Relation
}

var linkVerbs = map[triage.Relation]string{
	triage.Complementary: "complements", triage.Supersedes: "replaces",
	triage.Superseded: "is replaced by", triage.Contradictory: "contradicts",
}

func (l link) String() string {
	return fmt.Sprintf("#%d %s #%d", l.Number, linkVerbs[l.relation], l.Target)
}

func (c consideration) links() []link {
	var links []link
	add := func(number int, p triage.Pair, relation triage.Relation) {
		if p.Key() != c.pair.Key() && (p.Number == number || p.Target == number) {
			links = append(links, link{triage.Pair{Number: number, Target: p.Other(number)}, relation})
		}
	}
	for _, number := range [2]int{c.pair.Number, c.pair.Target} {
		for _, conflict := range c.Board.Clusters.Rulings.Conflicts {
			if conflict.Status() == triage.ConflictPending {
				add(number, conflict.Pair, triage.Contradictory)
			}
		}
		for _, f := range c.Board.Evidence.Links(number) {
			add(number, f.Pair, f.RelationOf(number))
		}
	}
	return links
}

func (c consideration) follow(l link) {
	if c.Selection, c.Pane = l.Pair, desk.CandidatesPane; l.relation == triage.Contradictory {
		c.Pane = desk.ConflictsPane
	}
}

// related lists the first links, each of which a click follows.
func (c consideration) related() draw.Line {
	const most = 3
	links := c.links()
	if len(links) == 0 {
		return nil
	}
	var line draw.Line
	for _, l := range links[:min(len(links), most)] {
		line = draw.Dotted(line, draw.Text(draw.Accent|draw.Underline, l.String()).On(&draw.Zone{Click: func() { c.follow(l) }}))
	}
	return point("↔", draw.Accent, draw.Dotted(line, ui.Advice(draw.Faint, "{I} "+text.Count(len(links), "link"))))
}

func (c consideration) linksKey() ui.Binding {
	key := ui.Binding{Keys: "I", Help: "go to a related item"}
	links := c.links()
	if len(links) == 0 {
		key.Disabled = "No other " + c.Noun() + " complements, replaces or contradicts these two."
	}
	key.Run = func() {
		picker := &ui.Picker{Host: c.Host, Title: "Related to " + c.pair.String(), Pick: func(i int) { c.follow(links[i]) }}
		for _, l := range links {
			picker.Options = append(picker.Options, l.String()+" "+c.Item(l.Target).Title)
		}
		c.Host.Open(picker)
	}
	return key
}

// lostDetail warns that the one which would go says more than the one that stays.
func (c consideration) lostDetail() draw.Line {
	what := c.details[0]
	switch {
	case !c.open():
		return nil
	case c.Board.Evidence.AddsTo(c.Close):
		what = "more detail"
	case c.Close == c.pair.Reversed():
		what = c.details[1]
	case c.Close != c.pair:
		return nil
	}
	if what == "" {
		return nil
	}
	return point("+", draw.Warn, ui.Advice(draw.Plain, fmt.Sprintf("Unlike #%d, #%d holds %s. {p} pins it instead.", c.Close.Target, c.Close.Number, what)))
}

// contradiction is why a contradiction forbids an accept.
func contradiction(conflict *triage.Conflict) string {
	if conflict.Status() == triage.ConflictPending {
		return fmt.Sprintf("%s contradict each other. Resolve that first, in the %s pane.", conflict.Pair, desk.ConflictsPane)
	}
	return fmt.Sprintf("%s kept %s apart. That can be taken back in the %s pane.", conflict.Standing().By, conflict.Pair, desk.ConflictsPane)
}

// merging is the outcome for a type that merges and never closes.
func (c consideration) merging() string {
	rulings := c.Board.Clusters.Rulings
	for _, number := range [2]int{c.pair.Number, c.pair.Target} {
		if rulings.Archived(number) {
			return fmt.Sprintf("#%d is archived in favour of #%d.", number, rulings.Successor(number))
		}
	}
	if row, _ := c.Board.Row(c.Close.Number); row.Action == triage.RowMerge && row.Canonical == c.Close.Target {
		return fmt.Sprintf("#%d is merged into #%d%s. {n} keeps both.", c.Close.Number, c.Close.Target, c.whyCanonical())
	}
	if c.finding != nil && c.finding.RelationOf(c.pair.Number) == triage.Superseded {
		return fmt.Sprintf("Accepting archives #%d in favour of #%d.", c.pair.Number, c.pair.Target)
	}
	if c.finding != nil && c.finding.RelationOf(c.Close.Number) == triage.Subset {
		return fmt.Sprintf("Merging leaves only #%d, the fuller one, in the export.", c.Close.Target)
	}
	return fmt.Sprintf("Merging leaves only #%d in the export%s.", c.Close.Target, c.whyCanonical())
}
