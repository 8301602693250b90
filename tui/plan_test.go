package tui_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"dupcanon/ghclient/sandbox"
	"dupcanon/pipeline/ingest"
	"dupcanon/triage"
)

func (b bench) expectOpen(number int, want bool) {
	b.t.Helper()
	if it, _ := b.github.Item(number); it.IsOpen() != want {
		b.t.Fatalf("#%d is %s on GitHub:\n%s", number, it.State, b.Screen())
	}
}

func TestReviewSignAndApply(t *testing.T) {
	b := open(t, 80, 24)
	b.Press("4", "s").Expect("unreviewed ones need the precision gate").ExpectNo("Sign the plan")
	b.Press("a").Expect("No signed plan is waiting")
	b.Press("1", "a", "4", "g").Expect("To close, accepted (1)", "To close, unreviewed (1)", "Closing as duplicate of #1. If this is incorrect, please contact us.")

	b.Press("s").Expect("you approve closing 1 issue", "#2 → #1").ExpectNo("#3 → #1")
	b.Press("y", "enter").Expect(`Type "sign 1" to go on`).Press("ctrl+u").Type("sign 1").Press("enter").Expect("Signed by ann")

	b.Press("a").Expect("This comments on and closes 1 issue").Press("enter", "a", "enter", "esc")
	if writes := b.github.Writes(); len(writes) > 0 {
		t.Fatalf("wrote without the typed confirmation: %+v", writes)
	}
	b.Press("a").Type("close 1").Press("enter").Expect("Applied (1)", "→ #1 closed", "was applied just now")
	b.expectOpen(2, false)
	b.expectOpen(3, true)

	b.Press("u").Type("reopen 1").Press("enter").Expect("Reopened (1)")
	b.expectOpen(2, true)
}

func TestChangesSinceTheSignatureAreShownAndNotApplied(t *testing.T) {
	b := open(t, 100, 30)
	b.Press("a", "a", "4", "s").Type("sign 2").Press("enter")
	b.Press("z", "1")
	b.goTo(5)
	b.Press("a", "4", "g").Expect("2 closes changed since", "Changed since the signature (2)", "→ #1 dropped", "→ #4 new")
	b.Press("a").Type("close 2").Press("enter").Expect("→ #1 closed", "skipped:")
	b.expectOpen(2, false)
	b.expectOpen(3, true)
	b.expectOpen(5, true)
}

func TestSkipsAreGroupedByReason(t *testing.T) {
	b := open(t, 100, 30)
	b.Press("G", "a").Expect("Accepted, but #7 will not be closed")
	b.Press("4", "G").Expect("Stays open: a maintainer wrote it (1)", "make it the canonical, or close it by hand")
	b.Press("enter").Expect("#7 · duplicate", "Accepted by ann")
}

func TestAlteredApprovalBlocksTheApply(t *testing.T) {
	b := open(t, 100, 30)
	b.Press("a", "4", "s").Type("sign 1").Press("enter")
	files, err := filepath.Glob(filepath.Join(b.env.DataDir, "*", "*.json"))
	if b.check(err); len(files) != 1 {
		t.Fatalf("found the approval files %v", files)
	}
	text, err := os.ReadFile(files[0])
	b.check(err)
	b.check(os.WriteFile(files[0], []byte(strings.Replace(string(text), `"ann"`, `"bea"`, 1)), 0o600))
	b.Press("a").Expect("Nothing was written").Type("close 1").Press("enter")
	b.expectOpen(2, true)
}

func TestApplyShowsEachRowAsItIsDone(t *testing.T) {
	b := open(t, 100, 30)
	b.Press("a", "a", "4", "s").Type("sign 2").Press("enter")
	release := make(chan struct{})
	b.github.Intercept(func(op sandbox.Operation) sandbox.Reaction {
		if op.Number == 3 && op.Write {
			<-release
		}
		return sandbox.Reaction{}
	})
	b.Hurried = true
	b.Press("a").Type("close 2").Press("enter").WaitFor("Applied 1 of 2").Expect("→ #1 closed")
	b.Press("q").Expect("Still writing to GitHub")
	close(release)
	b.WaitFor("Done: 2 applied closes")
}

func TestAftermath(t *testing.T) {
	for name, sync := range map[string]func(bench){
		"of its own sync": func(b bench) { b.Press("R") },
		"of another process's sync": func(b bench) {
			_, err := ingest.Sync(b.t.Context(), b.env, ingest.SyncOptions{Types: triage.GitHubTypes()})
			b.check(err)
			b.WaitFor("second look")
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := open(t, 120, 30)
			b.Press("a", "a", "a", "4", "s").Type("sign 3").Press("enter", "a").Type("close 3").Press("enter", "1")
			b.github.Reopen(2)
			b.github.Comment(3, "di", "Mine is different.")
			b.github.Close(4, triage.ReasonNotPlanned)
			sync(b)
			b.Expect("2 closes may need a second look").ExpectNo("rejected")
			b.Press("4", "g").Expect("Closed, and worth a second look (3)", "reopened", "not planned")
		})
	}
}
