package clusters

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"dupcanon/triage"
	"dupcanon/triage/plan"
)

const filterExample = `words  title:word  label:bug  author:name  is:proposed  -word`

// states are what is: takes.
var states = []string{"proposed", "blocked", "undecided", "accepted", "rejected", "skipped", "outdated", "disputed"}

var termPattern = regexp.MustCompile(`(?:[^\s"]|"[^"]*"?)+`)

// filter keeps the pairs that pass all of its tests.
type filter struct {
	tests []func(*plan.Board, *plan.Entry) bool
	// itemType is the type that it asks for, if any.
	itemType triage.ItemType
	// rest is its text without that.
	rest []string
	// words are what it looks for in bodies.
	words []string
}

// parseFilter also returns what it made of a text that has a mistake. inBody holds,
// for each word that has been looked for, the items that have it, in order.
func parseFilter(text string, inBody map[string][]int) (f filter, err error) {
	for _, typed := range termPattern.FindAllString(text, -1) {
		term, negated := strings.CutPrefix(strings.ToLower(strings.ReplaceAll(typed, `"`, "")), "-")
		var test func(*plan.Board, *plan.Entry) bool
		switch key, value, keyed := strings.Cut(term, ":"); {
		case keyed && key == "type":
			if f.itemType = triage.ItemType(strings.TrimSuffix(value, "s")); f.itemType.Policy().Noun == "" {
				f.itemType, err = "", fmt.Errorf("there is no type %q; there are issue and pr", value)
			}
			continue
		case keyed && (key == "is" || key == "review"):
			if !slices.Contains(states, value) {
				err = fmt.Errorf("there is no state %q; there are %s", value, strings.Join(states, ", "))
				continue
			}
			test = func(b *plan.Board, e *plan.Entry) bool { return inState(b, e, value) }
		case keyed && key == "label":
			test = either(func(it *triage.Item) bool {
				return slices.ContainsFunc(it.Labels, func(l string) bool { return contains(l, value) })
			})
		case keyed && key == "author":
			test = either(func(it *triage.Item) bool { return contains(it.Author, strings.TrimPrefix(value, "@")) })
		case keyed && key == "title":
			test = either(func(it *triage.Item) bool { return contains(it.Title, value) })
		default:
			number, _ := strconv.Atoi(strings.TrimPrefix(term, "#"))
			if number == 0 || term[0] != '#' {
				f.words = append(f.words, term)
			}
			test = either(func(it *triage.Item) bool {
				_, found := slices.BinarySearch(inBody[term], it.Number)
				return found || it.Number == number || contains(it.Title, term)
			})
		}
		f.rest = append(f.rest, typed)
		f.tests = append(f.tests, func(b *plan.Board, e *plan.Entry) bool { return test(b, e) != negated })
	}
	return f, err
}

func contains(s, lower string) bool { return strings.Contains(strings.ToLower(s), lower) }

func either(has func(*triage.Item) bool) func(*plan.Board, *plan.Entry) bool {
	return func(b *plan.Board, e *plan.Entry) bool {
		return has(b.Facts.Item(e.Number)) || has(b.Facts.Item(e.Target))
	}
}

func inState(b *plan.Board, e *plan.Entry, state string) bool {
	decision, decided := b.Clusters.Rulings.Last(e.Pair)
	switch state {
	case "proposed":
		return e.Proposed
	case "blocked":
		return e.Blocked != ""
	case "outdated":
		return e.Outdated
	case "disputed":
		return e.Dispute != nil
	case "undecided":
		return !decided || e.Outdated || e.Dispute != nil
	default:
		return decided && e.Dispute == nil && decision.Action.Past() == state
	}
}

// apply returns a slice of its own.
func (f filter) apply(b *plan.Board, entries []plan.Entry) []plan.Entry {
	kept := make([]plan.Entry, 0, len(entries)+1)
	for i := range entries {
		if !slices.ContainsFunc(f.tests, func(test func(*plan.Board, *plan.Entry) bool) bool { return !test(b, &entries[i]) }) {
			kept = append(kept, entries[i])
		}
	}
	return kept
}
