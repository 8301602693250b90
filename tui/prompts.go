package tui

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"dupcanon/pipeline/ingest"
	"dupcanon/pipeline/review"
	"dupcanon/triage"
	"dupcanon/triage/text"
	"dupcanon/tui/internal/desk"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/ui"
)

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
