package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"dupcanon/cli/internal/demo"
	"dupcanon/ghclient"
	"dupcanon/ghclient/sandbox"
	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/pipeline/closing"
	"dupcanon/pipeline/docs"
	"dupcanon/pipeline/ingest"
	"dupcanon/triage"
	"dupcanon/tui"
)

func (a *app) demoCommand() *cobra.Command {
	opts := tui.Options{Demo: true}
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Try the workbench on a fictional repository",
		Long: "Try the workbench on a fictional repository, with a GitHub that lives in memory. It needs no\n" +
			"network, key or token, reads none of your settings or data, and keeps nothing.\n" +
			"Without a terminal it prints the plan.",
		Example: "  dupcanon demo\n  dupcanon demo --source intent",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			env, err := a.openDemo(cmd)
			if err != nil {
				return err
			}
			if !a.hasTerminal() || a.wantsJSON() {
				return a.printDemo(cmd.Context(), env)
			}
			manual, err := demo.Documents(env.Now())
			if err != nil {
				return err
			}
			if _, err := docs.Store(cmd.Context(), env, manual); err != nil {
				return err
			}
			if err := a.workbench(cmd.Context(), env, opts); err != nil {
				return err
			}
			a.tell("Nothing of the demo is kept. For your own repository: dupcanon -R OWNER/REPO")
			return nil
		},
	}
	addTheme(cmd.Flags(), &opts.Theme)
	return cmd
}

func (a *app) printDemo(ctx context.Context, env *pipeline.Env) error {
	if a.itemType == triage.Chunk {
		return errors.New("documents have no plan to print; the demo shows them in a terminal")
	}
	a.tell("Everything in %s is fictional.", env.Repo)
	if _, err := ingest.Sync(ctx, env, ingest.SyncOptions{Types: a.types()}); err != nil {
		return err
	}
	if _, err := ingest.Maintainers(ctx, env); err != nil {
		return err
	}
	outcome, err := analyze.All(ctx, env, a.scopes(), analyze.Options{}, nil)
	if err != nil {
		return err
	}
	return a.planAndPrint(ctx, env, outcome.Boards, closing.PlanOptions{DryRun: true})
}

// openDemo returns an empty store in a temporary folder, and a sandbox that
// holds the demo's tracker.
func (a *app) openDemo(cmd *cobra.Command) (*pipeline.Env, error) {
	if a.repo != "" || a.database != "" {
		return nil, errors.New("the demo has its own repository and database; leave out --repo and --db")
	}
	dir, err := os.MkdirTemp("", "dupcanon-demo-")
	if err != nil {
		return nil, fmt.Errorf("make a folder for the demo: %w", err)
	}
	a.onClose(func() { _ = os.RemoveAll(dir) })
	env, err := a.newEnv(cmd, filepath.Join(dir, "demo.db"), dir, dir)
	if err != nil {
		return nil, err
	}
	env.Repo, env.User = demo.Repo(), demo.Viewer

	items, err := demo.Items(env.Now())
	if err != nil {
		return nil, err
	}
	github := sandbox.New(sandbox.Options{Repo: env.Repo, Viewer: demo.Viewer})
	github.Add(items...)
	if err := demo.AddPatches(github); err != nil {
		return nil, err
	}
	var people []sandbox.Collaborator
	for _, login := range demo.Maintainers() {
		people = append(people, sandbox.Collaborator{Login: login, Permission: ghclient.PermissionWrite})
	}
	github.SetCollaborators(people...)
	client, err := github.Client()
	env.Connect = func(string) (*ghclient.Client, error) { return client, nil }
	return env, err
}
