package retrieve

import (
	"cmp"
	"math"
	"slices"
	"unicode"

	"dupcanon/triage"
	"dupcanon/triage/parallel"
	"dupcanon/triage/text"
)

const (
	// narrowBest is how many of the open items, and of the others, Narrow keeps for
	// their likeness; narrowSample is how many it keeps to stand for the rest.
	narrowBest   = 300
	narrowSample = 1800

	// The rough comparison reads the start of a body, and takes the start of a word
	// for its stem.
	roughBytes   = 1500
	roughStem    = 6
	roughBuckets = buckets(18)
)

// Narrow returns the items that are enough for an index which only has to answer
// for one of them: that one, those in keep, those that share most words with it,
// and an even sample that shows which words are common. Indexing a large
// repository takes ten times as long as this.
func Narrow(items []triage.Item, number int, keep []int) []triage.Item {
	at := slices.IndexFunc(items, func(it triage.Item) bool { return it.Number == number })
	if at < 0 || len(items) <= narrowSample+2*narrowBest {
		return items
	}
	scores := roughCosines(items, at)
	rows := make([]int, len(items))
	for row := range rows {
		rows[row] = row
	}
	slices.SortFunc(rows, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })

	kept := map[int]bool{number: true}
	for _, n := range keep {
		kept[n] = true
	}
	taken := make(map[bool]int)
	for _, row := range rows {
		if open := items[row].IsOpen(); taken[open] < narrowBest {
			taken[open]++
			kept[items[row].Number] = true
		}
	}
	for i := range narrowSample {
		kept[items[i*len(items)/narrowSample].Number] = true
	}
	narrowed := make([]triage.Item, 0, len(kept))
	for i := range items {
		if kept[items[i].Number] {
			narrowed = append(narrowed, items[i])
		}
	}
	return narrowed
}

// roughDoc is the different words of an item; the first inTitle are its title's.
type roughDoc struct {
	words   []uint32
	inTitle int
}

// roughCosines compares every item with one by TF-IDF over hashed words, with no
// vocabulary and no cleaning.
func roughCosines(items []triage.Item, at int) []float64 {
	docs := make([]roughDoc, len(items))
	stretches := parallel.Cores()
	parallel.Each(stretches, func(s int) {
		lastIn := make([]int32, roughBuckets.count())
		var words []uint32
		for row := s * len(items) / stretches; row < (s+1)*len(items)/stretches; row++ {
			add := func(s string) {
				for word := range text.Words(s[:min(len(s), roughBytes)]) {
					if id := roughHash(word); lastIn[id] != int32(row+1) {
						lastIn[id], words = int32(row+1), append(words, id)
					}
				}
			}
			words = words[:0]
			add(items[row].Title)
			inTitle := len(words)
			add(items[row].Body)
			docs[row] = roughDoc{slices.Clone(words), inTitle}
		}
	})

	rarity := make([]float32, roughBuckets.count())
	for _, doc := range docs {
		for _, id := range doc.words {
			rarity[id]++
		}
	}
	for id, uses := range rarity {
		if uses > 0 {
			rarity[id] = float32(math.Log(float64(len(docs)) / float64(uses)))
		}
	}
	weight := func(doc roughDoc, i int) float64 {
		if i < doc.inTitle {
			return 2 * float64(rarity[doc.words[i]])
		}
		return float64(rarity[doc.words[i]])
	}
	own := make([]float32, len(rarity))
	for i, id := range docs[at].words {
		own[id] = float32(weight(docs[at], i))
	}
	scores := make([]float64, len(docs))
	for row, doc := range docs {
		var dot, squares float64
		for i, id := range doc.words {
			w := weight(doc, i)
			dot, squares = dot+w*float64(own[id]), squares+w*w
		}
		if dot > 0 {
			scores[row] = dot / math.Sqrt(squares)
		}
	}
	return scores
}

func roughHash(word string) uint32 {
	var hash uint64
	letters := 0
	for _, r := range word {
		// An identifier or a number counts whole.
		if letters++; !unicode.IsLetter(r) {
			letters = math.MinInt
		} else if letters > roughStem {
			break
		}
		hash = hash*1_000_003 + uint64(unicode.ToLower(r))
	}
	return roughBuckets.of(hash)
}
