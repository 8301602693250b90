package ingest_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"dupcanon/ghclient"
	"dupcanon/ghclient/sandbox"
	"dupcanon/pipeline/ingest"
	"dupcanon/triage"
)

func (s *syncer) setWriters(logins ...string) {
	people := []sandbox.Collaborator{{Login: "reader", Permission: ghclient.PermissionRead}}
	for _, login := range logins {
		people = append(people, sandbox.Collaborator{Login: login, Permission: ghclient.PermissionWrite})
	}
	s.hub.SetCollaborators(people...)
}

func (s *syncer) expectMaintainers(origin triage.MaintainerOrigin, logins ...string) {
	s.Helper()
	got, err := ingest.Maintainers(s.Context(), s.env)
	s.must(err)
	stored, err := s.repo().Maintainers.Get(s.Context())
	s.must(err)
	for _, m := range []triage.Maintainers{got, stored} {
		if m.Origin != origin || !slices.Equal(m.Logins, logins) {
			s.Errorf("got %+v, want %v from %s", m, logins, origin)
		}
	}
}

func (s *syncer) failEverything(fault sandbox.Fault) {
	s.hub.Intercept(func(sandbox.Operation) sandbox.Reaction { return sandbox.Reaction{Fault: fault} })
}

func TestMaintainersFollowTheCollaborators(t *testing.T) {
	withSyncer(t, func(s *syncer) {
		s.setWriters("ann", "bo")
		s.expectMaintainers(triage.FromCollaborators, "ann", "bo")
		s.setWriters("bo", "cy")
		s.expectMaintainers(triage.FromCollaborators, "bo", "cy")

		// An earlier answer is no list: it may be out of date.
		for _, fault := range []sandbox.Fault{sandbox.Forbidden, sandbox.NotFound, sandbox.BadCredentials} {
			s.failEverything(fault)
			got, err := ingest.Maintainers(s.Context(), s.env)
			if !errors.Is(err, ingest.ErrNoMaintainers) || !strings.Contains(err.Error(), "--maintainers FILE") || got.Known() {
				s.Errorf("%s: %+v, %v", fault, got, err)
			}
		}
	})
}

func TestAGivenListOnlyGrowsAndStandsIn(t *testing.T) {
	withSyncer(t, func(s *syncer) {
		if err := ingest.RememberMaintainers(s.Context(), s.env, nil); err == nil {
			s.Errorf("an empty list was accepted")
		}
		s.must(ingest.RememberMaintainers(s.Context(), s.env, []string{"Ann", "zed"}))
		s.setWriters("ann", "bo")
		s.expectMaintainers(triage.FromList, "Ann", "zed", "bo")
		s.setWriters("cy")
		s.expectMaintainers(triage.FromList, "Ann", "zed", "bo", "cy")

		s.failEverything(sandbox.BadGateway)
		if _, err := ingest.Maintainers(s.Context(), s.env); !errors.Is(err, ghclient.ErrUnavailable) {
			s.Errorf("in an outage: %v", err)
		}
		s.failEverything(sandbox.Forbidden)
		s.expectMaintainers(triage.FromList, "Ann", "zed", "bo", "cy")
		s.env.Connect = func(string) (*ghclient.Client, error) { return nil, ghclient.ErrNotAuthenticated }
		s.must(ingest.RememberMaintainers(s.Context(), s.env, []string{"dee"}))
		s.expectMaintainers(triage.FromList, "dee")
	})
}

func TestSuggestMaintainers(t *testing.T) {
	got := ingest.SuggestMaintainers([]triage.Item{
		{Author: "ann", Association: "MEMBER", Assignees: []string{"Zed"}},
		{Author: "passerby", Association: "CONTRIBUTOR", Assignees: []string{"zed", "bo", "helper[bot]"}},
		{Author: "robot", AuthorIsBot: true, Association: "COLLABORATOR"},
		{Association: "OWNER"},
	})
	if want := []string{"Zed", "ann", "bo"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
