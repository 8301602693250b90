// Package demo holds the tracker of stowl, a backup tool that does not exist.
// Every item and every person in it is invented. It holds no verdicts: the demo
// finds its duplicates as any run does.
package demo

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"dupcanon/triage"
)

// loginSuffix ends every login, so that none is taken for a real person's.
const loginSuffix = "-demo"

// Viewer is the login of whoever reviews the demo. It is a maintainer's.
const Viewer = "reviewer" + loginSuffix

//go:embed content
var content embed.FS

// Repo is the fictional repository, on a host that cannot exist.
func Repo() triage.Repo {
	return triage.Repo{Host: "github.example", Owner: "fictional", Name: "stowl"}
}

// Maintainers returns the logins of the project's maintainers, sorted.
func Maintainers() []string {
	return []string{"ines" + loginSuffix, "priya" + loginSuffix, Viewer, "tomasz" + loginSuffix}
}

// Items returns the issues and pull requests as they stand at now. They are
// numbered from 1 in the order of their creation, whatever now is.
func Items(now time.Time) ([]triage.Item, error) {
	t, err := load(content)
	if err != nil {
		return nil, fmt.Errorf("load the demo: %w", err)
	}
	items := make([]triage.Item, len(t.entries))
	for i, e := range t.entries {
		if items[i], err = t.item(e, now.UTC().Truncate(time.Second)); err != nil {
			return nil, fmt.Errorf("load the demo: %s: %w", e.key, err)
		}
	}
	return items, nil
}

func load(files fs.FS) (*tracker, error) {
	names, err := fs.Glob(files, "content/*.txt")
	if err != nil {
		return nil, err
	}
	var entries []entry
	for _, name := range names {
		text, err := readText(files, name)
		if err != nil {
			return nil, err
		}
		parsed, err := parseEntries(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		entries = append(entries, parsed...)
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(b.age, a.age) })
	templates, err := readText(files, "content/templates.tmpl")
	if err != nil {
		return nil, err
	}
	return newTracker(entries, templates)
}

// readText undoes the line ends of a checkout on Windows.
func readText(files fs.FS, name string) (string, error) {
	text, err := fs.ReadFile(files, name)
	return triage.NormalizeText(string(text)), err
}
