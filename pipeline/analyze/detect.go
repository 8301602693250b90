package analyze

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"dupcanon/db"
	"dupcanon/pipeline"
	"dupcanon/pipeline/review"
	"dupcanon/triage"
	"dupcanon/triage/detect"
	"dupcanon/triage/intent"
	"dupcanon/triage/plan"
)

// Why a detection under the intent source used the raw one.
const (
	fallbackNoCards    = "intent_cards_missing"
	fallbackExtraction = "intent_extraction_failed"
)

// Subject is what to find a duplicate for: the item on GitHub that has Number
// or, without one, a draft.
type Subject struct {
	Number      int
	Type        triage.ItemType
	Title, Body string
}

// Detection is the answer on one subject.
type Detection struct {
	detect.Answer
	Type      triage.ItemType
	Source    triage.Source
	Retrieval triage.Retrieval
	Judge     triage.Judge
	// Fallback is why Source is not the one asked for; Warning says it in words.
	Fallback, Warning string
	// Cardless counts the open items that were not compared for want of a card.
	Cardless int
}

// Detect says whether a subject duplicates a stored item. It reads from GitHub
// at most, and stores nothing but what it spent.
func Detect(ctx context.Context, env *pipeline.Env, source triage.Source, subject Subject, opts Options) (Detection, error) {
	repo, err := env.Stored(ctx)
	if err != nil {
		return Detection{}, err
	}
	item, err := subject.item(ctx, env, repo.Name())
	if err != nil {
		return Detection{}, err
	}
	d := &detector{
		Analysis: &Analysis{env: env, repo: repo, scope: triage.Scope{Type: item.Type, Source: source}, opts: opts.withDefaults()},
		subject:  item,
	}
	task := env.Begin(repo, pipeline.StageDetect, d.scope, d.newBench(env.Generator).judge.String())
	err = d.run(task.Watch(ctx))
	_, err = task.End(ctx, errors.Join(err, task.Advance(ctx, nil, d.result)))
	return d.found, err
}

func (s Subject) item(ctx context.Context, env *pipeline.Env, repo triage.Repo) (triage.Item, error) {
	if s.Type != "" && !s.Type.Policy().Closes {
		return triage.Item{}, errors.New("only an issue or a pull request can be checked; leave out --type")
	}
	if s.Number == 0 {
		return triage.Item{
			Type: s.Type, State: triage.StateOpen, CreatedAt: env.Now(), ContentHash: triage.ContentHash(s.Type, s.Title, s.Body),
			Title: triage.NormalizeText(s.Title), Body: triage.NormalizeText(s.Body),
		}, nil
	}
	client, err := env.GitHub()
	if err != nil {
		return triage.Item{}, err
	}
	live, err := client.Items(ctx, repo, s.Number)
	if err != nil {
		return triage.Item{}, err
	}
	it, ok := live.Found[s.Number]
	switch {
	case !ok:
		return it, fmt.Errorf("GitHub shows no #%d in %s: check the number", s.Number, repo)
	case s.Type != "" && s.Type != it.Type:
		return it, fmt.Errorf("#%d is no %s; leave out --type", s.Number, s.Type.Policy().Noun)
	}
	return it, nil
}

// detector is an analysis of the subject and of just the items that it takes to
// answer for it.
type detector struct {
	*Analysis
	subject triage.Item
	draft   bool
	found   Detection
	result  pipeline.Result
}

func (d *detector) run(ctx context.Context) error {
	items, err := d.load(ctx)
	if err == nil && d.byCards() {
		if items, err = d.turnToCards(ctx, items); err == nil && !d.byCards() {
			items, err = d.load(ctx)
		}
	}
	if err != nil {
		return err
	}
	q := query(triage.Recipe{Retrieval: triage.Lexical}, triage.OnlyOpen, d.opts.K)
	index, err := d.index(ctx, items, &q)
	if err != nil {
		return err
	}

	// An item that was closed into an open one still leads to it.
	live := func(it *triage.Item) bool { return detect.Leads(d.board, it.Number) }
	q.Admit = func(_, candidate *triage.Item) bool { return live(candidate) }
	number := d.subject.Number
	open := d.withTwins(index, number, index.Search([]int{number}, q)[0], q)
	q.K, q.Admit = historySize, func(_, candidate *triage.Item) bool {
		return !live(candidate) && triage.OnlyClosed.Admits(candidate.State)
	}
	history := index.Search([]int{number}, q)[0]
	d.sampleOwnTexts(slices.Concat(open, history))

	hearing := detect.Hearing{Board: d.board, Number: number, Candidates: open, History: history}
	bench := d.newBench(d.env.Generator)
	if hearing.Verdicts, err = d.hear(ctx, bench, open); err != nil {
		return err
	}
	if hearing.OnHistory, err = d.hear(ctx, d.newBench(nil), history); err != nil {
		return err
	}
	d.found.Answer, d.found.Judge = hearing.Answer(), bench.judge
	d.found.Type, d.found.Source, d.found.Retrieval = d.scope.Type, d.scope.Source, q.Retrieval
	return nil
}

