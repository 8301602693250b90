package demo

import (
	"fmt"
	"strings"
	"time"

	"dupcanon/pipeline/docs"
	"dupcanon/triage"
)

// Documents returns stowl's manual, whose pages repeat and contradict each other.
func Documents(now time.Time) (*docs.Reading, error) {
	var reading docs.Reading
	for _, d := range []triage.Document{
		{Path: "docs/reference.md", Changed: now.AddDate(0, 0, -12), Primary: true},
		{Path: "docs/guide.md", Changed: now.AddDate(0, -5, 0)},
		{Path: "docs/faq.txt", Changed: now.AddDate(-2, 0, 0)},
	} {
		d.Location = d.Path
		text, err := readText(content, "content/"+d.Path)
		if err != nil {
			return nil, fmt.Errorf("load the demo: %w", err)
		}
		file, err := docs.Parse(d, strings.NewReader(text))
		if err != nil {
			return nil, fmt.Errorf("load the demo: %s: %w", d.Path, err)
		}
		reading.Files = append(reading.Files, file)
	}
	return &reading, nil
}
