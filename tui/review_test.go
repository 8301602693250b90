package tui_test

import (
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"dupcanon/pipeline/review"
	"dupcanon/triage"
	"dupcanon/tui"
	"dupcanon/tui/internal/tuitest"
)

func TestOneKeyDecidesSavesAndMovesOn(t *testing.T) {
	b := open(t, 80, 24)
	b.Expect("0 decided · 4 left · gate not met", "Queue 1/4", "#2 · duplicate?", "#1 · canonical", "Proposed: close #2 into #1")
	b.Press("a").Expect("Accepted: #2 will close into #1.", "1 decided · 3 left", "#3 · duplicate?")
	b.Press("s").Expect("Skipped #3 and #1", "#5 · duplicate?")
	b.Press("n").Expect("Rejected: #5 is not a duplicate of #4.", "3 decided · 1 left")
	b.expectDecisions("accept 2 1", "skip 3 1", "reject 5 4")

	b.Press("z").Expect("Undid the reject of #5 and #4.", "#5 · duplicate?")
	b.Press("z", "z").Expect("Undid the accept", "#2 · duplicate?", "0 decided · 4 left")
	b.Press("z").Expect("You have no decision to undo.")
	b.Press("x")
	b.expectDecisions()
}

func TestQuittingAndReturningResumes(t *testing.T) {
	b := open(t, 100, 30)
	b.Press("a", "/").Type("is:undecided").Press("enter", "j").Expect("#5 · duplicate?")
	b.Quit()

	b.Terminal = tuitest.Open(t, 100, 30, tui.Options{Env: b.env, NoSync: true})
	b.Expect("#5 · duplicate?", "Queue 2/3 /is:undecided")
	b.Press("z").Expect("Undid the accept of #2 and #1.")
	b.expectDecisions()
}

func TestBlockedPairSaysSoAndOffersThePin(t *testing.T) {
	b := open(t, 80, 24)
	b.Press("G").Expect("#7 · duplicate?", "ann (maintainer)", "#7 would stay open: a maintainer wrote it. p pins it, so that #6 can close instead.")
	b.Press("p").Expect("#6 · duplicate?", "#7 · canonical", "closes #6 into #7, kept since a reviewer pinned it")
	b.Press("a").Expect("Accepted: #6 will close into #7.")
	b.expectDecisions("pin 7 0", "accept 6 7")
}

func TestAcceptingAClusterIsOneAct(t *testing.T) {
	b := open(t, 160, 48)
	b.Expect("Cluster of 3", "◆ #1", "├ ● #2", "└ ● #3")
	b.Press("A").Expect("Accept 2 duplicates into #1?").Press("esc")
	b.expectDecisions()
	b.Press("A", "enter").Expect("Accepted 2 pairs. All will close.", "#5 · duplicate?")
	b.expectDecisions("accept 2 1", "accept 3 1")
	b.Press("A").Expect("These two are not in one cluster")
	b.Press("z")
	b.expectDecisions()
}

func TestAcceptThatWouldJoinARejectedPairIsRefused(t *testing.T) {
	b := open(t, 100, 30)
	b.Press("a")
	b.link("3 1").Press("n")
	b.link("3 2").Expect("Accepting would join #3 and #1, which ann rejected").Press("a")
	b.expectDecisions("accept 2 1", "reject 3 1")
}

func TestLinkingByNumber(t *testing.T) {
	b := open(t, 80, 24)
	b.link("11 999").Expect("There is no issue #999")
	b.link("11 11").Expect("Give two different numbers")
	b.link("#11, #10").Expect("Rulers lack millimetres", "Translate tooltips", "no duplicate verdict")
	b.expectDecisions()
	b.Press("a")
	b.expectDecisions("accept 11 10")
}

