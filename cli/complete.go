package cli

import (
	"context"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"dupcanon/cli/internal/settings"
	"dupcanon/db"
)

// completePatience is how long a key press may wait for the database.
const completePatience = 2 * time.Second

// addCompletions has shells offer the values that a flag takes, and files only
// where a file may go.
func (a *app) addCompletions(root *cobra.Command) {
	eachCommand(root, func(cmd *cobra.Command) {
		if !strings.Contains(cmd.Use, "FILE") && !strings.Contains(cmd.Use, "PATH") && cmd.ValidArgs == nil && cmd.ValidArgsFunction == nil {
			cmd.ValidArgsFunction = cobra.NoFileCompletions
		}
		for _, flags := range []*pflag.FlagSet{cmd.Flags(), cmd.PersistentFlags()} {
			flags.VisitAll(func(flag *pflag.Flag) {
				// This fails only for a flag that has its completions already.
				_ = cmd.RegisterFlagCompletionFunc(flag.Name, a.completer(flag))
			})
		}
	})
}

func (a *app) completer(flag *pflag.Flag) cobra.CompletionFunc {
	switch kind := flag.Value.Type(); {
	case flag.Name == "repo":
		return a.completeRepos
	case strings.Contains(kind, "|"):
		return cobra.FixedCompletions(strings.Split(kind, "|"), cobra.ShellCompDirectiveNoFileComp)
	case kind == "file", strings.HasPrefix(kind, "string"):
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	default:
		return cobra.NoFileCompletions
	}
}

// completeRepos offers the stored repositories, and nothing if it cannot tell.
func (a *app) completeRepos(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	const noFiles = cobra.ShellCompDirectiveNoFileComp
	ctx, cancel := context.WithTimeout(cmd.Context(), completePatience)
	defer cancel()
	if settings.Load(ctx, io.Discard) != nil {
		return nil, noFiles
	}
	location := a.databaseLocation()
	if _, err := os.Stat(location); err != nil && !strings.Contains(location, "://") {
		return nil, noFiles // opening it would make the file
	}
	store, err := db.Open(ctx, location)
	if err != nil {
		return nil, noFiles
	}
	defer func() { _ = store.Close() }()
	repos, _ := store.Repos(ctx)
	for _, repo := range repos {
		names = append(names, repo.String())
	}
	return names, noFiles
}
