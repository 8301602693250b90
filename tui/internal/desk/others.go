package desk

import (
	"context"
	"fmt"
	"time"

	"dupcanon/triage"
	"dupcanon/triage/plan"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/ui"
)

// CatchUp takes in the decisions made elsewhere.
func (d *Desk) CatchUp() {
	if d.Session == nil || d.polling {
		return
	}
	d.polling = true
	ui.Do(d.Host, d.Session.CatchUp, func(board *plan.Board, err error) {
		if d.polling = false; err != nil {
			d.Host.Fail(err)
			return
		}
		d.adopt(board)
	})
}

// announce tells of what teammates have decided since the board in view. A
// reopening is nobody's decision, and the Plan pane tells of it.
func (d *Desk) announce(board *plan.Board) {
	for _, decision := range board.Facts.Decisions[len(d.Board.Facts.Decisions):] {
		switch {
		case decision.By == d.Env.User, decision.Via == triage.ViaReopen:
		case board.Clusters.Rulings.Dispute(decision.Pair) != nil:
			d.Host.Mention(draw.Warn, news(decision)+" The pair is disputed, and stays out of the plan until someone settles it.")
		default:
			d.Host.Mention(draw.Accent, news(decision))
		}
	}
}

func news(d triage.Decision) string {
	if d.Target == 0 {
		return fmt.Sprintf("%s %s #%d.", d.By, d.Action.Past(), d.Number)
	}
	return fmt.Sprintf("%s %s %s.", d.By, d.Action.Past(), d.Pair)
}

// WatchStages reloads once another process has finished a stage, such as a
// teammate's sync or apply.
func (d *Desk) WatchStages() {
	if d.Session == nil || d.watching || d.Jobs.Running() != "" {
		return
	}
	d.watching = true
	ui.Do(d.Host, d.stagesEnded, func(ended time.Time, err error) {
		// CatchUp reports a database that cannot be read.
		if d.watching = false; err == nil && !d.reloading && ended.After(d.lastStage) {
			d.Reload()
		}
	})
}

func (d *Desk) stagesEnded(ctx context.Context) (latest time.Time, _ error) {
	repo, err := d.Env.Stored(ctx)
	if err != nil {
		return latest, err
	}
	runs, err := repo.Stages.Latest(ctx)
	for _, run := range runs {
		if ended := run.StartedAt.Add(run.Duration); run.Scope.Type == d.Scope.Type && ended.After(latest) {
			latest = ended
		}
	}
	return latest, err
}
