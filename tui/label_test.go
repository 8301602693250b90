package tui_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"testing"

	"dupcanon/db"
	"dupcanon/pipeline/closing"
	"dupcanon/pipeline/ingest"
	"dupcanon/pipeline/measure"
	"dupcanon/pipeline/review"
	"dupcanon/triage"
	"dupcanon/tui"
	"dupcanon/tui/internal/tuitest"
)

// labelling is another process's, as a user.
func (b bench) labelling(user string) (*measure.Labelling, measure.Round) {
	b.t.Helper()
	env := *b.env
	env.User = user
	session, err := review.Open(b.t.Context(), &env, issues)
	b.check(err)
	l, err := measure.NewLabelling(b.t.Context(), &env, session)
	b.check(err)
	round, _, err := l.Start(b.t.Context(), measure.StartOptions{})
	b.check(err)
	return l, round
}

func TestLabellingIsBlindAndSavesEachAnswer(t *testing.T) {
	b := open(t, 80, 24)
	b.Press("B").Expect("The gate is not met", "too few closes for the gate: 2", "enter draw a sample")
	b.Press("s").Expect("A second opinion is on a finished sample")
	b.Press("enter").Expect("Blind labelling", "1 of ", "Would close", "Would stay open", "accept can still be signed")
	_, round := b.labelling(tuitest.Reviewer)
	first := round.Pending[0]
	b.Expect(b.stored().Facts.Item(first.Number).Title[:20]).ExpectNo("#", "%", "Proposed", "decided", "gate not met", "comment")

	b.Press("c").Type("another cause").Press("enter").Expect("Note another cause")
	b.Press("n").Expect("2 of ", "Saved: not a duplicate").ExpectNo("another cause", "#")
	if _, round = b.labelling(tuitest.Reviewer); round.Mine[first].Note != "another cause" || !b.stored().Clusters.Rulings.Rejected(first) {
		t.Errorf("stored %+v", round.Mine)
	}
	b.Press("z").Expect("1 of ", "Undid: not a duplicate", "Note another cause")
	b.Press("z").Expect("no answer to undo")
	b.Paste("aaaa").Expect("1 of ")
	b.expectDecisions()

	b.Press("u", "?").Expect("unsure; it counts as wrong")
	b.Press("a", "esc", "q").Expect("1 of its", "enter resume labelling").ExpectNo("interval")
	b.expectDecisions()
	b.Press("q").Expect("Queue 1/4")
	b.Press("B", "enter").Expect("2 of ")
}

func TestAFinishedSampleEndsInItsEvaluation(t *testing.T) {
	b := open(t, 120, 40)
	b.Press("B", "enter")
	_, round := b.labelling(tuitest.Reviewer)
	for i, p := range round.Pending {
		if i == len(round.Pending)-1 {
			b.Expect("This is the last pair")
		}
		if p == (triage.Pair{Number: 2, Target: 1}) {
			b.Press("a")
		} else {
			b.Press("n")
		}
	}
	b.Expect("The sample is finished.", "Precision 50.0%: 1 of 2 right", "by confidence", "not counted for the gate", "#3 "+crashTitle, "ann: not a duplicate")
	if row, _ := b.stored().Row(2); row.Via != triage.ViaLabel {
		t.Errorf("the row of #2 is %+v", row)
	}
	b.Press("s").Expect("Nothing to label")
	for _, size := range [][2]int{{1, 1}, {12, 5}, {40, 12}, {120, 40}} {
		b.Resize(size[0], size[1])
	}
	b.Click("#3 "+crashTitle).Expect("Rejected by ann", "0 left")
}

func TestTheLabelCommandOpensTheQuestionAndRunsNoStage(t *testing.T) {
	b := open(t, 80, 24)
	b.Quit()
	added := tracker()[0]
	added.Number = 30
	b.github.Add(added)

	b.Terminal = tuitest.Open(t, 80, 24, tui.Options{Env: b.env, Label: &measure.StartOptions{Size: 2, Seed: 1}})
	b.Expect("Blind labelling", "1 of ")
	if b.stored().Facts.Item(30) != nil {
		t.Error("labelling synced the repository")
	}
	for _, size := range [][2]int{{1, 1}, {12, 5}, {40, 12}} {
		b.Resize(size[0], size[1]).Press("c", "esc", "?", "esc")
	}
	b.Resize(80, 24)

	// What a teammate answers meanwhile is not asked again.
	bob, round := b.labelling("bob")
	facts, taken := b.stored().Facts, round.Pending[1]
	_, err := bob.Answer(t.Context(), round, measure.Reply{Item: facts.Item(taken.Number), Target: facts.Item(taken.Target), Answer: triage.AnswerNotDuplicate})
	b.check(err)
	b.Press("u").ExpectNo("bob", "2 of ")
	if _, round = b.labelling(tuitest.Reviewer); slices.Contains(round.Pending, taken) {
		t.Errorf("%s is still pending", taken)
	}
}

