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
)

// verify returns the approval of a run, and whose key signed it, if the run is
// as it was signed and the key is trusted.
func verify(ctx context.Context, env *pipeline.Env, repo *db.Repo, run triage.CloseRun, opts ApplyOptions) (approval.File, approval.Signer, error) {
	fail := func(err error) (approval.File, approval.Signer, error) {
		return approval.File{}, approval.Signer{}, err
	}
	if err := approval.Intact(run); err != nil {
		return fail(err)
	}
	where := cmp.Or(opts.ApprovalFile, approvalPath(env, run.ID))
	text, err := readFile(where)
	if opts.ApprovalFile == "" && errors.Is(err, fs.ErrNotExist) {
		// It was planned and signed on another machine.
		stored, err := repo.CloseRuns.Approval(ctx, run.ID)
		if err != nil {
			return fail(err)
		}
		where, text = "the approval in the database", []byte(stored.File)
	} else if err != nil {
		return fail(fmt.Errorf("read the approval file: %w", err))
	}

	file, key, err := approval.Verify(text, run)
	if err != nil {
		remedy := "restore it, or run plan-close and approve again"
		if errors.Is(err, approval.ErrUnsigned) {
			remedy = "sign it with `dupcanon approve --close-run " + run.ID + "`"
		}
		return fail(fmt.Errorf("cannot apply with %s: %w; %s", where, err, remedy))
	}
	signers, err := trustedSigners(env, opts.AllowedSigners)
	if err != nil {
		return fail(err)
	}
	signer, trusted := signers.Find(key, env.Now())
	if !trusted {
		return fail(fmt.Errorf("cannot apply with %s: its signer is unknown. If %s confirms that the key %s is theirs, add this line to %s:\n%s",
			where, file.ApprovedBy, ssh.FingerprintSHA256(key), cmp.Or(opts.AllowedSigners, SignersPath(env)), signerLine(file.ApprovedBy, key)))
	}
	return file, signer, nil
}
