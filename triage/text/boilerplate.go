package text

import (
	"iter"
	"strings"
)

// Boilerplate knows the text that a repository's templates put into its items.
// A nil Boilerplate strips nothing. It is safe for concurrent use.
type Boilerplate struct {
	learned map[lineKey]bool
}

// Line is one line of a body.
type Line struct {
	Text        string
	Boilerplate bool
}

// Lines returns every line of body, unchanged, and says which are boilerplate.
func (b *Boilerplate) Lines(body string) []Line {
	var lines []Line
	if b == nil {
		for line := range strings.SplitSeq(body, "\n") {
			lines = append(lines, Line{Text: line})
		}
		return lines
	}
	for _, l := range b.classify(body) {
		lines = append(lines, Line{Text: l.raw, Boilerplate: l.boilerplate})
	}
	return lines
}

// Strip returns what the author of body wrote: the body without template text,
// HTML comments, unticked boxes and environment dumps.
func (b *Boilerplate) Strip(body string) string {
	if b == nil {
		return body
	}
	var kept strings.Builder
	kept.Grow(len(body))
	afterBlank := true
	for _, l := range b.classify(body) {
		blank := l.trimmed == ""
		if l.boilerplate || blank && afterBlank && !l.code {
			continue
		}
		kept.WriteString(strings.TrimSuffix(l.visible, "\r"))
		kept.WriteByte('\n')
		afterBlank = blank
	}
	return strings.TrimSpace(kept.String())
}

var placeholderWords = wordSet("title description summary describe")

// StripTitle returns title without the placeholder, such as "<short summary>",
// that its author was meant to replace.
func (b *Boilerplate) StripTitle(title string) string {
	if b == nil {
		return title
	}
	return withoutPlaceholder(title)
}

func withoutPlaceholder(title string) string {
	start := strings.LastIndexAny(title, "[<")
	if start < 0 || !strings.HasSuffix(title, "]") && !strings.HasSuffix(title, ">") {
		return title
	}
	tag := strings.TrimSpace(title[:start])
	if onlyTag := tag == "" || strings.HasSuffix(tag, ":") || strings.HasSuffix(tag, "]"); onlyTag && mentions(title[start:], placeholderWords) {
		return tag
	}
	return title
}

// stockLines are what GitHub itself puts into bodies, so they need no learning.
var stockLines = func() map[lineKey]bool {
	keys := make(map[lineKey]bool)
	for _, line := range []string{
		"_No response_", "Describe the bug", "To Reproduce", "Steps to reproduce the behavior:", "Expected behavior",
		"Go to '...'", "Click on '....'", "Scroll down to '....'", "See error", "Additional context",
		"If applicable, add screenshots to help explain your problem.",
		"Add any other context about the problem here.",
		"Add any other context or screenshots about the feature request here.",
		"Is your feature request related to a problem? Please describe.",
		"Describe the solution you'd like", "Describe alternatives you've considered",
	} {
		keys[keyOf(line)] = true
	}
	return keys
}()

func isPlaceholder(line string) bool {
	return strings.HasPrefix(line, "A clear and concise description of ") ||
		strings.HasPrefix(line, "- ") && strings.HasSuffix(line, "]") && strings.Contains(line, " [e.g. ")
}

func (b *Boilerplate) classify(body string) []bodyLine {
	// The answer to "Which version?" is environment too, while it is brief.
	const maxAnswerWords, maxAnswerLines = 8, 3
	answerLines, answered := 0, false

	lines := make([]bodyLine, 0, strings.Count(body, "\n")+1)
	for l := range scan(body) {
		switch {
		case l.trimmed == "":
			l.boilerplate = l.visible != l.raw
			if answered {
				answerLines = 0
			}
		case l.fence:
		case b.isTemplate(l):
			l.boilerplate = true
			if _, isBox := checkbox(l.trimmed); !l.code && !isBox && isPrompt(l.trimmed) {
				answerLines, answered = 0, false
				if Length(l.trimmed) <= 2*maxAnswerWords && mentions(l.trimmed, environmentWords) {
					answerLines = maxAnswerLines
				}
			}
		case answerLines > 0 && Length(l.trimmed) <= maxAnswerWords && !IsFailure(l.trimmed) && !isPrompt(l.trimmed):
			l.boilerplate, answered = true, true
			answerLines--
		default:
			answerLines = 0
		}
		lines = append(lines, l)
	}
	markEmptyBlocks(lines)
	return lines
}

