package analyze

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"

	"dupcanon/pipeline"
	"dupcanon/triage"
	"dupcanon/triage/cluster"
	"dupcanon/triage/plan"
	"dupcanon/triage/retrieve"
)

const clusterChecks pipeline.Counter = "cluster_checks"

// crossCheck asks what the candidate sets left open: whether two clusters are
// one, and whether each member duplicates its canonical itself.
type crossCheck struct {
	*bench
	recipe triage.Recipe
	index  *retrieve.Index
	// merges take a search for each member, so they are kept while the clusters and
	// decisions that mergesOf names stay as they are.
	merges   []docket
	mergesOf string

	mu sync.Mutex
	// failed holds the items whose question got no answer; the next run retries.
	failed map[int]bool
}

// checkClusters judges canonicals against each other until no more clusters
// merge, and then members against their canonicals.
func (b *bench) checkClusters(ctx context.Context, task *pipeline.Task) error {
	board, err := b.settleEdges(ctx)
	if err != nil {
		return err
	}
	if checked, err := b.clustersChecked(ctx, b.judge, board); err != nil || checked {
		return err
	}
	// An item whose own set has just failed is not asked about again: the failure
	// would count twice, and a success would wipe it from the record.
	unfinished, _, err := b.unjudged(ctx, b.judge)
	if err != nil {
		return err
	}
	c := &crossCheck{bench: b, failed: make(map[int]bool)}
	for _, number := range unfinished {
		c.failed[number] = true
	}
	var previous []docket
	for {
		dockets, err := c.nextRound(ctx, board)
		if err != nil {
			return err
		}
		if len(dockets) == 0 {
			break
		}
		if reflect.DeepEqual(dockets, previous) {
			// A worker answered for texts that were edited since; the next run has those.
			return nil
		}
		previous = dockets
		err = task.Run(ctx, c.round(dockets))
		if b.board = nil; err != nil {
			return err
		}
		if board, err = b.settleEdges(ctx); err != nil {
			return err
		}
	}
	if len(c.failed) > 0 {
		return nil
	}
	return b.repo.Verdicts.SetSettled(ctx, b.scope, b.judge, fingerprint(board))
}

// clustersChecked reports whether a judge has checked exactly these clusters.
// Finding out that nothing is left to ask would mean reading every text.
func (a *Analysis) clustersChecked(ctx context.Context, by triage.Judge, board *plan.Board) (bool, error) {
	if len(board.OpenClusters()) == 0 {
		return true, nil
	}
	settled, err := a.repo.Verdicts.Settled(ctx, a.scope, by)
	return settled == fingerprint(board) && !a.opts.Rejudge, err
}

func fingerprint(board *plan.Board) string {
	h := sha256.New()
	fmt.Fprintln(h, board.Facts.Setup.Retrieval, board.Facts.Setup.Embedder, board.Facts.Setup.Thresholds.MinGap)
	for i := range board.Facts.Items {
		if it := &board.Facts.Items[i]; it.IsOpen() {
			fmt.Fprintln(h, it.Number, board.Facts.TextHash(it.Number), board.Clusters.Canonical(it.Number))
		}
	}
	return hex.EncodeToString(h.Sum(nil))
}

func (c *crossCheck) round(dockets []docket) pipeline.Stage {
	byItem := make(map[int][]docket)
	for _, d := range dockets {
		byItem[d.number] = append(byItem[d.number], d)
	}
	pending := func(context.Context) ([]int, error) { return slices.Sorted(maps.Keys(byItem)), nil }
	of := func(numbers []int) (batch []docket) {
		for _, number := range numbers {
			batch = append(batch, byItem[number]...)
		}
		return batch
	}
	stage := c.stage(pending,
		func(ctx context.Context, numbers []int) (pipeline.Result, error) {
			return c.hearChecks(ctx, numbers, of(numbers))
		},
		func(o *Order) { o.addChecks(of(o.Numbers)) })
	stage.Heard = func(result pipeline.Result) {
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, f := range result.Failures {
			c.failed[f.Number] = true
		}
	}
	return stage
}

func (b *bench) hearChecks(ctx context.Context, numbers []int, dockets []docket) (pipeline.Result, error) {
	result, err := b.hear(ctx, numbers, dockets)
	if err == nil {
		result.Count(clusterChecks, len(dockets)-len(result.Failures))
	}
	return result, err
}

