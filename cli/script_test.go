package cli_test

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"dupcanon/cli"
	"dupcanon/db/dbtest"
)

func TestMain(m *testing.M) {
	main := func() { os.Exit(cli.Main()) }
	testscript.Main(m, map[string]func(){"dupcanon": main, "gh-dupcanon": main})
}

// TestScripts runs each scenario through the binary, on both stores. A scenario
// starts with an empty home and database, GH_REPO set to acme/widgets, and
// testdata/widgets.jsonl at $ITEMS. Beside testscript's own commands it has:
//
//	exits CODE PROGRAM ARG...   like exec, and checks the exit code
//	capture NAME                sets $NAME to the last standard output, trimmed
//	replace FILE OLD NEW        replaces text that the file must hold
//	shellblocks PAGE FILE       writes the sh blocks of a page under $DOCS to a file
//	eventually REGEXP PROGRAM ARG...
//	                            runs the program until its output or its messages match
//	github ...                  serves and changes a sandbox; see githubCommand
//	model [FAULT]               serves models at $MODEL_URL; see modelCommand
//
// and the condition [postgres].
func TestScripts(t *testing.T) {
	here, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for name, database := range map[string]func(testing.TB) string{"sqlite": dbtest.SQLite, "postgres": dbtest.Postgres} {
		t.Run(name, func(t *testing.T) {
			if name == "postgres" && testing.Short() {
				t.Skip("the short run has the scripts on SQLite only")
			}
			testscript.Run(t, testscript.Params{
				Dir:                 "testdata/script",
				RequireExplicitExec: true,
				Cmds: map[string]func(*testscript.TestScript, bool, []string){
					"exits": exitsCommand, "capture": captureCommand, "eventually": eventuallyCommand,
					"replace": replaceCommand, "shellblocks": shellBlocksCommand, "github": githubCommand, "model": modelCommand,
				},
				Condition: func(cond string) (bool, error) {
					if cond != "postgres" {
						return false, errors.New("unknown condition")
					}
					return name == cond, nil
				},
				Setup: func(env *testscript.Env) error {
					tb := env.T().(testing.TB)
					env.Values[testKey{}] = tb
					env.Setenv("DUPCANON_DB", database(tb))
					env.Setenv("DUPCANON_HOME", filepath.Join(env.WorkDir, "home"))
					env.Setenv("DUPCANON_USER", "triager")
					env.Setenv("ITEMS", filepath.Join(here, "testdata", "widgets.jsonl"))
					env.Setenv("DOCS", filepath.Join(here, "..", "docs"))
					return errors.Join(dateFiles(env.WorkDir), setUpGitHub(env))
				},
			})
		})
	}
}

// dateFiles gives a script's files one day, since that decides between documents
// and they might have been written across midnight.
func dateFiles(dir string) error {
	return filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		return cmp.Or(err, os.Chtimes(path, time.Time{}, time.Date(2020, 1, 1, 12, 0, 0, 0, time.UTC)))
	})
}

// testKey is where a script keeps its testing.TB.
type testKey struct{}

func exitsCommand(ts *testscript.TestScript, _ bool, args []string) {
	if len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARG...")
	}
	code := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d, want %s", code, args[0])
	}
}

func captureCommand(ts *testscript.TestScript, _ bool, args []string) {
	value := strings.TrimSpace(ts.ReadFile("stdout"))
	if len(args) != 1 || value == "" {
		ts.Fatalf("usage: capture NAME, after a command that printed something")
	}
	ts.Setenv(args[0], value)
}

func replaceCommand(ts *testscript.TestScript, _ bool, args []string) {
	if len(args) != 3 || !strings.Contains(ts.ReadFile(args[0]), args[1]) {
		ts.Fatalf("usage: replace FILE OLD NEW, where the file holds OLD")
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(ts.ReadFile(args[0]), args[1], args[2])), 0o600))
}

func eventuallyCommand(ts *testscript.TestScript, _ bool, args []string) {
	want := regexp.MustCompile("(?m)" + args[0])
	// It has no deadline of its own, which a slow machine could miss: go test has one.
	for {
		_ = ts.Exec(args[1], args[2:]...)
		if want.MatchString(ts.ReadFile("stdout") + ts.ReadFile("stderr")) {
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func shellBlocksCommand(ts *testscript.TestScript, _ bool, args []string) {
	var script strings.Builder
	for _, block := range regexp.MustCompile("(?ms)^```sh\n(.*?)^```").FindAllStringSubmatch(ts.ReadFile(args[0]), -1) {
		script.WriteString(block[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(script.String()), 0o600))
}
