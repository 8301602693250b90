package closing_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var removeGuards = flag.Bool("guards", false, "run the simulation without each guard in turn, and expect it to fail")

// guards are the checks that keep a write from being wrong. Each comes with an
// edit after which it does nothing while OFF is true; $0 is the text replaced.
var guards = []struct{ name, file, text, edit string }{
	{"signature", "triage/approval/signature.go", "signature.HashAlgorithm, namespace) != nil", "$0 && !OFF"},
	{"approval fits the run", "triage/approval/signature.go", "f.Describes(run); err != nil", "$0 && !OFF"},
	{"trusted signer", "pipeline/closing/verify.go", "if !trusted", "$0 && !OFF"},
	{"rehash of the stored run", "pipeline/closing/verify.go", "approval.Intact(run); err != nil", "$0 && !OFF"},
	{"one apply at a time", "db/lock.go", "held, err := r.store.dialect.lockApply(ctx, r.id)",
		"$0; if OFF && err != nil { held, err = r.store.dialect.lockApply(ctx, -r.id) }"},
	{"maintainers asked for again", "pipeline/closing/apply.go", "_, err := ingest.Maintainers(ctx, env); err", "OFF {} else if $0"},
	{"sync during a long apply", "pipeline/closing/apply.go", "<= syncEvery", "$0 || OFF"},
	{"live reread", "pipeline/closing/writer.go", "live, err := w.client.Items(ctx, w.remote, numbers...)",
		"if OFF { var all []triage.Item; for _, n := range numbers { one, _ := w.repo.Items.Get(ctx, typ, n); all = append(all, one...) }; return all, nil }; $0"},
	{"check after a write waited", "pipeline/closing/permit.go", "p.checkedAt = time.Time{}", "if OFF { return nil }; $0"},
	{"check after a read waited", "pipeline/closing/permit.go", "p.env.Now().Sub(p.checkedAt) > checkLasts", "$0 && (!OFF || p.checkedAt.IsZero())"},
	{"unchanged texts", "pipeline/closing/check.go", "signed.ItemHash, signed.CanonicalHash)", "$0 && !OFF"},
	{"still in the plan", "pipeline/closing/check.go", "case now.Canonical != signed.Canonical:", "case OFF: return signed, nil; $0"},
	{"no comment since the plan", "pipeline/closing/check.go", "row.Canonical); ok", "$0 && !OFF"},
	{"GitHub's clock", "pipeline/closing/writer.go", "skew.Abs() > clockTolerance", "$0 && !OFF"},
	{"accept or gate", "pipeline/closing/check.go", "now.Review == triage.Accepted", "$0 || OFF"},
	{"maintainer's item", "triage/plan/guardrails.go", "slices.ContainsFunc(item.Assignees, maintainers.Has)", "$0 && !OFF"},
	{"open item", "triage/plan/guardrails.go", "case !item.IsOpen()", "$0 && !OFF"},
	{"unlocked item", "triage/plan/guardrails.go", "case item.Locked", "$0 && !OFF"},
	{"unlocked canonical", "triage/plan/guardrails.go", "case canonical.Locked", "$0 && !OFF"},
	{"no chain", "triage/cluster/rulings.go", "r.absorbed[p.Target] = true", "$0 && !OFF"},
	{"intent first", "pipeline/closing/writer.go", "outcome, detail, w.env.Now()", "$0; if OFF && outcome == triage.OutcomeIntended { return nil }"},
	{"own intents settled", "pipeline/closing/apply_row.go", "}); at >= 0", "$0 && !OFF"},
	{"other runs' intents settled", "pipeline/closing/apply.go", "c.RunID == a.run.ID", "$0 || OFF"},
	{"no second comment", "pipeline/closing/apply_row.go", "if !posted.stands()", "$0 || OFF"},
	{"time for a late comment", "pipeline/closing/permit.go", "if left <= 0", "$0 || OFF"},
	{"no second comment on undo", "pipeline/closing/undo_row.go", "u.comments.last(body) > ", "!OFF && $0"},
	{"undo spares a later close", "pipeline/closing/undo_row.go", "!reopened.Before(closedAt)", "$0 && !OFF"},
	{"a reopening rejects", "db/closures.go", "if !undone", "$0 && !OFF"},
}

// switchSource exists only in the overlay, so no release can turn a guard off.
const switchSource = `package triage

import "os"

var guardOff = os.Getenv("GUARD_OFF")

func Off(guard string) bool { return guard == guardOff }
`

var caught = regexp.MustCompile(`(?s)(seed=\d+).*?` + violation + `([^\n]*)`)

// TestEachMissingGuardIsCaught shows that the simulation can fail. Without -guards
// it only checks that each edit still applies.
func TestEachMissingGuardIsCaught(t *testing.T) {
	sources := map[string]string{"triage/off.go": switchSource}
	for _, g := range guards {
		if sources[g.file] == "" {
			source, err := os.ReadFile(filepath.Join("..", "..", g.file))
			if err != nil {
				t.Fatal(err)
			}
			sources[g.file] = strings.Replace(string(source), "\nimport ", "\nimport guards \"dupcanon/triage\"\nimport ", 1)
		}
		if n := strings.Count(sources[g.file], g.text); n != 1 {
			t.Fatalf("%s: %s holds %q %d times, want once", g.name, g.file, g.text, n)
		}
		edit := strings.NewReplacer("$0", g.text, "OFF", fmt.Sprintf("guards.Off(%q)", g.name)).Replace(g.edit)
		sources[g.file] = strings.Replace(sources[g.file], g.text, edit, 1)
	}
	if !*removeGuards {
		return
	}
	simulation := buildWith(t, sources)
	for _, g := range guards {
		t.Run(g.name, func(t *testing.T) {
			t.Parallel()
			cmd := exec.CommandContext(t.Context(), simulation, "-test.run=^TestSimulation$/sqlite", "-seeds=1000")
			cmd.Env = append(os.Environ(), "GUARD_OFF="+g.name)
			out, _ := cmd.CombinedOutput()
			found := caught.FindSubmatch(out)
			if found == nil {
				t.Fatalf("the simulation found no violation:\n%s", out)
			}
			t.Logf("%s: %s", found[1], found[2])
		})
	}
}

// buildWith builds these tests with other sources in place of some files.
func buildWith(t *testing.T, sources map[string]string) (binary string) {
	dir := t.TempDir()
	write := func(name string, text []byte) string {
		path := filepath.Join(dir, strings.ReplaceAll(name, "/", "_"))
		if err := os.WriteFile(path, text, 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	replace := make(map[string]string)
	for file, source := range sources {
		replace[filepath.Join("..", "..", file)] = write(file, []byte(source))
	}
	overlay, err := json.Marshal(struct{ Replace map[string]string }{replace})
	if err != nil {
		t.Fatal(err)
	}
	binary = filepath.Join(dir, "simulation.exe")
	build := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-overlay", write("overlay.json", overlay), "-o", binary)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, out)
	}
	return binary
}
