package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"dupcanon/cli/internal/flagval"
	"dupcanon/db"
	"dupcanon/pipeline"
	"dupcanon/pipeline/ingest"
	"dupcanon/tui"
)

func addTheme(flags *pflag.FlagSet, theme *tui.Theme) {
	*theme = tui.Auto
	flags.Var(flagval.OneOf(theme, tui.Auto, tui.Dark, tui.Light, tui.NoColor), "theme", "the colours that suit your terminal")
}

func (a *app) reviewCommand() *cobra.Command {
	var (
		t           = newTuning()
		opts        tui.Options
		maintainers maintainersFlag
	)
	cmd := &cobra.Command{
		Use:   "review",
		Short: "Open the workbench: decide pairs, sign the plan and apply it",
		Long: "Open the workbench: decide pairs side by side, sign the plan and apply it. The pipeline\n" +
			"runs behind it, and asks before any text goes to a model. In it, ? lists the keys.",
		Example: "  dupcanon review -R OWNER/REPO\n  dupcanon review --type pr --no-sync",
		Args:    cobra.NoArgs,
		PreRunE: func(*cobra.Command, []string) error {
			if !a.hasTerminal() || a.wantsJSON() {
				return errors.New("the workbench needs a terminal and prints no JSON; in a script use `dupcanon run`, " +
					"`dupcanon export queue` and `dupcanon decide`, or see `dupcanon --help`")
			}
			return nil
		},
		RunE: a.withEnv(func(ctx context.Context, env *pipeline.Env, _ []string) error {
			if err := t.choose(ctx, env); err != nil {
				return err
			}
			opts.NoSync = opts.NoSync || !env.Repo.OnGitHub()
			if _, err := env.Stored(ctx); err != nil && (opts.NoSync || !errors.Is(err, db.ErrUnknownRepo)) {
				return err
			}
			if maintainers.logins != nil {
				// The list may be the first that is known of the repository.
				if _, err := env.Store.AddRepo(ctx, env.Repo, env.Now()); err != nil {
					return err
				}
				if err := ingest.RememberMaintainers(ctx, env, maintainers.logins); err != nil {
					return err
				}
			}
			opts.Analyze = t.options()
			return a.workbench(ctx, env, opts)
		}),
	}
	flags := cmd.Flags()
	flags.BoolVar(&opts.NoSync, "no-sync", false, "work on what is stored, without fetching from GitHub")
	maintainers.add(flags)
	t.addAll(flags)
	flags.StringVar(&opts.Key, "key", "", "the SSH key `file` to sign with (default: dupcanon's own)")
	flags.StringVar(&opts.AllowedSigners, "allowed-signers", "", "the `file` of other keys whose signatures count")
	addTheme(flags, &opts.Theme)
	return cmd
}

func (a *app) hasTerminal() bool { return a.inTTY && a.outTTY }

// workbench completes the options with the global flags, and runs it.
func (a *app) workbench(ctx context.Context, env *pipeline.Env, opts tui.Options) error {
	if a.itemType != allTypes {
		opts.Type = a.itemType
	}
	opts.Env, opts.Source, opts.Yes, opts.In, opts.Out = env, a.source, a.yes, a.in, a.out
	// Where no locale is named, as in containers and on Windows, UTF-8 is the likelier.
	locale := cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG"), "utf")
	opts.ASCII = !strings.Contains(strings.ToLower(locale), "utf")
	return tui.Run(ctx, opts)
}
