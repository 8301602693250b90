package demo

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"
	"unicode"

	"dupcanon/triage"
)

var testNow = time.Date(2030, 6, 1, 12, 0, 0, 0, time.UTC)

func allItems(t *testing.T) []triage.Item {
	t.Helper()
	items, err := Items(testNow)
	if err != nil {
		t.Fatal(err)
	}
	return items
}

func TestItemsAreConsistentAndPlainlyFictional(t *testing.T) {
	items := allItems(t)
	for i, it := range items {
		if it.Number != i+1 || i > 0 && !it.CreatedAt.After(items[i-1].CreatedAt) {
			t.Errorf("#%d is out of order", it.Number)
		}
		if it.UpdatedAt.Before(it.CreatedAt) || it.UpdatedAt.After(testNow) || it.IsOpen() != it.ClosedAt.IsZero() {
			t.Errorf("#%d has impossible dates", it.Number)
		}
		if it.DuplicateOf >= it.Number || (it.DuplicateOf != 0) != (it.StateReason == triage.ReasonDuplicate) {
			t.Errorf("#%d was closed into #%d as %q", it.Number, it.DuplicateOf, it.StateReason)
		}
		if it.Title == "" || it.Body == "" || strings.Contains(it.Body, "{{") || !strings.HasPrefix(it.URL, "https://github.example/fictional/") {
			t.Errorf("#%d is not filled in: %+v", it.Number, it)
		}
		for _, login := range slices.Concat([]string{it.Author}, it.Assignees, Maintainers()) {
			if login != "" && !strings.HasSuffix(login, "-demo") {
				t.Errorf("#%d: %q could be a real person", it.Number, login)
			}
		}
	}
	if !slices.Contains(Maintainers(), Viewer) {
		t.Error("the viewer is no maintainer")
	}
}

func TestItemsAreVaried(t *testing.T) {
	items := allItems(t)
	script := func(table *unicode.RangeTable) func(triage.Item) bool {
		return func(it triage.Item) bool {
			return strings.ContainsFunc(it.Title, func(r rune) bool { return unicode.Is(table, r) })
		}
	}
	for _, c := range []struct {
		what  string
		least int
		is    func(triage.Item) bool
	}{
		{"issues", 115, func(it triage.Item) bool { return it.Type == triage.Issue }},
		{"pull requests", 30, func(it triage.Item) bool { return it.Type == triage.PullRequest }},
		{"reports of the crash", 8, func(it triage.Item) bool { return strings.Contains(it.Body, "pack_table.rs:218") }},
		{"bots' items", 2, func(it triage.Item) bool { return it.AuthorIsBot }},
		{"drafts", 1, func(it triage.Item) bool { return it.Draft }},
		{"merged pull requests", 3, func(it triage.Item) bool { return it.State == triage.StateMerged }},
		{"bodies with angle brackets", 2, func(it triage.Item) bool { return strings.Contains(it.Body, "Vec<String>") }},
		{"titles with emoji", 1, script(unicode.So)},
		{"Japanese titles", 2, script(unicode.Katakana)},
		{"Russian titles", 2, script(unicode.Cyrillic)},
	} {
		n := 0
		for _, it := range items {
			if c.is(it) {
				n++
			}
		}
		if n < c.least {
			t.Errorf("%d %s, want at least %d", n, c.what, c.least)
		}
	}
}

func TestMistakesInTheContentAreNamed(t *testing.T) {
	for fields, want := range map[string]string{
		"age: old":                      `field "age"`,
		"colour: red":                   "no such field",
		"flags: pinned":                 `no flag "pinned"`,
		"age: 1\n\nIt fails.\n--- logs": `no form asks for "logs"`,
		"age: 1\n=== a\nT\nage: 2":      `two items have the key "a"`,
		"into: b":                       `no item has the key "b"`,
		"age: 1\n\nSee {{ref `b`}}.":    `no item has the key "b"`,
	} {
		tracker, err := load(fstest.MapFS{
			"content/templates.tmpl": {},
			"content/a.txt":          {Data: []byte("About.\r\n=== a\r\nTitle\r\n" + fields + "\ntext")},
		})
		if err == nil {
			_, err = tracker.item(tracker.entries[0], testNow)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", fields, err, want)
		}
	}
}
