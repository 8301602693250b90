package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"dupcanon/pipeline"
	"dupcanon/pipeline/closing"
	"dupcanon/triage"
	"dupcanon/triage/text"
)

type approvalJSON struct {
	RunID        string             `json:"close_run_id"`
	PlanHash     string             `json:"plan_hash"`
	ApprovalFile string             `json:"approval_file"`
	ApprovedBy   string             `json:"approved_by"`
	ApprovedAt   time.Time          `json:"approved_at"`
	Accepted     map[triage.Via]int `json:"accepted"`
	Unreviewed   int                `json:"unreviewed"`
	Signer       string             `json:"allowed_signer"`
}

// onRun gives a command the flag --close-run, and runs it in that run's
// repository, wherever the user stands.
func (a *app) onRun(cmd *cobra.Command, id *string, run func(context.Context, *pipeline.Env) error) {
	cmd.Flags().StringVar(id, "close-run", "", "the `id` of the close run, as plan-close printed it")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 || *id == "" {
			return fmt.Errorf("%s takes --close-run ID, the id that plan-close printed, and no arguments", cmd.Name())
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx := cmd.Context()
		env, err := a.open(cmd)
		if err != nil {
			return err
		}
		if a.repo != "" {
			if err := a.chooseRepo(cmd, env); err != nil {
				return err
			}
		}
		repo, found, err := closing.Find(ctx, env, *id)
		if err != nil {
			return err
		}
		if t := found.Plan.Scope.Type; a.itemType != allTypes && a.itemType != t {
			return fmt.Errorf("close run %s is about %s; leave out --type", found.ID, t.Plural())
		}
		*id = found.ID
		setRepo(env, repo)
		return run(ctx, env)
	}
}

func (a *app) approveCommand() *cobra.Command {
	var opts closing.ApproveOptions
	cmd := &cobra.Command{
		Use:   "approve",
		Short: "Sign a close run's approval file",
		Long: "Sign a close run's approval file with an SSH key: one that dupcanon makes on first use, or --key.\n" +
			"Closes that nobody reviewed can be signed only once the precision gate is met.",
		Example: "  dupcanon approve --close-run 7k2m9xq4\n  dupcanon approve --close-run 7k2m9xq4 --key ~/.ssh/id_ed25519.pub",
	}
	a.onRun(cmd, &opts.RunID, func(ctx context.Context, env *pipeline.Env) error {
		opts.Confirm = func(run triage.CloseRun, s closing.Summary) error {
			a.tell("Close run %s closes %s of %s: %s.", run.ID, text.Count(s.Closes, run.Plan.Scope.Type.Policy().Noun), env.Repo, s.Breakdown())
			if s.Unreviewed > 0 {
				a.tell("The precision gate is met: %d of %d labelled closes were right.", s.Gate.Correct, s.Gate.Labelled)
			}
			return insist(a.ask(ctx, "signing", fmt.Sprintf("Sign it as %s?", env.User)))
		}
		if a.inTTY && a.errTTY {
			opts.Passphrase = func() ([]byte, error) { return a.askSecret(ctx, "Passphrase for "+opts.Key+": ") }
		}
		approved, err := closing.Approve(ctx, env, opts)
		if errors.Is(err, closing.ErrNeedsReview) {
			return fmt.Errorf("%w with `dupcanon plan-close --accepted-only`", err)
		}
		if err != nil {
			return err
		}
		if !approved.Trusted {
			a.tell("To apply it, add this line to %s:\n%s", closing.SignersPath(env), approved.SignerLine)
		}
		if a.wantsJSON() {
			return a.printJSON(approvalJSON{
				opts.RunID, approved.Run.Hash, approved.ApprovalFile, approved.By, approved.At,
				approved.Summary.Accepted, approved.Summary.Unreviewed, approved.SignerLine,
			})
		}
		a.say("Signed %s", approved.ApprovalFile)
		next := "dupcanon apply-close --close-run " + opts.RunID
		if opts.ApprovalFile != "" {
			next += " --approval-file " + opts.ApprovalFile
		}
		a.tell("Next: %s", next)
		return nil
	})
	cmd.Flags().StringVar(&opts.ApprovalFile, "approval-file", "", "the `file` to sign (default: the run's own)")
	cmd.Flags().StringVar(&opts.Key, "key", "", "the `file` of a private SSH key, or of a public one that ssh-agent holds")
	return cmd
}
