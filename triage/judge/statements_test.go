package judge

import (
	"fmt"
	"testing"

	"dupcanon/triage"
	"dupcanon/triage/retrieve"
)

// relationOf judges two texts, each a title and a body, among a few strangers.
func relationOf(t triage.ItemType, a, b [2]string) triage.Relation {
	var items []triage.Item
	for i, text := range [][2]string{a, b, {"Themes", "Colours follow the terminal."}, {"Licence", "Everything here is free software."}} {
		items = append(items, triage.Item{Type: t, Number: i + 1, Title: text[0], Body: text[1], State: triage.StateOpen, Author: string(rune('a' + i))})
	}
	return Local(retrieve.NewIndex(items), 1, []triage.Candidate{{Number: 2}})[0].Relation
}

func TestStatements(t *testing.T) {
	const option = "\n* Type: Number\n\nHow long to wait for the server before giving up."
	for _, c := range []struct {
		a, b [2]string
		want triage.Relation
	}{
		{[2]string{"Limits", "The API rate limit is 100 requests per minute."}, [2]string{"Frequently asked", "The API rate limit is 500 requests per minute."}, triage.Contradictory},
		{[2]string{"Sessions", "Tokens expire after 24 hours."}, [2]string{"Security notes", "Tokens expire after 12 hours."}, triage.Contradictory},
		{[2]string{"Network", "The port is 8080."}, [2]string{"Network", "The port is 9090."}, triage.Contradictory},
		{[2]string{"Network", "The default port is 8080."}, [2]string{"Getting started", "The default port is 9090."}, triage.Contradictory},
		{[2]string{"timeout", "* Default: 30" + option}, [2]string{"timeout", "* Default: 60" + option}, triage.Contradictory},
		{[2]string{"timeout", "* Default: 30" + option}, [2]string{"timeout", "* Default: twice the round trip measured at login, on most systems" + option}, triage.Contradictory},
		{[2]string{"2.1 Setup", "The server needs Java 17 or later."}, [2]string{"4.3 Upgrades", "The server needs Java 21 or later."}, triage.Contradictory},
		{[2]string{"Release 1.2", "The server needs Java 17 or later."}, [2]string{"Release 2.0", "The server needs Java 21 or later."}, triage.Complementary},
		{[2]string{"Fixed", "See [change #12](https://example.com/acme/widgets/pull/12)."}, [2]string{"Fixed", "See [change #19](https://example.com/acme/widgets/pull/19)."}, triage.Complementary},
		{[2]string{"read-timeout", "* Default: 30" + option}, [2]string{"write-timeout", "* Default: 60" + option}, triage.Complementary},
		{[2]string{"Plans", "The free plan allows 100 requests per minute."}, [2]string{"Plans", "The team plan allows 500 requests per minute."}, triage.Complementary},
		{[2]string{"Usage", "```\ntool package publish NAME\n```"}, [2]string{"Usage", "```\ntool package unpublish NAME\n```"}, triage.Complementary},
		{[2]string{"Cache", "The cache is **cleared** on every upgrade."}, [2]string{"Upgrades", "The cache is cleared on every upgrade!"}, triage.Equivalent},
		{[2]string{"Hooks", "Webhooks are retried with growing delays."}, [2]string{"Hooks", "Webhooks are retried with growing delays. Failures are emailed."}, triage.Subset},
		{[2]string{"Front matter", "---\ntitle: ls\nsection: 1\n---"}, [2]string{"Front matter", "---\ntitle: ls\nsection: 5\n---"}, triage.Unrelated},
	} {
		if got, back := relationOf(triage.Chunk, c.a, c.b), relationOf(triage.Chunk, c.b, c.a); got != c.want || back != c.want.Reversed() {
			t.Errorf("%q and %q are %s, and %s the other way; want %s", c.a, c.b, got, back, c.want)
		}
	}
}

func TestWhatOnlyLooksLikeAContradiction(t *testing.T) {
	const (
		size, sizeToo = "The buffer holds at most 64 entries before it is flushed.", "The buffer holds at most 16 entries before it is flushed."
		sample        = "\n````\nclient.connect(host, port, retries=%d)\nclient.send(message)\nclient.close()\n````"
	)
	for name, c := range map[string]struct {
		a, b    [2]string
		flagged bool
	}{
		"two functions":           {[2]string{"`reader.open()`", size}, [2]string{"`writer.open()`", sizeToo}, false},
		"one option, spelt twice": {[2]string{"`--buffer`", size}, [2]string{"`buffer`", sizeToo}, true},
		"an option and a guide":   {[2]string{"`--buffer`", size}, [2]string{"Tuning", sizeToo}, true},
		"two examples":            {[2]string{"Use", "Patiently:" + fmt.Sprintf(sample, 9)}, [2]string{"Use", "Hastily:" + fmt.Sprintf(sample, 1)}, false},
		"one example, edited":     {[2]string{"Use", "Connect:" + fmt.Sprintf(sample, 9)}, [2]string{"Use", "Connect:" + fmt.Sprintf(sample, 1)}, true},
		"captions":                {[2]string{"Use", "Step 1:\n\nRestart the server and watch its log."}, [2]string{"Use", "Step 4:\n\nRestart the server and watch its log."}, false},
		"denied twice": {
			[2]string{"Checks", "Passes if the named folder holds the given file, and fails the build if it does not."},
			[2]string{"Checks", "Passes if the named folder does not hold the given file, and fails the build if it does."}, false,
		},
	} {
		if got := relationOf(triage.Chunk, c.a, c.b); (got == triage.Contradictory) != c.flagged || got == triage.Equivalent {
			t.Errorf("%s: they are %s", name, got)
		}
	}
}

func TestReportsContradictOnlyInWhatTheyAsk(t *testing.T) {
	const story = " Large repositories on slow links run into this every night, and the retry starts from the very beginning again."
	for _, c := range []struct {
		a, b [2]string
		want triage.Relation
	}{
		{[2]string{"Upload timeout should be 30 seconds", story}, [2]string{"Upload timeout should be 90 seconds", story}, triage.Contradictory},
		{[2]string{"Failed uploads should resume automatically", story}, [2]string{"Failed uploads should not resume automatically", story}, triage.Contradictory},
		{[2]string{"Upload timeout", "The upload limit must be 10 files per batch." + story}, [2]string{"Upload timeout", "The upload limit must be 50 files per batch." + story}, triage.Contradictory},
		{[2]string{"Upload crashes in release 2.1.3", story}, [2]string{"Upload crashes in release 2.1.4", story}, triage.Equivalent},
		{[2]string{"Upload crashes", "Seen with release 2.1 on my laptop." + story}, [2]string{"Upload crashes", "Seen with release 2.2 on my laptop." + story}, triage.Equivalent},
		{[2]string{"Upload crashes", story + "\n```\nupload.go:12: limit must be 10 at 0xc000012\n```"}, [2]string{"Upload crashes", story + "\n```\nupload.go:14: limit must be 20 at 0xc000099\n```"}, triage.Equivalent},
	} {
		if got := relationOf(triage.Issue, c.a, c.b); got != c.want {
			t.Errorf("%q and %q are %s, want %s", c.a, c.b, got, c.want)
		}
	}
}
