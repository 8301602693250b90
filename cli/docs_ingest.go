package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"dupcanon/cli/internal/flagval"
	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/pipeline/docs"
	"dupcanon/triage"
	"dupcanon/triage/text"
)

type passageJSON struct {
	Path      string      `json:"path"`
	StartLine int         `json:"start_line"`
	EndLine   int         `json:"end_line"`
	Number    int         `json:"number"`
	Outcome   docs.Action `json:"outcome"`
	Canonical int         `json:"canonical"`
	Related   []int       `json:"related"`
}

type ingestJSON struct {
	stagesJSON
	DryRun   bool                `json:"dry_run"`
	Files    docs.Changes        `json:"files"`
	Outcomes map[docs.Action]int `json:"outcomes"`
	Chunks   []passageJSON       `json:"chunks"`
}

func (a *app) docsIngestCommand() *cobra.Command {
	var (
		t       = newTuning()
		primary []string
		dryRun  bool
	)
	cmd := &cobra.Command{
		Use:   "ingest PATH...",
		Short: "Split Markdown and text files into chunks, and merge, link or flag each",
		Long: "Split Markdown and text files into chunks, and merge, link or flag each. Run it again after a\n" +
			"change: only new text is analysed, and documents that are gone from a PATH are forgotten.",
		Example: "  dupcanon docs ingest docs/ wiki/ --primary docs/reference\n  dupcanon docs ingest draft.md --dry-run",
		Args:    needs(1, -1, "the files or folders to read"),
		RunE: a.withEnv(func(ctx context.Context, env *pipeline.Env, paths []string) error {
			reading, err := docs.Read(ctx, paths, primary)
			if err != nil {
				return err
			}
			var (
				out     = ingestJSON{DryRun: dryRun}
				library *docs.Library
				reports []pipeline.Report
			)
			if dryRun {
				library, out.Files, err = docs.Preview(ctx, env, reading, t.opts.K)
			} else if out.Files, reports, err = a.ingestDocs(ctx, env, t, reading); err == nil {
				library, err = docs.Load(ctx, env)
			}
			if err != nil {
				return err
			}
			out.stagesJSON = newStagesJSON(env, reports)
			if err := a.printIngest(env, out, library, library.Outcomes(reading)); err != nil {
				return err
			}
			if failed := len(reading.Failures); failed > 0 {
				const shown = 10
				return fmt.Errorf("%s could not be read, and the rest were:\n%w", text.Count(failed, "file"), errors.Join(reading.Failures[:min(failed, shown)]...))
			}
			return itemFailures(env, reports...)
		}),
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&primary, "primary", nil, "a file or folder `PATH` whose wording wins over others of the same day; it is remembered")
	flags.BoolVar(&dryRun, "dry-run", false, "only find duplicates, with the local judge; store nothing")
	t.addJudgeFlags(flags)
	t.addEmbedding(flags, "embed-")
	t.addMaxCalls(flags)
	flags.Var(flagval.Count(&t.opts.K, analyze.DefaultK, 1, maxK), "k", "candidates for each chunk")
	flags.Var(flagval.Count(&t.opts.JudgeWorkers, analyze.DefaultJudgeWorkers, 1, maxWorkers), "judge-workers", "calls to the judge at once")
	return cmd
}

func (a *app) ingestDocs(ctx context.Context, env *pipeline.Env, t *tuning, reading *docs.Reading) (docs.Changes, []pipeline.Report, error) {
	if err := t.choose(ctx, env); err != nil {
		return docs.Changes{}, nil, err
	}
	changes, err := docs.Store(ctx, env, reading)
	if err != nil {
		return changes, nil, err
	}
	outcome, err := analyze.All(ctx, env, []triage.Scope{docs.Scope()}, t.options(), func(ctx context.Context, estimate analyze.Estimate) (bool, error) {
		a.tell("%s", estimate)
		return a.ask(ctx, "sending documents to a model", "Send them?")
	})
	return changes, outcome.Reports, err
}

func (a *app) printIngest(env *pipeline.Env, out ingestJSON, library *docs.Library, outcomes []docs.Outcome) error {
	out.Outcomes = map[docs.Action]int{docs.StoredAsNew: 0, docs.Merged: 0, docs.Linked: 0, docs.Flagged: 0, docs.Archived: 0}
	out.Chunks = make([]passageJSON, len(outcomes))
	for i, o := range outcomes {
		out.Outcomes[o.Action]++
		out.Chunks[i] = passageJSON{o.Path, o.StartLine, o.EndLine, o.Number, o.Action, o.Canonical, append([]int{}, o.Related...)}
	}
	if a.wantsJSON() {
		return a.printJSON(out)
	}
	if out.DryRun {
		if err := a.table([]string{"PASSAGE", "WOULD BE", "WITH"}, duplicateRows(library, outcomes)); err != nil {
			return err
		}
	}
	files, n := out.Files, out.Outcomes
	a.say("Files: %s.", cmp.Or(pipeline.Counts{
		"added": files.Added, "changed": files.Changed, "unchanged": files.Unchanged,
		"removed": files.Removed, "skipped": files.Skipped, "failed": files.Failed,
	}.String(), "none"))
	a.say("%s: %d new, %d merged, %d linked, %d flagged, %d archived.", text.Count(len(outcomes), "passage"),
		n[docs.StoredAsNew], n[docs.Merged], n[docs.Linked], n[docs.Flagged], n[docs.Archived])
	if out.DryRun {
		a.tell("This was a dry run: nothing was stored.")
		return nil
	}
	stats := library.Stats()
	if pending := stats.Contradictions[triage.ConflictPending]; pending > 0 {
		a.tell("%s to resolve: `%s`", text.Count(pending, "contradiction"), a.commandFor(env, "conflicts list --type doc"))
	}
	if stats.ToReview > 0 {
		a.tell("%s to review: `%s`", text.Count(stats.ToReview, "pair"), a.commandFor(env, "review --type doc"))
	}
	return nil
}

// duplicateRows lists the passages that are not new, each with another place.
func duplicateRows(library *docs.Library, outcomes []docs.Outcome) [][]string {
	var rows [][]string
	for _, o := range outcomes {
		if o.Action == docs.StoredAsNew {
			continue
		}
		var with []string
		others := o.Related
		if len(others) == 0 {
			others = []int{o.Canonical}
		}
		for _, number := range others {
			origins := library.Board.Facts.Item(number).Passage.Origins
			if at := slices.IndexFunc(origins, func(other triage.Origin) bool { return other != o.Origin }); at >= 0 {
				with = append(with, origins[at].String())
			}
		}
		rows = append(rows, []string{o.String(), string(o.Action), strings.Join(with, " ")})
	}
	return rows
}
