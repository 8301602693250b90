package analyze

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"dupcanon/llm"
	"dupcanon/pipeline"
	"dupcanon/triage"
	"dupcanon/triage/intent"
	"dupcanon/triage/judge"
	"dupcanon/triage/text"
)

// Rules of thumb for an estimate. The real figures are recorded afterwards.
const (
	bytesPerToken    = 4
	tokensPerVerdict = 60
	tokensPerCard    = 600
	tokensPerDiff    = 3000
	cardCallTime     = 4 * time.Second
	embedCallTime    = time.Second
	judgeCallTime    = 3 * time.Second
	// A cluster takes a merge check, and often a direct check too.
	callsPerCluster = 2
)

// Work is what one stage would ask of a model.
type Work struct {
	Stage  pipeline.StageName
	Scope  triage.Scope
	Model  llm.Info
	Items  int
	Calls  int
	Tokens int
	Time   time.Duration
}

// Estimate is the paid work that lies ahead. It is empty if there is none.
type Estimate []Work

// String says what goes to whom, one stage a line.
func (e Estimate) String() string {
	lines := make([]string, len(e))
	for i, w := range e {
		what := "the titles and bodies of %s"
		switch {
		case w.Stage == pipeline.StageCards && w.Scope.Type.Policy().Patch:
			what = "the titles, bodies, diffs and changed files of %s"
		case w.Stage != pipeline.StageCards && w.Scope.Source == triage.SourceIntent:
			what = "the intent cards of %s"
		}
		if w.Stage == pipeline.StageJudge {
			what += " and of their candidates"
		}
		lines[i] = fmt.Sprintf("%s sends "+what+" to %s at %s: about %s, %s tokens and %d min.",
			w.Stage, text.Count(w.Items, w.Scope.Type.Policy().Noun), w.Model.Model, w.Model.Host,
			text.Count(w.Calls, "call"), roughly(w.Tokens), int(w.Time.Minutes())+1)
	}
	return strings.Join(lines, "\n")
}

func roughly(n int) string {
	if n >= 1_000_000 {
		return fmt.Sprintf("%.1f million", float64(n)/1_000_000)
	}
	return fmt.Sprintf("%d,000", n/1000+1)
}

// Estimate tells what Cards, Embed and Judge would ask of the models.
func (a *Analysis) Estimate(ctx context.Context) (Estimate, error) {
	var (
		estimate Estimate
		toEmbed  []int
	)
	toExtract, work, err := a.estimateCards(ctx)
	if err != nil {
		return nil, err
	}
	if work.Calls > 0 {
		estimate = append(estimate, work)
	}
	if a.embeds() {
		if toEmbed, _, err = a.unembedded(ctx, a.env.Embedder.Info().Key()); err != nil {
			return nil, err
		}
		toEmbed = slices.Compact(slices.Sorted(slices.Values(append(toEmbed, toExtract...))))
	}
	if len(toEmbed) > 0 {
		work := Work{Stage: pipeline.StageEmbed, Scope: a.scope, Model: a.env.Embedder.Info(), Items: len(toEmbed)}
		work.Calls = (len(toEmbed) + a.opts.EmbedBatch - 1) / a.opts.EmbedBatch
		work.Time = time.Duration(work.Calls) * embedCallTime / time.Duration(a.opts.EmbedWorkers)
		if work.Tokens, err = a.tokens(ctx, toEmbed); err != nil {
			return nil, err
		}
		estimate = append(estimate, work)
	}
	if a.env.Generator == nil {
		return estimate, nil
	}
	work, err = a.estimateJudge(ctx, append(toEmbed, toExtract...))
	if work.Calls > 0 {
		estimate = append(estimate, work)
	}
	return estimate, err
}

// embeds reports whether a whole run has any use for the embedder.
func (a *Analysis) embeds() bool { return a.env.Embedder != nil && a.opts.Retrieval != triage.Lexical }

// estimateCards returns the items that a model would make cards for, and the cost.
func (a *Analysis) estimateCards(ctx context.Context) ([]int, Work, error) {
	if !a.byCards() || a.env.Generator == nil {
		return nil, Work{}, nil
	}
	numbers, err := a.newExtraction(a.env.Generator, nil).pending(ctx)
	if err != nil || len(numbers) == 0 {
		return nil, Work{}, err
	}
	own, err := a.ownTexts(ctx)
	if err != nil {
		return nil, Work{}, err
	}
	work := Work{Stage: pipeline.StageCards, Scope: a.scope, Model: a.env.Generator.Info(), Items: len(numbers), Calls: len(numbers)}
	work.Time = time.Duration(work.Calls) * cardCallTime / time.Duration(a.opts.JudgeWorkers)
	instructions := len(intent.Instructions(a.scope.Type))
	for _, number := range numbers {
		title, body := own.Clean(number)
		work.Tokens += (instructions+len(title)+len(body))/bytesPerToken + tokensPerCard
		if a.scope.Type.Policy().Patch && !a.opts.NoDiffs {
			work.Tokens += tokensPerDiff
		}
	}
	return numbers, work, nil
}

func (a *Analysis) estimateJudge(ctx context.Context, toEmbed []int) (Work, error) {
	by := modelJudge(a.env.Generator)
	numbers, _, err := a.unjudged(ctx, by)
	if err != nil {
		return Work{}, err
	}
	// An item that gets a card or a vector gets a new set.
	renewed := slices.Sorted(slices.Values(toEmbed))
	for i := range a.heads.Items {
		it := &a.heads.Items[i]
		if _, ok := slices.BinarySearch(renewed, it.Number); (ok || a.opts.Rejudge) && a.opts.SourceState.Admits(it.State) {
			numbers = append(numbers, it.Number)
		}
	}
	board, err := a.Board(ctx)
	if err != nil {
		return Work{}, err
	}
	checked, err := a.clustersChecked(ctx, by, board)
	if err != nil {
		return Work{}, err
	}
	slices.Sort(numbers)
	numbers = slices.Compact(numbers)
	calls := len(numbers)
	if !checked {
		for _, c := range board.OpenClusters() {
			if calls += callsPerCluster; a.heads.Item(c.Canonical) != nil {
				numbers = append(numbers, c.Canonical)
			}
		}
		slices.Sort(numbers)
		numbers = slices.Compact(numbers)
	}
	if len(numbers) == 0 {
		return Work{}, nil
	}

	tokens, err := a.tokens(ctx, numbers)
	perCall := tokens/len(numbers)*(1+a.opts.K) + len(judge.Instructions(a.scope.Type))/bytesPerToken + a.opts.K*tokensPerVerdict
	return Work{
		Stage: pipeline.StageJudge, Scope: a.scope, Model: a.env.Generator.Info(), Items: len(numbers),
		Calls: calls, Tokens: calls * perCall, Time: time.Duration(calls) * judgeCallTime / time.Duration(a.opts.JudgeWorkers),
	}, err
}

func (a *Analysis) tokens(ctx context.Context, numbers []int) (int, error) {
	if err := a.loadTexts(ctx); err != nil {
		return 0, err
	}
	size := 0
	for _, number := range numbers {
		size += len(a.embeddingText(number))
	}
	return size / bytesPerToken, nil
}
