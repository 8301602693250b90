// Package retrieve finds, for an item, the others that may be its duplicates: by
// their words, by their embeddings, or by both.
package retrieve

import (
	"sync"
	"sync/atomic"

	"dupcanon/triage"
	"dupcanon/triage/parallel"
	"dupcanon/triage/retrieve/internal/sparse"
	"dupcanon/triage/text"
)

// Version changes whenever the same items would get other candidates.
const Version = 2

// Index holds the items of one type, ready to be compared. It is safe for
// concurrent use.
type Index struct {
	items       []triage.Item
	rows        map[int]int // by number
	boilerplate *text.Boilerplate
	thin        []bool
	vocabulary  *vocabulary
	views       [viewCount]*sparse.Matrix
	postings    [searchedViews]*sparse.Postings
	filedAt     []int64        // Unix time, or 0; kept apart from the items to stay in the cache
	filedBy     map[string]int // how many items each author has
	crowds      []atomic.Uint64
	crowdLimit  func() float64
	probes      *sync.Pool
	vectors     *vectors
}

// NewIndex indexes items of one type, which have their bodies and are in order
// of number. It keeps the slice, so the caller must not change it.
func NewIndex(items []triage.Item) *Index {
	ix := &Index{
		items:   items,
		rows:    make(map[int]int, len(items)),
		thin:    make([]bool, len(items)),
		filedAt: make([]int64, len(items)),
		filedBy: make(map[string]int),
		crowds:  make([]atomic.Uint64, len(items)),
		vectors: &vectors{},
	}
	for row := range items {
		ix.rows[items[row].Number] = row
		ix.filedBy[items[row].Author]++
		if at := items[row].CreatedAt; !at.IsZero() {
			ix.filedAt[row] = at.Unix()
		}
	}
	if len(items) > 0 && items[0].Type.Policy().StripBoilerplate {
		ix.boilerplate = text.LearnBoilerplate(items)
	}
	var docs []document
	ix.vocabulary, docs = tokenize(len(items), func(row int) (title, body string) {
		r := ix.Read(&items[row])
		ix.thin[row] = ix.isThin(&items[row], r.Title, r.Body)
		return r.Title, r.Body
	})
	ix.views = ix.buildViews(docs)
	parallel.Each(searchedViews, func(v int) { ix.postings[v] = ix.views[v].Invert() })
	ix.crowdLimit = sync.OnceValue(ix.usualCrowdLimit)
	ix.probes = &sync.Pool{New: func() any { return ix.newProbe() }}
	return ix
}

// Item returns the item with that number, or nil.
func (ix *Index) Item(number int) *triage.Item {
	row, ok := ix.rows[number]
	if !ok {
		return nil
	}
	return &ix.items[row]
}

// Items are those that the index was made of. The caller must not change them.
func (ix *Index) Items() []triage.Item { return ix.items }

// Len is how many items there are.
func (ix *Index) Len() int { return len(ix.items) }

// Boilerplate returns what was learned of the items' templates. It is nil for a
// type whose text is compared whole.
func (ix *Index) Boilerplate() *text.Boilerplate { return ix.boilerplate }

// Clean returns an item as models are shown it: without boilerplate, and cut to
// an excerpt. An unknown item has no text.
func (ix *Index) Clean(number int) (title, body string) {
	it := ix.Item(number)
	if it == nil {
		return "", ""
	}
	r := ix.Read(it)
	return r.Title, r.Body
}

// Reading is an item's text without boilerplate.
type Reading struct {
	// Title and Body are cut to an excerpt, and WholeBody is not.
	Title, Body, WholeBody string
}

// Read takes the item's own text, so it need not be in the index.
func (ix *Index) Read(it *triage.Item) Reading {
	r := Reading{WholeBody: ix.boilerplate.Strip(it.Body)}
	r.Title, r.Body = text.Excerpt(ix.boilerplate.StripTitle(it.Title), r.WholeBody)
	return r
}

// Thin reports whether an item says too little, once boilerplate is gone, for
// anyone to tell what it duplicates. An unknown item is thin.
func (ix *Index) Thin(number int) bool {
	row, ok := ix.rows[number]
	return !ok || ix.thin[row]
}

func (ix *Index) isThin(it *triage.Item, title, body string) bool {
	// A form that was sent in blank leaves the title more to make up for, and the
	// other way round.
	const specificWords, afterBlankForm = 3, 5
	needed := specificWords
	blankBody := it.Body != "" && !text.Says(body, 1) && text.Length(it.Body) > text.Length(body)+afterBlankForm
	if blankBody || ix.boilerplate.StripTitle(it.Title) != it.Title {
		needed = afterBlankForm
	}
	// The dash keeps a title from being taken for a heading.
	return !text.Says("- "+title+"\n"+body, needed)
}
