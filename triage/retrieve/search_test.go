package retrieve_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"dupcanon/triage"
	"dupcanon/triage/retrieve"
)

func TestMain(m *testing.M) {
	// A fixed seed, unless -rapid.seed gives another.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

var retrievals = []triage.Retrieval{triage.Lexical, triage.Vector, triage.Hybrid}

// issues numbers texts from 1. The first line of each is its title.
func issues(texts ...string) []triage.Item {
	items := make([]triage.Item, len(texts))
	for i, s := range texts {
		title, body, _ := strings.Cut(s, "\n")
		items[i] = triage.Item{Type: triage.Issue, Number: i + 1, Title: title, Body: body, State: triage.StateOpen}
	}
	return items
}

func numbersOf(candidates []triage.Candidate) (numbers []int) {
	for _, c := range candidates {
		numbers = append(numbers, c.Number)
	}
	return numbers
}

// generated is a tracker of random words, with a vector for each item.
type generated struct {
	items   []triage.Item
	numbers []int
	vectors map[int][]float32
}

func generate(seed uint64, n int) generated {
	rng := rand.New(rand.NewPCG(seed, 0))
	words := func(n int) string {
		var s []byte
		for range n {
			w := rng.IntN(1 + rng.IntN(400))
			s = append(s, 'k', byte('a'+w%26), byte('a'+w/26), 'x', ' ')
		}
		return string(s)
	}
	g := generated{vectors: make(map[int][]float32)}
	for i := range n {
		number := 3*i + 1
		g.numbers = append(g.numbers, number)
		g.items = append(g.items, triage.Item{
			Type: triage.Issue, Number: number, Title: words(4), Body: words(rng.IntN(40)),
			CreatedAt: time.Date(2024, 1, i, 0, 0, 0, 0, time.UTC),
		})
		for range 8 {
			g.vectors[number] = append(g.vectors[number], float32(rng.NormFloat64()))
		}
	}
	return g
}

func (g generated) index() *retrieve.Index { return retrieve.NewIndex(g.items).WithVectors(g.vectors) }

func drawTracker(t *rapid.T) generated {
	return generate(rapid.Uint64().Draw(t, "seed"), rapid.IntRange(1, 40).Draw(t, "items"))
}

func odd(_, candidate *triage.Item) bool { return candidate.Number%2 == 1 }

func TestFindsTheSameReportInAnyScript(t *testing.T) {
	ix := retrieve.NewIndex(issues(
		"Exporting crashes with large images", "Crash when I export a large image",
		"parseConfigFile ignores max_retries", "maxRetries has no effect after parsing the config file",
		"导出PDF时中文显示乱码", "中文在导出的文件里是乱码",
		"ログイン画面でパスワードを貼り付けできない", "パスワードの貼り付けが効かない",
		"알림이 두 번 표시됩니다", "같은 알림이 중복으로 표시돼요",
		"Не сохраняются настройки темы", "Настройка темы сбрасывается",
		"บันทึกไฟล์ไม่ได้", "ไม่สามารถบันทึกไฟล์",
	))
	for number := 1; number <= ix.Len(); number += 2 {
		got := numbersOf(ix.Search([]int{number}, retrieve.Query{K: 1})[0])
		if !slices.Equal(got, []int{number + 1}) {
			t.Errorf("%q found %v", ix.Item(number).Title, got)
		}
	}
}

func TestTiesGoToTheLowestNumber(t *testing.T) {
	items := issues(slices.Repeat([]string{"Sidebar flickers on scroll"}, 300)...)
	vectors := make(map[int][]float32)
	for _, it := range items {
		vectors[it.Number] = []float32{1, 2}
	}
	ix := retrieve.NewIndex(items).WithVectors(vectors)
	for _, r := range retrievals {
		if got := numbersOf(ix.Search([]int{2}, retrieve.Query{Retrieval: r, K: 3})[0]); !slices.Equal(got, []int{1, 3, 4}) {
			t.Errorf("%s found %v", r, got)
		}
	}
}

func TestSearchKeepsItsPromises(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := drawTracker(t)
		for _, number := range g.numbers[:rapid.IntRange(0, len(g.numbers)).Draw(t, "unembedded")] {
			delete(g.vectors, number)
		}
		q := retrieve.Query{
			Retrieval: rapid.SampledFrom(retrievals).Draw(t, "retrieval"), Admit: odd,
			K: rapid.IntRange(0, 60).Draw(t, "k"), MinScore: rapid.Float64Range(0, 1).Draw(t, "floor"),
		}
		for i, found := range g.index().Search(g.numbers, q) {
			if len(found) > q.K {
				t.Fatalf("%d candidates", len(found))
			}
			for j, c := range found {
				if c.Number == g.numbers[i] || c.Number%2 == 0 || slices.Contains(numbersOf(found[:j]), c.Number) ||
					j > 0 && c.Score > found[j-1].Score || !(c.Score >= 0 && c.Score <= 1) ||
					q.Retrieval == triage.Vector && (c.Cosine < q.MinScore || c.Score != c.Cosine) {
					t.Fatalf("#%d got %v", g.numbers[i], found)
				}
			}
		}
	})
}

func TestCompareAgreesWithSearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, r := drawTracker(t), rapid.SampledFrom(retrievals).Draw(t, "retrieval")
		delete(g.vectors, g.numbers[0])
		ix := g.index()
		var pairs []triage.Pair
		want := []triage.Candidate{}
		for i, found := range ix.Search(g.numbers, retrieve.Query{Retrieval: r, K: 5}) {
			for _, c := range found {
				pairs, want = append(pairs, triage.Pair{Number: g.numbers[i], Target: c.Number}), append(want, c)
			}
		}
		if got := ix.Compare(pairs, r); !slices.Equal(got, want) {
			t.Fatal(cmp.Diff(want, got))
		}
	})
}

