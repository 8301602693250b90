package label

import (
	"context"
	"errors"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"dupcanon/pipeline/measure"
	"dupcanon/triage"
	"dupcanon/triage/plan"
	"dupcanon/tui/internal/desk"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/pair"
	"dupcanon/tui/internal/ui"
)

// question puts the pairs of a round before the labeller, one after the other.
type question struct {
	begun
	desk *desk.Desk
	back *evaluation
	view pair.View
	// items are the versions in view. An edit does not replace them.
	items [2]*triage.Item
	board *plan.Board

	// note goes with the next answer, and editor is set while it is being typed.
	note    string
	editor  *ui.Input
	helping bool
	// last says what the last key did, and nothing of what that led to.
	last draw.Line
}

func newQuestion(back *evaluation, b begun) *question {
	d := back.desk
	return &question{begun: b, desk: d, back: back, view: pair.View{
		Host: d.Host, Now: d.Env.Now, Load: d.Session.Items, Blind: true,
		Labels: [2]draw.Line{draw.Text(draw.Bold, "Would close"), draw.Text(draw.Bold, "Would stay open")},
	}}
}

func (q *question) Placement() ui.Placement { return ui.FullScreen }

func (q *question) Sync(draw.Size) {
	d := q.desk
	if q.board != d.Board {
		// News of a teammate's decision could be about this very pair.
		q.board = d.Board
		d.Host.Hush()
	}
	if q.items[0] == nil {
		p := q.round.Pending[0]
		if d.Item(p.Number) == nil || d.Item(p.Target) == nil {
			q.leave()
			d.Host.Say(draw.Warn, "The sample holds items that were still being read. Try again.")
			return
		}
		q.items = [2]*triage.Item{d.Item(p.Number), d.Item(p.Target)}
	}
	q.view.Index = d.Index
	q.view.Show(q.items[0], q.items[1])
	if rest := q.round.Pending[1:]; len(rest) > 0 && d.Item(rest[0].Number) != nil && d.Item(rest[0].Target) != nil {
		q.view.Prefetch(d.Item(rest[0].Number), d.Item(rest[0].Target))
	}
}

func (q *question) Type(key tea.KeyMsg) {
	if q.editor != nil {
		q.editor.Type(key)
	}
}

func (q *question) Keys() []ui.Binding {
	switch {
	case q.editor != nil:
		return []ui.Binding{
			{Keys: "enter", Hint: "keep it for your answer", Run: func() { q.note, q.editor = q.editor.Value(), nil }},
			{Keys: "esc", Hint: "cancel", Run: func() { q.editor = nil }},
		}
	case q.helping:
		return []ui.Binding{{Keys: "esc q enter ?", Hint: "close", Run: func() { q.helping = false }}}
	default:
		return q.answerKeys()
	}
}

func (q *question) answerKeys() []ui.Binding {
	answer := func(a triage.Answer) func() { return func() { q.answer(a) } }
	return slices.Concat([]ui.Binding{
		{Keys: "a y", Help: "duplicate, and accept it", Hint: "duplicate", Run: answer(triage.AnswerDuplicate)},
		{Keys: "n", Help: "not a duplicate, and reject", Hint: "not a duplicate", Run: answer(triage.AnswerNotDuplicate)},
		{Keys: "u", Help: "unsure; it counts as wrong", Hint: "unsure", Run: answer(triage.AnswerUnsure)},
		{Keys: "z", Help: "undo your last answer", Hint: "undo", Run: q.undo},
		{Keys: "c", Help: "write a note, then answer", Hint: "note", Run: func() { q.editor = ui.NewInput(q.note) }},
		{Keys: "q esc", Help: "stop; every answer is saved", Hint: "stop", Run: q.leave},
		{Keys: "?", Hint: "help", Run: func() { q.helping = true }},
	}, q.view.Keys())
}

func (q *question) answer(answer triage.Answer) {
	host, round := q.desk.Host, q.round
	item, target, seen := q.view.Seen()
	if !seen || host.Writing() {
		host.Say(draw.Warn, "That key came before the pair was on the screen, so it answered nothing.")
		return
	}
	reply := measure.Reply{Item: item, Target: target, Answer: answer, Note: q.note}
	ui.Write(host, func(ctx context.Context) (measure.Round, error) { return q.labelling.Answer(ctx, round, reply) },
		func(round measure.Round, err error) {
			if err != nil {
				host.Say(draw.Bad, "Not saved: "+err.Error())
				return
			}
			q.turnTo(round, "", draw.Text(draw.Faint, "Saved: "+answer.Words()))
		})
}

