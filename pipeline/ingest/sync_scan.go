package ingest

import (
	"cmp"
	"context"
	"slices"

	"dupcanon/db"
	"dupcanon/ghclient"
	"dupcanon/pipeline"
	"dupcanon/triage"
)

const (
	goneItems     pipeline.Counter = "gone"
	reopenedItems pipeline.Counter = "reopened"
)

// scan is the work of one sync or refresh on one type.
type scan struct {
	*link
	stage pipeline.StageName
	typ   triage.ItemType
	state db.SyncState

	task   *pipeline.Task // nil until the work begins
	report *pipeline.Report
	seen   map[int]bool // the items that this run has read
	// holes counts the items withheld in this pass, and withheld those reported.
	holes, withheld int
}

func (l *link) newScans(stage pipeline.StageName, types []triage.ItemType) []*scan {
	var scans []*scan
	for _, typ := range triage.GitHubTypes() {
		if len(types) == 0 || slices.Contains(types, typ) {
			scans = append(scans, &scan{link: l, stage: stage, typ: typ, seen: make(map[int]bool)})
		}
	}
	return scans
}

func (s *scan) begin() *pipeline.Task {
	if s.task == nil {
		s.task = s.env.Begin(s.repo, s.stage, triage.Scope{Type: s.typ, Source: triage.SourceRaw}, "")
	}
	return s.task
}

func (s *scan) end(ctx context.Context, err error) error {
	report, err := s.begin().End(ctx, err)
	s.report = &report
	return err
}

// finishEach does the remaining work of each scan in turn, until one fails.
func finishEach(ctx context.Context, scans []*scan, work func(*scan, context.Context) error) ([]pipeline.Report, error) {
	for _, s := range scans {
		// An earlier run may have been killed between saving and this.
		err := cmp.Or(work(s, ctx), s.noteReopens(context.WithoutCancel(ctx)))
		if err == nil {
			err = s.end(ctx, nil)
		}
		if err != nil {
			return abandon(ctx, scans, err)
		}
	}
	return reportsOf(scans), nil
}

// abandon ends the scans that are under way with err.
func abandon(ctx context.Context, scans []*scan, err error) ([]pipeline.Report, error) {
	var ended error
	for _, s := range scans {
		if s.task != nil && s.report == nil {
			ended = cmp.Or(ended, s.end(ctx, err))
		}
	}
	return reportsOf(scans), cmp.Or(ended, err)
}

func reportsOf(scans []*scan) []pipeline.Report {
	var reports []pipeline.Report
	for _, s := range scans {
		if s.report != nil {
			reports = append(reports, *s.report)
		}
	}
	return reports
}

// listing is one walk through GitHub's pages.
type listing struct {
	request ghclient.PageRequest
	// behind is about how many items come before the request's cursor.
	behind    int
	keep      func(triage.Item) bool    // nil keeps all
	afterPage func(ghclient.Page) error // called once the page is stored
}

// list stores each page of a listing as it arrives.
func (s *scan) list(ctx context.Context, l listing) error {
	task := s.begin()
	ctx = task.Watch(ctx)
	l.request.Type = s.typ
	for expected, done := 0, 0; ; {
		page, err := s.page(ctx, l.request)
		if err != nil {
			return err
		}
		items := slices.DeleteFunc(page.Items, func(it triage.Item) bool { return l.keep != nil && !l.keep(it) })
		fresh, result, err := s.save(ctx, items)
		if err != nil {
			return err
		}
		s.skipWithheld(&result, page.Withheld)

		// GitHub's total is an estimate of the work, which the last page settles.
		done += len(fresh)
		total := max(done, page.Total-l.behind)
		if page.Next == "" {
			total = done
		}
		if page.Next == "" || page.Total > 0 {
			task.Expect(total - expected)
			expected = total
		}
		if err := task.Advance(ctx, fresh, result); err != nil {
			return err
		}
		if l.afterPage != nil {
			if err := l.afterPage(page); err != nil {
				return err
			}
		}
		if l.request.After = page.Next; page.Next == "" {
			return nil
		}
	}
}

// page asks a second time for a page with a hole, which is far cheaper than the
// listing that a hole costs later syncs.
func (s *scan) page(ctx context.Context, req ghclient.PageRequest) (ghclient.Page, error) {
	page, err := s.client.Page(ctx, s.remote.Repo, req)
	if err == nil && page.Withheld > 0 {
		return s.client.Page(ctx, s.remote.Repo, req)
	}
	return page, err
}

// save stores items, even if the run was cancelled while they arrived, and
// returns the numbers that this run had not seen before.
func (s *scan) save(ctx context.Context, items []triage.Item) (fresh []int, result pipeline.Result, err error) {
	ctx = context.WithoutCancel(ctx)
	saved, err := s.repo.Items.Save(ctx, items, s.env.Now())
	if err != nil {
		return nil, result, err
	}
	for _, it := range items {
		if !s.seen[it.Number] {
			s.seen[it.Number] = true
			fresh = append(fresh, it.Number)
		}
	}
	result.Count(pipeline.Synced, len(fresh))
	result.Count(pipeline.Added, saved.Added)
	result.Count(pipeline.Edited, saved.Edited)
	if saved.Edited+saved.Updated > 0 {
		err = s.noteReopens(ctx)
	}
	return fresh, result, err
}

// noteReopens turns each close that someone has reopened into a reject.
func (s *scan) noteReopens(ctx context.Context) error {
	n, err := s.repo.Closures.RecordReopens(ctx, s.env.Now())
	if err != nil || n == 0 {
		return err
	}
	return s.begin().Advance(ctx, nil, pipeline.Result{Counts: pipeline.Counts{reopenedItems: n}})
}