func TestAnyCandidateCanBeAccepted(t *testing.T) {
	b := open(t, 100, 30)
	b.Press("2").Expect("for #2", "#1 · canonical")
	b.Press("j").Expect("Accepting closes #2 into #3, which then replaces #1 as the canonical of 3.")
	b.Press("a")
	b.expectDecisions("accept 2 3")
	b.goTo(10)
	b.Expect("#10 has no candidates")
}

func TestAlreadyFixedNeverEntersThePlan(t *testing.T) {
	b := open(t, 80, 24)
	b.Press("]", "]").Expect("Already fixed? 1/1", "#9 · already fixed?", "closed as completed", "#9 came 1 day after #8 closed")
	b.Press("a").Expect("#8 is not open, so nothing can close into it")
	b.Press("c").Expect("Copied: This looks like #8")
	b.Press("n").Expect("No open item matches a fixed one")
	b.expectDecisions("reject 9 8")
	if row, ok := b.stored().Row(9); ok {
		t.Errorf("the plan has %+v", row)
	}
}

func TestFilter(t *testing.T) {
	b := open(t, 100, 30)
	for filter, want := range map[string]string{
		"PDF": "Queue 1/1", `"blurry gradients"`: "#5 · duplicate?", "label:crash": "Queue 1/2", "author:@ANN": "#7 · duplicate?",
		"is:blocked": "#7 · duplicate?", "-is:proposed": "Queue 1/2", "#3": "#3 · duplicate?", "label:crash author:di": "Queue 1/1",
		"POSTER": "#5 · duplicate?", "-poster": "Queue 1/3", "title:poster": "No pair in this list", "title:twice": "#3 · duplicate?",
		"nonesuch": "No pair in this list matches nonesuch", "is:odd": `There is no state "odd"`,
	} {
		b.Press("/").Type(filter).Press("enter").Expect(want).Press("esc").Expect("/4")
	}
	b.Press("G", "/").Type("pdf").Expect("#5 · duplicate?").Press("esc").Expect("#7 · duplicate?")
	b.Press("/").Type("type:pr").Press("enter").Expect("pull requests", "#19", "draft", "into main")
}

func TestGoingToANumber(t *testing.T) {
	b := open(t, 80, 24)
	b.goTo(4)
	b.Expect("#5 · duplicate?", "#4 · canonical")
	b.Press("#").Paste("https://github.example/acme/widgets/issues/7").Press("enter").Expect("#7 · duplicate?")
	b.goTo(404)
	b.Expect("#404 of github.example/acme/widgets is not in the database")
	b.goTo(19)
	b.Expect("pull requests", "Guard the registry")
}

func TestSwitchingTypeAndRepository(t *testing.T) {
	b := open(t, 100, 30)
	other := triage.Repo{Host: "github.example", Owner: "acme", Name: "anvils"}
	repo, err := b.env.Store.AddRepo(t.Context(), other, time.Now())
	b.check(err)
	_, err = repo.Items.Save(t.Context(), tracker()[3:5], time.Now())
	b.check(err)

	b.Press("j", "t").Expect("pull requests", "#19").Press("t").Expect("#3 · duplicate?")
	b.Press("T").Click("acme/anvils").Press("enter").Expect("acme/anvils · issues", "#5 · duplicate?", "1 left")
}

func TestMouseSelectsAndScrolls(t *testing.T) {
	items := tracker()
	items[4].Body += "\n\n" + strings.Repeat("filler\n", 60) + "the very end"
	b := open(t, 160, 30, items...)
	b.Click("#5 Blurry").Expect("#5 · duplicate?").ExpectNo("the very end")
	for range 20 {
		b.WheelDown("filler")
	}
	b.Expect("the very end", "Gradients come out")
	b.Click("5 Pipeline").Expect("Stages")
	b.expectDecisions()
}

