package markdown_test

import (
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"dupcanon/triage/text"
	"dupcanon/tui/internal/markdown"
)

func render(body string) string {
	var unlearned *text.Boilerplate
	var rows []string
	for _, line := range markdown.Render(unlearned.Lines(body)) {
		rows = append(rows, line.Text.String())
	}
	return strings.Join(rows, "\n")
}

func TestMarkupIsStyled(t *testing.T) {
	got := render("## Steps\n\n- run `stowl` **twice**\n\n```sh\na\\b *c*\n```")
	if want := "Steps\n\n• run stowl twice\n\na\\b *c*"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatMarkdownWouldEatStays(t *testing.T) {
	for _, typed := range []string{"Vec<String>", "got <nil> here", "&#27;&#91;2J", "__init__", `C:\new\_dir`, "(*T).Close and (*U).Open", "2*3*4", "<!-- aside -->"} {
		if got := render(typed); got != typed {
			t.Errorf("%q became %q", typed, got)
		}
	}
}

func TestEveryWordStaysVisibleAndInert(t *testing.T) {
	marks := []string{
		"\n", "\n\n", " ", "*", "**", "_", "`", "# ", "> ", "- ", "[", "]", "(", ")", "![", "]: ", "|", "\n|-|-|\n", "<", ">", "<b>",
		"~~", "\\", "&#27;", "\x1b", "\u009b", "    ", "\"", "[^", "Ω", "Ω", "Ω",
	}
	rapid.Check(t, func(t *rapid.T) {
		body := strings.Join(rapid.SliceOfN(rapid.SampledFrom(marks), 0, 30).Draw(t, "pieces"), "")
		got := render(body)
		if strings.Count(got, "Ω") < strings.Count(body, "Ω") {
			t.Fatalf("%q lost words as %q", body, got)
		}
		if strings.ContainsFunc(got, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
			t.Fatalf("%q is live as %q", body, got)
		}
	})
}
