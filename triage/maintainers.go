package triage

import (
	"slices"
	"strings"
)

// MaintainerOrigin is where a list of maintainers came from.
type MaintainerOrigin string

// The origins of a maintainer list.
const (
	FromCollaborators MaintainerOrigin = "collaborators"
	FromList          MaintainerOrigin = "list" // given by the user
)

// Maintainers are the people whose items are never closed. The zero value means
// that nobody knows who they are.
type Maintainers struct {
	Origin MaintainerOrigin
	Logins []string
	// Uncertain are collaborators whose permissions GitHub did not give.
	Uncertain []string
}

// Known reports whether there is a list at all.
func (m Maintainers) Known() bool { return m.Origin != "" }

// Has reports whether login is a maintainer.
func (m Maintainers) Has(login string) bool { return containsLogin(m.Logins, login) }

// Doubts reports whether login may be a maintainer without being listed as one.
func (m Maintainers) Doubts(login string) bool {
	return !m.Known() || login == "" || containsLogin(m.Uncertain, login)
}

func containsLogin(logins []string, login string) bool {
	return slices.ContainsFunc(logins, func(l string) bool { return len(l) == len(login) && strings.EqualFold(l, login) })
}