// nextRound returns the merge checks that are open or, once there are none, the
// direct checks.
func (c *crossCheck) nextRound(ctx context.Context, board *plan.Board) ([]docket, error) {
	if err := c.loadIndex(ctx); err != nil {
		return nil, err
	}
	// A member has no text if it lacks a card, or was stored after the texts were read.
	textless := func(n int) bool { return c.texts.Item(n) == nil }
	var (
		clusters []*cluster.Cluster
		members  []int
	)
	for _, cl := range board.OpenClusters() {
		if !textless(cl.Canonical) {
			cl = &cluster.Cluster{Canonical: cl.Canonical, Members: slices.DeleteFunc(slices.Clone(cl.Members), textless)}
			clusters, members = append(clusters, cl), append(members, cl.Members...)
		}
	}
	known, err := c.known(ctx, members)
	if err != nil {
		return nil, err
	}
	answered := func(d docket) bool {
		return c.failed[d.number] || !slices.ContainsFunc(d.candidates, func(candidate triage.Candidate) bool {
			_, ok := known[triage.Pair{Number: d.number, Target: candidate.Number}]
			return !ok
		})
	}
	if state := fmt.Sprint(fingerprint(board), board.Latest(), members); state != c.mergesOf {
		c.merges, c.mergesOf = c.mergeChecks(board, clusters, members), state
	}
	if dockets := slices.DeleteFunc(slices.Clone(c.merges), answered); len(dockets) > 0 {
		return dockets, nil
	}
	return slices.DeleteFunc(c.directChecks(board, clusters, known), answered), nil
}

// loadIndex searches by the recipe that most candidate sets were made with.
func (c *crossCheck) loadIndex(ctx context.Context) error {
	if c.index != nil {
		return nil
	}
	heads, err := c.repo.Candidates.Heads(ctx, c.scope)
	if err != nil {
		return err
	}
	c.recipe = triage.Recipe{Retrieval: triage.Lexical, K: c.opts.K}
	uses := make(map[triage.Recipe]int)
	for _, head := range heads {
		if uses[head.Recipe]++; uses[head.Recipe] > uses[c.recipe] {
			c.recipe = head.Recipe
		}
	}
	c.index, err = c.searchIndex(ctx, c.recipe, nil)
	return err
}

// mergeChecks puts each canonical against the other canonicals, lone items
// included, that are nearest to any member of its cluster. Closed members count,
// so a late report worded like one of them still finds its way to the canonical.
func (c *crossCheck) mergeChecks(board *plan.Board, clusters []*cluster.Cluster, members []int) []docket {
	q := query(c.recipe, triage.OnlyOpen, c.recipe.K)
	q.Admit = func(item, candidate *triage.Item) bool {
		if !candidate.IsOpen() || board.Clusters.Canonical(candidate.Number) != candidate.Number {
			return false
		}
		pair := triage.Pair{Number: board.Clusters.Canonical(item.Number), Target: candidate.Number}
		return pair.Number != pair.Target && !board.Clusters.Rulings.Rejected(pair)
	}
	found := c.index.Search(members, q)

	dockets := make([]docket, len(clusters))
	for i, cl := range clusters {
		near := slices.Concat(found[:len(cl.Members)]...)
		found = found[len(cl.Members):]
		slices.SortStableFunc(near, func(x, y triage.Candidate) int {
			return cmp.Or(cmp.Compare(y.Score, x.Score), cmp.Compare(x.Number, y.Number))
		})
		d := docket{number: cl.Canonical, purpose: forMerge}
		for _, candidate := range near {
			seen := slices.ContainsFunc(d.candidates, func(x triage.Candidate) bool { return x.Number == candidate.Number })
			if !seen && len(d.candidates) < c.recipe.K {
				d.candidates = append(d.candidates, candidate)
			}
		}
		dockets[i] = d
	}
	return dockets
}

// directChecks puts each canonical against the members that have no verdict on
// it, k to a call. Where the only verdict lost to a look-alike in some search,
// the pair gets a second hearing, the other way round.
func (c *crossCheck) directChecks(board *plan.Board, clusters []*cluster.Cluster, known map[triage.Pair]triage.Verdict) []docket {
	conclusive := func(p triage.Pair) bool {
		v, ok := known[p]
		return ok && (!v.Relation.IsDuplicate() || v.Lead >= board.Facts.Setup.Thresholds.MinGap)
	}
	var dockets []docket
	for _, cl := range clusters {
		var unheard []triage.Pair
		for _, member := range cl.Members {
			p := triage.Pair{Number: cl.Canonical, Target: member}
			if member == cl.Canonical || !board.Facts.Item(member).IsOpen() || conclusive(p) || conclusive(p.Reversed()) {
				continue
			}
			if _, heard := known[p]; heard {
				dockets = append(dockets, c.direct([]triage.Pair{p.Reversed()}))
			} else {
				unheard = append(unheard, p)
			}
		}
		for pairs := range slices.Chunk(unheard, c.recipe.K) {
			dockets = append(dockets, c.direct(pairs))
		}
	}
	return dockets
}

// direct is the docket for pairs that share their item.
func (c *crossCheck) direct(pairs []triage.Pair) docket {
	return docket{number: pairs[0].Number, candidates: c.index.Compare(pairs, c.recipe.Retrieval), purpose: forDirect}
}
