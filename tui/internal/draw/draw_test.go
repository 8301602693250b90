package draw_test

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"dupcanon/tui/internal/draw"
)

var texts = rapid.Custom(func(t *rapid.T) string {
	pieces := []string{"a", "word", " ", "  ", "漢", "👩‍👧", "🇩🇪", "e\u0301", "\t", "\x1b[2J", "\u202e", "\xff", "\n", strings.Repeat("x", 30)}
	return strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
})

func TestFitTakesExactlyItsCells(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line := draw.Join(draw.Text(draw.Bold, texts.Draw(t, "first")), draw.Space(1), draw.Text(draw.Good, texts.Draw(t, "second")))
		width := rapid.IntRange(-2, 50).Draw(t, "width")
		painted := draw.Dark.Paint([]draw.Line{line.Fit(width)})
		if got := ansi.StringWidth(painted); got != max(width, 0) {
			t.Fatalf("%q takes %d cells", painted, got)
		}
		if strings.Contains(painted, "\x1b[2J") || strings.ContainsAny(painted, "\t\n\u202e") {
			t.Fatalf("%q is not inert", painted)
		}
	})
}

func TestWrapKeepsEverythingWithinTheWidth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line := draw.Text(draw.Plain, texts.Draw(t, "text"))
		width := rapid.IntRange(3, 40).Draw(t, "width")
		var all strings.Builder
		for _, row := range line.Wrap(width, rapid.IntRange(0, 8).Draw(t, "hang")) {
			if row.Width() > width {
				t.Fatalf("%q is too wide", row)
			}
			all.WriteString(row.String())
		}
		if got, want := strings.ReplaceAll(all.String(), " ", ""), strings.ReplaceAll(line.String(), " ", ""); got != want {
			t.Fatalf("wrapped %q into %q", want, got)
		}
	})
}
