package tui

import (
	"cmp"
	"slices"

	"dupcanon/triage"
	"dupcanon/tui/internal/decide"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/label"
	"dupcanon/tui/internal/pair"
	"dupcanon/tui/internal/ui"
)

func (r *root) bindings() []ui.Binding { return slices.Concat(r.pane().Keys(), r.globalKeys()) }

// hinted are the bindings in the order of the footer: undo comes right after
// the keys whose work it undoes.
func (r *root) hinted() []ui.Binding {
	keys := r.bindings()
	skip := slices.IndexFunc(keys, func(b ui.Binding) bool { return b.Keys == "s" && b.Hint == "skip" })
	undo := slices.IndexFunc(keys, func(b ui.Binding) bool { return b.Keys == "z" })
	if skip < 0 {
		return keys
	}
	moved := keys[undo]
	return slices.Insert(slices.Delete(keys, undo, undo+1), skip+1, moved)
}

// globalKeys work in every pane that does not bind them itself.
func (r *root) globalKeys() []ui.Binding {
	d := r.desk
	var unloaded string
	if d.Session == nil {
		unloaded = "Nothing of this repository is stored yet; R runs the pipeline."
	}
	var writing string
	if d.Jobs.Writing() {
		writing = "Still writing to GitHub. ctrl+c quits anyway, and applying again goes on from there."
	}
	var notForChunks string
	if !d.Scope.Type.Policy().Closes {
		notForChunks = "That is for issues and pull requests: documents are never closed."
	}
	var fetch string
	if len(d.Board.Facts.Items) == 0 {
		fetch = "run the pipeline"
	}
	turn := func(by int) func() {
		return func() { d.Pane = panes[(r.current+by+len(panes))%len(panes)].name }
	}
	keys := slices.Concat(ui.Disable(unloaded,
		ui.Binding{Keys: "z", Help: "undo your last decision", Hint: "undo", Run: d.Undo},
		ui.Binding{Keys: "#", Help: "go to a number", Run: r.askNumber},
		ui.Binding{Keys: "L", Help: "link two items by number", Run: r.askLink},
		ui.Binding{Keys: "S", Help: "search everything", Hint: "search", Run: func() { r.search(0) }},
		ui.Binding{Keys: "F", Help: "find more like this one", Run: func() { r.search(d.Selection.Number) }},
	), ui.Disable(cmp.Or(unloaded, notForChunks),
		ui.Binding{Keys: "M", Help: "name the maintainers", Run: r.askMaintainers},
		ui.Binding{Keys: "B", Help: "precision and blind labelling", Run: func() { label.Evaluate(d) }},
	), []ui.Binding{
		{Keys: "R", Help: "run the whole pipeline", Hint: fetch, Disabled: d.Jobs.Busy(), Run: func() { d.Jobs.Start(d.Work.Everything()) }},
		{Keys: "t", Help: "issues, PRs or documents", Run: r.nextType},
		{Keys: "T", Help: "another repository", Disabled: d.Jobs.Busy(), Run: r.askRepo},
		{Keys: "tab", Help: "next pane", Run: turn(1)},
		{Keys: "shift+tab", Run: turn(-1)},
		{Keys: "?", Run: r.help},
		{Keys: "q", Help: "quit", Hint: "quit", Disabled: writing, Run: func() { r.quitting = true }},
	})
	for _, entry := range panes {
		keys = append(keys, ui.Binding{Keys: entry.key, Run: func() { d.Pane = entry.name }})
	}
	return keys
}

func (r *root) help() {
	own, global := r.pane().Keys(), r.globalKeys()
	r.host.Open(&ui.Sheet{Host: r.host, Title: "Keys of " + string(panes[r.current].name), Text: func(width int) []draw.Line {
		return slices.Concat(ui.Help(own, width), []draw.Line{draw.Rule(draw.Text(draw.Bold, "Everywhere"), width)}, ui.Help(global, width),
			[]draw.Line{draw.Rule(draw.Text(draw.Bold, "Signs"), width)}, draw.WrapAll([]draw.Line{decide.Marks(), pair.Legend()}, width))
	}})
}

func (r *root) nextType() {
	types := r.types
	if types == nil {
		types = triage.GitHubTypes()
	}
	r.turnTo(types[(slices.Index(types, r.desk.Scope.Type)+1)%len(types)])
}
