// Package desk is what the panes share: one scope's board, the selection, and
// the ways to decide. Only the event loop touches it.
package desk

import (
	"context"
	"errors"
	"time"

	"dupcanon/db"
	"dupcanon/pipeline"
	"dupcanon/pipeline/closing"
	"dupcanon/pipeline/measure"
	"dupcanon/pipeline/review"
	"dupcanon/triage"
	"dupcanon/triage/plan"
	"dupcanon/triage/retrieve"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/jobs"
	"dupcanon/tui/internal/ui"
)

// PaneName is what a pane is called in the header.
type PaneName string

// The panes.
const (
	ClustersPane   PaneName = "Clusters"
	CandidatesPane PaneName = "Candidates"
	IntentPane     PaneName = "Intent"
	PlanPane       PaneName = "Plan"
	ConflictsPane  PaneName = "Conflicts"
	PipelinePane   PaneName = "Pipeline"
)

// Setting is what outlasts a change of scope.
type Setting struct {
	Host *ui.Host
	Env  *pipeline.Env
	Jobs *jobs.Runner
	Work jobs.Work
	// Demo says that the repository is fictional.
	Demo bool
	// Key and AllowedSigners are paths; empty means the default.
	Key, AllowedSigners string
	Browse              func(url string) error
	// TurnTo leaves this desk for that of another type, and returns the place there.
	TurnTo func(triage.ItemType) *Place
}

// Desk is one scope of one repository, laid out for review.
type Desk struct {
	Setting
	Scope triage.Scope
	// Place holds the selection, and is where the next visit starts.
	*Place

	// Board is never nil. It is replaced, not changed, so comparing pointers
	// tells whether anything is new.
	Board *plan.Board
	// Session is nil until the repository has been read from the store.
	Session *review.Session
	// Index is nil for the first moments, while Indexing.
	Index    *retrieve.Glossary
	Indexing bool
	Gate     triage.Gate
	// Sequels counts the closes to which something has happened since.
	Sequels int
	// Reloads counts how often stages' results have been taken in.
	Reloads int
	// Err is why the board could not be read.
	Err error

	reloading, reloadAgain, polling, watching bool
	// lastStage is when the latest stage that the board takes in had ended.
	lastStage time.Time
	// resumed is the selection that the last visit left.
	resumed triage.Pair
}

// New starts to load a scope.
func New(setting Setting, scope triage.Scope, place *Place) *Desk {
	d := &Desk{Setting: setting, Scope: scope, Place: place, resumed: place.Selection}
	d.Board = plan.New(&triage.Facts{Repo: d.Env.Repo, Scope: scope})
	d.Reload()
	return d
}

// Item returns an item without its body, or nil.
func (d *Desk) Item(number int) *triage.Item { return d.Board.Facts.Item(number) }

// Noun names one item of the scope.
func (d *Desk) Noun() string { return d.Scope.Type.Policy().Noun }

type loaded struct {
	session   *review.Session
	board     *plan.Board
	gate      triage.Gate
	lastStage time.Time
}

// Reload takes in what stages, labels and closes have stored.
func (d *Desk) Reload() {
	if d.reloadAgain = d.reloading; d.reloading {
		return
	}
	d.reloading = true
	l := loaded{session: d.Session}
	ui.Do(d.Host, func(ctx context.Context) (_ loaded, err error) {
		if l.lastStage, err = d.stagesEnded(ctx); err != nil {
			return l, err
		}
		if l.session == nil {
			l.session, err = review.Open(ctx, d.Env, review.Options{Scope: d.Scope, MinClose: d.Work.Options.MinClose})
		} else {
			_, err = l.session.Reload(ctx)
		}
		if err != nil {
			return l, err
		}
		l.board = l.session.Board()
		l.gate, err = measure.Gate(ctx, d.Env, l.board)
		return l, err
	}, func(l loaded, err error) {
		d.reloading, d.Err = false, err
		if d.Reloads++; err == nil {
			if it := l.board.Facts.Item(d.Selection.Number); d.Session == nil && d.Selection == d.resumed && it != nil && !it.IsOpen() {
				d.Selection = triage.Pair{} // it has closed since, so there is nothing to decide
			}
			if d.Session == nil {
				d.Board = l.board // what was decided before the visit is no news
			}
			d.Session, d.Gate, d.Sequels = l.session, l.gate, sequels(l.board)
			if d.lastStage = l.lastStage; !d.adopt(l.board) {
				d.CatchUp()
			}
			d.index()
		} else if d.Session != nil {
			d.Host.Fail(err)
		}
		if d.reloadAgain {
			d.Reload()
		}
	})
}

// sequels leaves out reopenings, which have had their answer: the pair stands rejected.
func sequels(board *plan.Board) int {
	numbers := make(map[int]bool)
	for _, s := range closing.Aftermath(board.Facts) {
		if s.Kind != closing.WasReopened && !board.Facts.Item(s.Closure.Number).IsOpen() {
			numbers[s.Closure.Number] = true
		}
	}
	return len(numbers)
}

// adopt refuses a board that was overtaken on its way to the event loop.
func (d *Desk) adopt(board *plan.Board) bool {
	if len(board.Facts.Decisions) < len(d.Board.Facts.Decisions) {
		return false
	}
	d.announce(board)
	d.Board = board
	return true
}

// index learns the boilerplate and the rare words, and does so again when the
// items have grown by a tenth.
func (d *Desk) index() {
	items := len(d.Board.Facts.Items)
	if d.Indexing || items == 0 || (d.Index != nil && items <= d.Index.Len()*11/10) {
		return
	}
	d.Indexing = true
	ui.DoLong(d.Host, d.Session.Glossary, func(index *retrieve.Glossary, err error) {
		if d.Indexing = false; err != nil {
			d.Host.Fail(err)
			return
		}
		d.Index = index
		d.index()
	})
}

// Vacant is what a pane shows in place of itself while there are no items. It
// is nil once there are some.
func (d *Desk) Vacant(size draw.Size) []draw.Line {
	say := func(sentence string) draw.Line { return ui.Advice(draw.Plain, sentence) }
	switch {
	case len(d.Board.Facts.Items) > 0:
		return nil
	case d.Reloads == 0:
		return ui.Empty(size, "Loading…")
	case !d.Scope.Type.Policy().Closes && (d.Err == nil || errors.Is(d.Err, db.ErrUnknownRepo)):
		return ui.Empty(size, "No documents are stored", say("`dupcanon docs ingest PATH` reads some, and {t} turns to the issues."))
	case d.Jobs.Running() != "":
		return ui.Empty(size, "Fetching "+d.Env.Repo.String()+"…", say("Open items come first, and pairs appear here as they are found."))
	case d.Jobs.Err != nil:
		return ui.Empty(size, "The pipeline stopped", append(draw.Lines(draw.Bad, d.Jobs.Err.Error()), nil, say("{R} tries again."))...)
	case errors.Is(d.Err, db.ErrUnknownRepo):
		return ui.Empty(size, d.Env.Repo.String()+" is new here",
			say("Press {R} to fetch its issues and pull requests and look for duplicates. You can review while that runs."), nil,
			say("It only reads from GitHub, and asks before any text goes to a model."))
	case d.Err != nil:
		return ui.Empty(size, "The database could not be read", append(draw.Lines(draw.Bad, d.Err.Error()), nil, say("{R} tries again."))...)
	default:
		return ui.Empty(size, "No "+d.Scope.Type.Plural()+" are stored", say("{R} runs the pipeline, and {t} turns to the next type."))
	}
}
