// Package closeplan is the Plan pane: what would close and what would not, the
// signature, applying it, and what has happened to earlier closes.
package closeplan

import (
	"context"
	"slices"

	"dupcanon/pipeline/closing"
	"dupcanon/triage/plan"
	"dupcanon/tui/internal/desk"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/ui"
)

type pane struct {
	*desk.Desk
	cursor ui.List
	rows   []row
	// followed is the selected item as the cursor last heard of it.
	followed int

	standing standing
	// assessed is what standing was last asked for.
	assessed assessment
	// acceptedOnly is the reviewer's wish to leave out what the gate would allow.
	acceptedOnly bool
	// live holds the outcomes of this visit's last apply or undo.
	live *outcomes
	// built is what rows were made from.
	built struct {
		board    *plan.Board
		signed   *closing.Signed
		outcomes int
	}
}

// standing is how a board's plan stands to be signed.
type standing struct {
	board           *plan.Board
	whole, accepted closing.Summary
	signed          *closing.Signed
}

type assessment struct {
	board   *plan.Board
	reloads int
}

// New returns the pane.
func New(d *desk.Desk) ui.Pane {
	p := &pane{Desk: d, live: &outcomes{}}
	p.cursor.Moved = func() { d.Selection, p.live.follows = p.rows[p.cursor.Cursor].Pair, false }
	return p
}

func (p *pane) Show() { p.followed = 0 }

func (p *pane) Sync(draw.Size) {
	if p.Session == nil {
		return
	}
	if a := (assessment{p.Board, p.Reloads}); a != p.assessed {
		p.assess(a)
	}
	p.refresh()
	if selected, _ := p.selected(); p.followed != p.Selection.Number && selected.Number != p.Selection.Number {
		if at := slices.IndexFunc(p.rows, func(r row) bool { return r.Number == p.Selection.Number }); at >= 0 {
			p.cursor.Cursor = at
		}
	}
	p.followed = p.Selection.Number
}

// refresh makes the rows again if need be, and keeps the cursor on its item.
func (p *pane) refresh() {
	done := p.live.list()
	if p.built.board == p.Board && p.built.signed == p.standing.signed && p.built.outcomes == len(done) {
		return
	}
	p.built.board, p.built.signed, p.built.outcomes = p.Board, p.standing.signed, len(done)
	selected, _ := p.selected()
	p.rows = p.makeRows(done)
	at := slices.IndexFunc(p.rows, func(r row) bool { return r.Number == selected.Number && r.group == selected.group })
	if at < 0 {
		at = slices.IndexFunc(p.rows, func(r row) bool { return r.Number == selected.Number })
	}
	if p.live.running && p.live.follows {
		at = len(done) - 1
	}
	p.cursor.Len, p.cursor.Cursor = len(p.rows), max(at, 0)
}

func (p *pane) selected() (row, bool) {
	if len(p.rows) == 0 {
		return row{}, false
	}
	return p.rows[p.cursor.Cursor], true
}

func (p *pane) assess(a assessment) {
	p.assessed = a
	ui.Do(p.Host, func(ctx context.Context) (s standing, err error) {
		s.board = a.board
		if s.whole, err = closing.Describe(ctx, p.Env, a.board, a.board.Plan); err != nil {
			return s, err
		}
		if s.accepted, err = closing.Describe(ctx, p.Env, a.board, plan.AcceptedOnly(a.board.Plan)); err != nil {
			return s, err
		}
		s.signed, err = closing.LastSigned(ctx, p.Env, p.Scope)
		return s, err
	}, func(s standing, err error) {
		if err != nil {
			p.Host.Fail(err)
		} else if a == p.assessed {
			p.standing = s
		}
	})
}

// leavesOut reports whether a signature would cover only the accepted closes.
func (p *pane) leavesOut() bool {
	whole := p.standing.whole
	return whole.Unreviewed > 0 && (p.acceptedOnly || whole.Blocked != "")
}

// covered is what a signature would cover.
func (p *pane) covered() closing.Summary {
	if p.leavesOut() {
		return p.standing.accepted
	}
	return p.standing.whole
}

// changes are those of what could be signed now against what was, and is
// still to be applied.
func (p *pane) changes() []closing.Change {
	s := p.standing
	if s.signed == nil || s.signed.Left == 0 {
		return nil
	}
	now := s.board.Plan
	if p.leavesOut() {
		now = plan.AcceptedOnly(now)
	}
	return slices.DeleteFunc(closing.Changes(s.signed.Run.Plan, now), func(c closing.Change) bool {
		return s.board.Clusters.Rulings.ClosedInto(c.Number) != 0
	})
}

func (p *pane) Keys() []ui.Binding {
	keys := []ui.Binding{
		{Keys: "s", Help: "sign the plan", Hint: "sign", Disabled: p.whyNotSign(), Run: p.offerSignature},
		{Keys: "a", Help: "apply the signed plan", Hint: "apply", Disabled: p.whyNotApply(), Run: p.offerApply},
		{Keys: "i", Help: "unreviewed closes in or out", Hint: "unreviewed in/out", Disabled: p.whyNotInclude(), Run: func() {
			p.acceptedOnly, p.built.board = !p.acceptedOnly, nil
		}},
	}
	if p.live.running {
		keys = append(keys, ui.Binding{Keys: "c", Help: "stop", Hint: "stop", Run: p.Jobs.Cancel})
	}
	selected, ok := p.selected()
	if !ok {
		return keys
	}
	return slices.Concat(keys, []ui.Binding{
		{Keys: "enter", Help: "show the pair, to decide it", Hint: "show pair", Run: func() { p.Selection, p.Pane = selected.Pair, desk.ClustersPane }},
		{Keys: "u", Help: "reopen what dupcanon closed", Hint: "reopen", Disabled: p.whyNotUndo(selected), Run: func() { p.offerUndo(selected) }},
	}, p.cursor.Keys("row"), p.LinkKeys(selected.Pair))
}

func (p *pane) whyNotInclude() string {
	switch whole := p.standing.whole; {
	case whole.Unreviewed == 0:
		return "The plan has no unreviewed close."
	case whole.Blocked != "":
		return ui.Sentence(whole.Blocked)
	default:
		return ""
	}
}
