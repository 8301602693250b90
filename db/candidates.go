package db

import (
	"context"
	"maps"
	"slices"
	"time"

	"dupcanon/triage"
)

// Candidates holds each item's latest candidate set, for each scope.
type Candidates struct{ family }

// SetHead is a candidate set without its members.
type SetHead struct {
	Number   int
	TextHash string
	Recipe   triage.Recipe
	Stale    bool // the item was edited since
}

var (
	setsTable    = table{"candidate_sets", "repo_id, type, source, number", "text_hash, recipe_id, stale, created_at"}
	membersTable = table{"candidate_set_members", "", "repo_id, type, source, number, history, rank, candidate, score, cosine"}
)

// Save replaces each item's set, which no judge has then finished.
func (t Candidates) Save(ctx context.Context, scope triage.Scope, sets []triage.CandidateSet, at time.Time) error {
	if len(sets) == 0 {
		return nil
	}
	latest := make(map[int]*triage.CandidateSet, len(sets))
	for i := range sets {
		latest[sets[i].Number] = &sets[i]
	}
	numbers := slices.Sorted(maps.Keys(latest))
	return t.write(ctx, "save candidate sets", func(tx conn) error {
		recipes, err := t.internRecipes(ctx, tx, sets)
		if err != nil {
			return err
		}
		var heads, members [][]any
		for _, number := range numbers {
			set := latest[number]
			heads = append(heads, t.scoped(scope, number, set.TextHash, recipes[set.Recipe], false, at))
			for i, c := range set.Candidates {
				members = append(members, t.scoped(scope, number, false, i+1, c.Number, c.Score, c.Cosine))
			}
			for i, c := range set.History {
				members = append(members, t.scoped(scope, number, true, i+1, c.Number, c.Score, c.Cosine))
			}
		}
		replaced := among("number", numbers)
		if err := tx.exec(ctx, `DELETE FROM dupcanon.judged_sets WHERE `+byScopeJudges+` AND `+replaced, t.scoped(scope)...); err != nil {
			return err
		}
		if err := tx.exec(ctx, `DELETE FROM dupcanon.candidate_set_members WHERE `+ofScope+` AND `+replaced, t.scoped(scope)...); err != nil {
			return err
		}
		if err := tx.put(ctx, setsTable, heads...); err != nil {
			return err
		}
		return tx.put(ctx, membersTable, members...)
	})
}

// outdate follows edits to items, in every source. It scans the members, since
// an index on them would slow every bulk save for the sake of a rare event.
func (t Candidates) outdate(ctx context.Context, tx conn, typ triage.ItemType, edited []int) error {
	if len(edited) == 0 {
		return nil
	}
	if err := tx.exec(ctx, `UPDATE dupcanon.candidate_sets SET stale = TRUE WHERE `+ofType+` AND `+among("number", edited), t.id, typ); err != nil {
		return err
	}
	return tx.exec(ctx, `DELETE FROM dupcanon.judged_sets WHERE (judge_id, number) IN (
		SELECT j.id, m.number FROM dupcanon.candidate_set_members m JOIN dupcanon.judges j USING (repo_id, type, source)
		WHERE `+ofType+` AND `+among("candidate", edited)+`)`, t.id, typ)
}

// Heads describes every set of a scope.
func (t Candidates) Heads(ctx context.Context, scope triage.Scope) ([]SetHead, error) {
	var (
		heads     []SetHead
		recipeIDs []int
		h         SetHead
		recipeID  int
	)
	err := t.reader().each(ctx, `SELECT number, text_hash, recipe_id, stale FROM dupcanon.candidate_sets WHERE `+ofScope+` ORDER BY number`,
		t.scoped(scope), []any{&h.Number, &h.TextHash, &recipeID, &h.Stale},
		func() { heads, recipeIDs = append(heads, h), append(recipeIDs, recipeID) })
	if err != nil {
		return nil, err
	}
	recipes, err := t.recipes(ctx, t.reader())
	for i, id := range recipeIDs {
		heads[i].Recipe = recipes[id]
	}
	return heads, err
}

// Get returns the named items' sets, leaving out items that have none.
func (t Candidates) Get(ctx context.Context, scope triage.Scope, numbers ...int) ([]triage.CandidateSet, error) {
	return t.sets(ctx, scope, among("number", numbers))
}

// List returns every set of a scope, stale ones too.
func (t Candidates) List(ctx context.Context, scope triage.Scope) ([]triage.CandidateSet, error) {
	return t.sets(ctx, scope, "TRUE")
}

