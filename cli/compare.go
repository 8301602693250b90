package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"dupcanon/pipeline"
	"dupcanon/pipeline/measure/backtest"
	"dupcanon/pipeline/measure/compare"
)

const notMeasured = "not measured"

func (a *app) compareCommand() *cobra.Command {
	var truthPath string
	cmd := &cobra.Command{
		Use:   "compare",
		Short: "Set the intent source beside the raw one, and say whether to switch",
		Long: "Set the intent source beside the raw one, on the same items, and say whether to switch. It reads\n" +
			"what run, judge-audit and label have stored under each source, and calls no model.",
		Example: "  dupcanon run && dupcanon run --source intent && dupcanon compare\n  dupcanon compare --truth duplicates.csv",
		Args:    cobra.NoArgs,
		RunE: a.withEnv(func(ctx context.Context, env *pipeline.Env, _ []string) error {
			truth, err := backtest.ReadTruth(truthPath)
			if err != nil {
				return err
			}
			scopes, err := a.filledScopes(ctx, env)
			if err != nil {
				return err
			}
			comparisons := make([]compare.Comparison, len(scopes))
			for i, scope := range scopes {
				if comparisons[i], err = compare.Run(ctx, env, scope.Type, truth); err != nil {
					return err
				}
			}
			if a.wantsJSON() {
				return a.printJSON(struct {
					Comparisons []compare.Comparison `json:"comparisons"`
				}{comparisons})
			}
			for i := range comparisons {
				if i > 0 {
					a.say("")
				}
				if err := a.printComparison(&comparisons[i]); err != nil {
					return err
				}
			}
			return nil
		}),
	}
	addTruth(cmd.Flags(), &truthPath)
	return cmd
}

func shareOf(rate *float64) string {
	if rate == nil {
		return notMeasured
	}
	return fmt.Sprintf("%.1f%%", 100**rate)
}

func (a *app) printComparison(c *compare.Comparison) error {
	cards := c.Cards
	var makers []string
	for _, by := range slices.Sorted(maps.Keys(cards.By)) {
		makers = append(makers, fmt.Sprintf("%d by %s", cards.By[by], by))
	}
	a.say("Cards of open %s: %d fresh (%s), %d stale, %d failed, %d missing.",
		c.Type.Plural(), cards.Fresh, cmp.Or(strings.Join(makers, ", "), "none"), cards.Stale, cards.Failed, cards.Missing)
	a.say("Valid: %s. With insufficient context: %s.", shareOf(cards.ValidRate), shareOf(cards.InsufficientRate))
	if c.Items == 0 {
		a.say("No item has candidates under both sources: run `dupcanon run`, and again with --source intent.\n")
	} else {
		a.say("On the %d that both sources have, %s of the candidates are shared, and %s of the best ones.\n", c.Items, shareOf(c.Overlap), shareOf(c.SameBest))
	}

	rows := [][]string{{"", "raw", "intent"}}
	row := func(name string, cell func(*compare.Side) string) {
		rows = append(rows, []string{name, cell(&c.Raw), cell(&c.Intent)})
	}
	outOf := func(rate *float64, part, whole int) string {
		if rate == nil {
			return notMeasured
		}
		return fmt.Sprintf("%s (%d of %d)", shareOf(rate), part, whole)
	}
	row("retrieval", func(s *compare.Side) string { return cmp.Or(string(s.Retrieval), "not run") })
	row("judge", func(s *compare.Side) string { return s.Judge })
	row(fmt.Sprintf("recall@%d of known duplicates", c.K), func(s *compare.Side) string { return outOf(s.Recall, s.Found, c.Queries) })
	row("edges", func(s *compare.Side) string { return strconv.Itoa(s.Edges) })
	row("proposed closes", func(s *compare.Side) string { return strconv.Itoa(s.Closes) })
	for _, veto := range c.Type.Policy().Vetoes {
		row("veto "+string(veto), func(s *compare.Side) string { return strconv.Itoa(s.Vetoes[veto]) })
	}
	row("audit disagreement", func(s *compare.Side) string { return outOf(s.Disagreement, s.Disputed, s.Audited) })
	row("labelled precision", func(s *compare.Side) string { return outOf(s.Precision, s.Correct, s.Labelled) })
	if err := a.table(nil, rows); err != nil {
		return err
	}

	a.say("\nBefore switching to intent, every line should be met:")
	for _, check := range c.Cutover {
		a.say("  %-13s %s\n  %-13s %s", strings.ReplaceAll(string(check.Status), "_", " "), check.Name, "", check.Detail)
	}
	return nil
}
