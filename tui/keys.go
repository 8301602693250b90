package tui

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"dupcanon/pipeline/ingest"
	"dupcanon/pipeline/review"
	"dupcanon/triage"
	"dupcanon/triage/text"
	"dupcanon/tui/internal/decide"
	"dupcanon/tui/internal/desk"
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
	r.host.Open(&ui.Sheet{Host: r.host, Title: "Keys of " + panes[r.current].name, Text: func(width int) []draw.Line {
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

func (r *root) askRepo() {
	// The picker opens at once, so that it cannot catch keys meant for the pane.
	var repos []triage.Repo
	picker := &ui.Picker{Host: r.host, Title: "Repositories in this database", Pick: func(i int) {
		if i < len(repos) && repos[i].Key() != r.desk.Env.Repo.Key() {
			r.openRepo(repos[i])
		}
	}}
	r.host.Open(picker)
	ui.Do(r.host, r.desk.Env.Store.Repos, func(found []triage.Repo, err error) {
		if repos = found; err != nil {
			r.host.Fail(err)
		}
		for i, repo := range repos {
			if picker.Options = append(picker.Options, repo.String()); repo.Key() == r.desk.Env.Repo.Key() {
				picker.List.Cursor = i
			}
		}
	})
}

// numberPattern finds 12, #12, and the 12 that an item's URL has.
var numberPattern = regexp.MustCompile(`(?:^|[\s,#]|/issues/|/pull/)(\d{1,9})\b`)

func numbersIn(text string) []int {
	var numbers []int
	for _, match := range numberPattern.FindAllStringSubmatch(text, -1) {
		n, _ := strconv.Atoi(match[1])
		numbers = append(numbers, n)
	}
	return numbers
}

func (r *root) askNumber() {
	r.host.Open(&ui.Prompt{Host: r.host, Label: "Go to #", Example: "a number or a URL", Input: ui.NewInput(""), Submit: func(text string) {
		if numbers := numbersIn(text); len(numbers) == 1 {
			r.goTo(numbers[0])
		} else {
			r.host.Say(draw.Warn, "That is not one number.")
		}
	}})
}

func (r *root) goTo(number int) {
	d := r.desk
	if d.Item(number) != nil {
		if d.Selection = d.PairOf(number); d.Selection.Target == 0 {
			d.Pane = desk.CandidatesPane
			r.host.Say(draw.Plain, fmt.Sprintf("#%d is in no queue or cluster. These are its candidates.", number))
		} else if d.Pane == desk.CandidatesPane {
			d.Selection = triage.Pair{Number: number}
		} else if d.Pane == desk.PipelinePane {
			d.Pane = desk.ClustersPane
		}
		return
	}
	ui.Do(r.host, func(ctx context.Context) (*triage.Item, error) { return review.Find(ctx, d.Env, number) }, func(it *triage.Item, err error) {
		switch {
		case err != nil:
			r.host.Say(draw.Warn, ui.Sentence(err.Error()))
		case r.desk == d:
			place := r.turnTo(it.Type)
			place.Selection, place.Pane = triage.Pair{Number: number}, desk.CandidatesPane
		}
	})
}

func (r *root) askLink() {
	d := r.desk
	var start string
	if d.Selection.Number != 0 {
		start = fmt.Sprintf("%d ", d.Selection.Number)
	}
	r.host.Open(&ui.Prompt{Host: r.host, Label: "Link (duplicate, canonical)", Example: "12 7", Input: ui.NewInput(start), Submit: func(text string) {
		numbers := numbersIn(text)
		if len(numbers) != 2 || numbers[0] == numbers[1] {
			r.host.Say(draw.Warn, "Give two different numbers: the duplicate, then the one that stays open.")
			return
		}
		for _, n := range numbers {
			if d.Item(n) == nil {
				r.host.Say(draw.Warn, fmt.Sprintf("There is no %s #%d in the database; check the number, or sync.", d.Noun(), n))
				return
			}
		}
		d.Selection, d.Pane = triage.Pair{Number: numbers[0], Target: numbers[1]}, desk.ClustersPane
		r.host.Advise(draw.Plain, "Compare them, and press {a} to link them.")
	}})
}

func (r *root) askMaintainers() {
	d := r.desk
	logins, origin := d.Board.Facts.Maintainers.Logins, "This is the list in force. Where GitHub names collaborators, they count too."
	if !d.Board.Facts.Maintainers.Known() {
		logins = ingest.SuggestMaintainers(d.Board.Facts.Items)
		origin = "GitHub has not listed them, which takes write access. This guess is from author associations and assignees: correct it."
	}
	input := ui.NewInput(strings.Join(logins, " "))
	r.host.Open(&ui.Sheet{
		Host: r.host, Title: "Maintainers of " + d.Env.Repo.String(), Input: input, Label: draw.Join(draw.Text(draw.Bold, "Logins"), draw.Textf(draw.Faint, " (%d to begin with; ctrl+u clears them)", len(logins))),
		Text: ui.Paragraphs(draw.Text(draw.Plain, "What a maintainer wrote or is assigned to is never closed. "+origin)),
		Actions: []ui.Binding{{Keys: "enter", Hint: "confirm", Run: func() {
			logins, err := ingest.ReadLogins("the list", strings.NewReader(strings.Join(strings.Fields(input.Value()), "\n")))
			if err != nil {
				r.host.Say(draw.Warn, ui.Sentence(err.Error()))
				return
			}
			r.host.Close()
			ui.Write(r.host, func(ctx context.Context) (int, error) {
				return len(logins), ingest.RememberMaintainers(ctx, d.Env, logins)
			}, func(n int, err error) {
				if err != nil {
					r.host.Fail(err)
					return
				}
				r.host.Say(draw.Good, "Remembered "+text.Count(n, "maintainer")+".")
				d.Reload()
			})
		}}},
	})
}
