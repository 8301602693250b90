package cli

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/triage"
	"dupcanon/triage/plan"
)

// Limits on the flags, well above any sensible use.
const (
	maxK          = 200
	maxEmbedBatch = 2048
	maxWorkers    = 256
	noCap         = -1
)

// tuning is the flags of the analysis stages. Each command takes the groups that
// concern it.
type tuning struct {
	models
	opts     analyze.Options
	maxCalls int
}

func newTuning() *tuning {
	return &tuning{maxCalls: noCap, opts: analyze.Options{
		Include: triage.OnlyOpen, SourceState: triage.OnlyOpen, MinClose: triage.DefaultThresholds().MinClose,
	}}
}

func (t *tuning) options() analyze.Options {
	if t.maxCalls != noCap && t.opts.Budget == nil {
		t.opts.Budget = pipeline.NewBudget(t.maxCalls)
	}
	return t.opts
}

func (t *tuning) addEmbedding(flags *pflag.FlagSet, prefix string) {
	t.addEmbedFlags(flags, prefix)
	flags.Var(count(&t.opts.EmbedBatch, analyze.DefaultEmbedBatch, 1, maxEmbedBatch), prefix+"batch-size", "texts in one call to the embedder")
	flags.Var(count(&t.opts.EmbedWorkers, analyze.DefaultEmbedWorkers, 1, maxWorkers), prefix+"workers", "calls to the embedder at once")
}

func (t *tuning) addRetrieval(flags *pflag.FlagSet) {
	flags.Var(oneOf(&t.opts.Retrieval, triage.Lexical, triage.Vector, triage.Hybrid), "retrieval", "how to find candidates (default: hybrid once embeddings exist, else lexical)")
	flags.Var(count(&t.opts.K, analyze.DefaultK, 1, maxK), "k", "candidates for each item")
	flags.Var(fractionFlag{&t.opts.MinScore}, "min-score", fmt.Sprintf("floor on the embedding cosine (default: %g for gemini, else none)", analyze.DefaultMinScore))
	flags.Var(stateFlag(&t.opts.Include), "include", "the state that candidates may be in")
	flags.BoolVar(&t.opts.EarlierOnly, "earlier-only", false, "consider only items created earlier, as on the day each was filed")
}

func (t *tuning) addSourceState(flags *pflag.FlagSet) {
	flags.Var(stateFlag(&t.opts.SourceState), "source-state", "the state of the items to find duplicates for")
}

func (t *tuning) addJudging(flags *pflag.FlagSet, prefix string) {
	preset := triage.DefaultThresholds()
	t.addJudgeFlags(flags)
	flags.Var(fractionFlag{&t.opts.MinEdge}, "min-edge", fmt.Sprintf("confidence that links two items; it is remembered (at first %g)", preset.MinEdge))
	flags.Var(fractionFlag{&t.opts.MinGap}, "min-gap", fmt.Sprintf("cosine lead over candidates that are no duplicates; it is remembered (at first %g)", preset.MinGap))
	flags.Var(count(&t.opts.JudgeWorkers, analyze.DefaultJudgeWorkers, 1, maxWorkers), prefix+"workers", "calls to the judge at once")
}

func (t *tuning) addMaxCalls(flags *pflag.FlagSet) {
	flags.Var(count(&t.maxCalls, noCap, 0, math.MaxInt32), "max-calls", "stop after this many model calls (default: no cap)")
}

func (t *tuning) addNoDiffs(flags *pflag.FlagSet) {
	flags.BoolVar(&t.opts.NoDiffs, "no-diffs", false, "make the intent cards of pull requests without fetching their diffs")
}

func addMinClose(flags *pflag.FlagSet, value *float64) {
	*value = triage.DefaultThresholds().MinClose
	flags.Var(minCloseFlag{value}, "min-close", "confidence at which a close is proposed")
}

// addAll adds the flags of a whole run.
func (t *tuning) addAll(flags *pflag.FlagSet) {
	t.addJudging(flags, "judge-")
	t.addEmbedding(flags, "embed-")
	t.addRetrieval(flags)
	t.addNoDiffs(flags)
	t.addMaxCalls(flags)
	addMinClose(flags, &t.opts.MinClose)
}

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
			reports, err := a.eachAnalysis(ctx, env, t, func(an *analyze.Analysis) ([]pipeline.Report, error) { return an.Judge(ctx) })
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

func ref(number int) string { return "#" + strconv.Itoa(number) }
