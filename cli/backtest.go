package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"dupcanon/cli/internal/flagval"
	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/pipeline/measure/backtest"
	"dupcanon/triage"
	"dupcanon/triage/text"
)

func (a *app) backtestCommand() *cobra.Command {
	var (
		t         = newTuning()
		truthPath string
		misses    int
	)
	cmd := &cobra.Command{
		Use:   "backtest",
		Short: "Replay history, and count the known duplicates that would have been caught",
		Long: "Replay history, and count the known duplicates that would have been caught. Each item is\n" +
			"compared with those filed before it, and nothing that is stored changes. The known duplicates\n" +
			"are the closes that GitHub recorded, or those in --truth. The judge is the local one unless\n" +
			"--provider names another.",
		Example: "  dupcanon backtest\n  dupcanon backtest --truth duplicates.csv --retrieval lexical\n" +
			"  dupcanon backtest --provider gemini --max-calls 500",
		Args: cobra.NoArgs,
		RunE: a.withEnv(func(ctx context.Context, env *pipeline.Env, _ []string) error {
			if a.source != triage.SourceRaw {
				return errors.New("a backtest replays the items' own text: leave out --source, or weigh the sources with `dupcanon compare`")
			}
			truth, err := backtest.ReadTruth(truthPath)
			if err != nil {
				return err
			}
			if t.judge != (modelChoice{}) {
				if env.Generator, err = t.generator(ctx); err != nil {
					return err
				}
			}
			results, err := backtest.Run(ctx, env, a.types(), backtest.Options{Truth: truth, Analysis: t.options(), Confirm: a.confirmBacktest})
			if err != nil {
				return err
			}
			var reports []pipeline.Report
			for i := range results {
				results[i].Misses = results[i].Misses[:min(misses, len(results[i].Misses))]
				reports = append(reports, results[i].Reports...)
			}
			if err := a.printBacktest(newStagesJSON(env, reports), results); err != nil {
				return err
			}
			return backtestFailures(reports)
		}),
	}
	flags := cmd.Flags()
	addTruth(flags, &truthPath)
	flags.Var(flagval.Count(&misses, 10, 0, math.MaxInt32), "misses", "how many of the worst misses to list")
	t.addSearch(flags)
	t.addJudging(flags, "")
	flags.Lookup("provider").Usage = "who judges (default: local)"
	flags.Lookup("min-edge").Usage = "confidence that links two items (default: the repository's)"
	flags.Lookup("min-gap").Usage = "cosine lead over candidates that are no duplicates (default: the repository's)"
	t.addMaxCalls(flags)
	addMinClose(flags, &t.opts.MinClose)
	return cmd
}

func addTruth(flags *pflag.FlagSet, path *string) {
	flags.StringVar(path, "truth", "", "a CSV `file` of known duplicates, with the columns type, number and duplicate_of")
}

func (a *app) confirmBacktest(ctx context.Context, estimate analyze.Estimate) (bool, error) {
	a.tell("%s\nA backtest does not keep its verdicts. With --max-calls it judges the likeliest sets only.", estimate)
	return a.ask(ctx, "a backtest with a model", "Send them?")
}

func backtestFailures(reports []pipeline.Report) error {
	for _, r := range reports {
		if failed := r.Counts[pipeline.Failed]; failed > 0 {
			return fmt.Errorf("the figures use the local judge's verdicts for %s that the model failed on, such as %s", text.Count(failed, "item"), r.FirstFailure)
		}
	}
	return nil
}

func (a *app) printBacktest(stages stagesJSON, results []backtest.Result) error {
	if a.wantsJSON() {
		return a.printJSON(struct {
			stagesJSON
			Results []backtest.Result `json:"results"`
		}{stages, results})
	}
	for i := range results {
		if i > 0 {
			a.say("")
		}
		for _, part := range []func(*backtest.Result) error{a.printRecall, a.printJudgeScores, a.printVetoCosts, a.printMisses} {
			if err := part(&results[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *app) printRecall(r *backtest.Result) error {
	a.say("Replayed %s. Of %s, %d had an earlier match to find.",
		text.Count(r.Items, r.Type.Policy().Noun), text.Count(r.Pairs, "known duplicate"), r.Queries)
	if r.Unstored > 0 {
		a.say("An item is missing from the database in %s.", text.Count(r.Unstored, "known pair"))
	}
	if r.Retrieval != triage.Lexical && r.Embedded < r.Items {
		a.say("Only %d have a vector; `dupcanon embed` adds the rest.", r.Embedded)
	}
	a.say("\nRetrieval (%s): recall@1 %.3f, @5 %.3f, @8 %.3f, @20 %.3f; MRR %.3f",
		r.Retrieval, r.RecallAt1, r.RecallAt5, r.RecallAt8, r.RecallAt20, r.MRR)
	return nil
}

func (a *app) printJudgeScores(r *backtest.Result) error {
	a.say("\nJudge (%s), as lower bounds, since not every duplicate is known:", r.Judge)
	if last := r.Reports[len(r.Reports)-1]; last.Status == pipeline.StatusCapped {
		a.say("The model judged %d of the %d items; the rest have the local judge's verdicts.", last.Counts[pipeline.Judged], r.Items)
	}
	row := func(name string, s backtest.Score) []string {
		precision := "precision -"
		if s.Precision != nil {
			precision = fmt.Sprintf("precision %.3f", *s.Precision)
		}
		return []string{name, fmt.Sprintf("%d of %d known", s.Known, s.Pairs), precision, fmt.Sprintf("recall %.3f", s.Recall)}
	}
	return a.table(nil, [][]string{
		row("duplicate verdicts", r.Called),
		row("first "+strconv.Itoa(backtest.QueueHead)+" of the queue", r.QueueHead),
		row("past the vetoes", r.Sound),
		row("at min-close", r.Closes),
	})
}

func (a *app) printVetoCosts(r *backtest.Result) error {
	a.say("\nVetoes:")
	var rows [][]string
	for _, v := range r.Vetoes {
		rows = append(rows, []string{string(v.Veto), "stops " + text.Count(v.Pairs, "pair"), "costs " + text.Count(v.Lost, "known duplicate")})
	}
	return a.table(nil, rows)
}

func (a *app) printMisses(r *backtest.Result) error {
	if len(r.Misses) > 0 {
		a.say("\nWorst misses:")
	}
	var rows [][]string
	for _, m := range r.Misses {
		rank := fmt.Sprintf("not in the first %d", max(r.K, backtest.Depth))
		if m.Rank > 0 {
			rank = fmt.Sprintf("at rank %d", m.Rank)
		}
		rows = append(rows, []string{ref(m.Number), m.Title, ""}, []string{"  of " + ref(m.DuplicateOf), m.TargetTitle, rank})
	}
	return a.table(nil, rows)
}
