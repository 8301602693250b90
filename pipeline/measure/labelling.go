package measure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"dupcanon/db"
	"dupcanon/pipeline"
	"dupcanon/pipeline/review"
	"dupcanon/triage"
	"dupcanon/triage/gate"
)

// The number of scored pairs in a sample.
const (
	DefaultSampleSize = gate.MinLabelled
	MaxSampleSize     = 2000
)

// ErrNothingToLabel is returned when there is no pair to put before the user.
var ErrNothingToLabel = errors.New("nothing to label")

// Labelling is one person's blind labelling of one scope. It keeps no state, so
// stopping loses nothing and several people can share a sample.
type Labelling struct {
	env    *pipeline.Env
	repo   *db.Repo
	review *review.Session
	scope  triage.Scope
}

// NewLabelling returns a labelling whose answers are decided in session.
func NewLabelling(ctx context.Context, env *pipeline.Env, session *review.Session) (*Labelling, error) {
	repo, err := env.Stored(ctx)
	if err != nil {
		return nil, err
	}
	return &Labelling{env: env, repo: repo, review: session, scope: session.Board().Facts.Scope}, nil
}

// Round is a sample as its labeller may see it: nothing tells a proposed close
// from the other pairs.
type Round struct {
	Sample string
	Seed   int64
	// SecondOpinion says that the sample is finished, and that the user answers
	// pairs that others have answered.
	SecondOpinion bool
	// Pairs holds the whole sample and Pending what is left, in the order shown.
	Pairs, Pending []triage.Pair
	// Mine holds the user's own labels.
	Mine map[triage.Pair]triage.Label
}

// StartOptions say what to label.
type StartOptions struct {
	// SecondOpinion asks for the latest finished sample in which the user has not
	// answered every pair.
	SecondOpinion bool
	// Size is the number of scored pairs in a new sample. Zero means DefaultSampleSize.
	Size int
	// Seed makes a draw repeatable. Zero means a random one.
	Seed int64
}

func (l *Labelling) ledger(ctx context.Context) (*gate.Ledger, error) {
	return readLedger(ctx, l.repo, l.scope.Type)
}

func (l *Labelling) binding() triage.Binding { return gate.BindingOf(l.review.Board().Facts) }

func (l *Labelling) round(ledger *gate.Ledger, s *triage.Sample, second bool) Round {
	r := Round{Sample: s.ID, Seed: s.Seed, SecondOpinion: second, Mine: make(map[triage.Pair]triage.Label)}
	for _, p := range s.Pairs {
		r.Pairs = append(r.Pairs, p.Pair)
		if label, answered := ledger.By(l.env.User, s, p); answered {
			r.Mine[p.Pair] = label
		} else if second || len(ledger.On(s, p)) == 0 {
			r.Pending = append(r.Pending, p.Pair)
		}
	}
	return r
}

// Start resumes the unfinished sample, or else draws one and reports that it
// did. If every pair has a label, the error wraps ErrNothingToLabel.
func (l *Labelling) Start(ctx context.Context, opts StartOptions) (_ Round, drew bool, _ error) {
	ledger, err := l.ledger(ctx)
	if err != nil {
		return Round{}, false, err
	}
	if opts.SecondOpinion {
		r, err := l.secondOpinion(ledger)
		return r, false, err
	}
	if s := ledger.Unfinished(l.binding()); s != nil {
		return l.round(ledger, s, false), false, nil
	}
	if opts.Size < 0 || opts.Size > MaxSampleSize {
		return Round{}, false, fmt.Errorf("a sample holds from 1 to %d pairs, not %d", MaxSampleSize, opts.Size)
	}
	sets, err := l.repo.Candidates.List(ctx, l.scope)
	if err != nil {
		return Round{}, false, err
	}
	id, err := l.env.NewID()
	if err != nil {
		return Round{}, false, err
	}
	s := ledger.Draw(l.review.Board(), sets, cmp.Or(opts.Size, DefaultSampleSize), cmp.Or(opts.Seed, seedFrom(id)))
	if len(s.Pairs) == 0 {
		why := "the judge proposes no close and the review queue is empty; `dupcanon run` looks for duplicates"
		if len(ledger.Finished(s.Binding)) > 0 {
			why = "every pair that could be drawn has its label already"
		}
		return Round{}, false, fmt.Errorf("%w among the %s: %s", ErrNothingToLabel, l.scope.Type.Plural(), why)
	}
	s.ID, s.DrawnBy, s.DrawnAt = id, l.env.User, l.env.Now()
	if err := l.repo.Labels.AddSample(ctx, s, len(ledger.Samples)); err != nil {
		return Round{}, false, err
	}
	l.env.Log.Info("drew a sample", "repo", l.env.Repo.String(), "type", l.scope.Type, "stage", "label",
		"sample", s.ID, "seed", s.Seed, "pairs", len(s.Pairs), "proposed", s.Proposed)
	return l.round(ledger, &s, false), true, nil
}

// seedFrom makes of a random id a seed that is short enough to type.
func seedFrom(id string) int64 {
	var key [32]byte
	copy(key[:], id)
	return 1 + int64(rand.New(rand.NewChaCha8(key)).Int32N(1<<30))
}

func (l *Labelling) secondOpinion(ledger *gate.Ledger) (Round, error) {
	for _, s := range slices.Backward(ledger.Finished(l.binding())) {
		if r := l.round(ledger, s, true); len(r.Pending) > 0 {
			return r, nil
		}
	}
	return Round{}, fmt.Errorf("%w among the %s: a second opinion is on a finished sample that someone other than %s labelled",
		ErrNothingToLabel, l.scope.Type.Plural(), l.env.User)
}

// Evaluate returns what the labels show of the session's board.
func (l *Labelling) Evaluate(ctx context.Context) (gate.Evaluation, error) {
	return Evaluate(ctx, l.env, l.review.Board())
}

// find returns the sample with that id, or nil.
func find(ledger *gate.Ledger, id string) *triage.Sample {
	if at := slices.IndexFunc(ledger.Samples, func(s triage.Sample) bool { return s.ID == id }); at >= 0 {
		return &ledger.Samples[at]
	}
	return nil
}

// drawnIn returns a pair as a sample holds it, whichever way round it is given.
func drawnIn(s *triage.Sample, p triage.Pair) (triage.SampledPair, bool) {
	if s != nil {
		if at := slices.IndexFunc(s.Pairs, func(q triage.SampledPair) bool { return q.Key() == p.Key() }); at >= 0 {
			return s.Pairs[at], true
		}
	}
	return triage.SampledPair{}, false
}

// again returns a round as it stands now.
func (l *Labelling) again(ledger *gate.Ledger, r Round) Round {
	return l.round(ledger, find(ledger, r.Sample), r.SecondOpinion)
}
