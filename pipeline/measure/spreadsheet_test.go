package measure_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"dupcanon/pipeline/review"
	"dupcanon/triage"
)

func TestASheetGivesTheSameLabelsHoweverItIsSaved(t *testing.T) {
	eachBench(t, 5, func(b bench) {
		const clean = "number,canonical,label,note\n2,1,yes,\n4,3,no,a note\n6,5,unsure,\n8,7,,\n"
		want := map[triage.Pair]triage.Answer{pair(2): triage.AnswerDuplicate, pair(4): triage.AnswerNotDuplicate, pair(6): triage.AnswerUnsure}
		r := b.start(0)
		for name, file := range map[string]string{
			"clean":       clean,
			"semicolons":  strings.ReplaceAll(clean, ",", ";"),
			"tabs":        strings.ReplaceAll(clean, ",", "\t"),
			"BOM":         "\uFEFF" + clean,
			"CRLF":        strings.ReplaceAll(clean, "\n", "\r\n"),
			"capitals":    strings.ToUpper(clean),
			"empty rows":  strings.ReplaceAll(clean, "\n", "\n\n,,,\n"),
			"title":       "Labels, May 2026\n\n" + clean,
			"y and n":     strings.NewReplacer("yes", "Y", "no,", " n ,").Replace(clean),
			"booleans":    strings.NewReplacer("yes", "TRUE", "no,", "False,").Replace(clean),
			"digits":      strings.NewReplacer("yes", "1", "no,", "0,").Replace(clean),
			"the answers": strings.NewReplacer("yes", "Duplicate", "no,", "Not a  duplicate,").Replace(clean),
			"as in JSON":  strings.ReplaceAll(clean, "no,", "not_duplicate,"),
		} {
			im, _ := b.importSheet(file)
			got := make(map[triage.Pair]triage.Answer)
			for p, label := range b.start(0).Mine {
				got[p] = label.Answer
			}
			if !maps.Equal(got, want) || im.New != 3 || im.Blank != 1 {
				b.Errorf("%s: got %v, %+v", name, got, im)
			}
			if again, _ := b.importSheet(file); again.New != 0 || again.Unchanged != 3 {
				b.Errorf("%s once more: %+v", name, again)
			}
			for range want {
				_, _, err := b.Undo(b.Context(), r)
				b.check(err)
			}
		}
	})
}

func TestABadRowIsNamedAndNothingIsImported(t *testing.T) {
	eachBench(t, 5, func(b bench) {
		b.start(0)
		for row, want := range map[string]string{
			"4,3,maybe":                           `labels.csv, row 3: "maybe" is not a label`,
			"4,3,-1":                              `row 3: "-1" is not a label`,
			"4,1,yes":                             "row 3: #4 and #1 are in no sample",
			"four,3,no":                           `row 3: number is "four"`,
			"1,2,no":                              `row 3: #1 and #2 are "not a duplicate" here and "duplicate" in row 2`,
			"4,3,no," + strings.Repeat("x", 2001): "row 3: the note has 2001 characters",
		} {
			if _, err := b.read("number,canonical,label,note\n2,1,yes\n" + row); err == nil || !strings.Contains(err.Error(), want) {
				b.Errorf("got %v, want %q", err, want)
			}
		}
		if r := b.start(0); len(r.Mine) > 0 {
			b.Errorf("stored %v", r.Mine)
		}
		b.ruledIs(pair(2), "")
	})
}

func TestAnExportIsBlindAndHoldsOnlyText(t *testing.T) {
	eachBench(t, 5, func(b bench) {
		r := b.start(0)
		item, target := b.items[2], b.items[1]
		item.Title, target.Title = "=1+1", " @here;-2\x1b"
		b.save(item, target)
		b = b.as("ann", 0)
		r = b.answer(r, pair(2), triage.AnswerNotDuplicate, "+1")

		rows := b.export(r)
		header := []string{"\uFEFFsample", "number", "canonical", "label", "title", "canonical_title", "url", "canonical_url", "note"}
		want := []string{r.Sample, "2", "1", "not a duplicate", "'=1+1", "'@here;'-2␛",
			"https://github.com/acme/widgets/issues/2", "https://github.com/acme/widgets/issues/1", "'+1"}
		if got := rows[1+slices.Index(r.Pairs, pair(2))]; !slices.Equal(rows[0], header) || !slices.Equal(got, want) {
			b.Errorf("got %q under %q", got, rows[0])
		}
		if im, _ := b.importSheet("number,canonical,label,note\n2,1,no,'+1"); im.Unchanged != 1 {
			b.Errorf("the note did not come back as it was: %+v", im)
		}
	})
}

func TestAnImportDecidesItsRowsTogether(t *testing.T) {
	eachBench(t, 30, func(b bench) {
		r := b.start(0)
		b.importSheet(b.filled(r, 10, "no"))
		batches := make(map[int64]bool)
		for _, d := range b.session.Board().Facts.Decisions {
			batches[d.Batch] = true
		}
		if len(batches) != 2 {
			b.Errorf("%d batches, want the rejects and the accepts", len(batches))
		}
	})
}

func TestChangingOneImportedAnswerLeavesTheOthers(t *testing.T) {
	eachBench(t, 5, func(b bench) {
		b.start(0)
		b.importSheet("number,canonical,label\n2,1,yes\n4,3,yes")
		b.importSheet("number,canonical,label\n2,1,unsure")
		b.ruledIs(pair(2), "")
		b.ruledIs(pair(4), triage.Accept)
	})
}

func TestImportedAcceptsDoNotTogetherJoinARejectedPair(t *testing.T) {
	eachBench(t, 5, func(b bench) {
		b.start(0)
		facts := b.session.Board().Facts
		for action, p := range map[triage.Action]triage.Pair{triage.Accept: {Number: 3, Target: 2}, triage.Reject: {Number: 4, Target: 1}} {
			_, err := b.session.Decide(b.Context(), review.Request{
				Action: action, Via: triage.ViaKey, Choices: []review.Choice{{Item: facts.Item(p.Number), Target: facts.Item(p.Target)}},
			})
			b.check(err)
		}
		if _, unaccepted := b.importSheet("number,canonical,label\n2,1,yes\n4,3,yes"); !slices.Equal(unaccepted, []triage.Pair{pair(4)}) {
			b.Errorf("%v were not accepted, want the second pair", unaccepted)
		}
		b.ruledIs(pair(2), triage.Accept)
		b.ruledIs(pair(4), "")
	})
}
