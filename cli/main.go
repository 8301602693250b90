// Package cli is the command line: it reads flags and settings, builds the
// adapters, calls the use cases and prints what they return.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"dupcanon/cli/internal/quietterm"
	"dupcanon/ghclient"
	"dupcanon/triage/text"
)

// The exit codes are gh's.
const (
	exitDone             = 0
	exitFailed           = 1
	exitCancelled        = 2
	exitNotAuthenticated = 4
)

// errDeclined is a question that the user answered with no.
var errDeclined = errors.New("cancelled")

// Main runs the command in os.Args and returns the exit code.
func Main() int {
	quietterm.Restore()
	// Libraries that log to the default logger would scribble over the workbench.
	log.SetOutput(io.Discard)
	// Most of a large heap is index, which holds no pointers and is cheap to collect
	// around. Go's own 100 would double the memory for nothing.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks the work to stop, and a later one ends the process.
	// Two at once count as one, since timeout(1) signals both a child and its group.
	context.AfterFunc(ctx, func() { time.AfterFunc(500*time.Millisecond, stop) })

	a := newApp()
	err := a.rootCommand().ExecuteContext(ctx)
	a.close()
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, errDeclined):
		fmt.Fprintln(a.errOut, "Cancelled.")
		return exitCancelled
	case ctx.Err() != nil:
		fmt.Fprintln(a.errOut, "Cancelled. What was finished is saved; run the command again to go on.")
		return exitCancelled
	}
	fmt.Fprintln(a.errOut, "dupcanon:", text.Inert(a.asTyped(err.Error())))
	if errors.Is(err, ghclient.ErrNotAuthenticated) {
		return exitNotAuthenticated
	}
	return exitFailed
}

func (a *app) rootCommand() *cobra.Command {
	root := a.reviewCommand()
	root.Use = "dupcanon"
	root.Short = "Find duplicate issues and pull requests, and close them under a signed plan"
	root.Long = root.Short + ".\n\nWithout a command, dupcanon opens the workbench, and takes the flags of `dupcanon review`."
	root.Example = "  dupcanon demo            # try it on a fictional repository\n" +
		"  dupcanon -R OWNER/REPO   # sync, analyse and review your own"
	root.Args = nil // so that cobra suggests the command that was meant
	root.Version = version()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	a.addGlobalFlags(root.PersistentFlags())
	root.PersistentPreRunE = a.checkType

	cobra.EnableCommandSorting = false
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Start", []*cobra.Command{a.demoCommand(), a.reviewCommand(), a.initCommand(), a.runCommand(), a.statusCommand()}},
		{"Load items", []*cobra.Command{a.syncCommand(), a.refreshCommand(), a.importCommand()}},
		{"Find duplicates", []*cobra.Command{a.analyzeIntentCommand(), a.embedCommand(), a.candidatesCommand(), a.judgeCommand(), a.canonicalizeCommand(), a.detectCommand()}},
		{"Decide and close", []*cobra.Command{a.decideCommand(), a.planCloseCommand(), a.approveCommand(), a.applyCloseCommand(), a.undoCloseCommand()}},
		{"Keep one source of truth", []*cobra.Command{a.searchCommand(), a.docsCommand(), a.conflictsCommand()}},
		{"Measure and export", []*cobra.Command{a.labelCommand(), a.evaluateCommand(), a.backtestCommand(), a.auditCommand(), a.compareCommand(), a.exportCommand()}},
		{"Work as a team", []*cobra.Command{a.dbCommand(), a.workerCommand(), a.teamCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	shortenHelp(root)
	a.addCompletions(root)
	a.nameProgram(root)
	return root
}

// needs checks the number of arguments. A negative most sets no limit.
func needs(least, most int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || (most >= 0 && len(args) > most) {
			return fmt.Errorf("%s takes %s; see `%s --help`", cmd.Name(), what, cmd.CommandPath())
		}
		return nil
	}
}

// needsSubcommand is the RunE of a command that only holds others.
func needsSubcommand(cmd *cobra.Command, args []string) error {
	var names []string
	for _, sub := range cmd.Commands() {
		names = append(names, sub.Name())
	}
	takes := strings.Join(names, ", ")
	if len(names) > 1 {
		takes = "one of " + takes
	}
	if len(args) > 0 {
		takes += fmt.Sprintf(", not %q", args[0])
	}
	return fmt.Errorf("%s takes %s; see `%s --help`", cmd.Name(), takes, cmd.CommandPath())
}

// shortenHelp leaves the workbench's many flags out of the first help page, where
// they would bury those that every command takes. Shells still complete them.
func shortenHelp(root *cobra.Command) {
	own, help := root.LocalNonPersistentFlags(), root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		own.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
		help(cmd, args)
	})
}
