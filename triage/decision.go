package triage

import "time"

// Action is what a reviewer did.
type Action string

// The reviewer's actions.
const (
	Accept Action = "accept" // the item is a duplicate of the target
	Reject Action = "reject" // it is not
	Skip   Action = "skip"   // out of plans until undone
	Pin    Action = "pin"    // the item is its cluster's canonical; it has no target
	Undo   Action = "undo"
)

// Past is the action as a verb in the past tense, before its pair.
func (a Action) Past() string {
	switch a {
	case Accept:
		return "accepted"
	case Reject:
		return "rejected"
	case Skip:
		return "skipped"
	case Pin:
		return "pinned"
	default:
		return "undid a decision on"
	}
}

// Via is how a decision was made.
type Via string

// The ways of deciding.
const (
	ViaKey     Via = "key"     // one key press on one pair
	ViaCluster Via = "cluster" // a whole cluster at once
	ViaScript  Via = "script"
	ViaLabel   Via = "label"  // an answer in blind labelling
	ViaReopen  Via = "reopen" // an item that dupcanon closed was reopened
)

// Decision is one entry of a repository's append-only log of decisions. It
// outranks every model, and holds for every source.
type Decision struct {
	// Seq is the entry's place in the log, from 1. The store sets it.
	Seq int64
	// Batch is the Seq of the first entry appended together with this one. A
	// batch is undone as a whole. The store sets it.
	Batch int64

	Type   ItemType
	Action Action
	Pair
	ItemHash   string // content hashes of the versions that were decided
	TargetHash string

	By  string
	At  time.Time
	Via Via
	// Seen is the Seq of the last decision on the pair that its author had seen.
	Seen int64
	// Undoes is the Seq of the entry that an Undo takes back.
	Undoes int64
}

// InForce returns the decisions of a log that have not been undone, in order.
func InForce(log []Decision) []Decision {
	undone := make(map[int64]bool)
	for _, d := range log {
		if d.Action == Undo {
			undone[d.Undoes] = true
		}
	}
	var kept []Decision
	for _, d := range log {
		if d.Action != Undo && !undone[d.Seq] {
			kept = append(kept, d)
		}
	}
	return kept
}
