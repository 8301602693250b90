// Package corpustest gives tests real trackers with known duplicates, and fits
// weights to them.
package corpustest

import (
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"testing"
	"time"

	"dupcanon/triage"
	"dupcanon/triage/known"
)

// Corpus is one tracker. Its items have nothing that came after they were filed,
// since that would give the answer away.
type Corpus struct {
	*known.Duplicates
	Name  string
	Items []triage.Item
}

// Load reads NAME/items.jsonl.gz and NAME/duplicates.csv. It skips the test where
// there is no such corpus, and under -short.
func Load(tb testing.TB, corpora fs.FS, name string) *Corpus {
	tb.Helper()
	if testing.Short() {
		tb.Skip("reads a whole corpus")
	}
	c := &Corpus{Name: name}
	err := errors.Join(c.readItems(corpora), c.readDuplicates(corpora))
	if errors.Is(err, fs.ErrNotExist) {
		tb.Skipf("needs the %s corpus, which is not part of the repository: %v", name, err)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return c
}

func (c *Corpus) readItems(corpora fs.FS) error {
	file, err := corpora.Open(c.Name + "/items.jsonl.gz")
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	for lines := json.NewDecoder(unzipped); lines.More(); {
		var line struct {
			Number      int
			Title, Body string
			User        struct{ Login string }
			CreatedAt   time.Time `json:"created_at"`
			PullRequest *struct{} `json:"pull_request"`
		}
		if err := lines.Decode(&line); err != nil {
			return err
		}
		it := triage.Item{
			Type: triage.Issue, Number: line.Number, State: triage.StateOpen, Author: line.User.Login, CreatedAt: line.CreatedAt,
			Title: triage.NormalizeText(line.Title), Body: triage.NormalizeText(line.Body),
		}
		if line.PullRequest != nil {
			it.Type = triage.PullRequest
		}
		c.Items = append(c.Items, it)
	}
	slices.SortFunc(c.Items, func(a, b triage.Item) int { return a.Number - b.Number })
	return nil
}

func (c *Corpus) readDuplicates(corpora fs.FS) error {
	file, err := corpora.Open(c.Name + "/duplicates.csv")
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	records, err := csv.NewReader(file).ReadAll()
	if err != nil {
		return err
	}
	var pairs []triage.Pair
	for _, record := range records[1:] {
		a, errA := strconv.Atoi(record[1])
		b, errB := strconv.Atoi(record[2])
		if err := errors.Join(errA, errB); err != nil {
			return err
		}
		pairs = append(pairs, triage.Pair{Number: a, Target: b})
	}
	c.Duplicates = known.New(c.Items, pairs)
	return nil
}

// Numbers lists every item.
func (c *Corpus) Numbers() []int {
	numbers := make([]int, len(c.Items))
	for i := range c.Items {
		numbers[i] = c.Items[i].Number
	}
	return numbers
}

// Earlier admits the candidates that existed when the item was filed.
func Earlier(item, candidate *triage.Item) bool { return candidate.FiledBefore(item) }

// Training is the number below which the weights may be fitted: the first 60% of
// the items. The rest are kept to check them.
func (c *Corpus) Training() int { return c.Items[len(c.Items)*6/10].Number }
