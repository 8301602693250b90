// Package triage is the vocabulary that every other part of dupcanon shares:
// items, candidates, verdicts, decisions and plans. Its subpackages hold the
// rules over them. Nothing here or below does I/O.
package triage

import (
	"fmt"
	"strings"
)

// DefaultHost is the host of a repository whose name gives none.
const DefaultHost = "github.com"

// Repo names a repository. As on GitHub, letter case does not matter. With a Name
// alone it is a collection of documents, which GitHub knows nothing of.
type Repo struct {
	Host  string
	Owner string
	Name  string
}

// OnGitHub is false for a collection with a plain name.
func (r Repo) OnGitHub() bool { return r.Owner != "" }

// String is the name as people type it: OWNER/NAME, led by the host where that
// is not the default.
func (r Repo) String() string {
	if !r.OnGitHub() {
		return r.Name
	}
	if strings.EqualFold(r.Host, DefaultHost) {
		return r.Owner + "/" + r.Name
	}
	return r.Host + "/" + r.Owner + "/" + r.Name
}

// ItemURL is the page of an issue or a pull request.
func (r Repo) ItemURL(t ItemType, number int) string {
	return fmt.Sprintf("https://%s/%s/%s/%s/%d", r.Host, r.Owner, r.Name, t.Policy().URLPath, number)
}

// Key is equal for every spelling of one repository.
func (r Repo) Key() string {
	return strings.ToLower(r.Host + "/" + r.Owner + "/" + r.Name)
}

// Source is the representation of items that retrieval and the judge read.
type Source string

// The sources.
const (
	// SourceRaw is the title and body as their author wrote them.
	SourceRaw Source = "raw"
	// SourceIntent is the intent card that an extractor made of them.
	SourceIntent Source = "intent"
)

// Scope is the part of a repository in which items are compared. Candidate
// sets, verdicts, edges and plans of different scopes never mix.
type Scope struct {
	Type   ItemType
	Source Source
}
