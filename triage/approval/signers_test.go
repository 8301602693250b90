package approval_test

import (
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"dupcanon/triage/approval"
)

func publicLine(seed byte) string {
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(testKey(seed).PublicKey())))
}

func TestSigners(t *testing.T) {
	for list, want := range map[string]string{
		"alice KEY":                               "alice",
		"KEY alice@laptop":                        "alice@laptop",
		`"Alice Liddell" KEY a comment`:           "Alice Liddell",
		"\ufeff# Team\r\n\r\n  a@x,b@x\tKEY \r\n": "a@x,b@x",
		"bob " + publicLine(2) + "\nalice KEY":    "alice",
		`alice namespaces="git,dup*" KEY`:         "alice",
		`alice valid-after="20260101Z" KEY`:       "alice",
		"bob " + publicLine(2):                    "",
		"# alice KEY":                             "",
		`alice namespaces="git" KEY`:              "",
		`alice namespaces="*,!dupcanon" KEY`:      "",
		`alice valid-before="202604011159Z" KEY`:  "",
		`alice valid-after="20260401120001Z" KEY`: "",
		`alice cert-authority,namespaces="*" KEY`: "",
		"alice":                            "line 1: it is not a name followed by a public key",
		"\nAlice Liddell KEY":              `line 2: "Liddell" is not an option`,
		`alice valid-before="1 April" KEY`: `line 1: "1 April" is not a time`,
	} {
		signers, err := approval.ParseSigners([]byte(strings.ReplaceAll(list, "KEY", publicLine(1))))
		signer, _ := signers.Find(testKey(1).PublicKey(), signedAt)
		if err != nil && (want == "" || !strings.HasPrefix(err.Error(), want)) || err == nil && signer.Name != want {
			t.Errorf("%q gives %q and %v, want %q", list, signer.Name, err, want)
		}
	}
}

func FuzzParseSigners(f *testing.F) {
	f.Add(`"a b" namespaces="*",valid-after="20260101Z" ` + publicLine(1) + " comment\n" + publicLine(1))
	f.Fuzz(func(t *testing.T, list string) {
		signers, _ := approval.ParseSigners([]byte(list))
		if _, found := signers.Find(testKey(2).PublicKey(), signedAt); found {
			t.Error("it trusts a key that it does not list")
		}
	})
}
