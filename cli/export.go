package cli

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"dupcanon/db"
	"dupcanon/pipeline"
	"dupcanon/pipeline/review"
	"dupcanon/triage"
	"dupcanon/triage/intent"
	"dupcanon/triage/judge"
	"dupcanon/triage/plan"
)

type (
	itemLine struct {
		Type           triage.ItemType `json:"type"`
		Number         int             `json:"number"`
		Title          string          `json:"title"`
		Body           string          `json:"body"`
		State          triage.State    `json:"state"`
		ContentVersion int             `json:"content_version"`
	}
	cardLine struct {
		Type       triage.ItemType `json:"type"`
		Number     int             `json:"number"`
		Status     intent.Status   `json:"status"`
		Card       *intent.Card    `json:"card"`
		Text       *string         `json:"text_for_embedding"`
		Extractor  string          `json:"extractor"`
		MadeAt     time.Time       `json:"made_at"`
		ErrorClass *string         `json:"error_class"`
		Error      *string         `json:"error"`
	}
	candidatesLine struct {
		Type       triage.ItemType `json:"type"`
		Number     int             `json:"number"`
		Candidates []candidateJSON `json:"candidates"`
	}
	candidateJSON struct {
		Number int     `json:"number"`
		Score  float64 `json:"score"`
	}
	verdictLine struct {
		Type       triage.ItemType `json:"type"`
		Number     int             `json:"number"`
		Candidate  int             `json:"candidate"`
		Relation   triage.Relation `json:"relation"`
		Confidence float64         `json:"confidence"`
		Reason     string          `json:"reason"`
		Judge      string          `json:"judge"`
	}
	queueLine struct {
		Type       triage.ItemType    `json:"type"`
		Number     int                `json:"number"`
		Candidate  int                `json:"candidate"`
		Likelihood float64            `json:"likelihood"`
		Proposed   bool               `json:"proposed"`
		Blocked    *triage.SkipReason `json:"blocked"`
		Disputed   bool               `json:"disputed"`
	}
)

// exporter prints the lines of one scope.
type exporter func(ctx context.Context, env *pipeline.Env, repo *db.Repo, scope triage.Scope) error

func (a *app) exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "export",
		Short:   "Print items, cards, candidates, verdicts or the review queue as JSON Lines",
		Example: "  dupcanon export queue --type issue | head -20",
		RunE:    needsSubcommand,
	}
	for _, kind := range []struct {
		name, short string
		export      exporter
	}{
		{"items", "Every stored item", a.exportItems},
		{"cards", "Each item's intent card, or why it failed", a.exportCards},
		{"candidates", "Each item's candidates, best first", a.exportCandidates},
		{"verdicts", "The verdict on each pair's current texts: the model's, else the local judge's", a.exportVerdicts},
		{"queue", "The pairs to decide, in review order", a.exportQueue},
	} {
		cmd.AddCommand(&cobra.Command{
			Use: kind.name, Short: kind.short, Example: "  dupcanon export " + kind.name + " --type issue --jq .number", Args: cobra.NoArgs,
			RunE: a.withEnv(func(ctx context.Context, env *pipeline.Env, _ []string) error { return a.export(ctx, env, kind.export) }),
		})
	}
	return cmd
}

func (a *app) export(ctx context.Context, env *pipeline.Env, export exporter) error {
	repo, err := env.Stored(ctx)
	if err != nil {
		return err
	}
	for _, scope := range a.scopes() {
		if err := export(ctx, env, repo, scope); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) exportItems(ctx context.Context, _ *pipeline.Env, repo *db.Repo, scope triage.Scope) error {
	items, err := repo.Items.List(ctx, scope.Type)
	if err != nil {
		return err
	}
	return printLines(a, items, func(it triage.Item) itemLine {
		return itemLine{it.Type, it.Number, it.Title, it.Body, it.State, it.ContentVersion}
	})
}

func (a *app) exportCards(ctx context.Context, _ *pipeline.Env, repo *db.Repo, scope triage.Scope) error {
	records, err := repo.Cards.Get(ctx, scope.Type)
	if err != nil {
		return err
	}
	return printLines(a, records, func(r intent.Record) cardLine {
		return cardLine{scope.Type, r.Number, r.Status, r.Card, orNull(r.Text), r.Extractor.String(), r.MadeAt, orNull(r.ErrorClass), orNull(r.Error)}
	})
}

func (a *app) exportCandidates(ctx context.Context, _ *pipeline.Env, repo *db.Repo, scope triage.Scope) error {
	sets, err := repo.Candidates.List(ctx, scope)
	if err != nil {
		return err
	}
	return printLines(a, sets, func(set triage.CandidateSet) candidatesLine {
		line := candidatesLine{scope.Type, set.Number, make([]candidateJSON, len(set.Candidates))}
		for i, c := range set.Candidates {
			line.Candidates[i] = candidateJSON{c.Number, c.Score}
		}
		return line
	})
}

func (a *app) exportVerdicts(ctx context.Context, _ *pipeline.Env, repo *db.Repo, scope triage.Scope) error {
	facts, err := repo.Facts(ctx, scope)
	if err != nil {
		return err
	}
	stored, err := repo.Verdicts.List(ctx, scope)
	if err != nil {
		return err
	}
	latest := judge.Latest(&facts, stored)
	return printLines(a, slices.SortedFunc(maps.Keys(latest), triage.Pair.Compare), func(p triage.Pair) verdictLine {
		v := latest[p]
		return verdictLine{scope.Type, v.Number, v.Target, v.Relation, v.Confidence, v.Reason, v.Judge.String()}
	})
}

func (a *app) exportQueue(ctx context.Context, env *pipeline.Env, _ *db.Repo, scope triage.Scope) error {
	board, err := review.Load(ctx, env, review.Options{Scope: scope})
	if err != nil {
		return err
	}
	return printLines(a, board.Queue, func(e plan.Entry) queueLine {
		return queueLine{scope.Type, e.Number, e.Target, e.Likelihood, e.Proposed, orNull(e.Blocked), e.Dispute != nil}
	})
}
