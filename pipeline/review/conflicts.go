package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"dupcanon/pipeline"
	"dupcanon/triage"
	"dupcanon/triage/plan"
	"dupcanon/triage/text"
)

// Contradiction is a conflict with its two items, bodies included.
type Contradiction struct {
	*triage.Conflict
	A, B *triage.Item
}

// Contradictions returns the board's, newest first.
func (s *Session) Contradictions(ctx context.Context) ([]Contradiction, error) {
	conflicts := s.Board().Clusters.Rulings.Conflicts
	var numbers []int
	for _, c := range conflicts {
		numbers = append(numbers, c.Number, c.Target)
	}
	items, err := s.Items(ctx, numbers...)
	if err != nil {
		return nil, err
	}
	whole := triage.Facts{Items: items}
	found := make([]Contradiction, len(conflicts))
	for i, c := range conflicts {
		found[i] = Contradiction{c, whole.Item(c.Number), whole.Item(c.Target)}
	}
	return found, nil
}

// DescribeRuling says who ruled what, when and why.
func DescribeRuling(r triage.Resolution) string {
	did := map[triage.Ruling]string{
		triage.KeepOne: fmt.Sprintf("kept #%d", r.Kept), triage.KeepBoth: "kept both", triage.Ignore: "ignored it", triage.Reopen: "reopened it",
	}[r.Ruling]
	said := fmt.Sprintf("%s %s on %s", r.By, did, r.At.Format(time.DateOnly))
	if r.Note == "" {
		return said + "."
	}
	return said + ": " + r.Note
}

// Resolve is a reviewer's ruling on one contradiction.
type Resolve struct {
	Conflict string // its ID
	Ruling   triage.Ruling
	// Kept is the number of the item that holds, under KeepOne.
	Kept int
	Note string
}

// Resolve puts a ruling on record. A later one replaces it.
func (s *Session) Resolve(ctx context.Context, req Resolve) (Outcome, error) {
	board, err := s.Reload(ctx)
	if err != nil {
		return Outcome{}, err
	}
	conflicts := board.Clusters.Rulings.Conflicts
	at := slices.IndexFunc(conflicts, func(c *triage.Conflict) bool { return c.ID == req.Conflict })
	if at < 0 {
		return Outcome{}, fmt.Errorf("there is no contradiction %s any more: one of its texts has changed or gone", req.Conflict)
	}
	c := conflicts[at]
	switch {
	case utf8.RuneCountInString(req.Note) > triage.MaxNote:
		return Outcome{}, fmt.Errorf("the note is longer than %d characters; shorten it", triage.MaxNote)
	case req.Ruling == triage.Reopen && c.Status() == triage.ConflictPending:
		return Outcome{}, errors.New("that contradiction is pending, so there is no ruling to take back")
	case req.Ruling == triage.KeepOne && req.Kept != c.Number && req.Kept != c.Target:
		return Outcome{}, fmt.Errorf("that contradiction is between %s; keep one of those", c.Pair)
	}
	res := triage.Resolution{
		Conflict: c.ID, Description: c.Description, Type: c.Type, Pair: c.Pair,
		Ruling: req.Ruling, Kept: req.Kept, Note: triage.NormalizeText(req.Note), By: s.env.User, At: s.env.Now(),
	}
	if err := s.repo.Resolutions.Append(ctx, res); err != nil {
		return Outcome{}, err
	}
	s.env.Log.Info("resolved", "repo", s.env.Repo.String(), "type", c.Type, "stage", "review",
		"item_id", c.Number, "target", c.Target, "status", req.Ruling)
	if board, err = s.Reload(ctx); err != nil {
		return Outcome{}, err
	}
	return Outcome{Board: board, Message: explainRuling(board, res)}, nil
}

func explainRuling(board *plan.Board, res triage.Resolution) string {
	switch other := res.Other(res.Kept); {
	case res.Ruling == triage.KeepBoth:
		return fmt.Sprintf("Kept both: %s stay apart.", res.Pair)
	case res.Ruling == triage.Ignore:
		return fmt.Sprintf("Ignored: %s do not contradict each other.", res.Pair)
	case res.Ruling == triage.Reopen:
		return fmt.Sprintf("The contradiction between %s is pending again.", res.Pair)
	case board.Clusters.Rulings.Archived(other):
		return fmt.Sprintf("Kept #%d and archived #%d. Its files are as they were: correct them.", res.Kept, other)
	default:
		return fmt.Sprintf("Kept #%d. #%d stays open; to close it into #%[1]d, accept the pair.", res.Kept, other)
	}
}

// refuseContradiction says why no accept may join two items.
func refuseContradiction(c *triage.Conflict) error {
	if c.Status() == triage.ConflictPending {
		return fmt.Errorf("accepting would join %s, which contradict each other; resolve that first, in the Conflicts pane or with `dupcanon conflicts resolve %s`", c.Pair, c.ID)
	}
	return fmt.Errorf("accepting would join %s, which %s kept apart; take that back with `dupcanon conflicts resolve %s --reopen`", c.Pair, c.Standing().By, c.ID)
}

// explainMerge words a decision on items that merge and never close.
func (o *Outcome) explainMerge(d triage.Decision) string {
	clusters := o.Board.Clusters
	switch {
	case len(o.Decisions) > 1:
		return fmt.Sprintf("%s %d pairs.", text.Capital(d.Action.Past()), len(o.Decisions))
	case d.Action == triage.Reject:
		return fmt.Sprintf("Kept both: %s stay apart for good.", d.Pair)
	case d.Action == triage.Skip:
		return fmt.Sprintf("Skipped %s: not merged until undone.", d.Pair)
	case clusters.Rulings.Archived(d.Number):
		return fmt.Sprintf("Archived #%d, which #%d supersedes.", d.Number, clusters.Rulings.Successor(d.Number))
	case o.Row == nil || o.Row.Action != triage.RowMerge:
		return fmt.Sprintf("Accepted, but %s are not merged: one is archived, or its class waits for review.", d.Pair)
	default:
		return fmt.Sprintf("Merged #%d into #%d.", o.Row.Number, o.Row.Canonical)
	}
}

// FindChunk returns the chunk with that number, body included.
func FindChunk(ctx context.Context, env *pipeline.Env, number int) (*triage.Item, error) {
	repo, err := env.Stored(ctx)
	if err != nil {
		return nil, err
	}
	chunks, err := repo.Items.Get(ctx, triage.Chunk, number)
	switch {
	case err != nil:
		return nil, err
	case len(chunks) == 0:
		return nil, fmt.Errorf("%s has no chunk #%d; `dupcanon search --type doc` gives their numbers", env.Repo, number)
	case !chunks[0].IsOpen():
		return nil, fmt.Errorf("the text of chunk #%d is no longer in any document", number)
	default:
		return &chunks[0], nil
	}
}
