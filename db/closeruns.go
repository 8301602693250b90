package db

import (
	"context"
	"errors"
	"fmt"
	"time"

	"dupcanon/triage"
)

// CloseRuns holds snapshots of plans, and their approvals. A method that names
// a run which the repository lacks returns ErrNotFound.
type CloseRuns struct{ family }

const (
	runColumns = `id, host, owner, name, type, source, min_edge, min_gap, min_close, comment, plan_hash, created_by, created_at`
	rowColumns = `number, canonical, action, skip_reason, review, via, item_hash, canonical_hash, item_head, canonical_head`
	ofRun      = `repo_id = $1 AND id = $2`
)

// Add stores a run under its own Plan.Repo, which a later rename leaves alone.
func (t CloseRuns) Add(ctx context.Context, run triage.CloseRun) error {
	return t.write(ctx, "save close run "+run.ID, func(tx conn) error {
		var seq int64
		if err := tx.one(ctx, `SELECT coalesce(max(seq), 0) + 1 FROM dupcanon.close_runs WHERE repo_id = $1`, []any{t.id}, &seq); err != nil {
			return err
		}
		p := run.Plan
		err := tx.put(ctx, table{name: "close_runs", rest: "repo_id, seq, " + runColumns}, []any{t.id, seq,
			run.ID, p.Repo.Host, p.Repo.Owner, p.Repo.Name, p.Scope.Type, p.Scope.Source,
			p.Thresholds.MinEdge, p.Thresholds.MinGap, p.Thresholds.MinClose, p.Comment, run.Hash, run.CreatedBy, run.CreatedAt})
		if err != nil {
			return err
		}
		rows := make([][]any, len(p.Rows))
		for i, r := range p.Rows {
			rows[i] = []any{run.ID, r.Number, r.Canonical, r.Action, r.SkipReason, r.Review, r.Via, r.ItemHash, r.CanonicalHash, r.ItemHead, r.CanonicalHead}
		}
		return tx.put(ctx, table{name: "close_run_items", rest: "close_run_id, " + rowColumns}, rows...)
	})
}

// Latest returns the run that was added last, or ErrNotFound.
func (t CloseRuns) Latest(ctx context.Context, scope triage.Scope) (triage.CloseRun, error) {
	return t.first(ctx, ofScope+` ORDER BY seq DESC`, t.scoped(scope))
}

// CloseRun finds a run in any repository, or returns ErrNotFound.
func (s *Store) CloseRun(ctx context.Context, id string) (*Repo, triage.CloseRun, error) {
	r, err := findRepo(ctx, s.reader(), `id = (SELECT repo_id FROM dupcanon.close_runs WHERE id = $1)`, id)
	if err != nil {
		return nil, triage.CloseRun{}, noSuchRun(id, err)
	}
	run, err := r.CloseRuns.first(ctx, ofRun, []any{r.id, id})
	return r, run, err
}

func noSuchRun(id string, err error) error {
	if errors.Is(err, ErrNotFound) {
		return fmt.Errorf("close run %q was %w: check the id and the database, or make one with plan-close", id, ErrNotFound)
	}
	return err
}

func (t CloseRuns) first(ctx context.Context, condition string, args []any) (triage.CloseRun, error) {
	runs, err := collect(ctx, t.reader(), `SELECT `+runColumns+` FROM dupcanon.close_runs WHERE `+condition+` LIMIT 1`, args,
		func(run *triage.CloseRun) []any {
			p := &run.Plan
			return []any{&run.ID, &p.Repo.Host, &p.Repo.Owner, &p.Repo.Name, &p.Scope.Type, &p.Scope.Source,
				&p.Thresholds.MinEdge, &p.Thresholds.MinGap, &p.Thresholds.MinClose, &p.Comment, &run.Hash, &run.CreatedBy, &run.CreatedAt}
		})
	if err != nil {
		return triage.CloseRun{}, err
	}
	if len(runs) == 0 {
		return triage.CloseRun{}, fmt.Errorf("a close run was %w: make one with plan-close", ErrNotFound)
	}
	run := runs[0]
	run.Plan.Rows, err = collect(ctx, t.reader(),
		`SELECT `+rowColumns+` FROM dupcanon.close_run_items WHERE close_run_id = $1 ORDER BY number`,
		[]any{run.ID}, func(r *triage.Row) []any {
			return []any{&r.Number, &r.Canonical, &r.Action, &r.SkipReason, &r.Review, &r.Via, &r.ItemHash, &r.CanonicalHash, &r.ItemHead, &r.CanonicalHead}
		})
	return run, err
}

// Finish records that applying a run got to its end.
func (t CloseRuns) Finish(ctx context.Context, id string, at time.Time) error {
	return t.write(ctx, "record the end of the apply", func(tx conn) error {
		if err := t.require(ctx, tx, id); err != nil {
			return err
		}
		return tx.exec(ctx, `UPDATE dupcanon.close_runs SET finished_at = $3 WHERE `+ofRun, t.id, id, at)
	})
}

// FinishedAt is zero until Finish is called.
func (t CloseRuns) FinishedAt(ctx context.Context, id string) (at time.Time, err error) {
	err = t.reader().one(ctx, `SELECT finished_at FROM dupcanon.close_runs WHERE `+ofRun, []any{t.id, id}, &at)
	return at, noSuchRun(id, err)
}

// require fails unless the run is this repository's.
func (t CloseRuns) require(ctx context.Context, c conn, id string) error {
	return noSuchRun(id, c.one(ctx, `SELECT 1 FROM dupcanon.close_runs WHERE `+ofRun, []any{t.id, id}, new(int)))
}

// Approval is a signature on a run. The store keeps it, and does not verify it.
type Approval struct {
	By   string
	At   time.Time
	File string // the text of the signed file
}

var approvalsTable = table{"approvals", "close_run_id", "approved_by, approved_at, file"}

const selectApproval = `SELECT id, approved_by, approved_at, file
	FROM dupcanon.approvals JOIN dupcanon.close_runs ON id = close_run_id WHERE `

// Approve stores a run's approval, in place of any earlier one.
func (t CloseRuns) Approve(ctx context.Context, id string, a Approval) error {
	return t.write(ctx, "save the approval", func(tx conn) error {
		if err := t.require(ctx, tx, id); err != nil {
			return err
		}
		return tx.put(ctx, approvalsTable, []any{id, a.By, a.At, a.File})
	})
}

// Approval returns a run's approval, or ErrNotFound.
func (t CloseRuns) Approval(ctx context.Context, id string) (Approval, error) {
	var a Approval
	err := t.reader().one(ctx, selectApproval+ofRun, []any{t.id, id}, new(string), &a.By, &a.At, &a.File)
	if errors.Is(err, ErrNotFound) {
		return a, fmt.Errorf("an approval of close run %q was %w: sign it with approve", id, ErrNotFound)
	}
	return a, err
}

// LatestApproved returns the run that was signed last, or ErrNotFound.
func (t CloseRuns) LatestApproved(ctx context.Context, scope triage.Scope) (triage.CloseRun, Approval, error) {
	var (
		id string
		a  Approval
	)
	err := t.reader().one(ctx, selectApproval+ofScope+` ORDER BY approved_at DESC NULLS LAST, seq DESC LIMIT 1`,
		t.scoped(scope), &id, &a.By, &a.At, &a.File)
	if errors.Is(err, ErrNotFound) {
		err = fmt.Errorf("a signed close run was %w: sign one with approve", ErrNotFound)
	}
	if err != nil {
		return triage.CloseRun{}, Approval{}, err
	}
	run, err := t.first(ctx, ofRun, []any{t.id, id})
	return run, a, err
}
