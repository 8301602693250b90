package judge

import (
	"dupcanon/triage"
	"dupcanon/triage/internal/corpustest"
	"dupcanon/triage/retrieve"
	"os"
	"slices"
	"testing"
	"time"
)

func TestZZ(t *testing.T) {
	for _, name := range []string{"golang", "backlog", "seamonkey", "bips"} {
		c := corpustest.Load(t, os.DirFS("/work/shared/corpora"), name)
		ix := retrieve.NewIndex(c.Items)
		ns := c.Numbers()
		found := ix.Search(ns, retrieve.Query{K: 8})
		var tj, tf time.Duration
		n, k := 0, 0
		for i, cs := range found {
			var ts []int
			for _, c := range cs {
				ts = append(ts, c.Number)
			}
			s := time.Now()
			ls := ix.Likeness(ns[i], ts)
			tj += time.Since(s)
			for j, l := range ls {
				p := localPair{ix, ix.Item(ns[i]), ix.Item(ts[j]), l}
				v := triage.Verdict{Relation: triage.Unrelated}
				s := time.Now()
				p.judge(&v)
				tj += time.Since(s)
				s = time.Now()
				p.flagReports(&v)
				tf += time.Since(s)
				if v.Relation == triage.Contradictory {
					n++
					d := c.Duplicates.Same(ns[i], ts[j])
					if d {
						k++
					}
					if n < 16 || d {
						t.Log(d, ns[i], ts[j], p.a.Title, "|", p.b.Title, "|", v.Reason)
					}
				}
			}
		}
		_ = slices.Concat[[]int]
		t.Log(name, "flags", n, "known dups", k, "judge", tj, "flag", tf)
	}
}
