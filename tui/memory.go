package tui

import (
	"os"
	"runtime/debug"
)

// garbagePercent is how far the heap may grow past what is in use. Go's own 100 is
// too much for a program that stays open for hours beside a browser; with much
// less than this, the collector would hardly rest and keys would lag.
const garbagePercent = 30

// keepSmall holds the garbage down until end is called, unless the user has their
// own setting.
func keepSmall() (end func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	before := debug.SetGCPercent(garbagePercent)
	return func() { debug.SetGCPercent(before) }
}
