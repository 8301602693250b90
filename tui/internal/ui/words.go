package ui

import (
	"fmt"
	"strings"
	"time"

	"dupcanon/triage/text"
)

// Percent shows a share between 0 and 1.
func Percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// Ago says in a few characters how long before now something was.
func Ago(now, then time.Time) string {
	const day = 24 * time.Hour
	switch age := now.Sub(then); {
	case then.IsZero():
		return ""
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return fmt.Sprintf("%dm ago", age/time.Minute)
	case age < 2*day:
		return fmt.Sprintf("%dh ago", age/time.Hour)
	case age < 60*day:
		return fmt.Sprintf("%dd ago", age/day)
	case age < 730*day:
		return fmt.Sprintf("%dmo ago", age/(30*day))
	default:
		return fmt.Sprintf("%dy ago", age/(365*day))
	}
}

// Span says roughly how long something took.
func Span(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < time.Minute:
		return "seconds"
	case d < time.Hour:
		return text.Count(int(d/time.Minute), "minute")
	case d < day:
		return text.Count(int(d/time.Hour), "hour")
	case d < 60*day:
		return text.Count(int(d/day), "day")
	case d < 730*day:
		return text.Count(int(d/(30*day)), "month")
	default:
		return text.Count(int(d/(365*day)), "year")
	}
}

// Sentence gives a clause a capital and a full stop.
func Sentence(clause string) string {
	if clause == "" {
		return ""
	}
	return text.Capital(strings.TrimSuffix(clause, ".")) + "."
}