// load reads the scope's board, and returns the items with the subject among them.
func (d *detector) load(ctx context.Context) ([]triage.Item, error) {
	var (
		items []triage.Item
		board *plan.Board
	)
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		board, err = review.Load(groupCtx, d.env, review.Options{Scope: d.scope})
		return err
	})
	group.Go(func() (err error) {
		if !d.byCards() {
			items, err = d.repo.Items.List(groupCtx, d.scope.Type)
			return err
		}
		records, err := d.repo.Cards.Texts(groupCtx, d.scope.Type)
		d.cards = newDeck(records)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	d.board, d.setup = board, board.Facts.Setup
	if len(board.Facts.Items) == 0 {
		return nil, fmt.Errorf("the database has no %s of %s to compare with: run `dupcanon sync` first", d.scope.Type.Policy().Noun, d.env.Repo)
	}
	if d.byCards() {
		items = slices.Clone(board.Facts.Items)
	}
	if d.draft = d.draft || d.subject.Number == 0; d.draft {
		d.subject.Number = items[len(items)-1].Number + 1
	}
	d.items = withItem(items, d.subject)
	d.sampleOwnTexts(nil)
	return d.items, nil
}

// withItem puts an item into its place among others, or in place of its stored self.
func withItem(items []triage.Item, it triage.Item) []triage.Item {
	at, stored := slices.BinarySearchFunc(items, it.Number, func(other triage.Item, number int) int { return cmp.Compare(other.Number, number) })
	if stored {
		return slices.Replace(items, at, at+1, it)
	}
	return slices.Insert(items, at, it)
}

// turnToCards returns the stand-ins, the subject's among them, or else falls back
// to the raw source and records why.
func (d *detector) turnToCards(ctx context.Context, items []triage.Item) ([]triage.Item, error) {
	fallBack := func(reason, detail string) ([]triage.Item, error) {
		d.scope.Source, d.cards = triage.SourceRaw, nil
		d.found.Fallback, d.found.Warning = reason, detail+" The raw source was used instead."
		return nil, ctx.Err()
	}
	var carded, cardless int
	for i := range items {
		switch it := &items[i]; {
		case !it.IsOpen() || it.Number == d.subject.Number:
		case d.board.Facts.TextHash(it.Number) == "":
			cardless++
		default:
			carded++
		}
	}
	if cardless > carded || len(d.board.Facts.CardHashes) == 0 {
		return fallBack(fallbackNoCards, "Most open items have no fresh card; `dupcanon analyze-intent` makes them.")
	}

	e := d.newExtraction(d.env.Generator, []int{d.subject.Number})
	if !d.draft {
		if err := e.diffs.connect(ctx, d.Analysis); err != nil {
			return nil, err
		}
	}
	if e.stored = d.cards; e.due(&d.subject) || !d.cards[d.subject.Number].IsOf(&d.subject) {
		own, err := d.ownTexts(ctx)
		if err != nil {
			return nil, err
		}
		card, err := e.extract(ctx, own, d.subject.Number, &d.result)
		if err == nil && card.Status == intent.Failed {
			err = errors.New(card.Error)
		}
		if err != nil {
			return fallBack(fallbackExtraction, fmt.Sprintf("The card could not be made: %v.", err))
		}
		d.cards[d.subject.Number] = &card
	}
	d.env, d.found.Cardless = withCardEmbedder(d.env), cardless
	return d.cards.standIns(items), nil
}

// sampleOwnTexts limits ownTexts to the subject and some candidates, with enough
// others to tell what is boilerplate.
func (d *detector) sampleOwnTexts(candidates []triage.Candidate) {
	const sampleSize = 600
	var numbers []int
	for _, c := range candidates {
		numbers = append(numbers, c.Number)
	}
	for i := range sampleSize {
		numbers = append(numbers, d.items[i*len(d.items)/sampleSize].Number)
	}
	d.originals.index, d.originals.read = nil, func(ctx context.Context) ([]triage.Item, error) {
		items, err := d.repo.Items.Get(ctx, d.scope.Type, numbers...)
		return withItem(items, d.subject), err
	}
}

// hear has the candidates judged, and keeps nothing.
func (d *detector) hear(ctx context.Context, b *bench, candidates []triage.Candidate) ([]triage.Verdict, error) {
	var judged db.Judged
	before := len(d.result.Failures)
	err := b.hearOne(ctx, docket{number: d.subject.Number, candidates: candidates}, nil, &judged, &d.result)
	if err == nil && len(d.result.Failures) > before {
		err = fmt.Errorf("the judge gave no verdict: %w; run the command again, or with --provider local", d.result.Failures[before].Err)
	}
	return judged.Verdicts, err
}
