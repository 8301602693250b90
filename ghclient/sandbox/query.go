package sandbox

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"dupcanon/ghclient"
	"dupcanon/triage"
)

// view presents the sandbox as GraphQL objects for one request.
type view struct {
	*Server
	fault Fault
	shown int // items so far
}

func (v *view) query() object {
	viewer := actorObject(v.opts.Viewer, false)
	if v.opts.AsApp {
		viewer = failure("FORBIDDEN", "Resource not accessible by integration")
	}
	return object{
		"__typename": "Query",
		"viewer":     viewer,
		"repository": resolver(func(args arguments) any {
			owner, name := args.text("owner"), args.text("name")
			if current, former := v.isNamed(owner, name); !current && (!former || v.opts.StrictNames) {
				return failure("NOT_FOUND", "Could not resolve to a Repository with the name '%s/%s'.", owner, name)
			}
			return v.repository()
		}),
	}
}

func (v *view) repository() object {
	permission := v.opts.Permission
	if v.opts.AsApp {
		permission = ""
	}
	return object{
		"__typename":       "Repository",
		"id":               fmt.Sprintf("R_%d", v.opts.ID),
		"databaseId":       v.opts.ID,
		"nameWithOwner":    v.nameWithOwner(),
		"isArchived":       v.archived,
		"viewerPermission": enum(permission),
		"issues":           resolver(func(args arguments) any { return v.list(triage.Issue, args) }),
		"pullRequests":     resolver(func(args arguments) any { return v.list(triage.PullRequest, args) }),
		"issueOrPullRequest": resolver(func(args arguments) any {
			r := v.items[args.number("number")]
			if r == nil || r.State == triage.StateGone {
				return failure("NOT_FOUND", "Could not resolve to an issue or pull request with the number of %d.", args.number("number"))
			}
			return v.show(r)
		}),
	}
}

func (v *view) list(kind triage.ItemType, args arguments) any {
	var since time.Time
	if text := args.input("filterBy").text("since"); text != "" {
		var err error
		if since, err = time.Parse(time.RFC3339, text); err != nil {
			return invalid("invalidVariable", "%q is not a DateTime", text)
		}
	}
	states, _ := args["states"].([]any)
	order := args.input("orderBy")
	byUpdate, descending := order.text("field") == "UPDATED_AT", order.text("direction") == "DESC"
	key := func(r *record) sortKey {
		k := sortKey{r.CreatedAt.Unix(), int64(r.Number)}
		if byUpdate {
			k.major = r.UpdatedAt.Unix()
		}
		if descending {
			return sortKey{-k.major, -k.minor}
		}
		return k
	}

	var records []*record
	for number, r := range v.items {
		inState := func(state any) bool {
			name, _ := state.(string)
			return strings.EqualFold(name, string(r.State))
		}
		if r.Type == kind && !r.UpdatedAt.Before(since) && (states == nil || slices.ContainsFunc(states, inState)) && v.find(number) != nil {
			records = append(records, r)
		}
	}
	slices.SortFunc(records, func(a, b *record) int { return key(a).compare(key(b)) })
	return listing{
		typename: typenames[kind] + "Connection",
		length:   len(records),
		key:      func(i int) sortKey { return key(records[i]) },
		node:     func(i int) any { return v.show(records[i]) },
	}.page(args)
}

// show presents an item, unless it is withheld.
func (v *view) show(r *record) any {
	if v.shown++; r.withheld {
		return failure("FORBIDDEN", forbiddenMessage)
	}
	if err := v.fault.withholds(v.shown); err != nil {
		return err
	}
	return v.item(r)
}

var typenames = map[triage.ItemType]string{triage.Issue: "Issue", triage.PullRequest: "PullRequest"}

func (v *view) item(r *record) object {
	o := object{
		"__typename":        typenames[r.Type],
		"id":                r.NodeID,
		"number":            r.Number,
		"url":               v.urlOf(r),
		"title":             r.Title,
		"body":              r.Body,
		"state":             enum(r.State),
		"locked":            r.Locked,
		"author":            actorObject(r.Author, r.AuthorIsBot),
		"authorAssociation": r.Association,
		"createdAt":         timestamp(r.CreatedAt),
		"updatedAt":         timestamp(r.UpdatedAt),
		"closedAt":          timestamp(r.ClosedAt),
		"assignees":         namesOf("User", "login", r.Assignees),
		"labels":            namesOf("Label", "name", r.Labels),
		"repository":        resolver(func(arguments) any { return v.repository() }),
		"comments": resolver(listing{typename: "IssueCommentConnection", length: r.Comments, node: func(i int) any {
			return commentObject(v.commentAt(r, i))
		}}.page),
		"timelineItems": resolver(listing{typename: typenames[r.Type] + "TimelineItemsConnection", length: len(r.reopenings), node: func(i int) any {
			return object{"__typename": "ReopenedEvent", "createdAt": timestamp(r.reopenings[i])}
		}}.page),
	}
	if r.transferred {
		o["repository"] = object{"__typename": "Repository", "nameWithOwner": v.nameWithOwner() + "-elsewhere"}
	}
	switch v.fault {
	case WithheldAssignees:
		o["assignees"] = failure("FORBIDDEN", forbiddenMessage)
	case WithheldAssignee:
		o["assignees"] = resolver(listing{typename: "UserConnection", length: len(r.Assignees), node: func(int) any {
			return failure("FORBIDDEN", forbiddenMessage)
		}}.page)
	}
	if r.Type == triage.Issue {
		o["stateReason"] = enum(r.StateReason)
		o["duplicateOf"] = resolver(func(arguments) any {
			if of := v.items[r.DuplicateOf]; of != nil && of.State != triage.StateGone {
				return v.item(of)
			}
			return nil
		})
		return o
	}
	o["merged"], o["isDraft"] = r.State == triage.StateMerged, r.Draft
	o["headRefOid"], o["baseRefName"] = r.HeadCommit, r.BaseBranch
	o["reviewThreads"] = object{"__typename": "PullRequestReviewThreadConnection", "totalCount": r.ReviewComments}
	o["files"] = nil
	if r.Files != nil {
		o["files"] = namesOf("PullRequestChangedFile", "path", r.Files)
	}
	return o
}

func commentObject(c ghclient.Comment) object {
	return object{
		"__typename": "IssueComment", "id": c.URL, "url": c.URL, "body": c.Body, "createdAt": timestamp(c.CreatedAt),
		"author": actorObject(c.Author, false), "viewerDidAuthor": c.ByViewer,
	}
}

func actorObject(login string, isBot bool) any {
	switch name, hasSuffix := strings.CutSuffix(login, "[bot]"); {
	case login == "":
		return nil
	case isBot || hasSuffix:
		return object{"__typename": "Bot", "login": name}
	default:
		return object{"__typename": "User", "login": login}
	}
}

func enum[T ~string](value T) any {
	if value == "" {
		return nil
	}
	return strings.ToUpper(string(value))
}

func timestamp(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.Format(time.RFC3339)
}