// atTheLastLabel opens the labelling of 100 out of 103 proposed closes, of which a
// teammate has confirmed 99.
func atTheLastLabel(t *testing.T) bench {
	t.Helper()
	t.Parallel()
	env, _ := tuitest.World(t)
	b, ctx, now := bench{t: t, env: env}, t.Context(), env.Now()
	var (
		items  []triage.Item
		judged db.Judged
		model  = triage.Judge{Provider: "openai", Model: "m", PromptVersion: 1}
	)
	hash := func(n int) string { return triage.ContentHash(triage.Issue, fmt.Sprint("report ", n), "") }
	for n := 1; n <= 206; n++ {
		items = append(items, triage.Item{Type: triage.Issue, Number: n, Title: fmt.Sprint("report ", n), State: triage.StateOpen, Author: "bo", AssigneesKnown: true})
		if n%2 == 0 {
			judged.Verdicts = append(judged.Verdicts, triage.Verdict{Pair: triage.Pair{Number: n, Target: n - 1},
				ItemHash: hash(n), TargetHash: hash(n - 1), Relation: triage.Equivalent, Confidence: 0.95, Lead: triage.NoRival})
		}
	}
	repo, err := env.Store.AddRepo(ctx, env.Repo, now)
	b.check(err)
	_, err = repo.Items.Save(ctx, items, now)
	b.check(errors.Join(err, repo.Verdicts.Save(ctx, issues.Scope, model, judged, now), ingest.RememberMaintainers(ctx, env, []string{tuitest.Reviewer}),
		repo.Setups.Put(ctx, issues.Scope, triage.Setup{Retrieval: triage.Lexical, Model: model, Thresholds: triage.DefaultThresholds()})))
	l, round := b.labelling("bob")
	sheet := bytes.NewBufferString("number,canonical,label\n")
	for _, p := range round.Pending[1:] {
		fmt.Fprintf(sheet, "%d,%d,yes\n", p.Number, p.Target)
	}
	answers, err := measure.ReadSheet(ctx, []*measure.Labelling{l}, "sheet", sheet)
	b.check(err)
	_, err = answers.Commit(ctx)
	b.check(err)

	b.Terminal = tuitest.Open(t, 80, 24, tui.Options{Env: env, Label: &measure.StartOptions{}})
	return b
}

func TestTheHundredthLabelMeetsTheGateInTheHeader(t *testing.T) {
	term := atTheLastLabel(t)
	term.Expect("100 of 100").ExpectNo("too few")
	term.Press("u").Expect("The gate is met", "Precision 99.0%", "1 unsure counted")
	term.Press("q").Expect("gate met")
	term.Click("gate met").Expect("Precision 99.0%")
}

func TestOnceTheGateIsMetUnreviewedClosesCanBeSignedOrLeftOut(t *testing.T) {
	b := atTheLastLabel(t)
	expectSigned := func(want int) {
		t.Helper()
		signed, err := closing.LastSigned(t.Context(), b.env, issues.Scope)
		if b.check(err); signed == nil || len(signed.Run.Plan.Closes()) != want {
			t.Fatalf("signed %+v, want %d closes:\n%s", signed, want, b.Screen())
		}
	}
	b.Press("q", "q", "4").Expect("Press s to sign the 99 accepted").Press("i").Expect("gate").ExpectNo("You left out")
	b.Press("B", "enter", "a", "q").Expect("Press s to sign 103 closes")

	b.Press("i").Expect("Press s to sign the 100 accepted. You left out the 3 unreviewed.")
	b.Press("s").Type("sign 103").Press("enter").Expect(`Type "sign 100"`).Press("ctrl+u").Type("sign 100").Press("enter").Expect("Signed by ann")
	expectSigned(100)

	b.Press("i").Expect("3 closes changed since")
	b.Press("s").Expect("3 unreviewed", "The precision gate is met: 100 of 100").Type("sign 103").Press("enter").Expect("to close 103 issues")
	expectSigned(103)
}
