package cli

import (
	"context"

	"github.com/spf13/cobra"

	"dupcanon/cli/internal/flagval"
	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/triage"
)

func (a *app) analyzeIntentCommand() *cobra.Command {
	t := newTuning()
	onlyChanged := true
	cmd := &cobra.Command{
		Use:   "analyze-intent",
		Short: "Make an intent card for each new, edited or pushed-to item",
		Long: "Make an intent card for each new, edited or pushed-to item: what it is about, apart from its\n" +
			"wording. With --source intent, the other commands compare cards instead of texts. The local\n" +
			"provider copies what the text states and infers nothing.",
		Example: "  dupcanon analyze-intent --max-calls 200\n  dupcanon analyze-intent --provider local\n  dupcanon run --source intent",
		Args:    cobra.NoArgs,
		RunE: a.withEnv(func(ctx context.Context, env *pipeline.Env, _ []string) (err error) {
			if env.Generator, err = t.generator(ctx); err != nil {
				return err
			}
			a.source, t.opts.RemakeCards = triage.SourceIntent, !onlyChanged
			reports, err := a.eachAnalysis(ctx, env, t, func(an *analyze.Analysis) ([]pipeline.Report, error) { return one(an.Cards(ctx)) })
			return a.finish(env, reports, err)
		}),
	}
	flags := cmd.Flags()
	t.judge.addFlags(flags, "", "makes the cards")
	flags.Var(flagval.State(&t.opts.CardState), "state", "the state of the items (default: open for a model, all for local)")
	flags.BoolVar(&onlyChanged, "only-changed", true, "keep the cards that are fresh; =false makes them all again")
	flags.Var(flagval.Count(&t.opts.JudgeWorkers, analyze.DefaultJudgeWorkers, 1, maxWorkers), "workers", "calls to the model at once")
	t.addNoDiffs(flags)
	t.addMaxCalls(flags)
	return cmd
}
