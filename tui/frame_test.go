package tui_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"dupcanon/tui"
	"dupcanon/tui/internal/tuitest"
)

// screens are the keys that lead from the queue to each screen.
var screens = [][]string{
	{"1"}, {"v"}, {"]"}, {"?"}, {"w"}, {"A"}, {"/"}, {"M"}, {"T"}, {"2"}, {"3"}, {"4"}, {"4", "s"}, {"5"}, {"5", "l"},
}

func TestEveryScreenSurvivesAnySize(t *testing.T) {
	b := open(t, 80, 24)
	b.Press("a")
	sizes := [][2]int{{0, 0}, {1, 1}, {3, 40}, {7, 5}, {200, 3}, {30, 11}, {71, 24}, {140, 10}, {200, 60}}
	if testing.Short() {
		sizes = sizes[:4]
	}
	for _, keys := range screens {
		before := b.Press(keys...).Screen()
		for _, size := range sizes {
			b.Resize(size[0], size[1])
		}
		after := b.Resize(80, 24).Screen()
		if header, _, _ := strings.Cut(before, "\n"); !strings.HasPrefix(after, header) || strings.Count(after, "\n") != 23 {
			t.Errorf("after %v and resizing:\n%s", keys, after)
		}
		b.Press("esc", "1")
	}
}

func TestNothingIsDecidedInAWindowThatShowsNothing(t *testing.T) {
	b := open(t, 80, 24)
	b.Resize(0, 0).Press("a").Resize(10, 3).Press("a")
	b.expectDecisions()
}

func TestNarrowWindowStacksThePair(t *testing.T) {
	b := open(t, 50, 40)
	_, item := b.Find("#2 · duplicate?")
	if _, canonical := b.Find("#1 · canonical"); canonical <= item {
		t.Errorf("not stacked:\n%s", b.Screen())
	}
}

func TestHostileTextStaysText(t *testing.T) {
	items := tracker()
	items[3].Title = "漢字のタイトル 👩‍👩‍👧 \x1b]0;owned\a\u202e tab\there"
	items[3].Labels = []string{"\x1b[2Jlabel"}
	items[3].Body = "Vec<String> gave <nil> in __init__ &#27;&#91;2J &amp; a\\*b\n\n\x1b[31mred\x1b]52;c;b3duZWQ=\a \u009b2J\n\n\tindented\ttabs 🇩🇪 한국어\n\n" +
		"<!-- aside -->\n\n" + strings.Repeat("x", 10_000) + "\n" + strings.Repeat("a line of a long log\n", 256<<10/21)
	b := open(t, 120, 40, items...)
	b.link("4 5").Press("f").Expect("Vec<String> gave <nil> in __init__ &#27;&#91;2J &amp;", `a\*b`, "red", "漢字のタイトル", "한국어", "<!-- aside -->")

	for _, keys := range [][]string{nil, {"space", "space", "space"}} {
		screen := b.Press(keys...).Screen()
		x, top := b.Find("┬")
		_, bottom := b.Find("┴")
		for _, row := range strings.Split(screen, "\n")[top+1 : bottom] {
			if before, _, _ := strings.Cut(row, "│"); ansi.StringWidth(before) != x {
				t.Fatalf("the frame is broken at %q:\n%s", row, screen)
			}
		}
	}
	b.Press("2", "4", "5", "1", "w")
	for _, sequence := range []string{"\x1b]0;", "\x1b]52;", "\x1b[31mred", "\x1b[2Jlabel", "\u009b", "\u202e", "\t"} {
		if strings.Contains(b.Raw(), sequence) {
			t.Errorf("%q reached the terminal", sequence)
		}
	}
}

func TestEvidenceIsMarkedWithoutColour(t *testing.T) {
	t.Setenv("NO_COLOR", "1")
	env, _ := tuitest.World(t, tracker()...)
	term := tuitest.Open(t, 120, 30, tui.Options{Env: env, Yes: true})
	term.Press("#").Type("3").Press("enter").Expect("=panic: assignment to entry")
	for what, pattern := range map[string]string{"a differing title word is not italic": `\x1b\[[\d;]*3mtwice`, "a shared word is not underlined": `\x1b\[4m\w+`} {
		if !regexp.MustCompile(pattern).MatchString(term.Raw()) {
			t.Errorf("%s:\n%q", what, term.Styled())
		}
	}
	if colour := regexp.MustCompile(`\x1b\[(\d+;)*[39]\d(;\d+)*m`).FindString(term.Raw()); colour != "" {
		t.Errorf("sent the colour %q", colour)
	}
}

