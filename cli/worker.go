package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"dupcanon/cli/internal/flagval"
	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/pipeline/workers"
)

func (a *app) workerCommand() *cobra.Command {
	var m models
	opts := workers.Options{Version: version(), Tell: a.tell}
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Make the model calls of `run --workers`, until interrupted",
		Long: "Make the model calls of `run --workers`, until interrupted. A worker embeds, writes intent\n" +
			"cards and judges for every repository in a Postgres database. It takes only jobs for the\n" +
			"models that it has, from the same version of dupcanon. It never writes to GitHub.",
		Example: "  dupcanon worker --db postgres://USER@HOST/DATABASE\n" +
			"  dupcanon worker --provider openai --base-url http://localhost:11434/v1 --model qwen3",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			env, err := a.open(cmd)
			if err != nil {
				return err
			}
			if err := m.choose(cmd.Context(), env); err != nil {
				return err
			}
			if opts.Name, err = os.Hostname(); err != nil {
				opts.Name = "worker"
			}
			if err := workers.Serve(cmd.Context(), env, opts); err != nil {
				return err
			}
			a.tell("Stopped. Other workers take what is left.")
			return nil
		},
	}
	flags := cmd.Flags()
	m.addJudgeFlags(flags)
	flags.Var(flagval.Count(&opts.JudgeCalls, analyze.DefaultJudgeWorkers, 1, maxWorkers), "judge-workers", "calls to the judge at once")
	m.addEmbedFlags(flags, "embed-")
	flags.Var(flagval.Count(&opts.EmbedCalls, analyze.DefaultEmbedWorkers, 1, maxWorkers), "embed-workers", "calls to the embedder at once")
	return cmd
}

// hireWorkers hands env's model calls to the workers, until the command ends.
func (a *app) hireWorkers(ctx context.Context, env *pipeline.Env, t *tuning) error {
	opts := workers.CrewOptions{Version: version()}
	if t.maxCalls != noCap {
		opts.MaxCalls = &t.maxCalls
	}
	crew, err := workers.Hire(ctx, env, opts)
	if err != nil {
		return err
	}
	a.onClose(crew.Close)
	env.Dispatcher = crew
	if env.Generator == nil && env.Embedder == nil {
		a.tell("No model is chosen, so workers have nothing to do. Give this command the provider and model that they have.")
		return nil
	}
	roll, err := crew.Roll(ctx)
	if err == nil {
		a.tell("%s", roll)
	}
	return err
}
