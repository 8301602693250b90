package demo

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"dupcanon/triage"
)

// entry is one item as the content files write it:
//
//	=== key
//	The title
//	by: login; age: days; labels: one, two; form: bug
//
//	The text, which may use {{ref "key"}} and the named templates.
//	--- steps
//	The answer to another question of the form.
type entry struct {
	key string
	// item has the fields that need no other entry and no clock.
	item triage.Item

	age, closed int    // days ago; closed is 0 for an open item
	into        string // the key of the item that it was closed into
	form        string // the template that the answers fill in
	answers     answers
}

type answers struct {
	Text, Steps, Expected, Instead string
	Version, System                string
}

// parseEntries ignores the text above the first entry, which describes the file.
func parseEntries(text string) ([]entry, error) {
	var entries []entry
	for _, block := range strings.Split(text, "\n=== ")[1:] {
		key, rest, _ := strings.Cut(block, "\n")
		e, err := parseEntry(rest)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
		e.key = key
		entries = append(entries, e)
	}
	return entries, nil
}

func parseEntry(text string) (entry, error) {
	title, text, _ := strings.Cut(text, "\n")
	fields, text, _ := strings.Cut(text, "\n")
	e := entry{item: triage.Item{Type: triage.Issue, Title: title, State: triage.StateOpen, AssigneesKnown: true}}
	for field := range strings.SplitSeq(fields, "; ") {
		name, value, _ := strings.Cut(field, ": ")
		if err := e.set(name, value); err != nil {
			return entry{}, fmt.Errorf("field %q: %w", name, err)
		}
	}
	if e.closed > 0 && e.item.IsOpen() {
		e.item.State = triage.StateClosed
	}
	sections := strings.Split(text, "\n--- ")
	e.answers.Text = strings.TrimSpace(sections[0])
	questions := map[string]*string{"steps": &e.answers.Steps, "expected": &e.answers.Expected, "instead": &e.answers.Instead}
	for _, section := range sections[1:] {
		name, answer, _ := strings.Cut(section, "\n")
		if questions[name] == nil {
			return entry{}, fmt.Errorf("no form asks for %q", name)
		}
		*questions[name] = strings.TrimSpace(answer)
	}
	return e, nil
}

func (e *entry) set(name, value string) (err error) {
	switch name {
	case "by":
		e.item.Author = value + loginSuffix
	case "assigned":
		e.item.Assignees = []string{value + loginSuffix}
	case "age":
		e.age, err = strconv.Atoi(value)
	case "closed":
		e.closed, err = strconv.Atoi(value)
	case "comments":
		e.item.Comments, err = strconv.Atoi(value)
	case "reason":
		e.item.StateReason = triage.StateReason(value)
	case "into":
		e.into = value
	case "labels":
		e.item.Labels = strings.Split(value, ", ")
	case "files":
		e.item.Type, e.item.Files = triage.PullRequest, strings.Split(value, ", ")
	case "base":
		e.item.BaseBranch = value
	case "form":
		e.form = value
	case "version":
		e.answers.Version = value
	case "system":
		e.answers.System = value
	case "flags":
		return e.setFlags(value)
	default:
		return errors.New("there is no such field")
	}
	return err
}

func (e *entry) setFlags(flags string) error {
	for flag := range strings.SplitSeq(flags, ", ") {
		switch flag {
		case "locked":
			e.item.Locked = true
		case "bot":
			e.item.AuthorIsBot = true
		case "draft":
			e.item.Draft = true
		case "merged":
			e.item.State = triage.StateMerged
		default:
			return fmt.Errorf("there is no flag %q", flag)
		}
	}
	return nil
}
