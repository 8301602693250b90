package closeplan

import (
	"context"
	"fmt"
	"strings"

	"dupcanon/pipeline/closing"
	"dupcanon/triage"
	"dupcanon/triage/plan"
	"dupcanon/triage/text"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/ui"
)

func (p *pane) whyNotSign() string {
	s := p.standing
	switch covered := p.covered(); {
	case s.board != p.Board || p.Host.Writing():
		return "The plan is being brought up to date; try again."
	case covered.Blocked != "" && s.whole.Unreviewed > 0 && s.whole.Blocked != "":
		return "No close is accepted, and unreviewed ones need the precision gate. Accept some in the first pane, or press B to label a sample."
	case covered.Blocked != "":
		return ui.Sentence(covered.Blocked)
	case s.signed != nil && s.signed.Left > 0 && len(p.changes()) == 0:
		return "This plan is signed already; press a to apply it."
	default:
		return ""
	}
}

// confirmation is a sheet that acts once its phrase has been typed.
type confirmation struct {
	*ui.Sheet
	phrase string
}

func (p *pane) confirm(title string, act func()) *confirmation {
	c := &confirmation{Sheet: &ui.Sheet{Host: p.Host, Title: title, Input: ui.NewInput(""), Text: ui.Paragraphs(draw.Text(draw.Faint, "Checking…"))}}
	c.Actions = []ui.Binding{{Keys: "enter", Hint: "confirm", Run: func() {
		if c.phrase == "" {
			return
		}
		if !strings.EqualFold(strings.Join(strings.Fields(c.Input.Value()), " "), c.phrase) {
			p.Host.Say(draw.Warn, fmt.Sprintf("Type %q to go on, or press esc.", c.phrase))
			return
		}
		p.Host.Close()
		act()
	}}}
	p.Host.Open(c)
	return c
}

// ask fills in the sheet: what will happen, and to which pairs.
func (p *pane) ask(c *confirmation, verb string, pairs []triage.Pair, lines ...draw.Line) {
	c.phrase = fmt.Sprintf("%s %d", verb, len(pairs))
	c.Label = ui.Advice(draw.Plain, "Type {"+c.phrase+"} to go on:")
	var items []draw.Line
	for _, pair := range pairs {
		line := draw.Textf(draw.Faint, "#%d → #%d ", pair.Number, pair.Target)
		if it := p.Item(pair.Number); it != nil {
			line = draw.Join(line, draw.Text(draw.Plain, it.Title))
		}
		items = append(items, line)
	}
	c.Text = func(width int) []draw.Line { return append(append(draw.WrapAll(lines, width), nil), items...) }
}

// offerSignature signs the board that is on the screen now, whatever arrives
// while the sheet is open.
func (p *pane) offerSignature() {
	board, covered, opts := p.Board, p.covered(), closing.PlanOptions{AcceptedOnly: p.leavesOut()}
	c := p.confirm("Sign the plan", func() {
		ui.Write(p.Host, func(ctx context.Context) (closing.Approved, error) {
			planned, err := closing.Plan(ctx, p.Env, board, opts)
			if err != nil {
				return closing.Approved{}, err
			}
			return closing.Approve(ctx, p.Env, closing.ApproveOptions{RunID: planned.Run.ID, Key: p.Key})
		}, p.signed)
	})

	signing := board.Plan
	lines := []draw.Line{draw.Textf(draw.Plain, "As %s, you approve closing %s of %s: %s.", p.Env.User, text.Count(covered.Closes, p.Noun()), p.Env.Repo, covered.Breakdown())}
	if opts.AcceptedOnly {
		signing = plan.AcceptedOnly(signing)
		lines = append(lines, ui.Advice(draw.Plain, p.leftOut()))
	} else if covered.Unreviewed > 0 {
		lines = append(lines, draw.Textf(draw.Plain, "The precision gate is met: %d of %d labelled closes were right.", covered.Gate.Correct, covered.Gate.Labelled))
	}
	var pairs []triage.Pair
	for _, r := range signing.Closes() {
		pairs = append(pairs, r.Pair())
	}
	p.ask(c, "sign", pairs, append(lines,
		draw.Text(draw.Plain, "The signature covers these pairs, their present texts and the comment. It closes nothing yet."),
		draw.Text(draw.Italic, "“"+signing.CommentFor(pairs[0].Target)+"”"))...)
}

func (p *pane) signed(approved closing.Approved, err error) {
	p.assess(p.assessed)
	switch {
	case err != nil:
		p.Host.Fail(err)
	case !approved.Trusted && p.AllowedSigners == "":
		p.Host.Copy(approved.SignerLine)
		p.Host.Say(draw.Warn, fmt.Sprintf("Signed. To apply it, add this line (copied) to %s: %s", closing.SignersPath(p.Env), approved.SignerLine))
	default:
		p.Host.Say(draw.Good, "Signed run "+approved.Run.ID+".")
	}
}
