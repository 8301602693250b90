package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/cli/go-gh/v2/pkg/repository"
	"github.com/spf13/cobra"

	"dupcanon/pipeline"
	"dupcanon/triage"
)

// plainName is what names a collection of documents and no repository.
var plainName = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN._-]*$`)

// chooseRepo points env at the repository of --repo, or of this checkout.
func (a *app) chooseRepo(cmd *cobra.Command, env *pipeline.Env) error {
	if plainName.MatchString(a.repo) {
		return a.chooseCollection(cmd, env)
	}
	form := "OWNER/REPO"
	if commandName(cmd) == "docs" {
		form = "NAME"
	}
	var (
		found repository.Repository
		err   error
	)
	if a.repo != "" {
		if found, err = repository.Parse(a.repo); err != nil {
			return fmt.Errorf("--repo: %w; documents may also go by a name of letters, digits, dots and dashes", err)
		}
	} else if found, err = repository.Current(); err != nil {
		return errors.New("no repository: this is not a checkout of one on GitHub; name it with --repo " + form + storedRepos(cmd.Context(), env))
	}
	setRepo(env, triage.Repo{Host: found.Host, Owner: found.Owner, Name: found.Name})
	return nil
}

// chooseCollection implies --type doc, since a plain name holds nothing else.
func (a *app) chooseCollection(cmd *cobra.Command, env *pipeline.Env) error {
	if !takesChunks(cmd) || a.itemType != allTypes && a.itemType != triage.Chunk {
		return fmt.Errorf("--repo: %q has no owner; issues and pull requests need OWNER/REPO, and a plain name is only for documents", a.repo)
	}
	a.itemType = triage.Chunk
	setRepo(env, triage.Repo{Name: a.repo})
	return a.checkType(cmd, nil)
}

func setRepo(env *pipeline.Env, repo triage.Repo) {
	env.Repo, env.User = repo, userName(cmp.Or(repo.Host, triage.DefaultHost))
}

func storedRepos(ctx context.Context, env *pipeline.Env) string {
	repos, err := env.Store.Repos(ctx)
	if err != nil || len(repos) == 0 {
		return ", or try `dupcanon demo`"
	}
	names := make([]string, len(repos))
	for i, repo := range repos {
		names[i] = repo.String()
	}
	return " (the database has " + strings.Join(names, ", ") + ")"
}
