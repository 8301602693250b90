package cli

import (
	"context"

	"github.com/spf13/cobra"

	"dupcanon/cli/internal/flagval"
	"dupcanon/pipeline"
	"dupcanon/pipeline/ingest"
	"dupcanon/triage"
)

func (a *app) syncCommand() *cobra.Command {
	opts := ingest.SyncOptions{State: triage.AnyState}
	var maintainers maintainersFlag
	cmd := &cobra.Command{
		Use:   "sync",
		Short: "Fetch new and changed issues and pull requests from GitHub",
		Long: "Fetch new and changed issues and pull requests from GitHub, open ones first.\n" +
			"Each page is saved as it arrives, so an interrupted sync goes on where it stopped.",
		Example: "  dupcanon sync -R OWNER/REPO\n  dupcanon sync --type issue --state open --since 30d",
		Args:    cobra.NoArgs,
		RunE: a.withEnv(func(ctx context.Context, env *pipeline.Env, _ []string) error {
			opts.Types = a.types()
			reports, err := ingest.Sync(ctx, env, opts)
			if err == nil {
				err = a.settleMaintainers(ctx, env, maintainers, askGitHub)
			}
			return a.finish(env, reports, err)
		}),
	}
	cmd.Flags().Var(flagval.State(&opts.State), "state", "fetch only items in this state")
	cmd.Flags().Var(flagval.Since(&opts.Since), "since", "fetch only items updated since then: 30d or YYYY-MM-DD")
	maintainers.add(cmd.Flags())
	return cmd
}

func (a *app) refreshCommand() *cobra.Command {
	var opts ingest.RefreshOptions
	cmd := &cobra.Command{
		Use:     "refresh",
		Short:   "Reread the stored items, to notice deleted and transferred ones",
		Example: "  dupcanon refresh --known-only",
		Args:    cobra.NoArgs,
		RunE: a.withEnv(func(ctx context.Context, env *pipeline.Env, _ []string) error {
			opts.Types = a.types()
			reports, err := ingest.Refresh(ctx, env, opts)
			return a.finish(env, reports, err)
		}),
	}
	cmd.Flags().BoolVar(&opts.KnownOnly, "known-only", false, "do not look for new items")
	return cmd
}

func (a *app) importCommand() *cobra.Command {
	var maintainers maintainersFlag
	cmd := &cobra.Command{
		Use:   "import FILE...",
		Short: "Load items from JSON or JSON Lines files",
		Long: "Load items from JSON or JSON Lines files, gzipped or not, as GitHub's REST API or\n" +
			"`gh issue list --json` and `gh pr list --json` print them. The file - is standard input.\n" +
			"If any record is broken, nothing is loaded.",
		Example: "  gh api --paginate 'repos/OWNER/REPO/issues?state=all' | dupcanon import -R OWNER/REPO -",
		Args:    needs(1, -1, "the files to import"),
		RunE: a.withEnv(func(ctx context.Context, env *pipeline.Env, files []string) error {
			reports, err := ingest.Import(ctx, env, ingest.ImportOptions{Files: files, Stdin: a.in, Types: a.types()})
			if err == nil && reports[0].Scope.Type == "" {
				a.tell("Nothing to import: the input lists no items.")
			}
			if err == nil && maintainers.logins != nil {
				err = a.settleMaintainers(ctx, env, maintainers, stayOffline)
			}
			return a.finish(env, reports, err)
		}),
	}
	maintainers.add(cmd.Flags())
	return cmd
}
