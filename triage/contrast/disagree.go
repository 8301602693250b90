package contrast

import (
	"fmt"
	"slices"
	"sort"
	"strings"
)

// Kind is what two statements disagree in.
type Kind string

// The kinds of disagreement.
const (
	Number   Kind = "number" // or a version
	Negation Kind = "negation"
	Default  Kind = "default" // any value that is given as the default
)

// Disagreement is a statement that both texts make, but for one value.
type Disagreement struct {
	Kind Kind
	// A and B quote the value with the words next to it.
	A, B string
	// Context counts the words of meaning that both statements have. With few, it
	// takes a heading or the text around them to tell what they are about.
	Context int
	// Exact says that the statements differ in nothing else, and Alone that the
	// texts differ in no other statement.
	Exact, Alone bool
	InCode       bool
	// Caption says that it ends in a colon: it names what follows, as "Step 2:" does.
	Caption bool
	// Prescribes says that it tells how things are meant to be, as a limit or a
	// request does, and not just what somebody saw.
	Prescribes bool
}

func (d Disagreement) String() string {
	return fmt.Sprintf("One says “%s” where the other says “%s”.", d.A, d.B)
}

// maxValue is how many words of meaning a value may have, its unit included.
const maxValue = 3

// kind is empty for an edit that only changes the wording.
func (e edit) kind() Kind {
	weight := func(tokens []token) int {
		return len(slices.DeleteFunc(slices.Clone(tokens), func(t token) bool { return t.class == filler }))
	}
	switch {
	case weight(e.a) > maxValue || weight(e.b) > maxValue:
		return ""
	case has(e.a, number) && has(e.b, number):
		return Number
	case has(e.a, negation) != has(e.b, negation) && !has(e.a, content) && !has(e.b, content):
		return Negation
	case e.opposed() && (has(e.a, negation) == has(e.b, negation) || weight(e.a) == weight(e.b)):
		return Negation // but "not enabled" for "disabled" denies nothing
	default:
		return ""
	}
}

func (e edit) opposed() bool {
	return slices.ContainsFunc(e.a, func(a token) bool {
		return slices.ContainsFunc(e.b, func(b token) bool { return opposed(a, b) })
	})
}

// renames reports whether other words lead up to the value, as two names do to
// their versions.
func (e edit) renames() bool {
	leads := func(own, other []token) bool {
		at := slices.IndexFunc(own, func(t token) bool {
			return t.class == number || slices.ContainsFunc(other, func(o token) bool { return opposed(t, o) })
		})
		return at > 0 && has(own[:at], content)
	}
	return leads(e.a, e.b) || leads(e.b, e.a)
}

// kindOf also knows the edits that are values because of where they stand.
func (c *Comparison) kindOf(e edit) Kind {
	if e.atA == 0 || e.atB == 0 {
		return e.kind()
	}
	last := c.a.tokens[e.atA-1]
	switch {
	case (meaningful(e.a) || meaningful(e.b)) && c.a.inDefaultField(e.atA) && c.b.inDefaultField(e.atB) &&
		(len(e.a) > 0 && !c.a.opens(e.atA) || len(e.b) > 0 && !c.b.opens(e.atB)):
		return Default
	case e.kind() != "":
		return e.kind()
	case len(e.a) == 0 || len(e.b) == 0 || max(len(e.a), len(e.b)) > maxValue:
		return ""
	case units[e.a[0].form] && units[e.b[0].form] && !abbreviates(e.a[0].form, e.b[0].form):
		return Number
	case (last.form == "is" || last.form == "to") && e.a[0].class != filler && e.b[0].class != filler && c.a.mentionsDefault(e.atA):
		return Default
	default:
		return ""
	}
}

// mentionsDefault reports whether the sentence speaks of one just before a word.
func (s *side) mentionsDefault(at int) bool {
	const reach = 5 // as in "the default log level is"
	return slices.ContainsFunc(s.tokens[max(at-reach, 0):at], func(t token) bool {
		return t.form == "default" && t.sentence == s.tokens[at-1].sentence
	})
}

// inDefaultField reports whether "Default:" leads up to a word.
func (s *side) inDefaultField(at int) bool {
	from, _ := s.sentenceAt(at-1, 1, false)
	for i, t := range s.tokens[from:at] {
		if t.form == "default" && !s.changed[from+i] && strings.HasPrefix(strings.TrimLeft(s.text[t.End:], "*_"), ":") {
			return true
		}
	}
	return false
}

func abbreviates(a, b string) bool { return a[0] == b[0] && min(len(a), len(b)) <= len("kib") }

var prescribing = set("should must shall default limit maximum minimum max min requir propos rais lower increas reduc set chang support allow drop need")

