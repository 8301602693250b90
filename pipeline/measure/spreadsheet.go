package measure

import (
	"cmp"
	"context"
	"encoding/csv"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"dupcanon/pipeline/internal/sheet"
	"dupcanon/triage"
	"dupcanon/triage/text"
)

// The columns that an import reads.
const (
	columnSample    = "sample"
	columnNumber    = "number"
	columnCanonical = "canonical"
	columnLabel     = "label"
	columnNote      = "note"
)

var (
	// A cell may also start after a semicolon, where that is the local separator.
	formulaStart = regexp.MustCompile(`(^|;)([\s"]*[=+\-@])`)
	guardedStart = regexp.MustCompile(`(^|;)'([\s"]*[=+\-@])`)

	wordBreaks = strings.NewReplacer("_", " ", "not-a-", "not a ", "not-", "not ")
	answers    = map[triage.Answer][]string{
		triage.AnswerDuplicate:    {"duplicate", "yes", "y", "true", "1", "1.0", "1,0"},
		triage.AnswerNotDuplicate: {"not a duplicate", "not duplicate", "no", "n", "false", "0", "0.0", "0,0"},
		triage.AnswerUnsure:       {"unsure", "not sure", "?"},
	}
)

// asText keeps a spreadsheet from taking any of s for a formula.
func asText(s string) string { return formulaStart.ReplaceAllString(text.InertLine(s), "$1'$2") }

// SheetWriter writes samples as CSV, for labelling in a spreadsheet.
type SheetWriter struct {
	out     *csv.Writer
	started bool
}

// NewSheetWriter returns a writer to w.
func NewSheetWriter(w io.Writer) *SheetWriter { return &SheetWriter{out: csv.NewWriter(w)} }

// Write adds what is the user's to answer in a round, with the answers given so
// far, and returns the number of rows.
func (w *SheetWriter) Write(l *Labelling, r Round) (int, error) {
	var rows [][]string
	facts := l.review.Board().Facts
	for _, p := range r.Pairs {
		mine, answered := r.Mine[p]
		if answered || slices.Contains(r.Pending, p) {
			item, target := facts.Item(p.Number), facts.Item(p.Target)
			rows = append(rows, []string{
				r.Sample, strconv.Itoa(p.Number), strconv.Itoa(p.Target), mine.Answer.Words(), asText(item.Title), asText(target.Title),
				asText(itemURL(facts.Repo, item)), asText(itemURL(facts.Repo, target)), asText(mine.Note),
			})
		}
	}
	n := len(rows)
	if !w.started {
		// Without the byte order mark, Excel does not read the titles as UTF-8.
		header := []string{"\uFEFF" + columnSample, columnNumber, columnCanonical, columnLabel, "title", "canonical_title", "url", "canonical_url", columnNote}
		rows, w.started = slices.Insert(rows, 0, header), true
	}
	return n, w.out.WriteAll(rows)
}

func itemURL(repo triage.Repo, it *triage.Item) string {
	return cmp.Or(it.URL, repo.ItemURL(it.Type, it.Number))
}

// Import is a sheet of answers that has been checked, but not stored.
type Import struct {
	// New counts the answers that are new or changed, Unchanged those that are
	// stored already, and Blank the rows without one.
	New, Unchanged, Blank int
	// Late holds the pairs whose answer was changed after its sample was finished.
	// The first answer stands too, so they count as wrong.
	Late []triage.Pair

	changes []*change
}

// ReadSheet reads the user's answers on the samples of the labellings, which
// are of different types. Its error names the first row that is wrong.
func ReadSheet(ctx context.Context, labellings []*Labelling, name string, r io.Reader) (*Import, error) {
	rows, err := sheet.Read(name, r, []string{columnNumber, columnCanonical, columnLabel}, columnNote, columnSample)
	if err != nil {
		return nil, err
	}
	im := &Import{}
	for _, l := range labellings {
		ledger, err := l.ledger(ctx)
		if err != nil {
			return nil, err
		}
		im.changes = append(im.changes, l.newChange(ledger))
	}
	type given struct {
		answer triage.Answer
		row    int
	}
	answered := make(map[triage.Pair]given)
	for _, row := range rows {
		if row.Text(columnLabel) == "" {
			im.Blank++
			continue
		}
		answer, pair, err := readRow(row)
		if err != nil {
			return nil, err
		}
		if first, repeat := answered[pair.Key()]; repeat && first.answer != answer {
			return nil, row.Errorf("%s are %q here and %q in row %d; keep one answer", pair, answer.Words(), first.answer.Words(), first.row)
		} else if repeat {
			continue
		}
		answered[pair.Key()] = given{answer, row.Number}
		c, s := im.sampleOf(pair, row.Text(columnSample))
		p, drawn := drawnIn(s, pair)
		if !drawn {
			return nil, row.Errorf("%s are in no sample; check the numbers, the repository and the database, or remove the row", pair)
		}
		c.put(s, p, answer, guardedStart.ReplaceAllString(row.Text(columnNote), "$1$2"))
	}
	for _, c := range im.changes {
		im.New += len(c.add)
		im.Late = append(im.Late, c.late...)
	}
	im.Unchanged = len(answered) - im.New
	return im, nil
}

func readRow(row sheet.Row) (answer triage.Answer, pair triage.Pair, err error) {
	if pair.Number, err = row.ItemNumber(columnNumber); err != nil {
		return "", pair, err
	}
	if pair.Target, err = row.ItemNumber(columnCanonical); err != nil {
		return "", pair, err
	}
	if err := checkNote(row.Text(columnNote)); err != nil {
		return "", pair, row.Errorf("%w", err)
	}
	words := strings.Join(strings.Fields(wordBreaks.Replace(strings.ToLower(row.Text(columnLabel)))), " ")
	for answer, spellings := range answers {
		if slices.Contains(spellings, words) {
			return answer, pair, nil
		}
	}
	return "", pair, row.Errorf("%.60q is not a label; write yes, no or unsure, or leave it empty", row.Text(columnLabel))
}

// sampleOf finds the newest sample that holds a pair, unless the one named does.
// The name is only a hint, since a spreadsheet may have taken it for a number.
func (im *Import) sampleOf(p triage.Pair, id string) (in *change, newest *triage.Sample) {
	for _, c := range im.changes {
		for i := range c.before.Samples {
			s := &c.before.Samples[i]
			if _, drawn := drawnIn(s, p); drawn {
				if in, newest = c, s; strings.EqualFold(s.ID, id) {
					return in, newest
				}
			}
		}
	}
	return in, newest
}

// Commit stores the answers, and accepts or rejects their pairs. It returns the
// pairs that were called duplicates, but that an edit or someone's reject or
// skip kept from being accepted.
func (im *Import) Commit(ctx context.Context) (unaccepted []triage.Pair, err error) {
	for _, c := range im.changes {
		pairs, err := c.commit(ctx)
		if err != nil {
			return nil, err
		}
		unaccepted = append(unaccepted, pairs...)
	}
	return unaccepted, nil
}