func TestTemplateTextFolds(t *testing.T) {
	items := tracker()
	for i := range items[:17] {
		items[i].Body = "Please answer these questions before you submit your report.\nWe close reports that leave them out.\n\n" + items[i].Body
	}
	b := open(t, 120, 30, items...)
	b.Expect("┄ 2 template lines").ExpectNo("Please answer")
	b.Press("f").Expect("Please answer").Press("f").Click("┄ 2 template").Expect("Please answer")
	b.Press("j").ExpectNo("Please answer")
}

func TestScrollingToEvidence(t *testing.T) {
	items := tracker()
	items[4].Body = strings.Repeat("Some chatter first.\n\n", 30) + "panic: gradient ramp overflowed\n\n" + items[4].Body
	items[3].Body += "\n\npanic: gradient ramp overflowed"
	b := open(t, 100, 24, items...)
	b.link("5 4").ExpectNo("My poster").Press("e").Expect("My poster")
}

func TestEvidenceComesSideBySide(t *testing.T) {
	const failure = "panic: gradient ramp overflowed"
	items := tracker()
	chatter := func(topic string, lines int) string { return strings.Repeat(topic+"\n", lines) }
	items[4].Body = chatter("Hello.", 3) + failure + "\n" + chatter("Sorry.", 30) + items[4].Body
	items[3].Body += "\n" + chatter("More about the banded gradients.", 40) + failure + "\n" + chatter("Thanks.", 30)
	b := open(t, 80, 24, items...)
	b.link("5 4").Press("e")
	if _, row := b.Find(failure); strings.Count(strings.Split(b.Screen(), "\n")[row], failure) != 2 {
		t.Errorf("the two lines are not level:\n%s", b.Screen())
	}
	b.Press("e").Expect("Gradients come out")
}

func TestNearCopiesShowWhereTheyDiffer(t *testing.T) {
	items := tracker()
	items[1].Body = strings.Replace(crashReport, "laptops", "desktops", 1)
	b := open(t, 120, 30, items...)
	marked := func(word string) bool { return regexp.MustCompile(`\x1b\[7[\d;]*m` + word).MatchString(b.Raw()) }
	b.link("2 1")
	b.link("5 4").Expect("My poster")
	if !marked("desktops") || !marked("laptops") || marked("(My )?poster") {
		t.Errorf("only the words in which near copies differ should be marked:\n%q", b.Raw())
	}
}

func TestASCII(t *testing.T) {
	t.Parallel()
	env, _ := tuitest.World(t, tracker()...)
	term := tuitest.Open(t, 160, 48, tui.Options{Env: env, Yes: true, ASCII: true})
	term.Press("a", "n", "s", "z", "z")
	for _, keys := range append(screens, []string{"B"}, []string{"S"}) {
		term.Press(keys...).Press("esc", "1")
	}
	if sign := regexp.MustCompile(`[^\x00-\x7f]`).FindString(term.Raw()); sign != "" {
		t.Errorf("sent %q", sign)
	}
}

func TestNothingOfTheWorkbenchsOwnIsCutAt80Columns(t *testing.T) {
	b := open(t, 80, 24)
	b.Press("G").Expect("e evidence  space scroll")
	for _, pane := range []string{"1", "2", "3", "4", "5"} {
		b.Press(pane, "?").ExpectNo("…").Press("ctrl+d", "ctrl+d").ExpectNo("…").Press("esc")
	}
	b.Press("1", "]", "]", "/").Type("zoom").Press("enter").Expect("Fixed? 1/1 /zoom")
}

func TestEvidenceInALinkIsNotFaint(t *testing.T) {
	items := tracker()
	items[3].Body += " See https://example.com/xylograph"
	items[4].Body += " See https://example.com/xylograph"
	t.Parallel()
	env, _ := tuitest.World(t, items...)
	term := tuitest.Open(t, 160, 30, tui.Options{Env: env, Yes: true, Theme: tui.Dark})
	if term.Press("#").Type("5").Press("enter"); !strings.Contains(term.Raw(), "\x1b[4;32mxylograph") {
		t.Errorf("the shared word is not plainly green:\n%q", term.Styled())
	}
}
