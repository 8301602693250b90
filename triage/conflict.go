package triage

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Ruling is how a person resolves a contradiction.
type Ruling string

// The rulings.
const (
	KeepOne  Ruling = "keep_one"  // one holds; a chunk that does not is archived
	KeepBoth Ruling = "keep_both" // both hold, and they stay apart
	Ignore   Ruling = "ignore"    // they do not contradict each other
	Reopen   Ruling = "reopen"    // takes back the ruling before it
)

// Resolution is one entry of the append-only record of rulings.
type Resolution struct {
	// Conflict is the contradiction's ID, and Description what was said of it.
	Conflict    string
	Description string
	Type        ItemType
	Pair
	Ruling Ruling
	// Kept is the number of the item that holds, under KeepOne.
	Kept int
	Note string
	By   string
	At   time.Time
}

// ConflictStatus is how a contradiction stands.
type ConflictStatus string

// The statuses of a contradiction.
const (
	ConflictPending  ConflictStatus = "pending"
	ConflictResolved ConflictStatus = "resolved"
	ConflictIgnored  ConflictStatus = "ignored"
)

// Conflict is two items that a judge found to contradict each other. Its Number
// is the lower of the two.
type Conflict struct {
	ID   string
	Type ItemType
	Pair
	Description string
	// History is every ruling on it, oldest first.
	History []Resolution
}

// Standing returns the ruling in force. It is zero while there is none.
func (c *Conflict) Standing() Resolution {
	if n := len(c.History); n > 0 && c.History[n-1].Ruling != Reopen {
		return c.History[n-1]
	}
	return Resolution{}
}

// Status follows from the ruling in force.
func (c *Conflict) Status() ConflictStatus {
	switch c.Standing().Ruling {
	case "":
		return ConflictPending
	case Ignore:
		return ConflictIgnored
	default:
		return ConflictResolved
	}
}

// ConflictID identifies the contradiction between two items by what they say, so
// that it is the same in every store, and an edit makes it another.
func ConflictID(a, b *Item) string {
	var ends []string
	for _, it := range []*Item{a, b} {
		if it.Passage != nil {
			ends = append(ends, it.Passage.Key+it.Passage.Only)
		} else {
			ends = append(ends, fmt.Sprint(it.Number, " ", it.ContentHash))
		}
	}
	slices.Sort(ends)
	sum := sha256.Sum256([]byte(strings.Join(ends, "\x00")))
	return hex.EncodeToString(sum[:5])
}
