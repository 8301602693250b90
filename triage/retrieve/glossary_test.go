package retrieve_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"dupcanon/triage"
	"dupcanon/triage/retrieve"
)

func TestGlossaryGivesTheIndexsEvidence(t *testing.T) {
	items := make([]triage.Item, 60)
	for i := range items {
		// The rarity of "topic" words depends on how many items there are.
		items[i] = triage.Item{
			Type: triage.Issue, Number: i + 1, Title: fmt.Sprintf("widget topic%c fails", 'a'+i%12),
			Body: fmt.Sprintf("panic: gadget %c is out of range", 'a'+i%12),
		}
	}
	ix := retrieve.NewIndex(items)
	want := ix.Evidence(ix.Read(&items[0]), ix.Read(&items[12]))
	if len(want.Terms) == 0 || len(want.Lines) == 0 {
		t.Fatalf("too little evidence to compare: %+v", want)
	}
	if diff := cmp.Diff(want, ix.Glossary().Evidence(&items[0], &items[12])); diff != "" {
		t.Error(diff)
	}
}
