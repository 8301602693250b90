// Package stages is the Pipeline pane: how each stage is doing, what paid work
// would cost, and the log.
package stages

import (
	"context"
	"slices"
	"time"

	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/triage"
	"dupcanon/tui/internal/desk"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/jobs"
	"dupcanon/tui/internal/ui"
)

// stage is a row of the pane.
type stage struct {
	name pipeline.StageName
	does string
	// run is nil for sync, which is no part of the analysis.
	run func(context.Context, *analyze.Analysis) error
}

func only[T any](run func(*analyze.Analysis, context.Context) (T, error)) func(context.Context, *analyze.Analysis) error {
	return func(ctx context.Context, a *analyze.Analysis) error {
		_, err := run(a, ctx)
		return err
	}
}

var stages = []stage{
	{pipeline.StageSync, "fetches what has changed on GitHub", nil},
	{pipeline.StageCards, "makes each item's intent card", only(func(a *analyze.Analysis, ctx context.Context) (pipeline.Report, error) { return a.Cards(ctx) })},
	{pipeline.StageEmbed, "gives each text a vector", only((*analyze.Analysis).Embed)},
	{pipeline.StageCandidates, "finds each item's likeliest duplicates", only((*analyze.Analysis).Candidates)},
	{pipeline.StageJudge, "says how each candidate relates to its item", only((*analyze.Analysis).Judge)},
	{pipeline.StageCanonicalize, "settles the clusters", only((*analyze.Analysis).Canonicalize)},
}

type pane struct {
	*desk.Desk
	cursor ui.List
	log    logTail
}

// New returns the pane.
func New(d *desk.Desk) ui.Pane {
	return &pane{Desk: d, cursor: ui.List{Len: len(stages)}, log: logTail{host: d.Host, path: d.Env.LogPath(), repo: d.Env.Repo.String()}}
}

func (p *pane) Show() { p.log.readAt = time.Time{} }

func (p *pane) Sync(draw.Size) { p.log.follow(p.Env.Now(), p.Reloads) }

func (p *pane) job(s stage) jobs.Job {
	if s.run == nil {
		return p.Work.Sync()
	}
	return p.Work.Stage(s.name, s.run)
}

// unavailable says why a stage cannot run at all, or is "".
func (p *pane) unavailable(s stage) string {
	switch {
	case s.name == pipeline.StageSync && !p.Scope.Type.Policy().Closes:
		return "off for documents, which `dupcanon docs ingest` reads"
	case s.name == pipeline.StageSync && p.Work.NoSync:
		return "off, by --no-sync"
	case s.name == pipeline.StageCards && p.Scope.Source != triage.SourceIntent:
		return "off without --source intent"
	case s.name == pipeline.StageEmbed && p.Env.Embedder == nil:
		return "off: there is no embedding model, so retrieval is lexical"
	default:
		return ""
	}
}

// failed returns the first stage that has something to try again.
func (p *pane) failed() (stage, bool) {
	for _, s := range stages {
		if slices.ContainsFunc(p.Jobs.Stages, func(r pipeline.Progress) bool {
			return r.Stage == s.name && (r.Status == pipeline.StatusFailed || r.Status == pipeline.StatusPartial)
		}) {
			return s, true
		}
	}
	return stage{}, false
}

func (p *pane) Keys() []ui.Binding {
	selected := stages[p.cursor.Cursor]
	pay := ui.Binding{Keys: "Y", Help: "start the paid work", Hint: "start paid work", Disabled: "No paid work is waiting."}
	if offer := p.Jobs.Offer; offer != nil {
		pay.Disabled, pay.Run = "", func() { p.Jobs.Start(offer.Job) }
	}
	one := ui.Binding{Keys: "enter", Help: "run this stage", Hint: "run stage", Run: func() { p.Jobs.Start(p.job(selected)) }}
	if why := p.unavailable(selected); why != "" {
		one.Disabled = string(selected.name) + " is " + why + "."
	}
	retry := ui.Binding{Keys: "r", Help: "retry what failed", Hint: "retry failures", Disabled: "Nothing has failed."}
	if s, ok := p.failed(); ok {
		retry.Disabled, retry.Run = "", func() { p.Jobs.Start(p.job(s)) }
	} else if p.Jobs.Err != nil {
		retry.Disabled, retry.Run = "", func() { p.Jobs.Start(p.Work.Everything()) }
	}
	cancel := ui.Binding{Keys: "c", Help: "cancel", Hint: "cancel", Run: p.Jobs.Cancel}
	if p.Jobs.Running() == "" {
		cancel.Disabled = "Nothing is running."
	}
	return slices.Concat(
		ui.Disable(p.Jobs.Busy(), pay, retry, one, ui.Binding{Keys: "R", Hint: "run all", Run: func() { p.Jobs.Start(p.Work.Everything()) }}),
		[]ui.Binding{cancel, {Keys: "l", Help: "read the log", Hint: "log", Run: p.log.open}},
		p.cursor.Keys("stage"))
}

