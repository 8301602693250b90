package tui

import (
	"context"
	"slices"

	"dupcanon/triage"
	"dupcanon/tui/internal/desk"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/finder"
	"dupcanon/tui/internal/ui"
)

// scope is the one in which a type is reviewed. Only what closes has intent cards.
func (r *root) scope(t triage.ItemType) triage.Scope {
	if !t.Policy().Closes {
		return triage.Scope{Type: t, Source: triage.SourceRaw}
	}
	return triage.Scope{Type: t, Source: r.opts.Source}
}

// findTypes looks for documents. A name that has nothing else is only a
// collection's, so GitHub is not asked about it.
func (r *root) findTypes() {
	env := r.desk.Env
	r.types = nil
	ui.Do(r.host, func(ctx context.Context) (stored []triage.ItemType, err error) {
		repo, err := env.Stored(ctx)
		for _, t := range triage.Types() {
			if err != nil {
				break
			}
			counts, countErr := repo.Items.Counts(ctx, t)
			if err = countErr; counts.Open+counts.Closed > 0 {
				stored = append(stored, t)
			}
		}
		return stored, err
	}, func(stored []triage.ItemType, _ error) { // the desk meets the same error, and shows it
		if r.desk.Env != env {
			return
		}
		if r.types = triage.GitHubTypes(); !slices.Contains(stored, triage.Chunk) {
			return
		}
		if r.types = triage.Types(); !env.Repo.OnGitHub() {
			r.types = []triage.ItemType{triage.Chunk}
		}
		work, chunks := &r.desk.Work, r.scope(triage.Chunk)
		switch {
		case r.opts.Type != "" || slices.Contains(work.Scopes, chunks) && len(stored) > 1:
		case len(stored) > 1 || r.opts.Demo:
			work.Scopes = append(slices.Clone(work.Scopes), chunks)
		default:
			if work.Scopes = []triage.Scope{chunks}; r.desk.Scope != chunks {
				r.turnTo(triage.Chunk)
			}
		}
	})
}

func (r *root) search(similarTo int) {
	finder.Open(r.desk, similarTo, func(it *triage.Item) {
		if it.Type == r.desk.Scope.Type {
			r.desk.Pane = desk.ClustersPane
			r.goTo(it.Number)
			return
		}
		place := r.turnTo(it.Type)
		place.Selection, place.Pane = triage.Pair{Number: it.Number}, desk.CandidatesPane
	})
}

// forClosing opens a pane that only the types which close have a use for.
func forClosing(open func(*desk.Desk) ui.Pane) func(*desk.Desk) ui.Pane {
	return func(d *desk.Desk) ui.Pane {
		if d.Scope.Type.Policy().Closes {
			return open(d)
		}
		return neverClosed{}
	}
}

type neverClosed struct{}

func (neverClosed) Show()                 {}
func (neverClosed) Sync(draw.Size)        {}
func (neverClosed) Keys() []ui.Binding    { return nil }
func (neverClosed) Caption(int) draw.Line { return nil }

func (neverClosed) View(size draw.Size) []draw.Line {
	return ui.Empty(size, "Documents have no cards and no close plan", ui.Advice(draw.Plain,
		"A merge takes effect at once, and changes no file. `dupcanon docs export` writes what is left."))
}