// sets reads heads and members in one query, so that they belong together.
func (t Candidates) sets(ctx context.Context, scope triage.Scope, condition string) ([]triage.CandidateSet, error) {
	var (
		sets      []triage.CandidateSet
		recipeIDs []int
		head      triage.CandidateSet
		recipeID  int
		history   bool
		c         triage.Candidate
	)
	err := t.reader().each(ctx, `SELECT number, text_hash, recipe_id, coalesce(history, FALSE), candidate, score, cosine
		FROM dupcanon.candidate_sets LEFT JOIN dupcanon.candidate_set_members USING (repo_id, type, source, number)
		WHERE `+ofScope+` AND `+condition+` ORDER BY number, history, rank`,
		t.scoped(scope), []any{&head.Number, &head.TextHash, &recipeID, &history, &c.Number, &c.Score, &c.Cosine}, func() {
			if len(sets) == 0 || sets[len(sets)-1].Number != head.Number {
				sets, recipeIDs = append(sets, head), append(recipeIDs, recipeID)
			}
			switch set := &sets[len(sets)-1]; {
			case history:
				set.History = append(set.History, c)
			case c.Number != 0:
				set.Candidates = append(set.Candidates, c)
			}
		})
	if err != nil || len(sets) == 0 {
		return nil, err
	}
	recipes, err := t.recipes(ctx, t.reader())
	for i, id := range recipeIDs {
		sets[i].Recipe = recipes[id]
	}
	return sets, err
}

// Unjudged returns the numbers of the sets, stale ones too, that a judge has
// not finished.
func (t Candidates) Unjudged(ctx context.Context, scope triage.Scope, judge triage.Judge) ([]int, error) {
	return t.reader().numbers(ctx, `SELECT number FROM dupcanon.candidate_sets WHERE `+ofScope+`
		EXCEPT SELECT number FROM dupcanon.judged_sets WHERE `+byJudge+` ORDER BY number`, t.judged(scope, judge)...)
}

// untouched counts the fresh sets that no judge has finished, and returns their
// most similar pairs.
func (t Candidates) untouched(ctx context.Context, scope triage.Scope) (int, []triage.Similarity, error) {
	numbers, err := t.reader().numbers(ctx, `SELECT number FROM dupcanon.candidate_sets WHERE `+ofScope+` AND NOT stale
		EXCEPT SELECT number FROM dupcanon.judged_sets WHERE `+byScopeJudges, t.scoped(scope)...)
	if err != nil || len(numbers) == 0 {
		return 0, nil, err
	}
	similar, err := collect(ctx, t.reader(), `SELECT number, candidate, cosine FROM dupcanon.candidate_set_members
		WHERE `+ofScope+` AND `+among("number", numbers)+` AND NOT history AND cosine >= $4 ORDER BY number, history, rank`,
		t.scoped(scope, triage.LeastSimilar), func(s *triage.Similarity) []any { return []any{&s.Number, &s.Target, &s.Cosine} })
	return len(numbers), similar, err
}

const recipeColumns = `retrieval, embedder, k, min_score, include_states, earlier_only, version, partial`

// recipes returns the repository's recipes by id. They are only ever added, so
// they cover any sets that were read before.
func (t Candidates) recipes(ctx context.Context, c conn) (map[int]triage.Recipe, error) {
	recipes := make(map[int]triage.Recipe)
	var (
		id int
		r  triage.Recipe
	)
	err := c.each(ctx, `SELECT id, `+recipeColumns+` FROM dupcanon.recipes WHERE repo_id = $1`, []any{t.id},
		[]any{&id, &r.Retrieval, &r.Embedder, &r.K, &r.MinScore, &r.Include, &r.EarlierOnly, &r.Version, &r.Partial},
		func() { recipes[id] = r })
	return recipes, err
}

// internRecipes returns an id for each of the sets' recipes.
func (t Candidates) internRecipes(ctx context.Context, tx conn, sets []triage.CandidateSet) (map[triage.Recipe]int, error) {
	stored, err := t.recipes(ctx, tx)
	if err != nil {
		return nil, err
	}
	ids := make(map[triage.Recipe]int)
	for id, r := range stored {
		ids[r] = id
	}
	for _, set := range sets {
		r := set.Recipe
		if _, ok := ids[r]; ok {
			continue
		}
		var id int
		err := tx.one(ctx, table{name: "recipes", rest: "repo_id, " + recipeColumns}.insertSQL(1)+` RETURNING id`,
			[]any{t.id, r.Retrieval, r.Embedder, r.K, r.MinScore, r.Include, r.EarlierOnly, r.Version, r.Partial}, &id)
		if err != nil {
			return nil, err
		}
		ids[r] = id
	}
	return ids, nil
}
