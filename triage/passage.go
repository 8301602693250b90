package triage

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// Document is a file that chunks were read from.
type Document struct {
	// Location is the absolute path, which identifies it. Path is what is shown.
	Location string
	Path     string
	// Primary says that the user named it as an authority.
	Primary bool
	// Changed is its last commit's date or, failing that, the file's.
	Changed time.Time
	// Verified is when an ingest last found it as it is stored.
	Verified time.Time
	Hash     string
}

// Origin is one place where a chunk's text stands.
type Origin struct {
	*Document
	// StartLine and EndLine count from 1, and take in the headings that the chunk
	// stands directly under.
	StartLine, EndLine int
	// Heading is that of its section. Lead is the heading lines as written: all
	// those directly above the chunk, or else its section's.
	Heading, Lead string
	// Ingested is when the text was first seen in this document.
	Ingested time.Time
}

func (o Origin) String() string { return fmt.Sprintf("%s:%d-%d", o.Path, o.StartLine, o.EndLine) }

// Compare orders origins by path, then by line.
func (o Origin) Compare(p Origin) int {
	return cmp.Or(cmp.Compare(o.Path, p.Path), cmp.Compare(o.StartLine, p.StartLine))
}

// Passage is what an item has that is a chunk of documents. Identical text is
// one chunk, in however many places it stands.
type Passage struct {
	// Key identifies the text, however its lines are wrapped.
	Key string
	// Only is the location of the one document whose copy a reviewer has set apart
	// as this chunk. It is empty for the chunk that takes every other copy.
	Only             string
	Words, Sentences int
	// Origins are in order. A chunk that is gone has none.
	Origins []Origin
}

// Changed is when one of its documents last did.
func (p *Passage) Changed() time.Time {
	var latest time.Time
	for _, o := range p.Origins {
		if o.Changed.After(latest) {
			latest = o.Changed
		}
	}
	return latest
}

// day is what recency goes by. Finer times say more about the order of a checkout
// than about which text is newer.
func (p *Passage) day() time.Time { return p.Changed().Truncate(24 * time.Hour) }

// Primary reports whether one of its documents is an authority.
func (p *Passage) Primary() bool {
	return slices.ContainsFunc(p.Origins, func(o Origin) bool { return o.Primary })
}

func (p *Passage) authority() int {
	if p.Primary() {
		return 1
	}
	return 0
}

// Where names its first place, and counts the others.
func (p *Passage) Where() string {
	switch len(p.Origins) {
	case 0:
		return "no longer in any document"
	case 1:
		return p.Origins[0].String()
	default:
		return fmt.Sprintf("%s and %d more", p.Origins[0], len(p.Origins)-1)
	}
}

var chunkOrder = []Criterion{
	{"its document is the most recent", func(a, b *Item) int { return b.Passage.day().Compare(a.Passage.day()) }},
	{"it is in a primary document", func(a, b *Item) int { return b.Passage.authority() - a.Passage.authority() }},
	{"it is the most complete", func(a, b *Item) int { return b.Passage.Words - a.Passage.Words }},
	{"it has the shortest sentences", func(a, b *Item) int { return b.Passage.Sentences - a.Passage.Sentences }},
	{"it was ingested first", func(a, b *Item) int { return a.Number - b.Number }},
}

// Collection is the documents that go by one repository's name.
type Collection struct {
	Documents map[string]*Document // by location
	// Chunks are numbered from 1 without gaps, so they include those that are gone.
	Chunks []Item
}
