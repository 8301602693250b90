package measure_test

import (
	"encoding/json"
	"errors"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"dupcanon/pipeline/closing"
	"dupcanon/triage"
	"dupcanon/triage/approval"
)

// sign plans and approves, and returns the approval file as it was written.
func (b bench) sign(opts closing.PlanOptions) (file approval.File, _ error) {
	b.Helper()
	board, err := b.session.Reload(b.Context())
	b.check(err)
	planned, err := closing.Plan(b.Context(), b.env, board, opts)
	b.check(err)
	approved, err := closing.Approve(b.Context(), b.env, closing.ApproveOptions{RunID: planned.Run.ID})
	if err != nil {
		return file, err
	}
	written, err := os.ReadFile(approved.ApprovalFile)
	b.check(err)
	return file, json.Unmarshal(written, &file)
}

func TestUnreviewedClosesAreSignedOnlyOnTheGatesEvidence(t *testing.T) {
	eachBench(t, 130, func(b bench) {
		refused := func(b bench, when string) {
			b.Helper()
			if _, err := b.sign(closing.PlanOptions{}); !errors.Is(err, closing.ErrNeedsReview) {
				b.Fatalf("signing %s: %v", when, err)
			}
		}
		refused(b, "without labels")

		first := b.start(99)
		b.importSheet(b.filled(first, 0, ""))
		refused(b, "at 99 labels")
		if file, err := b.sign(closing.PlanOptions{AcceptedOnly: true}); err != nil || file.Accepted[triage.ViaLabel] != 99 || file.Gate != nil {
			b.Fatalf("the labelled closes alone: %+v, %v", file, err)
		}

		second := b.start(1)
		b.importSheet(b.filled(second, 130, "no"))
		file, err := b.sign(closing.PlanOptions{})
		b.check(err)
		want := &approval.Evidence{Labelled: 100, Correct: 99, Samples: []string{first.Sample, second.Sample},
			Judge: "openai/first", PromptVersion: 1, Retrieval: triage.Lexical}
		if diff := cmp.Diff(want, file.Gate); diff != "" || file.Unreviewed != 30 || len(file.Closes) != 129 {
			b.Errorf("signed %d closes, %d unreviewed, on (-want +got):\n%s", len(file.Closes), file.Unreviewed, diff)
		}

		refused(b.as("ann", 0.86), "at a looser min-close")
		b.judge(triage.Judge{Provider: "openai", Model: "second", PromptVersion: 1})
		refused(b, "another model's closes")
	})
}
