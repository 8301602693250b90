package cli

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/pflag"

	"dupcanon/pipeline"
	"dupcanon/pipeline/ingest"
)

// maintainersFlag reads its file as it is parsed, so that a bad one stops the
// command before it has done anything.
type maintainersFlag struct{ logins []string }

func (f *maintainersFlag) add(flags *pflag.FlagSet) {
	flags.Var(f, "maintainers", "a `file` of maintainers' logins, one a line, for those who cannot list collaborators; it is remembered")
}

func (f *maintainersFlag) Type() string   { return "file" }
func (f *maintainersFlag) String() string { return "" }

func (f *maintainersFlag) Set(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	f.logins, err = ingest.ReadLogins(path, file)
	return err
}

// lookup says when a command asks GitHub who the maintainers are.
type lookup int

const (
	stayOffline lookup = iota
	askIfUnknown
	askGitHub
)

// settleMaintainers stores the list that was given, or has GitHub name the
// maintainers. If nobody knows them it warns now, not after an hour's review.
func (a *app) settleMaintainers(ctx context.Context, env *pipeline.Env, given maintainersFlag, when lookup) error {
	repo, err := env.Stored(ctx)
	if err != nil {
		return err
	}
	if given.logins != nil {
		if err := ingest.RememberMaintainers(ctx, env, given.logins); err != nil {
			return err
		}
	}
	stored, err := repo.Maintainers.Get(ctx)
	switch {
	case err != nil:
		return err
	case stored.Known() && when != askGitHub:
		return nil
	case when == stayOffline:
		a.tell("Warning: the maintainers of %s are unknown, so nothing can be closed. Sync, or pass --maintainers FILE (one login a line).", env.Repo)
		return nil
	}
	if _, err = ingest.Maintainers(ctx, env); errors.Is(err, ingest.ErrNoMaintainers) {
		a.tell("Warning: %v", err)
		return nil
	}
	return err
}
