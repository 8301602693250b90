package gate

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"dupcanon/triage"
	"dupcanon/triage/plan"
)

const (
	// pairsPerNearMiss is how many scored pairs come with one near miss.
	pairsPerNearMiss = 10
	// nearMissChoice is how many of the closest look-alikes there are to choose
	// from, for each that is taken.
	nearMissChoice = 5
)

// likelihoodBands are the lower ends of the bands of the review queue.
var likelihoodBands = []float64{0.7, 0.4, 0.2, 0}

// undecided returns the board as if no reviewer had decided anything. Otherwise
// the closes left to sample would be those that reviewers had let pass.
func undecided(board *plan.Board) *plan.Board {
	facts := *board.Facts
	rejected := make(map[int]bool)
	for _, d := range facts.Decisions {
		if d.Action == triage.Reject {
			rejected[d.Number], rejected[d.Target] = true, true
		}
	}
	facts.Decisions = nil
	// A stored edge may stand in for one that was rejected.
	facts.Edges = slices.DeleteFunc(slices.Clone(facts.Edges), func(e triage.Edge) bool { return rejected[e.Number] })
	// Without a list nothing closes, but the judge's proposals are the same.
	facts.Maintainers.Origin = cmp.Or(facts.Maintainers.Origin, triage.FromList)
	return plan.New(&facts)
}

func sampled(facts *triage.Facts, p triage.Pair, role triage.Role) triage.SampledPair {
	return triage.SampledPair{Pair: p, Role: role, ItemHash: facts.Item(p.Number).ContentHash, TargetHash: facts.Item(p.Target).ContentHash}
}

// population counts the closes that the binding's judge proposes on an undecided
// board, and returns those that a new sample may hold. One that is known only
// from a stricter sample is among them, or the new draw would not be fair.
func (e *evidence) population(board *plan.Board) (proposed int, undrawn []triage.SampledPair) {
	for _, row := range board.Plan.Closes() {
		f := board.DirectEvidence(row.Pair())
		if f.Judge != e.binding.Judge {
			continue
		}
		proposed++
		if at, known := e.proposals.at[row.Pair().Key()]; !known || !e.proposals.cases[at].covered {
			p := sampled(board.Facts, row.Pair(), triage.RoleProposal)
			p.Confidence, p.Lead = f.Confidence, f.Lead
			undrawn = append(undrawn, p)
		}
	}
	return proposed, undrawn
}

// tooFew reports whether labelling every undrawn proposal would still leave the
// gate short.
func (e *evidence) tooFew(undrawn int) bool { return len(e.covered())+undrawn < MinLabelled }

// Draw picks size of the proposed closes that are not yet in the evidence. Where
// they are too few for the gate, pairs from the review queue make up the size.
// Near misses from the candidate sets come on top. The same facts and seed give
// the same pairs in the same order; there are none if nothing is left to label.
func (l *Ledger) Draw(board *plan.Board, sets []triage.CandidateSet, size int, seed int64) triage.Sample {
	e := l.gather(board)
	d := &drawer{ledger: l, board: undecided(board), random: rand.New(rand.NewPCG(uint64(seed), 0))}
	proposed, undrawn := e.population(d.board)
	pairs := d.shuffled(undrawn)[:min(size, len(undrawn))]
	if e.tooFew(len(undrawn)) {
		pairs = append(pairs, d.fromQueue(size-len(pairs), pairs)...)
	}
	pairs = append(pairs, d.nearMisses(sets, (len(pairs)+pairsPerNearMiss-1)/pairsPerNearMiss, pairs)...)
	return triage.Sample{Binding: e.binding, Thresholds: e.thresholds, Seed: seed, Proposed: proposed, Pairs: d.shuffled(pairs)}
}

type drawer struct {
	ledger *Ledger
	board  *plan.Board
	random *rand.Rand
}

func (d *drawer) shuffled(pairs []triage.SampledPair) []triage.SampledPair {
	d.random.Shuffle(len(pairs), func(i, j int) { pairs[i], pairs[j] = pairs[j], pairs[i] })
	return pairs
}

// novelty returns a test that passes each pair once, unless it is taken or has
// a label.
func (d *drawer) novelty(taken []triage.SampledPair) func(triage.SampledPair) bool {
	seen := make(map[triage.Pair]bool)
	for _, p := range taken {
		seen[p.Key()] = true
	}
	return func(p triage.SampledPair) bool {
		repeat := seen[p.Key()]
		seen[p.Key()] = true
		return !repeat && len(d.ledger.On(&triage.Sample{}, p)) == 0
	}
}

// fromQueue takes from each likelihood band in turn. Most of a queue is
// unlikely, so a plain draw would say nothing of its head.
func (d *drawer) fromQueue(want int, taken []triage.SampledPair) []triage.SampledPair {
	isNew := d.novelty(taken)
	bands := make([][]triage.SampledPair, len(likelihoodBands))
	left := 0
	for _, entry := range d.board.Queue {
		p := sampled(d.board.Facts, entry.Pair, triage.RoleQueue)
		if p.Confidence = entry.Likelihood; isNew(p) {
			at := bandOf(likelihoodBands, p.Confidence)
			bands[at] = append(bands[at], p)
			left++
		}
	}
	for _, band := range bands {
		d.shuffled(band)
	}
	var pairs []triage.SampledPair
	for turn := 0; len(pairs) < min(want, left); turn++ {
		if band, next := bands[turn%len(bands)], turn/len(bands); next < len(band) {
			pairs = append(pairs, band[next])
		}
	}
	return pairs
}

// nearMisses picks among the closest look-alikes that nothing links.
func (d *drawer) nearMisses(sets []triage.CandidateSet, want int, taken []triage.SampledPair) []triage.SampledPair {
	type lookAlike struct {
		triage.Pair
		cosine float64
	}
	facts, clusters := d.board.Facts, d.board.Clusters
	isOpen := func(number int) bool { it := facts.Item(number); return it != nil && it.IsOpen() }
	var all []lookAlike
	for _, set := range sets {
		for _, c := range set.Candidates {
			pair := triage.Pair{Number: set.Number, Target: c.Number}
			f := d.board.Evidence.Between(pair)
			if isOpen(pair.Number) && isOpen(pair.Target) && clusters.Canonical(pair.Number) != clusters.Canonical(pair.Target) &&
				(f == nil || f.Likelihood < likelihoodBands[1]) {
				all = append(all, lookAlike{pair, c.Cosine})
			}
		}
	}
	slices.SortFunc(all, func(a, b lookAlike) int { return cmp.Or(cmp.Compare(b.cosine, a.cosine), a.Compare(b.Pair)) })

	isNew := d.novelty(taken)
	var closest []triage.SampledPair
	for _, candidate := range all {
		if len(closest) == want*nearMissChoice {
			break
		}
		// Turned as a proposal would be, so that the direction gives nothing away.
		pair, _ := clusters.Orient(candidate.Pair)
		if p := sampled(facts, pair, triage.RoleNearMiss); isNew(p) {
			closest = append(closest, p)
		}
	}
	return d.shuffled(closest)[:min(want, len(closest))]
}
