package tui_test

import (
	"fmt"
	"testing"
	"time"

	"dupcanon/ghclient/sandbox"
	"dupcanon/pipeline"
	"dupcanon/pipeline/review"
	"dupcanon/triage"
	"dupcanon/triage/plan"
	"dupcanon/tui"
	"dupcanon/tui/internal/tuitest"
)

const crashReport = `Saving a workspace that has an unnamed layer brings the whole editor down, and the unsaved
drawing is lost. Create a workspace, add a layer, erase its name in the sidebar, then choose Save from the menu.
The window vanishes at once, on both laptops here, whether autosave is enabled or switched off.

panic: assignment to entry in nil map of layerRegistry
`

const (
	crashTitle  = "Editor crashes when saving an unnamed layer"
	exportTitle = "Exported PDF has blurry gradients"
	proxyTitle  = "Updater ignores the corporate proxy"
	zoomTitle   = "Pinch zoom jumps on trackpads"
)

// tracker has a crash reported three times (1-3), a paraphrase (4, 5), a
// maintainer's copy of a report (6, 7), a report of something fixed (8, 9),
// strangers (10-17) and two like pull requests (18, 19).
func tracker() []triage.Item {
	var items []triage.Item
	add := func(author, title, body string) *triage.Item {
		n := len(items) + 1
		at := time.Now().AddDate(0, 0, n-60).UTC().Truncate(time.Second)
		items = append(items, triage.Item{
			Type: triage.Issue, Number: n, Title: title, Body: body, State: triage.StateOpen,
			Author: author, AssigneesKnown: true, CreatedAt: at, UpdatedAt: at,
		})
		return &items[n-1]
	}
	add("bo", crashTitle, crashReport).Labels = []string{"crash"}
	add("cy", crashTitle, crashReport)
	add("di", crashTitle+" twice", crashReport)
	add("ed", exportTitle, "Gradients come out blurry and banded in every exported PDF, although the canvas shows them smooth. Printing shops refuse these files.")
	add("flo", "Blurry gradients in exported PDF files", "Every exported PDF has blurry, banded gradients while the canvas is smooth. My poster looks awful on paper.")
	add("gus", proxyTitle, "The updater connects directly and ignores the corporate proxy from system preferences, so checking for releases times out behind our firewall.")
	add(tuitest.Reviewer, "Updater should honour the corporate proxy", "Behind a firewall the updater times out, since it ignores the corporate proxy in system preferences. Noted during rollout planning.")
	fixed := add("hal", zoomTitle, "Pinch zoom jumps wildly between magnification levels on trackpads, instead of scaling smoothly around the fingers.")
	fixed.State, fixed.StateReason, fixed.ClosedAt = triage.StateClosed, triage.ReasonCompleted, fixed.CreatedAt
	add("ida", "Trackpad pinch zoom jumps around", "On trackpads, pinch zoom jumps wildly between magnification levels rather than scaling smoothly. Mouse wheels behave.")
	for i, topic := range []string{
		"Translate tooltips into Welsh", "Rulers lack millimetres", "Document plugin hooks", "Splash artwork flickers",
		"Support tablet tilt", "Licence header outdated", "Kerning wrong for Baskerville", "Remember palette position",
	} {
		add(fmt.Sprint("user", i), topic, topic+".")
	}
	for _, author := range []string{"jo", "kim"} {
		pr := add(author, "Guard the registry against missing names, by "+author, "Initialises the registry before inserting, so that missing names no longer abort serialisation. Adds a regression test covering blank captions.")
		pr.Type, pr.BaseBranch, pr.Draft = triage.PullRequest, "main", author == "kim"
	}
	return items
}

// bench is a workbench on a sandbox.
type bench struct {
	*tuitest.Terminal
	t      *testing.T
	env    *pipeline.Env
	github *sandbox.Server
}

func open(t *testing.T, width, height int, items ...triage.Item) bench {
	t.Helper()
	t.Parallel()
	if items == nil {
		items = tracker()
	}
	env, github := tuitest.World(t, items...)
	return bench{tuitest.Open(t, width, height, tui.Options{Env: env, Yes: true}), t, env, github}
}

func (b bench) check(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

var issues = review.Options{Scope: triage.Scope{Type: triage.Issue, Source: triage.SourceRaw}}

// stored is the board as another process would find it.
func (b bench) stored() *plan.Board {
	b.t.Helper()
	board, err := review.Load(b.t.Context(), b.env, issues)
	b.check(err)
	return board
}

// expectDecisions checks those in force, as "accept 2 1".
func (b bench) expectDecisions(want ...string) {
	b.t.Helper()
	var got []string
	for _, d := range triage.InForce(b.stored().Facts.Decisions) {
		got = append(got, fmt.Sprint(d.Action, " ", d.Number, " ", d.Target))
	}
	if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		b.t.Fatalf("the decisions are %q, want %q:\n%s", got, want, b.Screen())
	}
}

func (b bench) goTo(number int) { b.Press("#").Type(fmt.Sprint(number)).Press("enter") }

func (b bench) link(numbers string) *tuitest.Terminal {
	return b.Press("L", "ctrl+u").Type(numbers).Press("enter")
}
