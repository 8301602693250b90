package triage

import "sort"

// Facts is all that clusters, the review queue and the plan of one scope are
// computed from. It holds no bodies, so that it loads quickly.
type Facts struct {
	Repo  Repo
	Scope Scope
	Setup Setup
	// Items are in order of number.
	Items []Item
	// CardHashes has the hash of each fresh card, under the intent source.
	CardHashes map[int]string
	// Verdicts are the local judge's and Setup.Model's. An unrelated verdict is
	// among them only where another verdict on the pair says something else.
	Verdicts []Verdict
	// Unjudged counts the fresh candidate sets that no judge has finished, and
	// Similar holds their candidates from LeastSimilar up, each item's best first.
	Unjudged int
	Similar  []Similarity
	// Edges are the accepted edges as last stored; some may have lapsed.
	Edges []Edge
	// Decisions is the log for this type, in order.
	Decisions   []Decision
	Resolutions []Resolution
	Closures    []Closure
	Maintainers Maintainers
}

// Similarity is a pair that only retrieval has spoken for.
type Similarity struct {
	Pair
	Cosine float64
}

// LeastSimilar is the cosine below which a pair waits for a judge to be queued.
const LeastSimilar = 0.42

// Item returns the item with that number, or nil.
func (f *Facts) Item(number int) *Item {
	i := sort.Search(len(f.Items), func(i int) bool { return f.Items[i].Number >= number })
	if i == len(f.Items) || f.Items[i].Number != number {
		return nil
	}
	return &f.Items[i]
}

// Current reports whether both items of a pair still have the given hashes.
func (f *Facts) Current(p Pair, itemHash, targetHash string) bool {
	item, target := f.Item(p.Number), f.Item(p.Target)
	return item != nil && target != nil && item.ContentHash == itemHash && target.ContentHash == targetHash
}

// TextHash identifies the text that stands for an item in this scope. It is
// empty if there is none, as for an item without a fresh card.
func (f *Facts) TextHash(number int) string {
	if f.Scope.Source == SourceIntent {
		return f.CardHashes[number]
	}
	if it := f.Item(number); it != nil {
		return it.ContentHash
	}
	return ""
}

// Applies reports whether a verdict is on the texts that now stand for its items.
func (f *Facts) Applies(v *Verdict) bool {
	if f.Scope.Source == SourceIntent {
		return f.CardHashes[v.Number] == v.ItemHash && f.CardHashes[v.Target] == v.TargetHash
	}
	return f.Current(v.Pair, v.ItemHash, v.TargetHash)
}

// Cardless counts the open items that the intent source leaves out for want of a
// fresh card.
func (f *Facts) Cardless() int {
	n := 0
	for i := range f.Items {
		if it := &f.Items[i]; f.Scope.Source == SourceIntent && it.IsOpen() && f.CardHashes[it.Number] == "" {
			n++
		}
	}
	return n
}
