// Package label is the workbench's mode for measuring precision: the evaluation
// with the gate, and blind labelling. It takes the whole screen, since the rest
// of the workbench shows what a labeller must not see.
package label

import (
	"context"
	"errors"

	"dupcanon/pipeline/measure"
	"dupcanon/tui/internal/desk"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/ui"
)

// Evaluate opens the evaluation of a desk that has a session.
func Evaluate(d *desk.Desk) { openEvaluation(d) }

// Begin opens the labelling of a desk that has a session. It ends in the
// evaluation.
func Begin(d *desk.Desk, opts measure.StartOptions) { openEvaluation(d).begin(opts) }

// begun is a round that is ready for its first question.
type begun struct {
	labelling *measure.Labelling
	round     measure.Round
	tooFew    string
}

func (v *evaluation) begin(opts measure.StartOptions) {
	d, session := v.desk, v.desk.Session
	v.beginning = true
	ui.Write(d.Host, func(ctx context.Context) (b begun, err error) {
		if b.labelling, err = measure.NewLabelling(ctx, d.Env, session); err != nil {
			return b, err
		}
		if b.round, _, err = b.labelling.Start(ctx, opts); err != nil {
			return b, err
		}
		ev, err := b.labelling.Evaluate(ctx)
		b.tooFew = measure.Describe(ev).TooFew
		return b, err
	}, func(b begun, err error) {
		v.beginning, v.weighed = false, nil
		switch {
		case errors.Is(err, measure.ErrNothingToLabel):
			d.Host.Say(draw.Warn, ui.Sentence(err.Error()))
		case err != nil:
			d.Host.Fail(err)
		case len(b.round.Pending) == 0:
			d.Host.Say(draw.Good, "Every pair of the new sample had a label already, so it is finished.")
			d.Reload()
		case d.Host.Dialog() == ui.Dialog(v):
			d.Host.Open(newQuestion(v, b))
		}
	})
}
