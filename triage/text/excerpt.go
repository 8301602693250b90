// Package text turns what people wrote into what can be shown and compared: it
// neutralises control characters, finds template boilerplate and splits text of
// any script into terms.
package text

import (
	"strings"
	"unicode/utf8"

	"dupcanon/triage"
)

// The most that a model is shown of one item, in runes: 8,000 in all.
const (
	MaxTitle = 300
	MaxBody  = 7700
)

// Excerpt normalises a title and a body and cuts them to MaxTitle and MaxBody.
func Excerpt(title, body string) (string, string) {
	return firstRunes(normalized(title), MaxTitle), firstRunes(normalized(body), MaxBody)
}

// normalized spares stored text, which is normal already, the slow replacer.
func normalized(s string) string {
	if utf8.ValidString(s) && !strings.Contains(s, "\r") && !strings.Contains(s, "\x00") {
		return strings.TrimSpace(s)
	}
	return triage.NormalizeText(s)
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
