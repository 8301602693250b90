// Package sandbox is an in-memory GitHub with one repository, behind real HTTP.
// The demo and the tests point the real client at it.
//
// Methods that take an item's number do nothing when there is no such item, just
// as nobody can edit an issue that was deleted.
package sandbox

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"dupcanon/ghclient"
	"dupcanon/triage"
)

// Options describe the sandbox. Only Repo is required.
type Options struct {
	Repo triage.Repo
	// ID is the repository's id; 1 by default.
	ID int64
	// Viewer is the login that every token belongs to; "triager" by default.
	Viewer string
	// Permission is the viewer's role; write by default. Below that nobody can
	// list collaborators or comment on a locked item.
	Permission ghclient.Permission
	// NoDuplicateFields makes it an Enterprise Server from before closing as a
	// duplicate.
	NoDuplicateFields bool
	// AsApp makes every token a GitHub App's, which has no role and no viewer.
	AsApp bool
	// StrictNames has GraphQL know the repository only by its current name.
	StrictNames bool
	// LimitWrites refuses writes beyond 80 a minute and 500 an hour, by Now.
	LimitWrites bool
	Now         func() time.Time
}

// Server is the sandbox. It is safe for concurrent use.
type Server struct {
	opts Options

	mu            sync.Mutex
	repo          triage.Repo
	formerNames   []triage.Repo
	archived      bool
	items         map[int]*record
	numberByID    map[string]int
	collaborators []Collaborator
	writes        []Write
	late          []lateWrite
	hook          func(Operation) Reaction
}

// record is an item with its conversation.
type record struct {
	triage.Item
	// The first Item.Comments - len(comments) comments are made up when asked for.
	comments    []ghclient.Comment
	olderDate   time.Time
	reopenings  []time.Time // the only events of its timeline
	transferred bool
	withheld    bool
	branchGone  bool
	diff        []File
}

// Collaborator is someone with a role in the repository. Without a Permission
// they are listed without their permissions, as GitHub sometimes does.
type Collaborator struct {
	Login      string
	Permission ghclient.Permission
	// CustomRole is the name of a role that an organisation has built on Permission.
	CustomRole string
}

// WriteKind is what a write did.
type WriteKind string

// The kinds of write.
const (
	WroteComment WriteKind = "comment"
	WroteClose   WriteKind = "close"
	WroteReopen  WriteKind = "reopen"
)

// Write is a change made through the API.
type Write struct {
	Kind        WriteKind
	Number      int
	DuplicateOf int    // of an issue closed as a duplicate
	Body        string // of a comment
	At          time.Time
}

// New returns a sandbox with an empty repository.
func New(opts Options) *Server {
	opts.Repo.Host = cmp.Or(opts.Repo.Host, triage.DefaultHost)
	opts.ID = cmp.Or(opts.ID, 1)
	opts.Viewer = cmp.Or(opts.Viewer, "triager")
	opts.Permission = cmp.Or(opts.Permission, ghclient.PermissionWrite)
	if opts.Now == nil {
		opts.Now = time.Now
	}
	return &Server{opts: opts, repo: opts.Repo, items: make(map[int]*record), numberByID: make(map[string]int)}
}

// now has the whole seconds of GitHub's timestamps.
func (s *Server) now() time.Time { return s.opts.Now().UTC().Truncate(time.Second) }

// Add files items, replacing any with the same number. An item without a type,
// state or dates is an open issue filed now. Its Comments count is served as
// that many old comments.
func (s *Server) Add(items ...triage.Item) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.now()
	for _, it := range items {
		it = cloneItem(it)
		it.Type = cmp.Or(it.Type, triage.Issue)
		it.State = cmp.Or(it.State, triage.StateOpen)
		it.Association = cmp.Or(it.Association, "NONE")
		it.NodeID = cmp.Or(it.NodeID, fmt.Sprintf("N_%d_%d", s.opts.ID, it.Number))
		it.AssigneesKnown = true
		it.CreatedAt = cmp.Or(it.CreatedAt, it.UpdatedAt, now).UTC().Truncate(time.Second)
		it.UpdatedAt = cmp.Or(it.UpdatedAt, it.CreatedAt).UTC().Truncate(time.Second)
		it.ClosedAt = it.ClosedAt.UTC().Truncate(time.Second)
		r := &record{Item: it, olderDate: it.CreatedAt}
		if yesterday := now.AddDate(0, 0, -1); r.olderDate.After(yesterday) {
			r.olderDate = yesterday
		}
		s.items[it.Number] = r
		s.numberByID[it.NodeID] = it.Number
	}
}

// SetCollaborators replaces the repository's collaborators.
func (s *Server) SetCollaborators(people ...Collaborator) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.collaborators = slices.Clone(people)
}

// Item returns an item as it is now. It reports false for one that is gone.
func (s *Server) Item(number int) (triage.Item, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.find(number)
	if r == nil {
		return triage.Item{}, false
	}
	return s.itemOf(r), true
}

// Items returns every item that is not gone, in order of number.
func (s *Server) Items() []triage.Item {
	s.mu.Lock()
	defer s.mu.Unlock()
	var items []triage.Item
	for _, number := range slices.Sorted(maps.Keys(s.items)) {
		if r := s.find(number); r != nil {
			items = append(items, s.itemOf(r))
		}
	}
	return items
}

// Comments returns the comments made on an item since it was added.
func (s *Server) Comments(number int) []ghclient.Comment {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r := s.items[number]; r != nil {
		return slices.Clone(r.comments)
	}
	return nil
}

// Writes returns the changes made through the API, in order.
func (s *Server) Writes() []Write {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.writes)
}

func (s *Server) find(number int) *record {
	if r := s.items[number]; r != nil && r.State != triage.StateGone && !r.transferred {
		return r
	}
	return nil
}

func (s *Server) itemOf(r *record) triage.Item {
	it := cloneItem(r.Item)
	it.URL = s.urlOf(r)
	return it
}

func (s *Server) urlOf(r *record) string { return cmp.Or(r.URL, s.repo.ItemURL(r.Type, r.Number)) }

func (s *Server) nameWithOwner() string { return s.repo.Owner + "/" + s.repo.Name }

// isNamed reports whether the repository has, or once had, this name.
func (s *Server) isNamed(owner, name string) (current, former bool) {
	key := triage.Repo{Host: s.repo.Host, Owner: owner, Name: name}.Key()
	return key == s.repo.Key(), slices.ContainsFunc(s.formerNames, func(r triage.Repo) bool { return r.Key() == key })
}

func canPush(p ghclient.Permission) bool {
	return p != ghclient.PermissionRead && p != ghclient.PermissionTriage
}

func cloneItem(it triage.Item) triage.Item {
	it.Assignees, it.Labels, it.Files = slices.Clone(it.Assignees), slices.Clone(it.Labels), slices.Clone(it.Files)
	return it
}
