package tui

import (
	"slices"

	"dupcanon/triage/text"
	"dupcanon/tui/internal/clusters"
	"dupcanon/tui/internal/desk"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/jobs"
	"dupcanon/tui/internal/label"
	"dupcanon/tui/internal/ui"
)

// bareBelow is the height under which the pane has the window to itself.
const bareBelow = 10

func (r *root) View() string {
	r.host.Present("")
	r.frame = draw.Fill(r.layout(), r.size)
	painted := r.palette.Paint(r.frame)
	r.host.Framed(painted)
	return painted
}

func (r *root) layout() []draw.Line {
	if r.size.Width <= 0 || r.size.Height <= 0 {
		return nil
	}
	var (
		header               = r.header()
		body    ui.Component = r.pane()
		status               = r.status()
		footer  draw.Line
		dialog  = r.host.Dialog()
		padding = draw.Space(1)
	)
	if dialog == nil {
		footer = draw.Spread(ui.Hints(r.hinted(), r.size.Width-10), ui.Advice(draw.Faint, "{?} help"), r.size.Width-2)
	} else {
		footer = ui.Hints(dialog.Keys(), r.size.Width-2)
		switch dialog.Placement() {
		case ui.InFooter:
			status = dialog.View(draw.Size{Width: r.size.Width, Height: 1})
		case ui.FullScreen:
			header, body, status = nil, dialog, r.notice()
		case ui.OverPane:
			body = dialog
		}
	}
	if r.size.Height < bareBelow {
		header = nil
	}
	// A long message covers the pane's last rows, so that the pane does not jump.
	size := draw.Size{Width: r.size.Width, Height: max(r.size.Height-len(header)-2, 0)}
	rows := draw.Fill(body.View(size), size)
	if len(status) == 0 {
		status = []draw.Line{nil}
	}
	rows = rows[:max(len(rows)+1-len(status), 0)]
	if dialog != nil && dialog.Placement() != ui.FullScreen {
		// Nothing behind a dialog may be clicked.
		header = draw.Still(header)
		if dialog.Placement() == ui.InFooter {
			rows = draw.Still(rows)
		}
	}
	return slices.Concat(header, rows, status, []draw.Line{draw.Join(padding, footer)})
}

func (r *root) header() []draw.Line {
	d, width := r.desk, r.size.Width-2
	name, repo := draw.Text(draw.Bold|draw.Accent, "dupcanon  "), d.Env.Repo.String()
	if d.Demo {
		name, repo = draw.Text(draw.Bold|draw.Accent, "dupcanon demo  "), d.Env.Repo.Owner+"/"+d.Env.Repo.Name
	}
	place := draw.Dotted(draw.Text(draw.Bold, repo), draw.Text(draw.Plain, d.Scope.Type.Plural()).On(&draw.Zone{Click: r.nextType}))
	var tally draw.Line
	if d.Session != nil {
		gate := draw.Text(draw.Faint, "gate not met")
		if d.Gate.Met {
			gate = draw.Text(draw.Good, "gate met")
		}
		if !d.Scope.Type.Policy().Closes {
			gate = nil
		}
		tally = draw.Dotted(draw.Textf(draw.Plain, "%d decided", clusters.Decided(d.Board)), draw.Textf(draw.Plain, "%d left", len(d.Board.Queue)),
			gate.On(&draw.Zone{Click: func() { label.Evaluate(d) }}))
	}
	first := draw.Spread(draw.First(width-tally.Width()-1, draw.Join(name, place), place), tally, width)

	// A fixed room keeps the tabs from shifting as a caption's numbers change.
	leastCaption := 21
	if len(r.pane().Caption(leastCaption)) == 0 {
		leastCaption = 0
	}
	tabs := r.tabs(len(panes))
	for named := len(panes) - 1; named >= 0 && tabs.Width() > r.size.Width-leastCaption; named-- {
		tabs = r.tabs(named)
	}
	second := draw.Spread(tabs, r.pane().Caption(r.size.Width-tabs.Width()-2).Cut(r.size.Width-tabs.Width()-2), r.size.Width-1)
	return []draw.Line{draw.Join(draw.Space(1), first), second}
}

// tabs names the pane in view, and that many from the first on.
func (r *root) tabs(named int) draw.Line {
	var line draw.Line
	for i, entry := range panes {
		tab := ui.Key(" " + entry.key + " ")
		switch {
		case i == r.current:
			tab = draw.Textf(draw.Reverse|draw.Bold|draw.Accent, " %s %s ", entry.key, entry.name)
		case i < named:
			tab = draw.Join(tab, draw.Text(draw.Faint, string(entry.name)+" "))
		}
		line = append(line, tab.On(&draw.Zone{Click: func() { r.desk.Pane = entry.name }})...)
	}
	return line
}

func (r *root) notice() []draw.Line {
	const mostRows = 3
	notice := r.host.Notice()
	if len(notice) == 0 {
		return nil
	}
	return draw.Indent(draw.Clip(notice.Wrap(r.size.Width-2, 0), draw.Size{Width: r.size.Width - 2, Height: mostRows}), 1)
}

// status is the last message, or else what most needs the reviewer's attention.
func (r *root) status() []draw.Line {
	if notice := r.notice(); notice != nil || r.host.Dialog() != nil {
		return notice
	}
	d := r.desk
	var line draw.Line
	progress, running := d.Jobs.Current()
	contradictions := d.Board.Clusters.Rulings.PendingConflicts()
	elsewhere := panes[r.current].name != desk.PipelinePane
	switch {
	case len(d.Board.Facts.Items) > 0 && d.Scope.Type.Policy().Closes && !d.Board.Facts.Maintainers.Known() && (d.Work.NoSync || d.Jobs.Running() == ""):
		line = ui.Advice(draw.Warn, "! The maintainers are unknown, so nothing can close. {M} offers a list.")
	case running && elsewhere:
		line = draw.Join(draw.Textf(draw.Faint, "%s %s ", progress.Stage, progress.Scope.Type.Plural()), jobs.Meter(progress, d.Env.Now(), 12))
	case d.Jobs.Running() != "":
		line = draw.Text(draw.Faint, "Running "+d.Jobs.Running()+"…")
	case d.Jobs.Offer != nil && elsewhere:
		line = ui.Advice(draw.Accent, "A model can take it from here. {5} shows what that would cost.")
	case d.Jobs.Err != nil && elsewhere:
		line = draw.Join(ui.Advice(draw.Bad, "! Failed ({5} for more): "), draw.Text(draw.Bad, d.Jobs.Err.Error()))
	case d.Sequels > 0 && panes[r.current].name != desk.PlanPane:
		line = ui.Advice(draw.Warn, "! "+text.Count(d.Sequels, "close")+" may need a second look: see {4}.")
	case contradictions > 0 && panes[r.current].name != desk.ConflictsPane && !d.Scope.Type.Policy().Closes:
		line = ui.Advice(draw.Warn, "≠ "+text.Count(contradictions, "contradiction")+" to resolve: see {6}.")
	case d.Demo && len(d.Board.Facts.Decisions) == 0 && r.current == 0 && d.Scope.Type.Policy().Closes:
		line = ui.Advice(draw.Faint, "All of this is fictional. Accept a few pairs with {a}, then sign and apply in {4}.")
	case d.Demo && r.current == 0 && d.Scope.Type.Policy().Closes:
		line = ui.Advice(draw.Faint, "Try {4} to sign, {t} for pull requests and documents, {S} to search, {B} to label.")
	}
	return []draw.Line{draw.Join(draw.Space(1), line)}
}
