package analyze

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"dupcanon/pipeline"
	"dupcanon/triage"
	"dupcanon/triage/intent"
	"dupcanon/triage/judge"
	"dupcanon/triage/retrieve"
)

// Under the intent source the stages work on stand-ins: items whose text and
// content hash are their cards'. An item without a fresh card has none, and is
// counted as left out. This file has all that the stages need to know of it.

// Why an item has no stand-in.
const (
	causeNoCard     = "no_card"
	causeStaleCard  = "stale_card"
	causeFailedCard = "failed_card"
)

// deck is the cards of one type, by item number.
type deck map[int]*intent.Record

func newDeck(records []intent.Record) deck {
	d := make(deck, len(records))
	for i := range records {
		d[records[i].Number] = &records[i]
	}
	return d
}

func (d deck) status(number int) intent.Status {
	if r := d[number]; r != nil {
		return r.Status
	}
	return intent.Missing
}

func (d deck) standIns(items []triage.Item) []triage.Item {
	standIns := make([]triage.Item, 0, len(d))
	for _, it := range items {
		if d.status(it.Number) == intent.Fresh {
			standIns = append(standIns, d[it.Number].StandIn(it))
		}
	}
	return standIns
}

func (a *Analysis) byCards() bool { return a.scope.Source == triage.SourceIntent }

func withCardEmbedder(env *pipeline.Env) *pipeline.Env {
	env = new(*env)
	env.Embedder = cmp.Or(env.CardEmbedder, env.Embedder)
	return env
}

// originals is the index of the items' own texts, built on first use. Workers
// may ask for it.
type originals struct {
	mu    sync.Mutex
	index *retrieve.Index
	// read, if set, gives the items to index in place of all.
	read func(context.Context) ([]triage.Item, error)
}

func (a *Analysis) ownTexts(ctx context.Context) (*retrieve.Index, error) {
	a.originals.mu.Lock()
	defer a.originals.mu.Unlock()
	if a.originals.index == nil {
		read := a.originals.read
		if read == nil {
			read = func(ctx context.Context) ([]triage.Item, error) { return a.repo.Items.List(ctx, a.scope.Type) }
		}
		items, err := read(ctx)
		if err != nil {
			return nil, err
		}
		a.originals.index = retrieve.NewIndex(items)
	}
	return a.originals.index, nil
}

// loadHeads picks the items that have a text in this scope.
func (a *Analysis) loadHeads(ctx context.Context) error {
	if a.heads.Items = a.items; !a.byCards() {
		return nil
	}
	records, err := a.repo.Cards.Heads(ctx, a.scope.Type)
	a.cards = newDeck(records)
	a.heads.Items = a.cards.standIns(a.items)
	a.texts, a.vectors, a.board = nil, nil, nil
	return err
}

func (a *Analysis) loadTexts(ctx context.Context) (err error) {
	if a.texts != nil {
		return nil
	}
	if !a.byCards() {
		if a.texts, err = a.ownTexts(ctx); err == nil && slices.EqualFunc(a.items, a.texts.Items(), sameVersion) {
			a.items, a.heads.Items = a.texts.Items(), a.texts.Items() // one copy in memory is enough
		}
		return err
	}
	records, err := a.repo.Cards.Texts(ctx, a.scope.Type)
	if err != nil {
		return err
	}
	a.cards = newDeck(records)
	a.texts = retrieve.NewIndex(a.cards.standIns(a.items))
	return nil
}

func sameVersion(a, b triage.Item) bool {
	return a.Number == b.Number && a.ContentHash == b.ContentHash && a.State == b.State
}

// countCardless reports the items that a stage would take if they had a fresh card.
func (a *Analysis) countCardless(ctx context.Context, task *pipeline.Task) error {
	if !a.byCards() {
		return nil
	}
	var left pipeline.Result
	causes := map[intent.Status]string{intent.Missing: causeNoCard, intent.Stale: causeStaleCard, intent.Failed: causeFailedCard}
	for i := range a.items {
		if cause := causes[a.cards.status(a.items[i].Number)]; cause != "" && a.opts.SourceState.Admits(a.items[i].State) {
			left.Skip(cause, 1)
		}
	}
	return task.Advance(ctx, nil, left)
}

// cardExhibit is an item as a model sees it beside another.
func (a *Analysis) cardExhibit(number, beside int) judge.Exhibit {
	card := a.cards[number]
	exhibit := judge.Exhibit{Number: number, Title: (&triage.Facts{Items: a.items}).Item(number).Title, Body: card.Text, BaseBranch: card.BaseBranch}
	if number != beside {
		exhibit.Overlap = judge.OverlapOf(a.cards[beside], card)
	}
	return exhibit
}

// withTwins puts the pull requests with an item's very patch first among its
// candidates, however differently they are worded.
func (a *Analysis) withTwins(index *retrieve.Index, number int, found []triage.Candidate, q retrieve.Query) []triage.Candidate {
	card := a.cards[number]
	if card == nil || card.PatchID == "" {
		return found
	}
	var pairs []triage.Pair
	for other, theirs := range a.cards {
		if other != number && card.SamePatch(theirs) && index.Item(other) != nil && q.Admit(index.Item(number), index.Item(other)) {
			pairs = append(pairs, triage.Pair{Number: number, Target: other})
		}
	}
	slices.SortFunc(pairs, triage.Pair.Compare)
	twins := index.Compare(pairs, q.Retrieval)
	for i := range twins {
		twins[i].Score = 1
		if len(found) > 0 {
			twins[i].Score = max(1, found[0].Score)
		}
	}
	found = slices.Concat(twins, slices.DeleteFunc(found, func(c triage.Candidate) bool { return card.SamePatch(a.cards[c.Number]) }))
	return found[:min(len(found), q.K)]
}

// localVerdicts is what the local judge makes of an item's candidates.
func (a *Analysis) localVerdicts(ctx context.Context, number int, candidates []triage.Candidate) ([]triage.Verdict, error) {
	verdicts := judge.Local(a.texts, number, candidates)
	for i := range verdicts {
		if v := &verdicts[i]; a.byCards() && judge.TakenForCopy(v) {
			own, err := a.ownTexts(ctx)
			if err != nil {
				return nil, err
			}
			judge.CheckCopy(v, own)
		}
	}
	return verdicts, nil
}

// thin reports whether either item of a pair says too little to be judged.
func (a *Analysis) thin(p triage.Pair) bool {
	thin := a.texts.Thin(p.Number) || a.texts.Thin(p.Target)
	if !a.byCards() {
		return thin
	}
	item, target := a.cards[p.Number], a.cards[p.Target]
	return !item.SamePatch(target) && (thin || item.Thin || target.Thin)
}