func TestResultsDependOnNeitherCoresNorBatches(t *testing.T) {
	g := generate(1, 400)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	for _, r := range retrievals {
		q := retrieve.Query{Retrieval: r, K: 8}
		runtime.GOMAXPROCS(1)
		want := g.index().Search(g.numbers, q)
		runtime.GOMAXPROCS(7)
		ix := g.index()
		for i, number := range slices.Backward(g.numbers) {
			if got := ix.Search([]int{number}, q)[0]; len(got) == 0 || !slices.Equal(got, want[i]) {
				t.Fatalf("%s, #%d: got %v, want %v", r, number, got, want[i])
			}
		}
	}
}

func TestHybridNeedsOnlyTheShortlistAndTheNearest(t *testing.T) {
	g := generate(2, 600)
	ix := g.index()
	q := retrieve.Query{Retrieval: triage.Hybrid, K: 8, MinScore: 0.5, Admit: odd}
	for _, number := range g.numbers[:40] {
		nearest := ix.Search([]int{number}, retrieve.Query{Retrieval: triage.Vector, K: retrieve.NearestVectors, MinScore: -1, Admit: odd})[0]
		few := make(map[int][]float32)
		for _, n := range slices.Concat([]int{number}, numbersOf(nearest), ix.Shortlist(number, q)) {
			few[n] = g.vectors[n]
		}
		if diff := cmp.Diff(ix.Search([]int{number}, q), ix.WithVectors(few).Search([]int{number}, q)); diff != "" {
			t.Fatalf("#%d (-all vectors +few):\n%s", number, diff)
		}
	}
}

func TestHybridIgnoresTheModelsScale(t *testing.T) {
	g := generate(3, 200)
	// One more dimension, the same in every unit vector, turns a cosine c into 0.9 + 0.1c.
	squeezed := make(map[int][]float32)
	for number, v := range g.vectors {
		var squares float64
		for _, x := range v {
			squares += float64(x * x)
		}
		squeezed[number] = append(slices.Clone(v), float32(3*math.Sqrt(squares)))
	}
	q := retrieve.Query{Retrieval: triage.Hybrid, K: 5}
	got := g.index().WithVectors(squeezed).Search(g.numbers, q)
	for i, want := range g.index().Search(g.numbers, q) {
		if !slices.Equal(numbersOf(got[i]), numbersOf(want)) || math.Abs(got[i][0].Cosine-(0.9+0.1*want[0].Cosine)) > 1e-4 {
			t.Fatalf("#%d: got %v, want %v", g.numbers[i], got[i], want)
		}
	}
}

func TestHybridTakesEitherKindOfEvidence(t *testing.T) {
	ix := retrieve.NewIndex(issues(
		"Sidebar flickers on scroll", "The sidebar flickers", "Left pane blinks", "Add Danish translations", "Flickers when I scroll",
	)).WithVectors(map[int][]float32{1: {1, 0}, 2: {1, 2}, 3: {1, 0.1}, 4: {1, 1}})
	for r, want := range map[triage.Retrieval][]int{triage.Lexical: {2, 5}, triage.Vector: {3}, triage.Hybrid: {2, 3, 5}} {
		got := numbersOf(ix.Search([]int{1}, retrieve.Query{Retrieval: r, K: 8, MinScore: 0.75})[0])
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%s found %v, want %v", r, got, want)
		}
	}
}

func TestUnknownItems(t *testing.T) {
	for _, ix := range []*retrieve.Index{retrieve.NewIndex(nil), retrieve.NewIndex(issues("")).WithVectors(nil), generate(4, 3).index()} {
		for _, r := range retrievals {
			q := retrieve.Query{Retrieval: r, K: 8}
			if found := ix.Search([]int{99}, q); len(found) != 1 || len(found[0]) > 0 || len(ix.Shortlist(99, q)) > 0 {
				t.Errorf("%s found %v", r, found)
			}
			if got := ix.Compare([]triage.Pair{{Number: 1, Target: 99}}, r); !slices.Equal(got, []triage.Candidate{{Number: 99}}) {
				t.Errorf("%s compared as %v", r, got)
			}
		}
		if title, body := ix.Clean(99); ix.Item(99) != nil || !ix.Thin(99) || title+body != "" {
			t.Error("an unknown item has content")
		}
	}
}

func TestVectorOfAnotherLengthCountsAsMissing(t *testing.T) {
	ix := retrieve.NewIndex(issues("a", "b", "c", "d")).WithVectors(map[int][]float32{1: {1, 0}, 2: {1, 0, 0}, 3: {1, 1}, 4: {}})
	found := ix.Search([]int{1, 2}, retrieve.Query{Retrieval: triage.Vector, K: 8})
	if !slices.Equal(numbersOf(found[0]), []int{3}) || len(found[1]) > 0 {
		t.Errorf("found %v", found)
	}
}

func TestCoverageLooksForEachTitleInTheWholeOtherText(t *testing.T) {
	ix := retrieve.NewIndex(issues(
		"Sidebar flickers", "Odd redraw\nWhile scrolling, the sidebar flickers.", "The sidebar flickers\nSince Monday.", "Danish translations",
	))
	for i, want := range []float64{0.5, 1, 0} {
		there, back := ix.Likeness(1, []int{i + 2})[0].Coverage, ix.Likeness(i+2, []int{1})[0].Coverage
		if math.Abs(there-want) > 1e-3 || there != back {
			t.Errorf("#1 and #%d: coverage is %v one way and %v the other, want %v", i+2, there, back, want)
		}
	}
}
