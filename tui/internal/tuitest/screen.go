package tuitest

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Screen is the text on the screen.
func (term *Terminal) Screen() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.emulator.String()
}

// Styled is the screen with its colours and attributes, as escape sequences.
func (term *Terminal) Styled() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.emulator.Render()
}

// Raw is every byte that the terminal has been sent.
func (term *Terminal) Raw() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.raw.String()
}

// shows lets a text wrap, also inside a box.
func shows(screen, text string) bool {
	words := func(s string) string { return strings.Join(strings.Fields(strings.ReplaceAll(s, "│", " ")), " ") }
	return strings.Contains(words(screen), words(text))
}

// Shows reports whether text is on the screen.
func (term *Terminal) Shows(text string) bool { return shows(term.Screen(), text) }

// Expect fails the test unless every text is on the screen.
func (term *Terminal) Expect(texts ...string) *Terminal {
	term.t.Helper()
	for _, text := range texts {
		if !term.Shows(text) {
			term.t.Fatalf("the screen lacks %q:\n%s", text, term.Screen())
		}
	}
	return term
}

// ExpectNo fails the test if any of the texts is on the screen.
func (term *Terminal) ExpectNo(texts ...string) *Terminal {
	term.t.Helper()
	for _, text := range texts {
		if term.Shows(text) {
			term.t.Fatalf("the screen has %q:\n%s", text, term.Screen())
		}
	}
	return term
}

// Find returns the cell at which text first stands on one row.
func (term *Terminal) Find(text string) (x, y int) {
	term.t.Helper()
	for y, row := range strings.Split(term.Screen(), "\n") {
		if before, _, found := strings.Cut(row, text); found {
			return ansi.StringWidth(before), y
		}
	}
	term.t.Fatalf("the screen lacks %q:\n%s", text, term.Screen())
	return 0, 0
}
