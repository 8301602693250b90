package closing

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"dupcanon/ghclient"
	"dupcanon/triage"
)

// The hidden markers by which dupcanon knows its comments, whichever run,
// machine or login posted them.
const (
	markerStart  = "\n\n<!-- dupcanon: "
	closeMarker  = markerStart + "closes into #%d -->"
	reopenMarker = markerStart + "reopens from #%d -->"
)

func closeComment(p triage.Plan, canonical int) string {
	return p.CommentFor(canonical) + fmt.Sprintf(closeMarker, canonical)
}

func reopenComment(canonical int) string {
	return fmt.Sprintf("Reopening: this should not have been closed as a duplicate of #%d. Sorry for the noise."+reopenMarker, canonical, canonical)
}

// thread is an item's comments, oldest first.
type thread []ghclient.Comment

func (w *writer) thread(ctx context.Context, number int) (thread, error) {
	return w.client.Comments(ctx, w.remote, number, time.Time{})
}

// last is the position of the last comment that says exactly this, or -1. A
// reply that quotes it says more.
func (t thread) last(body string) int {
	for i, c := range slices.Backward(t) {
		if triage.NormalizeText(c.Body) == body {
			return i
		}
	}
	return -1
}

// commenterSince names someone else who has commented since a time, if anyone has.
func (t thread) commenterSince(since time.Time, p triage.Plan, canonical int) (string, bool) {
	for _, c := range t {
		if !c.CreatedAt.Before(since.Truncate(time.Second)) && !c.ByViewer && triage.NormalizeText(c.Body) != closeComment(p, canonical) {
			return cmp.Or(c.Author, "someone"), true
		}
	}
	return "", false
}

// notice is dupcanon's closing comment on an item.
type notice struct {
	// position counts the comments up to and including it. It is 0 if there is none.
	position int
	url      string
	// spent says that the item was closed and reopened after it.
	spent bool
}

func (n notice) stands() bool { return n.position > 0 && !n.spent }

func (w *writer) findNotice(ctx context.Context, t thread, pair triage.Pair) (notice, error) {
	at := t.last(closeComment(w.run.Plan, pair.Target))
	if at < 0 {
		return notice{}, nil
	}
	reopened, err := w.client.LastReopened(ctx, w.remote, pair.Number)
	return notice{position: at + 1, url: t[at].URL, spent: !reopened.Before(t[at].CreatedAt)}, err
}

// closedInto reports whether an item's state is one that closing it into
// canonical leaves. Pull requests and old servers keep no link.
func closedInto(item triage.Item, canonical int) bool {
	return item.State == triage.StateClosed && item.StateReason != triage.ReasonCompleted &&
		(item.DuplicateOf == canonical || item.DuplicateOf == 0)
}
