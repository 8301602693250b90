package ghclient_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"dupcanon/ghclient"
	"dupcanon/ghclient/sandbox"
)

func TestNewExplainsAMissingOrBrokenLogin(t *testing.T) {
	for _, tc := range []struct{ host, token, advice string }{
		{"github.localhost", "", "GH_TOKEN"},
		{"ghe.test", "", "GH_ENTERPRISE_TOKEN"},
		{"github.localhost", "Bearer " + token, "holds a space"},
	} {
		_, err := ghclient.New(ghclient.Options{Host: tc.host, Token: tc.token})
		if !errors.Is(err, ghclient.ErrNotAuthenticated) || !strings.Contains(err.Error(), tc.advice) || strings.Contains(err.Error(), token) {
			t.Errorf("%+v: %v", tc, err)
		}
	}
	if _, err := ghclient.New(ghclient.Options{Host: "https://ghe.test/", Token: token}); err == nil {
		t.Error("a URL was taken for a host")
	}
}

func TestEachKindOfHostGetsItsAddressesAndTheToken(t *testing.T) {
	const people = "repos/acme/widget/collaborators"
	for host, want := range map[string][]string{
		"github.com":       {"https://api.github.com/graphql", "https://api.github.com/" + people},
		"acme.ghe.com":     {"https://api.acme.ghe.com/graphql", "https://api.acme.ghe.com/" + people},
		"github.localhost": {"http://api.github.localhost/graphql", "http://api.github.localhost/" + people},
		"GHE.test":         {"https://ghe.test/api/graphql", "https://ghe.test/api/v3/" + people},
		"ghe.test:8443":    {"https://ghe.test:8443/api/graphql", "https://ghe.test:8443/api/v3/" + people},
	} {
		w := newWorld(t, sandbox.Options{})
		var got []string
		client := w.connect(t, host, roundTripper(func(r *http.Request) (*http.Response, error) {
			got = append(got, r.URL.Scheme+"://"+r.URL.Host+r.URL.Path)
			return w.Transport().RoundTrip(r) // answers 401 without a token
		}))
		_, viewerErr := client.Viewer(t.Context())
		_, listErr := client.Collaborators(t.Context(), repo)
		if err := errors.Join(viewerErr, listErr); err != nil {
			t.Errorf("%s: %v", host, err)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s:\n%s", host, diff)
		}
	}
}

// gh's settings and the proxy variables are read once per process, so each way
// of setting them needs a process of its own.
const childVariable = "GHCLIENT_TEST_CHILD"

func runAsChild() int {
	client, err := ghclient.New(ghclient.Options{})
	login := ""
	if err == nil {
		login, err = client.Viewer(context.Background())
	}
	if err != nil {
		fmt.Print(err)
		return 1
	}
	fmt.Print(login)
	return 0
}

func TestGhSettingsAndProxyApply(t *testing.T) {
	server := sandbox.New(sandbox.Options{Repo: repo, Viewer: "someone"})
	hosts := make(chan string, 1)
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		hosts <- r.Host
		server.ServeHTTP(w, r)
	})
	run := func(t *testing.T, wantHost, config, hostsFile string, env ...string) {
		dir := t.TempDir()
		for name, content := range map[string]string{"config.yml": config, "hosts.yml": hostsFile} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		child := exec.CommandContext(t.Context(), os.Args[0])
		child.Env = append(append(os.Environ(), childVariable+"=1", "GH_CONFIG_DIR="+dir, "GH_TOKEN="+token+"\r\n"), env...)
		if out, err := child.CombinedOutput(); err != nil || string(out) != "someone" {
			t.Fatalf("%v: %s", err, out)
		}
		if got := <-hosts; got != wantHost {
			t.Errorf("asked %s, want %s", got, wantHost)
		}
	}

	t.Run("proxy", func(t *testing.T) {
		proxy := httptest.NewServer(handler)
		defer proxy.Close()
		run(t, "api.github.localhost", "", "", "HTTP_PROXY="+proxy.URL, "http_proxy="+proxy.URL, "NO_PROXY=", "no_proxy=")
	})
	t.Run("socket", func(t *testing.T) {
		socket := filepath.Join(os.Getenv("GH_CONFIG_DIR"), "sock") // short enough for any system
		listener, err := net.Listen("unix", socket)
		if err != nil {
			t.Skipf("no Unix sockets here: %v", err)
		}
		behind := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
		behind.Start()
		defer behind.Close()
		config := fmt.Sprintf("http_unix_socket: %q\n", socket)
		run(t, "api.github.localhost", config, "")
		run(t, "gateway.test", config, "ghe.test:\n  oauth_token: "+token+"\n  api_host: gateway.test\n", "GH_HOST=ghe.test")
	})
}
