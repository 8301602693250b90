package intent

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// What an extractor is shown of a pull request, in files and characters.
const (
	maxFiles        = 40
	maxPatch        = 2000
	maxTotalPatch   = 50_000
	maxContext      = 1200
	maxTotalContext = 12_000

	// linesAbove is how far before a file's first change its context starts.
	linesAbove = 20
)

// Diff is what a pull request changes.
type Diff struct {
	Files []FileChange
	// Partial says that there are more files.
	Partial bool
}

// FileChange is the change to one file.
type FileChange struct {
	Path, OldPath string
	// Status is GitHub's word, such as added, modified, removed or renamed.
	Status string
	// Blob identifies the file's new content.
	Blob string
	// Patch is empty for a binary file, a pure rename or a very large change.
	Patch string
}

// Excerpt is what an extractor is shown of one file.
type Excerpt struct {
	Path    string `json:"path"`
	Status  string `json:"status"`
	Patch   string `json:"patch,omitempty"`
	Context string `json:"file_context,omitempty"`
}

var (
	hunkHeader = regexp.MustCompile(`(?m)^@@ -\d+(?:,\d+)? \+(\d+)(?:,\d+)? @@`)

	generatedPath = regexp.MustCompile(`(?i)(^|/)(vendor|node_modules|dist|generated|__generated__|__snapshots__)/` +
		`|(^|/)(go\.sum|package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml)$` +
		`|(\.lock|\.min\.(js|css)|\.(js|css)\.map|\.snap|\.pb\.(go|cc|h)|_pb2\.py|[._]generated\.\w+)$`)
	// A tool's mark counts in a comment at the top of a file only: further down it
	// is the generator's own source.
	generatedMark = regexp.MustCompile(`\A@@ -\d+(,\d+)? \+1[, ].*(\n.*){0,5}?\n[ +]\W*(Code generated .*DO NOT EDIT|@generated)`)
)

// shown reports whether a file's change is text that a person wrote.
func (f FileChange) shown() bool {
	binary := f.Patch == "" || strings.ContainsRune(f.Patch, 0)
	return !binary && !generatedPath.MatchString(f.Path) && !generatedMark.MatchString(f.Patch)
}

// excerpts returns the files that an extractor is shown, within the budgets.
func (d *Diff) excerpts() []Excerpt {
	if d == nil {
		return nil
	}
	var excerpts []Excerpt
	left := maxTotalPatch
	for _, f := range d.Files {
		if len(excerpts) == maxFiles {
			break
		}
		if !f.shown() {
			continue
		}
		e := Excerpt{Path: f.Path, Status: f.Status}
		if left > 0 {
			e.Patch = cut(f.Patch, min(maxPatch, left))
			left -= utf8.RuneCountInString(e.Patch)
		}
		excerpts = append(excerpts, e)
	}
	return excerpts
}

// around returns the lines of a file from a little above its first change.
func around(content, patch string, length int) string {
	first := 1
	if m := hunkHeader.FindStringSubmatch(patch); m != nil {
		first, _ = strconv.Atoi(m[1])
	}
	if !utf8.ValidString(content) || strings.ContainsRune(content, 0) {
		return ""
	}
	for line := 1; line < first-linesAbove && content != ""; line++ {
		_, content, _ = strings.Cut(content, "\n")
	}
	return cut(content, length)
}

// patchID hashes the whole change, also the files that no extractor is shown.
// Line numbers stay out of it, since they move with the base.
func (d *Diff) patchID() string {
	if d == nil || d.Partial || len(d.Files) == 0 {
		return ""
	}
	h := sha256.New()
	for _, f := range slices.SortedFunc(slices.Values(d.Files), func(a, b FileChange) int { return strings.Compare(a.Path, b.Path) }) {
		change := hunkHeader.ReplaceAllLiteralString(f.Patch, "@@")
		if f.Patch == "" {
			if change = f.Blob; change == "" {
				return ""
			}
		}
		fmt.Fprintf(h, "%q %q %q %q\n", f.Path, f.OldPath, f.Status, change)
	}
	return hex.EncodeToString(h.Sum(nil))
}

// summary states a file's change in figures, with the place that git names.
func (f FileChange) summary() string {
	added, removed, place := 0, 0, ""
	for line := range strings.Lines(f.Patch) {
		switch {
		case line[0] == '+':
			added++
		case line[0] == '-':
			removed++
		case line[0] == '@' && place == "":
			place = strings.Trim(hunkHeader.ReplaceAllLiteralString(line, ""), " {\n")
		}
	}
	return strings.TrimSpace(fmt.Sprintf("%s +%d -%d %s", path.Base(f.Path), added, removed, place))
}
