package demo

import (
	"slices"
	"strings"
	"testing"

	"dupcanon/triage"
	"dupcanon/triage/judge"
	"dupcanon/triage/plan"
	"dupcanon/triage/retrieve"
)

// analysis is what lexical retrieval and the local judge make of one type.
type analysis struct {
	*plan.Board
	*tracker
	index *retrieve.Index
}

func analyse(t *testing.T, itemType triage.ItemType) analysis {
	t.Helper()
	tracker, err := load(content)
	if err != nil {
		t.Fatal(err)
	}
	items := slices.DeleteFunc(allItems(t), func(it triage.Item) bool { return it.Type != itemType })
	var open []int
	for i, it := range items {
		items[i].ContentHash = triage.ContentHash(it.Type, it.Title, it.Body)
		if it.IsOpen() {
			open = append(open, it.Number)
		}
	}
	facts := &triage.Facts{
		Repo: Repo(), Scope: triage.Scope{Type: itemType, Source: triage.SourceRaw}, Items: items,
		Setup:       triage.Setup{Retrieval: triage.Lexical, Thresholds: triage.DefaultThresholds()},
		Maintainers: triage.Maintainers{Origin: triage.FromList, Logins: Maintainers()},
	}
	index := retrieve.NewIndex(items)
	for _, state := range []triage.StateFilter{triage.OnlyOpen, triage.OnlyClosed} {
		query := retrieve.Query{K: 8, Admit: func(_, candidate *triage.Item) bool { return state.Admits(candidate.State) }}
		for i, candidates := range index.Search(open, query) {
			verdicts := judge.Local(index, open[i], candidates)
			judge.SetLeads(verdicts, candidates)
			for _, v := range verdicts {
				v.ItemHash, v.TargetHash = index.Item(v.Number).ContentHash, index.Item(v.Target).ContentHash
				v.Judge, v.Thin = judge.LocalJudge(), index.Thin(v.Number) || index.Thin(v.Target)
				if v.Relation != triage.Unrelated {
					facts.Verdicts = append(facts.Verdicts, v)
				}
			}
		}
	}
	return analysis{plan.New(facts), tracker, index}
}

func (a analysis) key(number int) string { return a.entries[number-1].key }

// group is the first word of a key, or of a pull request's the second.
func group(key string) string {
	first, _, _ := strings.Cut(strings.TrimPrefix(key, "pr-"), "-")
	return first
}

// queuedGroups returns the groups of which a queue pairs two members.
func (a analysis) queuedGroups(queue []plan.Entry) []string {
	var groups []string
	for _, e := range queue {
		if g := group(a.key(e.Number)); g == group(a.key(e.Target)) {
			groups = append(groups, g)
		}
	}
	return groups
}

func TestOnlyCopiesAreProposedAndGuardrailsShow(t *testing.T) {
	want := map[string]string{
		"crash-copy-1":           "close into crash",
		"crash-copy-2":           "close into crash",
		"crash-copy-3":           "close into crash",
		"webdav-again":           "close into webdav",
		"metrics-again":          "close into metrics",
		"pr-proxy-again":         "close into pr-proxy",
		"checksum-by-maintainer": string(triage.SkipMaintainerAuthor),
		"xattr-assigned":         string(triage.SkipMaintainerAssignee),
		"jump-host-deleted":      string(triage.SkipUncertainIdentity),
		"update-check-locked":    string(triage.SkipLocked),
		"lock-refiled":           string(triage.SkipWouldCreateChain),
		"lock-closed":            string(triage.SkipNotOpen),
	}
	got := make(map[string]string)
	for _, itemType := range triage.GitHubTypes() {
		a := analyse(t, itemType)
		for _, row := range a.Plan.Rows {
			key, canonical := a.key(row.Number), a.key(row.Canonical)
			got[key] = string(row.SkipReason)
			if row.Action != triage.RowClose {
				continue
			}
			got[key] = "close into " + canonical
			if group(key) != group(canonical) || !strings.HasSuffix(key, "-again") && !strings.Contains(key, "-copy-") {
				t.Errorf("%s would close into %s, but is no copy of it", key, canonical)
			}
		}
	}
	for key := range want {
		if got[key] != want[key] {
			t.Errorf("%s: got %q, want %q", key, got[key], want[key])
		}
	}
}

func TestTheQueuesHoldEachKindOfPair(t *testing.T) {
	issues, pulls := analyse(t, triage.Issue), analyse(t, triage.PullRequest)
	for _, c := range []struct {
		kind   string
		queued []string
		groups string
		least  int // the judge may miss a few
	}{
		{"paraphrases", issues.queuedGroups(issues.Queue),
			"bandwidth longpath memory negation dryrun keychain accents progress resume symlink fish fat proxy battery diff", 12},
		{"other languages", issues.queuedGroups(issues.Queue), "japanese german spanish russian", 3},
		{"look-alikes", issues.queuedGroups(issues.Queue), "sibling denied notify", 2},
		{"fixed bugs", issues.queuedGroups(issues.Fixed), "fixed", 1},
		{"rival pull requests", pulls.queuedGroups(pulls.Queue), "prune limit fish typo tty", 4},
	} {
		groups := strings.Fields(c.groups)
		found := slices.DeleteFunc(slices.Clone(groups), func(g string) bool { return !slices.Contains(c.queued, g) })
		if len(found) < c.least {
			t.Errorf("%s: the queue has %q of %q, want at least %d", c.kind, found, groups, c.least)
		}
	}
}

func TestUnfilledFormsAreThin(t *testing.T) {
	a := analyse(t, triage.Issue)
	for _, key := range []string{"unfilled-1", "unfilled-2", "unfilled-3"} {
		if n := a.numbers[key]; n == 0 || !a.index.Thin(n) {
			t.Errorf("%s is missing, or passes for a report", key)
		}
	}
}

func TestTheBackportIsNoDuplicate(t *testing.T) {
	a := analyse(t, triage.PullRequest)
	backport, original := a.index.Item(a.numbers["pr-prune-backport"]), a.index.Item(a.numbers["pr-prune"])
	if backport.BaseBranch == original.BaseBranch || !slices.Equal(backport.Files, original.Files) {
		t.Error("the backport does not make the same change on another branch")
	}
	if row, ok := a.Row(backport.Number); ok {
		t.Errorf("the backport is in the plan: %+v", row)
	}
}
