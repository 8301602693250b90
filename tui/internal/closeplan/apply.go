package closeplan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"dupcanon/pipeline"
	"dupcanon/pipeline/closing"
	"dupcanon/triage"
	"dupcanon/triage/text"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/jobs"
	"dupcanon/tui/internal/ui"
)

// outcomes gathers the rows of an apply or an undo as they are done.
type outcomes struct {
	heading string
	total   int
	running bool
	// follows keeps the cursor on the newest row, until the reviewer moves it.
	follows bool

	mu   sync.Mutex
	rows []triage.Closure
}

func (o *outcomes) add(c triage.Closure) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.rows = append(o.rows, c)
}

func (o *outcomes) list() []triage.Closure {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clip(o.rows)
}

// writes is an apply or an undo.
type writes struct {
	title, verb, heading string
	run                  func(ctx context.Context, env *pipeline.Env, confirm func(closing.Prospect) error, onRow func(triage.Closure)) (closing.Result, error)
}

func (p *pane) whyNotApply() string {
	if s := p.standing.signed; s == nil || s.Left == 0 {
		return "No signed plan is waiting; press s to sign one."
	}
	return p.Jobs.Busy()
}

func (p *pane) offerApply() {
	id := p.standing.signed.Run.ID
	p.offer(writes{"Apply run " + id, "close", "Applied",
		func(ctx context.Context, env *pipeline.Env, confirm func(closing.Prospect) error, onRow func(triage.Closure)) (closing.Result, error) {
			return closing.Apply(ctx, env, closing.ApplyOptions{RunID: id, AllowedSigners: p.AllowedSigners, Confirm: confirm, OnRow: onRow})
		}})
}

// closedBy returns the run that closed an item, or "".
func (p *pane) closedBy(number int) string {
	for _, c := range p.Board.Facts.Closures {
		if c.Number == number && c.Outcome == triage.OutcomeClosed {
			return c.RunID
		}
	}
	return ""
}

func (p *pane) whyNotUndo(r row) string {
	if p.closedBy(r.Number) == "" {
		return fmt.Sprintf("#%d does not stand closed by dupcanon.", r.Number)
	}
	return p.Jobs.Busy()
}

func (p *pane) offerUndo(r row) {
	id := p.closedBy(r.Number)
	p.offer(writes{fmt.Sprintf("Reopen #%d", r.Number), "reopen", "Reopened",
		func(ctx context.Context, env *pipeline.Env, confirm func(closing.Prospect) error, onRow func(triage.Closure)) (closing.Result, error) {
			return closing.Undo(ctx, env, closing.UndoOptions{RunID: id, Numbers: []int{r.Number}, Confirm: confirm, OnRow: onRow})
		}})
}

var errOnlyLooking = errors.New("not confirmed yet")

// offer runs the writes as far as their question, to show it. No lock is held
// while the reviewer reads.
func (p *pane) offer(w writes) {
	var shown closing.Prospect
	c := p.confirm(w.title, func() { p.start(w, shown) })
	ui.Do(p.Host, func(ctx context.Context) (prospect closing.Prospect, err error) {
		_, err = w.run(ctx, p.Env, func(found closing.Prospect) error {
			prospect = found
			return errOnlyLooking
		}, nil)
		return prospect, err
	}, func(prospect closing.Prospect, err error) {
		switch {
		case err == nil:
			c.Text = ui.Paragraphs(draw.Text(draw.Plain, "Nothing is left to do."))
			p.Reload()
		case !errors.Is(err, errOnlyLooking):
			c.Text = ui.Paragraphs(draw.Lines(draw.Bad, "Nothing was written: "+err.Error())...)
		default:
			shown = prospect
			p.ask(c, w.verb, prospect.Pairs, p.warning(w, prospect)...)
		}
	})
}

func (p *pane) warning(w writes, prospect closing.Prospect) []draw.Line {
	lines := []draw.Line{draw.Textf(draw.Bold|draw.Warn, "This comments on and %ss %s in %s.", w.verb, text.Count(len(prospect.Pairs), p.Noun()), prospect.Repo)}
	if prospect.ApprovedBy != "" {
		lines = append(lines, draw.Textf(draw.Plain, "Approved by %s, with the key of %s. Each is read again first, and skipped if it has changed.", prospect.ApprovedBy, prospect.KeyOf))
	}
	if p.Demo {
		return append(lines, draw.Text(draw.Plain, "In the demo, GitHub is a sandbox in memory."))
	}
	return append(lines, draw.Textf(draw.Plain, "At the pace GitHub allows, it takes at least %s.", prospect.Takes.Round(time.Second)))
}

func (p *pane) start(w writes, shown closing.Prospect) {
	if busy := p.Jobs.Busy(); busy != "" {
		p.Host.Say(draw.Warn, busy)
		return
	}
	live := &outcomes{heading: w.heading, total: len(shown.Pairs), running: true, follows: true}
	p.live, p.built.board = live, nil
	var result closing.Result
	p.Jobs.Start(jobs.Job{
		Name: "the writes to GitHub", Writes: true,
		Run: func(ctx context.Context, env *pipeline.Env) (_ *jobs.Offer, err error) {
			result, err = w.run(ctx, env, func(now closing.Prospect) error {
				if !slices.Equal(now.Pairs, shown.Pairs) {
					return errors.New("nothing was written: the items are no longer those that you confirmed; try again")
				}
				return nil
			}, live.add)
			return nil, err
		},
		Ended: func(err error) {
			p.refresh()
			live.running = false
			switch counts := result.Report.Counts; {
			case errors.Is(err, context.Canceled):
				p.Host.Say(draw.Warn, "Stopped. What was done is recorded, and the same key goes on from there.")
			case err != nil:
				p.Host.Fail(err)
			case counts[pipeline.Failed]+counts[pipeline.Skipped] > 0:
				p.Host.Say(draw.Warn, "Done: "+counts.String()+".")
			default:
				p.Host.Say(draw.Good, "Done: "+counts.String()+".")
			}
		},
	})
}
