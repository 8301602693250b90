package closeplan

import (
	"cmp"
	"fmt"
	"slices"

	"dupcanon/pipeline/closing"
	"dupcanon/triage"
	"dupcanon/tui/internal/decide"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/ui"
)

// row is a line of the pane's list.
type row struct {
	triage.Pair
	group string
	// size is how many rows the group has.
	size int
	mark draw.Line
	// note stands beside the title, and detail below the list, where about
	// leads up to the item's number.
	note, about, detail string
}

func (p *pane) makeRows(done []triage.Closure) []row {
	sequels := p.sequelRows()
	outcomes := slices.DeleteFunc(p.outcomeRows(done), func(r row) bool {
		return !p.live.running && slices.ContainsFunc(sequels, func(s row) bool { return s.Number == r.Number })
	})
	rows := slices.Concat(outcomes, sequels, p.changeRows(), p.planRows(done))
	rows = slices.DeleteFunc(rows, func(r row) bool { return p.Item(r.Number) == nil || p.Item(r.Target) == nil })
	sizes := make(map[string]int)
	for _, r := range rows {
		sizes[r.group]++
	}
	for i := range rows {
		rows[i].size = sizes[rows[i].group]
	}
	return rows
}

func (p *pane) outcomeRows(done []triage.Closure) []row {
	var rows []row
	for _, c := range done {
		r := row{Pair: c.Pair, group: p.live.heading, mark: draw.Text(draw.Good, "✓"), note: "closed", detail: c.Detail}
		switch c.Outcome {
		case triage.OutcomeClosed:
			r.about, r.detail = "Posted on ", p.Board.Plan.CommentFor(c.Target)
		case triage.OutcomeUndone:
			r.note, r.detail = "reopened", "It is open again, and the pair stands rejected."
		default:
			r.mark, r.note, r.detail = draw.Text(draw.Warn, "!"), fmt.Sprintf("%s: %s", c.Outcome, c.Detail), ui.Sentence(c.Detail)
		}
		rows = append(rows, r)
	}
	return rows
}

func (p *pane) sequelRows() []row {
	var rows []row
	for _, s := range closing.Aftermath(p.Board.Facts) {
		rows = append(rows, row{
			Pair: s.Closure.Pair, group: "Closed, and worth a second look", mark: draw.Text(draw.Warn, "!"), note: s.What,
			detail: fmt.Sprintf("#%d, closed into #%d, %s.", s.Closure.Number, s.Closure.Target, s.What),
		})
	}
	return rows
}

func (p *pane) changeRows() []row {
	var rows []row
	for _, c := range p.changes() {
		r := row{group: "Changed since the signature"}
		switch {
		case c.Before == nil:
			r.Pair, r.mark, r.note, r.detail = c.After.Pair(), draw.Text(draw.Good, "+"), "new", "The signature does not cover it. Sign again to close it."
		case c.After == nil:
			r.Pair, r.mark, r.note, r.detail = c.Before.Pair(), draw.Text(draw.Bad, "-"), "dropped", "It was signed, but the plan no longer closes it, so apply will skip it."
		default:
			r.Pair, r.mark, r.note, r.detail = c.After.Pair(), draw.Text(draw.Warn, "~"), "altered", "Its text, canonical or review is not as it was signed. Sign again."
			if c.Before.Canonical != c.After.Canonical {
				r.note = fmt.Sprintf("was into #%d", c.Before.Canonical)
			}
		}
		rows = append(rows, r)
	}
	return rows
}

// planRows puts closes first, and last what is not open any more.
func (p *pane) planRows(done []triage.Closure) []row {
	rank := func(r triage.Row) int {
		switch {
		case r.Review == triage.Accepted:
			return 0
		case r.Review == triage.Unreviewed:
			return 1
		case r.SkipReason != triage.SkipNotOpen:
			return 2
		default:
			return 3
		}
	}
	planned := slices.Clone(p.Board.Plan.Rows)
	slices.SortStableFunc(planned, func(a, b triage.Row) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a.SkipReason, b.SkipReason)) })
	closed := make(map[int]bool, len(done))
	for _, c := range done {
		closed[c.Number] = c.Outcome == triage.OutcomeClosed
	}
	var rows []row
	for _, r := range planned {
		if closed[r.Number] {
			continue
		}
		made := row{Pair: r.Pair(), mark: decide.RowMark(r), group: "To close, " + string(r.Review)}
		switch {
		case r.Action == triage.RowClose:
			made.about, made.detail = "The comment on ", p.Board.Plan.CommentFor(r.Canonical)
		case r.SkipReason == triage.SkipNotOpen:
			made.group, made.detail = "Closed already", fmt.Sprintf("#%d is no longer open.", r.Number)
		default:
			made.group = "Stays open: " + r.SkipReason.Explain()
			made.detail = fmt.Sprintf("To lift %s, %s.", r.SkipReason, r.SkipReason.Remedy())
		}
		rows = append(rows, made)
	}
	return rows
}
