package text_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"dupcanon/triage"
	"dupcanon/triage/text"
)

const form = `<!-- Search first.
Really. -->
We read every report but answer only on weekdays.

### Checks

- [x] I searched the tracker for this
- [ ] I want to send a patch

### What happened?

%s

### Version

%s

### Environment

` + "```\nAPP_ARCH=\"%s\"\nAPP_HOME=/opt/app\n```" + `

### Anything else?

_No response_`

// name makes up a word that differs for each n.
func name(n int) string {
	return fmt.Sprintf("%c%c%cox", 'b'+n%24, 'b'+n/24%24, 'b'+n/24/24%24)
}

func filled(answer string, n int) string {
	return fmt.Sprintf(form, answer, fmt.Sprintf("2.%d", n%7), []string{"arm", "x86"}[n%2])
}

// tracker has n unlike reports on one form.
func tracker(n int) []triage.Item {
	items := make([]triage.Item, n)
	for i := range items {
		items[i] = triage.Item{
			Title: fmt.Sprintf("[Bug]: %s %s", name(2*i), name(2*i+1)),
			Body:  filled(fmt.Sprintf("The %s turns %s whenever I open it.", name(2*i), name(2*i+1)), i),
		}
	}
	return items
}

func TestStripLeavesWhatTheAuthorWrote(t *testing.T) {
	const answer = "The sidebar flickers.\n\n```go\nif x {\n\n\t<!-- kept -->\n}\n```"
	for _, size := range []int{5, 150, 5000} {
		b := text.LearnBoilerplate(tracker(size))
		for _, body := range []string{filled(answer, 99), strings.ReplaceAll(filled(answer, 99), "\n", "\r\n")} {
			if diff := cmp.Diff(answer, b.Strip(body)); diff != "" {
				t.Errorf("%d items (-want +got):\n%s", size, diff)
			}
		}
	}
}

func TestWhatManyReportIsNotBoilerplate(t *testing.T) {
	const story = "My notebooks vanish from the shelf after each restart.\nI looked in the trash and in the archive too."
	for label, c := range map[string]struct {
		shared string
		title  func(i int) string
		own    func(i int) string
	}{
		"a crash under unlike titles": {
			shared: "Error: the vault is sealed by another process\nat unlock (vault.js:10:4)",
			title:  name, own: func(i int) string { return strings.Repeat(name(i)+" ", 30) },
		},
		"a plain message that the titles are about": {
			shared: "Your vault is waiting for another process",
			title:  func(i int) string { return "vault " + name(i) }, own: func(i int) string { return strings.Repeat(name(i)+" ", 30) },
		},
		"output in a code block": {
			shared: "```\nwaiting for the other side to answer\n```",
			title:  name, own: func(i int) string { return strings.Repeat(name(i)+" ", 30) },
		},
		"copies":                   {shared: story, title: func(int) string { return "Notebooks vanish" }, own: func(int) string { return "" }},
		"copies with other titles": {shared: story, title: name, own: func(int) string { return "" }},
		"copies with a remark":     {shared: story, title: name, own: name},
	} {
		t.Run(label, func(t *testing.T) {
			for _, others := range []int{0, 100} {
				items := tracker(others)
				for i := range 50 {
					items = append(items, triage.Item{Title: c.title(1000 + i), Body: filled(c.shared+"\n"+c.own(1000+i), i)})
				}
				got := text.LearnBoilerplate(items).Strip(items[len(items)-1].Body)
				if !strings.Contains(got, c.shared) {
					t.Errorf("among %d others, stripped to %q", others, got)
				}
				if others > 0 && (strings.Contains(got, "What happened") || strings.Contains(got, "weekdays")) {
					t.Errorf("the form is left in %q", got)
				}
			}
		})
	}
}

func TestFormThatIsOnlyEverSentBlank(t *testing.T) {
	const blank = "## Summary\n\nDescribe the change that you want.\n\nWhy does it matter to you?"
	items := tracker(20)
	for i := range 3 {
		items = append(items, triage.Item{Title: name(500 + i), Body: blank})
	}
	if got := text.LearnBoilerplate(items).Strip(blank); got != "" {
		t.Errorf("left %q", got)
	}
}

func TestStripWithNothingLearned(t *testing.T) {
	b := text.LearnBoilerplate(nil)
	for body, want := range map[string]string{
		"a <!-- b --> c":                   "a  c",
		"a <!-- never closed\nb":           "a <!-- never closed\nb",
		"`<!-- a -->` is escaped":          "`<!-- a -->` is escaped",
		"- [ ] no\n- [x] yes\n- [ ](link)": "- [x] yes\n- [ ](link)",
		"## Crash on save\nDEBUG=1":        "## Crash on save\nDEBUG=1",
		"**Describe the bug**\nA clear and concise description of what the bug is.\n\n1.\n2.\n - OS: [e.g. iOS]": "",
	} {
		if got := b.Strip(body); got != want {
			t.Errorf("%q: got %q, want %q", body, got, want)
		}
	}
}

func TestCodeIsNotTakenForALabel(t *testing.T) {
	const code = "_ = Version\nchecks\nversion = 3"
	if got := text.LearnBoilerplate(tracker(20)).Strip(code); got != code {
		t.Errorf("got %q", got)
	}
}

func TestStripTitle(t *testing.T) {
	b := text.LearnBoilerplate(nil)
	for title, want := range map[string]string{
		"[BUG] <title>":               "[BUG]",
		"docs: [short description]":   "docs:",
		"Parser drops <title>":        "Parser drops <title>",
		"<title> is not parsed":       "<title> is not parsed",
		"build: [freebsd and netbsd]": "build: [freebsd and netbsd]",
	} {
		if got := b.StripTitle(title); got != want {
			t.Errorf("%q: got %q, want %q", title, got, want)
		}
	}
}

func TestLinesKeepTheWholeBody(t *testing.T) {
	learned := text.LearnBoilerplate(tracker(20))
	rapid.Check(t, func(t *rapid.T) {
		body := anyText().Draw(t, "body")
		for _, b := range []*text.Boilerplate{nil, learned, text.LearnBoilerplate([]triage.Item{{Body: body}})} {
			var texts []string
			for _, line := range b.Lines(body) {
				texts = append(texts, line.Text)
				if b == nil && line.Boilerplate {
					t.Fatal("a nil Boilerplate marked a line")
				}
			}
			if got := strings.Join(texts, "\n"); got != body {
				t.Fatalf("lines join to %q", got)
			}
			if got := b.Strip(body); len(got) > len(body) || b == nil && got != body {
				t.Fatalf("stripped to %q", got)
			}
		}
	})
}

func TestLinesMarkWhatStripRemoves(t *testing.T) {
	var kept []string
	for _, line := range text.LearnBoilerplate(tracker(20)).Lines(filled("It flickers.", 1)) {
		if !line.Boilerplate && line.Text != "" {
			kept = append(kept, line.Text)
		}
	}
	if diff := cmp.Diff([]string{"It flickers."}, kept); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// BenchmarkStripLongLines shows that time grows with the length of a body, not
// with its square, up to GitHub's limit.
func BenchmarkStripLongLines(b *testing.B) {
	learned := text.LearnBoilerplate(tracker(20))
	for _, piece := range []string{"<!-- -->", "<!--\n", "a.go:", "```\n", "語"} {
		body := strings.Repeat(piece, 65536/len(piece)) + "-->"
		b.Run(fmt.Sprintf("%q", piece), func(b *testing.B) {
			for b.Loop() {
				text.IsFailure(learned.Strip(body))
			}
		})
	}
}
