package contrast

import (
	"fmt"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestDisagreements(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want Kind
	}{
		{"The limit is 100 requests per minute.", "The limit is 500 requests per minute.", Number},
		{"The limit is 100 requests per minute.", "The limit is 100 requests per month.", Number},
		{"Requires Node v18.2 or later.", "Requires Node v20.1 or later.", Number},
		{"Requires go1.21 to build.", "Requires go1.22 to build.", Number},
		{"It retries three times.", "It retries 5 times.", Number},
		{"The timeout is 30 seconds.", "The timeout is 30 minutes.", Number},
		{"The timeout is 30s by design.", "The timeout is 30ms by design.", Number},
		{"The offset is 1 at first.", "The offset is -1 at first.", Number},
		{"The limit is\n100. Ask for more.", "The limit is\n500. Ask for more.", Number},
		{"It needs [18](/download) or later.", "It needs [20](/download) or later.", Number},
		{"Write `<pool size=4>` there.", "Write `<pool size=8>` there.", Number},
		{"上限は毎分100回です。", "上限は毎分500回です。", Number},
		{"The client supports proxies.", "The client does not support proxies.", Negation},
		{"You can share a vault.", "You can’t share a vault.", Negation},
		{"You can share a vault.", "You cannot share a vault.", Negation},
		{"Tokens always expire.", "Tokens never expire.", Negation},
		{"Caching is enabled on start.", "Caching is disabled on start.", Negation},
		{"Proxies are supported here.", "Proxies are unsupported here.", Negation},
		{"* Default: false\n* Type: Boolean", "* Default: true\n* Type: Boolean", Default},
		{"* Default: \"flat\"\n* Type: \"flat\" or \"nested\"", "* Default: \"nested\"\n* Type: \"flat\" or \"nested\"", Default},
		{"* Default:\n* Type: String", "* Default: \"x\"\n* Type: String", Default},
		{"The log level defaults to warn.", "The log level defaults to debug.", Default},

		{"The limit is 1,000 requests.", "The limit is 1000 requests.", ""},
		{"It retries three times.", "It retries 3 times.", ""},
		{"It doesn't retry on failure.", "It does not retry on failure.", ""},
		{"Caching is not enabled here.", "Caching is disabled here.", ""},
		{"The free plan has 100 requests.", "The team plan has 500 requests.", ""},
		{"Run `tool install` now.", "Run `tool uninstall` now.", ""},
		{"Pass `--save` to it.", "Pass `--no-save` to it.", ""},
		{"* Default: 1\n* Type: Number", "* Default: 1\n* Type: Number or null", ""},
		{"", "Not 1.", ""},
		{"| left | v1.2 | MIT |", "| right | v3.4 | MIT |", ""},
		{"1. Fork it\n2. Push it", "1. Fork it\n1. Push it", ""},
		{"Fixed in [1234567](/commit/1234567ab).", "Fixed in [7654321](/commit/7654321cd).", ""},
		{"<!-- since: v1.2 -->\nOpens it.", "<!-- since: v3.4 -->\nOpens it.", ""},
		{"<!-- spelling enabled -->", "<!-- spelling disabled -->", ""},
		{`<a id="part-1"></a>`, `<a id="part-2"></a>`, ""},
	} {
		for _, pair := range [][2]string{{c.a, c.b}, {c.b, c.a}} {
			var got Kind
			if found := Compare(pair[0], pair[1]).Disagreements(); len(found) > 0 {
				got = found[0].Kind
			}
			if got != c.want {
				t.Errorf("%q against %q: got %q, want %q", pair[0], pair[1], got, c.want)
			}
		}
	}
}

func TestMarks(t *testing.T) {
	a, b := "Keeps 1,500 files,\nand **won't** ask.", "Keeps 20 files, and will ask."
	marksA, marksB := Compare(a, b).Marks()
	var got []string
	for _, m := range marksA {
		got = append(got, a[m.Start:m.End])
	}
	for _, m := range marksB {
		got = append(got, b[m.Start:m.End])
	}
	if want := "[1,500 won't 20]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestAnyTextsCompare(t *testing.T) {
	text := rapid.StringMatching("((Default:|not|can't|cannot|is|to|1|2,000|-3|on|off|word|日本語|é|0xfeed|`|```|\\*|\\.)[ \n]{0,2}){0,14}")
	rapid.Check(t, func(t *rapid.T) {
		a, b := text.Draw(t, "a"), text.Draw(t, "b")
		c := Compare(a, b)
		c.Disagreements()
		marks, _ := c.Marks()
		for _, m := range marks {
			if m.Start >= m.End || !utf8.ValidString(a[m.Start:m.End]) {
				t.Fatalf("the mark %v cuts %q badly", m, a)
			}
		}
		if same := Compare(a, a); len(same.Disagreements()) > 0 || same.ValuesDiffer() {
			t.Fatalf("%q disagrees with itself", a)
		}
	})
}

func TestDetail(t *testing.T) {
	const plain = "It crashes when I save."
	if traced := plain + "\n\npanic: assignment to entry in nil map"; Detail(traced, plain) == "" || Detail(plain, traced) != "" {
		t.Error("error output is detail, and only on the side that has it")
	}
	if Detail("Saving a drawing brings the editor down.", plain) != "" {
		t.Error("other words are no detail")
	}
}
