package closing

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"dupcanon/triage/approval"
)

var loginForm = regexp.MustCompile(`^[A-Za-z0-9][\w-]*$`)

// checkTwoPeople enforces a repository's rule that the signer does not apply.
// Neither is taken at their word: the signer is whoever the allowed signers say
// holds the key, and the applier whoever GitHub says holds the token.
func (w *writer) checkTwoPeople(ctx context.Context, signersPath string, approved approval.File, key ssh.PublicKey) error {
	rules, err := w.repo.TeamRules(ctx)
	if err != nil || !rules.TwoPeople {
		return err
	}
	signers, err := trustedSigners(w.env, signersPath)
	if err != nil {
		return err
	}
	var holders []string
	for _, s := range signers {
		if bytes.Equal(s.Key.Marshal(), key.Marshal()) {
			holders = append(holders, strings.Split(s.Name, ",")...)
		}
	}
	login, err := w.client.Viewer(ctx)
	if err != nil {
		return err
	}

	const remedy = "have someone else apply it, or sign it"
	refuse := func(format string, args ...any) error {
		return fmt.Errorf("on %s one person signs and another applies, as %s has set, and %s", w.repo.Name(), rules.By, fmt.Sprintf(format, args...))
	}
	isApplier := func(name string) bool { return strings.EqualFold(name, login) }
	switch {
	case slices.Contains(holders, ownSigner):
		return refuse("this run was signed with this machine's own key: %s", remedy)
	case slices.ContainsFunc(holders, isApplier), isApplier(approved.ApprovedBy):
		return refuse("this run was signed by %s, who is logged in to GitHub here: %s", login, remedy)
	case !slices.ContainsFunc(holders, loginForm.MatchString):
		return refuse("the allowed signers give its key to %s, which is no GitHub login: start that line with its holder's login", strings.Join(holders, ","))
	default:
		return nil
	}
}
