package text_test

import (
	"flag"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"dupcanon/triage/text"
)

func TestMain(m *testing.M) {
	// A fixed seed, unless -rapid.seed gives another.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func TestExcerpt(t *testing.T) {
	title, body := text.Excerpt(strings.Repeat("题", 400), strings.Repeat("é", 9000))
	if title != strings.Repeat("题", 300) || body != strings.Repeat("é", 7700) {
		t.Errorf("got %d and %d runes, want 300 and 7700", utf8.RuneCountInString(title), utf8.RuneCountInString(body))
	}
	if title, body = text.Excerpt(" a\x00 ", "b\r\nc\xff\r\n"); title != "a\uFFFD" || body != "b\nc\uFFFD" {
		t.Errorf("not normalised: %q, %q", title, body)
	}
}

func TestInert(t *testing.T) {
	for _, c := range []struct{ in, block, line string }{
		{"plain 日本語 👩‍💻", "plain 日本語 👩‍💻", "plain 日本語 👩‍💻"},
		{"\x1b[2J\a\x7f", "␛[2J␇␡", "␛[2J␇␡"},
		{"a\r\nb\tc\rd", "a\nb    c␍d", "a b c␍d"},
		{"\u009b\u202e\u2066\x9b", "����", "����"},
	} {
		if block, line := text.Inert(c.in), text.InertLine(c.in); block != c.block || line != c.line {
			t.Errorf("%q: got %q and %q, want %q and %q", c.in, block, line, c.block, c.line)
		}
	}
}

// anyText is rich in the characters and marks that the package treats specially.
func anyText() *rapid.Generator[string] {
	piece := rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOfN(rapid.Byte(), 0, 3), func(b []byte) string { return string(b) }),
		rapid.SampledFrom([]string{"\n", "\n", "\r\n", "\u202e", "```", "<!--", "-->", "- [ ]", "**", "# ", ":", "=", ">", "a.go:1", "OS", "error", " ", "語", "\u0e31", "1.", "_"}))
	return rapid.Map(rapid.SliceOf(piece), func(pieces []string) string { return strings.Join(pieces, "") })
}

func TestInertLeavesNoControl(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := anyText().Draw(t, "s")
		active := func(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }
		for _, got := range []string{strings.ReplaceAll(text.Inert(s), "\n", ""), text.InertLine(s)} {
			if !utf8.ValidString(got) || strings.ContainsFunc(got, active) {
				t.Fatalf("%q is not inert", got)
			}
		}
	})
}

func TestWords(t *testing.T) {
	for in, want := range map[string][]string{
		"os.ReadFile(max_len) in v1.2.3.": {"os", "ReadFile", "max_len", "in", "v1.2.3"},
		"0xc000123456 +0x2d 0xC0000005":   {"0xC0000005"},
		"导出PDF时乱码，慢":                      {"导出", "PDF", "时乱", "乱码", "慢"},
		"サーバー":                            {"サー", "ーバ", "バー"},
		"저장이 안됨":                          {"저장", "장이", "안됨"},
		"बचत नहीं, Größe":                 {"बचत", "नहीं", "Größe"},
		"บันทึก":                          {"บัน", "นทึ", "ทึก"},
		strings.Repeat("QUJD", 30) + " x": {"x"},
	} {
		if diff := cmp.Diff(want, slices.Collect(text.Words(in))); diff != "" {
			t.Errorf("%q (-want +got):\n%s", in, diff)
		}
	}
}

func TestWordsAreSubstrings(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := anyText().Draw(t, "s")
		for word := range text.Words(s) {
			if word == "" || !strings.Contains(s, word) || slices.Contains(text.Terms(word), "") {
				t.Fatalf("word %q with terms %q", word, text.Terms(word))
			}
		}
	})
}

func TestTerms(t *testing.T) {
	for word, want := range map[string][]string{
		"Crashes":         {"crash"},
		"crashing":        {"crash"},
		"the":             nil,
		"parseHTTPHeader": {"parsehttphead", "pars", "http", "header"},
		"MAX_LEN":         {"maxlen", "max", "len"},
		"maxLen":          {"maxlen", "max", "len"},
		"arm64":           {"arm64", "arm", "64"},
		"3fa9c01d":        {"3fa9c01d"},
		"ＰＤＦ":             {"pdf"},
		"ошибками":        {"ошибк"},
	} {
		if diff := cmp.Diff(want, text.Terms(word)); diff != "" {
			t.Errorf("%q (-want +got):\n%s", word, diff)
		}
	}
}

func TestFailures(t *testing.T) {
	for line, message := range map[string]string{
		"panic: index out of range":           "panic: index out of range",
		"TypeError: x is not a function":      "TypeError: x is not a function",
		"error[E0502]: borrowed twice":        "error[E0502]: borrowed twice",
		"Could not reach the sync daemon":     "Could not reach the sync daemon",
		"open x: no such file or directory":   "open x: no such file or directory",
		"导出失败":                                "导出失败",
		"./main.go:12:5: x declared not used": "x declared not used",
		"\t/src/app/main.go:12 +0x2d":         "",
		"    at render (app.js:10:4)":         "",
		"  0: core::option::unwrap_failed":    "",
		`  File "cli.py", line 3, in main`:    "",
	} {
		if !text.IsFailure(line) || text.Message(line) != message {
			t.Errorf("%q: failure %v with message %q, want %q", line, text.IsFailure(line), text.Message(line), message)
		}
	}
	for _, line := range []string{"", "panic(err)", "There is an error in the manual.", "What failed?", "see http://example.com:8080/x"} {
		if text.IsFailure(line) {
			t.Errorf("%q is no failure", line)
		}
	}
}
