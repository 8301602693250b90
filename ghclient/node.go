package ghclient

import (
	"strings"
	"time"

	"dupcanon/triage"
)

// itemNode is an issue or a pull request as GraphQL gives it. Whatever GitHub
// can null is a pointer, so that a withheld list is not taken for an empty one.
type itemNode struct {
	Typename          string `json:"__typename"`
	ID                string
	Number            int
	URL               string
	Title             string
	Body              *string
	Locked            bool
	AuthorAssociation triage.Association
	CreatedAt         time.Time
	UpdatedAt         time.Time
	ClosedAt          time.Time
	Author            *actor
	Comments          *count
	Assignees         *connection[actor]
	Labels            *connection[struct{ Name string }]
	Repository        *repositoryRef

	IssueState  string
	StateReason string
	DuplicateOf *struct {
		Number     int
		Repository *repositoryRef
	}

	PullState     string
	IsDraft       bool
	HeadRefOid    string
	BaseRefName   string
	ReviewThreads count
	Files         *connection[struct{ Path string }]
}

type count struct{ TotalCount int }

type repositoryRef struct{ NameWithOwner string }

func (r *repositoryRef) is(nameWithOwner string) bool {
	return r != nil && strings.EqualFold(r.NameWithOwner, nameWithOwner)
}

type connection[T any] struct {
	TotalCount int
	PageInfo   struct {
		HasNextPage, HasPreviousPage bool
		EndCursor, StartCursor       string
	}
	Nodes []*T
}

// names returns the name of each node, and whether none is missing.
func (c *connection[T]) names(name func(*T) string) (names []string, complete bool) {
	if c == nil || c.Nodes == nil {
		return nil, false
	}
	for _, node := range c.Nodes {
		if node != nil {
			names = append(names, name(node))
		}
	}
	return names, len(names) == len(c.Nodes) && len(names) >= c.TotalCount
}

type actor struct {
	Typename string `json:"__typename"`
	Login    string
}

func (a *actor) isBot() bool { return a != nil && a.Typename == "Bot" }

// login is empty where nobody can tell who it was: a deleted account, or the
// stand-in for someone whose items were migrated.
func (a *actor) login() string {
	switch {
	case a == nil, a.Login == "ghost", a.Typename == "Mannequin":
		return ""
	case a.isBot():
		return strings.TrimSuffix(a.Login, "[bot]") + "[bot]" // as the REST API and the web spell it
	default:
		return a.Login
	}
}

var states = map[string]triage.State{"OPEN": triage.StateOpen, "CLOSED": triage.StateClosed, "MERGED": triage.StateMerged}

// item converts a node of the repository nameWithOwner. It reports false for
// one that GitHub withheld, wholly or in a part that cannot be done without.
func (n *itemNode) item(nameWithOwner string) (triage.Item, bool) {
	if n == nil || n.Number <= 0 || n.Body == nil || n.Comments == nil {
		return triage.Item{}, false
	}
	it := triage.Item{
		Type: triage.Issue, Number: n.Number, NodeID: n.ID, URL: n.URL,
		Title: triage.NormalizeText(n.Title), Body: triage.NormalizeText(*n.Body),
		State: states[n.IssueState], StateReason: triage.StateReason(strings.ToLower(n.StateReason)),
		Locked: n.Locked,
		Author: n.Author.login(), AuthorIsBot: n.Author.isBot(), Association: n.AuthorAssociation,
		Comments:  n.Comments.TotalCount,
		CreatedAt: n.CreatedAt, UpdatedAt: n.UpdatedAt, ClosedAt: n.ClosedAt,
	}
	it.Assignees, it.AssigneesKnown = n.Assignees.names(func(a *actor) string { return a.Login })
	it.Labels, _ = n.Labels.names(func(l *struct{ Name string }) string { return l.Name })
	if of := n.DuplicateOf; of != nil && it.State == triage.StateClosed && of.Repository.is(nameWithOwner) {
		it.DuplicateOf = of.Number
	}
	if n.Typename == "PullRequest" {
		it.Type, it.State = triage.PullRequest, states[n.PullState]
		it.ReviewComments = n.ReviewThreads.TotalCount
		it.Draft, it.BaseBranch, it.HeadCommit = n.IsDraft, n.BaseRefName, n.HeadRefOid
		if paths, complete := n.Files.names(func(f *struct{ Path string }) string { return f.Path }); complete {
			it.Files = append([]string{}, paths...)
		}
	}
	it.ContentHash = triage.ContentHash(it.Type, it.Title, it.Body)
	return it, it.State != ""
}
