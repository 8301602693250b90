// Package decide is the panel in which a reviewer decides a pair: the two items,
// what speaks for and against closing one, and the keys that settle it.
package decide

import (
	"fmt"
	"slices"

	"dupcanon/pipeline/review"
	"dupcanon/triage"
	"dupcanon/tui/internal/desk"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/pair"
	"dupcanon/tui/internal/ui"
)

// Panel shows one pair of the desk's board.
type Panel struct {
	// Verdict, if set, is shown where the board has none, as it has no
	// "unrelated" ones.
	Verdict *triage.Verdict

	desk    *desk.Desk
	decided func()
	view    pair.View
	pair    triage.Pair
	// items are the versions in view. An edit does not replace them unasked.
	items [2]*triage.Item
	// since is how far the log of decisions went when they came into view. A
	// teammate's later decision is disputed, not overruled.
	since int64
}

// New returns a panel that calls decided when its pair has been accepted,
// rejected or skipped, and is still in view.
func New(d *desk.Desk, decided func()) *Panel {
	return &Panel{desk: d, decided: decided, view: pair.View{Host: d.Host, Now: d.Env.Now, Contrast: d.Scope.Type.Policy().Statements}}
}

// Show puts a pair of the board's items in view, and prepares those that may
// come next. Call it after every event.
func (p *Panel) Show(shown triage.Pair, next ...triage.Pair) {
	d := p.desk
	for i, number := range [2]int{shown.Number, shown.Target} {
		if it := d.Item(number); shown != p.pair || it.ContentHash == p.items[i].ContentHash {
			p.items[i] = it
		}
	}
	if shown != p.pair {
		p.pair, p.since = shown, d.Board.Latest()
	}
	p.view.Load, p.view.Index, p.view.Maintainers = d.Session.Items, d.Index, d.Board.Facts.Maintainers
	p.view.Show(p.items[0], p.items[1])
	for _, n := range next {
		p.view.Prefetch(d.Item(n.Number), d.Item(n.Target))
	}
}

func (p *Panel) edited() bool {
	return !p.desk.Board.Facts.Current(p.pair, p.items[0].ContentHash, p.items[1].ContentHash)
}

// Keys decide the pair, and move in it.
func (p *Panel) Keys() []ui.Binding {
	if p.items[0] == nil {
		return nil
	}
	c := p.consider()
	keys := []ui.Binding{
		{Keys: "a", Help: "accept: it is a duplicate", Hint: "accept", Disabled: c.whyNotAccept(), Run: func() { p.decide(triage.Accept) }},
		{Keys: "n", Help: "not a duplicate", Hint: "not a duplicate", Run: func() { p.decide(triage.Reject) }},
		{Keys: "s", Help: "skip: keep it out of plans", Hint: "skip", Run: func() { p.decide(triage.Skip) }},
		p.clusterKey(),
		{Keys: "c", Help: "copy a reply: already fixed", Hint: "copy reply", Disabled: c.whyNoReply(), Run: p.copyReply},
	}
	if c.history() {
		keys[1].Hint, keys[2].Hint = "dismiss", ""
	}
	if !p.desk.Scope.Type.Policy().Closes {
		keys[0].Help, keys[0].Hint = "merge: they say the same", "merge"
		keys[1].Help, keys[1].Hint = "keep both, for good", "keep both"
		keys[2].Help = "skip: leave them for now"
	}
	keys = append(keys, c.linksKey())
	links := p.desk.LinkKeys(p.pair)
	if c.history() {
		links[0].Hint = "open"
	}
	// The reasons name the pin where it helps, so a short footer may drop its hint.
	return slices.Concat(keys, links, p.view.Keys(), []ui.Binding{
		{Keys: "w enter", Help: "why: all the reasons", Hint: "why", Run: p.explain},
		{Keys: "p", Help: "swap: pin it as canonical", Hint: "pin", Disabled: c.whyNotPin(), Run: func() { p.pin(c.Close.Number) }},
	})
}

