package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"dupcanon/db"
	"dupcanon/pipeline"
	"dupcanon/triage"
	"dupcanon/triage/plan"
)

// Choice is a pair in the versions that the reviewer saw. A pin has no Target.
type Choice struct {
	Item   *triage.Item
	Target *triage.Item
}

// Request is one act of a reviewer. Its choices are undone together.
type Request struct {
	Action  triage.Action
	Via     triage.Via
	Choices []Choice
	// Shown is Board.Latest of the board from which the reviewer was shown the
	// pairs. Others' decisions up to there are overruled. Against a later one
	// that differs, the request starts a dispute.
	Shown int64
}

// Outcome is what a decision brought about.
type Outcome struct {
	// Decisions are the entries that were added to the log.
	Decisions []triage.Decision
	Board     *plan.Board
	// Row is the plan's row that the first decision bears on, if there is one.
	Row *triage.Row
	// Blocked is the guardrail that keeps an accepted item open.
	Blocked triage.SkipReason
	// Disputed says that a decision differs from one that its author had not seen.
	Disputed bool
	// Message says all this in a sentence or two. It holds no item's text.
	Message string
}

// ErrNothingToUndo is returned when the user has no decision in force.
var ErrNothingToUndo = errors.New("you have no decision to undo")

// Decide stores a request, or refuses all of it and says why.
func (s *Session) Decide(ctx context.Context, req Request) (Outcome, error) {
	if len(req.Choices) == 0 {
		return Outcome{}, errors.New("there is no pair to decide")
	}
	s.mu.Lock()
	defer s.mu.Unlock()

	board, err := s.catchUp(ctx, s.board)
	if err != nil {
		return Outcome{}, err
	}
	decisions := make([]triage.Decision, len(req.Choices))
	for i, choice := range req.Choices {
		d := s.decision(req.Action, req.Via)
		d.Number, d.ItemHash = choice.Item.Number, choice.Item.ContentHash
		if req.Action != triage.Pin {
			d.Target, d.TargetHash = choice.Target.Number, choice.Target.ContentHash
			d.Seen = lastSeq(board.Facts.Decisions, d.Pair, req.Shown)
		}
		if err := refuse(board, choice, d); err != nil {
			return Outcome{}, err
		}
		decisions[i] = d
	}
	outcome, err := s.store(ctx, decisions)
	if err != nil {
		return Outcome{}, err
	}
	outcome.explain()
	outcome.explainOthers(board)
	return outcome, nil
}

func (s *Session) decision(action triage.Action, via triage.Via) triage.Decision {
	return triage.Decision{Type: s.opts.Scope.Type, Action: action, Via: via, By: s.env.User, At: s.env.Now()}
}

// lastSeq finds the last entry on a pair, of those up to a Seq.
func lastSeq(log []triage.Decision, p triage.Pair, upTo int64) int64 {
	for _, d := range slices.Backward(log) {
		if d.Seq <= upTo && d.Key() == p.Key() {
			return d.Seq
		}
	}
	return 0
}

// refuse says why a decision cannot be stored, if it cannot.
func refuse(board *plan.Board, choice Choice, d triage.Decision) error {
	noun := d.Type.Policy().Noun
	for _, it := range []*triage.Item{choice.Item, choice.Target} {
		switch {
		case it == nil:
		case it.Type != d.Type:
			return fmt.Errorf("#%d is no %s; issues and pull requests are never duplicates of each other", it.Number, noun)
		case board.Facts.Item(it.Number) == nil:
			return fmt.Errorf("%s #%d arrived after this view was loaded; try again in a moment", noun, it.Number)
		}
	}
	switch {
	case d.Number == d.Target:
		return fmt.Errorf("#%d cannot be a duplicate of itself", d.Number)
	case d.Action == triage.Pin && !board.Facts.Item(d.Number).IsOpen():
		return fmt.Errorf("#%d cannot be the canonical: it is not open", d.Number)
	case d.Action != triage.Accept:
		return nil
	case !board.Facts.Current(d.Pair, d.ItemHash, d.TargetHash):
		return fmt.Errorf("one of %s was edited while you read it; read the new text and decide again", d.Pair)
	}
	if reject, ok := board.Clusters.Obstacle(d.Pair); ok {
		if reject.Action == "" {
			return refuseContradiction(board.Clusters.Rulings.Conflict(reject.Pair))
		}
		if dispute := board.Clusters.Rulings.Dispute(reject.Pair); dispute != nil {
			return fmt.Errorf("accepting would join %s, which are disputed: %s; settle that pair first", reject.Pair, Opinions(dispute...))
		}
		return fmt.Errorf("accepting would join %s, which %s rejected on %s; undo that reject, or accept that pair itself",
			reject.Pair, reject.By, reject.At.Format(time.DateOnly))
	}
	return nil
}

