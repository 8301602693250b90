package judge

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"dupcanon/triage"
	"dupcanon/triage/retrieve"
)

const (
	localTitle  = "Calendar export shifts recurring meetings by one hour"
	localReport = "After the clocks changed, every recurring meeting in the exported calendar file starts sixty minutes late. " +
		"Single meetings keep their time. The timezone block seems to be missing from the file, so other clients " +
		"assume universal time. Importing it into a fresh profile gives status 4012."
)

var localBystanders = []string{
	"Add a dark theme for the sidebar", "Search ignores accents in contact names", "Attachment preview is blurry on large screens",
	"Keyboard shortcut for archiving a thread", "Spell checker underlines every Danish word", "Printing cuts off the right margin",
	"Signature editor loses bold text", "Notification sound plays twice", "Allow sorting folders by size", "Tray icon vanishes after sleep",
}

// localIndex numbers the items from 1, files them a month apart, and adds bystanders.
func localIndex(items ...triage.Item) *retrieve.Index {
	for _, title := range localBystanders {
		items = append(items, triage.Item{Title: title, Body: "It would help a lot: " + title, Author: title})
	}
	for i := range items {
		items[i].Type, items[i].Number = triage.Issue, i+1
		items[i].CreatedAt = time.Date(2024, time.Month(i), 1, 0, 0, 0, 0, time.UTC)
	}
	return retrieve.NewIndex(items)
}

func localVerdict(ix *retrieve.Index, number, target int) triage.Verdict {
	return Local(ix, number, []triage.Candidate{{Number: target}})[0]
}

func localLikelihood(v triage.Verdict) float64 {
	if v.Relation == triage.Unrelated {
		return 1 - v.Confidence
	}
	return v.Confidence
}

func TestLocalLikelihood(t *testing.T) {
	type band struct{ from, below float64 }
	limits := triage.DefaultThresholds()
	var (
		closes    = band{limits.MinClose, 1}
		links     = band{limits.MinEdge, limits.MinClose}
		likely    = band{0.2, limits.MinEdge}
		queued    = band{localFloor, limits.MinEdge}
		doubted   = band{localFloor, 0.05}
		unrelated = band{0, localFloor}
	)
	by := func(author, title, body string) triage.Item {
		return triage.Item{Author: author, Title: title, Body: body}
	}
	edited := func(from, to string) string { return strings.Replace(localReport, from, to, 1) }
	pull := func(base string, files ...string) triage.Item {
		return triage.Item{Author: "ann", Title: localTitle, Body: localReport, BaseBranch: base, Files: files}
	}
	original := by("ann", localTitle, localReport)
	log := strings.Repeat("loading module from the cache directory\n", 300)
	const form = "**Describe the bug**\nA clear and concise description of what the bug is.\n\n**Additional context**\nAdd any other context about the problem here."
	const failure = "\n\nerror: journal checksum mismatch in segment header"
	const chinese = "夏令时结束以后，导出的日历文件里所有重复会议都晚了一个小时，单次会议的时间是正确的，文件里似乎缺少时区信息。"

	for name, c := range map[string]struct {
		a, b   triage.Item
		want   band
		reason string
	}{
		"filed twice":            {original, original, closes, "word for word"},
		"copied with a remark":   {original, by("bob", localTitle+"!!", localReport+" Same here."), closes, "nearly the same"},
		"copied in Chinese":      {by("ann", "导出日历时间错误", chinese), by("bob", "导出日历时间错误", chinese), closes, "word for word"},
		"copy with another code": {original, by("bob", localTitle, edited("4012", "5077")), links, "details differ"},
		"copy with a new title":  {original, by("bob", strings.Replace(localTitle, "export", "import", 1), localReport), likely, "alike"},
		"short copy":             {by("ann", localTitle, "Since Monday."), by("bob", localTitle, "Since Monday."), likely, "short"},
		"copy with no title":     {by("ann", "Bug", localReport), by("bob", "Bug", localReport), likely, "word for word"},
		"paraphrase": {original, by("bob", "Recurring events are an hour off in the exported calendar",
			"My weekly meetings show up late in other clients since daylight saving ended."), likely, "“Calendar”"},
		"shared error line": {by("ann", "Won't start since the power cut", "The window flashes and closes."+failure),
			by("bob", "Mailbox unreadable", "My laptop battery died while syncing."+failure), likely, "journal checksum mismatch"},
		"two accounts around one log": {by("ann", localTitle, localReport+"\nIt began when I moved house and changed my provider last spring.\n"+log),
			by("bob", localTitle, localReport+"\nOnly shared team rooms suffer, never personal ones, whoever books them.\n"+log), queued, ""},
		"siblings by a word":     {by("ann", localTitle+" on Linux", localReport), by("ann", localTitle+" on macOS", localReport), doubted, "“Linux”"},
		"siblings by a number":   {original, by("ann", localTitle+" (2)", localReport), doubted, "number"},
		"siblings by the body":   {original, by("ann", localTitle, edited("late", "early")), queued, ""},
		"siblings by a sign":     {by("ann", localTitle, localReport+" a < b"), by("ann", localTitle, localReport+" a > b"), queued, ""},
		"siblings past the cut":  {by("ann", localTitle, localReport+log+"one"), by("ann", localTitle, localReport+log+"two"), queued, ""},
		"siblings by an unknown": {original, by("", localTitle, edited("late", "early")), queued, ""},
		"a bot's pattern": {triage.Item{Author: "bot", AuthorIsBot: true, Title: "Bump zlib to 1.3", Body: localReport},
			triage.Item{Author: "bot", AuthorIsBot: true, Title: "Update libpng", Body: localReport}, doubted, "bot"},
		"a revert":                {original, by("bob", `Revert "`+localTitle+`"`, localReport), doubted, "revert"},
		"unfilled forms":          {by("ann", "Crash report", form), by("bob", "Crash report", form), doubted, "too little"},
		"one branch":              {pull("main", "a.go"), pull("main", "a.go", "b.go"), closes, "word for word"},
		"different base branches": {pull("main"), pull("release-2"), doubted, "base branches"},
		"different files":         {pull("main", "a.go"), pull("main", "b.go"), doubted, "different files"},
		"a word in common":        {original, by("bob", "Avatar upload rejects a valid picture file", "Square portraits under a megabyte bounce."), unrelated, ""},
	} {
		t.Run(name, func(t *testing.T) {
			ix := localIndex(c.a, c.b)
			v := localVerdict(ix, 1, 2)
			p := localLikelihood(v)
			if p < c.want.from || p >= c.want.below || (v.Relation == triage.Unrelated) != (c.want == unrelated) {
				t.Errorf("%s with likelihood %.3f, want %v: %s", v.Relation, p, c.want, v.Reason)
			}
			if !strings.Contains(v.Reason, c.reason) || (v.Reason == "") != (c.want == unrelated) {
				t.Errorf("the reason is %q, want one with %q", v.Reason, c.reason)
			}
			if back := localLikelihood(localVerdict(ix, 2, 1)); back != p {
				t.Errorf("the likelihood is %v one way and %v the other", p, back)
			}
		})
	}
}

