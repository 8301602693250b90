package tui

import (
	"dupcanon/tui/internal/candidates"
	"dupcanon/tui/internal/cards"
	"dupcanon/tui/internal/closeplan"
	"dupcanon/tui/internal/clusters"
	"dupcanon/tui/internal/conflicts"
	"dupcanon/tui/internal/desk"
	"dupcanon/tui/internal/stages"
	"dupcanon/tui/internal/ui"
)

type paneEntry struct {
	key  string
	name desk.PaneName
	open func(*desk.Desk) ui.Pane
}

// panes are in the order of the header.
var panes = []paneEntry{
	{"1", desk.ClustersPane, clusters.New},
	{"2", desk.CandidatesPane, candidates.New},
	{"3", desk.IntentPane, forClosing(cards.New)},
	{"4", desk.PlanPane, forClosing(closeplan.New)},
	{"5", desk.PipelinePane, stages.New},
	{"6", desk.ConflictsPane, conflicts.New},
}
