package retrieve

import (
	"strings"

	"dupcanon/triage/parallel"
	"dupcanon/triage/text"
)

// vocabulary numbers the words of an index, their terms and its error lines,
// in order of first use.
type vocabulary struct {
	words     map[string]uint32 // as written
	wordTerms [][]uint32        // the first is the whole word's
	terms     map[string]uint32
	termNames []string
	errors    map[uint64]uint32 // by the key of an error line
}

// document is the numbered words of one item.
type document struct {
	title, body []uint32
	spelled     string   // the title
	errors      []uint64 // the keys of its error lines
}

// tokenize splits texts into numbered words. Each core takes one stretch of the
// items; joining them in order gives the numbers that a single core would.
func tokenize(n int, textOf func(i int) (title, body string)) (*vocabulary, []document) {
	docs := make([]document, n)
	stretches := make([]numbering, parallel.Cores())
	stretch := func(s int) (from, to int) { return s * n / len(stretches), (s + 1) * n / len(stretches) }
	parallel.Each(len(stretches), func(s int) {
		words := numbering{ids: make(map[string]uint32)}
		var ids []uint32
		for i, to := stretch(s); i < to; i++ {
			title, body := textOf(i)
			ids = words.appendWords(ids[:0], title)
			inTitle := len(ids)
			ids = words.appendWords(ids, body)
			own := append([]uint32(nil), ids...)
			docs[i] = document{title: own[:inTitle], body: own[inTitle:], spelled: title, errors: errorKeys(body)}
		}
		stretches[s] = words
	})

	words := stretches[0]
	for s := 1; s < len(stretches); s++ {
		joined := make([]uint32, len(stretches[s].names))
		for id, word := range stretches[s].names {
			joined[id] = words.number(word)
		}
		for i, to := stretch(s); i < to; i++ {
			for _, ids := range [][]uint32{docs[i].title, docs[i].body} {
				for j, id := range ids {
					ids[j] = joined[id]
				}
			}
		}
	}
	v := newVocabulary(words)
	for _, doc := range docs {
		for _, key := range doc.errors {
			if _, known := v.errors[key]; !known {
				v.errors[key] = uint32(len(v.errors))
			}
		}
	}
	return v, docs
}

func newVocabulary(words numbering) *vocabulary {
	spelled := make([][]string, len(words.names))
	parallel.Each(len(spelled), func(id int) { spelled[id] = text.Terms(words.names[id]) })

	terms := numbering{ids: make(map[string]uint32, len(spelled))}
	v := &vocabulary{words: words.ids, wordTerms: make([][]uint32, len(spelled)), terms: terms.ids, errors: make(map[uint64]uint32)}
	var ids []uint32
	for id, names := range spelled {
		start := len(ids)
		for _, term := range names {
			ids = append(ids, terms.number(term))
		}
		v.wordTerms[id] = ids[start:len(ids):len(ids)]
	}
	v.termNames = terms.names
	return v
}

type numbering struct {
	ids   map[string]uint32
	names []string
}

func (n *numbering) number(name string) uint32 {
	id, known := n.ids[name]
	if !known {
		id = uint32(len(n.names))
		name = strings.Clone(name) // or it would keep a whole body alive
		n.ids[name] = id
		n.names = append(n.names, name)
	}
	return id
}

func (n *numbering) appendWords(ids []uint32, s string) []uint32 {
	for word := range text.Words(s) {
		ids = append(ids, n.number(word))
	}
	return ids
}
