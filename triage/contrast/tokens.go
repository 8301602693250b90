package contrast

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"dupcanon/triage/text"
)

type class uint8

const (
	filler class = iota // only holds a sentence together
	content
	number // or a version
	negation
)

// token is one word, in the form in which it is compared.
type token struct {
	Span
	form     string
	class    class
	sentence int
	// literal marks code, and the parts of a name such as no-save.
	literal bool
	fenced  bool
	// reference marks a link's target, a number such as #12, and the HTML that a
	// reader does not see. They state nothing.
	reference bool
}

var (
	negations = set("not no never none without nor neither non nicht kein keine pas не нет")
	// contracted gives what stands before n't, where that is not just its stem.
	contracted = map[string]string{"can": "can", "won": "will", "shan": "shall"}
	// modals match nothing in a search, but "may" does not say what "must" does.
	modals   = set("may might must should")
	numerals = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve")
)

func set(words string) map[string]bool {
	s := make(map[string]bool)
	for word := range strings.FieldsSeq(words) {
		s[word] = true
	}
	return s
}

// lexicon remembers each word's form. Stemming is most of a comparison's time, and
// texts that are worth comparing have most words in common.
type lexicon map[string]lexeme

type lexeme struct {
	form  string
	class class
}

func (l lexicon) form(word string) (string, class) {
	known, ok := l[word]
	if !ok {
		known.form, known.class = wordForm(word)
		l[word] = known
	}
	return known.form, known.class
}

func (l lexicon) tokenize(s string) []token {
	const bytesPerWord = 6
	tokens := make([]token, 0, len(s)/bytesPerWord)
	var (
		sentence, cursor       int
		fenced, quoted, inLink bool
	)
	listed := hasNumberedList(s)
	var unseen [][]int
	if strings.Contains(s, "<") { // the pattern is slow to find nothing
		unseen = markup.FindAllStringIndex(s, -1)
	}
	for word := range text.Words(s) {
		t := token{Span: locate(s, word, cursor, tokens), form: strings.ToLower(word)}
		gap := s[min(cursor, t.Start):t.Start]
		cursor = t.End
		if gap != " " {
			if endsStatement(gap, fenced) {
				sentence++
				quoted = false
			}
			inLink = strings.Contains(gap, "](") || inLink && !strings.ContainsAny(gap, ") \n")
			fences, ticks := countTicks(gap)
			fenced, quoted = fenced != (fences%2 == 1), quoted != (ticks%2 == 1)
		}
		if listed && !fenced && numbersItem(s, t.Span) {
			sentence++
			continue
		}
		for len(unseen) > 0 && unseen[0][1] <= t.Start {
			unseen = unseen[1:]
		}
		hidden := len(unseen) > 0 && unseen[0][0] < t.Start && !fenced && !quoted
		t.fenced, t.reference = fenced, hidden || inLink || strings.HasSuffix(gap, "#") || namesLink(s, t.Span)
		t.sentence, t.literal = sentence, fenced || quoted || strings.HasSuffix(gap, "-")
		tokens = l.appendToken(tokens, t, gap)
	}
	return tokens
}

// countTicks counts the fences, however long, and the backticks of inline code.
func countTicks(gap string) (fences, ticks int) {
	for run := range strings.FieldsFuncSeq(gap, func(r rune) bool { return r != '`' && r != '~' }) {
		if strings.HasPrefix(run, "```") || strings.HasPrefix(run, "~~~") {
			fences++
		} else {
			ticks += strings.Count(run, "`")
		}
	}
	return fences, ticks
}

// hasNumberedList wants two items: one line may only have been wrapped before a number.
func hasNumberedList(s string) bool {
	items := 0
	for line := range strings.Lines(s) {
		if itemNumber.MatchString(strings.TrimLeft(line, " \t")) {
			items++
		}
	}
	return items >= 2
}

// numbersItem reports whether a word could be the "2" that opens an item of a list.
func numbersItem(s string, word Span) bool {
	if s[word.Start] > '9' {
		return false
	}
	before := strings.TrimRight(s[:word.Start], " \t")
	return (before == "" || strings.HasSuffix(before, "\n")) && itemNumber.MatchString(s[word.Start:])
}

var (
	markup     = regexp.MustCompile(`(?s)<!--.*?(?:-->|$)|<[a-zA-Z]+ [^<>\n]*=[^<>\n]*>|<https?:[^<>\s]*>`)
	itemNumber = regexp.MustCompile(`^\d{1,3}[.)] `)
)

