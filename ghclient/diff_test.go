package ghclient_test

import (
	"errors"
	"fmt"
	"net/http"
	"testing"

	"dupcanon/ghclient"
	"dupcanon/ghclient/sandbox"
	"dupcanon/triage"
	"dupcanon/triage/intent"
)

func TestDiffFollowsPagesUpToItsLimit(t *testing.T) {
	w := newWorld(t, sandbox.Options{}, triage.Item{Type: triage.PullRequest, Number: 1})
	for changed, want := range map[int]int{0: 0, 101: 101, 300: 300, 301: 300} {
		files := make([]sandbox.File, changed)
		for i := range files {
			files[i].FileChange = intent.FileChange{Path: fmt.Sprint("new", i), OldPath: "old", Status: "renamed", Blob: "b", Patch: "+x"}
		}
		w.Push(1, files...)
		diff, err := w.client.Diff(t.Context(), repo, 1)
		if err != nil || len(diff.Files) != want || diff.Partial != (changed > want) || (want > 0 && diff.Files[want-1] != files[want-1].FileChange) {
			t.Errorf("of %d files: %v, %v", changed, diff, err)
		}
	}
	if _, err := w.client.Diff(t.Context(), repo, 2); !errors.Is(err, ghclient.ErrItemGone) {
		t.Errorf("an unknown number gives %v", err)
	}
}

func TestADeletedOrRefusedDiffIsThatItemsFailure(t *testing.T) {
	for status, want := range map[int]error{http.StatusGone: ghclient.ErrItemGone, http.StatusUnprocessableEntity: ghclient.ErrRefused} {
		client, _ := answering(t, status, nil, `{"message": "No."}`)
		if _, err := client.Diff(t.Context(), repo, 1); !errors.Is(err, want) {
			t.Errorf("%d gives %v", status, err)
		}
	}
}

func TestFileKeepsItsPathWithinTheRepository(t *testing.T) {
	w := newWorld(t, sandbox.Options{}, triage.Item{Type: triage.PullRequest, Number: 1, HeadCommit: "abc"})
	const odd = "docs/50% off? #1.md"
	w.SetDiff(1, sandbox.File{FileChange: intent.FileChange{Path: odd}, Content: "héllo"})
	w.Rename("acme", "gadget") // so the path must survive a redirect too
	for path, want := range map[string]string{odd: "héllo", "missing": "", "../collaborators": ""} {
		if got, err := w.client.File(t.Context(), repo, "abc", path); got != want || err != nil {
			t.Errorf("%s: %q, %v", path, got, err)
		}
	}
}
