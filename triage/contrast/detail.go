package contrast

import (
	"slices"
	"strings"

	"dupcanon/triage/text"
)

// Detail names what a report has that another plainly lacks, if anything. Any two
// accounts have words of their own, so only a large difference counts.
func Detail(body, other string) string {
	const leastMore = 40 // words
	fails := func(s string) bool { return slices.ContainsFunc(strings.Split(s, "\n"), text.IsFailure) }
	switch own, others := text.Length(body), text.Length(other); {
	case fails(body) && !fails(other):
		return "error output"
	case own >= 2*others && own >= others+leastMore:
		return "a much fuller account"
	default:
		return ""
	}
}