// namesLink reports whether a word is all of a link's text and part of its target,
// as a commit's id is.
func namesLink(s string, word Span) bool {
	target, linked := strings.CutPrefix(s[word.End:], "](")
	if !linked || !strings.HasSuffix(s[:word.Start], "[") {
		return false
	}
	target, _, _ = strings.Cut(target, ")")
	return strings.Contains(target, s[word.Start:word.End])
}

// endsStatement reports whether what stands between two words is a full stop, a
// blank line, or the start of a list item, a row or a line of code.
func endsStatement(gap string, fenced bool) bool {
	if _, next, broken := strings.Cut(gap, "\n"); broken {
		next = strings.TrimLeft(next, " \t")
		if fenced || strings.Contains(next, "\n") || strings.HasPrefix(next, "```") || strings.HasPrefix(next, "|") ||
			len(next) > 1 && next[1] == ' ' && strings.ContainsAny(next[:1], "-*+") {
			return true
		}
	}
	stop := strings.IndexAny(gap, ".!?")
	return !fenced && stop >= 0 && strings.ContainsAny(gap[stop:], " \n") || strings.ContainsAny(gap, "。！？")
}

// locate finds the next word. In a script without spaces it overlaps the last.
func locate(s, word string, cursor int, before []token) Span {
	if n := len(before); n > 0 && word[0] >= utf8.RuneSelf {
		_, size := utf8.DecodeLastRuneInString(s[:cursor])
		if from := cursor - size; from > before[n-1].Start && strings.HasPrefix(s[from:], word) {
			return Span{from, from + len(word)}
		}
	}
	start := cursor + max(strings.Index(s[cursor:], word), 0)
	return Span{start, min(start+len(word), len(s))}
}

func (l lexicon) appendToken(tokens []token, t token, gap string) []token {
	var last *token
	if len(tokens) > 0 {
		last = &tokens[len(tokens)-1]
	}
	switch {
	case t.reference:
		t.class, t.literal = content, true
	case last != nil && t.form == "t" && (gap == "'" || gap == "’"):
		if whole, ok := contracted[last.form]; ok {
			last.form = whole
		} else {
			last.form = strings.TrimSuffix(last.form, "n")
		}
		last.class, t.Start, t.form, t.class = filler, last.Start, "not", negation
	case last != nil && last.class == number && gap == "," && len(t.form) == 3 && isNumber(t.form):
		last.form, last.End = last.form+t.form, t.End // thousands
		return tokens
	case t.form == "cannot":
		tokens = append(tokens, token{Span: t.Span, form: "can", sentence: t.sentence})
		t.form, t.class = "not", negation
	case negations[t.form] && !t.literal:
		t.class = negation
	case isNumber(t.form):
		t.form, t.class = strings.TrimPrefix(t.form, "v"), number
		if strings.HasSuffix(gap, " -") {
			t.form, t.Start = "-"+t.form, t.Start-1
		}
	default:
		t.form, t.class = l.form(t.form)
	}
	return append(tokens, t)
}

// isNumber spots 30, 1.5, 10ms, v2 and go1.22, but not sha256 or a hash.
func isNumber(word string) bool {
	digits := strings.TrimLeftFunc(word, unicode.IsLetter)
	prefix := word[:len(word)-len(digits)]
	digits = strings.TrimRightFunc(digits, unicode.IsLetter)
	return digits != "" && strings.Trim(digits, "0123456789.") == "" && (prefix == "" || prefix == "v" || strings.Contains(digits, "."))
}

func wordForm(word string) (string, class) {
	for n, numeral := range numerals {
		if word == numeral {
			return strconv.Itoa(n), number
		}
	}
	if terms := text.Terms(word); len(terms) > 0 {
		return terms[0], content
	}
	if modals[word] {
		return word, content
	}
	return word, filler
}

// opposites has the forms of pairs of words, each of which denies the other.
var opposites = func() map[[2]string]bool {
	forms := make(map[[2]string]bool)
	for pair := range set("true/false enabled/disabled on/off yes/no always/never allowed/denied allowed/forbidden included/excluded required/optional") {
		a, b, _ := strings.Cut(pair, "/")
		a, _ = wordForm(a)
		b, _ = wordForm(b)
		forms[[2]string{a, b}], forms[[2]string{b, a}] = true, true
	}
	return forms
}()

func opposed(x, y token) bool {
	if x.reference || y.reference {
		return false
	}
	a, b := x.form, y.form
	for _, prefix := range []string{"un", "in", "dis", "non"} {
		if !x.literal && !y.literal && min(len(a), len(b)) > 3 && (a == prefix+b || b == prefix+a) {
			return true
		}
	}
	return opposites[[2]string{a, b}]
}