func TestOpeningAndCopying(t *testing.T) {
	t.Parallel()
	env, _ := tuitest.World(t, tracker()[:2]...)
	var opened string
	term := tuitest.Open(t, 80, 24, tui.Options{Env: env, Yes: true, Browse: func(url string) error {
		opened = url
		return nil
	}})
	if term.Press("o"); opened != "https://github.example/acme/widgets/issues/2" {
		t.Errorf("opened %q", opened)
	}
	const url = "https://github.example/acme/widgets/issues/1"
	if term.Press("Y").Expect("Copied " + url); !strings.Contains(term.Raw(), ansi.SetSystemClipboard(url)) {
		t.Error("the URL was not offered to the clipboard")
	}
}

func TestHelpAndWhy(t *testing.T) {
	b := open(t, 100, 40)
	b.Press("?").Expect("accept the whole cluster", "link two items by number", "rare word in both").Press("a", "esc")
	b.Press("w").Expect("Why #2 and #1", "kept since it is the oldest (cluster of 3)", "└ ● #3").Press("n", "esc")
	b.expectDecisions()
}

func TestPastesAndBurstsDecideNothingUnseen(t *testing.T) {
	b := open(t, 80, 24)
	b.Paste("a").Expect("Pasted text is ignored").Paste("anzq\rq").Type("ansansq")
	b.expectDecisions()
	b.Type("ja").Expect("#3 · duplicate?", "it decided nothing")
	b.expectDecisions()
	b.Type("aaa")
	b.expectDecisions("accept 3 1")
}

// beaDecides is a teammate's decision, from another process.
func (b bench) beaDecides(action triage.Action, number, target int) {
	b.t.Helper()
	env := *b.env
	env.User = "bea"
	theirs, err := review.Open(b.t.Context(), &env, issues)
	b.check(err)
	facts := theirs.Board().Facts
	_, err = theirs.Decide(b.t.Context(), review.Request{Action: action, Via: triage.ViaKey, Choices: []review.Choice{{Item: facts.Item(number), Target: facts.Item(target)}}})
	b.check(err)
}

func TestDecisionsThatComeWithResultsAreNewsButEarlierOnesAreNot(t *testing.T) {
	b := open(t, 100, 30)
	b.beaDecides(triage.Accept, 5, 4)
	b.Press("R").Expect("bea accepted #5 and #4.")
	b.Quit()
	tuitest.Open(t, 100, 30, tui.Options{Env: b.env, NoSync: true}).Expect("1 decided").ExpectNo("bea accepted")
}

func TestNewsLeavesAnErrorInView(t *testing.T) {
	b := open(t, 100, 30)
	b.Press("a")
	b.link("3 2")
	b.beaDecides(triage.Reject, 3, 1)
	b.Press("a").Expect("Not saved", "1 decided")
	b.WaitFor("2 decided").Expect("Not saved")
}

func TestTeammatesDecisionsAppearAndMoveNothing(t *testing.T) {
	b := open(t, 100, 30)
	b.beaDecides(triage.Accept, 2, 1)
	b.WaitFor("bea accepted #2 and #1.").Expect("1 decided · 3 left", "#2 · duplicate", "bea has just accepted this pair")
	b.Press("z").Expect("You have no decision to undo.")
}

func TestDecisionBindsToTheTextOnScreen(t *testing.T) {
	b := open(t, 100, 30)
	b.goTo(5)
	b.github.Edit(5, "Blurry gradients in exported PDF files", "Never mind, my viewer was at fault.")
	b.Press("R").Expect("My poster", "Edited since it came into view").ExpectNo("Never mind")
	b.Press("a").Expect("Nothing was decided", "Never mind")
	b.expectDecisions()
	b.Press("n")
	b.expectDecisions("reject 5 4")
}

func TestResultsNeverMoveTheSelection(t *testing.T) {
	items := tracker()
	b := open(t, 100, 30, items[3:]...)
	b.Expect("#5 · duplicate?")
	for _, it := range items[:3] {
		it.UpdatedAt = time.Now()
		b.github.Add(it)
	}
	b.Press("R").Expect("4 left", "#5 · duplicate?")
	b.Press("a").Expect("#2 · duplicate?")
	b.expectDecisions("accept 5 4")
}

