package label

import (
	"context"
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"dupcanon/pipeline/measure"
	"dupcanon/triage/gate"
	"dupcanon/triage/plan"
	"dupcanon/tui/internal/desk"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/ui"
)

const (
	// textWidth keeps sentences readable in a wide window.
	textWidth = 110
	barWidth  = 20
)

// evaluation shows what the finished samples measure, and leads to labelling.
type evaluation struct {
	desk *desk.Desk

	result *gate.Evaluation
	err    error
	// weighed is the board that result is of, or is being made of.
	weighed             *plan.Board
	weighing, beginning bool
	scroll              ui.Scroll
}

func openEvaluation(d *desk.Desk) *evaluation {
	v := &evaluation{desk: d}
	d.Host.Open(v)
	return v
}

func (v *evaluation) Placement() ui.Placement { return ui.FullScreen }

func (v *evaluation) Type(tea.KeyMsg) {}

func (v *evaluation) Sync(draw.Size) {
	d, board := v.desk, v.desk.Board
	if v.weighing || v.beginning || v.weighed == board {
		return
	}
	v.weighing, v.weighed = true, board
	ui.Do(d.Host, func(ctx context.Context) (gate.Evaluation, error) { return measure.Evaluate(ctx, d.Env, board) },
		func(ev gate.Evaluation, err error) {
			if v.weighing, v.err = false, err; err == nil {
				v.result = &ev
			}
		})
}

func (v *evaluation) Keys() []ui.Binding {
	start := ui.Binding{Keys: "enter", Hint: "draw a sample and label it", Run: func() { v.begin(measure.StartOptions{}) }}
	second := ui.Binding{Keys: "s", Hint: "second opinion", Run: func() { v.begin(measure.StartOptions{SecondOpinion: true}) }}
	switch ev := v.result; {
	case ev == nil || v.beginning:
		start.Disabled, second.Disabled = "One moment…", "One moment…"
	case ev.Drawn > 0:
		start.Hint = "resume labelling"
	case v.desk.Jobs.Running() != "":
		// It would be drawn from half of the proposals, and could not be set aside.
		start.Disabled = v.desk.Jobs.Busy()
	case len(ev.Gate.Samples) > 0:
		start.Hint = "draw another sample"
	}
	if v.result != nil && len(v.result.Gate.Samples) == 0 {
		second.Disabled = "A second opinion is on a finished sample, and there is none."
	}
	return slices.Concat([]ui.Binding{
		start, second,
		{Keys: "q esc", Hint: "back to the review", Run: v.desk.Host.Close},
		{Keys: "j down", Run: func() { v.scroll.By(1) }},
		{Keys: "k up", Run: func() { v.scroll.By(-1) }},
	}, v.scroll.Keys())
}

func (v *evaluation) View(size draw.Size) []draw.Line {
	d := v.desk
	switch {
	case v.beginning:
		return ui.Empty(size, "Preparing the sample…")
	case v.err != nil:
		return ui.Empty(size, "The labels could not be read", draw.Lines(draw.Bad, v.err.Error())...)
	case v.result == nil:
		return ui.Empty(size, "Weighing the labels…")
	}
	title := draw.Dotted(draw.Text(draw.Bold|draw.Accent, "Precision"), draw.Text(draw.Bold, d.Env.Repo.Owner+"/"+d.Env.Repo.Name), draw.Text(draw.Plain, d.Scope.Type.Plural()))
	body := draw.Size{Width: size.Width - 2, Height: size.Height - 2}
	return slices.Concat([]draw.Line{draw.Join(draw.Space(1), title), draw.Rule(nil, size.Width)},
		draw.Indent(v.scroll.View(v.rows(min(body.Width, textWidth)), body), 1))
}

func (v *evaluation) rows(width int) []draw.Line {
	ev, f := *v.result, measure.Describe(*v.result)
	var rows []draw.Line
	say := func(style draw.Style, sentence string) {
		if sentence != "" {
			rows = append(rows, draw.Text(style, sentence).Wrap(width, 0)...)
		}
	}
	if ev.Gate.Met {
		say(draw.Bold|draw.Good, f.Gate)
	} else {
		say(draw.Bold, f.Gate)
	}
	say(draw.Warn, f.TooFew)
	for _, sentence := range []string{f.Precision, f.MinClose, f.Agreement, f.Reviewed} {
		say(draw.Plain, sentence)
	}
	say(draw.Faint, "Bound to: "+f.Binding+".")
	if len(ev.Gate.Samples) == 0 {
		rows = append(rows, nil)
		say(draw.Plain, fmt.Sprintf("Closes that nobody reviewed can be signed once blind labels show that %d%% of %d or more "+
			"proposed closes are right. You see two texts and answer with one key. An answer also accepts or "+
			"rejects its pair, so nothing is reviewed twice, and you can stop and resume at any time.", gate.MinPercent, gate.MinLabelled))
	}
	return slices.Concat(rows, chart(measure.BandsTitle, ev.Bands, width), chart(measure.QueueTitle, ev.Queue, width), v.wrong(width))
}

func heading(title string, width int) []draw.Line {
	return append([]draw.Line{nil}, draw.Text(draw.Bold, title).Wrap(width, 0)...)
}

func chart(title string, bands []gate.Band, width int) []draw.Line {
	if len(bands) == 0 {
		return nil
	}
	rows := heading(title, width)
	for _, b := range bands {
		span := draw.Text(draw.Plain, measure.Span(b)+"  ")
		figures := draw.Join(draw.Textf(draw.Plain, " %4s  ", ui.Percent(b.Precision())), draw.Textf(draw.Faint, "%d of %d", b.Correct, b.Labelled))
		rows = append(rows, draw.Join(span, draw.Bar(b.Correct, b.Labelled, min(barWidth, max(width/3, 0))), figures).Cut(width))
	}
	return rows
}

// wrong lists the wrong closes. A click takes one to the review.
func (v *evaluation) wrong(width int) []draw.Line {
	if len(v.result.Wrong) == 0 {
		return nil
	}
	d := v.desk
	item := func(lead string, number int) draw.Line {
		line := draw.Join(draw.Text(draw.Faint, lead), draw.Textf(draw.Accent, "#%d ", number))
		if it := d.Item(number); it != nil {
			line = draw.Join(line, draw.Text(draw.Plain, it.Title))
		}
		return line.Cut(width)
	}
	rows := heading(measure.WrongTitle, width)
	for _, c := range v.result.Wrong {
		entry := []draw.Line{item(fmt.Sprintf("%.2f  ", c.Confidence), c.Number), item("into  ", c.Target)}
		entry = append(entry, draw.Indent(draw.Text(draw.Faint, measure.Said(c)).Wrap(width-6, 0), 6)...)
		rows = append(rows, draw.On(entry, &draw.Zone{
			Click: func() {
				d.Selection, d.Pane = c.Pair, desk.ClustersPane
				d.Host.Close()
			},
			Wheel: func(down int) { v.scroll.By(ui.WheelRows * down) },
		})...)
	}
	return rows
}
