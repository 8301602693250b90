package chunk

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"dupcanon/triage"
)

func split(t interface{ Fatal(...any) }, document string, format Format) []Chunk {
	chunks, err := Split(document, format)
	if err != nil {
		t.Fatal(err)
	}
	return chunks
}

func TestSplit(t *testing.T) {
	for _, c := range []struct {
		name, document string
		format         Format
		want           string // each chunk's lines and heading
	}{
		{"paragraphs", "# A\n\nOne is here.\n\nTwo is here.\n## B\nThree is here.", Markdown, "1-3 A|5-5 A|6-7 B"},
		{"headings in a row", "# A\n## B\n\nText is here.\n\n## Empty\n\n## C\nMore is here.", Markdown, "1-4 B|6-6 Empty|8-9 C"},
		{"underlined heading", "Title\n=====\nText is here.", PlainText, "1-3 Title"},
		{"fence", "```sh\n\n# no heading\n\necho\n\n```\n\nAfter it.", Markdown, "1-7 |9-9 "},
		{"fence in a fence", "````\n```\n\n# x\n```\n````\n\nAfter it.", Markdown, "1-6 |8-8 "},
		{"open fence", "```\na\n\n# b\n", Markdown, "1-4 "},
		{"indented code", "Before it.\n\n    a\n\n    b\n\nAfter it.", Markdown, "1-1 |3-5 |7-7 "},
		{"indented prose", "    First one.\n\n    Second one.\n\nHead\n----\nThird one.", PlainText, "1-1 |3-3 |5-7 Head"},
		{"code in a list", "1. Run\n\n   ```\n   a\n\n   b\n   ```\n2. Stop\n\nAfter it.", Markdown, "1-8 |10-10 "},
		{"introduction", "You would then run this:\n\n```\nmake\n```\n\nAfter it.", Markdown, "1-5 |7-7 "},
		{"particulars", "## x\n\n* Default: 1\n* Type: Number\n\nWhat it does.\n\nA remark.", Markdown, "1-6 x|8-8 x"},
		{"front matter", "---\ntitle: x\n\n# comment\n---\nText is here.", Markdown, "1-5 |6-6 "},
		{"rule at the top", "---\n\n# A\n\nText is here.\n\n---", Markdown, "1-1 |3-5 A|7-7 A"},
		{"long table", "| a | b |\n|---|---|\n" + strings.Repeat("| some cell. | another. |\n", 500), Markdown, "1-502 "},
		{"long paragraph", strings.Repeat(strings.Repeat("word ", 19)+"stop.\n", 30), PlainText, "1-20 |21-30 "},
		{"long list", strings.Repeat("- "+strings.Repeat("word ", 19)+"end\n", 30), Markdown, "1-20 |21-30 "},
		{"nothing", " \n\n", Markdown, ""},
	} {
		for _, ending := range []string{"\n", "\r\n", " \r"} {
			var got []string
			for _, chunk := range split(t, strings.ReplaceAll(c.document, "\n", ending), c.format) {
				got = append(got, fmt.Sprintf("%d-%d %s", chunk.StartLine, chunk.EndLine, chunk.Heading))
			}
			if strings.Join(got, "|") != c.want {
				t.Errorf("%s, ending lines in %q: got %q, want %q", c.name, ending, strings.Join(got, "|"), c.want)
			}
		}
	}
}

func TestNoLineIsLost(t *testing.T) {
	line := rapid.SampledFrom([]string{
		"", "", "", "# one", "### three", "#", "===", "---", "+++", "key: value", "Some words.", "Label:", "short", "```", "~~~go", "    code", "\ttab",
		"- item", "  1. inner", "-", "> quote", "> ```", "| a | b |", "|---|---|", "<div>", "<!--", "-->", "[ref]: /url", "日本語の文。",
	})
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(line, 0, 30).Draw(t, "lines")
		format := rapid.SampledFrom([]Format{Markdown, PlainText}).Draw(t, "format")
		next := 0
		for _, c := range split(t, strings.Join(lines, "\n"), format) {
			if c.StartLine <= next || strings.Join(lines[next:c.StartLine-1], "") != "" {
				t.Fatalf("a chunk starts at line %d, and the last ended at %d", c.StartLine, next)
			}
			kept := strings.Split(c.Lead+"\n"+c.Text, "\n")
			for _, l := range lines[c.StartLine-1 : c.EndLine] {
				if l != "" && !slices.Contains(kept, l) {
					t.Fatalf("%q is not in %+v", l, c)
				}
			}
			next = c.EndLine
		}
		if strings.Join(lines[next:], "") != "" {
			t.Fatalf("the lines after %d are in no chunk", next)
		}
	})
}

func TestWhatIsIdentical(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"# A\nThe cache is kept for a week.", "# B\nThe cache is\nkept  for a week.", true},
		{"The café is open all week.", "The cafe\u0301 is open all week.", true},
		{"# timeout\nDefault: 30", "# retries\nDefault: 30", false},
		{"# timeout\nDefault: 30", "### timeout\n\nDefault: 30", true},
		{"```\nif a:\n  b\n  c\n```", "```\nif a:\n  b\nc\n```", false},
		{"The cache is kept for a week.", "The Cache is kept for a week.", false},
	} {
		if same := split(t, c.a, Markdown)[0].Key == split(t, c.b, Markdown)[0].Key; same != c.same {
			t.Errorf("%q and %q: identical is %t", c.a, c.b, same)
		}
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	for _, mark := range []string{">", "- ", "1. "} {
		if _, err := Split("\n"+strings.Repeat(mark, 5000)+"x", Markdown); err == nil || !strings.Contains(err.Error(), "line 2") {
			t.Errorf("%q: the error is %v", mark, err)
		}
	}
	split(t, strings.Repeat("- ", 200), Markdown)
}

func TestNumbersAreForGood(t *testing.T) {
	paragraph := rapid.Map(rapid.IntRange(1, 6), func(n int) string { return fmt.Sprintf("This is the text of paragraph %d.", n) })
	rapid.Check(t, func(t *rapid.T) {
		var collection triage.Collection
		numbers, onDisk := make(map[string]int), make(map[string][]string)
		for range 8 {
			name, paragraphs := rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "file"), rapid.SliceOfN(paragraph, 0, 4).Draw(t, "text")
			if onDisk[name] = paragraphs; len(paragraphs) == 0 {
				collection = Collect(collection, nil, []string{name}, time.Time{})
			} else {
				file := File{triage.Document{Location: name, Path: name}, split(t, strings.Join(paragraphs, "\n\n"), Markdown)}
				collection = Collect(collection, []File{file}, nil, time.Time{})
			}
			all := strings.Join(slices.Concat(onDisk["a"], onDisk["b"], onDisk["c"]), " ")
			for _, it := range collection.Chunks {
				if was := numbers[it.Body]; was != 0 && was != it.Number {
					t.Fatalf("#%d has become #%d", was, it.Number)
				}
				numbers[it.Body] = it.Number
				if places := strings.Count(all, it.Body); places != len(it.Passage.Origins) || it.IsOpen() != (places > 0) {
					t.Fatalf("#%d is in %d places, but is %s with %d origins", it.Number, places, it.State, len(it.Passage.Origins))
				}
			}
		}
	})
}

func TestUnwrap(t *testing.T) {
	const kept = "\n\n```\na\nb\n```\n\n    c\n    d\n\n| e |\n| f |"
	if got, want := unwrap("One\ntwo.\n* item\n  goes on\n* next"+kept), "One two.\n* item goes on\n* next"+kept; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
