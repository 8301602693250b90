package intent

import (
	"strings"
	"unicode/utf8"
)

const (
	// RenderVersion changes whenever a card would get another rendering.
	RenderVersion = 1
	// maxRendering is the most characters that a rendering has.
	maxRendering = 4000

	bullet = "- "
)

// section is a label with a value or a list.
type section struct {
	label, value string
	list         []string
}

// Render gives the text by which a card is embedded, searched and judged. Each
// value is on one line, so none can pose as a label.
func (c *Card) Render() string {
	sections := []section{
		{label: "TYPE", value: string(c.ItemType)},
		{label: "PROBLEM", value: c.Problem},
		{label: "DESIRED_OUTCOME", value: c.Outcome},
		{label: "IMPORTANT_SIGNALS", list: c.Signals},
		{label: "SCOPE_BOUNDARIES", list: c.Scope},
		{label: "EVIDENCE_FACTS", list: c.Facts},
	}
	if c.Change != nil {
		sections = append(sections,
			section{label: "PR_KEY_CHANGED_COMPONENTS", list: c.Components},
			section{label: "PR_BEHAVIORAL_INTENT", value: c.Behavior},
			section{label: "PR_CHANGE_SUMMARY", value: c.Summary})
	}
	parts := make([]string, len(sections))
	for i, s := range sections {
		parts[i] = strings.TrimSpace(s.label + ": " + oneLine(s.value))
		for _, entry := range s.list {
			parts[i] += "\n" + bullet + oneLine(entry)
		}
	}
	// Cutting the end off would lose what a pull request changes, so the longest
	// list gives up its last entry instead. The values alone always fit.
	for {
		rendering := strings.Join(parts, "\n")
		if utf8.RuneCountInString(rendering) <= maxRendering {
			return rendering
		}
		longest := -1
		for i, part := range parts {
			if strings.Contains(part, "\n") && (longest < 0 || len(part) > len(parts[longest])) {
				longest = i
			}
		}
		if longest < 0 {
			return cut(rendering, maxRendering)
		}
		parts[longest] = parts[longest][:strings.LastIndexByte(parts[longest], '\n')]
	}
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// unlabelled splits a rendering into its problem and the rest of its values. The
// labels would make any two cards look alike to a search by words.
func unlabelled(rendering string) (problem, rest string) {
	var values strings.Builder
	values.Grow(len(rendering))
	for line := range strings.Lines(rendering) {
		label, value, _ := strings.Cut(line, ":")
		switch {
		case strings.HasPrefix(line, bullet):
			values.WriteString(line[len(bullet):])
		case label == "PROBLEM":
			problem = strings.TrimSpace(value)
		case label != "TYPE" && len(value) > 1:
			values.WriteString(value[1:])
		}
	}
	return problem, strings.TrimSpace(values.String())
}
