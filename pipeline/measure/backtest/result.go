package backtest

import (
	"cmp"
	"math"
	"slices"

	"dupcanon/pipeline"
	"dupcanon/triage"
	"dupcanon/triage/judge"
	"dupcanon/triage/plan"
)

const (
	// Depth is how far down the candidates a known duplicate is looked for.
	Depth = 20
	// QueueHead is how many of the queue's likeliest pairs are scored apart.
	QueueHead = 100
)

// Result is how the replay of one type went.
type Result struct {
	Type triage.ItemType `json:"type"`
	// Items were replayed, and Embedded of them were searched with a vector.
	Items    int `json:"items"`
	Embedded int `json:"embedded"`
	// Pairs and Unstored are as in Known.
	Pairs    int `json:"known_pairs"`
	Unstored int `json:"unstored_pairs"`
	// Queries is how many known duplicates had an earlier match to find.
	Queries int `json:"queries"`

	Retrieval  triage.Retrieval `json:"retrieval"`
	K          int              `json:"k"`
	RecallAt1  float64          `json:"recall_at_1"`
	RecallAt5  float64          `json:"recall_at_5"`
	RecallAt8  float64          `json:"recall_at_8"`
	RecallAt20 float64          `json:"recall_at_20"`
	MRR        float64          `json:"mrr"`

	// Judge is the model whose verdicts took over from the local judge's, if any did.
	Judge string `json:"judge"`
	// The queue's likeliest pairs, all duplicate verdicts, those that no veto
	// stopped, and those of them that reach min-close.
	QueueHead Score `json:"queue_head"`
	Called    Score `json:"duplicate_verdicts"`
	Sound     Score `json:"sound_verdicts"`
	Closes    Score `json:"at_min_close"`
	// Vetoes has the costliest first.
	Vetoes []VetoCost `json:"vetoes"`
	// Misses are the queries with no known duplicate among the first K, worst first.
	Misses []Miss `json:"misses"`

	Reports []pipeline.Report `json:"-"`
}

// Score is how some pairs compare with the known duplicates. The figures are
// lower bounds, since not every duplicate is known.
type Score struct {
	Pairs int `json:"pairs"`
	Known int `json:"known"`
	// Precision is the share of the pairs that are known, and nil without pairs.
	Precision *float64 `json:"precision"`
	// Recall is the share of the queries that a pair joins to an earlier match.
	Recall float64 `json:"recall"`
}

// VetoCost is what one veto stopped.
type VetoCost struct {
	Veto triage.Veto `json:"veto"`
	// Pairs were stopped by it first.
	Pairs int `json:"pairs"`
	// Lost is how many queries it left without a sound verdict on a known duplicate.
	Lost int `json:"known_lost"`
}

// Miss is a known duplicate that the judge would not have been shown.
type Miss struct {
	Number      int    `json:"number"`
	Title       string `json:"title"`
	DuplicateOf int    `json:"duplicate_of"`
	TargetTitle string `json:"duplicate_of_title"`
	// Rank is where it came, or 0 if that was below Depth.
	Rank int `json:"rank"`
}

func (r *Result) scoreSearches(known Known, found [][]triage.Candidate, facts *triage.Facts) {
	ranks := known.Ranks(known.Queries(), found)
	r.Items, r.Retrieval = len(facts.Items), facts.Setup.Retrieval
	r.RecallAt1, r.RecallAt5, r.RecallAt8, r.RecallAt20 = ranks.Recall(1), ranks.Recall(5), ranks.Recall(8), ranks.Recall(Depth)
	r.MRR = ranks.MRR()

	r.Misses = []Miss{}
	for i, number := range known.Queries() {
		if ranks[i] > 0 && ranks[i] <= r.K {
			continue
		}
		item := facts.Item(number)
		var target *triage.Item
		if ranks[i] > 0 {
			target = facts.Item(found[i][ranks[i]-1].Number)
		} else {
			group := known.Group(number)
			target = facts.Item(group[slices.IndexFunc(group, func(n int) bool { return facts.Item(n).FiledBefore(item) })])
		}
		r.Misses = append(r.Misses, Miss{number, item.Title, target.Number, target.Title, ranks[i]})
	}
	slices.SortFunc(r.Misses, func(a, b Miss) int {
		return cmp.Or(cmp.Compare(cmp.Or(b.Rank, math.MaxInt), cmp.Or(a.Rank, math.MaxInt)), cmp.Compare(b.Number, a.Number))
	})
}

func (r *Result) scoreJudge(known Known, board *plan.Board, minClose float64) {
	inForce := judge.InForce(board.Facts.Setup)
	r.Judge = inForce[len(inForce)-1].String()
	s := scorer{known, board.Facts}

	queue := slices.Clone(board.Queue)
	slices.SortStableFunc(queue, func(a, b plan.Entry) int { return cmp.Compare(b.Likelihood, a.Likelihood) })
	var head, called, sound, closes []triage.Pair
	for _, entry := range queue[:min(QueueHead, len(queue))] {
		head = append(head, entry.Pair)
	}
	stopped := make(map[triage.Veto][]triage.Pair)
	for _, f := range board.Evidence.Ranked() {
		if !f.Relation.IsDuplicate() || board.Evidence.Between(f.Key()) != f {
			continue
		}
		called = append(called, f.Pair)
		if !f.Sound() {
			stopped[f.Veto] = append(stopped[f.Veto], f.Pair)
		} else if sound = append(sound, f.Pair); f.Confidence >= minClose {
			closes = append(closes, f.Pair)
		}
	}
	r.QueueHead, r.Called, r.Sound, r.Closes = s.score(head), s.score(called), s.score(sound), s.score(closes)

	r.Vetoes = []VetoCost{}
	saved := s.caught(sound)
	for _, veto := range board.Facts.Scope.Type.Policy().Vetoes {
		cost := VetoCost{Veto: veto, Pairs: len(stopped[veto])}
		for number := range s.caught(stopped[veto]) {
			if !saved[number] {
				cost.Lost++
			}
		}
		if veto != triage.VetoTargetNotOpen { // in a replay every item is
			r.Vetoes = append(r.Vetoes, cost)
		}
	}
	slices.SortStableFunc(r.Vetoes, func(a, b VetoCost) int { return cmp.Compare(b.Lost, a.Lost) })
}

type scorer struct {
	Known
	facts *triage.Facts
}

func (s scorer) score(pairs []triage.Pair) Score {
	score := Score{Pairs: len(pairs), Recall: float64(len(s.caught(pairs))) / float64(len(s.Queries()))}
	for _, p := range pairs {
		if s.Same(p.Number, p.Target) {
			score.Known++
		}
	}
	if len(pairs) > 0 {
		score.Precision = new(float64(score.Known) / float64(len(pairs)))
	}
	return score
}

// caught returns the queries that one of the pairs joins to an earlier match.
func (s scorer) caught(pairs []triage.Pair) map[int]bool {
	caught := make(map[int]bool)
	for _, p := range pairs {
		if s.facts.Item(p.Number).FiledBefore(s.facts.Item(p.Target)) {
			p = p.Reversed()
		}
		if _, isQuery := slices.BinarySearch(s.Queries(), p.Number); isQuery && s.Same(p.Number, p.Target) {
			caught[p.Number] = true
		}
	}
	return caught
}
