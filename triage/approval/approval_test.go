package approval_test

import (
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/text/encoding/unicode"

	"dupcanon/triage"
	"dupcanon/triage/approval"
	"dupcanon/triage/plan"
)

var signedAt = time.Date(2026, 4, 1, 12, 0, 0, 0, time.UTC)

func testKey(seed byte) ssh.Signer {
	key, err := ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, ed25519.SeedSize)))
	if err != nil {
		panic(err)
	}
	return key
}

// goldenRun is the run that testdata/format1.json approves. Neither may ever
// change: approvals that people hold must go on verifying.
func goldenRun() triage.CloseRun {
	p := triage.Plan{
		Repo:       triage.Repo{Host: "github.com", Owner: "Acme", Name: "widgets"},
		Scope:      triage.Scope{Type: triage.Issue, Source: triage.SourceRaw},
		Thresholds: triage.Thresholds{MinEdge: 0.85, MinGap: 0.015, MinClose: 0.9},
		Comment:    "Closing as duplicate of {}. If this is incorrect, please contact us.",
		Rows: []triage.Row{
			{Number: 2, Canonical: 1, Action: triage.RowClose, Review: triage.Accepted, Via: triage.ViaKey, ItemHash: "b", CanonicalHash: "a"},
			{Number: 3, Canonical: 1, Action: triage.RowClose, Review: triage.Unreviewed, ItemHash: "c", CanonicalHash: "a"},
			{Number: 4, Canonical: 1, Action: triage.RowSkip, SkipReason: triage.SkipLocked, ItemHash: "d", CanonicalHash: "a"},
		},
	}
	return triage.CloseRun{ID: "7k2m9xq4", Plan: p, Hash: plan.Hash(p), CreatedBy: "planner", CreatedAt: signedAt.Add(-time.Hour)}
}

func golden(t testing.TB) string {
	text, err := os.ReadFile("testdata/format1.json")
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func sign(t *testing.T, f approval.File) []byte {
	f, err := f.Sign(testKey(1), "zoë <signer>", signedAt)
	if err != nil {
		t.Fatal(err)
	}
	text, err := f.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestFormat1StaysAsItIs(t *testing.T) {
	f := approval.New(goldenRun())
	if _, _, err := approval.Verify(sign(t, f), goldenRun()); err == nil || !strings.Contains(err.Error(), "no precision gate") {
		t.Errorf("without a gate, the error is %v", err)
	}
	f.Gate = approval.EvidenceOf(triage.Gate{Labelled: 100, Correct: 96, Samples: []string{"s1"}, Binding: triage.Binding{
		Retrieval: "hybrid", Embedder: "embedder", Judge: triage.Judge{Provider: "openai", Model: "judge", PromptVersion: 1},
	}})
	text := sign(t, f)
	if string(text) != golden(t) {
		t.Errorf("the file is now:\n%s", text)
	}
}

func TestReformattingDoesNotMatter(t *testing.T) {
	original := golden(t)
	var fields map[string]any
	if err := json.Unmarshal([]byte(original), &fields); err != nil {
		t.Fatal(err)
	}
	sorted, _ := json.Marshal(fields)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(original)
	for name, text := range map[string]string{
		"as written":         original,
		"sorted on one line": string(sorted),
		"Windows line ends":  strings.ReplaceAll(original, "\n", "\r\n"),
		"tabs":               strings.ReplaceAll(original, "  ", "\t"),
		"a byte order mark":  "\ufeff" + original,
		"UTF-16":             utf16,
		"other escapes":      strings.NewReplacer("ë", `\u00eb`, "/", `\/`, `\u003c`, "<").Replace(original),
		"other numerals":     strings.Replace(original, "0.015", "1.50e-2", 1),
	} {
		f, key, err := approval.Verify([]byte(text), goldenRun())
		if err != nil || f.ApprovedBy != "zoë <signer>" || !bytes.Equal(key.Marshal(), testKey(1).PublicKey().Marshal()) {
			t.Errorf("%s: approved by %q, %v", name, f.ApprovedBy, err)
		}
	}
}

func TestAnyOtherChangeDoes(t *testing.T) {
	original := golden(t)
	altered := map[string]string{
		"a new field":           strings.Replace(original, "{", `{"note": "",`, 1),
		"a new inner field":     strings.Replace(original, `"number": 2`, `"number": 2, "note": null`, 1),
		"a field twice":         strings.Replace(original, "{", `{"approved_by": "keeper",`, 1),
		"a field in capitals":   strings.Replace(original, `"signature"`, `"Signature"`, 1),
		"text in the signature": strings.Replace(original, `SIGNATURE-----\n"`, `SIGNATURE-----\nmore"`, 1),
		"a second document":     original + "{}",
		"half of it":            original[:len(original)/2],
		"nothing":               "",
		"deep nesting":          strings.Repeat(`{"a":`, 100_000),
	}
	for i := range len(original) {
		if c := original[i]; c > ' ' {
			altered[original[max(0, i-30):i]+"["+string(c)+"]"] = original[:i] + string(c^1) + original[i+1:]
		}
	}
	for name, text := range altered {
		if _, _, err := approval.Verify([]byte(text), goldenRun()); err == nil {
			t.Errorf("it verifies with %s", name)
		}
	}
}

func TestAnUnsignedFileSaysSo(t *testing.T) {
	text, err := approval.New(goldenRun()).Encode()
	if err == nil {
		_, _, err = approval.Verify(text, goldenRun())
	}
	if !errors.Is(err, approval.ErrUnsigned) {
		t.Error(err)
	}
}

func FuzzVerify(f *testing.F) {
	want, _, err := approval.Verify([]byte(golden(f)), goldenRun())
	if err != nil {
		f.Fatal(err)
	}
	f.Add([]byte(golden(f)))
	f.Add([]byte(`{"format": 1, "signature": "x"}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if got, _, err := approval.Verify(text, goldenRun()); err == nil && !reflect.DeepEqual(got, want) {
			t.Errorf("it verifies as %+v", got)
		}
	})
}
