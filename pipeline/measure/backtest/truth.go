package backtest

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"dupcanon/db"
	"dupcanon/pipeline/internal/sheet"
	"dupcanon/triage"
	"dupcanon/triage/known"
)

// Truth says which items are known to be duplicates. The zero value stands for
// the duplicate closes that GitHub recorded.
type Truth struct {
	path string
	// pairs are by type. A row that names none is under "".
	pairs map[triage.ItemType][]triage.Pair
}

// ReadTruth reads a CSV file with the columns number and duplicate_of, and maybe
// type. With no path it returns the zero Truth.
func ReadTruth(path string) (Truth, error) {
	if path == "" {
		return Truth{}, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return Truth{}, fmt.Errorf("cannot read the known duplicates: %w", err)
	}
	defer func() { _ = file.Close() }()
	rows, err := sheet.Read(path, file, []string{"number", "duplicate_of"}, "type")
	if err != nil {
		return Truth{}, err
	}
	truth := Truth{path: path, pairs: make(map[triage.ItemType][]triage.Pair)}
	for _, row := range rows {
		if err := truth.add(row); err != nil {
			return Truth{}, err
		}
	}
	return truth, nil
}

func (t Truth) add(row sheet.Row) (err error) {
	var itemType triage.ItemType
	switch strings.ReplaceAll(strings.ToLower(row.Text("type")), "_", " ") {
	case "":
	case "issue", "issues":
		itemType = triage.Issue
	case "pr", "prs", "pull", "pull request", "pull requests":
		itemType = triage.PullRequest
	default:
		return row.Errorf("the type is %q; it must be issue or pr", row.Text("type"))
	}
	var pair triage.Pair
	if pair.Number, err = row.ItemNumber("number"); err != nil {
		return err
	}
	if pair.Target, err = row.ItemNumber("duplicate_of"); err != nil {
		return err
	}
	if pair.Number == pair.Target {
		return row.Errorf("#%d cannot be a duplicate of itself; correct or delete the row", pair.Number)
	}
	t.pairs[itemType] = append(t.pairs[itemType], pair)
	return nil
}

// Known is the known duplicates among a repository's items of one type.
type Known struct {
	*known.Duplicates
	// Pairs is how many pairs the truth has, and Unstored how many of them name
	// an item that is not in the store.
	Pairs, Unstored int
}

// Known looks up the truth's pairs of one type in the store. Of GitHub's closes
// it leaves out dupcanon's own, which it would be sure to find again.
func (t Truth) Known(ctx context.Context, repo *db.Repo, itemType triage.ItemType) (Known, error) {
	items, err := repo.Items.Heads(ctx, itemType)
	if err != nil {
		return Known{}, err
	}
	stored := triage.Facts{Items: slices.DeleteFunc(items, isGone)}
	pairs := slices.Clone(t.pairs[itemType])
	for _, pair := range t.pairs[""] {
		if stored.Item(pair.Number) != nil {
			pairs = append(pairs, pair)
		}
	}
	if t.path == "" {
		closures, err := repo.Closures.List(ctx, itemType)
		if err != nil {
			return Known{}, err
		}
		pairs = recorded(stored.Items, closures)
	}
	slices.SortFunc(pairs, triage.Pair.Compare)
	pairs = slices.Compact(pairs)

	k := Known{Duplicates: known.New(stored.Items, pairs), Pairs: len(pairs)}
	for _, pair := range pairs {
		if stored.Item(pair.Number) == nil || stored.Item(pair.Target) == nil {
			k.Unstored++
		}
	}
	return k, nil
}

func isGone(it triage.Item) bool { return !triage.AnyState.Admits(it.State) }

func recorded(items []triage.Item, closures []triage.Closure) []triage.Pair {
	ours := make(map[triage.Pair]bool)
	for _, c := range closures {
		if c.Outcome == triage.OutcomeClosed || c.Outcome == triage.OutcomeIntended {
			ours[c.Pair] = true
		}
	}
	var pairs []triage.Pair
	for i := range items {
		pair := triage.Pair{Number: items[i].Number, Target: items[i].DuplicateOf}
		if pair.Target != 0 && !items[i].IsOpen() && !ours[pair] {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// nothingKnown is the error for a truth that leaves a repository with no query.
func (t Truth) nothingKnown(repo triage.Repo) error {
	if t.path == "" {
		return fmt.Errorf("no stored item of %s was closed on GitHub as a duplicate of an earlier one: fetch the closed items "+
			"with `dupcanon sync`, or give --truth a CSV file with the columns type, number and duplicate_of", repo)
	}
	return fmt.Errorf("%s names no stored item of %s that duplicates an earlier one: check --repo and --type, "+
		"and fetch the closed items with `dupcanon sync`", t.path, repo)
}
