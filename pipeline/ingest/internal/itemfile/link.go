package itemfile

import (
	"net/url"
	"strings"

	"dupcanon/triage"
)

// link is what an item's URL says. Each part is zero where it says nothing.
type link struct {
	page     string // for a browser, so never the API's URL or another scheme
	repo     triage.Repo
	itemType triage.ItemType
}

var typeInPath = map[string]triage.ItemType{"issues": triage.Issue, "pull": triage.PullRequest, "pulls": triage.PullRequest}

func parseLink(address string) link {
	address = strings.TrimSpace(address)
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" {
		return link{}
	}
	l := link{page: address}
	host := strings.TrimPrefix(strings.ToLower(u.Host), "www.")
	path := strings.Trim(u.Path, "/")
	if rest, ok := strings.CutPrefix(path, "api/v3/repos/"); ok {
		l.page, path = "", rest
	} else if rest, ok := strings.CutPrefix(path, "repos/"); ok && strings.HasPrefix(host, "api.") {
		l.page, path, host = "", rest, strings.TrimPrefix(host, "api.")
	}
	if parts := strings.Split(path, "/"); len(parts) == 4 {
		if t, ok := typeInPath[strings.ToLower(parts[2])]; ok {
			l.repo, l.itemType = triage.Repo{Host: host, Owner: parts[0], Name: parts[1]}, t
		}
	}
	return l
}
