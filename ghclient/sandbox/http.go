package sandbox

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/cli/go-gh/v2/pkg/auth"

	"dupcanon/ghclient"
)

const maxRequestBytes = 1 << 20

// answer is a response that is yet to be sent.
type answer struct {
	status int
	header map[string]string
	body   any // nil gives a proxy's HTML page
}

func restError(status int, message string) *answer {
	return &answer{status: status, body: map[string]string{"message": message}}
}

// call is a request that was understood.
type call struct {
	op    Operation
	field string              // the top GraphQL field
	run   func(Fault) *answer // called with the lock held
}

// ServeHTTP answers GitHub's GraphQL API and the little of its REST API that
// the client uses, under the paths of github.com and of Enterprise Server alike.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c, refusal := s.route(w, r)
	if refusal != nil {
		s.send(w, refusal, "")
		return
	}
	s.mu.Lock()
	s.landLateWrites()
	hook, tooFast := s.hook, c.op.Write && s.writesTooFast()
	s.mu.Unlock()
	var reaction Reaction
	if hook != nil {
		reaction = hook(c.op)
	}
	if tooFast {
		reaction = Reaction{Fault: SecondaryLimit403}
	}

	reply := reaction.Fault.replacement(c.field)
	s.mu.Lock()
	switch {
	case reply == nil, reaction.AfterEffect:
		reply = cmp.Or(reply, c.run(reaction.Fault))
	case reaction.EffectAfter > 0:
		s.late = append(s.late, lateWrite{s.now().Add(reaction.EffectAfter), c.run})
	}
	s.mu.Unlock()
	if reaction.Then != nil {
		reaction.Then()
	}
	s.send(w, reply, reaction.Fault)
}

func (s *Server) route(w http.ResponseWriter, r *http.Request) (call, *answer) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	if err != nil {
		return call{}, restError(http.StatusBadRequest, "Problems reading the request")
	}
	if r.Header.Get("Authorization") == "" {
		return call{}, restError(http.StatusUnauthorized, "Requires authentication")
	}
	if r.Method == http.MethodPost && (r.URL.Path == "/graphql" || r.URL.Path == "/api/graphql") {
		return s.routeGraphQL(body)
	}
	path, isRepo := strings.CutPrefix(strings.TrimPrefix(r.URL.Path, "/api/v3"), "/repos/")
	owner, path, _ := strings.Cut(path, "/")
	name, resource, _ := strings.Cut(path, "/")
	if c, ok := s.routeDiff(r, owner, name, resource); ok {
		return c, nil
	}
	opName := map[string]string{"": "RepositoryName", "collaborators": "Collaborators"}[resource]
	if r.Method != http.MethodGet || !isRepo || opName == "" {
		return call{}, restError(http.StatusNotFound, "Not Found")
	}
	return call{op: Operation{Name: opName}, run: func(Fault) *answer {
		switch current, former := s.isNamed(owner, name); {
		case current && resource == "":
			return &answer{status: http.StatusOK, body: map[string]any{"id": s.opts.ID, "full_name": s.nameWithOwner()}}
		case current:
			return s.collaboratorPage(r)
		case former:
			return s.moved(r, resource)
		default:
			return restError(http.StatusNotFound, "Not Found")
		}
	}}, nil
}

// moved redirects a request for a resource under a former name.
func (s *Server) moved(r *http.Request, resource string) *answer {
	moved := restError(http.StatusMovedPermanently, "Moved Permanently")
	moved.header = map[string]string{"Location": s.restURL(r, resource, r.URL.Query())}
	return moved
}

// restURL is the address of one of the repository's resources, as the client
// that sent r would write it.
func (s *Server) restURL(r *http.Request, resource string, query url.Values) string {
	u := url.URL{Scheme: "https", Host: r.Host, RawQuery: query.Encode()}
	if auth.NormalizeHostname(r.Host) == "github.localhost" {
		u.Scheme = "http"
	}
	prefix, _, _ := strings.Cut(r.URL.Path, "/repos/")
	u.Path = strings.TrimSuffix(prefix+"/repos/"+s.nameWithOwner()+"/"+resource, "/")
	return u.String()
}

func (s *Server) collaboratorPage(r *http.Request) *answer {
	if !canPush(s.opts.Permission) {
		return restError(http.StatusForbidden, "Must have push access to view repository collaborators.")
	}
	query := r.URL.Query()
	param := func(name string, fallback, most int) int {
		if n, err := strconv.Atoi(query.Get(name)); err == nil && n > 0 {
			return min(n, most)
		}
		return fallback
	}
	size, page := param("per_page", 30, 100), param("page", 1, len(s.collaborators)+1)

	people := []map[string]any{}
	for _, p := range s.collaborators[min((page-1)*size, len(s.collaborators)):min(page*size, len(s.collaborators))] {
		person := map[string]any{"login": p.Login, "type": "User"}
		if role := p.Permission; role != "" {
			person["role_name"] = cmp.Or(p.CustomRole, strings.ToLower(string(role)))
			person["permissions"] = map[string]bool{
				"pull": true, "triage": role != ghclient.PermissionRead, "push": canPush(role),
				"maintain": role == ghclient.PermissionMaintain || role == ghclient.PermissionAdmin,
				"admin":    role == ghclient.PermissionAdmin,
			}
		}
		people = append(people, person)
	}

	var links []string
	link := func(rel string, page int) {
		query.Set("page", strconv.Itoa(page))
		links = append(links, fmt.Sprintf("<%s>; rel=%q", s.restURL(r, "collaborators", query), rel))
	}
	if page > 1 {
		link("prev", page-1)
	}
	if page*size < len(s.collaborators) {
		link("next", page+1)
	}
	return &answer{status: http.StatusOK, body: people, header: map[string]string{"Link": strings.Join(links, ", ")}}
}

func (s *Server) send(w http.ResponseWriter, a *answer, fault Fault) {
	if fault == DroppedConnection {
		panic(http.ErrAbortHandler) // net/http's way to hang up
	}
	h := w.Header()
	now := s.now()
	h.Set("Date", now.Format(http.TimeFormat))
	fault.setLimitHeaders(h, now)
	for name, value := range a.header {
		h.Set(name, value)
	}

	var body bytes.Buffer
	if a.body == nil {
		h.Set("Content-Type", "text/html")
		fmt.Fprintf(&body, "<html><body><h1>%s</h1></body></html>", http.StatusText(a.status))
	} else {
		h.Set("Content-Type", "application/json; charset=utf-8")
		encoder := json.NewEncoder(&body)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(a.body); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
	}
	h.Set("Content-Length", strconv.Itoa(body.Len()))
	if fault == CutOffAnswer {
		body.Truncate(body.Len() / 2)
	}
	w.WriteHeader(a.status)
	_, _ = body.WriteTo(w) // a client that has left needs no answer
}
