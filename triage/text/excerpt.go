// Package text turns what people wrote into what can be shown and compared: it
// neutralises control characters, finds template boilerplate and splits text of
// any script into terms.
package text

import (
	"strings"

	"dupcanon/triage"
)

// The most that a model is shown of one item, in runes: 8,000 in all.
const (
	maxTitle = 300
	maxBody  = 7700
)

// Excerpt normalises a title and a body and cuts them to maxTitle and maxBody.
func Excerpt(title, body string) (string, string) {
	return firstRunes(triage.NormalizeText(title), maxTitle), firstRunes(triage.NormalizeText(body), maxBody)
}

func firstRunes(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for i := range s {
		if n == 0 {
			return strings.TrimSpace(s[:i])
		}
		n--
	}
	return s
}