func (q *question) undo() {
	host, round := q.desk.Host, q.round
	var undone triage.Label
	ui.Write(host, func(ctx context.Context) (_ measure.Round, err error) {
		undone, round, err = q.labelling.Undo(ctx, round)
		return round, err
	}, func(round measure.Round, err error) {
		switch {
		case errors.Is(err, measure.ErrNothingToUndo):
			host.Say(draw.Warn, "You have no answer to undo in this sample.")
		case err != nil:
			host.Fail(err)
		default:
			q.turnTo(round, undone.Note, draw.Text(draw.Faint, "Undid: "+undone.Answer.Words()))
		}
	})
}

func (q *question) turnTo(round measure.Round, note string, last draw.Line) {
	q.round, q.note, q.last, q.items = round, note, last, [2]*triage.Item{}
	switch open := q.desk.Host.Dialog() == ui.Dialog(q); {
	case !open:
		// The labeller stopped while this was being saved.
		q.desk.Reload()
	case len(round.Pending) == 0:
		q.leave()
		q.desk.Host.Say(draw.Good, "The sample is finished.")
	}
}

func (q *question) leave() {
	q.back.weighed, q.back.result = nil, nil
	q.desk.Host.Open(q.back)
	q.desk.Reload()
}

func (q *question) View(size draw.Size) []draw.Line {
	width := size.Width - 2
	head := draw.Indent(q.head(width), 1)
	if q.helping {
		return slices.Concat(head, []draw.Line{draw.Rule(nil, size.Width)}, draw.Indent(q.help(width), 1))
	}
	foot := q.foot(width)
	rows := q.view.View(draw.Size{Width: size.Width, Height: max(size.Height-len(head)-len(foot)-1, 0)})
	if len(rows) > 0 {
		rows = append(rows, draw.RuleUnder(rows[len(rows)-1], q.ask(size.Width), nil, size.Width))
	}
	return slices.Concat(head, rows, draw.Indent(foot, 1))
}

func (q *question) head(width int) []draw.Line {
	const barWidth = 12
	title := "Blind labelling"
	if q.round.SecondOpinion {
		title = "Second opinion"
	}
	total := len(q.round.Pairs)
	done := total - len(q.round.Pending)
	progress := draw.Join(draw.Textf(draw.Plain, "%d of %d ", done+1, total), draw.Bar(done, total, barWidth))
	rows := []draw.Line{draw.Spread(draw.Dotted(draw.Text(draw.Bold|draw.Accent, title), q.last), progress, width)}
	if q.tooFew != "" && len(q.round.Mine) == 0 {
		rows = append(rows, draw.Text(draw.Warn, q.tooFew).Wrap(width, 0)...)
	}
	return rows
}

func (q *question) ask(width int) draw.Line {
	return draw.First(width-4,
		draw.Text(draw.Bold, "Would resolving the one that stays open resolve the other too?"), draw.Text(draw.Bold, "Duplicate?"))
}

func (q *question) foot(width int) (rows []draw.Line) {
	label := draw.Text(draw.Bold|draw.Accent, "Note ")
	switch {
	case q.editor != nil:
		rows = append(rows, draw.Join(label, q.editor.View(draw.Size{Width: max(width-label.Width(), 1), Height: 1})[0]))
	case q.note != "":
		rows = append(rows, draw.Join(label, draw.Text(draw.Plain, q.note)).Cut(width))
	}
	if len(q.round.Pending) == 1 {
		rows = append(rows, draw.Text(draw.Warn, "This is the last pair. After it, your answers cannot be undone.").Cut(width))
	}
	return rows
}

func (q *question) help(width int) []draw.Line {
	return slices.Concat(ui.Help(q.answerKeys(), width), draw.WrapAll([]draw.Line{nil,
		draw.Text(draw.Plain, q.desk.Scope.Type.Policy().Rubric), nil,
		draw.Text(draw.Plain, "Not every pair is one that the judge proposed. The result stays hidden until every pair has an answer."), nil,
		draw.Text(draw.Warn, q.tooFew),
	}, width))
}
