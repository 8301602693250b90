package ghclient_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"dupcanon/ghclient"
	"dupcanon/ghclient/sandbox"
	"dupcanon/triage"
)

func TestEveryFieldSurvivesAListingAndAReread(t *testing.T) {
	w := newWorld(t, sandbox.Options{},
		triage.Item{Number: 1, Title: "Crash", Body: "It <b>crashes</b> & 落ちる", Author: "ann", Association: "MEMBER",
			Assignees: []string{"bo", "cy"}, Labels: []string{"bug"}, Comments: 7, Locked: true},
		triage.Item{Number: 2, Title: "By a deleted account", State: triage.StateClosed, StateReason: triage.ReasonDuplicate,
			DuplicateOf: 1, ClosedAt: epoch},
		triage.Item{Type: triage.PullRequest, Number: 3, Title: "Bump", Author: "updater[bot]", AuthorIsBot: true, Draft: true,
			BaseBranch: "main", HeadCommit: "abc", ReviewComments: 2, Files: []string{"go.mod", "go.sum"}},
		triage.Item{Type: triage.PullRequest, Number: 4, Title: "Fix", Author: "ann", State: triage.StateMerged},
	)
	listed := append(listAll(t, w.client, ghclient.PageRequest{Type: triage.Issue}),
		listAll(t, w.client, ghclient.PageRequest{Type: triage.PullRequest, Files: true})...)
	if diff := cmp.Diff(w.Items(), listed, cmpopts.IgnoreFields(triage.Item{}, "ContentHash")); diff != "" {
		t.Error(diff)
	}
	live, err := w.client.Items(t.Context(), repo, 1, 2, 3, 4)
	if err != nil {
		t.Fatal(err)
	}
	for _, it := range listed {
		if diff := cmp.Diff(it, live.Found[it.Number]); diff != "" {
			t.Error(diff)
		}
	}
	if files := listAll(t, w.client, ghclient.PageRequest{Type: triage.PullRequest})[0].Files; files != nil {
		t.Errorf("got files %v without asking", files)
	}
}

