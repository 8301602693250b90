package intent

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"dupcanon/triage/text"
)

// maxBodyBytes is how much of a body's own text is read. A card is full long before.
const maxBodyBytes = 20_000

// bodyParts is a body's own text, sorted by what it states.
type bodyParts struct {
	statements, outcome, scope, claims []string
	failures, paths, code              []string
}

// topic is what a heading announces.
type topic int

const (
	aboutProblem topic = iota
	aboutOutcome
	aboutScope
)

var (
	outcomeHeading = regexp.MustCompile(`expect|desired|should happen|would like|you'd like|you want|propos|solution|goal`)
	scopeHeading   = regexp.MustCompile(`version|environment|platform|operating system|\bos\b|browser|user agent|scope|non-goal|affect`)
	// labelled is a line such as "Expected: no crash".
	labelled = regexp.MustCompile(`(?i)^[-* ]*((?:expected|desired|actual|observed)(?: \w+)?|version|platform|os|browser|user agent|steps to reproduce)\**:\**\s*(.*)`)
	claim    = regexp.MustCompile(`(?i)\b(I (think|suspect|believe|guess|assume)|my guess|probably|presumably|duplicate of|(fixes|closes|resolves) #\d+)`)
	filePath = regexp.MustCompile(`^[\w.~/\\:-]*[/\\][\w.-]*\w\.[A-Za-z]\w{0,4}(:\d+)*$`)
)

func topicOf(heading string) topic {
	switch heading = strings.ToLower(heading); {
	case scopeHeading.MatchString(heading):
		return aboutScope
	case outcomeHeading.MatchString(heading) && !strings.Contains(heading, "unexpected"):
		return aboutOutcome
	default:
		return aboutProblem
	}
}

func isHeading(line string, boilerplate bool) bool {
	marked := strings.HasPrefix(strings.TrimLeft(line, "#"), " ") || (strings.HasPrefix(line, "**") && strings.HasSuffix(line, "**"))
	asks := strings.HasSuffix(line, ":") || strings.Contains(line, "?")
	return marked || (boilerplate && asks && !strings.HasPrefix(line, "<!--"))
}

// bodyReader sorts lines into parts, a paragraph at a time.
type bodyReader struct {
	bodyParts
	topic     topic
	paragraph []string
	// outcomeSize is how much of the card's outcome is taken.
	outcomeSize int
}

func readBody(lines []text.Line) bodyParts {
	var r bodyReader
	fenced, size := false, 0
	for _, l := range lines {
		line := strings.TrimSpace(l.Text)
		switch {
		case size > maxBodyBytes:
		case strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~"):
			r.flush()
			fenced = !fenced
		case !fenced && isHeading(line, l.Boilerplate):
			r.flush()
			r.topic = topicOf(line)
		case line == "" || l.Boilerplate:
			r.flush()
		default:
			size += len(line)
			r.add(cut(line, maxBodyBytes), fenced)
		}
	}
	r.flush()
	return r.bodyParts
}

func (r *bodyReader) add(line string, fenced bool) {
	if m := labelled.FindStringSubmatch(line); m != nil && !fenced {
		r.flush()
		r.topic = topicOf(m[1])
		if line = m[2]; r.topic == aboutScope && line != "" {
			// One line of this kind does not open a section.
			r.scope, r.topic = append(r.scope, m[1]+": "+line), aboutProblem
			return
		}
	}
	switch {
	case line == "":
	case r.topic != aboutOutcome && text.IsFailure(line):
		r.flush()
		r.failures = append(r.failures, line)
	case fenced && r.topic == aboutProblem:
		r.code = pack(r.code, line)
	default:
		r.paragraph = append(r.paragraph, line)
		for word := range strings.FieldsSeq(line) {
			word = strings.Trim(word, "`'\"()[],.:;")
			if strings.ContainsAny(word, `/\`) && !strings.Contains(word, "://") && filePath.MatchString(word) {
				r.paths = append(r.paths, word)
			}
		}
	}
}

// flush files the sentences of the paragraph.
func (r *bodyReader) flush() {
	var stated []string
	for _, sentence := range sentences(strings.Join(r.paragraph, " ")) {
		switch {
		case claim.MatchString(sentence):
			r.claims = append(r.claims, sentence)
		case r.topic == aboutOutcome && r.outcomeSize+len(sentence) < statementLength:
			r.outcome, r.outcomeSize = append(r.outcome, sentence), r.outcomeSize+len(sentence)+1
		case r.topic == aboutScope && len(sentence) <= noteLength && len(r.paragraph) <= maxNotes:
			r.scope = append(r.scope, sentence)
		default:
			stated = append(stated, sentence)
		}
	}
	r.statements, r.paragraph = append(r.statements, stated...), r.paragraph[:0]
}

// pack joins lines of code into entries of a fact's length.
func pack(entries []string, line string) []string {
	if last := len(entries) - 1; last >= 0 && len(entries[last])+len(line) < factLength {
		entries[last] += " " + line
		return entries
	}
	return append(entries, line)
}

// sentences splits a paragraph at full stops, and a long sentence at a space.
func sentences(paragraph string) []string {
	const shortest = 25 // so that "e.g." and "1." end none
	var all []string
	start, length := 0, 0
	for i, r := range paragraph {
		end := min(i+utf8.RuneLen(r), len(paragraph))
		length++
		stop := strings.ContainsRune("。！？", r) || (strings.ContainsRune(".!?", r) && strings.HasPrefix(paragraph[end:], " ") && length > shortest)
		if stop || (r == ' ' && length > factLength-shortest) {
			all, start, length = append(all, strings.TrimSpace(paragraph[start:end])), end, 0
		}
	}
	if rest := strings.TrimSpace(paragraph[start:]); rest != "" {
		all = append(all, rest)
	}
	return all
}
