// Package closing takes a plan from a stored close run, through a signature, to
// closes on GitHub, and back again.
package closing

import (
	"context"
	"errors"
	"fmt"
	"time"

	"dupcanon/db"
	"dupcanon/pipeline"
	"dupcanon/triage"
	"dupcanon/triage/approval"
	"dupcanon/triage/plan"
)

// PlanOptions say what to make of a board's plan.
type PlanOptions struct {
	// AcceptedOnly leaves out the closes that nobody reviewed.
	AcceptedOnly bool
	// DryRun stores and writes nothing. The run has no id.
	DryRun bool
}

// Planned is a close run, and where its approval file is.
type Planned struct {
	Run          triage.CloseRun
	ApprovalFile string
	// Signed says that the run was kept, and had been signed.
	Signed bool
	Report pipeline.Report
}

// Plan stores a board's plan as a close run and writes its approval file. An
// unchanged plan keeps its run and its signature until an apply of it finishes.
func Plan(ctx context.Context, env *pipeline.Env, board *plan.Board, opts PlanOptions) (Planned, error) {
	p := board.Plan
	if opts.AcceptedOnly {
		p = plan.AcceptedOnly(p)
	}
	planned := Planned{Run: triage.CloseRun{Plan: p, Hash: plan.Hash(p), CreatedBy: env.User, CreatedAt: env.Now().Truncate(time.Second)}}
	if opts.DryRun {
		return planned, nil
	}
	repo, err := env.Stored(ctx)
	if err != nil {
		return Planned{}, err
	}
	task := env.Begin(repo, pipeline.StagePlan, p.Scope, "")
	if err = planned.store(ctx, env, repo); err == nil {
		err = task.Advance(ctx, nil, countRows(p.Rows))
	}
	planned.Report, err = task.End(ctx, err)
	return planned, err
}

func countRows(rows []triage.Row) (result pipeline.Result) {
	for _, row := range rows {
		if row.Action == triage.RowClose {
			result.Count(pipeline.ProposedCloses, 1)
		} else {
			result.Skip(string(row.SkipReason), 1)
		}
	}
	return result
}

func (p *Planned) store(ctx context.Context, env *pipeline.Env, repo *db.Repo) error {
	kept, ok, err := unapplied(ctx, repo, p.Run)
	if err != nil {
		return err
	}
	if ok {
		p.Run = kept
	} else {
		if p.Run.ID, err = env.NewID(); err != nil {
			return err
		}
		if err := repo.CloseRuns.Add(ctx, p.Run); err != nil {
			return err
		}
	}

	signed, err := repo.CloseRuns.Approval(ctx, p.Run.ID)
	text := []byte(signed.File)
	if p.Signed = err == nil; errors.Is(err, db.ErrNotFound) {
		text, err = approval.New(p.Run).Encode()
	}
	if err != nil {
		return err
	}
	p.ApprovalFile = approvalPath(env, p.Run.ID)
	if err := replaceFile(p.ApprovalFile, text); err != nil {
		return fmt.Errorf("write the approval file: %w", err)
	}
	return nil
}

// unapplied returns the latest run if it has the same plan and no apply of it
// has finished. After one has, what it skipped deserves a fresh look.
func unapplied(ctx context.Context, repo *db.Repo, like triage.CloseRun) (triage.CloseRun, bool, error) {
	latest, err := repo.CloseRuns.Latest(ctx, like.Plan.Scope)
	if errors.Is(err, db.ErrNotFound) {
		return triage.CloseRun{}, false, nil
	}
	if err != nil || latest.Hash != like.Hash || plan.Hash(latest.Plan) != like.Hash {
		return triage.CloseRun{}, false, err
	}
	finished, err := repo.CloseRuns.FinishedAt(ctx, latest.ID)
	return latest, err == nil && finished.IsZero(), err
}
