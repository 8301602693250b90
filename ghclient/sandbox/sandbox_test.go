package sandbox_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"dupcanon/ghclient"
	"dupcanon/ghclient/sandbox"
	"dupcanon/triage"
)

var (
	repo  = triage.Repo{Host: "github.localhost", Owner: "acme", Name: "widget"}
	epoch = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
)

func TestQueriesAreExecutedAndChecked(t *testing.T) {
	s := sandbox.New(sandbox.Options{Repo: repo})
	s.Add(triage.Item{Number: 1, Title: "One", Comments: 3}, triage.Item{Number: 2, Type: triage.PullRequest})
	for selection, want := range map[string]string{
		`a: issues(first: 5) { nodes { t: title comments { totalCount } } }`:                    `{"data":{"repository":{"a":{"nodes":[{"comments":{"totalCount":3},"t":"One"}]}}}}`,
		`issueOrPullRequest(number: 2) { ... on Issue { title } ... on PullRequest { merged }}`: `{"data":{"repository":{"issueOrPullRequest":{"merged":false}}}}`,
		`nameWithOwner x: issueOrPullRequest(number: 9) { __typename }`:                         `"x":null}},"errors":[{"type":"NOT_FOUND"`,
		`issues(first: 101) { totalCount }`:                                                     "limit of 1 to 100",
		`issues(first: 0) { totalCount }`:                                                       "limit of 1 to 100",
		`issues { nodes { title } }`:                                                            "must provide a `first`",
		`stars`:                                                                                 "Field 'stars' doesn't exist",
		`...Missing`:                                                                            "not defined",
		`issues(`:                                                                               "parseError",
	} {
		body, err := json.Marshal(map[string]string{"query": `{ repository(owner: "ACME", name: "widget") { ` + selection + ` } }`})
		if err != nil {
			t.Fatal(err)
		}
		req := httptest.NewRequest(http.MethodPost, "/graphql", strings.NewReader(string(body)))
		req.Header.Set("Authorization", "token any")
		rec := httptest.NewRecorder()
		s.ServeHTTP(rec, req)
		if got := rec.Body.String(); !strings.Contains(got, want) {
			t.Errorf("%s\n got %s\nwant %s", selection, got, want)
		}
	}
}

func TestRequestsNeedAToken(t *testing.T) {
	rec := httptest.NewRecorder()
	sandbox.New(sandbox.Options{Repo: repo}).ServeHTTP(rec, httptest.NewRequest(http.MethodGet, "/repos/acme/widget", nil))
	if rec.Code != http.StatusUnauthorized {
		t.Errorf("got status %d", rec.Code)
	}
}

// This is the trap that a sync has to get round, so the sandbox must have it.
func TestAnItemTouchedDuringAScanByUpdateJumpsTheCursor(t *testing.T) {
	s := sandbox.New(sandbox.Options{Repo: repo, Now: func() time.Time { return epoch }})
	for n := 1; n <= 60; n++ {
		s.Add(triage.Item{Type: triage.PullRequest, Number: n, CreatedAt: epoch.Add(-time.Hour)})
	}
	client, err := s.Client()
	if err != nil {
		t.Fatal(err)
	}
	req := ghclient.PageRequest{Type: triage.PullRequest, Since: epoch.AddDate(0, 0, -1)}
	first, err := client.Page(t.Context(), repo, req)
	if err != nil {
		t.Fatal(err)
	}
	s.Edit(5, "touched", "")
	req.After = first.Next
	second, err := client.Page(t.Context(), repo, req)
	if err != nil {
		t.Fatal(err)
	}
	all := slices.Concat(first.Items, second.Items)
	if len(all) != 59 || slices.ContainsFunc(all, func(it triage.Item) bool { return it.Number == 5 }) {
		t.Errorf("the scan saw %d items", len(all))
	}
}

func TestPeoplesChangesShowAndAreNotWrites(t *testing.T) {
	now := epoch
	s := sandbox.New(sandbox.Options{Repo: repo, Now: func() time.Time { return now }})
	s.Add(triage.Item{Number: 1, Comments: 2}, triage.Item{Number: 2})
	now = now.Add(time.Hour)
	s.Comment(1, "ann", "me too")
	s.Assign(1, "bo")
	s.Lock(1)
	s.Unlock(1)
	s.CloseAsDuplicate(1, 2)
	s.Reopen(1)
	s.Delete(2)
	s.Reopen(2)
	items := s.Items()
	if it := items[0]; len(items) != 1 || it.Comments != 3 || it.Assignees[0] != "bo" || it.Locked || !it.IsOpen() ||
		it.StateReason != triage.ReasonReopened || it.DuplicateOf != 0 || !it.UpdatedAt.Equal(now) || len(s.Writes()) > 0 {
		t.Errorf("got %+v and writes %v", items, s.Writes())
	}
}
