// Package quietterm hides the terminal while packages initialise. Bubble Tea
// asks it for its background colour on import, and where nothing answers every
// command would wait five seconds.
//
// It must import nothing but os, so that it is initialised before Bubble Tea.
package quietterm

import "os"

var term, wasSet = os.LookupEnv("TERM")

func init() { _ = os.Setenv("TERM", "dumb") }

// Restore puts TERM back. Call it first thing.
func Restore() {
	if wasSet {
		_ = os.Setenv("TERM", term)
	} else {
		_ = os.Unsetenv("TERM")
	}
}
