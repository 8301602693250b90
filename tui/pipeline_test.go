package tui_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"dupcanon/ghclient"
	"dupcanon/ghclient/sandbox"
	"dupcanon/llm"
	"dupcanon/llm/llmtest"
	"dupcanon/pipeline/analyze"
	"dupcanon/triage"
	"dupcanon/triage/judge"
	"dupcanon/tui"
	"dupcanon/tui/internal/tuitest"
)

func TestNewRepositoryIsOfferedNotFetched(t *testing.T) {
	t.Parallel()
	env, github := tuitest.World(t, tracker()...)
	github.Intercept(func(op sandbox.Operation) sandbox.Reaction {
		t.Errorf("asked GitHub unbidden: %+v", op)
		return sandbox.Reaction{}
	})
	term := tuitest.Open(t, 80, 24, tui.Options{Env: env})
	for _, pane := range []string{"2", "4", "1"} {
		term.Press(pane, "a", "j").Expect("is new here", "Press R", "R run the pipeline")
	}
	term.Press("z").Expect("Nothing of this repository is stored yet")
	github.Intercept(nil)
	term.Press("R").Expect("4 left")
	term.Press("5").Expect("✓ issues · 17 added", "stage finished", "off: there is no embedding model")
	term.Press("l").Expect("Log, latest first", "canonicalize")
}

func TestFailedStageShowsItsCauseAndReviewGoesOn(t *testing.T) {
	b := open(t, 100, 30)
	b.github.Intercept(func(sandbox.Operation) sandbox.Reaction { return sandbox.Reaction{Fault: sandbox.BadCredentials} })
	b.Press("R").Expect("Failed (5 for more)")
	b.Press("a").Expect("Accepted")
	b.Press("5").Expect("Stopped", "gh auth login")
	b.github.Intercept(nil)
	b.Press("r").ExpectNo("Stopped").Press("r").Expect("Nothing has failed")
}

func TestReviewWhileAStageRunsAndCancelIt(t *testing.T) {
	b := open(t, 100, 30)
	release := make(chan struct{})
	defer close(release)
	b.github.Intercept(func(sandbox.Operation) sandbox.Reaction {
		<-release
		return sandbox.Reaction{}
	})
	b.Hurried = true
	b.Press("R", "a").Expect("Accepted").Press("R").Expect("Still running the pipeline")
	b.Hurried = false
	b.Type("5c").ExpectNo("Running the pipeline", "Stopped")
}

func TestPaidWorkWaitsForConsent(t *testing.T) {
	t.Parallel()
	env, _ := tuitest.World(t, tracker()[:9]...)
	var mending atomic.Bool
	model := llmtest.New(t, llmtest.Options{
		Generate: allEquivalent,
		Fault: func(call llmtest.Call) llmtest.Fault {
			if !mending.Load() && strings.Contains(call.Prompt, "poster") {
				return llmtest.Blocked
			}
			return ""
		},
	})
	var err error
	if env.Generator, err = llm.NewGenerator(t.Context(), model.Config(llm.OpenAI)); err != nil {
		t.Fatal(err)
	}
	term := tuitest.Open(t, 120, 40, tui.Options{Env: env})
	term.Press("R").Expect("local judge", "5 shows what that would cost")
	term.Press("5").Expect("Paid work", "tokens", "Y starts it")
	for range 6 {
		term.Press("enter", "j") // each stage by itself
	}
	if calls := model.Counts().GenerateCalls; calls > 0 {
		t.Fatalf("made %d calls unasked", calls)
	}
	term.Press("R", "Y").Expect("partial", "blocked", "calls", "tokens").ExpectNo("Paid work")

	mending.Store(true)
	term.Press("r").Expect("Paid work").Press("Y").ExpectNo("! issues")
	term.Press("1").Expect("The model says so")
}

func allEquivalent(_, prompt string) string {
	var q judge.Question
	_ = json.Unmarshal([]byte(prompt), &q)
	var verdicts []string
	for _, c := range q.Candidates {
		verdicts = append(verdicts, fmt.Sprintf(`"%d":{"reason":"the model says so","kind":"bug","relation":"equivalent","confidence":0.97}`, c.Number))
	}
	return `{"item_kind":"bug","verdicts":{` + strings.Join(verdicts, ",") + `}}`
}

func TestMaintainerListIsOffered(t *testing.T) {
	t.Parallel()
	items := tracker()
	items[6].Association, items[0].Assignees = "MEMBER", []string{"zed"}
	env, _ := tuitest.World(t)
	github := sandbox.New(sandbox.Options{Repo: env.Repo, Permission: ghclient.PermissionTriage})
	github.Add(items...)
	env.Connect = func(string) (*ghclient.Client, error) { return github.Client() }

	term := tuitest.Open(t, 80, 24, tui.Options{Env: env, Yes: true})
	term.Expect("The maintainers are unknown, so nothing can close")
	term.Press("M").Expect("> ann zed").Type(" no!").Press("enter").Expect("no!", "Logins")
	term.Press("backspace", "enter").Expect("Remembered 3 maintainers")
	term.Expect("Proposed: close #2").ExpectNo("maintainers are unknown")
}

func TestAnotherProcessesResultsAppear(t *testing.T) {
	items := tracker()
	b := open(t, 100, 30, items[3:]...)
	b.Expect("2 left", "#5 · duplicate?")
	repo, err := b.env.Stored(t.Context())
	b.check(err)
	_, err = repo.Items.Save(t.Context(), items[:3], b.env.Now())
	b.check(err)
	_, err = analyze.All(t.Context(), b.env, []triage.Scope{issues.Scope}, analyze.Options{}, nil)
	b.check(err)
	b.WaitFor("4 left").Expect("#5 · duplicate?")
}

func TestPullRequestsShowTheirSharedFiles(t *testing.T) {
	t.Parallel()
	items := tracker()[17:]
	items[0].Files, items[1].Files = []string{"registry.go", "registry_test.go"}, []string{"registry.go", "NEWS"}
	env, _ := tuitest.World(t)
	repo, err := env.Store.AddRepo(t.Context(), env.Repo, env.Now())
	if err == nil {
		_, err = repo.Items.Save(t.Context(), items, env.Now())
	}
	if err != nil {
		t.Fatal(err)
	}
	// With no issues, it turns to the pull requests by itself.
	tuitest.Open(t, 100, 30, tui.Options{Env: env, NoSync: true}).Expect("pull requests", "Both change 1 of 3 files: registry.go.")
}

func TestALongMaintainerListIsShownWhole(t *testing.T) {
	b := open(t, 80, 24)
	var logins []string
	for i := range 60 {
		logins = append(logins, fmt.Sprintf("person-%02d", i))
	}
	b.Press("M", "ctrl+u").Paste(strings.Join(logins, " ")).Expect("person-00", "person-59")
}

func TestTheLogIsThisRepositorys(t *testing.T) {
	b := open(t, 100, 30)
	b.env.Log.Info("elsewhere", "repo", "acme/anvils")
	b.env.Log.Info("at home", "repo", b.env.Repo.String())
	b.Press("5").Expect("at home").ExpectNo("elsewhere")
}