func TestLocalQueuesACrashThatManyReport(t *testing.T) {
	const crash = "\n\npanic: journal segment has no header\n\tjournal/segment.go:88 +0x1c\n\tjournal/open.go:31 +0x90"
	var items []triage.Item
	for i := range 150 {
		word := fmt.Sprintf("%c%cx", 'b'+i%20, 'b'+i/20)
		it := triage.Item{Author: word, Title: fmt.Sprintf("The %[1]sa %[1]so %[1]su", word), Body: fmt.Sprintf("My %[1]si has %[1]sk.", word)}
		if i < 50 {
			it.Body += crash
		}
		items = append(items, it)
	}
	ix := localIndex(items...)
	for number := 1; number <= len(items); number++ {
		for _, v := range Local(ix, number, ix.Search([]int{number}, retrieve.Query{K: 2})[0]) {
			if crashed := number <= 50; v.Relation.IsDuplicate() != crashed || crashed && !strings.Contains(v.Reason, "journal segment has no header") {
				t.Errorf("%v: %s, %q", v.Pair, v.Relation, v.Reason)
			}
		}
	}
	if got := len(ix.Search([]int{1}, retrieve.Query{K: 60})[0]); got != 49 {
		t.Errorf("found %d of the 49 other reports", got)
	}
}

func TestLocalIgnoresScoresAndRivals(t *testing.T) {
	ix := localIndex(triage.Item{Title: localTitle, Body: localReport}, triage.Item{Title: "Exported calendar has meetings an hour late"})
	candidates := []triage.Candidate{{Number: 5, Score: 99, Cosine: 1}, {Number: 404}, {Number: 2, Score: math.NaN()}}
	want := []triage.Verdict{
		localVerdict(ix, 1, 5),
		{Pair: triage.Pair{Number: 1, Target: 404}, Relation: triage.Unrelated, Confidence: 1},
		localVerdict(ix, 1, 2),
	}
	if got := Local(ix, 1, candidates); !slices.Equal(got, want) || got[0].Relation != triage.Unrelated || got[2].Relation != triage.Equivalent {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestLocalKindMismatch(t *testing.T) {
	for tags, want := range map[[2]string]bool{
		{"[Bug]: ", "[Feature Request] "}: true,
		{"proposal: ", "bug(export): "}:   true,
		{"[Bug] ", "bug: "}:               false,
		{"", "feat: "}:                    false,
		{"debug: ", "feature flags: "}:    false,
	} {
		ix := localIndex(triage.Item{Title: tags[0] + localTitle, Body: localReport}, triage.Item{Title: tags[1] + localTitle, Body: localReport})
		if got := localVerdict(ix, 1, 2).KindMismatch; got != want {
			t.Errorf("%q: mismatch is %v", tags, got)
		}
	}
}

func TestLocalDoubtsFormsSentInUnderTheirOwnTitle(t *testing.T) {
	var items []triage.Item
	for i := range 8 {
		items = append(items, triage.Item{
			Author: fmt.Sprint("reader", i), Title: "handbook: [put a short summary here]",
			Body: fmt.Sprintf("Page: /chapter/%d\n\nReplace this sentence with whatever puzzled or pleased you during the lesson, quoting samples freely.", i%5),
		})
	}
	ix := localIndex(items...)
	for _, target := range []int{2, 6} {
		if v := localVerdict(ix, 1, target); localLikelihood(v) > localDoubted {
			t.Errorf("%v: likelihood %.2f: %s", v.Pair, localLikelihood(v), v.Reason)
		}
	}
}
