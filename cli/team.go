package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"dupcanon/cli/internal/flagval"
	"dupcanon/db"
	"dupcanon/pipeline"
)

func (a *app) teamCommand() *cobra.Command {
	const on, off = "on", "off"
	var twoPeople string
	cmd := &cobra.Command{
		Use:   "team",
		Short: "Show or set whether signing and applying take two people",
		Long: "Show or set whether signing and applying take two people. The rule is kept in the database,\n" +
			"for the repository. Under it, apply-close refuses a run whose key the allowed signers give\n" +
			"to the GitHub login that applies it.",
		Example: "  dupcanon team --two-people on",
		Args:    cobra.NoArgs,
		RunE: a.withEnv(func(ctx context.Context, env *pipeline.Env, _ []string) error {
			repo, err := env.Stored(ctx)
			if err != nil {
				return err
			}
			if twoPeople != "" {
				if err := repo.SetTeamRules(ctx, db.TeamRules{TwoPeople: twoPeople == on, By: env.User, At: env.Now()}); err != nil {
					return err
				}
				env.Log.Info("team rules set", "repo", env.Repo.String(), "two_people", twoPeople)
			}
			rules, err := repo.TeamRules(ctx)
			if err != nil {
				return err
			}
			return a.printTeamRules(rules)
		}),
	}
	cmd.Flags().Var(flagval.OneOf(&twoPeople, on, off), "two-people", "whether whoever signed a close run is kept from applying it")
	return cmd
}

func (a *app) printTeamRules(rules db.TeamRules) error {
	if a.wantsJSON() {
		return a.printJSON(struct {
			TwoPeople bool       `json:"two_people"`
			SetBy     *string    `json:"set_by"`
			SetAt     *time.Time `json:"set_at"`
		}{rules.TwoPeople, orNull(rules.By), orNull(rules.At)})
	}
	line := "One person may sign and apply."
	if rules.TwoPeople {
		line = "One person signs, and another applies."
	}
	if rules.By != "" {
		line += " Set by " + rules.By + " on " + rules.At.Format(time.DateOnly) + "."
	}
	a.say("%s", line)
	return nil
}
