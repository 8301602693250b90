package cli_test

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"dupcanon/db"
	"dupcanon/db/dbtest"
	"dupcanon/ghclient/sandbox"
	"dupcanon/triage"
)

// servedAt serves a sandbox, and returns a gh configuration that leads to it.
func servedAt(t *testing.T, hub *sandbox.Server) (ghConfigDir string) {
	// The test's own directory has too long a path for a socket.
	dir, err := os.MkdirTemp("", "gh")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	socket := filepath.Join(dir, "socket")
	listener, err := new(net.ListenConfig).Listen(t.Context(), "unix", socket)
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "config.yml"), []byte("http_unix_socket: "+socket+"\n"), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: hub}}
	server.Start()
	t.Cleanup(server.Close)
	return dir
}

// triager runs the binary with a home of its own, against a sandbox.
type triager struct {
	t   *testing.T
	dir string
	env []string
}

func newTriager(t *testing.T, database string, hub *sandbox.Server) triager {
	home := t.TempDir()
	return triager{t, home, []string{
		"DUPCANON_HOME=" + home, "DUPCANON_DB=" + database, "GOCOVERDIR=" + os.Getenv("GOCOVERDIR"),
		"GH_CONFIG_DIR=" + servedAt(t, hub), "GH_HOST=" + widgets.Host, "GH_REPO=acme/widgets", "GH_TOKEN=sandbox-token",
	}}
}

func (u triager) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.t.Context(), "dupcanon", args...)
	cmd.Dir, cmd.Env = u.dir, u.env
	return cmd
}

// run returns the output of a command that must succeed.
func (u triager) run(args ...string) string {
	u.t.Helper()
	var messages strings.Builder
	cmd := u.command(args...)
	cmd.Stderr = &messages
	out, err := cmd.Output()
	if err != nil {
		u.t.Fatalf("%s: %v\n%s", args[0], err, &messages)
	}
	return strings.TrimSpace(string(out))
}

// awaitLock returns once the apply lock is free. Postgres needs a moment to see
// that its holder has died.
func awaitLock(t *testing.T, database string) {
	repo, err := dbtest.Open(t, database).Repo(t.Context(), widgets)
	for ; err == nil || errors.Is(err, db.ErrLocked); time.Sleep(10 * time.Millisecond) {
		var lock *db.Lock
		if lock, err = repo.LockApply(t.Context()); err == nil {
			lock.Release()
			return
		}
	}
	t.Fatal(err)
}

// The binary is killed each time that a write has taken effect, before it hears so.
func TestAKilledApplyResumes(t *testing.T) {
	dbtest.EachLocation(t, func(t *testing.T, database string) {
		t.Parallel()
		hub := sandbox.New(sandbox.Options{Repo: widgets})
		hub.SetCollaborators(sandbox.Collaborator{Login: "keeper", Permission: "WRITE"})
		for n := 1; n <= 3; n++ {
			hub.Add(triage.Item{Number: n, Title: fmt.Sprint("Report ", n), Author: "reporter"})
		}
		user := newTriager(t, database, hub)
		command, run := user.command, user.run
		run("sync")
		run("decide", "2", "--of", "1", "--accept")
		run("decide", "3", "--of", "1", "--accept")
		id := run("plan-close", "--jq", ".close_run_id")
		run("approve", "--close-run", id, "--yes")
		apply := []string{"apply-close", "--close-run", id, "--yes"}

		want := []string{"comment 2", "close 2", "comment 3", "close 3"}
		for _, write := range want {
			written, exited := make(chan struct{}), make(chan error, 1)
			dead := make(chan struct{})
			hub.Intercept(func(op sandbox.Operation) (r sandbox.Reaction) {
				if op.Write {
					r.Then = func() { close(written); <-dead }
				}
				return r
			})
			victim := command(apply...)
			if err := victim.Start(); err != nil {
				t.Fatal(err)
			}
			go func() { exited <- victim.Wait() }()
			select {
			case err := <-exited:
				t.Fatalf("it ended before %s: %v", write, err)
			case <-written:
			}
			if out, _ := command(apply...).CombinedOutput(); !strings.Contains(string(out), "another apply is running") {
				t.Errorf("a second apply says: %s", out)
			}
			if err := victim.Process.Kill(); err != nil {
				t.Error(err)
			}
			<-exited
			close(dead)
			awaitLock(t, database)
		}

		if out := run(apply...); out != "closed #3 into #1" {
			t.Errorf("the last apply says %q", out)
		}
		var got []string
		for _, w := range hub.Writes() {
			got = append(got, fmt.Sprint(w.Kind, " ", w.Number))
		}
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("the writes are %q", got)
		}
	})
}

func TestTwoInterruptsAtOnceCancelGently(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs signals")
	}
	hub := sandbox.New(sandbox.Options{Repo: widgets})
	hub.Intercept(func(sandbox.Operation) sandbox.Reaction { return sandbox.Reaction{Fault: sandbox.SecondaryLimit429} })
	sync := newTriager(t, dbtest.SQLite(t), hub).command("sync")
	messages, err := sync.StderrPipe()
	if err = cmp.Or(err, sync.Start()); err != nil {
		t.Fatal(err)
	}
	if line, _ := bufio.NewReader(messages).ReadString('\n'); !strings.Contains(line, "waiting") {
		t.Errorf("it says %q", line)
	}
	first := time.Now()
	for range 5 {
		_ = sync.Process.Signal(os.Interrupt)
		time.Sleep(100 * time.Microsecond) // or the system would deliver them as one
	}
	spread := time.Since(first)
	_ = sync.Wait()
	if spread > 100*time.Millisecond {
		t.Skip("the machine was too busy to send the signals at once")
	}
	if sync.ProcessState.ExitCode() != 2 {
		t.Errorf("it ends with %s", sync.ProcessState)
	}
}