func (b *Boilerplate) isTemplate(l bodyLine) bool {
	if name, ok := setting(l.trimmed); ok && b.learned[settingKey(name)] {
		return true
	}
	if l.code {
		return false
	}
	if ticked, ok := checkbox(l.trimmed); ok && !ticked {
		return true
	}
	if l.indented() {
		return false
	}
	key := keyOf(l.trimmed)
	return b.learned[key] && l.mayBeForm() || stockLines[key] || isPlaceholder(l.trimmed) || isEmptyEntry(l.trimmed)
}

// settingKey is kept apart from the key of a line that says only the name.
func settingKey(name string) lineKey { return ^keyOf(name) }

// markEmptyBlocks marks the fences of each code block that has nothing left.
func markEmptyBlocks(lines []bodyLine) {
	opened, empty := -1, false
	for i, l := range lines {
		switch {
		case !l.fence:
			empty = empty && (l.boilerplate || l.trimmed == "")
		case opened < 0:
			opened, empty = i, true
		default:
			for j := opened; empty && j <= i; j++ {
				lines[j].boilerplate = true
			}
			opened = -1
		}
	}
}

type bodyLine struct {
	raw         string
	visible     string // without HTML comments
	trimmed     string // and without the space and quote marks around it
	fence       bool   // opens or closes a code block
	code        bool   // is inside one
	boilerplate bool
}

// mayBeForm tells a prompt or a sentence from code and from a one-word answer.
func (l bodyLine) mayBeForm() bool {
	return !l.code && !l.indented() && (isPrompt(l.trimmed) || isProse(l.trimmed))
}

func (l bodyLine) indented() bool {
	return strings.HasPrefix(l.raw, "\t") || strings.HasPrefix(l.raw, "    ")
}

// scan follows the code blocks and HTML comments of a Markdown body.
func scan(body string) iter.Seq[bodyLine] {
	return func(yield func(bodyLine) bool) {
		// A comment that never ends is not one: it would hide the whole report.
		lastCommentEnd := -1
		if strings.Contains(body, "<!--") {
			lastCommentEnd = strings.LastIndex(body, "-->")
		}
		inCode, inComment, offset := false, false, 0
		for raw := range strings.SplitSeq(body, "\n") {
			l := bodyLine{raw: raw, visible: raw}
			if !inCode && offset <= lastCommentEnd {
				l.visible, inComment = withoutComments(raw, inComment, lastCommentEnd >= offset+len(raw))
			}
			offset += len(raw) + 1
			l.trimmed = strings.TrimLeft(strings.TrimSpace(l.visible), "> ")
			if l.fence = isFence(l.trimmed); l.fence {
				inCode = !inCode
			}
			l.code = inCode && !l.fence
			if !yield(l) {
				return
			}
		}
	}
}

func withoutComments(line string, inComment, endsLater bool) (visible string, stillInComment bool) {
	if !inComment && !strings.Contains(line, "<!--") {
		return line, false
	}
	var kept strings.Builder
	for {
		if inComment {
			var ended bool
			if _, line, ended = strings.Cut(line, "-->"); !ended {
				return kept.String(), true
			}
		}
		before, after, found := strings.Cut(line, "<!--")
		inSpan := strings.Count(before, "`")%2 == 1
		if !found || inSpan || !endsLater && !strings.Contains(after, "-->") {
			return kept.String() + line, false
		}
		kept.WriteString(before)
		line, inComment = after, true
	}
}
