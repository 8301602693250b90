package db_test

import (
	"errors"
	"testing"
	"time"

	"pgregory.net/rapid"

	"dupcanon/db"
	"dupcanon/triage"
)

func TestItemComesBackWhole(t *testing.T) {
	eachRepo(t, func(t *testing.T, r fixture) {
		ctx := t.Context()
		it := triage.Item{
			Type: "chunk", Number: 1, NodeID: "N", URL: "u", Title: " 崩溃 '); -- $1 \r\n", Body: "a\r\nb\x00\xff",
			State: triage.StateClosed, StateReason: triage.ReasonDuplicate, DuplicateOf: 4, Locked: true,
			Author: "ana", AuthorIsBot: true, Association: "NONE", Assignees: []string{}, AssigneesKnown: true,
			Labels: []string{"a\x00", `"<b>\`, "\xed\xa0\x80"}, Comments: 3,
			CreatedAt: time.Unix(0, 0), UpdatedAt: noon.Add(1999).In(time.FixedZone("", 3600)),
			ReviewComments: 2, Draft: true, BaseBranch: "main\xff", HeadCommit: "abc", Files: []string{},
			ContentHash: "ignored", ContentVersion: 9,
		}
		same(t, must(r.Items.Save(ctx, []triage.Item{it}, noon)), db.Saved{Added: 1})
		same(t, must(r.Items.Save(ctx, []triage.Item{it}, later)), db.Saved{Unchanged: 1})
		same(t, count(t, rawSQL(t, r.location), "(SELECT DISTINCT updated_at FROM items) times"), 1)

		it.ContentHash, it.ContentVersion = triage.ContentHash(it.Type, it.Title, it.Body), 1
		it.Title, it.Body, it.BaseBranch = "崩溃 '); -- $1", "a\nb\uFFFD\uFFFD", "main\uFFFD"
		it.Assignees, it.Labels = nil, []string{"a\uFFFD", `"<b>\`, "\uFFFD"}
		it.CreatedAt, it.UpdatedAt = it.CreatedAt.UTC(), noon.Add(time.Microsecond)
		same(t, must(r.Items.List(ctx, "chunk")), []triage.Item{it})
		same(t, must(r.Items.Get(ctx, "chunk", 99, 1, 1)), []triage.Item{it})
		same(t, must(r.Items.Get(ctx, "chunk")), nil)
		bodies := make(map[int]string)
		ok(t, r.Items.EachBody(ctx, "chunk", func(number int, body string) { bodies[number] = body }))
		same(t, bodies, map[int]string{1: it.Body})
		it.Body, it.Files = "", nil
		same(t, must(r.Items.Heads(ctx, "chunk")), []triage.Item{it})
	})
}

func TestSavingAnyTextTwiceChangesNothing(t *testing.T) {
	seedRapid(t)
	eachRepo(t, func(t *testing.T, r fixture) {
		text := rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) }))
		rapid.Check(t, func(rt *rapid.T) {
			it := issue(1)
			it.Title, it.Body, it.Author = text.Draw(rt, "title"), text.Draw(rt, "body"), text.Draw(rt, "author")
			it.Labels, it.Files = rapid.SliceOf(text).Draw(rt, "labels"), rapid.SliceOf(text).Draw(rt, "files")
			must(r.Items.Save(t.Context(), []triage.Item{it}, noon))
			if saved := must(r.Items.Save(t.Context(), []triage.Item{it}, noon)); saved != (db.Saved{Unchanged: 1}) {
				rt.Fatalf("saved again: %+v", saved)
			}
		})
	})
}

func TestItemUpdates(t *testing.T) {
	eachRepo(t, func(t *testing.T, r fixture) {
		it := issue(1)
		save := func(want db.Saved) triage.Item {
			t.Helper()
			same(t, must(r.Items.Save(t.Context(), []triage.Item{it}, noon)), want)
			return must(r.Items.Get(t.Context(), triage.Issue, 1))[0]
		}
		it.NodeID, it.Files, it.State, it.DuplicateOf = "N", []string{"a.go"}, triage.StateClosed, 2
		full := save(db.Saved{Updated: 1})
		same(t, full.ContentVersion, 1)
		same(t, full.Files, it.Files)

		it.NodeID, it.Files, it.DuplicateOf, it.Body = "", nil, 0, it.Body+"\r\n"
		same(t, save(db.Saved{Unchanged: 1}), full)
		it.Body, it.UpdatedAt = "An old export.", noon.Add(-time.Second)
		same(t, save(db.Saved{Outdated: 1}), full)
		it.State, it.UpdatedAt = triage.StateOpen, time.Time{}
		same(t, save(db.Saved{Outdated: 1}), full)
		it.Body, it.State = "Of unknown age.", triage.StateClosed
		edited := save(db.Saved{Edited: 1})
		same(t, edited.ContentVersion, 2)
		same(t, edited.Body, it.Body)
		it.State = triage.StateOpen
		same(t, save(db.Saved{Updated: 1}).DuplicateOf, 0)
		it.HeadCommit = "pushed"
		same(t, save(db.Saved{Updated: 1}).Files, nil)
	})
}

func TestSaveIsOneTransactionOfAnySize(t *testing.T) {
	eachRepo(t, func(t *testing.T, r fixture) {
		var items []triage.Item
		for n := 101; n <= 2600; n++ {
			items = append(items, issue(n))
		}
		_, err := r.Items.Save(t.Context(), append(items, issue(0)), noon)
		fails(t, err, "positive number")

		early, late := issue(101), issue(2600)
		early.Body, late.Body = "Twice in one file.", "Twice in one file."
		same(t, must(r.Items.Save(t.Context(), append(items, early, late), noon)), db.Saved{Added: 2500, Edited: 2})
		same(t, must(r.Items.Get(t.Context(), triage.Issue, 2600))[0].Body, late.Body)
	})
}

func TestTypesAndCounts(t *testing.T) {
	eachRepo(t, func(t *testing.T, r fixture) {
		ctx := t.Context()
		merged, chunk := issue(2), issue(8)
		merged.State, chunk.Type = triage.StateMerged, "chunk"
		must(r.Items.Save(ctx, []triage.Item{merged, chunk}, noon))
		ok(t, r.Items.MarkGone(ctx, triage.Issue, []int{3, 4, 7}, noon))
		same(t, must(r.Items.Counts(ctx, triage.Issue)), db.ItemCounts{Open: 3, Closed: 1, Gone: 2})
		same(t, must(r.Items.Counts(ctx, triage.PullRequest)), db.ItemCounts{Open: 1})
		same(t, must(r.Items.TypeOf(ctx, 3)), triage.Issue)
		same(t, must(r.Items.TypeOf(ctx, 7)), triage.PullRequest)
		_, err := r.Items.TypeOf(ctx, 8)
		same(t, errors.Is(err, db.ErrNotFound), true)
	})
}
