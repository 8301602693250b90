package decide

import (
	"fmt"
	"slices"
	"strings"

	"dupcanon/triage"
	"dupcanon/triage/judge"
	"dupcanon/triage/plan"
	"dupcanon/triage/text"
	"dupcanon/tui/internal/desk"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/ui"
)

// consideration is all that bears on deciding a pair.
type consideration struct {
	*desk.Desk
	plan.Forecast
	pair    triage.Pair
	finding *judge.Finding
	edited  bool
	// details are what each of the two has that the other plainly lacks.
	details [2]string
	// mentions says whether each refers to the other.
	mentions [2]bool
	whole    [2]*triage.Item
	since    int64
}

func (p *Panel) consider() consideration {
	board := p.desk.Board
	c := consideration{Desk: p.desk, Forecast: board.Forecast(p.pair), pair: p.pair, finding: board.Evidence.Between(p.pair), edited: p.edited(), whole: p.view.Whole(), since: p.since}
	c.details = [2]string{p.view.Detail(0), p.view.Detail(1)}
	c.mentions = [2]bool{p.view.Mentions(0), p.view.Mentions(1)}
	if c.finding == nil && p.Verdict != nil {
		c.finding = &judge.Finding{Verdict: *p.Verdict}
	}
	return c
}

// history reports whether the pair is an open item and a closed one.
func (c consideration) history() bool {
	return c.Item(c.pair.Number).IsOpen() && !c.Item(c.pair.Target).IsOpen()
}

func (c consideration) open() bool {
	return c.Item(c.pair.Number).IsOpen() && c.Item(c.pair.Target).IsOpen()
}

func (c consideration) whyNotAccept() string {
	if !c.Item(c.pair.Number).IsOpen() {
		return fmt.Sprintf("#%d is no longer open.", c.pair.Number)
	}
	if c.history() {
		return fmt.Sprintf("#%d is not open, so nothing can close into it. Copy a reply with c, or dismiss the pair with n.", c.pair.Target)
	}
	if reject, ok := c.Board.Clusters.Obstacle(c.pair); ok {
		if reject.Action == "" {
			return contradiction(c.Board.Clusters.Rulings.Conflict(reject.Pair))
		}
		if c.disputed(reject.Pair) {
			return fmt.Sprintf("Accepting would join %s, which are disputed. Settle that pair first; it heads the queue.", reject.Pair)
		}
		return fmt.Sprintf("Accepting would join %s, which %s rejected. Accept that pair first, or undo the reject.", reject.Pair, reject.By)
	}
	return ""
}

func (c consideration) whyNotPin() string {
	if !c.open() {
		return "Only two open items can swap places."
	}
	return ""
}

func (c consideration) whyNoReply() string {
	if !c.history() {
		return "The reply is for an open item that matches a closed one."
	}
	return ""
}

// roles say what an accept would make of each item.
func (c consideration) roles() [2]draw.Line {
	if c.history() {
		return [2]draw.Line{draw.Text(draw.Warn, "already fixed?"), draw.Text(draw.Faint, "history")}
	}
	var roles [2]draw.Line
	decision, _ := c.Board.Clusters.Rulings.Last(c.pair)
	accepted := decision.Action == triage.Accept && !c.disputed(c.pair) && c.Board.Facts.Current(decision.Pair, decision.ItemHash, decision.TargetHash)
	for i, number := range [2]int{c.pair.Number, c.pair.Target} {
		switch {
		case c.Board.Clusters.Rulings.Rejected(c.pair):
		case !c.Item(c.pair.Number).IsOpen() && c.Board.Clusters.Canonical(c.pair.Number) != c.Board.Clusters.Canonical(c.pair.Target):
			// It was closed for some other reason.
		case number == c.Close.Target:
			roles[i] = draw.Text(draw.Good, "canonical")
		case number != c.Close.Number:
			roles[i] = draw.Textf(draw.Faint, "in the cluster of #%d", c.Close.Target)
		case accepted || !c.Item(number).IsOpen():
			roles[i] = draw.Text(draw.Warn, "duplicate")
		default:
			roles[i] = draw.Text(draw.Warn, "duplicate?")
		}
	}
	return roles
}

func point(mark string, style draw.Style, text draw.Line) draw.Line {
	return draw.Join(draw.Text(style|draw.Bold, mark+" "), text)
}

func warning(format string, args ...any) draw.Line {
	return point("!", draw.Warn, draw.Textf(draw.Warn, format, args...))
}

// reasons come in the order in which a small window should keep them.
func (c consideration) reasons(all bool) []draw.Line {
	var lines []draw.Line
	if c.edited {
		lines = append(lines, warning("Edited since it came into view. Any deciding key shows the new text."))
	}
	lines = append(lines, c.standing(), c.outcome())
	if f := c.finding; f != nil {
		lines = append(lines, point("•", draw.Faint, draw.Text(draw.Plain, strings.TrimSpace(direction(f, c.pair)+ui.Sentence(f.Reason)))))
	}
	lines = append(lines, c.lostDetail(), c.files(all), c.staleCanonical(), c.related())
	if f := c.finding; f != nil && f.Veto != "" && c.open() && (all || f.Veto != triage.VetoBelowMinEdge) {
		lines = append(lines, point("•", draw.Faint, draw.Textf(draw.Faint, "Not proposed: %s. Your accept overrides that.", f.Veto.Explain())))
	}
	return slices.DeleteFunc(lines, func(l draw.Line) bool { return len(l) == 0 })
}

