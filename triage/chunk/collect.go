package chunk

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"dupcanon/triage"
	"dupcanon/triage/text"
)

// File is a document as it was just read.
type File struct {
	triage.Document
	Chunks []Chunk
}

// identity is what makes two passages one chunk.
type identity struct{ key, only string }

// Collect returns the collection with some files read anew and some, by location,
// removed. Identical text collapses into one chunk, which keeps its number for
// good: an edited paragraph is another chunk, and one that comes back is the same.
func Collect(old triage.Collection, files []File, removed []string, now time.Time) triage.Collection {
	next := triage.Collection{Documents: make(map[string]*triage.Document), Chunks: clone(old.Chunks)}
	maps.Copy(next.Documents, old.Documents)
	replaced := make(map[string]bool)
	for _, location := range removed {
		replaced[location] = true
		delete(next.Documents, location)
	}
	for i := range files {
		replaced[files[i].Location] = true
		next.Documents[files[i].Location] = &files[i].Document
	}

	type sighting struct{ key, path string }
	since := make(map[sighting]time.Time)
	rows := make(map[identity]int, len(next.Chunks))
	for row, it := range next.Chunks {
		p := it.Passage
		rows[identity{p.Key, p.Only}] = row
		for _, o := range p.Origins {
			since[sighting{p.Key, o.Path}] = o.Ingested
		}
		p.Origins = slices.DeleteFunc(p.Origins, func(o triage.Origin) bool { return replaced[o.Location] })
	}
	for i := range files {
		d := &files[i].Document
		for _, c := range files[i].Chunks {
			row, ok := rows[identity{c.Key, d.Location}]
			if !ok {
				row, ok = rows[identity{key: c.Key}]
			}
			if !ok {
				row = len(next.Chunks)
				rows[identity{key: c.Key}] = row
				next.Chunks = append(next.Chunks, triage.Item{
					Type: triage.Chunk, Number: row + 1, Body: c.Text,
					Passage: &triage.Passage{Key: c.Key, Words: text.Length(c.Text), Sentences: sentences(c.Text)},
				})
			}
			ingested, seen := since[sighting{c.Key, d.Path}]
			if !seen {
				ingested = now
			}
			p := next.Chunks[row].Passage
			p.Origins = append(p.Origins, triage.Origin{
				Document: d, StartLine: c.StartLine, EndLine: c.EndLine, Heading: c.Heading, Lead: c.Lead, Ingested: ingested,
			})
		}
	}
	for i := range next.Chunks {
		settle(&next.Chunks[i])
	}
	return next
}

// SetApart makes one document's copy of a chunk a chunk of its own, for good, and
// returns its number.
func SetApart(old triage.Collection, number int, location string) (triage.Collection, int, error) {
	next := triage.Collection{Documents: old.Documents, Chunks: clone(old.Chunks)}
	if number < 1 || number > len(next.Chunks) {
		return old, 0, fmt.Errorf("there is no chunk #%d", number)
	}
	rest := &next.Chunks[number-1]
	own := *rest
	own.Number, own.Passage = len(next.Chunks)+1, new(*rest.Passage)
	here := func(o triage.Origin) bool { return o.Location == location }
	own.Passage.Only = location
	own.Passage.Origins = slices.DeleteFunc(slices.Clone(rest.Passage.Origins), func(o triage.Origin) bool { return !here(o) })
	rest.Passage.Origins = slices.DeleteFunc(rest.Passage.Origins, here)
	switch {
	case len(own.Passage.Origins) == 0:
		return old, 0, fmt.Errorf("chunk #%d is not in %s; it is at %s", number, location, rest.Passage.Where())
	case len(rest.Passage.Origins) == 0:
		return old, 0, fmt.Errorf("chunk #%d is in no other document, so there is nothing to set it apart from", number)
	}
	settle(rest)
	settle(&own)
	next.Chunks = append(next.Chunks, own)
	return next, own.Number, nil
}

func clone(chunks []triage.Item) []triage.Item {
	chunks = slices.Clone(chunks)
	for i := range chunks {
		p := *chunks[i].Passage
		p.Origins = slices.Clone(p.Origins)
		chunks[i].Passage = &p
	}
	return chunks
}

// settle makes a chunk's state and title follow its origins. The title is a
// heading, and stays while it is one: a change outdates the verdicts.
func settle(it *triage.Item) {
	origins := it.Passage.Origins
	slices.SortFunc(origins, triage.Origin.Compare)
	if it.State = triage.StateGone; len(origins) == 0 {
		return
	}
	it.State = triage.StateOpen
	if it.Title == "" || !slices.ContainsFunc(origins, func(o triage.Origin) bool { return o.Heading == it.Title }) {
		it.Title = origins[0].Heading
	}
	if it.Title == "" && IsFrontMatter(it.Body) {
		it.Title = "Front matter"
	} else if it.Title == "" {
		const openingWords = 6
		words := strings.Fields(fmt.Sprintf("%.80s", it.Body))
		it.Title = strings.Join(words[:min(len(words), openingWords)], " ")
	}
	it.ContentHash = triage.ContentHash(it.Type, it.Title, it.Body)
}
