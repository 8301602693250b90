package cli

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"dupcanon/cli/internal/flagval"
	"dupcanon/pipeline"
	"dupcanon/pipeline/docs"
	"dupcanon/triage"
	"dupcanon/triage/text"
)

func (a *app) docsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "docs",
		Short: "Merge what documents repeat, and flag where they contradict each other",
		Long: "Merge what documents repeat, and flag where they contradict each other. --repo only names the\n" +
			"collection: no GitHub login is needed, and no file is ever changed.",
		Example: "  dupcanon docs ingest -R handbook docs/ README.md\n  dupcanon review -R handbook\n  dupcanon docs export -R handbook > chunks.jsonl",
		RunE:    needsSubcommand,
	}
	cmd.AddCommand(a.docsIngestCommand(), a.docsExportCommand(), a.docsStatsCommand(), a.docsSplitCommand())
	return cmd
}

func (a *app) docsExportCommand() *cobra.Command {
	// Times stay out, so that an export changes only when the documents do.
	type source struct {
		Path      string `json:"path"`
		StartLine int    `json:"start_line"`
		EndLine   int    `json:"end_line"`
	}
	type line struct {
		ID      string   `json:"id"`
		Text    string   `json:"text"`
		Sources []source `json:"sources"`
	}
	return &cobra.Command{
		Use:     "export",
		Short:   "Print the canonical chunks as JSON Lines, for a retrieval index",
		Example: "  dupcanon docs export > chunks.jsonl",
		Args:    cobra.NoArgs,
		RunE: a.withEnv(func(ctx context.Context, env *pipeline.Env, _ []string) error {
			library, err := docs.Load(ctx, env)
			if err != nil {
				return err
			}
			if pending := library.Stats().Contradictions[triage.ConflictPending]; pending > 0 {
				a.tell("The export holds both sides of %s; see `%s`.", text.Count(pending, "pending contradiction"), a.commandFor(env, "conflicts list --type doc"))
			}
			return printLines(a, library.Records(), func(r docs.Record) line {
				l := line{ID: r.ID, Text: r.Text}
				for _, o := range r.Origins {
					l.Sources = append(l.Sources, source{o.Path, o.StartLine, o.EndLine})
				}
				return l
			})
		}),
	}
}

func (a *app) docsStatsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "stats",
		Short:   "Show how much was merged, saved and flagged",
		Example: "  dupcanon docs stats --jq .deduplication_rate",
		Args:    cobra.NoArgs,
		RunE: a.withEnv(func(ctx context.Context, env *pipeline.Env, _ []string) error {
			library, err := docs.Load(ctx, env)
			if err != nil {
				return err
			}
			s := library.Stats()
			if a.wantsJSON() {
				return a.printJSON(s)
			}
			rate := func(share *float64, of string) string {
				if share == nil {
					return "nothing to measure yet"
				}
				return fmt.Sprintf("%.1f%% %s", 100**share, of)
			}
			flags := s.Contradictions
			return a.table(nil, [][]string{
				{"Documents", strconv.Itoa(s.Documents)},
				{"Passages", fmt.Sprintf("%d, of which %d differ and %d are canonical", s.Passages, s.Chunks, s.Canonicals)},
				{"Merged", fmt.Sprintf("%d identical, %d by a model, %d by a reviewer", s.MergedIdentical, s.MergedByModel, s.MergedByReviewer)},
				{"Not merged", fmt.Sprintf("%d linked, %d archived, %s to review", s.Linked, s.Archived, text.Count(s.ToReview, "pair"))},
				{"Deduplication rate", rate(s.DeduplicationRate, "of passages")},
				{"Storage savings", rate(s.StorageSavings, fmt.Sprintf("of the text: %d bytes down to %d", s.Bytes, s.CanonicalBytes))},
				{"Contradictions", fmt.Sprintf("%d pending, %d resolved, %d ignored",
					flags[triage.ConflictPending], flags[triage.ConflictResolved], flags[triage.ConflictIgnored])},
				{"Flags that were right", rate(s.FlagPrecision, "of those ruled on")},
				{"False merges", rate(s.FalsePositiveRate, fmt.Sprintf("of automatic merges were undone (%d)", s.MergesUndone))},
			})
		}),
	}
}

func (a *app) docsSplitCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "split N PATH",
		Short: "Keep one document's copy of an identical passage apart, for good",
		Long: "Keep one document's copy of chunk N apart from the identical text in the others. Any other\n" +
			"merge is undone with `dupcanon decide --type doc N --of M --reject`.",
		Example: "  dupcanon docs split 412 docs/legacy.md",
		Args:    needs(2, 2, "the number of a chunk and the path of a document"),
		RunE: a.withEnv(func(ctx context.Context, env *pipeline.Env, args []string) error {
			var number int
			if flagval.Number(&number).Set(args[0]) != nil {
				return fmt.Errorf("%q is not the number of a chunk", args[0])
			}
			own, err := docs.SetApart(ctx, env, number, args[1], triage.ViaScript)
			switch {
			case err != nil:
				return err
			case a.wantsJSON():
				return a.printJSON(struct {
					Number int `json:"number"`
					From   int `json:"from"`
				}{own, number})
			}
			a.say("The copy in %s is now chunk #%d, and stays apart from #%d.", args[1], own, number)
			return nil
		}),
	}
}