func direction(f *judge.Finding, p triage.Pair) string {
	switch f.RelationOf(p.Number) {
	case triage.Subset:
		return fmt.Sprintf("#%d adds nothing to #%d. ", p.Number, p.Target)
	case triage.Superset:
		return fmt.Sprintf("#%d says more than #%d. ", p.Number, p.Target)
	case triage.Supersedes:
		return fmt.Sprintf("#%d replaces #%d. ", p.Number, p.Target)
	case triage.Superseded:
		return fmt.Sprintf("#%d is replaced by #%d. ", p.Number, p.Target)
	default:
		return ""
	}
}

// standing is the decision on the pair, and whose it is.
func (c consideration) standing() draw.Line {
	d, ok := c.Board.Clusters.Rulings.Last(c.pair)
	switch {
	case !ok:
		return nil
	case c.disputed(c.pair):
		return c.dispute()
	case d.Via == triage.ViaReopen:
		return warning("#%d was closed as a duplicate and reopened, which counts as a reject.", d.Number)
	case d.Action == triage.Accept && !c.Board.Facts.Current(d.Pair, d.ItemHash, d.TargetHash):
		return warning("%s accepted this pair, but a text has been edited since: decide again.", d.By)
	case d.Seq > c.since && d.By != c.Env.User:
		return overtaken(d)
	default:
		return draw.Join(Mark(d.Action), draw.Textf(draw.Plain, " %s by %s, %s.", text.Capital(d.Action.Past()), d.By, ui.Ago(c.Env.Now(), d.At)))
	}
}

// Mark is the sign of a decision.
func Mark(a triage.Action) draw.Line {
	switch a {
	case triage.Accept:
		return draw.Text(draw.Good, "✓")
	case triage.Reject:
		return draw.Text(draw.Bad, "✗")
	default:
		return draw.Text(draw.Warn, "~")
	}
}

// outcome says what an accept leads to, or what stands in its way.
func (c consideration) outcome() draw.Line {
	if c.history() {
		return point("→", draw.Accent, draw.Text(draw.Plain, c.sinceClosed()))
	}
	if reason := c.whyNotAccept(); reason != "" {
		return warning("%s", reason)
	}
	if c.Blocked != "" {
		blocked := warning("#%d would stay open: %s.", c.Close.Number, c.Blocked.Explain())
		switch {
		case c.Blocked.Remedy() == "":
			return blocked
		case c.PinUnblocks:
			return draw.Join(blocked, ui.Advice(draw.Plain, fmt.Sprintf(" {p} pins it, so that #%d can close instead.", c.Close.Target)))
		case !c.Board.Facts.Maintainers.Known():
			return draw.Join(warning("Nothing can close until the maintainers are known."), ui.Advice(draw.Plain, " {M} names them."))
		default:
			return draw.Join(blocked, draw.Textf(draw.Plain, " To lift that, %s.", c.Blocked.Remedy()))
		}
	}
	if !c.Scope.Type.Policy().Closes {
		return point("→", draw.Accent, ui.Advice(draw.Plain, c.merging()))
	}
	verb := "Accepting closes"
	if row, _ := c.Board.Row(c.Close.Number); row.Action == triage.RowClose && row.Canonical == c.Close.Target {
		verb = "The plan closes"
		if row.Review == triage.Unreviewed {
			verb = "Proposed: close"
		}
	}
	return point("→", draw.Accent, ui.Advice(draw.Plain, fmt.Sprintf("%s #%d into #%d%s.", verb, c.Close.Number, c.Close.Target, c.whyCanonical())))
}

func (c consideration) whyCanonical() string {
	switch cluster := c.Board.Clusters.Of(c.Close.Target); {
	case cluster == nil:
	case cluster.Canonical != c.Close.Target:
		return fmt.Sprintf(", which then replaces #%d as the canonical of %d", cluster.Canonical, len(cluster.Members))
	case len(cluster.Members) > 2:
		return fmt.Sprintf(", kept since %s (cluster of %d)", cluster.Why, len(cluster.Members))
	default:
		return ", kept since " + cluster.Why
	}
	if oriented, why := c.Board.Clusters.Orient(c.Close); oriented == c.Close {
		return ", kept since " + why
	}
	return ""
}

// staleCanonical warns of a bot that may soon close the canonical.
func (c consideration) staleCanonical() draw.Line {
	canonical := c.Item(c.Close.Target)
	if canonical.IsOpen() && slices.ContainsFunc(canonical.Labels, func(l string) bool { return strings.Contains(strings.ToLower(l), "stale") }) {
		return warning("#%d is labelled as stale, so a bot may close it next.", canonical.Number)
	}
	return nil
}

// files is the overlap of two pull requests.
func (c consideration) files(all bool) draw.Line {
	a, b := c.whole[0], c.whole[1]
	if a == nil || !a.Type.Policy().Patch {
		return nil
	}
	var branches string
	if a.BaseBranch != b.BaseBranch && a.BaseBranch != "" && b.BaseBranch != "" {
		branches = " Their base branches differ."
	}
	if a.Files == nil || b.Files == nil {
		if !all && branches == "" {
			return nil
		}
		return point("•", draw.Faint, draw.Text(draw.Faint, "The changed files are not known."+branches))
	}
	var both []string
	inB := make(map[string]bool, len(b.Files))
	for _, file := range b.Files {
		inB[file] = true
	}
	for _, file := range a.Files {
		if inB[file] {
			both = append(both, file)
		}
	}
	if len(both) == 0 {
		return warning("No changed file in common (%d and %d).%s", len(a.Files), len(b.Files), branches)
	}
	const named = 3
	names := strings.Join(both[:min(len(both), named)], ", ")
	if len(both) > named {
		names += ", …"
	}
	return point("•", draw.Faint, draw.Textf(draw.Plain, "Both change %d of %s: %s.%s",
		len(both), text.Count(len(a.Files)+len(b.Files)-len(both), "file"), names, branches))
}
