package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"dupcanon/cli/internal/flagval"
	"dupcanon/ghclient"
	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/pipeline/closing"
	"dupcanon/pipeline/ingest"
	"dupcanon/triage"
	"dupcanon/triage/plan"
	"dupcanon/triage/text"
)

// wholeRun is the run command: every stage from sync to plan-close.
type wholeRun struct {
	*app
	tuning      *tuning
	maintainers maintainersFlag
	noSync      bool
	state       triage.StateFilter
	plan        closing.PlanOptions
	watch       time.Duration
	workers     bool

	// agreed is the answer on paid work, which holds for every round of a watch.
	agreed *bool
	// printed is the hash of each scope's plan as last shown.
	printed map[triage.Scope]string
}

func (a *app) runCommand() *cobra.Command {
	r := &wholeRun{app: a, tuning: newTuning(), state: triage.AnyState, printed: make(map[triage.Scope]string)}
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Run every stage, from sync to plan-close",
		Long: "Run every stage, from sync to plan-close. Nothing is closed. Only what has changed is\n" +
			"worked on. Before any text goes to a model, it says how much and to whom, and asks.",
		Example: "  dupcanon run -R OWNER/REPO\n  dupcanon run --watch 15m --yes --max-calls 2000",
		Args:    cobra.NoArgs,
		RunE: a.withEnv(func(ctx context.Context, env *pipeline.Env, _ []string) error {
			if r.workers {
				r.tuning.leaveToWorkers()
			}
			if err := r.tuning.choose(ctx, env); err != nil {
				return err
			}
			if r.workers {
				if err := r.hireWorkers(ctx, env, r.tuning); err != nil {
					return err
				}
			}
			if r.watch > 0 {
				return r.keepRunning(ctx, env)
			}
			failures, err := r.round(ctx, env)
			return errors.Join(err, failures)
		}),
	}
	flags := cmd.Flags()
	flags.BoolVar(&r.noSync, "no-sync", false, "work on what is stored, and do not contact GitHub")
	flags.Var(flagval.State(&r.state), "state", "sync only items in this state")
	flags.Var(flagval.Interval(&r.watch), "watch", "run again after each such pause, until interrupted")
	flags.BoolVar(&r.workers, "workers", false, "leave the model calls to the running \"dupcanon worker\" processes (Postgres only)")
	flags.BoolVar(&r.plan.AcceptedOnly, "accepted-only", false, "leave the closes that nobody reviewed out of the plan")
	r.maintainers.add(flags)
	r.tuning.addAll(flags)
	return cmd
}

// keepRunning outlives an outage, but not a first round that fails: that is a
// mistake in the command, which no later round would mend.
func (r *wholeRun) keepRunning(ctx context.Context, env *pipeline.Env) error {
	for first := true; ; first = false {
		failures, err := r.round(ctx, env)
		if ctx.Err() != nil || errors.Is(err, ghclient.ErrNotAuthenticated) || (first && err != nil) {
			return errors.Join(ctx.Err(), err)
		}
		if err = errors.Join(err, failures); err != nil {
			r.tell("dupcanon: %v", err)
		}
		r.tell("The next run is at %s.", env.Now().Add(r.watch).Format(time.TimeOnly))
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(r.watch):
		}
	}
}

// round runs the stages once. The failures of single items do not stop it.
func (r *wholeRun) round(ctx context.Context, env *pipeline.Env) (failures, err error) {
	reports, err := r.load(ctx, env)
	if err != nil {
		return nil, err
	}
	opts := r.tuning.options()
	opts.NoDiffs = opts.NoDiffs || r.noSync
	outcome, err := analyze.All(ctx, env, r.scopes(), opts, r.askToPay)
	if reports = append(reports, outcome.Reports...); err != nil {
		return nil, err
	}
	r.advise(outcome.Reports)
	if len(outcome.Boards) == 0 {
		r.tell("%s has no items to analyse.", env.Repo)
	}

	plans := []planJSON{}
	for _, board := range outcome.Boards {
		r.tellCardless(board)
		planned, err := closing.Plan(ctx, env, board, r.plan)
		if err == nil && !r.wantsJSON() {
			err = r.show(ctx, env, board, planned)
		}
		if err != nil {
			return nil, err
		}
		reports, plans = append(reports, planned.Report), append(plans, newPlanJSON(planned))
	}
	if r.wantsJSON() {
		err = r.printJSON(struct {
			stagesJSON
			Plans []planJSON `json:"plans"`
		}{newStagesJSON(env, reports), plans})
	}
	return itemFailures(env, reports...), err
}

func (r *wholeRun) load(ctx context.Context, env *pipeline.Env) ([]pipeline.Report, error) {
	if r.noSync {
		return nil, r.settleMaintainers(ctx, env, r.maintainers, stayOffline)
	}
	reports, err := ingest.Sync(ctx, env, ingest.SyncOptions{Types: r.types(), State: r.state})
	if err != nil {
		return reports, err
	}
	return reports, r.settleMaintainers(ctx, env, r.maintainers, askGitHub)
}

func (r *wholeRun) askToPay(ctx context.Context, estimate analyze.Estimate) (bool, error) {
	if r.agreed != nil && !*r.agreed {
		return false, nil
	}
	r.tell("%s", estimate)
	if r.tuning.maxCalls != noCap {
		r.tell("--max-calls stops that after %s.", text.Count(r.tuning.maxCalls, "call"))
	}
	if r.agreed == nil {
		agreed, err := r.ask(ctx, "calling a model", "Go ahead? If not, the local judge's verdicts stand.")
		if err != nil {
			return false, err
		}
		r.agreed = &agreed
	}
	return *r.agreed, nil
}

func (r *wholeRun) show(ctx context.Context, env *pipeline.Env, board *plan.Board, planned closing.Planned) error {
	scope := board.Facts.Scope
	if r.printed[scope] != planned.Run.Hash {
		r.printed[scope] = planned.Run.Hash
		if err := r.printPlan(ctx, env, board, planned); err != nil {
			return err
		}
	}
	if len(board.Queue) > 0 {
		r.tell("The review queue for %s has %s: %s", scope.Type.Plural(), text.Count(len(board.Queue), "pair"), r.commandFor(env, ""))
	}
	return nil
}
