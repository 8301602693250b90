package closing

import (
	"fmt"

	"dupcanon/triage"
)

// SequelKind is what happened after a close.
type SequelKind string

// The things that call for a second look at a close.
const (
	WasReopened SequelKind = "reopened"
	GotReplies  SequelKind = "replied"
	// LostCanonical is a canonical that was closed as not planned or unmerged, or
	// is gone. Its duplicates were closed in favour of nothing.
	LostCanonical SequelKind = "canonical_dropped"
)

// Sequel is something that happened after dupcanon closed an item.
type Sequel struct {
	Kind    SequelKind
	Closure triage.Closure
	// What completes "#12, closed into #3, ...".
	What string
}

// Aftermath lists what has happened to the closes, as of the last sync, in order
// of number. One close can have several sequels.
func Aftermath(facts *triage.Facts) []Sequel {
	latest := make(map[int]triage.Closure)
	for _, c := range facts.Closures {
		if c.Outcome == triage.OutcomeClosed || c.Outcome == triage.OutcomeReopened || c.Outcome == triage.OutcomeUndone {
			latest[c.Number] = c
		}
	}
	var sequels []Sequel
	for _, c := range facts.Closures {
		item, canonical := facts.Item(c.Number), facts.Item(c.Target)
		if latest[c.Number] != c || item == nil || canonical == nil {
			continue
		}
		if c.Outcome == triage.OutcomeReopened && item.IsOpen() {
			sequels = append(sequels, Sequel{WasReopened, c, "was reopened"})
		}
		if c.Outcome != triage.OutcomeClosed || item.State != triage.StateClosed {
			continue
		}
		switch replies := item.Comments - c.Comments; {
		case replies == 1:
			sequels = append(sequels, Sequel{GotReplies, c, "has a reply"})
		case replies > 1:
			sequels = append(sequels, Sequel{GotReplies, c, fmt.Sprintf("has %d replies", replies)})
		}
		if how := dropped(canonical); how != "" {
			sequels = append(sequels, Sequel{LostCanonical, c, "lost its canonical, which " + how})
		}
	}
	return sequels
}

func dropped(canonical *triage.Item) string {
	switch {
	case canonical.State == triage.StateGone:
		return "was deleted or transferred"
	case canonical.State != triage.StateClosed:
		return ""
	case canonical.StateReason == triage.ReasonNotPlanned:
		return "was closed as not planned"
	case canonical.Type.Policy().Patch:
		return "was closed without being merged"
	default:
		return ""
	}
}