var units = set("ms millisecond second minut hour day week month year byte kb mb gb tb kib mib gib kilobyt megabyt gigabyt")

// Disagreements returns the statements that are the same in both texts but for a
// value. A statement that also differs before the value is about something else.
func (c *Comparison) Disagreements() []Disagreement {
	const most = 20
	var found []Disagreement
	lastSentence := -1
	for _, e := range c.edits {
		kind := c.kindOf(e)
		if kind == "" || len(c.a.tokens) == 0 || len(c.b.tokens) == 0 {
			continue
		}
		fromA, toA := c.a.sentenceAt(e.atA, len(e.a), c.b.opens(e.atB) && len(e.b) > 0)
		fromB, toB := c.b.sentenceAt(e.atB, len(e.b), c.a.opens(e.atA) && len(e.a) > 0)
		if fromA == lastSentence {
			continue
		}
		lastSentence = fromA
		_, beforeA := c.a.count(fromA, e.atA)
		_, beforeB := c.b.count(fromB, e.atB)
		context := c.a.context(fromA, toA)
		_, afterA := c.a.count(e.atA+len(e.a), toA)
		_, afterB := c.b.count(e.atB+len(e.b), toB)
		rest := max(c.a.reworded(e.atA+len(e.a), toA), c.b.reworded(e.atB+len(e.b), toB))
		field := kind == Default && c.a.inDefaultField(e.atA)
		if beforeA+beforeB > 0 || !field && (e.renames() || 4*rest > context || kind == Negation && e.atA == fromA && has(e.a, content)) {
			continue
		}
		if field {
			context = 0 // its own words are the value
		}
		_, inA := c.a.count(fromA, toA)
		_, inB := c.b.count(fromB, toB)
		_, onlyA, onlyB := c.Counts()
		quoteA, quoteB := c.a.around(e.atA, len(e.a), fromA, toA), c.b.around(e.atB, len(e.b), fromB, toB)
		if field {
			quoteA, quoteB = c.a.line(fromA), c.b.line(fromB)
		}
		found = append(found, Disagreement{
			Kind: kind, Context: context,
			Exact:      afterA+afterB == 0,
			Caption:    c.a.endsInColon(toA) && c.b.endsInColon(toB),
			Prescribes: slices.ContainsFunc(c.a.tokens[fromA:max(fromA, e.atA)], func(t token) bool { return prescribing[t.form] }),
			Alone:      inA == onlyA && inB == onlyB, InCode: c.a.tokens[fromA].fenced, A: quoteA, B: quoteB,
		})
		if len(found) == most {
			break
		}
	}
	return found
}

// context counts the unchanged words that say something.
func (s *side) context(from, to int) (n int) {
	for i := from; i < to; i++ {
		if t := s.tokens[i]; !s.changed[i] && t.class != filler && !t.reference {
			n++
		}
	}
	return n
}

// reworded counts the changed words that are no values.
func (s *side) reworded(from, to int) (n int) {
	for i := from; i < to; i++ {
		if s.changed[i] && s.tokens[i].class == content {
			n++
		}
	}
	return n
}

// endsInColon takes the end of a sentence.
func (s *side) endsInColon(to int) bool {
	return strings.HasPrefix(strings.TrimLeft(s.text[s.tokens[to-1].End:], "*_`)"), ":")
}

func (s *side) opens(at int) bool {
	return at == 0 || at < len(s.tokens) && s.tokens[at].sentence != s.tokens[at-1].sentence
}

// sentenceAt returns the tokens of the sentence that an edit of n words is in.
// Where words are only missing, that is the one before, unless they open theirs.
func (s *side) sentenceAt(at, n int, opening bool) (from, to int) {
	if n == 0 && !opening && at > 0 || at == len(s.tokens) {
		at--
	}
	sentence := s.tokens[at].sentence
	from = sort.Search(len(s.tokens), func(i int) bool { return s.tokens[i].sentence >= sentence })
	to = sort.Search(len(s.tokens), func(i int) bool { return s.tokens[i].sentence > sentence })
	return from, to
}

func (s *side) around(at, n, from, to int) string {
	const margin = 2
	return s.quote(s.tokens[min(max(at-margin, from), to-1):min(at+n+margin, to)])
}

// line quotes from a word to the end of its line.
func (s *side) line(at int) string {
	line, _, _ := strings.Cut(s.text[s.tokens[at].Start:], "\n")
	return fmt.Sprintf("%.80s", strings.TrimSpace(line))
}

func (s *side) quote(tokens []token) string {
	span := spanOf(tokens)
	words := strings.Join(strings.Fields(s.text[span.Start:span.End]), " ")
	return fmt.Sprintf("%.80s", strings.NewReplacer("`", "", `"`, "", "*", "").Replace(words))
}