// seen returns the two items if the reviewer has had them before their eyes.
func (p *Panel) seen() (left, right *triage.Item, ok bool) {
	host := p.desk.Host
	if p.edited() {
		p.items = [2]*triage.Item{p.desk.Item(p.pair.Number), p.desk.Item(p.pair.Target)}
		host.Say(draw.Warn, "Nothing was decided: here is the edited text. Read it and decide again.")
		return nil, nil, false
	}
	if left, right, ok = p.view.Seen(); !ok || host.Writing() {
		host.Say(draw.Warn, "That key came before the pair was on the screen, so it decided nothing.")
		return nil, nil, false
	}
	if !p.desk.Board.Facts.Current(p.pair, left.ContentHash, right.ContentHash) {
		// Another process has stored an edit that the board has yet to hear of.
		p.desk.Reload()
		host.Say(draw.Warn, "Nothing was decided: one of the two has just been edited.")
		return nil, nil, false
	}
	return left, right, true
}

func (p *Panel) decide(action triage.Action) {
	if left, right, ok := p.seen(); ok {
		p.storeOrSettle(review.Request{Action: action, Via: triage.ViaKey, Choices: []review.Choice{{Item: left, Target: right}}})
	}
}

func (p *Panel) store(req review.Request) {
	shown := p.pair
	req.Shown = p.since
	p.desk.Decide(req, func() {
		// A second key in haste must not settle the dispute that the first began.
		if p.pair == shown && p.desk.Board.Clusters.Rulings.Dispute(shown) == nil {
			p.since = p.desk.Board.Latest()
		}
		if p.pair == shown && p.desk.Selection == shown {
			p.decided()
		}
	})
}

func (p *Panel) pin(number int) {
	pinned, other, ok := p.seen()
	if !ok {
		return
	}
	if pinned.Number != number {
		pinned, other = other, pinned
	}
	shown := p.pair
	p.desk.Decide(review.Request{Action: triage.Pin, Via: triage.ViaKey, Choices: []review.Choice{{Item: pinned}}}, func() {
		if p.desk.Selection == shown {
			p.desk.Selection = triage.Pair{Number: other.Number, Target: pinned.Number}
		}
	})
}

func (p *Panel) copyReply() {
	reply := fmt.Sprintf("This looks like #%d, which has been resolved. Does it still happen with the latest version?", p.pair.Target)
	p.desk.Host.Copy(reply)
	p.desk.Host.Say(draw.Plain, "Copied: "+reply)
}

func (p *Panel) explain() {
	c := p.consider()
	lines := slices.Concat(c.verdict(), c.reasons(true), []draw.Line{nil}, Tree(p.desk, p.pair, 200), []draw.Line{nil, pair.Legend()})
	p.desk.Host.Open(&ui.Sheet{Host: p.desk.Host, Title: "Why " + p.pair.String(), Text: func(width int) []draw.Line { return draw.Hanging(lines, width) }})
}

// View draws the pair above the reasons. Its first row is a rule.
func (p *Panel) View(size draw.Size) []draw.Line {
	if p.items[0] == nil {
		return nil
	}
	c := p.consider()
	p.view.Labels = c.roles()
	most := draw.Size{Width: size.Width - 2, Height: min(size.Height*3/10, 9)}
	if most.Height <= 0 {
		return p.view.View(size)
	}
	const roomy = 50
	why := draw.Clip(draw.Hanging(c.reasons(size.Height >= roomy), most.Width), most)
	rows := p.view.View(draw.Size{Width: size.Width, Height: size.Height - len(why) - 1})
	half := size.Width/2 - 4
	rule := draw.RuleUnder(rows[len(rows)-1], draw.First(half, draw.Dotted(c.headline(), c.rank()), c.headline()), c.circumstances(half), size.Width)
	return slices.Concat(rows, []draw.Line{rule}, draw.Indent(why, 1))
}
