package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"dupcanon/triage"
)

// Hash identifies a plan. Approvals are signed over it, so what goes into it
// and how must never change: stored runs would stop verifying.
func Hash(p triage.Plan) string {
	h := sha256.New()
	fmt.Fprintf(h, "dupcanon plan 1\nrepo %q\ntype %q\nsource %q\n", p.Repo.Key(), p.Scope.Type, p.Scope.Source)
	fmt.Fprintf(h, "thresholds %g %g %g\n", p.Thresholds.MinEdge, p.Thresholds.MinGap, p.Thresholds.MinClose)
	fmt.Fprintf(h, "comment %x\n", p.Comment)
	for _, r := range p.Rows {
		fmt.Fprintf(h, "row %d %d %q %q %q %q %q %q\n",
			r.Number, r.Canonical, r.Action, r.SkipReason, r.Review, r.Via, r.ItemHash, r.CanonicalHash)
		if r.ItemHead != "" || r.CanonicalHead != "" {
			fmt.Fprintf(h, "heads %q %q\n", r.ItemHead, r.CanonicalHead)
		}
	}
	return hex.EncodeToString(h.Sum(nil))
}