func (p *pane) Caption(int) draw.Line {
	if p.Env.Generator == nil {
		return draw.Text(draw.Faint, "local judge")
	}
	return draw.Text(draw.Faint, p.Env.Generator.Info().Model)
}

func (p *pane) View(size draw.Size) []draw.Line {
	section := func(title string, lines ...draw.Line) []draw.Line {
		return append([]draw.Line{draw.Rule(draw.Text(draw.Bold, title), size.Width)}, draw.Indent(draw.WrapAll(lines, size.Width-2), 1)...)
	}
	var alerts []draw.Line
	if offer := p.Jobs.Offer; offer != nil {
		alerts = section("Paid work", append(draw.Lines(draw.Plain, offer.Estimate.String()),
			ui.Advice(draw.Accent, "{Y} starts it. Until then nothing goes to a model."))...)
	}
	if p.Jobs.Err != nil {
		alerts = append(alerts, section("Stopped", draw.Lines(draw.Bad, p.Jobs.Err.Error())...)...)
	}
	alerts = draw.Clip(alerts, draw.Size{Width: size.Width, Height: size.Height / 2})

	rows, needed := make([]ui.Row, len(stages)), 0
	for i, s := range stages {
		rows[i] = p.row(s, size.Width-2)
		needed += len(rows[i].Lines)
	}
	list := p.cursor.View(draw.Size{Width: size.Width, Height: min(needed, size.Height-len(alerts)-1)}, func(i, _ int, _ bool) ui.Row { return rows[i] })
	view := slices.Concat(alerts, section("Stages"), list)
	if room := size.Height - len(view) - 1; room > 0 {
		view = slices.Concat(view, section("Log"), draw.Indent(p.log.lines[max(len(p.log.lines)-room, 0):], 1))
	}
	return view
}

const nameWidth = 16

func (p *pane) row(s stage, width int) ui.Row {
	note := draw.Text(draw.Faint, s.does)
	if why := p.unavailable(s); why != "" {
		note = draw.Text(draw.Faint, why)
	}
	var lines []draw.Line
	for _, r := range p.Jobs.Stages {
		if r.Stage == s.name {
			lines = append(lines, p.describe(r, width-nameWidth)...)
		}
	}
	if lines == nil {
		lines = []draw.Line{note}
	}
	lines = draw.Indent(lines, nameWidth)
	lines[0] = draw.Join(draw.Text(draw.Bold, string(s.name)).Fit(nameWidth), lines[0][1:])
	return ui.Row{Lines: lines}
}

func (p *pane) describe(r pipeline.Progress, width int) []draw.Line {
	subject := draw.Text(draw.Plain, r.Scope.Type.Plural())
	if r.Model != "" {
		subject = draw.Join(subject, draw.Text(draw.Faint, " ("+r.Model+")"))
	}
	counts := draw.Text(draw.Faint, r.Counts.String())
	var line, usage, took draw.Line
	if r.Usage.Calls > 0 {
		usage = draw.Text(draw.Faint, r.Usage.String())
	}
	if r.Elapsed >= time.Second {
		took = draw.Text(draw.Faint, r.Elapsed.Round(100*time.Millisecond).String())
	}
	switch r.Status {
	case pipeline.StatusRunning:
		line = draw.Join(draw.Text(draw.Accent, "» "), draw.Dotted(subject, jobs.Meter(r, p.Env.Now(), 16), usage, counts))
	case pipeline.StatusDone:
		if len(counts) == 0 {
			counts = draw.Text(draw.Faint, "up to date")
		}
		line = draw.Join(draw.Text(draw.Good, "✓ "), draw.Dotted(subject, counts, usage, took))
	default:
		line = draw.Join(draw.Text(draw.Warn, "! "), draw.Dotted(subject, draw.Text(draw.Warn, string(r.Status)), counts.Only(draw.Plain), usage, took))
	}
	lines := line.Wrap(width, 2)
	for _, more := range []string{r.FirstFailure, analyze.Advice(r.Report)} {
		if more != "" {
			lines = append(lines, draw.Indent(draw.Clip(draw.Text(draw.Warn, more).Wrap(width-2, 0), draw.Size{Width: width - 2, Height: 2}), 2)...)
		}
	}
	return lines
}
