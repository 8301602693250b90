package intent

import (
	"unicode/utf8"

	"dupcanon/triage"
	"dupcanon/triage/text"
)

// Material is all that one card is made from.
type Material struct {
	Item *triage.Item
	// Boilerplate knows the repository's templates. It may be nil.
	Boilerplate *text.Boilerplate
	// Thin says that the item's own text says too little.
	Thin bool
	// Diff is nil for an issue, and for a pull request whose diff was not read.
	Diff *Diff

	contexts map[string]string
}

// ReadContext adds the surroundings of the changes, as far as the budget goes.
// read returns a file as the pull request leaves it, or "" if there is none to show.
func (m *Material) ReadContext(read func(path string) (string, error)) error {
	m.contexts = make(map[string]string)
	left := maxTotalContext
	for _, e := range m.Diff.excerpts() {
		// The patch of a new file is that file.
		if left <= 0 || e.Patch == "" || e.Status == "added" || e.Status == "removed" {
			continue
		}
		content, err := read(e.Path)
		if err != nil {
			return err
		}
		if context := around(content, e.Patch, min(maxContext, left)); context != "" {
			m.contexts[e.Path] = context
			left -= utf8.RuneCountInString(context)
		}
	}
	return nil
}

// paths lists every file that is known to change.
func (m *Material) paths() []string {
	if m.Diff == nil {
		return m.Item.Files
	}
	var paths []string
	for _, f := range m.Diff.Files {
		paths = append(paths, f.Path)
	}
	return paths
}

// excerpts returns the files that an extractor is shown: without any patch, their
// paths alone.
func (m *Material) excerpts() []Excerpt {
	excerpts := m.Diff.excerpts()
	for i := range excerpts {
		excerpts[i].Context = m.contexts[excerpts[i].Path]
	}
	if len(excerpts) == 0 {
		for _, path := range m.paths() {
			if len(excerpts) < maxFiles && !generatedPath.MatchString(path) {
				excerpts = append(excerpts, Excerpt{Path: path, Status: "changed"})
			}
		}
	}
	return excerpts
}

func (m *Material) isChange() bool { return m.Item.Type.Policy().Patch }

// gaps says what of a pull request the extractor did not get to see.
func (m *Material) gaps() []string {
	switch {
	case !m.isChange():
		return nil
	case m.Diff == nil:
		return []string{"The diff was not read."}
	case m.Diff.Partial || len(m.Diff.excerpts()) < len(m.Diff.Files):
		return []string{"Some files were left out: binary or generated ones, or those past the first 40."}
	default:
		return nil
	}
}
