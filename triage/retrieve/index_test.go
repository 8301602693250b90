package retrieve_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"dupcanon/triage"
	"dupcanon/triage/retrieve"
)

const blankForm = "**Describe the bug**\nA clear and concise description of what the bug is.\n\n**To Reproduce**\n1. Go to '...'\n\n- [ ] I searched"

func TestThin(t *testing.T) {
	for report, want := range map[string]bool{
		"Bug": true,
		"It doesn't work\nPlease help, thanks!!!":                   true,
		"不能用\n请帮忙":                                                  true,
		"[Bug]: <title>\n" + blankForm:                              true,
		"Strange startup behaviour\n" + blankForm:                   true,
		"Broken\nhttps://example.com/some/long/path/to/picture.png": true,
		"Help\n## Steps taken so far\n## Observed outcome":          true,
		"Add dark mode":                                         false,
		"Login returns 502":                                     false,
		"导出PDF时中文乱码":                                            false,
		"Bug\nSaving an empty note deletes it":                  false,
		"Saving an empty note deletes its folder\n" + blankForm: false,
	} {
		if got := retrieve.NewIndex(issues(report)).Thin(1); got != want {
			t.Errorf("%q: thin is %v", report, got)
		}
	}
}

func TestCleanStripsBeforeItCuts(t *testing.T) {
	items := issues("Title\n<!--" + strings.Repeat("x", 9000) + "-->\nIt hangs. " + strings.Repeat("y", 9000))
	if _, body := retrieve.NewIndex(items).Clean(1); !strings.HasPrefix(body, "It hangs.") || len(body) != 7700 {
		t.Errorf("got %d bytes: %.20q", len(body), body)
	}
	items[0].Type = "a type that keeps its boilerplate"
	if _, body := retrieve.NewIndex(items).Clean(1); !strings.HasPrefix(body, "<!--") {
		t.Errorf("got %.20q", body)
	}
}

func TestFormDoesNotMakeItemsAlike(t *testing.T) {
	const form = "\n### Which steps lead there?\n%\n### What should the editor have done?\nOur volunteers answer within a fortnight at best."
	var texts []string
	for _, s := range []string{"sidebar flickers badly under load", "printing drops every footnote silently", "spellcheck ignores Danish words entirely", "cursor jumps after pasting tables"} {
		texts = append(texts, s+strings.Replace(form, "%", s, 1))
	}
	if found := retrieve.NewIndex(issues(texts...)).Search([]int{1}, retrieve.Query{K: 8})[0]; len(found) > 0 {
		t.Errorf("found %v", found)
	}
}

func TestEvidence(t *testing.T) {
	ix := retrieve.NewIndex(issues("editor one", "editor two", "editor three", "editor four", "vault five"))
	// Neither is in the index.
	a := &triage.Item{Title: "Vault editor crashes on Linux", Body: "\t/home/a/seal.go:41 +0x1d\n10:02 panic: seal is nil at 0xc0001\nerror: only in this one\n" + blankForm}
	b := &triage.Item{Title: "Crash in the vault editor on macOS", Body: "11:40 panic: seal is nil at 0xc0002\n/Users/b/seal.go:41 +0x2f\n" + blankForm}
	want := retrieve.Evidence{
		Lines:      []string{"10:02 panic: seal is nil at 0xc0001", "11:40 panic: seal is nil at 0xc0002", "/home/a/seal.go:41 +0x1d", "/Users/b/seal.go:41 +0x2f"},
		Terms:      []string{"crashes", "Crash", "seal", "go", "panic", "nil", "Vault", "vault"},
		TitleOnlyA: []string{"Linux"},
		TitleOnlyB: []string{"macOS"},
	}
	if diff := cmp.Diff(want, ix.Evidence(ix.Read(a), ix.Read(b))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}

	terms := ix.Evidence(retrieve.Reading{Title: "ファイル名が文字化けする"}, retrieve.Reading{Title: "文字化け：ファイル名"}).Terms
	if diff := cmp.Diff([]string{"ファイル名", "文字化け"}, terms); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestEvidenceGivesTheRarestErrorFirst(t *testing.T) {
	const common, rare = "Failed: exit status 1", "error: seal is nil"
	ix := retrieve.NewIndex(issues("a\n"+common+"\n"+rare, "b\n"+common+"\n"+rare, "c\n"+common))
	if diff := cmp.Diff([]string{rare, common}, ix.Evidence(ix.Read(ix.Item(1)), ix.Read(ix.Item(2))).Lines); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
