package cli

import (
	"io"
	"os"
	"regexp"
	"slices"

	"github.com/cli/go-gh/v2/pkg/term"
	"github.com/spf13/pflag"

	"dupcanon/cli/internal/flagval"
	"dupcanon/cli/internal/progress"
	"dupcanon/triage"
)

// app is one invocation: its streams, the flags that every command takes, and
// what has to be closed at the end.
type app struct {
	in          io.Reader
	out, errOut io.Writer
	// Each says whether that stream is a terminal.
	inTTY, outTTY, errTTY bool
	progress              *progress.Line
	// commands finds those in a message. It is nil unless they need rewording.
	commands *regexp.Regexp

	repo     string
	database string
	itemType triage.ItemType
	source   triage.Source
	json     bool
	jq       string
	yes      bool

	cleanups []func()
}

func newApp() *app {
	a := &app{
		in: os.Stdin, out: os.Stdout,
		inTTY: term.IsTerminal(os.Stdin), outTTY: term.IsTerminal(os.Stdout), errTTY: term.IsTerminal(os.Stderr),
		itemType: allTypes, source: triage.SourceRaw,
	}
	a.progress = progress.New(os.Stderr, a.errTTY)
	a.errOut = a.progress
	a.onClose(a.progress.Stop)
	return a
}

func (a *app) addGlobalFlags(flags *pflag.FlagSet) {
	flags.StringVarP(&a.repo, "repo", "R", "", "the repository, as `[HOST/]OWNER/REPO`, or any name for documents (default: this checkout's)")
	flags.StringVar(&a.database, "db", "", "a postgres:// URL or a SQLite file `path` (default: $DUPCANON_DB, else in the data directory)")
	flags.Var(flagval.OneOf(&a.itemType, triage.Issue, triage.PullRequest, triage.Chunk, allTypes), "type", "the type of item; doc is a chunk of the documents")
	flags.Var(flagval.OneOf(&a.source, triage.SourceRaw, triage.SourceIntent), "source", "compare items by their own text, or by their intent cards")
	flags.BoolVar(&a.json, "json", false, "print JSON")
	flags.Var(flagval.JQ(&a.jq), "jq", "print JSON, filtered by a jq `expression`")
	flags.BoolVarP(&a.yes, "yes", "y", false, "answer yes instead of being asked")
}

func (a *app) onClose(cleanup func()) { a.cleanups = append(a.cleanups, cleanup) }

func (a *app) close() {
	for _, cleanup := range slices.Backward(a.cleanups) {
		cleanup()
	}
}
