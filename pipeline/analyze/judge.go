package analyze

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"dupcanon/pipeline"
	"dupcanon/triage"
)

// Judge gives a verdict on every candidate that lacks one. The local judge goes
// first, which fills the review queue at once. A model, if there is one, then
// takes the likeliest sets first, so that a run cut short has done the most good.
func (a *Analysis) Judge(ctx context.Context) ([]pipeline.Report, error) {
	local, err := a.judgeLocally(ctx)
	if err != nil || a.env.Generator == nil {
		return []pipeline.Report{local}, err
	}
	model, err := a.judgeByModel(ctx)
	return []pipeline.Report{local, model}, err
}

func (a *Analysis) judgeLocally(ctx context.Context) (pipeline.Report, error) {
	// Clusters are checked by the judge whose verdicts make them.
	alone := a.env.Generator == nil && a.setup.Model == (triage.Judge{})
	return a.newBench(nil).sit(ctx, alone)
}

func (a *Analysis) judgeByModel(ctx context.Context) (pipeline.Report, error) {
	return a.newBench(a.env.Generator).sit(ctx, true)
}

// sit runs the judge stage with this judge.
func (b *bench) sit(ctx context.Context, checkClusters bool) (pipeline.Report, error) {
	task := b.env.Begin(b.repo, pipeline.StageJudge, b.scope, b.judge.String())
	err := b.countCardless(ctx, task)
	if err == nil {
		err = b.judgeSets(ctx, task)
	}
	if err == nil && checkClusters {
		err = b.checkClusters(ctx, task)
	}
	if checkClusters && ctx.Err() == nil {
		// Also after a spent budget or quota: what was judged should count.
		if settleErr := b.countEdges(ctx, task); settleErr != nil {
			err = settleErr
		}
	}
	return task.End(ctx, err)
}

func (b *bench) judgeSets(ctx context.Context, task *pipeline.Task) error {
	if err := b.prepare(ctx); err != nil {
		return err
	}
	numbers, stale, err := b.unjudged(ctx, b.judge)
	if err != nil {
		return err
	}
	var left pipeline.Result
	left.Skip(causeStaleSet, stale)
	if err := task.Advance(ctx, nil, left); err != nil || len(numbers) == 0 {
		return err
	}
	if !b.judge.IsLocal() {
		if err := b.likeliestFirst(ctx, numbers); err != nil {
			return err
		}
	}
	err = task.Run(ctx, b.stage(func(context.Context) ([]int, error) { return numbers, nil }, b.hearSets, nil))
	b.board = nil
	if b.opts.Rejudge && ctx.Err() == nil {
		err = errors.Join(err, b.repo.Edges.Replace(ctx, b.scope, nil, b.env.Now()))
	}
	return err
}

// prepare stores the thresholds, and readies the store for this judge.
func (b *bench) prepare(ctx context.Context) error {
	err := b.remember(ctx, func(s *triage.Setup) {
		if b.opts.MinEdge != nil {
			s.Thresholds.MinEdge = *b.opts.MinEdge
		}
		if b.opts.MinGap != nil {
			s.Thresholds.MinGap = *b.opts.MinGap
		}
	})
	if err != nil {
		return err
	}
	if !b.judge.IsLocal() && b.setup.Model != b.judge {
		// A model that is taken up again may have nothing left to say.
		verdicts, err := b.repo.Verdicts.Count(ctx, b.scope, b.judge)
		if err == nil && verdicts > 0 {
			err = b.takeOver(ctx)
		}
		if err != nil {
			return err
		}
	}
	if b.opts.Rejudge {
		return b.repo.Verdicts.Forget(ctx, b.scope, b.judge)
	}
	return nil
}

// unjudged lists the sets that a judge has not finished, newest first, and
// counts those that are left out for being stale.
func (a *Analysis) unjudged(ctx context.Context, by triage.Judge) (numbers []int, stale int, err error) {
	numbers, err = a.repo.Candidates.Unjudged(ctx, a.scope, by)
	if err != nil {
		return nil, 0, err
	}
	numbers = slices.DeleteFunc(numbers, func(n int) bool {
		it := a.heads.Item(n)
		return it == nil || !a.opts.SourceState.Admits(it.State)
	})
	slices.Reverse(numbers)
	if len(numbers) == 0 || a.opts.AllowStale {
		return numbers, 0, nil
	}
	heads, err := a.repo.Candidates.Heads(ctx, a.scope)
	if err != nil {
		return nil, 0, err
	}
	isStale := make(map[int]bool)
	for _, head := range heads {
		if head.Stale {
			isStale[head.Number] = true
		}
	}
	all := len(numbers)
	numbers = slices.DeleteFunc(numbers, func(n int) bool { return isStale[n] })
	return numbers, all - len(numbers), nil
}

func (b *bench) likeliestFirst(ctx context.Context, numbers []int) error {
	board, err := b.Board(ctx)
	if err != nil {
		return err
	}
	best := make(map[int]float64)
	for _, f := range board.Evidence.Ranked() {
		if board.Facts.Item(f.Target).IsOpen() {
			best[f.Number] = max(best[f.Number], f.Likelihood)
		}
	}
	slices.SortStableFunc(numbers, func(x, y int) int { return cmp.Compare(best[y], best[x]) })
	return nil
}

func (b *bench) hearSets(ctx context.Context, numbers []int) (pipeline.Result, error) {
	sets, err := b.repo.Candidates.Get(ctx, b.scope, numbers...)
	if err != nil {
		return pipeline.Result{}, err
	}
	var dockets []docket
	for _, set := range sets {
		if b.texts.Item(set.Number) == nil {
			continue // its card has gone stale since the analysis began
		}
		if !b.judge.IsLocal() {
			// A candidate that has closed since is not worth paying for.
			dockets = append(dockets, docket{number: set.Number, candidates: b.among(set.Candidates, set.Recipe.Include)})
			continue
		}
		dockets = append(dockets,
			docket{number: set.Number, candidates: b.among(set.Candidates, triage.AnyState)},
			docket{number: set.Number, candidates: b.among(set.History, triage.AnyState)})
	}
	return b.hear(ctx, numbers, dockets)
}

// among keeps the candidates that are now in one of some states.
func (a *Analysis) among(candidates []triage.Candidate, states triage.StateFilter) []triage.Candidate {
	return slices.DeleteFunc(candidates, func(c triage.Candidate) bool {
		it := a.texts.Item(c.Number)
		return it == nil || !states.Admits(it.State)
	})
}

func (b *bench) countEdges(ctx context.Context, task *pipeline.Task) error {
	board, err := b.settleEdges(ctx)
	if err != nil {
		return err
	}
	var result pipeline.Result
	result.Count(pipeline.AcceptedEdges, len(board.Clusters.Edges))
	for _, f := range board.Evidence.Ranked() {
		if f.Stopped(b.setup.Thresholds) {
			result.Count(vetoed, 1)
			result.Count(vetoed.Because(string(f.Veto)), 1)
		}
	}
	return task.Advance(ctx, nil, result)
}

const vetoed pipeline.Counter = "vetoed"
