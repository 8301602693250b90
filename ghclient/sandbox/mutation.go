package sandbox

import (
	"cmp"
	"strings"
	"time"
	"unicode/utf8"

	"dupcanon/ghclient"
	"dupcanon/triage"
)

const maxCommentRunes = 65536

func (v *view) mutation() object {
	return object{
		"__typename":        "Mutation",
		"addComment":        v.writeTo("subjectId", "", v.postComment),
		"closeIssue":        v.writeTo("issueId", triage.Issue, v.closeItem),
		"closePullRequest":  v.writeTo("pullRequestId", triage.PullRequest, v.closeItem),
		"reopenIssue":       v.writeTo("issueId", triage.Issue, v.reopenItem),
		"reopenPullRequest": v.writeTo("pullRequestId", triage.PullRequest, v.reopenItem),
	}
}

// writeTo is a mutation of the item that its input names in idField. An empty
// kind admits both.
func (v *view) writeTo(idField string, kind triage.ItemType, write func(*record, arguments) any) resolver {
	return func(args arguments) any {
		input := args.input("input")
		r, err := v.node(input.text(idField), kind)
		switch {
		case err != nil:
			return err
		case v.archived:
			return failure("FORBIDDEN", "Repository was archived so is read-only")
		default:
			return write(r, input)
		}
	}
}

func (v *view) node(id string, kind triage.ItemType) (*record, *queryError) {
	r := v.find(v.numberByID[id])
	if r == nil || kind != "" && r.Type != kind {
		return nil, failure("NOT_FOUND", "Could not resolve to a node with the global id of '%s'", id)
	}
	return r, nil
}

func (v *view) postComment(r *record, input arguments) any {
	if r.Locked && !canPush(v.opts.Permission) {
		return failure("UNPROCESSABLE", "Unable to create comment because issue is locked.")
	}
	if utf8.RuneCountInString(input.text("body")) > maxCommentRunes {
		return failure("UNPROCESSABLE", "Body is too long (maximum is %d characters)", maxCommentRunes)
	}
	comment := v.addComment(r, v.opts.Viewer, input.text("body"))
	v.wrote(r, Write{Kind: WroteComment, Body: comment.Body})
	return object{"commentEdge": object{"node": commentObject(comment)}}
}

// closeItem succeeds on an item that is not open, and changes nothing.
func (v *view) closeItem(r *record, input arguments) any {
	if err := v.checkTriager(); err != nil {
		return err
	}
	canonical := 0
	if id := input.text("duplicateIssueId"); id != "" {
		of, err := v.node(id, triage.Issue)
		if err != nil {
			return err
		}
		if of == r {
			return failure("UNPROCESSABLE", "An issue cannot be a duplicate of itself")
		}
		canonical = of.Number
	}
	reason := cmp.Or(triage.StateReason(strings.ToLower(input.text("stateReason"))), triage.ReasonCompleted)
	if v.close(r, reason, canonical) {
		v.wrote(r, Write{Kind: WroteClose, DuplicateOf: canonical})
	}
	return v.payload(r)
}

func (v *view) reopenItem(r *record, _ arguments) any {
	if err := v.checkTriager(); err != nil {
		return err
	}
	if r.State == triage.StateMerged || r.branchGone {
		return failure("UNPROCESSABLE", "Could not open the pull request.")
	}
	if v.reopen(r) {
		v.wrote(r, Write{Kind: WroteReopen})
	}
	return v.payload(r)
}

func (v *view) checkTriager() *queryError {
	if v.opts.Permission == ghclient.PermissionRead {
		return failure("FORBIDDEN", "%s does not have the correct permissions to execute this mutation", v.opts.Viewer)
	}
	return nil
}

func (v *view) payload(r *record) object {
	if r.Type == triage.PullRequest {
		return object{"pullRequest": v.item(r)}
	}
	return object{"issue": v.item(r)}
}

func (v *view) wrote(r *record, w Write) {
	w.Number, w.At = r.Number, v.now()
	r.UpdatedAt = w.At
	v.writes = append(v.writes, w)
}

// writesTooFast reports whether one more write would break a limit on creating content.
func (s *Server) writesTooFast() bool {
	within := func(n int, d time.Duration) bool {
		return len(s.writes) >= n && s.now().Sub(s.writes[len(s.writes)-n].At) < d
	}
	return s.opts.LimitWrites && (within(80, time.Minute) || within(500, time.Hour))
}

// lateWrite is a write that has been answered with a fault, and is yet to take effect.
type lateWrite struct {
	due time.Time
	run func(Fault) *answer
}

// landLateWrites makes those that are due. The sandbox has no timers, so this
// waits for the next request or the next act of a person.
func (s *Server) landLateWrites() {
	var pending []lateWrite
	for _, w := range s.late {
		if w.due.After(s.now()) {
			pending = append(pending, w)
		} else {
			w.run("")
		}
	}
	s.late = pending
}
