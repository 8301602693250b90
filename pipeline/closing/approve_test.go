package closing_test

import (
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"dupcanon/db/dbtest"
	"dupcanon/ghclient/sandbox"
	"dupcanon/pipeline/closing"
	"dupcanon/triage"
	"dupcanon/triage/approval"
	"dupcanon/triage/gate"
)

func TestAnUnchangedPlanKeepsItsRunUntilApplied(t *testing.T) {
	eachStore(t, func(w *world) {
		signed := w.sign()
		text, err := os.ReadFile(signed.ApprovalFile)
		w.must(errors.Join(err, os.Remove(signed.ApprovalFile)))
		again := w.plan(closing.PlanOptions{})
		if restored, _ := os.ReadFile(again.ApprovalFile); again.Run.ID != signed.Run.ID || !again.Signed || string(restored) != string(text) {
			w.Fatalf("the run is %s, signed: %t; want %s with its file", again.Run.ID, again.Signed, signed.Run.ID)
		}

		w.hub.Comment(1, "author1", "Keep this one.")
		w.hub.Comment(2, "author2", "Wait.")
		w.hub.Comment(3, "author3", "Wait.")
		w.expect("2 skipped, 3 skipped")(w.apply(signed))
		last, err := closing.LastSigned(w.Context(), w.env, w.scope)
		if w.must(err); last.Run.ID != signed.Run.ID || last.Left != 0 || last.Applied.IsZero() {
			w.Errorf("the last signed run is %+v", last)
		}
		next := w.sign()
		if next.Run.Hash != signed.Run.Hash || next.Run.ID == signed.Run.ID {
			w.Fatal("the same plan got no new run after its apply")
		}
		w.expect("2 closed, 3 closed")(w.apply(next))
	})
}

func TestChanges(t *testing.T) {
	w := onSQLite(t)
	w.must(w.decide(triage.Accept, 4, 1))
	before := w.board().Plan
	w.must(errors.Join(w.decide(triage.Reject, 2, 1), w.decide(triage.Accept, 5, 1)))
	w.hub.Edit(3, "Reworded", "")
	w.sync()
	w.must(w.decide(triage.Accept, 3, 1))
	var got []string
	for _, c := range closing.Changes(before, w.board().Plan) {
		got = append(got, fmt.Sprint(c.Number, c.Before != nil, c.After != nil))
	}
	if want := "2 true false; 3 true true; 5 false true"; strings.Join(got, "; ") != want {
		t.Errorf("the changes are %q, want %q", got, want)
	}
}

// label adds a finished sample of a hundred pairs into #1, from first on.
func (w *world) label(first int, answer triage.Answer) {
	facts, labels := w.board().Facts, w.repo().Labels
	sample := triage.Sample{ID: fmt.Sprint("from", first), Binding: gate.BindingOf(facts), Thresholds: facts.Setup.Thresholds}
	var answers []triage.Label
	for n := first; n < first+gate.MinLabelled; n++ {
		p := triage.SampledPair{
			Pair: triage.Pair{Number: n, Target: 1}, ItemHash: facts.Item(n).ContentHash, TargetHash: facts.Item(1).ContentHash,
			Role: triage.RoleProposal, Confidence: 0.97, Lead: triage.NoRival,
		}
		sample.Pairs = append(sample.Pairs, p)
		answers = append(answers, triage.Label{Sample: sample.ID, Pair: p.Pair, ItemHash: p.ItemHash, TargetHash: p.TargetHash, Answer: answer, By: "labeller"})
	}
	known, err := labels.Samples(w.Context(), w.scope.Type)
	w.must(errors.Join(err, labels.AddSample(w.Context(), sample, len(known)), labels.Save(w.Context(), w.scope.Type, nil, answers)))
}

func TestUnreviewedClosesNeedTheGateOfTheirOwnJudge(t *testing.T) {
	w := newWorld(t, dbtest.Open(t, dbtest.SQLite(t)), triage.Issue, 210, sandbox.Options{})
	approve := func() (closing.Planned, error) {
		planned := w.plan(closing.PlanOptions{})
		_, err := closing.Approve(t.Context(), w.env, closing.ApproveOptions{RunID: planned.Run.ID})
		return planned, err
	}
	refused := func(why string) {
		t.Helper()
		if _, err := approve(); !errors.Is(err, closing.ErrNeedsReview) || !strings.Contains(err.Error(), why) {
			t.Fatalf("the error is %v, want %q", err, why)
		}
	}
	w.must(w.repo().Setups.Put(t.Context(), w.scope, triage.Setup{Model: modelJudge, Thresholds: triage.DefaultThresholds()}))
	w.judge(modelJudge, triage.Pair{Number: 2, Target: 1}, triage.Pair{Number: 3, Target: 1})
	refused("the precision gate is not met")

	w.label(10, triage.AnswerDuplicate)
	w.judge(localJudge, triage.Pair{Number: 4, Target: 1})
	refused("not behind 1 of its unreviewed closes")

	w.must(w.decide(triage.Accept, 4, 1))
	planned, err := approve()
	w.must(err)
	text, err := os.ReadFile(planned.ApprovalFile)
	w.must(err)
	file, err := approval.Parse(text)
	if w.must(err); file.Unreviewed != 2 || file.Accepted[triage.ViaKey] != 1 || file.Gate.Correct != 100 || file.Gate.Judge != "openai/judge" {
		t.Errorf("the approval is %s", text)
	}

	// Labels that break the gate stop the unreviewed closes that are left.
	result, err := closing.Apply(t.Context(), w.env, closing.ApplyOptions{RunID: planned.Run.ID, OnRow: func(c triage.Closure) {
		if c.Number == 2 {
			w.label(110, triage.AnswerNotDuplicate)
		}
	}})
	w.expect("2 closed, 3 skipped, 4 closed")(outcomes(result), err)
}

func TestAnApprovalThatCannotBeWrittenIsNotRecorded(t *testing.T) {
	w := onSQLite(t)
	planned := w.plan(closing.PlanOptions{})
	_, err := closing.Approve(t.Context(), w.env, closing.ApproveOptions{RunID: planned.Run.ID, ApprovalFile: planned.ApprovalFile + "/under-a-file.json"})
	if last, _ := closing.LastSigned(t.Context(), w.env, w.scope); err == nil || last != nil {
		t.Errorf("the error is %v, and the signed run %+v", err, last)
	}
}

func TestAProtectedKeySignsOnlyWithItsPassphrase(t *testing.T) {
	t.Setenv("SSH_AUTH_SOCK", "")
	w := onSQLite(t)
	block, err := ssh.MarshalPrivateKeyWithPassphrase(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)), "", []byte("sesame"))
	w.must(err)
	opts := closing.ApproveOptions{RunID: w.plan(closing.PlanOptions{}).Run.ID, Key: filepath.Join(t.TempDir(), "key")}
	w.must(os.WriteFile(opts.Key, pem.EncodeToMemory(block), 0o600))
	typing := func(passphrase string) error {
		opts.Passphrase = func() ([]byte, error) { return []byte(passphrase), nil }
		_, err := closing.Approve(t.Context(), w.env, opts)
		return err
	}
	if err := typing("barley"); !strings.Contains(fmt.Sprint(err), "not the passphrase") {
		t.Errorf("a wrong passphrase gives %v", err)
	}
	w.must(typing("sesame"))
}
