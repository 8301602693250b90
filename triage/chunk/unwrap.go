package chunk

import (
	"regexp"
	"strings"

	"dupcanon/triage"
)

var opensBlock = regexp.MustCompile("^([-*+] |\\d+[.)] |[|>#<]|```|~~~|---|===)")

// unwrap joins the lines of a chunk's paragraphs, so that they can be wrapped to
// another width.
func unwrap(s string) string {
	if IsFrontMatter(s) {
		return s
	}
	var out strings.Builder
	fenced, inProse := false, false
	for i, line := range strings.Split(s, "\n") {
		trimmed := strings.TrimSpace(line)
		fence := strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~")
		if inProse && trimmed != "" && !opensBlock.MatchString(trimmed) && !strings.Contains(line, " | ") {
			out.WriteString(" " + trimmed)
			continue
		}
		if i > 0 {
			out.WriteByte('\n')
		}
		out.WriteString(line)
		fenced = fenced != fence
		inProse = !fenced && !fence && trimmed != "" && !strings.Contains(line, "|") && !strings.HasPrefix(line, "    ") && line[0] != '\t'
	}
	return out.String()
}

// Shown is an item's body as people are shown it. A document's line breaks only
// wrap it, whereas GitHub keeps those of an issue.
func Shown(it *triage.Item) string {
	if it.Passage == nil {
		return it.Body
	}
	return unwrap(it.Body)
}
