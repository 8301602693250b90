package cli_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"dupcanon/ghclient"
	"dupcanon/ghclient/sandbox"
	"dupcanon/pipeline/ingest"
	"dupcanon/triage"
)

var widgets = triage.Repo{Host: "github.localhost", Owner: "acme", Name: "widgets"}

// scriptGitHub is a script's sandbox, and the socket to which gh's configuration
// sends every request.
type scriptGitHub struct {
	socket string
	server *sandbox.Server
}

type githubKey struct{}

func setUpGitHub(env *testscript.Env) error {
	// The work directory's path is too long for a socket.
	dir, err := os.MkdirTemp("", "gh")
	if err != nil {
		return err
	}
	env.Defer(func() { _ = os.RemoveAll(dir) })
	github := &scriptGitHub{socket: filepath.Join(dir, "socket")}
	env.Values[githubKey{}] = github
	env.Setenv("GH_CONFIG_DIR", dir)
	env.Setenv("GH_PATH", filepath.Join(dir, "no-gh")) // or the user's own login would be found
	env.Setenv("GH_HOST", widgets.Host)
	env.Setenv("GH_REPO", "acme/widgets")
	return os.WriteFile(filepath.Join(dir, "config.yml"), []byte("http_unix_socket: "+github.socket+"\n"), 0o600)
}

// githubCommand is one of:
//
//	github serve FILE [PERMISSION]   starts the sandbox with these items, and logs in
//	github add FILE                  files more items
//	github writes                    prints what was written through the API, a line each
//	github edit N TITLE BODY
//	github comment N AUTHOR BODY
//	github close N REASON
//	github reopen|lock|delete N
func githubCommand(ts *testscript.TestScript, _ bool, args []string) {
	github := ts.Value(githubKey{}).(*scriptGitHub)
	switch args[0] {
	case "serve":
		github.serve(ts, args[2:])
		fallthrough
	case "add":
		items, err := ingest.ReadItems(args[1], strings.NewReader(ts.ReadFile(args[1])))
		ts.Check(err)
		github.server.Add(items...)
	case "writes":
		out := ts.Stdout()
		for _, w := range github.server.Writes() {
			line := fmt.Sprintf("%s #%d %s", w.Kind, w.Number, strings.ReplaceAll(w.Body, "\n", " "))
			if w.DuplicateOf != 0 {
				line += fmt.Sprintf("into #%d", w.DuplicateOf)
			}
			fmt.Fprintln(out, strings.TrimSpace(line))
		}
	default:
		number, err := strconv.Atoi(args[1])
		ts.Check(err)
		github.act(ts, args[0], number, args[2:])
	}
}

func (g *scriptGitHub) serve(ts *testscript.TestScript, args []string) {
	opts := sandbox.Options{Repo: widgets}
	if len(args) > 0 {
		opts.Permission = ghclient.Permission(strings.ToUpper(args[0]))
	}
	g.server = sandbox.New(opts)
	g.server.SetCollaborators(sandbox.Collaborator{Login: "keeper", Permission: ghclient.PermissionWrite})
	listener, err := new(net.ListenConfig).Listen(testOf(ts).Context(), "unix", g.socket)
	ts.Check(err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: g.server}}
	server.Start()
	ts.Defer(server.Close)
	ts.Setenv("GH_TOKEN", "sandbox-token")
}

func (g *scriptGitHub) act(ts *testscript.TestScript, verb string, number int, args []string) {
	switch verb {
	case "edit":
		g.server.Edit(number, args[0], args[1])
	case "comment":
		g.server.Comment(number, args[0], args[1])
	case "close":
		g.server.Close(number, triage.StateReason(args[0]))
	case "reopen":
		g.server.Reopen(number)
	case "lock":
		g.server.Lock(number)
	case "delete":
		g.server.Delete(number)
	default:
		ts.Fatalf("unknown command: github %s", verb)
	}
}
