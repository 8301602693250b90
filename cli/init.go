package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/cli/go-gh/v2/pkg/auth"
	"github.com/cli/go-gh/v2/pkg/repository"
	"github.com/spf13/cobra"

	"dupcanon/cli/internal/settings"
	"dupcanon/db"
	"dupcanon/ghclient"
	"dupcanon/llm"
	"dupcanon/triage/text"
)

// checkTimeout keeps init from sitting through a service's retries.
const checkTimeout = 20 * time.Second

type checkStatus string

const (
	checkOK      checkStatus = "ok"
	checkWarning checkStatus = "warning"
	checkFailed  checkStatus = "failed"
)

// check is one line of init. Where it is not ok, Detail says how to fix it.
type check struct {
	Name   string      `json:"name"`
	Status checkStatus `json:"status"`
	Detail string      `json:"detail"`
	err    error
}

func passed(name, format string, args ...any) check {
	return check{Name: name, Status: checkOK, Detail: fmt.Sprintf(format, args...)}
}

func failed(name string, err error) check {
	return check{Name: name, Status: checkFailed, Detail: err.Error(), err: err}
}

// checksError names the checks that failed. Their details are already printed,
// but the exit code depends on them.
type checksError struct{ failed []check }

func (e checksError) Error() string {
	return fmt.Sprintf("%s failed, first the %s: %s", text.Count(len(e.failed), "check"), e.failed[0].Name, e.failed[0].Detail)
}

func (e checksError) Unwrap() error { return e.failed[0].err }

func (a *app) initCommand() *cobra.Command {
	var (
		m          models
		callModels bool
	)
	cmd := &cobra.Command{
		Use:     "init",
		Short:   "Check the database, the GitHub login and the model settings",
		Example: "  dupcanon init\n  dupcanon init --db postgres://USER@HOST/DATABASE --call-models",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			if err := settings.Load(ctx, a.errOut); err != nil {
				return err
			}
			checks := append(a.checkDatabase(ctx), a.checkGitHub(ctx), checkEmbedder(ctx, &m, callModels), checkJudge(ctx, &m, callModels))
			return a.printChecks(checks)
		},
	}
	m.addJudgeFlags(cmd.Flags())
	m.addEmbedFlags(cmd.Flags(), "embed-")
	cmd.Flags().BoolVar(&callModels, "call-models", false, "also send each model a few fixed words, to prove its key and name")
	return cmd
}

func (a *app) printChecks(checks []check) error {
	var bad checksError
	for _, c := range checks {
		if c.Status == checkFailed {
			bad.failed = append(bad.failed, c)
		}
		if !a.wantsJSON() {
			a.say("%-8s %-9s %s", c.Status, c.Name, c.Detail)
		}
	}
	if a.wantsJSON() {
		if err := a.printJSON(struct {
			OK     bool    `json:"ok"`
			Checks []check `json:"checks"`
		}{len(bad.failed) == 0, checks}); err != nil {
			return err
		}
	}
	if len(bad.failed) > 0 {
		return bad
	}
	return nil
}

func (a *app) checkDatabase(ctx context.Context) []check {
	store, err := db.Open(ctx, a.databaseLocation())
	if err != nil {
		return []check{failed("database", err)}
	}
	a.onClose(func() { _ = store.Close() })
	health, err := store.Health(ctx)
	if err != nil {
		return []check{failed("database", err)}
	}
	return []check{
		passed("database", "%s at %s", health.Dialect, health.Location),
		passed("schema", "version %d", health.SchemaVersion),
		passed("pgvector", "%s", cmp.Or(health.VectorVersion, "not needed with SQLite")),
	}
}

func (a *app) checkGitHub(ctx context.Context) check {
	const name = "github"
	host, _ := auth.DefaultHost()
	if plainName.MatchString(a.repo) {
		return passed(name, "not needed for documents; a repository is named OWNER/REPO")
	}
	if a.repo != "" {
		repo, err := repository.Parse(a.repo)
		if err != nil {
			return failed(name, fmt.Errorf("--repo: %w", err))
		}
		host = repo.Host
	}
	client, err := ghclient.New(ghclient.Options{Host: host, Log: slog.New(slog.DiscardHandler)})
	if errors.Is(err, ghclient.ErrNotAuthenticated) {
		return check{Name: name, Status: checkWarning, Detail: err.Error() + ". Importing and reviewing work without it."}
	}
	if err != nil {
		return failed(name, err)
	}
	return within(ctx, name, host, func(ctx context.Context) (string, error) {
		login, err := client.Viewer(ctx)
		return fmt.Sprintf("logged in to %s as %s", host, login), err
	})
}

// within runs a check that calls a server.
func within(ctx context.Context, name, host string, call func(context.Context) (string, error)) check {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	detail, err := call(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("%s gave no good answer in %s; check the network and the address", host, checkTimeout)
	}
	if err != nil {
		return failed(name, err)
	}
	return passed(name, "%s", detail)
}

func checkModel(ctx context.Context, name string, info llm.Info, call bool, try func(context.Context) error) check {
	if !call {
		return passed(name, "%s at %s (not called; --call-models tries it)", info.Model, info.Host)
	}
	return within(ctx, name, info.Host, func(ctx context.Context) (string, error) {
		return fmt.Sprintf("%s at %s answers", info.Model, info.Host), try(ctx)
	})
}

func checkEmbedder(ctx context.Context, m *models, call bool) check {
	const name = "embedder"
	embedder, err := m.embedder(ctx)
	if err != nil {
		return failed(name, err)
	}
	if embedder == nil {
		return passed(name, "none, so retrieval is lexical; for a model, set %s or %s", settings.GeminiKey, settings.EmbedProvider)
	}
	return checkModel(ctx, name, embedder.Info(), call, func(ctx context.Context) error {
		_, _, err := embedder.Embed(ctx, []string{"dupcanon is checking its settings"})
		return err
	})
}

func checkJudge(ctx context.Context, m *models, call bool) check {
	const name = "judge"
	generator, err := m.generator(ctx)
	if err != nil {
		return failed(name, err)
	}
	if generator == nil {
		return passed(name, "local rules; for a model, set %s or %s", settings.GeminiKey, settings.JudgeProvider)
	}
	return checkModel(ctx, name, generator.Info(), call, func(ctx context.Context) error {
		_, err := generator.Generate(ctx, llm.Request{Prompt: "Reply with the word OK."})
		return err
	})
}
