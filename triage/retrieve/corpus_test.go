package retrieve

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"testing"

	"dupcanon/triage"
	"dupcanon/triage/internal/corpustest"
)

var corpora = os.DirFS("../../../shared/corpora")

func TestCorpusRecall(t *testing.T) {
	for _, want := range []struct {
		corpus string
		recall float64
	}{{"golang", 0.745}, {"backlog", 0.80}, {"seamonkey", 0.90}, {"bips", 0.75}} {
		t.Run(want.corpus, func(t *testing.T) {
			c := corpustest.Load(t, corpora, want.corpus)
			queries := c.Queries()
			found := NewIndex(c.Items).Search(queries, Query{K: 20, Admit: corpustest.Earlier})
			ranks := c.Ranks(queries, found)
			later, _ := slices.BinarySearch(queries, c.Training())
			t.Logf("%d queries: recall@1 %.3f, @8 %.3f, @20 %.3f; @8 on the %d of the later part %.3f", len(queries),
				ranks.Recall(1), ranks.Recall(8), ranks.Recall(20),
				len(queries)-later, ranks[later:].Recall(8))
			if got := ranks.Recall(8); got < want.recall {
				t.Errorf("recall@8 is %.3f, want at least %.2f", got, want.recall)
			}
		})
	}
}

func TestRefit(t *testing.T) {
	corpustest.Refitting(t)
	c := corpustest.Load(t, corpora, "golang")
	ix := NewIndex(c.Items)
	var choices []corpustest.Choice
	for _, number := range c.Queries() {
		if number >= c.Training() {
			break
		}
		var others []int
		for _, found := range ix.Search([]int{number}, Query{K: contenders, Admit: corpustest.Earlier})[0] {
			others = append(others, found.Number)
		}
		var choice corpustest.Choice
		for i, l := range ix.Likeness(number, others) {
			signals := l.signals()
			choice = append(choice, corpustest.Option{Signals: signals[:], Right: c.Same(number, others[i])})
		}
		if slices.ContainsFunc(choice, func(o corpustest.Option) bool { return o.Right }) {
			choices = append(choices, choice)
		}
	}
	corpustest.CheckWeights(t, rankWeights[:], choices)
}

func BenchmarkNewIndex(b *testing.B) {
	c := corpustest.Load(b, corpora, "golang")
	before := liveMegabytes()
	var ix *Index
	for b.Loop() {
		ix = NewIndex(c.Items)
	}
	b.ReportMetric(liveMegabytes()-before, "MB-held")
	runtime.KeepAlive(ix)
}

func BenchmarkSearchAll(b *testing.B) {
	c := corpustest.Load(b, corpora, "golang")
	for b.Loop() {
		b.StopTimer()
		ix := NewIndex(c.Items)
		b.StartTimer()
		ix.Search(c.Numbers(), Query{Retrieval: triage.Lexical, K: 8})
	}
}

// BenchmarkTenfold indexes and searches ten times the corpus, made by pairing each
// title with ten bodies.
func BenchmarkTenfold(b *testing.B) {
	source := corpustest.Load(b, corpora, "golang").Items
	items, numbers := make([]triage.Item, 10*len(source)), make([]int, 10*len(source))
	for i := range items {
		items[i], numbers[i] = source[i%len(source)], i+1
		items[i].Number = i + 1
		items[i].Body = fmt.Sprintf("%s\n\nSeen in run r%d.", source[(i+i/len(source)*997)%len(source)].Body, i)
	}
	before := liveMegabytes()
	var ix *Index
	for b.Loop() {
		ix = NewIndex(items)
		ix.Search(numbers, Query{K: 8})
	}
	b.ReportMetric(liveMegabytes()-before, "MB-held")
	runtime.KeepAlive(ix)
}

func liveMegabytes() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1e6
}
