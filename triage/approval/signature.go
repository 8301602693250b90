package approval

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"

	"dupcanon/triage"
	"dupcanon/triage/plan"
)

// namespace keeps a signature made for anything else, such as a commit, from
// passing for an approval.
const namespace = "dupcanon"

// ErrUnsigned is an approval file that nobody has signed.
var ErrUnsigned = errors.New("it is not signed")

// Sign returns the file as approved by someone at some time.
func (f File) Sign(key ssh.Signer, by string, at time.Time) (File, error) {
	f.ApprovedBy, f.ApprovedAt = by, new(at.UTC().Truncate(time.Second))
	text, err := f.Encode()
	if err != nil {
		return File{}, err
	}
	_, message, err := parse(text)
	if err != nil {
		return File{}, err
	}
	signature, err := sshsig.Sign(bytes.NewReader(message), key, sshsig.HashSHA512, namespace)
	if err != nil {
		return File{}, err
	}
	f.Signature = string(sshsig.Armor(signature))
	return f, nil
}

// Intact returns an error if a run's rows no longer give the hash that it was
// stored with.
func Intact(run triage.CloseRun) error {
	if plan.Hash(run.Plan) != run.Hash {
		return fmt.Errorf("close run %s was altered in the database: its rows no longer give its hash; make a new one with plan-close", run.ID)
	}
	return nil
}

// Verify checks that text is a signed and unaltered approval of the run.
// It returns the key that signed, which the caller has yet to trust.
func Verify(text []byte, run triage.CloseRun) (File, ssh.PublicKey, error) {
	f, message, err := parse(text)
	if err != nil {
		return File{}, nil, err
	}
	if f.Signature == "" {
		return File{}, nil, cmp.Or(f.Describes(run), ErrUnsigned)
	}
	signature, err := sshsig.Unarmor([]byte(f.Signature))
	if err != nil || string(sshsig.Armor(signature)) != f.Signature {
		return File{}, nil, errors.New("it was altered: its signature is damaged")
	}
	if sshsig.Verify(bytes.NewReader(message), signature, signature.PublicKey, signature.HashAlgorithm, namespace) != nil {
		return File{}, nil, errors.New("it was altered after it was signed: the signature does not match")
	}
	if err := f.Describes(run); err != nil {
		return File{}, nil, err
	}
	if f.ApprovedBy == "" || f.ApprovedAt == nil {
		return File{}, nil, errors.New("it does not say who approved it, and when")
	}
	if f.Unreviewed > 0 && f.Gate == nil {
		return File{}, nil, errors.New("it covers unreviewed closes, and records no precision gate")
	}
	return f, signature.PublicKey, nil
}
