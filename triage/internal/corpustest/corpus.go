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
)

// Corpus is one tracker. Its items have nothing that came after they were filed,
// since that would give the answer away.
type Corpus struct {
	Name  string
	Items []triage.Item
	// group is equal for the members of one set of known duplicates.
	group map[int]int
	// closed holds the items that were closed as duplicates.
	closed map[int]bool
}

// Load reads NAME/items.jsonl.gz and NAME/duplicates.csv. It skips the test where
// there is no such corpus, and under -short.
func Load(tb testing.TB, corpora fs.FS, name string) *Corpus {
	tb.Helper()
	if testing.Short() {
		tb.Skip("reads a whole corpus")
	}
	c := &Corpus{Name: name, group: make(map[int]int), closed: make(map[int]bool)}
	err := errors.Join(c.readItems(corpora), c.readDuplicates(corpora))
	if errors.Is(err, fs.ErrNotExist) {
		tb.Skipf("needs the %s corpus, which is not part of the repository", name)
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
	for _, record := range records[1:] {
		a, errA := strconv.Atoi(record[1])
		b, errB := strconv.Atoi(record[2])
		if err := errors.Join(errA, errB); err != nil {
			return err
		}
		c.join(a, b)
		c.closed[a] = true
	}
	return nil
}

func (c *Corpus) join(a, b int) {
	for _, number := range []int{a, b} {
		if c.group[number] == 0 {
			c.group[number] = number
		}
	}
	from, to := c.group[a], c.group[b]
	for number, group := range c.group {
		if group == from {
			c.group[number] = to
		}
	}
}

// Duplicates reports whether a and b are known to be duplicates.
func (c *Corpus) Duplicates(a, b int) bool { return c.group[a] != 0 && c.group[a] == c.group[b] }

// Numbers lists every item.
func (c *Corpus) Numbers() []int {
	numbers := make([]int, len(c.Items))
	for i := range c.Items {
		numbers[i] = c.Items[i].Number
	}
	return numbers
}

// Queries lists the known duplicates that have a match filed before them.
func (c *Corpus) Queries() []int {
	members := make(map[int][]*triage.Item)
	for i := range c.Items {
		if group := c.group[c.Items[i].Number]; group != 0 {
			members[group] = append(members[group], &c.Items[i])
		}
	}
	var numbers []int
	for i := range c.Items {
		it := &c.Items[i]
		if c.closed[it.Number] && slices.ContainsFunc(members[c.group[it.Number]], func(other *triage.Item) bool { return other.FiledBefore(it) }) {
			numbers = append(numbers, it.Number)
		}
	}
	return numbers
}

// Recall is the share of the numbers that have a known duplicate among the first
// k candidates found for them.
func (c *Corpus) Recall(numbers []int, found [][]triage.Candidate, k int) float64 {
	hits := 0
	for i, candidates := range found {
		if slices.ContainsFunc(candidates[:min(k, len(candidates))], func(f triage.Candidate) bool { return c.Duplicates(numbers[i], f.Number) }) {
			hits++
		}
	}
	return float64(hits) / float64(len(numbers))
}

// Earlier admits the candidates that existed when the item was filed.
func Earlier(item, candidate *triage.Item) bool { return candidate.FiledBefore(item) }

// Training is the number below which the weights may be fitted: the first 60% of
// the items. The rest are kept to check them.
func (c *Corpus) Training() int { return c.Items[len(c.Items)*6/10].Number }
