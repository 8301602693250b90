package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/triage"
	"dupcanon/triage/plan"
	"dupcanon/triage/text"
)

// eachAnalysis runs stages on every scope asked for, until one fails.
func (a *app) eachAnalysis(ctx context.Context, env *pipeline.Env, t *tuning, run func(*analyze.Analysis) ([]pipeline.Report, error)) ([]pipeline.Report, error) {
	scopes, err := a.filledScopes(ctx, env)
	if err != nil {
		return nil, err
	}
	var reports []pipeline.Report
	for _, scope := range scopes {
		analysis, err := analyze.New(ctx, env, scope, t.options())
		if err != nil {
			return reports, err
		}
		more, err := run(analysis)
		if reports = append(reports, more...); err != nil {
			return reports, err
		}
	}
	a.advise(reports)
	return reports, nil
}

func one(report pipeline.Report, err error) ([]pipeline.Report, error) {
	return []pipeline.Report{report}, err
}

// advise says what to do about work that the stages left out.
func (a *app) advise(reports []pipeline.Report) {
	said := make(map[string]bool)
	for _, r := range reports {
		if advice := analyze.Advice(r); advice != "" && !said[advice] {
			said[advice] = true
			a.tell("%s", advice)
		}
	}
}

func (a *app) embedCommand() *cobra.Command {
	t := newTuning()
	cmd := &cobra.Command{
		Use:     "embed",
		Short:   "Give new and edited items a vector",
		Example: "  dupcanon embed\n  dupcanon embed --provider openai --base-url http://localhost:11434/v1 --model all-minilm",
		Args:    cobra.NoArgs,
		RunE: a.withEnv(func(ctx context.Context, env *pipeline.Env, _ []string) (err error) {
			if err = t.chooseEmbedders(ctx, env); err != nil {
				return err
			}
			reports, err := a.eachAnalysis(ctx, env, t, func(an *analyze.Analysis) ([]pipeline.Report, error) {
				if env.Embedder == nil {
					return nil, nil
				}
				return one(an.Embed(ctx))
			})
			if err == nil && env.Embedder == nil {
				a.tell("Nothing to do: the local provider embeds nothing, and retrieval is lexical. For vectors, set GEMINI_API_KEY or pass --provider openai.")
			}
			return a.finish(env, reports, err)
		}),
	}
	t.addEmbedding(cmd.Flags(), "")
	t.addMaxCalls(cmd.Flags())
	cmd.Flags().Bool("only-changed", true, "embed only what is new or edited, as is always done")
	return cmd
}

func (a *app) candidatesCommand() *cobra.Command {
	t := newTuning()
	cmd := &cobra.Command{
		Use:     "candidates",
		Short:   "Find each item's likeliest duplicates",
		Example: "  dupcanon candidates --type issue --k 12",
		Args:    cobra.NoArgs,
		RunE: a.withEnv(func(ctx context.Context, env *pipeline.Env, _ []string) error {
			reports, err := a.eachAnalysis(ctx, env, t, func(an *analyze.Analysis) ([]pipeline.Report, error) { return one(an.Candidates(ctx)) })
			return a.finish(env, reports, err)
		}),
	}
	t.addRetrieval(cmd.Flags())
	t.addSourceState(cmd.Flags())
	return cmd
}

func (a *app) judgeCommand() *cobra.Command {
	t := newTuning()
	cmd := &cobra.Command{
		Use:   "judge",
		Short: "Have the candidates judged, and check the clusters",
		Long: "Have the candidates judged, and check the clusters. The local judge goes first; a model,\n" +
			"if there is one, then takes the likeliest sets first. Verdicts are kept and reused.",
		Example: "  dupcanon judge --max-calls 200\n  dupcanon judge --provider local",
		Args:    cobra.NoArgs,
		RunE: a.withEnv(func(ctx context.Context, env *pipeline.Env, _ []string) (err error) {
			if env.Generator, err = t.generator(ctx); err != nil {
				return err
			}
			reports, err := a.eachAnalysis(ctx, env, t, func(an *analyze.Analysis) ([]pipeline.Report, error) {
				reports, err := an.Judge(ctx)
				if err != nil || analyze.Advice(reports[0]) != "" {
					return reports, err
				}
				left, err := an.Freshness(ctx)
				if left.ToRetrieve > 0 {
					a.tell("Without current candidates: %s. Run `dupcanon candidates`, then judge again.",
						text.Count(left.ToRetrieve, "open "+reports[0].Scope.Type.Policy().Noun))
				}
				return reports, err
			})
			return a.finish(env, reports, err)
		}),
	}
	t.addJudging(cmd.Flags(), "")
	t.addMaxCalls(cmd.Flags())
	t.addSourceState(cmd.Flags())
	cmd.Flags().BoolVar(&t.opts.Rejudge, "rejudge", false, "ask again where there is a verdict, and pick the edges afresh")
	cmd.Flags().BoolVar(&t.opts.AllowStale, "allow-stale", false, "also judge sets that were made before their item was edited")
	return cmd
}

type clusterJSON struct {
	Type      triage.ItemType `json:"type"`
	Canonical int             `json:"canonical"`
	Why       string          `json:"why"`
	Members   []int           `json:"members"`
}

func (a *app) canonicalizeCommand() *cobra.Command {
	t := newTuning()
	return &cobra.Command{
		Use:     "canonicalize",
		Short:   "List the clusters, each with its canonical and why it won",
		Example: "  dupcanon canonicalize --jq '.clusters[] | select(.members | length > 3)'",
		Args:    cobra.NoArgs,
		RunE: a.withEnv(func(ctx context.Context, env *pipeline.Env, _ []string) error {
			var boards []*plan.Board
			reports, err := a.eachAnalysis(ctx, env, t, func(an *analyze.Analysis) ([]pipeline.Report, error) {
				report, err := an.Canonicalize(ctx)
				if err != nil {
					return nil, err
				}
				board, err := an.Board(ctx)
				boards = append(boards, board)
				return one(report, err)
			})
			if err != nil {
				return err
			}
			return a.printClusters(newStagesJSON(env, reports), boards)
		}),
	}
}

func (a *app) printClusters(stages stagesJSON, boards []*plan.Board) error {
	clusters := []clusterJSON{}
	var rows [][]string
	for _, board := range boards {
		for _, c := range board.OpenClusters() {
			clusters = append(clusters, clusterJSON{board.Facts.Scope.Type, c.Canonical, c.Why, c.Members})
			var others []string
			for _, member := range c.Members {
				if member != c.Canonical {
					others = append(others, ref(member))
				}
			}
			rows = append(rows, []string{ref(c.Canonical), strings.Join(others, " "), c.Why, board.Facts.Item(c.Canonical).Title})
		}
	}
	if !a.wantsJSON() {
		return a.table([]string{"CANONICAL", "DUPLICATES", "BECAUSE", "TITLE"}, rows)
	}
	return a.printJSON(struct {
		stagesJSON
		Clusters []clusterJSON `json:"clusters"`
	}{stages, clusters})
}