func TestBetterPairsThatArriveComeNext(t *testing.T) {
	items := tracker()
	b := open(t, 100, 30, items[3:]...)
	b.Press("j").Expect("Queue 2/2", "#7 · duplicate?")
	for _, it := range items[:3] {
		it.UpdatedAt = time.Now()
		b.github.Add(it)
	}
	b.Press("R").Expect("Queue 2/4", "#7 · duplicate?")
	b.Press("j").Expect("#2 · duplicate?").Press("a", "a").Expect("#5 · duplicate?")
}

func TestCircumstancesStandUnderThePair(t *testing.T) {
	items := tracker()
	items[1].Author, items[1].CreatedAt = items[0].Author, items[0].CreatedAt.Add(3*time.Minute)
	items[4].Body += " Perhaps the same as #4."
	items[6].Body += "\n\n#6 0x0040 in main, and see #60"
	b := open(t, 80, 24, items...)
	b.Expect("same author · 3 minutes apart")
	b.link("5 4").Expect("#5 mentions #4 · 1 day apart").ExpectNo("same author")
	b.link("7 6").ExpectNo("mentions #")
}

func TestARankThatIsNotTheConfidenceIsExplained(t *testing.T) {
	b := open(t, 160, 30)
	b.goTo(5)
	b.ExpectNo("ranked").Press("a")
	b.github.Edit(5, "Poster looks bad", tracker()[4].Body)
	b.Press("R")
	b.goTo(5)
	b.Expect("80% #5", "#5 · duplicate?", "local judge · ranked 80%")
	b.Press("w").Expect("local judge", "The queue ranks it at 80%, since it was accepted before an edit.")
}

func TestAVisitDoesNotResumeOnWhatHasClosed(t *testing.T) {
	b := open(t, 100, 30)
	b.goTo(5)
	b.github.Close(5, triage.ReasonNotPlanned)
	b.Press("R").Expect("#5 is no longer open", "closed as not planned").ExpectNo("#5 · duplicate")
	b.Quit()
	tuitest.Open(t, 100, 30, tui.Options{Env: b.env, NoSync: true}).Expect("Queue 1/3", "#2 · duplicate?")
}

func TestSearchResultsScrollAsTheySay(t *testing.T) {
	items := tracker()
	items[4].Body += "\n\n```\n" + strings.Repeat("filler\n", 18) + "the very end\n```"
	b := open(t, 80, 24, items...)
	b.Press("S").Type("poster").Press("enter").Expect("more lines (ctrl+d)").ExpectNo("```", "the very end")
	b.Press("ctrl+d").Expect("the very end")
}

func TestAnOpenPairIsNotShownAsAlreadyFixed(t *testing.T) {
	b := open(t, 80, 24)
	b.Press("]", "]").Expect("Already fixed? 1/1")
	b.goTo(5)
	b.Expect("Queue 3/4", "#5 · duplicate?")
}

func TestAWeakVerdictReadsAsALikelihood(t *testing.T) {
	items := tracker()
	items[4].Title, items[4].Body = "Odd margins on my poster", "The exported file has odd margins, and the gradients seem banded too, which may be the doing of my own printer."
	b := open(t, 80, 24, items...)
	b.link("5 4").Expect("% likely equivalent")
	b.link("2 1").Expect("equivalent 98%").ExpectNo("likely")
}

func TestTheDemoSaysWhatToTryNext(t *testing.T) {
	t.Parallel()
	env, _ := tuitest.World(t, tracker()...)
	term := tuitest.Open(t, 80, 24, tui.Options{Env: env, Demo: true})
	term.Expect("Accept a few pairs").Press("a", "j").Expect("Try 4 to sign", "B to label.")
}
