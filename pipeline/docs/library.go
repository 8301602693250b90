package docs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"dupcanon/db"
	"dupcanon/pipeline"
	"dupcanon/triage"
	"dupcanon/triage/plan"
)

// Library is a collection's chunks, with what has been found of them.
type Library struct {
	Board *plan.Board
	// flagged holds, for each chunk, those in a pending contradiction with it.
	flagged map[int][]int
	queued  map[int][]int
}

// ErrNoDocuments is wrapped in the error for a collection that never had a chunk.
var ErrNoDocuments = errors.New("no documents with any text")

func stored(ctx context.Context, env *pipeline.Env) (*db.Repo, error) {
	repo, err := env.Store.Repo(ctx, env.Repo)
	var counts db.ItemCounts
	if err == nil {
		counts, err = repo.Items.Counts(ctx, triage.Chunk)
	}
	if errors.Is(err, db.ErrUnknownRepo) || err == nil && counts == (db.ItemCounts{}) {
		return nil, fmt.Errorf("%[1]s has %[2]w: check the name, or add some with `dupcanon docs ingest -R %[1]s PATH`", env.Repo, ErrNoDocuments)
	}
	return repo, err
}

// Load reads the collection as it is stored.
func Load(ctx context.Context, env *pipeline.Env) (*Library, error) {
	repo, err := stored(ctx, env)
	if err != nil {
		return nil, err
	}
	facts, err := repo.Facts(ctx, Scope())
	if err != nil {
		return nil, err
	}
	if facts.Items, err = repo.Items.List(ctx, triage.Chunk); err != nil {
		return nil, err
	}
	return newLibrary(plan.New(&facts)), nil
}

// newLibrary takes a board whose items have their bodies.
func newLibrary(board *plan.Board) *Library {
	l := &Library{Board: board, flagged: make(map[int][]int), queued: make(map[int][]int)}
	tie := func(ties map[int][]int, p triage.Pair) {
		ties[p.Number], ties[p.Target] = append(ties[p.Number], p.Target), append(ties[p.Target], p.Number)
	}
	for _, c := range board.Clusters.Rulings.Conflicts {
		if c.Status() == triage.ConflictPending {
			tie(l.flagged, c.Pair)
		}
	}
	for _, e := range board.Queue {
		tie(l.queued, e.Pair)
	}
	return l
}

// Action is what became of a passage.
type Action string

// The actions.
const (
	StoredAsNew Action = "new"
	Merged      Action = "merged" // into identical text, or into its class's canonical
	Linked      Action = "linked" // to a chunk that adds to it, or that waits for review with it
	Flagged     Action = "flagged"
	Archived    Action = "archived"
)

// Outcome is what became of the passage at one place.
type Outcome struct {
	triage.Origin
	Number int
	Action Action
	// Canonical is the chunk that stands for it, which may be its own.
	Canonical int
	// Related are the chunks that it contradicts, or is linked to.
	Related []int
}

// Outcomes returns those of the passages in the files that were read, in order.
func (l *Library) Outcomes(r *Reading) []Outcome {
	read := make(map[string]bool, len(r.Files))
	for i := range r.Files {
		read[r.Files[i].Location] = true
	}
	var outcomes []Outcome
	for i := range l.Board.Facts.Items {
		it := &l.Board.Facts.Items[i]
		own := l.outcome(it.Number)
		// The copy that was there first is the one that the others merged into.
		first := slices.MinFunc(it.Passage.Origins, func(a, b triage.Origin) int { return a.Ingested.Compare(b.Ingested) })
		for _, own.Origin = range it.Passage.Origins {
			switch {
			case !read[own.Location]:
			case own.Origin == first || own.Action == Archived:
				outcomes = append(outcomes, own)
			default:
				outcomes = append(outcomes, Outcome{Origin: own.Origin, Number: it.Number, Action: Merged, Canonical: own.Canonical})
			}
		}
	}
	slices.SortFunc(outcomes, func(a, b Outcome) int { return a.Compare(b.Origin) })
	return outcomes
}

func (l *Library) outcome(number int) Outcome {
	o := Outcome{Number: number, Action: StoredAsNew, Canonical: l.Board.Representative(number)}
	switch {
	case l.Board.Clusters.Rulings.Archived(number):
		o.Action = Archived
	case len(l.flagged[number]) > 0:
		o.Action, o.Related = Flagged, l.flagged[number]
	case o.Canonical != number:
		o.Action = Merged
	default:
		o.Related = slices.Clone(l.queued[number])
		for _, f := range l.Board.Evidence.Links(number) {
			o.Related = append(o.Related, f.Other(number))
		}
		slices.Sort(o.Related)
		if o.Related = slices.Compact(o.Related); len(o.Related) > 0 {
			o.Action = Linked
		}
	}
	return o
}

// Record is a canonical chunk, as a retrieval index takes it.
type Record struct {
	// ID is the same in every store, for as long as the text is.
	ID     string
	Number int
	// Text opens with every heading that the chunk or a variant stands under.
	Text    string
	Origins []triage.Origin
}

// Records returns the canonical chunks, in the order of their documents.
func (l *Library) Records() []Record {
	origins := make(map[int][]triage.Origin)
	for i := range l.Board.Facts.Items {
		if it := &l.Board.Facts.Items[i]; !l.Board.Clusters.Rulings.Archived(it.Number) {
			canonical := l.Board.Representative(it.Number)
			origins[canonical] = append(origins[canonical], it.Passage.Origins...)
		}
	}
	records := make([]Record, 0, len(origins))
	for number, all := range origins {
		it := l.Board.Facts.Item(number)
		r := Record{ID: it.Passage.Key, Number: number, Origins: slices.SortedFunc(slices.Values(all), triage.Origin.Compare)}
		if it.Passage.Only != "" {
			r.ID += ":" + it.Passage.Origins[0].Path
		}
		r.Text = strings.TrimSpace(headings(r.Origins) + "\n" + it.Body)
		records = append(records, r)
	}
	slices.SortFunc(records, func(a, b Record) int { return a.Origins[0].Compare(b.Origins[0]) })
	return records
}

// headings joins the origins' leads, but for those that another one ends in.
func headings(origins []triage.Origin) string {
	joined := "\n"
	for _, o := range slices.SortedStableFunc(slices.Values(origins), func(a, b triage.Origin) int {
		return strings.Count(b.Lead, "\n") - strings.Count(a.Lead, "\n")
	}) {
		if o.Lead != "" && !strings.Contains(joined, "\n"+o.Lead+"\n") {
			joined += o.Lead + "\n"
		}
	}
	return joined
}
