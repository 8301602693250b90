package cli

import (
	"fmt"
	"math"

	"github.com/spf13/pflag"

	"dupcanon/cli/internal/flagval"
	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/triage"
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
	flags.Var(flagval.Count(&t.opts.EmbedBatch, analyze.DefaultEmbedBatch, 1, maxEmbedBatch), prefix+"batch-size", "texts in one call to the embedder")
	flags.Var(flagval.Count(&t.opts.EmbedWorkers, analyze.DefaultEmbedWorkers, 1, maxWorkers), prefix+"workers", "calls to the embedder at once")
}

// addSearch adds the flags that hold for one search as for a whole stage.
func (t *tuning) addSearch(flags *pflag.FlagSet) {
	flags.Var(flagval.OneOf(&t.opts.Retrieval, triage.Lexical, triage.Vector, triage.Hybrid), "retrieval", "how to find candidates (default: hybrid once embeddings exist, else lexical)")
	flags.Var(flagval.Count(&t.opts.K, analyze.DefaultK, 1, maxK), "k", "candidates for each item")
	flags.Var(flagval.Fraction(&t.opts.MinScore), "min-score", fmt.Sprintf("floor on the embedding cosine (default: %g for gemini, else none)", analyze.DefaultMinScore))
}

func (t *tuning) addRetrieval(flags *pflag.FlagSet) {
	t.addSearch(flags)
	flags.Var(flagval.State(&t.opts.Include), "include", "the state that candidates may be in")
	flags.BoolVar(&t.opts.EarlierOnly, "earlier-only", false, "consider only items created earlier, as on the day each was filed")
}

func (t *tuning) addSourceState(flags *pflag.FlagSet) {
	flags.Var(flagval.State(&t.opts.SourceState), "source-state", "the state of the items to find duplicates for")
}

func (t *tuning) addJudging(flags *pflag.FlagSet, prefix string) {
	preset := triage.DefaultThresholds()
	t.addJudgeFlags(flags)
	flags.Var(flagval.Fraction(&t.opts.MinEdge), "min-edge", fmt.Sprintf("confidence that links two items; it is remembered (at first %g)", preset.MinEdge))
	flags.Var(flagval.Fraction(&t.opts.MinGap), "min-gap", fmt.Sprintf("cosine lead over candidates that are no duplicates; it is remembered (at first %g)", preset.MinGap))
	flags.Var(flagval.Count(&t.opts.JudgeWorkers, analyze.DefaultJudgeWorkers, 1, maxWorkers), prefix+"workers", "calls to the judge at once")
}

func (t *tuning) addMaxCalls(flags *pflag.FlagSet) {
	flags.Var(flagval.Count(&t.maxCalls, noCap, 0, math.MaxInt32), "max-calls", "stop after this many model calls (default: no cap)")
}

func (t *tuning) addNoDiffs(flags *pflag.FlagSet) {
	flags.BoolVar(&t.opts.NoDiffs, "no-diffs", false, "make the intent cards of pull requests without fetching their diffs")
}

func addMinClose(flags *pflag.FlagSet, value *float64) {
	*value = triage.DefaultThresholds().MinClose
	flags.Var(flagval.MinClose(value), "min-close", "confidence at which a close is proposed")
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
