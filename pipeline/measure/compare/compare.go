// Package compare sets the intent source beside the raw one, on the same items,
// and says whether the evidence is enough to switch. It changes nothing and calls
// no model.
package compare

import (
	"context"
	"slices"

	"dupcanon/db"
	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/pipeline/measure"
	"dupcanon/pipeline/measure/backtest"
	"dupcanon/pipeline/review"
	"dupcanon/triage"
	"dupcanon/triage/intent"
	"dupcanon/triage/plan"
)

// Comparison is both sources of one type. A rate is nil where there is nothing to
// measure it on.
type Comparison struct {
	Type  triage.ItemType `json:"type"`
	Cards Cards           `json:"cards"`
	// Items counts the open items with a fresh candidate set under both sources.
	Items int `json:"items"`
	// Overlap is the share of those items' candidates that both sources found, and
	// SameBest the share of the items for which they rank the same one first.
	Overlap  *float64 `json:"candidate_overlap"`
	SameBest *float64 `json:"same_best_candidate"`
	// Queries counts the known duplicates that have an earlier match, with a card
	// at both ends. Recall is over the first K candidates of each.
	Queries int `json:"known_duplicates"`
	K       int `json:"k"`

	Raw     Side    `json:"raw"`
	Intent  Side    `json:"intent"`
	Cutover []Check `json:"cutover"`
}

// Cards counts the open items by how their cards stand.
type Cards struct {
	Fresh        int `json:"fresh"`
	Stale        int `json:"stale"`
	Failed       int `json:"failed"`
	Missing      int `json:"missing"`
	Insufficient int `json:"insufficient_context"`
	// By counts the fresh ones by extractor.
	By               map[string]int `json:"by_extractor"`
	ValidRate        *float64       `json:"valid_rate"`
	InsufficientRate *float64       `json:"insufficient_context_rate"`
}

// Side is one source's figures.
type Side struct {
	Retrieval triage.Retrieval `json:"retrieval"`
	Embedder  string           `json:"embedder"`
	Judge     string           `json:"judge"`

	Found  int      `json:"known_found"`
	Recall *float64 `json:"recall"`

	// These count among the items that both sources have.
	Edges  int                 `json:"edges"`
	Closes int                 `json:"proposed_closes"`
	Vetoes map[triage.Veto]int `json:"vetoes"`

	// Of the latest audit's pairs, Called were duplicates to either judge, and
	// Disputed to just one.
	Audited      int      `json:"audited_pairs"`
	Called       int      `json:"audit_duplicates"`
	Disputed     int      `json:"audit_disagreements"`
	Disagreement *float64 `json:"audit_disagreement_rate"`

	Labelled  int      `json:"labelled"`
	Correct   int      `json:"labelled_correct"`
	Precision *float64 `json:"labelled_precision"`

	board *plan.Board
	gate  triage.Gate
	// sets holds the fresh sets of open items.
	sets map[int][]triage.Candidate
}

func rate(part, whole int) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}

// Run compares the sources on what the stages have stored.
func Run(ctx context.Context, env *pipeline.Env, itemType triage.ItemType, truth backtest.Truth) (Comparison, error) {
	c := Comparison{Type: itemType, K: analyze.DefaultK}
	repo, err := env.Stored(ctx)
	if err != nil {
		return c, err
	}
	if c.Raw, err = loadSide(ctx, env, repo, triage.Scope{Type: itemType, Source: triage.SourceRaw}); err != nil {
		return c, err
	}
	if c.Intent, err = loadSide(ctx, env, repo, triage.Scope{Type: itemType, Source: triage.SourceIntent}); err != nil {
		return c, err
	}
	cards, err := repo.Cards.Heads(ctx, itemType)
	if err != nil {
		return c, err
	}
	c.Cards = countCards(c.Raw.board.Facts, cards)
	c.compareSets()
	c.Raw.countFindings(c.shared)
	c.Intent.countFindings(c.shared)
	if err := c.measureRecall(ctx, env, repo, truth); err != nil {
		return c, err
	}
	c.Cutover = c.checklist(cards)
	return c, nil
}

