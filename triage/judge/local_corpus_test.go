package judge

import (
	"cmp"
	"os"
	"slices"
	"testing"

	"dupcanon/triage"
	"dupcanon/triage/internal/corpustest"
	"dupcanon/triage/parallel"
	"dupcanon/triage/retrieve"
)

var localCorpora = os.DirFS("../../../shared/corpora")

func localJudgeAll(ix *retrieve.Index, numbers []int, found [][]triage.Candidate) [][]triage.Verdict {
	verdicts := make([][]triage.Verdict, len(numbers))
	parallel.Each(len(numbers), func(i int) { verdicts[i] = Local(ix, numbers[i], found[i]) })
	return verdicts
}

// localQueue has each item's likeliest pair, once, likeliest first.
func localQueue(verdicts [][]triage.Verdict) []triage.Verdict {
	likeliest := func(a, b triage.Verdict) int { return cmp.Compare(b.Confidence, a.Confidence) }
	var queue []triage.Verdict
	seen := make(map[triage.Pair]bool)
	for _, set := range verdicts {
		set = slices.DeleteFunc(slices.Clone(set), func(v triage.Verdict) bool { return !v.Relation.IsDuplicate() })
		if len(set) == 0 {
			continue
		}
		if best := slices.MinFunc(set, likeliest); !seen[best.Key()] {
			seen[best.Key()] = true
			queue = append(queue, best)
		}
	}
	slices.SortStableFunc(queue, likeliest)
	return queue
}

func TestLocalCorpusQueue(t *testing.T) {
	for _, want := range []struct {
		corpus string
		known  int
	}{{"golang", 45}, {"backlog", 12}, {"seamonkey", 8}, {"bips", 4}} {
		t.Run(want.corpus, func(t *testing.T) {
			c := corpustest.Load(t, localCorpora, want.corpus)
			ix := retrieve.NewIndex(c.Items)
			known := func(queue []triage.Verdict) (n int) {
				for _, v := range queue[:min(100, len(queue))] {
					if c.Same(v.Number, v.Target) {
						n++
					}
				}
				return n
			}
			for _, pool := range []struct {
				name  string
				admit func(item, candidate *triage.Item) bool
			}{{"earlier items", corpustest.Earlier}, {"all items", nil}} {
				verdicts := localJudgeAll(ix, c.Numbers(), ix.Search(c.Numbers(), retrieve.Query{K: 8, Admit: pool.admit}))
				queue := localQueue(verdicts)
				later := slices.DeleteFunc(slices.Clone(queue), func(v triage.Verdict) bool { return v.Number < c.Training() })
				closes := slices.IndexFunc(queue, func(v triage.Verdict) bool { return v.Confidence < triage.DefaultThresholds().MinClose })
				kept := slices.DeleteFunc(slices.Concat(verdicts...), func(v triage.Verdict) bool { return v.Relation == triage.Unrelated })
				perItem := float64(len(kept)) / float64(len(c.Items))
				t.Logf("%s: %d known duplicates in the first 100, %d in the later part's; %d pairs at min-close, %d of them known; %.2f verdicts an item",
					pool.name, known(queue), known(later), closes, known(queue[:closes]), perItem)
				if got := known(queue); got < want.known {
					t.Errorf("%s: %d known duplicates in the first 100, want at least %d", pool.name, got, want.known)
				}
				if perItem > 2 {
					t.Errorf("%s: %.2f verdicts an item are not unrelated, want two at most", pool.name, perItem)
				}
			}
		})
	}
}

func TestLocalRefit(t *testing.T) {
	corpustest.Refitting(t)
	c := corpustest.Load(t, localCorpora, "golang")
	ix := retrieve.NewIndex(c.Items)
	numbers := slices.DeleteFunc(c.Numbers(), func(n int) bool { return n >= c.Training() })
	var choices []corpustest.Choice
	var none [len(localWeights)]float64
	for i, found := range ix.Search(numbers, retrieve.Query{K: 8, Admit: corpustest.Earlier}) {
		for _, candidate := range found {
			a, b := numbers[i], candidate.Number
			p := localPair{ix, ix.Item(a), ix.Item(b), readOnce(ix, a), readOnce(ix, b), ix.Likeness(a, []int{b})[0]}
			if p.finding().atMost < 1 {
				continue // a rule decides it
			}
			signals, duplicates := localSignals(p.Likeness), c.Same(p.a.Number, p.b.Number)
			choices = append(choices, corpustest.Choice{{Signals: signals[:], Right: duplicates}, {Signals: none[:], Right: !duplicates}})
		}
	}
	corpustest.CheckWeights(t, localWeights[:], choices)
}

func BenchmarkLocal(b *testing.B) {
	c := corpustest.Load(b, localCorpora, "golang")
	ix := retrieve.NewIndex(c.Items)
	found := ix.Search(c.Numbers(), retrieve.Query{K: 8})
	for b.Loop() {
		localJudgeAll(ix, c.Numbers(), found)
	}
}
