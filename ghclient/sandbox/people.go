package sandbox

import (
	"fmt"
	"slices"
	"time"

	"dupcanon/ghclient"
	"dupcanon/triage"
)

// change does to an item what a person would do on the web.
func (s *Server) change(number int, do func(*record)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.landLateWrites()
	if r := s.find(number); r != nil {
		do(r)
		r.UpdatedAt = s.now()
	}
}

// Edit replaces an item's title and body.
func (s *Server) Edit(number int, title, body string) {
	s.change(number, func(r *record) { r.Title, r.Body = title, body })
}

// Comment adds someone's comment to an item.
func (s *Server) Comment(number int, author, body string) {
	s.change(number, func(r *record) { s.addComment(r, author, body) })
}

// Close closes an open item. A pull request has no reason.
func (s *Server) Close(number int, reason triage.StateReason) {
	s.change(number, func(r *record) { s.close(r, reason, 0) })
}

// CloseAsDuplicate closes an open item into another. Only an issue keeps the link.
func (s *Server) CloseAsDuplicate(number, canonical int) {
	s.change(number, func(r *record) { s.close(r, triage.ReasonDuplicate, canonical) })
}

// Merge merges an open pull request.
func (s *Server) Merge(number int) {
	s.change(number, func(r *record) {
		if r.Type == triage.PullRequest && s.close(r, "", 0) {
			r.State = triage.StateMerged
		}
	})
}

// Reopen reopens a closed item.
func (s *Server) Reopen(number int) {
	s.change(number, func(r *record) { s.reopen(r) })
}

// Lock locks an item's conversation.
func (s *Server) Lock(number int) {
	s.change(number, func(r *record) { r.Locked = true })
}

// Unlock unlocks an item's conversation.
func (s *Server) Unlock(number int) {
	s.change(number, func(r *record) { r.Locked = false })
}

// Assign replaces an item's assignees.
func (s *Server) Assign(number int, logins ...string) {
	s.change(number, func(r *record) { r.Assignees = slices.Clone(logins) })
}

// Delete deletes an item, or converts it to a discussion. No listing shows a
// trace of it.
func (s *Server) Delete(number int) {
	s.change(number, func(r *record) { r.State = triage.StateGone })
}

// Transfer moves an item to another repository. It leaves the listings like a
// deleted one, but a read by its old number answers with the item in its new
// home: the harder of the two things that GitHub might do.
func (s *Server) Transfer(number int) {
	s.change(number, func(r *record) { r.transferred = true })
}

// Withhold has GraphQL answer with null and FORBIDDEN in an item's place, or stop
// doing so. Neither counts as an update of the item.
func (s *Server) Withhold(number int, withheld bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r := s.find(number); r != nil {
		r.withheld = withheld
	}
}

// DeleteBranch deletes a pull request's branch, without which it cannot be reopened.
func (s *Server) DeleteBranch(number int) {
	s.change(number, func(r *record) { r.branchGone = true })
}

// RestoreBranch brings a pull request's branch back.
func (s *Server) RestoreBranch(number int) {
	s.change(number, func(r *record) { r.branchGone = false })
}

// Rename renames the repository. Its old names go on working.
func (s *Server) Rename(owner, name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.formerNames = append(s.formerNames, s.repo)
	s.repo.Owner, s.repo.Name = owner, name
}

// Archive makes the repository read-only.
func (s *Server) Archive() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.archived = true
}

func (s *Server) addComment(r *record, author, body string) ghclient.Comment {
	comment := ghclient.Comment{
		Author: author, ByViewer: author == s.opts.Viewer, Body: body, URL: s.commentURL(r, r.Comments), CreatedAt: s.now(),
	}
	r.comments = append(r.comments, comment)
	r.Comments++
	return comment
}

// commentAt returns an item's comment by position, from 0.
func (s *Server) commentAt(r *record, i int) ghclient.Comment {
	if older := r.Comments - len(r.comments); i >= older {
		return r.comments[i-older]
	}
	return ghclient.Comment{Author: "commenter", Body: "An earlier comment.", URL: s.commentURL(r, i), CreatedAt: r.olderDate}
}

func (s *Server) commentURL(r *record, i int) string {
	return fmt.Sprintf("%s#issuecomment-%d", s.urlOf(r), i+1)
}

func (s *Server) close(r *record, reason triage.StateReason, canonical int) (changed bool) {
	if !r.IsOpen() {
		return false
	}
	r.State, r.ClosedAt = triage.StateClosed, s.now()
	if r.Type == triage.Issue {
		r.StateReason, r.DuplicateOf = reason, canonical
	}
	return true
}

func (s *Server) reopen(r *record) (changed bool) {
	if r.State != triage.StateClosed || r.branchGone {
		return false
	}
	r.State, r.ClosedAt, r.DuplicateOf = triage.StateOpen, time.Time{}, 0
	r.reopenings = append(r.reopenings, s.now())
	if r.Type == triage.Issue {
		r.StateReason = triage.ReasonReopened
	}
	return true
}
