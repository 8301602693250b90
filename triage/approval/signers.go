package approval

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"dupcanon/triage"

	"golang.org/x/crypto/ssh"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Signer is a key whose approvals count.
type Signer struct {
	// Name is whose key it is, as the list of signers has it.
	Name string
	Key  ssh.PublicKey

	validAfter, validBefore time.Time
}

// Signers are the keys whose approvals count.
type Signers []Signer

// Find returns the signer who holds a key that is valid at that time.
func (s Signers) Find(key ssh.PublicKey, at time.Time) (Signer, bool) {
	for _, signer := range s {
		valid := !at.Before(signer.validAfter) && (signer.validBefore.IsZero() || !at.After(signer.validBefore))
		if valid && bytes.Equal(signer.Key.Marshal(), key.Marshal()) {
			return signer, true
		}
	}
	return Signer{}, false
}

// ParseSigners reads an allowed_signers file, as ssh-keygen(1) describes it. It
// leaves out certificate authorities and keys that are limited to other
// namespaces. A line may also be a bare public key.
func ParseSigners(text []byte) (Signers, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, err
	}
	var signers Signers
	for i, line := range strings.Split(triage.UnixLines(string(text)), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		signer, applies, err := parseSigner(line)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		if applies {
			signers = append(signers, signer)
		}
	}
	return signers, nil
}

func parseSigner(line string) (s Signer, applies bool, err error) {
	key, comment, options, _, err := ssh.ParseAuthorizedKey([]byte(line))
	if err == nil && len(options) == 0 {
		return Signer{Name: cmp.Or(comment, ssh.FingerprintSHA256(key)), Key: key}, true, nil
	}
	s.Name = strings.Fields(line)[0]
	rest := line[len(s.Name):]
	if quoted, ok := strings.CutPrefix(line, `"`); ok {
		s.Name, rest, _ = strings.Cut(quoted, `"`)
	}
	if s.Key, _, options, _, err = ssh.ParseAuthorizedKey([]byte(rest)); err != nil {
		return Signer{}, false, errors.New("it is not a name followed by a public key, as in `alice ssh-ed25519 AAAA...`")
	}
	applies = true
	for _, option := range options {
		name, value, _ := strings.Cut(option, "=")
		switch value = strings.Trim(value, `"`); strings.ToLower(name) {
		case "cert-authority":
			applies = false
		case "namespaces":
			applies = applies && admitsNamespace(value)
		case "valid-after":
			s.validAfter, err = parseTime(value)
		case "valid-before":
			s.validBefore, err = parseTime(value)
		default:
			err = fmt.Errorf("%q is not an option; a name with a space needs quotes", name)
		}
		if err != nil {
			return Signer{}, false, err
		}
	}
	return s, applies, nil
}

func admitsNamespace(patterns string) (admits bool) {
	for pattern := range strings.SplitSeq(patterns, ",") {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if matches, _ := path.Match(pattern, namespace); matches {
			if negated {
				return false
			}
			admits = true
		}
	}
	return admits
}

func parseTime(value string) (time.Time, error) {
	zone := time.Local
	digits, utc := strings.CutSuffix(value, "Z")
	if utc {
		zone = time.UTC
	}
	for _, layout := range []string{"20060102", "200601021504", "20060102150405"} {
		if t, err := time.ParseInLocation(layout, digits, zone); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time: write it as YYYYMMDD or YYYYMMDDHHMM", value)
}