func TestAListingAndARereadHashAlike(t *testing.T) {
	piece := rapid.SampledFrom([]string{"\x00", "\x1b[2J", `\u001b`, `\`, "\u009c", "\x1c", "\r\n", "\b", " ", "é", "\xff", `"`, strings.Repeat("x", 4000)})
	rapid.Check(t, func(rt *rapid.T) {
		body := strings.Join(rapid.SliceOf(piece).Draw(rt, "body"), "")
		w := newWorld(t, sandbox.Options{}, triage.Item{Number: 1, Body: body + body}, triage.Item{Number: 2, Body: body})
		listed := listAll(t, w.client, ghclient.PageRequest{Type: triage.Issue})[1]
		live, err := w.client.Items(t.Context(), repo, 2)
		if err != nil {
			rt.Fatal(err)
		}
		if got := live.Found[2]; got.ContentHash != listed.ContentHash || got.ContentHash != triage.ContentHash(got.Type, got.Title, got.Body) {
			rt.Fatalf("listed %q, reread %q", listed.Body, got.Body)
		}
	})
}

func TestListsThatWereCutShortCountAsUnknown(t *testing.T) {
	many := strings.Split(strings.Repeat("x,", 100)+"x", ",")
	w := newWorld(t, sandbox.Options{}, triage.Item{Type: triage.PullRequest, Number: 1, Assignees: many[:11], Files: many},
		triage.Item{Number: 2, Assignees: []string{"ann"}})
	if it := listAll(t, w.client, ghclient.PageRequest{Type: triage.PullRequest, Files: true})[0]; it.AssigneesKnown || it.Files != nil {
		t.Errorf("got %+v", it)
	}
	for _, fault := range []sandbox.Fault{sandbox.WithheldAssignees, sandbox.WithheldAssignee} {
		w.failNext(1, sandbox.Reaction{Fault: fault})
		if it := listAll(t, w.client, ghclient.PageRequest{Type: triage.Issue})[0]; it.AssigneesKnown {
			t.Errorf("%s: taken for none", fault)
		}
	}
}

func TestAPageOfTheLargestBodiesArrivesWhole(t *testing.T) {
	items := backlog(triage.Issue, 1, 50)
	body := strings.Repeat("界x", 256<<10/4)
	for i := range items {
		items[i].Body = body
	}
	got := listAll(t, newWorld(t, sandbox.Options{}, items...).client, ghclient.PageRequest{Type: triage.Issue})
	if len(got) != len(items) || slices.ContainsFunc(got, func(it triage.Item) bool { return it.Body != body }) {
		t.Errorf("got %d items, or a body that differs", len(got))
	}
}

func TestUnidentifiableAuthorsAreUnknown(t *testing.T) {
	for _, author := range []string{`null`, `{"__typename":"User","login":"ghost"}`, `{"__typename":"Mannequin","login":"ann"}`} {
		client, _ := answering(t, http.StatusOK, nil, `{"data":{"repository":{"issues":{"nodes":[
			{"number":1,"body":"","issueState":"OPEN","comments":{},"author":`+author+`}]}}}}`)
		if got := listAll(t, client, ghclient.PageRequest{Type: triage.Issue})[0].Author; got != "" {
			t.Errorf("%s became %q", author, got)
		}
	}
}

func TestListingFilters(t *testing.T) {
	w := newWorld(t, sandbox.Options{}, append(backlog(triage.Issue, 1, 4), backlog(triage.PullRequest, 11, 120)...)...)
	w.Close(3, triage.ReasonCompleted)
	w.Edit(1, "new", "")
	w.Merge(12)
	w.pass(time.Minute)
	w.Close(14, "")
	for _, tc := range []struct {
		req  ghclient.PageRequest
		want []int
	}{
		{ghclient.PageRequest{Type: triage.Issue, State: triage.OnlyOpen}, []int{1, 2, 4}},
		{ghclient.PageRequest{Type: triage.Issue, Since: epoch}, []int{1, 3}},
		{ghclient.PageRequest{Type: triage.PullRequest, State: triage.OnlyClosed}, []int{12, 14}},
		{ghclient.PageRequest{Type: triage.PullRequest, Since: epoch}, []int{14, 12}},
	} {
		w.ops = nil
		if got := numbers(listAll(t, w.client, tc.req)); !slices.Equal(got, tc.want) || len(w.ops) != 1 {
			t.Errorf("%+v: got %v in %d requests, want %v in one", tc.req, got, len(w.ops), tc.want)
		}
	}
	if _, err := w.client.Page(t.Context(), repo, ghclient.PageRequest{Type: triage.Issue, After: "stale"}); !errors.Is(err, ghclient.ErrBadCursor) {
		t.Errorf("a bad cursor gave %v", err)
	}
}

func TestPagesShrinkUntilTheServerCopes(t *testing.T) {
	for _, fault := range []sandbox.Fault{sandbox.BadGateway, sandbox.GatewayTimeout, sandbox.ResourceLimits, sandbox.SomethingWentWrong} {
		items := backlog(triage.Issue, 1, 150)
		w := newWorld(t, sandbox.Options{}, items...)
		w.react(func(op sandbox.Operation) sandbox.Reaction {
			if op.PageSize > 12 && op.Variables["after"] == nil {
				return sandbox.Reaction{Fault: fault}
			}
			return sandbox.Reaction{}
		})
		if got := listAll(t, w.client, ghclient.PageRequest{Type: triage.Issue}); !slices.Equal(numbers(got), numbers(items)) {
			t.Errorf("%s: got %v", fault, numbers(got))
		}
		var sizes []int
		for _, op := range w.ops {
			sizes = append(sizes, op.PageSize)
		}
		if got := slices.Compact(sizes); !slices.Equal(got, []int{50, 25, 12, 24}) {
			t.Errorf("%s: asked for pages of %v", fault, got)
		}
	}
}

func TestADiffThatGitHubCannotMakeCostsOnlyItsFiles(t *testing.T) {
	for _, kind := range []string{"UNPROCESSABLE", "SERVICE_UNAVAILABLE", "RESOURCE_LIMITS_EXCEEDED", ""} {
		client, _ := answering(t, http.StatusOK, nil, `{"data": {"repository": {"nameWithOwner": "acme/widget", "pullRequests": {"nodes": [
			{"__typename": "PullRequest", "number": 1, "body": "", "pullState": "OPEN", "comments": {}, "files": null}]}}},
			"errors": [{"type": "`+kind+`", "message": "No diff.", "path": ["repository", "pullRequests", "nodes", 0, "files"]}]}`)
		page, err := client.Page(t.Context(), repo, ghclient.PageRequest{Type: triage.PullRequest, Files: true})
		if err != nil || len(page.Items) != 1 || page.Items[0].Files != nil {
			t.Errorf("%q: %+v, %v", kind, page, err)
		}
	}
}

func TestItemsTellsGoneFromWithheld(t *testing.T) {
	items := backlog(triage.Issue, 1, 120)
	w := newWorld(t, sandbox.Options{}, items...)
	w.Delete(2)
	w.Transfer(70)
	w.CloseAsDuplicate(5, 70)
	w.failNext(1, sandbox.Reaction{Fault: sandbox.WithheldItem})
	live, err := w.client.Items(t.Context(), repo, append(numbers(items), 3, 999, -1)...)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(live.Gone, []int{-1, 2, 70, 999}) || !slices.Equal(live.Withheld, []int{1}) || len(live.Found) != 117 || len(w.ops) != 3 {
		t.Errorf("gone %v, withheld %v, %d found, %d requests", live.Gone, live.Withheld, len(live.Found), len(w.ops))
	}
	if it := live.Found[5]; it.DuplicateOf != 0 || it.StateReason != triage.ReasonDuplicate {
		t.Errorf("a link into another repository was kept: %+v", it)
	}

	w.failNext(2, sandbox.Reaction{Fault: sandbox.ResourceLimits})
	if live, err = w.client.Items(t.Context(), repo, numbers(items)...); err != nil || len(live.Found) != 118 || len(live.Withheld) != 0 {
		t.Errorf("after partial data: %d found, withheld %v, %v", len(live.Found), live.Withheld, err)
	}
	w.failNext(1, sandbox.Reaction{Fault: sandbox.NotFound})
	if live, err = w.client.Items(t.Context(), repo, 1); !errors.Is(err, ghclient.ErrRepoNotFound) || len(live.Gone) > 0 {
		t.Errorf("a hidden repository gave %+v, %v", live, err)
	}
}

func TestCommentsSince(t *testing.T) {
	w := newWorld(t, sandbox.Options{Viewer: "me"}, triage.Item{Type: triage.PullRequest, Number: 1, Comments: 500})
	for i := range 130 {
		w.Comment(1, []string{"me", "ann", ""}[i%3], fmt.Sprint("comment ", i))
	}
	got, err := w.client.Comments(t.Context(), repo, 1, epoch.Add(time.Second/2))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(w.Comments(1), got); diff != "" || len(w.ops) != 2 || !got[0].ByViewer || got[1].ByViewer {
		t.Errorf("%d requests\n%s", len(w.ops), diff)
	}
	if all, err := w.client.Comments(t.Context(), repo, 1, time.Time{}); err != nil || len(all) != 630 {
		t.Errorf("got %d comments, %v", len(all), err)
	}
	if _, err := w.client.Comments(t.Context(), repo, 2, epoch); !errors.Is(err, ghclient.ErrItemGone) {
		t.Errorf("a missing item gave %v", err)
	}
}

func TestRepository(t *testing.T) {
	var w *world
	want := ghclient.Repository{
		ID: 42, Repo: triage.Repo{Host: repo.Host, Owner: "Acme-Inc", Name: "gadget"}, Permission: ghclient.PermissionWrite, ServerTime: epoch,
	}
	for _, strict := range []bool{false, true} {
		w = newWorld(t, sandbox.Options{ID: 42, StrictNames: strict})
		w.Rename("Acme-Inc", "gadget")
		if got, err := w.client.Repository(t.Context(), repo); err != nil || got != want || got.CheckWritable() != nil {
			t.Errorf("strict names %v: got %+v, %v", strict, got, err)
		}
	}
	_, err := w.client.Repository(t.Context(), triage.Repo{Host: repo.Host, Owner: "acme", Name: "typo"})
	if !errors.Is(err, ghclient.ErrRepoNotFound) || !strings.Contains(err.Error(), "acme/typo") {
		t.Errorf("an unknown repository gave %v", err)
	}
	w.Archive()
	if got, _ := w.client.Repository(t.Context(), repo); !errors.Is(got.CheckWritable(), ghclient.ErrArchived) {
		t.Errorf("an archived repository is writable: %+v", got)
	}
	reader := newWorld(t, sandbox.Options{Permission: ghclient.PermissionRead})
	if got, _ := reader.client.Repository(t.Context(), repo); !errors.Is(got.CheckWritable(), ghclient.ErrForbidden) {
		t.Errorf("a reader can write: %+v", got)
	}
}

func TestCollaborators(t *testing.T) {
	var people []sandbox.Collaborator
	for i := range 230 {
		people = append(people, sandbox.Collaborator{Login: fmt.Sprint("reader", i), Permission: ghclient.PermissionRead})
	}
	people = append(people, []sandbox.Collaborator{
		{Login: "wen", Permission: ghclient.PermissionWrite, CustomRole: "releaser"},
		{Login: "rae", Permission: ghclient.PermissionRead, CustomRole: "admin"},
		{Login: "mo", Permission: ghclient.PermissionMaintain},
		{Login: "ada", Permission: ghclient.PermissionAdmin}, {Login: "tri", Permission: ghclient.PermissionTriage}, {Login: "unsure"},
	}...)
	want := triage.Maintainers{Origin: triage.FromCollaborators, Logins: []string{"ada", "mo", "wen"}, Uncertain: []string{"unsure"}}
	for _, host := range []string{repo.Host, "ghe.test"} {
		named := triage.Repo{Host: host, Owner: repo.Owner, Name: repo.Name}
		w := newWorld(t, sandbox.Options{Repo: named})
		w.SetCollaborators(people...)
		w.Rename("acme", "gadget")
		got, err := w.client.Collaborators(t.Context(), named)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", host, err, diff)
		}
	}

	w := newWorld(t, sandbox.Options{})
	w.SetCollaborators(people...)
	w.react(func(sandbox.Operation) sandbox.Reaction {
		if len(w.ops) > 1 {
			return sandbox.Reaction{Fault: sandbox.BadGateway}
		}
		return sandbox.Reaction{}
	})
	if got, err := w.client.Collaborators(t.Context(), repo); !errors.Is(err, ghclient.ErrUnavailable) || got.Known() {
		t.Errorf("a failed second page gave %+v, %v", got, err)
	}
	w = newWorld(t, sandbox.Options{Permission: ghclient.PermissionTriage})
	if _, err := w.client.Collaborators(t.Context(), repo); !errors.Is(err, ghclient.ErrForbidden) || len(w.ops) != 1 {
		t.Errorf("a triager got %v after %d requests", err, len(w.ops))
	}
}
