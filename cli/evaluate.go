package cli

import (
	"context"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"dupcanon/pipeline"
	"dupcanon/pipeline/measure"
	"dupcanon/pipeline/review"
	"dupcanon/triage"
	"dupcanon/triage/gate"
	"dupcanon/triage/text"
)

func (a *app) evaluateCommand() *cobra.Command {
	var minClose float64
	cmd := &cobra.Command{
		Use:   "evaluate",
		Short: "Show the precision that the labels measure, and whether the gate is met",
		Long: "Show the precision that the finished samples measure, and whether the gate is met.\n" +
			"With --json it prints one line for each type of item. A shut gate is no failure.",
		Example: "  dupcanon evaluate\n  dupcanon evaluate --min-close 0.95\n  dupcanon evaluate --type issue --jq .gate_met",
		Args:    cobra.NoArgs,
		RunE: a.withEnv(func(ctx context.Context, env *pipeline.Env, _ []string) error {
			scopes, err := a.filledScopes(ctx, env)
			if err != nil {
				return err
			}
			if len(scopes) == 0 {
				scopes = a.scopes()[:1]
			}
			for i, scope := range scopes {
				board, err := review.Load(ctx, env, review.Options{Scope: scope, MinClose: minClose})
				if err != nil {
					return err
				}
				ev, err := measure.Evaluate(ctx, env, board)
				if err != nil {
					return err
				}
				if !a.wantsJSON() {
					if i > 0 {
						a.say("")
					}
					a.printEvaluation(ev, board.Facts)
				} else if err := a.printJSON(newEvaluationJSON(ev)); err != nil {
					return err
				}
			}
			return nil
		}),
	}
	addMinClose(cmd.Flags(), &minClose)
	return cmd
}

func (a *app) printEvaluation(ev gate.Evaluation, facts *triage.Facts) {
	f := measure.Describe(ev)
	a.say("%s, %s: %s", facts.Repo, facts.Scope.Type.Plural(), f.Binding)
	for _, sentence := range []string{f.Gate, f.TooFew, f.Precision, f.MinClose, f.Agreement, f.Reviewed} {
		if sentence != "" {
			a.say("%s", sentence)
		}
	}
	a.chart(measure.BandsTitle, ev.Bands)
	a.chart(measure.QueueTitle, ev.Queue)
	if len(ev.Wrong) > 0 {
		a.say("\n%s", measure.WrongTitle)
	}
	for _, c := range ev.Wrong {
		a.say("  %.2f  #%d %s\n        into #%d %s\n        %s", c.Confidence, c.Number, text.InertLine(facts.Item(c.Number).Title),
			c.Target, text.InertLine(facts.Item(c.Target).Title), text.InertLine(measure.Said(c)))
	}
	if !ev.Gate.Met && (ev.Drawn > 0 || (ev.Undrawn > 0 && !ev.TooFew) || len(ev.Gate.Samples) == 0) {
		a.tell("Next: dupcanon label --type %s", facts.Scope.Type)
	}
}

func (a *app) chart(title string, bands []gate.Band) {
	const width = 20
	if len(bands) > 0 {
		a.say("\n%s", title)
	}
	for _, b := range bands {
		filled := int(math.Round(width * b.Precision()))
		a.say("  %s  %s%s %4.0f%%  %d of %d", measure.Span(b), strings.Repeat("█", filled), strings.Repeat("░", width-filled),
			100*b.Precision(), b.Correct, b.Labelled)
	}
}

type bandJSON struct {
	From      float64 `json:"from"`
	To        float64 `json:"to"`
	Labelled  int     `json:"labelled"`
	Correct   int     `json:"correct"`
	Precision float64 `json:"precision"`
}

func newBandsJSON(bands []gate.Band) []bandJSON {
	out := make([]bandJSON, len(bands))
	for i, b := range bands {
		out[i] = bandJSON{b.From, b.To, b.Labelled, b.Correct, b.Precision()}
	}
	return out
}

type wrongPairJSON struct {
	pairJSON
	Confidence float64     `json:"confidence"`
	Labels     []labelJSON `json:"labels"`
}

type evaluationJSON struct {
	Type          triage.ItemType   `json:"type"`
	Source        triage.Source     `json:"source"`
	Retrieval     triage.Retrieval  `json:"retrieval"`
	Embedder      string            `json:"embedder"`
	Judge         string            `json:"judge"`
	PromptVersion int               `json:"prompt_version"`
	Thresholds    triage.Thresholds `json:"thresholds"`

	GateMet      bool     `json:"gate_met"`
	Missing      *string  `json:"missing"`
	Proposed     int      `json:"proposed"`
	TooFew       bool     `json:"too_few"`
	Samples      []string `json:"samples"`
	Unanswered   int      `json:"unanswered"`
	Labelled     int      `json:"labelled"`
	Correct      int      `json:"correct"`
	Unsure       int      `json:"unsure"`
	Reviewed     int      `json:"reviewed_before"`
	Precision    float64  `json:"precision"`
	IntervalLow  float64  `json:"interval_low"`
	IntervalHigh float64  `json:"interval_high"`

	MinCloseNeeded *float64        `json:"min_close_needed"`
	Bands          []bandJSON      `json:"bands"`
	QueueBands     []bandJSON      `json:"queue_bands"`
	Wrong          []wrongPairJSON `json:"wrong"`
	DoubleLabelled int             `json:"double_labelled"`
	Agreed         int             `json:"agreed"`
}

func newEvaluationJSON(ev gate.Evaluation) evaluationJSON {
	g := ev.Gate
	out := evaluationJSON{
		Type: g.Scope.Type, Source: g.Scope.Source, Retrieval: g.Retrieval, Embedder: g.Embedder,
		Judge: g.Judge.String(), PromptVersion: g.Judge.PromptVersion, Thresholds: g.Thresholds,
		GateMet: g.Met, Missing: orNull(g.Missing), Proposed: ev.Proposed, TooFew: ev.TooFew,
		Samples: append([]string{}, g.Samples...), Unanswered: ev.Drawn - ev.Answered,
		Labelled: ev.Labelled, Correct: ev.Correct, Unsure: ev.Unsure, Reviewed: ev.Reviewed, Precision: ev.Precision(),
		Bands: newBandsJSON(ev.Bands), QueueBands: newBandsJSON(ev.Queue), Wrong: make([]wrongPairJSON, len(ev.Wrong)),
		DoubleLabelled: ev.Agreement.Labelled, Agreed: ev.Agreement.Correct,
	}
	out.IntervalLow, out.IntervalHigh = ev.Interval()
	if ev.Advised != nil {
		out.MinCloseNeeded = &ev.Advised.From
	}
	for i, c := range ev.Wrong {
		out.Wrong[i] = wrongPairJSON{pairJSON: pairJSON{c.Number, c.Target}, Confidence: c.Confidence}
		for _, label := range c.Labels {
			out.Wrong[i].Labels = append(out.Wrong[i].Labels, newLabelJSON(label))
		}
	}
	return out
}
