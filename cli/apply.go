package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/spf13/cobra"

	"dupcanon/cli/internal/flagval"
	"dupcanon/pipeline"
	"dupcanon/pipeline/closing"
	"dupcanon/triage"
	"dupcanon/triage/text"
)

type outcomeJSON struct {
	Number    int            `json:"number"`
	Canonical int            `json:"canonical"`
	Outcome   triage.Outcome `json:"outcome"`
	Detail    string         `json:"detail"`
}

type outcomesJSON struct {
	RunID  string          `json:"close_run_id"`
	Counts pipeline.Counts `json:"counts"`
	Rows   []outcomeJSON   `json:"rows"`
}

func (a *app) applyCloseCommand() *cobra.Command {
	var opts closing.ApplyOptions
	cmd := &cobra.Command{
		Use:   "apply-close",
		Short: "Close the items of a signed run on GitHub",
		Long: "Close the items of a signed run on GitHub. Each is read again first, and skipped if the reasons\n" +
			"to close it no longer hold. If it is interrupted, run it again: nobody gets a second comment.",
		Example: "  dupcanon apply-close --close-run 7k2m9xq4\n  dupcanon apply-close --close-run 7k2m9xq4 --approval-file plan.json --yes",
	}
	a.onRun(cmd, &opts.RunID, func(ctx context.Context, env *pipeline.Env) error {
		opts.OnRow = a.printOutcome
		opts.Confirm = func(p closing.Prospect) error {
			a.tell("Close run %s was approved by %s, with the key of %s.", p.Run.ID, p.ApprovedBy, p.KeyOf)
			return a.confirmWrites(ctx, "close", p)
		}
		result, err := closing.Apply(ctx, env, opts)
		if err == nil && len(result.Rows) == 0 {
			a.tell("Close run %s has been applied already; nothing is left to do.", opts.RunID)
		}
		if result.Report.Counts[pipeline.AppliedCloses] > 0 && err == nil {
			a.tell("To take it back: dupcanon undo-close --close-run %s", opts.RunID)
		}
		return a.finishWrites(env, opts.RunID, result, err)
	})
	cmd.Flags().StringVar(&opts.ApprovalFile, "approval-file", "", "the signed `file` (default: the run's own)")
	cmd.Flags().StringVar(&opts.AllowedSigners, "allowed-signers", "", "the `file` of keys to trust beside dupcanon's own (default: allowed_signers in the configuration directory)")
	return cmd
}

func (a *app) undoCloseCommand() *cobra.Command {
	var opts closing.UndoOptions
	cmd := &cobra.Command{
		Use:   "undo-close",
		Short: "Reopen what a run closed",
		Long: "Reopen what a run closed, say so in a comment, and reject those pairs.\n" +
			"An item that someone else has reopened, closed otherwise or locked since is left alone.",
		Example: "  dupcanon undo-close --close-run 7k2m9xq4 --number 812",
	}
	a.onRun(cmd, &opts.RunID, func(ctx context.Context, env *pipeline.Env) error {
		opts.OnRow = a.printOutcome
		opts.Confirm = func(p closing.Prospect) error { return a.confirmWrites(ctx, "reopen", p) }
		result, err := closing.Undo(ctx, env, opts)
		if err == nil && len(result.Rows) == 0 {
			a.tell("Nothing is left to reopen in close run %s.", opts.RunID)
		}
		return a.finishWrites(env, opts.RunID, result, err)
	})
	cmd.Flags().Var(flagval.Numbers(&opts.Numbers), "number", "reopen only this item; it may be repeated")
	return cmd
}

// confirmWrites has the user type what is about to happen, such as "close 12".
func (a *app) confirmWrites(ctx context.Context, verb string, p closing.Prospect) error {
	a.tell("This will comment on and %s %s in %s. At the pace GitHub allows, that takes at least %s.",
		verb, text.Count(len(p.Pairs), p.Run.Plan.Scope.Type.Policy().Noun), p.Repo, p.Takes.Round(time.Second))
	phrase := fmt.Sprintf("%s %d", verb, len(p.Pairs))
	return insist(a.confirm(ctx, "writing to GitHub", fmt.Sprintf("Type %q to go on:", phrase), phrase))
}

func (a *app) printOutcome(c triage.Closure) {
	if a.wantsJSON() {
		return
	}
	// Writing nothing takes the progress bar off the line.
	fmt.Fprint(a.errOut, "")
	switch c.Outcome {
	case triage.OutcomeClosed:
		a.say("closed #%d into #%d", c.Number, c.Target)
	case triage.OutcomeUndone:
		a.say("reopened #%d", c.Number)
	default:
		a.say("%s #%d: %s", c.Outcome, c.Number, c.Detail)
	}
}

func (a *app) finishWrites(env *pipeline.Env, runID string, result closing.Result, err error) error {
	if a.wantsJSON() && (err == nil || len(result.Rows) > 0) {
		out := outcomesJSON{RunID: runID, Counts: pipeline.Counts{}, Rows: []outcomeJSON{}}
		maps.Copy(out.Counts, result.Report.Counts)
		for _, c := range result.Rows {
			out.Rows = append(out.Rows, outcomeJSON{c.Number, c.Target, c.Outcome, c.Detail})
		}
		err = errors.Join(err, a.printJSON(out))
	}
	return cmp.Or(err, itemFailures(env, result.Report))
}