func (s *Session) store(ctx context.Context, decisions []triage.Decision) (Outcome, error) {
	stored, err := s.repo.Decisions.Append(ctx, decisions)
	if err != nil {
		return Outcome{}, err
	}
	for _, d := range stored {
		s.env.Log.Info("decided", "repo", s.env.Repo.String(), "type", d.Type, "stage", "review",
			"item_id", d.Number, "target", d.Target, "status", d.Action, "via", d.Via)
	}
	board, err := s.catchUp(ctx, s.board)
	return Outcome{Decisions: stored, Board: board}, err
}

// Undo takes back the user's latest act in this scope. It can be repeated all
// the way back, also in a later session.
func (s *Session) Undo(ctx context.Context, via triage.Via) (Outcome, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	board, err := s.catchUp(ctx, s.board)
	if err != nil {
		return Outcome{}, err
	}
	batch := lastBatch(board.Facts.Decisions, s.env.User)
	return s.undo(ctx, func(d triage.Decision) bool { return d.Batch == batch }, via)
}

// UndoEach takes back, as one act, the decisions in force that pick chooses.
func (s *Session) UndoEach(ctx context.Context, pick func(triage.Decision) bool, via triage.Via) (Outcome, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, err := s.catchUp(ctx, s.board); err != nil {
		return Outcome{}, err
	}
	return s.undo(ctx, pick, via)
}

func (s *Session) undo(ctx context.Context, pick func(triage.Decision) bool, via triage.Via) (Outcome, error) {
	var undone, undos []triage.Decision
	for _, d := range triage.InForce(s.board.Facts.Decisions) {
		if !pick(d) {
			continue
		}
		undo := s.decision(triage.Undo, via)
		undo.Pair, undo.ItemHash, undo.TargetHash = d.Pair, d.ItemHash, d.TargetHash
		undo.Undoes, undo.Seen = d.Seq, lastSeq(s.board.Facts.Decisions, d.Pair, s.board.Latest())
		undone, undos = append(undone, d), append(undos, undo)
	}
	if len(undos) == 0 {
		return Outcome{}, ErrNothingToUndo
	}
	outcome, err := s.store(ctx, undos)
	if err != nil {
		return Outcome{}, err
	}
	outcome.explainUndo(undone)
	return outcome, nil
}

// lastBatch finds the user's latest act in force, or 0. A reopening is a fact
// and a label belongs to its sample, so neither is undone from here.
func lastBatch(log []triage.Decision, user string) int64 {
	for _, d := range slices.Backward(triage.InForce(log)) {
		if d.By == user && d.Via != triage.ViaReopen && d.Via != triage.ViaLabel {
			return d.Batch
		}
	}
	return 0
}

// LastDecidedType returns the one of the types in which the user's latest act
// in force lies.
func LastDecidedType(ctx context.Context, env *pipeline.Env, types []triage.ItemType) (triage.ItemType, error) {
	repo, err := env.Stored(ctx)
	if err != nil {
		return "", err
	}
	var (
		latest int64
		found  triage.ItemType
	)
	for _, t := range types {
		log, err := repo.Decisions.Since(ctx, t, 0)
		if err != nil {
			return "", err
		}
		if batch := lastBatch(log, env.User); batch > latest {
			latest, found = batch, t
		}
	}
	if latest == 0 {
		return "", ErrNothingToUndo
	}
	return found, nil
}

// Find returns the issue or pull request with that number, body included.
func Find(ctx context.Context, env *pipeline.Env, number int) (*triage.Item, error) {
	repo, err := env.Stored(ctx)
	if err != nil {
		return nil, err
	}
	t, err := repo.Items.TypeOf(ctx, number)
	if errors.Is(err, db.ErrNotFound) {
		return nil, fmt.Errorf("#%d of %s is not in the database; check the number, or sync", number, env.Repo)
	}
	if err != nil {
		return nil, err
	}
	items, err := repo.Items.Get(ctx, t, number)
	if err != nil {
		return nil, err
	}
	return &items[0], nil
}
