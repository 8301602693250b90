package closing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"golang.org/x/crypto/ssh"

	"dupcanon/db"
	"dupcanon/pipeline"
	"dupcanon/triage"
	"dupcanon/triage/approval"
	"dupcanon/triage/plan"
)

// ErrNeedsReview is a plan whose unreviewed closes keep it from being signed.
// Its accepted ones alone could be.
var ErrNeedsReview = errors.New("review them, or plan the accepted closes alone")

// ApproveOptions say which run to sign, and how.
type ApproveOptions struct {
	RunID string
	// ApprovalFile is the run's own by default.
	ApprovalFile string
	// Key is the file of a private SSH key, or of a public one whose private half
	// is in ssh-agent. By default it is a key that is made on first use.
	Key string
	// Passphrase, if set, is asked for a protected key that no agent holds.
	Passphrase func() ([]byte, error)
	// Confirm, if set, is asked before signing. Its error is returned.
	Confirm func(triage.CloseRun, Summary) error
}

// Approved is a signature that was made.
type Approved struct {
	Signed
	Summary      Summary
	ApprovalFile string
	// Trusted says that this machine would apply the run. Any other needs
	// SignerLine in its list of allowed signers.
	Trusted    bool
	SignerLine string
}

// Approve signs a run's approval file, and keeps a copy in the store.
func Approve(ctx context.Context, env *pipeline.Env, opts ApproveOptions) (Approved, error) {
	repo, run, err := findRun(ctx, env, opts.RunID)
	if err != nil {
		return Approved{}, err
	}
	if err := approval.Intact(run); err != nil {
		return Approved{}, err
	}
	a := Approved{Signed: Signed{Run: run, By: env.User}, ApprovalFile: cmp.Or(opts.ApprovalFile, approvalPath(env, run.ID))}
	if err := checkUnsigned(a.ApprovalFile, run); err != nil {
		return Approved{}, err
	}
	if a.Summary, err = signable(ctx, env, repo, run); err != nil {
		return Approved{}, err
	}
	if opts.Confirm != nil {
		if err := opts.Confirm(run, a.Summary); err != nil {
			return Approved{}, err
		}
	}

	file := approval.New(run)
	if file.Unreviewed > 0 {
		file.Gate = approval.EvidenceOf(a.Summary.Gate)
	}
	err = withKey(env, opts, func(key ssh.Signer) error {
		signers, err := trustedSigners(env, "")
		if err != nil {
			return err
		}
		_, a.Trusted = signers.Find(key.PublicKey(), env.Now())
		a.SignerLine = signerLine(env.User, key.PublicKey())
		file, err = file.Sign(key, env.User, env.Now())
		return err
	})
	if err != nil {
		return Approved{}, err
	}
	text, err := file.Encode()
	if err != nil {
		return Approved{}, err
	}
	if err := replaceFile(a.ApprovalFile, text); err != nil {
		return Approved{}, fmt.Errorf("write the approval file: %w", err)
	}
	a.At, a.Left = *file.ApprovedAt, a.Summary.Closes
	env.Log.Info("close run approved", "repo", repo.Name().String(), "close_run_id", run.ID, "closes", a.Summary.Closes)
	return a, repo.CloseRuns.Approve(ctx, run.ID, db.Approval{By: a.By, At: a.At, File: string(text)})
}

// checkUnsigned refuses a file that says something else than the run: whoever
// struck a close from it would believe that they had signed less.
func checkUnsigned(path string, run triage.CloseRun) error {
	text, err := readFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("read the approval file: %w", err)
	}
	file, err := approval.Parse(text)
	if err == nil {
		err = file.Describes(run)
	}
	if err != nil {
		return fmt.Errorf("cannot sign %s: %w. Editing the file changes no plan: decide the pairs, and run plan-close again", path, err)
	}
	return nil
}

func signable(ctx context.Context, env *pipeline.Env, repo *db.Repo, run triage.CloseRun) (Summary, error) {
	board, err := boardOf(ctx, repo, run)
	if err != nil {
		return Summary{}, err
	}
	s, err := Describe(ctx, inRepo(env, repo), board, run.Plan)
	switch {
	case err != nil || s.Blocked == "":
		return s, err
	case s.Closes > 0:
		return s, fmt.Errorf("cannot sign close run %s: %s; %w", run.ID, s.Blocked, ErrNeedsReview)
	default:
		return s, fmt.Errorf("cannot sign close run %s: %s", run.ID, s.Blocked)
	}
}

// boardOf is the board as of now under a run's thresholds, with live items in
// place of the stored ones.
func boardOf(ctx context.Context, repo *db.Repo, run triage.CloseRun, live ...triage.Item) (*plan.Board, error) {
	facts, err := repo.Facts(ctx, run.Plan.Scope)
	if err != nil {
		return nil, err
	}
	facts.Setup.Thresholds = run.Plan.Thresholds
	for _, item := range live {
		if stored := facts.Item(item.Number); stored != nil {
			*stored = item
		}
	}
	return plan.New(&facts), nil
}

func inRepo(env *pipeline.Env, repo *db.Repo) *pipeline.Env {
	turned := *env
	turned.Repo = repo.Name()
	return &turned
}