func loadSide(ctx context.Context, env *pipeline.Env, repo *db.Repo, scope triage.Scope) (Side, error) {
	board, err := review.Load(ctx, env, review.Options{Scope: scope})
	if err != nil {
		return Side{}, err
	}
	s := Side{board: board, Retrieval: board.Facts.Setup.Retrieval, Embedder: board.Facts.Setup.Embedder, sets: make(map[int][]triage.Candidate)}
	if s.gate, err = measure.Gate(ctx, env, board); err != nil {
		return s, err
	}
	s.Judge, s.Labelled, s.Correct, s.Precision = s.gate.Judge.String(), s.gate.Labelled, s.gate.Correct, rate(s.gate.Correct, s.gate.Labelled)

	sets, err := repo.Candidates.List(ctx, scope)
	if err != nil {
		return s, err
	}
	for _, set := range sets {
		if it := board.Facts.Item(set.Number); it != nil && it.IsOpen() && set.TextHash == board.Facts.TextHash(set.Number) {
			s.sets[set.Number] = set.Candidates
		}
	}
	audit, err := repo.Audits.Latest(ctx, scope)
	if audit != nil {
		table, disputed := audit.Agreement()
		s.Audited, s.Disputed, s.Called = len(audit.Pairs), len(disputed), len(disputed)+table.Both
		s.Disagreement = rate(s.Disputed, s.Audited)
	}
	return s, err
}

func countCards(facts *triage.Facts, records []intent.Record) Cards {
	c := Cards{By: map[string]int{}}
	for i := range facts.Items {
		if facts.Items[i].IsOpen() {
			c.Missing++
		}
	}
	for _, r := range records {
		if it := facts.Item(r.Number); it == nil || !it.IsOpen() {
			continue
		}
		c.Missing--
		switch r.Status {
		case intent.Failed:
			c.Failed++
		case intent.Stale:
			c.Stale++
		default:
			c.Fresh++
			c.By[r.Extractor.String()]++
			if r.Insufficient {
				c.Insufficient++
			}
		}
	}
	c.ValidRate, c.InsufficientRate = rate(c.Fresh+c.Stale, c.Fresh+c.Stale+c.Failed), rate(c.Insufficient, c.Fresh)
	return c
}

// shared reports whether both sources have a set for an item.
func (c *Comparison) shared(number int) bool {
	_, raw := c.Raw.sets[number]
	_, cards := c.Intent.sets[number]
	return raw && cards
}

func (c *Comparison) compareSets() {
	var both, either, sameBest, withBest int
	for number, raw := range c.Raw.sets {
		if !c.shared(number) {
			continue
		}
		cards := c.Intent.sets[number]
		c.Items++
		either += max(len(raw), len(cards))
		for _, candidate := range raw {
			if slices.ContainsFunc(cards, func(other triage.Candidate) bool { return other.Number == candidate.Number }) {
				both++
			}
		}
		if len(raw)+len(cards) > 0 {
			withBest++
		}
		if len(raw) > 0 && len(cards) > 0 && raw[0].Number == cards[0].Number {
			sameBest++
		}
	}
	c.Overlap, c.SameBest = rate(both, either), rate(sameBest, withBest)
}

func (s *Side) countFindings(shared func(int) bool) {
	s.Vetoes = map[triage.Veto]int{}
	for _, f := range s.board.Evidence.Ranked() {
		if shared(f.Number) && f.Stopped(s.board.Facts.Setup.Thresholds) {
			s.Vetoes[f.Veto]++
		}
	}
	for _, edge := range s.board.Clusters.Edges {
		if shared(edge.Number) {
			s.Edges++
		}
	}
	for _, row := range s.board.Plan.Closes() {
		if shared(row.Number) {
			s.Closes++
		}
	}
}

// measureRecall searches anew, since known duplicates are mostly closed and have
// no candidate set.
func (c *Comparison) measureRecall(ctx context.Context, env *pipeline.Env, repo *db.Repo, truth backtest.Truth) error {
	known, err := truth.Known(ctx, repo, c.Type)
	if err != nil {
		return err
	}
	facts := c.Intent.board.Facts
	hasCard := func(number int) bool { return facts.Item(number) != nil && facts.TextHash(number) != "" }
	queries := slices.DeleteFunc(slices.Clone(known.Queries()), func(number int) bool {
		return !hasCard(number) || !slices.ContainsFunc(known.Group(number), func(other int) bool {
			return hasCard(other) && facts.Item(other).FiledBefore(facts.Item(number))
		})
	})
	if c.Queries = len(queries); c.Queries == 0 {
		return nil
	}
	for _, side := range []*Side{&c.Raw, &c.Intent} {
		analysis, err := analyze.New(ctx, env, side.board.Facts.Scope, analyze.Options{K: c.K})
		if err != nil {
			return err
		}
		found, err := analysis.Replay(ctx, queries, hasCard)
		if err != nil {
			return err
		}
		for _, rank := range known.Ranks(queries, found) {
			if rank > 0 {
				side.Found++
			}
		}
		side.Recall = rate(side.Found, c.Queries)
	}
	return nil
}
