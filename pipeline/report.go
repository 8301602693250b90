package pipeline

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"dupcanon/triage"
	"dupcanon/triage/text"
)

// StageName names a stage as its command does.
type StageName string

// The stages.
const (
	StageImport       StageName = "import"
	StageSync         StageName = "sync"
	StageRefresh      StageName = "refresh"
	StageCards        StageName = "analyze-intent"
	StageAudit        StageName = "judge-audit"
	StageDetect       StageName = "detect-new"
	StageEmbed        StageName = "embed"
	StageCandidates   StageName = "candidates"
	StageJudge        StageName = "judge"
	StageCanonicalize StageName = "canonicalize"
	StagePlan         StageName = "plan-close"
	StageApply        StageName = "apply-close"
	StageUndo         StageName = "undo-close"
)

// Counter names something that a stage counts, in snake case.
type Counter string

// The counters that more than one package knows.
const (
	Synced         Counter = "synced"
	Added          Counter = "added"
	Edited         Counter = "edited"
	Embedded       Counter = "embedded"
	SetsBuilt      Counter = "candidate_sets"
	Judged         Counter = "judged"
	AcceptedEdges  Counter = "accepted_edges"
	ProposedCloses Counter = "proposed_closes"
	AppliedCloses  Counter = "applied_closes"
	Skipped        Counter = "skipped"
	Failed         Counter = "failed"
)

// Because is the counter for one cause, such as skipped.locked.
func (c Counter) Because(cause string) Counter { return c + "." + Counter(cause) }

// Counts holds a stage's counters.
type Counts map[Counter]int

// String lists the counters that are not zero, each with its causes:
// "12 judged, 2 failed (2 cut off)".
func (c Counts) String() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(c)) {
		if c[name] == 0 || strings.Contains(string(name), ".") {
			continue
		}
		part := phrase(c[name], string(name))
		if causes := c.causes(name).String(); causes != "" {
			part += " (" + causes + ")"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

// causes breaks one counter down by cause.
func (c Counts) causes(of Counter) Counts {
	causes := Counts{}
	for name, n := range c {
		if cause, ok := strings.CutPrefix(string(name), string(of)+"."); ok {
			causes[Counter(cause)] = n
		}
	}
	return causes
}

func phrase(n int, name string) string {
	name = strings.ReplaceAll(name, "_", " ")
	if n == 1 {
		name = strings.TrimSuffix(name, "s")
	}
	return fmt.Sprintf("%d %s", n, name)
}

// Usage is what a stage asked of a model.
type Usage struct {
	Calls        int `json:"calls"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
}

// Plus is the sum of two usages.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.Calls + v.Calls, u.InputTokens + v.InputTokens, u.OutputTokens + v.OutputTokens}
}

func (u Usage) String() string {
	return text.Count(u.Calls, "call") + ", " + text.Count(u.InputTokens+u.OutputTokens, "token")
}

// Status is how a stage stands.
type Status string

// The statuses of a stage.
const (
	StatusRunning   Status = "running"
	StatusDone      Status = "done"
	StatusPartial   Status = "partial" // it got to the end, but some items failed
	StatusCapped    Status = "capped"  // it used up the calls that it was allowed
	StatusCancelled Status = "cancelled"
	StatusFailed    Status = "failed"
)

// Report is what one run of a stage did.
type Report struct {
	Stage  StageName
	Scope  triage.Scope
	Model  string // the model or the retrieval mode that did the work, if any
	Status Status
	Counts Counts
	Usage  Usage

	Started time.Time
	Elapsed time.Duration
	// FirstFailure is the message of one failed item, to show beside the counts.
	FirstFailure string
}

// Progress is a Report on the way. The last one of a stage has another status
// than StatusRunning.
type Progress struct {
	Report
	Done  int
	Total int // 0 while unknown
	// WaitUntil is set while a service makes the stage wait, for WaitReason.
	WaitUntil  time.Time
	WaitReason string
}

// Rate is the items done per second so far.
func (p Progress) Rate() float64 {
	if p.Elapsed <= 0 {
		return 0
	}
	return float64(p.Done) / p.Elapsed.Seconds()
}

// Remaining estimates the time left. It is 0 while there is nothing to go by.
func (p Progress) Remaining() time.Duration {
	if p.Done == 0 || p.Total <= p.Done {
		return 0
	}
	return time.Duration(float64(p.Elapsed) * float64(p.Total-p.Done) / float64(p.Done))
}
