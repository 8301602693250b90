package judge

import (
	"math"

	"dupcanon/triage/retrieve"
)

// localWeights are fitted by TestLocalRefit, in the order of the signals.
var localWeights = [...]float64{-4.71, 5.67, 2.55, 1.45, 1.15, 0.91, -0.39, -8.58, 0.2, -1.96}

// localUnrecorded corrects the odds for the duplicates that nobody recorded, and
// that the fit therefore took for unrelated. It assumes one for each known one.
const localUnrecorded = 2

func localSignals(l retrieve.Likeness) [len(localWeights)]float64 {
	return [...]float64{
		1, math.Sqrt(l.Text), math.Sqrt(l.Opening), math.Sqrt(l.Spelling), math.Sqrt(l.Phrases),
		l.ErrorLine, l.Distance, l.Crowd, l.Substance, l.OneAuthor,
	}
}

// likelihood is a logistic model's estimate that the two are duplicates.
func (p localPair) likelihood() float64 {
	logOdds := 0.0
	for i, signal := range localSignals(p.Likeness) {
		logOdds += localWeights[i] * signal
	}
	odds := localUnrecorded * localSmallness(p.ix.Len()) * math.Exp(logOdds)
	return odds / (1 + odds)
}

// localSmallness raises the odds among a few hundred items, where chance makes
// far fewer look-alikes than among the thousands that the weights were fitted on.
func localSmallness(items int) float64 {
	const large, most = 1000, 3
	return min(max(math.Sqrt(large/float64(items)), 1), most)
}
