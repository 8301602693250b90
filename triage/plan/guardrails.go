package plan

import (
	"slices"

	"dupcanon/triage"
)

// Guardrail returns the first guardrail against closing the pair's item into
// its target that no accept lifts, or "" if there is none.
func (b *Board) Guardrail(p triage.Pair) triage.SkipReason {
	item, canonical := b.Facts.Item(p.Number), b.Facts.Item(p.Target)
	maintainers, rulings := b.Facts.Maintainers, b.Clusters.Rulings
	// An interrupted apply may finish its close, but no other may take its place.
	closingInto := rulings.ClosedInto(p.Number)
	switch {
	case !item.IsOpen() || (closingInto != 0 && closingInto != p.Target):
		return triage.SkipNotOpen
	case !item.Type.Policy().Closes:
		return ""
	case item.Association.Privileged() || maintainers.Has(item.Author):
		return triage.SkipMaintainerAuthor
	case slices.ContainsFunc(item.Assignees, maintainers.Has):
		return triage.SkipMaintainerAssignee
	case maintainers.Doubts(item.Author) || !item.AssigneesKnown || slices.ContainsFunc(item.Assignees, maintainers.Doubts):
		return triage.SkipUncertainIdentity
	case item.Locked:
		return triage.SkipLocked
	case !canonical.IsOpen() || rulings.ClosedInto(p.Target) != 0:
		return triage.SkipCanonicalNotOpen
	case canonical.Locked:
		return triage.SkipCanonicalLocked
	case rulings.Absorbed(p.Number):
		return triage.SkipWouldCreateChain
	default:
		return ""
	}
}

// Forecast is what accepting a pair would lead to.
type Forecast struct {
	// Close is the item that would close, and the canonical that it would close
	// into. A pin or an earlier close can make it differ from the pair.
	Close triage.Pair
	// Blocked is the guardrail that would keep that item open all the same.
	Blocked triage.SkipReason
	// PinUnblocks says that the other could close if that item were pinned.
	PinUnblocks bool
}

// Forecast tells what accepting the pair would lead to.
func (b *Board) Forecast(p triage.Pair) Forecast {
	survivor := b.Clusters.Survivor(p)
	f := Forecast{Close: triage.Pair{Number: p.Number, Target: survivor}}
	if survivor == p.Number {
		if !b.Facts.Item(p.Target).IsOpen() {
			return Forecast{Close: p, Blocked: triage.SkipCanonicalNotOpen}
		}
		f.Close = p.Reversed()
	}
	f.Blocked = b.Guardrail(f.Close)
	f.PinUnblocks = f.Blocked != "" && b.Guardrail(f.Close.Reversed()) == ""
	return f
}
