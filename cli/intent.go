package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"dupcanon/cli/internal/flagval"
	"dupcanon/db"
	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/triage"
	"dupcanon/triage/intent"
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

type cardLine struct {
	Type       triage.ItemType `json:"type"`
	Number     int             `json:"number"`
	Status     intent.Status   `json:"status"`
	Card       *intent.Card    `json:"card"`
	Text       *string         `json:"text_for_embedding"`
	Extractor  string          `json:"extractor"`
	MadeAt     time.Time       `json:"made_at"`
	ErrorClass *string         `json:"error_class"`
	Error      *string         `json:"error"`
}

func (a *app) exportCards(ctx context.Context, _ *pipeline.Env, repo *db.Repo, scope triage.Scope) error {
	records, err := repo.Cards.Get(ctx, scope.Type)
	if err != nil {
		return err
	}
	return printLines(a, records, func(r intent.Record) cardLine {
		return cardLine{scope.Type, r.Number, r.Status, r.Card, orNull(r.Text), r.Extractor.String(), r.MadeAt, orNull(r.ErrorClass), orNull(r.Error)}
	})
}
