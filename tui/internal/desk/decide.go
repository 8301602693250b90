package desk

import (
	"context"
	"errors"
	"fmt"

	"dupcanon/pipeline/review"
	"dupcanon/triage"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/ui"
)

// Decide stores a request and says what came of it. If it was stored, then runs
// with the new board in place.
func (d *Desk) Decide(req review.Request, then func()) {
	session := d.Session
	ui.Write(d.Host, func(ctx context.Context) (review.Outcome, error) { return session.Decide(ctx, req) },
		func(outcome review.Outcome, err error) {
			if d.Report(outcome, err) {
				then()
			}
		})
}

// Undo takes back the user's latest act, and selects the pair that it was on.
func (d *Desk) Undo() {
	session := d.Session
	ui.Write(d.Host, func(ctx context.Context) (review.Outcome, error) { return session.Undo(ctx, triage.ViaKey) },
		func(outcome review.Outcome, err error) {
			if d.Report(outcome, err) && outcome.Decisions[0].Target != 0 {
				d.Selection = outcome.Decisions[0].Pair
			}
		})
}

// Report says what came of a decision, takes in its board, and reports whether it
// was stored.
func (d *Desk) Report(outcome review.Outcome, err error) bool {
	if err == nil {
		d.adopt(outcome.Board)
	}
	switch {
	case errors.Is(err, review.ErrNothingToUndo):
		d.Host.Say(draw.Warn, ui.Sentence(err.Error()))
	case err != nil:
		d.Host.Say(draw.Bad, "Not saved: "+err.Error())
	case outcome.Blocked != "" || outcome.Disputed:
		d.Host.Say(draw.Warn, outcome.Message)
	default:
		d.Host.Say(draw.Good, outcome.Message)
	}
	return err == nil
}

// PairOf returns the pair that says most about an item. Its Target is 0 if the
// item is in none.
func (d *Desk) PairOf(number int) triage.Pair {
	if row, ok := d.Board.Row(number); ok {
		return row.Pair()
	}
	var pairs []triage.Pair
	for _, e := range d.Board.Queue {
		pairs = append(pairs, e.Pair)
	}
	for _, e := range d.Board.Fixed {
		pairs = append(pairs, e.Pair)
	}
	for _, row := range d.Board.Plan.Rows {
		pairs = append(pairs, row.Pair())
	}
	for _, p := range pairs {
		if p.Number == number || p.Target == number {
			return p
		}
	}
	return triage.Pair{Number: number}
}

// URL is an item's address. It is made here, since an imported item's own may
// be anything.
func (d *Desk) URL(number int) string {
	if it := d.Item(number); it != nil && it.Passage != nil && len(it.Passage.Origins) > 0 {
		return fmt.Sprintf("%s:%d", it.Passage.Origins[0].Location, it.Passage.Origins[0].StartLine)
	}
	return d.Env.Repo.ItemURL(d.Scope.Type, number)
}

// LinkKeys open a pair's items in the browser, and copy their addresses.
func (d *Desk) LinkKeys(p triage.Pair) []ui.Binding {
	open := func(number int) func() {
		return func() {
			url := d.URL(number)
			d.Host.Say(draw.Plain, "Opening "+url)
			ui.DoLong(d.Host, func(context.Context) (struct{}, error) { return struct{}{}, d.Browse(url) }, func(_ struct{}, err error) {
				if err != nil {
					d.Host.Say(draw.Warn, fmt.Sprintf("No browser opened %s (%v); set BROWSER, or copy it with y.", url, err))
				}
			})
		}
	}
	copyURL := func(number int) func() {
		return func() {
			d.Host.Copy(d.URL(number))
			d.Host.Say(draw.Plain, "Copied "+d.URL(number))
		}
	}
	var fictional string
	if d.Demo {
		fictional = "The demo's repository is fictional, so there is no page to open."
	} else if !d.Scope.Type.Policy().Closes {
		fictional = "A chunk has no page; y copies its file and line."
	}
	return []ui.Binding{
		{Keys: "o", Help: "open it in the browser", Disabled: fictional, Run: open(p.Number)},
		{Keys: "O", Help: "open the other one", Disabled: fictional, Run: open(p.Target)},
		{Keys: "y", Help: "copy the item's URL", Run: copyURL(p.Number)},
		{Keys: "Y", Help: "copy the other one's", Run: copyURL(p.Target)},
	}
}
