package closing

import (
	"bytes"
	"cmp"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"dupcanon/pipeline"
	"dupcanon/triage/approval"
)

// withKey lends use the key that opts name, or else dupcanon's own.
func withKey(env *pipeline.Env, opts ApproveOptions, use func(ssh.Signer) error) error {
	path := cmp.Or(opts.Key, ownKeyPath(env))
	text, err := readFile(path)
	if opts.Key == "" && errors.Is(err, fs.ErrNotExist) {
		if err = makeOwnKey(env); err == nil {
			text, err = readFile(path)
		}
	}
	if err != nil {
		return fmt.Errorf("get the signing key: %w", err)
	}
	if public, _, _, _, err := ssh.ParseAuthorizedKey(text); err == nil {
		if err := withAgent(public, use); err != nil {
			return fmt.Errorf("sign with the private half of %s: %w", path, err)
		}
		return nil
	}

	key, err := ssh.ParsePrivateKey(text)
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok {
		if locked.PublicKey != nil {
			if err := withAgent(locked.PublicKey, use); !errors.Is(err, errNotInAgent) {
				return err
			}
		}
		if opts.Passphrase == nil {
			return fmt.Errorf("the key %s has a passphrase: load it into ssh-agent with `ssh-add %[1]s`", path)
		}
		var passphrase []byte
		if passphrase, err = opts.Passphrase(); err != nil {
			return err
		}
		key, err = ssh.ParsePrivateKeyWithPassphrase(text, passphrase)
		if errors.Is(err, x509.IncorrectPasswordError) {
			return fmt.Errorf("that is not the passphrase of %s; try again", path)
		}
	}
	if err != nil {
		return fmt.Errorf("cannot use %s as an SSH key: %w", path, err)
	}
	return use(key)
}

var errNotInAgent = errors.New("ssh-agent does not hold it")

func withAgent(public ssh.PublicKey, use func(ssh.Signer) error) error {
	socket := os.Getenv("SSH_AUTH_SOCK")
	if socket == "" {
		return fmt.Errorf("%w, since none is running (SSH_AUTH_SOCK is not set): start one and use ssh-add, or give the private key", errNotInAgent)
	}
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return fmt.Errorf("%w, or cannot be reached: %w", errNotInAgent, err)
	}
	defer func() { _ = conn.Close() }()
	keys, err := agent.NewClient(conn).Signers()
	if err != nil {
		return fmt.Errorf("ask ssh-agent for its keys: %w", err)
	}
	for _, key := range keys {
		if bytes.Equal(key.PublicKey().Marshal(), public.Marshal()) {
			return use(key)
		}
	}
	return fmt.Errorf("%w: load it with ssh-add", errNotInAgent)
}

func makeOwnKey(env *pipeline.Env) error {
	_, private, err := ed25519.GenerateKey(env.Rand)
	if err != nil {
		return err
	}
	block, err := ssh.MarshalPrivateKey(private, "dupcanon")
	if err != nil {
		return err
	}
	// Unlike a rename, a link keeps the key of a process that was quicker.
	err = publish(ownKeyPath(env), pem.EncodeToMemory(block), os.Link)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// ownSigner is the holder of the key that dupcanon made.
const ownSigner = "this machine"

// trustedSigners are dupcanon's own key and the keys in the list at path, or
// else in the default list. They never come from an approval or the database.
func trustedSigners(env *pipeline.Env, path string) (approval.Signers, error) {
	list := cmp.Or(path, SignersPath(env))
	text, err := readFile(list)
	if err != nil && (path != "" || !errors.Is(err, fs.ErrNotExist)) {
		return nil, fmt.Errorf("read the allowed signers: %w", err)
	}
	signers, err := approval.ParseSigners(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", list, err)
	}

	text, err = readFile(ownKeyPath(env))
	if errors.Is(err, fs.ErrNotExist) {
		return signers, nil
	}
	var own ssh.Signer
	if err == nil {
		own, err = ssh.ParsePrivateKey(text)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use %s as an SSH key: %w", ownKeyPath(env), err)
	}
	return append(signers, approval.Signer{Name: ownSigner, Key: own.PublicKey()}), nil
}

// signerLine is the line of an allowed_signers file that trusts a key.
func signerLine(name string, key ssh.PublicKey) string {
	if strings.ContainsAny(name, " \t\"#") {
		name = fmt.Sprintf("%q", name)
	}
	return name + " " + string(bytes.TrimSpace(ssh.MarshalAuthorizedKey(key)))
}
