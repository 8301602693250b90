package ghclient

import (
	"fmt"
	"strings"
)

const (
	viewerQuery = `query Viewer { viewer { login } }`

	repositoryQuery = `query Repository($owner: String!, $name: String!) {
  repository(owner: $owner, name: $name) { databaseId nameWithOwner isArchived viewerPermission }
}`

	issuesQuery = `query Issues($owner: String!, $name: String!, $n: Int!, $after: String, $since: DateTime, $states: [IssueState!]) {
  repository(owner: $owner, name: $name) {
    nameWithOwner
    issues(first: $n, after: $after, states: $states, filterBy: {since: $since},
           orderBy: {field: CREATED_AT, direction: ASC}) {
      totalCount
      pageInfo { hasNextPage endCursor }
      nodes { ...IssueFields }
    }
  }
}`

	pullsQuery = `query Pulls($owner: String!, $name: String!, $n: Int!, $after: String, $order: IssueOrder!, $states: [PullRequestState!]) {
  repository(owner: $owner, name: $name) {
    nameWithOwner
    pullRequests(first: $n, after: $after, states: $states, orderBy: $order) {
      totalCount
      pageInfo { hasNextPage endCursor }
      nodes { ...PullFields }
    }
  }
}`

	commentsQuery = `query Comments($owner: String!, $name: String!, $number: Int!, $before: String) {
  repository(owner: $owner, name: $name) {
    issueOrPullRequest(number: $number) {
      ... on Issue { comments(last: 100, before: $before) { ...CommentPage } }
      ... on PullRequest { comments(last: 100, before: $before) { ...CommentPage } }
    }
  }
}
fragment CommentPage on IssueCommentConnection {
  pageInfo { hasPreviousPage startCursor }
  nodes { author { __typename login } viewerDidAuthor body url createdAt }
}`

	reopensQuery = `query Reopens($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    issueOrPullRequest(number: $number) {
      ... on Issue { ofIssue: timelineItems(last: 1, itemTypes: [REOPENED_EVENT]) { nodes { ... on ReopenedEvent { createdAt } } } }
      ... on PullRequest { ofPull: timelineItems(last: 1, itemTypes: [REOPENED_EVENT]) { nodes { ... on ReopenedEvent { createdAt } } } }
    }
  }
}`

	commentMutation = `mutation Comment($id: ID!, $body: String!) {
  addComment(input: {subjectId: $id, body: $body}) { commentEdge { node { id url } } }
}`

	// Despite its name, duplicateIssueId is the canonical.
	closeDuplicateMutation = `mutation CloseDuplicate($id: ID!, $canonical: ID!) {
  closeIssue(input: {issueId: $id, stateReason: DUPLICATE, duplicateIssueId: $canonical}) {
    issue { state stateReason duplicateOf { number } }
  }
}`

	closeNotPlannedMutation = `mutation CloseNotPlanned($id: ID!) {
  closeIssue(input: {issueId: $id, stateReason: NOT_PLANNED}) { issue { state stateReason } }
}`

	closePullMutation   = `mutation ClosePull($id: ID!) { closePullRequest(input: {pullRequestId: $id}) { pullRequest { state } } }`
	reopenIssueMutation = `mutation ReopenIssue($id: ID!) { reopenIssue(input: {issueId: $id}) { issue { state } } }`
	reopenPullMutation  = `mutation ReopenPull($id: ID!) { reopenPullRequest(input: {pullRequestId: $id}) { pullRequest { state } } }`

	// Listings and rereads share these fields and one decoder. go-gh rewrites
	// control characters in responses, so text fetched any other way could hash
	// differently.
	sharedFields = `
  __typename id number url title body locked authorAssociation createdAt updatedAt closedAt
  author { __typename login }
  comments { totalCount }
  assignees(first: 10) { totalCount nodes { login } }
  labels(first: 100) { nodes { name } }`
)

// issueFragment and pullFragment alias state, whose two enums may not share a
// name within one selection.
func issueFragment(duplicateFields bool) string {
	fields := sharedFields + "\n  issueState: state stateReason"
	if duplicateFields {
		fields += "\n  duplicateOf { number repository { nameWithOwner } }"
	}
	return "\nfragment IssueFields on Issue {" + fields + "\n}"
}

func pullFragment(files bool) string {
	fields := sharedFields + "\n  pullState: state isDraft headRefOid baseRefName\n  reviewThreads { totalCount }"
	if files {
		fields += "\n  files(first: 100) { totalCount nodes { path } }"
	}
	return "\nfragment PullFields on PullRequest {" + fields + "\n}"
}

func itemAlias(number int) string { return fmt.Sprintf("n%d", number) }

func itemsQuery(numbers []int, duplicateFields bool) string {
	var b strings.Builder
	b.WriteString("query Items($owner: String!, $name: String!) {\n  repository(owner: $owner, name: $name) {\n    nameWithOwner\n")
	for _, n := range numbers {
		fmt.Fprintf(&b, "    %s: issueOrPullRequest(number: %d) { ...ItemFields }\n", itemAlias(n), n)
	}
	b.WriteString(`  }
}
fragment ItemFields on IssueOrPullRequest {
  ... on Issue { ...IssueFields repository { nameWithOwner } }
  ... on PullRequest { ...PullFields repository { nameWithOwner } }
}`)
	return b.String() + issueFragment(duplicateFields) + pullFragment(true)
}
