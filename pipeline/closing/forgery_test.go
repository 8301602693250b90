package closing_test

import (
	"bytes"
	"crypto/ed25519"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"dupcanon/ghclient/sandbox"
	"dupcanon/pipeline/closing"
	"dupcanon/triage"
	"dupcanon/triage/approval"
	"dupcanon/triage/plan"
)

func keyFrom(seed byte) ssh.Signer {
	key, err := ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, ed25519.SeedSize)))
	if err != nil {
		panic(err)
	}
	return key
}

var colleagueKey, strangerKey = keyFrom(1), keyFrom(2)

func (w *world) signedBy(key ssh.Signer, run triage.CloseRun) []byte {
	file, err := approval.New(run).Sign(key, "colleague", w.now())
	w.must(err)
	text, err := file.Encode()
	w.must(err)
	return text
}

// presenting applies a run with this approval, on a machine that trusts the colleague.
func (w *world) presenting(run triage.CloseRun, text []byte) closing.ApplyOptions {
	signers := filepath.Join(w.env.ConfigDir, "colleagues")
	w.must(os.WriteFile(signers, append([]byte("colleague "), ssh.MarshalAuthorizedKey(colleagueKey.PublicKey())...), 0o600))
	return closing.ApplyOptions{RunID: run.ID, ApprovalFile: w.forged(text), AllowedSigners: signers}
}

// alteredInStore is a run that was signed, and then changed in the database.
func alteredInStore(alter func(*triage.CloseRun)) func(*world, closing.Planned) closing.ApplyOptions {
	return func(w *world, p closing.Planned) closing.ApplyOptions {
		run := p.Run
		var err error
		run.ID, err = w.env.NewID()
		w.must(err)
		text := w.signedBy(colleagueKey, run)
		run.Plan.Rows = slices.Clone(run.Plan.Rows)
		alter(&run)
		w.must(w.repo().CloseRuns.Add(w.Context(), run))
		// It is not to be taken for the latest plan's run.
		w.must(w.repo().CloseRuns.Finish(w.Context(), run.ID, w.now()))
		return w.presenting(run, text)
	}
}

// forgeries are ways to ask for an apply that nobody approved.
var forgeries = map[string]func(*world, closing.Planned) closing.ApplyOptions{
	"no signature": func(w *world, p closing.Planned) closing.ApplyOptions {
		file := approval.New(p.Run)
		file.ApprovedBy, file.ApprovedAt = "colleague", new(w.now())
		text, err := file.Encode()
		w.must(err)
		return w.presenting(p.Run, text)
	},
	"an unknown signer": func(w *world, p closing.Planned) closing.ApplyOptions {
		return w.presenting(p.Run, w.signedBy(strangerKey, p.Run))
	},
	"an altered file": func(w *world, p closing.Planned) closing.ApplyOptions {
		return w.presenting(p.Run, bytes.Replace(w.signedBy(colleagueKey, p.Run), []byte(`"colleague"`), []byte(`"keeper"`), 1))
	},
	"another run's approval": func(w *world, p closing.Planned) closing.ApplyOptions {
		other := p.Run
		other.ID = "00000000"
		return w.presenting(p.Run, w.signedBy(colleagueKey, other))
	},
	"another repository's approval": func(w *world, p closing.Planned) closing.ApplyOptions {
		other := p.Run
		other.Plan.Repo.Host = "ghe.test"
		return w.presenting(p.Run, w.signedBy(colleagueKey, other))
	},
	"an altered comment": alteredInStore(func(run *triage.CloseRun) { run.Plan.Comment = "Go away." }),
	"an altered row":     alteredInStore(func(run *triage.CloseRun) { run.Plan.Rows[0].ItemHash = "other" }),
	"an altered date":    alteredInStore(func(run *triage.CloseRun) { run.CreatedAt = run.CreatedAt.Add(time.Hour) }),
	"an altered run with its hash made to fit": alteredInStore(func(run *triage.CloseRun) {
		run.Plan.Comment = "Go away."
		run.Hash = plan.Hash(run.Plan)
	}),
}

func forgeryNames() []string { return slices.Sorted(maps.Keys(forgeries)) }

func TestForgeriesSendNoRequest(t *testing.T) {
	eachStore(t, func(w *world) {
		planned := w.plan(closing.PlanOptions{})
		for _, name := range forgeryNames() {
			w.hub.Intercept(func(op sandbox.Operation) sandbox.Reaction {
				w.Errorf("%s: sent %s", name, op.Name)
				return sandbox.Reaction{}
			})
			if _, err := closing.Apply(w.Context(), w.env, forgeries[name](w, planned)); err == nil {
				w.Errorf("%s: applied", name)
			}
		}
		w.hub.Intercept(nil)
		result, err := closing.Apply(w.Context(), w.env, w.presenting(planned.Run, w.signedBy(colleagueKey, planned.Run)))
		w.expect("2 closed, 3 closed")(outcomes(result), err)
	})
}
