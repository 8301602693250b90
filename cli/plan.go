package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"dupcanon/cli/internal/flagval"
	"dupcanon/pipeline"
	"dupcanon/pipeline/closing"
	"dupcanon/pipeline/review"
	"dupcanon/triage"
	"dupcanon/triage/plan"
	"dupcanon/triage/text"
)

type planJSON struct {
	Type         triage.ItemType `json:"type"`
	RunID        *string         `json:"close_run_id"`
	PlanHash     string          `json:"plan_hash"`
	ApprovalFile *string         `json:"approval_file"`
	Rows         []rowJSON       `json:"rows"`
}

type rowJSON struct {
	Number     int                `json:"number"`
	Canonical  int                `json:"canonical"`
	Action     triage.RowAction   `json:"action"`
	SkipReason *triage.SkipReason `json:"skip_reason"`
	Review     *triage.Review     `json:"review"`
}

func newRowJSON(r triage.Row) rowJSON {
	return rowJSON{r.Number, r.Canonical, r.Action, orNull(r.SkipReason), orNull(r.Review)}
}

func newPlanJSON(planned closing.Planned) planJSON {
	run := planned.Run
	out := planJSON{run.Plan.Scope.Type, orNull(run.ID), run.Hash, orNull(planned.ApprovalFile), []rowJSON{}}
	for _, row := range run.Plan.Rows {
		out.Rows = append(out.Rows, newRowJSON(row))
	}
	return out
}

func (a *app) planCloseCommand() *cobra.Command {
	var (
		opts        closing.PlanOptions
		minClose    float64
		source      = triage.FromCollaborators
		maintainers maintainersFlag
	)
	cmd := &cobra.Command{
		Use:   "plan-close",
		Short: "Store the close plan as a run, and write its approval file",
		Long: "Store the close plan as a run, and write its approval file, unsigned. Nothing is closed.\n" +
			"An unchanged plan keeps its run and its signature.",
		Example: "  dupcanon plan-close --type issue --accepted-only",
		Args:    cobra.NoArgs,
	}
	cmd.RunE = a.withEnv(func(ctx context.Context, env *pipeline.Env, _ []string) error {
		scopes, err := a.filledScopes(ctx, env)
		if err != nil {
			return err
		}
		when := askIfUnknown
		if cmd.Flags().Changed("maintainers-source") {
			when = askGitHub
		}
		if err := a.settleMaintainers(ctx, env, maintainers, when); err != nil {
			return err
		}
		boards := make([]*plan.Board, len(scopes))
		for i, scope := range scopes {
			if boards[i], err = review.Load(ctx, env, review.Options{Scope: scope, MinClose: minClose}); err != nil {
				return err
			}
		}
		return a.planAndPrint(ctx, env, boards, opts)
	})
	flags := cmd.Flags()
	addMinClose(flags, &minClose)
	flags.BoolVar(&opts.AcceptedOnly, "accepted-only", false, "leave out the closes that nobody reviewed")
	flags.BoolVar(&opts.DryRun, "dry-run", false, "print the plan, and store no run")
	flags.Var(flagval.OneOf(&source, triage.FromCollaborators), "maintainers-source", "ask GitHub for the maintainers even if a list is stored")
	maintainers.add(flags)
	return cmd
}

// planAndPrint makes each board's close run and prints it.
func (a *app) planAndPrint(ctx context.Context, env *pipeline.Env, boards []*plan.Board, opts closing.PlanOptions) error {
	for _, board := range boards {
		planned, err := closing.Plan(ctx, env, board, opts)
		if err != nil {
			return err
		}
		a.tellCardless(board)
		if err := a.printPlan(ctx, env, board, planned); err != nil {
			return err
		}
	}
	return nil
}

// tellCardless counts the items that a plan says nothing of.
func (a *app) tellCardless(board *plan.Board) {
	if n := board.Facts.Cardless(); n > 0 {
		a.tell("Not compared, for want of a fresh card: %s. Run `dupcanon analyze-intent`, or use --source raw.", text.Count(n, "open "+board.Facts.Scope.Type.Policy().Noun))
	}
}

// printPlan prints a run's rows, and tells what to do next.
func (a *app) printPlan(ctx context.Context, env *pipeline.Env, board *plan.Board, planned closing.Planned) error {
	run := planned.Run
	if a.wantsJSON() {
		return a.printJSON(newPlanJSON(planned))
	}

	// Closes come first. What is closed already would bury the rest.
	var closes, skips [][]string
	for _, row := range run.Plan.Rows {
		cells := []string{
			string(row.Action), a.number(row.Number), a.number(row.Canonical),
			cmp.Or(string(row.Review), string(row.SkipReason)), board.Facts.Item(row.Number).Title,
		}
		if row.Action == triage.RowClose {
			closes = append(closes, cells)
		} else if row.SkipReason != triage.SkipNotOpen {
			skips = append(skips, cells)
		}
	}
	if err := a.table([]string{"ACTION", "ITEM", "INTO", "WHY", "TITLE"}, append(closes, skips...)); err != nil {
		return err
	}

	s, err := closing.Describe(ctx, env, board, run.Plan)
	if err != nil {
		return err
	}
	name := "The plan for " + run.Plan.Scope.Type.Plural()
	if s.Closes == 0 {
		a.tell("%s: %s.", name, s.Blocked)
		return nil
	}
	a.tell("%s has %s: %s.", name, text.Count(s.Closes, "close"), s.Breakdown())
	switch {
	case planned.Signed:
		a.tell("It is signed. Next: dupcanon apply-close --close-run %s", run.ID)
	case s.Blocked != "":
		a.tell("It cannot be signed: %s.\nNext: %s", s.Blocked, a.reviewAdvice(env, s))
	case run.ID != "":
		a.tell("Its approval file is %s\nNext: dupcanon approve --close-run %s", planned.ApprovalFile, run.ID)
	}
	return nil
}

func (a *app) reviewAdvice(env *pipeline.Env, s closing.Summary) string {
	if env.Command == "demo" {
		return "review them with `dupcanon demo` in a terminal"
	}
	advice := fmt.Sprintf("review them with `%s`", a.commandFor(env, ""))
	if s.Closes > s.Unreviewed {
		advice += fmt.Sprintf(", or leave them out with `%s`", a.commandFor(env, "plan-close --accepted-only"))
	}
	return advice
}
