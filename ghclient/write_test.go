package ghclient_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"dupcanon/ghclient"
	"dupcanon/ghclient/sandbox"
	"dupcanon/triage"
)

// writable has the open issues 1 and 2, the open pull request 3 and the closed 4.
func writable(t *testing.T, opts sandbox.Options) *world {
	return newWorld(t, opts, triage.Item{Number: 1}, triage.Item{Number: 2, Labels: []string{"bug"}},
		triage.Item{Number: 3, Type: triage.PullRequest}, triage.Item{Number: 4, Type: triage.PullRequest, State: triage.StateClosed})
}

func comment(ctx context.Context, w *world) error {
	_, err := w.client.Comment(ctx, w.item(2), "text")
	return err
}

func closeIssue(ctx context.Context, w *world) error {
	return w.client.CloseIssueAsDuplicate(ctx, w.item(2), w.item(1))
}

var writes = map[string]func(context.Context, *world) error{
	"comment":     comment,
	"close issue": closeIssue,
	"close pull":  func(ctx context.Context, w *world) error { return w.client.ClosePull(ctx, w.item(3)) },
	"reopen":      func(ctx context.Context, w *world) error { return w.client.Reopen(ctx, w.item(4)) },
}

func TestCommentCloseAndReopen(t *testing.T) {
	w := writable(t, sandbox.Options{})
	const body = `"} mutation { $x } \ ü`
	url, err := w.client.Comment(t.Context(), w.item(2), body)
	if err = errors.Join(err, closeIssue(t.Context(), w)); err != nil || url != w.Comments(2)[0].URL {
		t.Fatal(url, err)
	}
	if it := w.item(2); it.State != triage.StateClosed || it.StateReason != triage.ReasonDuplicate || it.DuplicateOf != 1 || len(it.Labels) != 1 {
		t.Errorf("got %+v", it)
	}
	if err := w.client.Reopen(t.Context(), w.item(2)); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]sandbox.Write{
		{Kind: sandbox.WroteComment, Number: 2, Body: body, At: epoch},
		{Kind: sandbox.WroteClose, Number: 2, DuplicateOf: 1, At: epoch.Add(time.Second)},
		{Kind: sandbox.WroteReopen, Number: 2, At: epoch.Add(2 * time.Second)},
	}, w.Writes()); diff != "" {
		t.Error(diff)
	}
}

func TestAServerWithoutDuplicateFields(t *testing.T) {
	opts := sandbox.Options{NoDuplicateFields: true}
	w := writable(t, opts)
	if err := closeIssue(t.Context(), w); err != nil || w.item(2).StateReason != triage.ReasonNotPlanned {
		t.Errorf("%v; %+v", err, w.item(2))
	}
	w = writable(t, opts)
	items := listAll(t, w.client, ghclient.PageRequest{Type: triage.Issue})
	if err := closeIssue(t.Context(), w); err != nil || len(items) != 2 || len(w.ops) != 3 {
		t.Errorf("%v; %d items, %d requests, want one wasted", err, len(items), len(w.ops))
	}
}

func TestTheLinkProvesACloseWhateverItsReason(t *testing.T) {
	client, _ := answering(t, http.StatusOK, nil,
		`{"data": {"closeIssue": {"issue": {"state": "CLOSED", "stateReason": "NOT_PLANNED", "duplicateOf": {"number": 1}}}}}`)
	issue := func(n int) triage.Item {
		return triage.Item{Type: triage.Issue, Number: n, NodeID: fmt.Sprint("I_", n)}
	}
	if err := client.CloseIssueAsDuplicate(t.Context(), issue(3), issue(1)); err != nil {
		t.Error(err)
	}
	if err := client.CloseIssueAsDuplicate(t.Context(), issue(3), issue(2)); !errors.Is(err, ghclient.ErrUnexpectedState) {
		t.Errorf("a link to another issue gives %v", err)
	}
}

func TestARefusedWriteIsSentAgain(t *testing.T) {
	for name, write := range writes {
		for fault, want := range limits {
			w := writable(t, sandbox.Options{})
			w.failNext(2, sandbox.Reaction{Fault: fault})
			if err := write(t.Context(), w); err != nil || len(w.Writes()) != 1 || !slices.Equal(w.sleeps, want) {
				t.Errorf("%s, %s: %d writes, slept %v; %v", name, fault, len(w.Writes()), w.sleeps, err)
			}
		}
	}
}

func TestAWriteThatMayHaveHappenedIsNeverSentAgain(t *testing.T) {
	for name, write := range writes {
		for _, fault := range outages {
			for _, happened := range []bool{false, true} {
				w := writable(t, sandbox.Options{})
				w.failNext(1, sandbox.Reaction{Fault: fault, AfterEffect: happened})
				err := write(t.Context(), w)
				if !errors.Is(err, ghclient.ErrUncertain) || ghclient.HitsEveryRow(err) || len(w.ops) != 1 || happened != (len(w.Writes()) == 1) {
					t.Errorf("%s, %s, happened=%v: %d requests, %d writes; %v", name, fault, happened, len(w.ops), len(w.Writes()), err)
				}
			}
		}
	}
}

func TestAnAnswerThatProvesNothingIsUncertain(t *testing.T) {
	for _, body := range []string{
		`{"data":{"addComment":null}}`,
		`{"data":[]}`,
		`{"data":{"addComment":{"commentEdge":null}},"errors":[{"type":"RATE_LIMITED","path":["addComment","commentEdge"]}]}`,
	} {
		for name, write := range writes {
			w := writable(t, sandbox.Options{})
			client, fixed := answering(t, http.StatusOK, nil, body)
			w.client = client
			if err := write(t.Context(), w); !errors.Is(err, ghclient.ErrUncertain) || len(fixed.ops) != 1 {
				t.Errorf("%s, %s: %d requests; %v", name, body, len(fixed.ops), err)
			}
		}
	}
}

func TestARedirectedWriteFails(t *testing.T) {
	w := writable(t, sandbox.Options{})
	client, fixed := answering(t, http.StatusMovedPermanently, http.Header{"Location": {"/elsewhere"}}, "{}")
	w.client = client
	if err := closeIssue(t.Context(), w); !ghclient.HitsEveryRow(err) || len(fixed.ops) != 1 {
		t.Errorf("%d requests; %v", len(fixed.ops), err)
	}
}

func TestAWriteThatNeverLeftIsNotUncertain(t *testing.T) {
	w := writable(t, sandbox.Options{})
	w.client = w.connect(t, repo.Host, roundTripper(func(*http.Request) (*http.Response, error) {
		return nil, &net.OpError{Op: "dial", Err: errors.New("network is down")}
	}))
	if err := comment(t.Context(), w); !errors.Is(err, ghclient.ErrUnavailable) || !ghclient.HitsEveryRow(err) {
		t.Error(err)
	}
}

func TestCancellingAWriteInFlightIsUncertainAndStops(t *testing.T) {
	w := writable(t, sandbox.Options{})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	w.failNext(1, sandbox.Reaction{Then: func() { cancel(); <-t.Context().Done() }})
	if err := comment(ctx, w); !errors.Is(err, ghclient.ErrUncertain) || !errors.Is(err, context.Canceled) || !ghclient.HitsEveryRow(err) {
		t.Error(err)
	}
	if err := comment(ctx, w); errors.Is(err, ghclient.ErrUncertain) || len(w.Writes()) != 1 {
		t.Errorf("a write after cancelling: %v", err)
	}
}

func TestWhichFailuresHitEveryRow(t *testing.T) {
	for name, tc := range map[string]struct {
		role   ghclient.Permission
		before func(*world)
		write  func(context.Context, *world) error
		want   error
		all    bool
	}{
		"archived":  {"", func(w *world) { w.Archive() }, comment, ghclient.ErrArchived, true},
		"read-only": {ghclient.PermissionRead, func(*world) {}, closeIssue, ghclient.ErrForbidden, true},
		"revoked": {"", func(w *world) { w.failNext(1, sandbox.Reaction{Fault: sandbox.BadCredentials}) },
			comment, ghclient.ErrNotAuthenticated, true},
		"blocked": {"", func(w *world) { w.failNext(9, sandbox.Reaction{Fault: sandbox.SubmittedTooQuickly}) },
			comment, ghclient.ErrRateLimited, true},
		"locked": {ghclient.PermissionTriage, func(w *world) { w.Lock(2) }, comment, ghclient.ErrLocked, false},
		"canonical deleted": {"", func(w *world) {
			w.react(func(sandbox.Operation) sandbox.Reaction { w.Delete(1); return sandbox.Reaction{} })
		}, closeIssue, ghclient.ErrItemGone, false},
		"refused": {"", func(w *world) { w.failNext(1, sandbox.Reaction{Fault: sandbox.Unprocessable}) },
			closeIssue, ghclient.ErrRefused, false},
		"branch deleted":      {"", func(w *world) { w.DeleteBranch(4) }, writes["reopen"], ghclient.ErrRefused, false},
		"already fixed":       {"", func(w *world) { w.Close(2, triage.ReasonCompleted) }, closeIssue, ghclient.ErrUnexpectedState, false},
		"closed into another": {"", func(w *world) { w.Add(triage.Item{Number: 9}); w.CloseAsDuplicate(2, 9) }, closeIssue, ghclient.ErrUnexpectedState, false},
		"merged":              {"", func(w *world) { w.Merge(3) }, writes["close pull"], ghclient.ErrUnexpectedState, false},
	} {
		w := writable(t, sandbox.Options{Permission: tc.role})
		tc.before(w)
		if err := tc.write(t.Context(), w); !errors.Is(err, tc.want) || ghclient.HitsEveryRow(err) != tc.all || len(w.Writes()) > 0 {
			t.Errorf("%s: %v; %d writes", name, err, len(w.Writes()))
		}
	}
}

func TestImpossibleWritesAreNotSent(t *testing.T) {
	w := writable(t, sandbox.Options{})
	ctx, imported := t.Context(), triage.Item{Type: triage.Issue, Number: 7}
	_, tooLong := w.client.Comment(ctx, w.item(1), strings.Repeat("é", 65536))
	for i, err := range []error{
		tooLong,
		w.client.CloseIssueAsDuplicate(ctx, w.item(1), w.item(1)),
		w.client.CloseIssueAsDuplicate(ctx, w.item(1), w.item(3)),
		w.client.CloseIssueAsDuplicate(ctx, w.item(1), imported),
		w.client.Reopen(ctx, imported),
	} {
		if !errors.Is(err, ghclient.ErrRefused) || len(w.ops) > 0 {
			t.Errorf("case %d: %v", i, err)
		}
	}
}

func TestWritesKeepToGitHubsPaceAndTheEstimate(t *testing.T) {
	const workers, each = 4, 130
	w := writable(t, sandbox.Options{LimitWrites: true})
	estimate := w.client.WriteTime(workers * each)
	notices := 0
	ctx := ghclient.WithWaitNotice(t.Context(), func(time.Time, string) { notices++ })
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			for range each {
				if err := comment(ctx, w); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()

	made := w.Writes()
	for apart, least := range map[int]time.Duration{1: time.Second, 80: time.Minute, 500: time.Hour} {
		for i := apart; i < len(made); i++ {
			if gap := made[i].At.Sub(made[i-apart].At); gap < least {
				t.Fatalf("writes %d and %d are %v apart", i-apart, i, gap)
			}
		}
	}
	if took := w.now().Sub(epoch); took != estimate || took != time.Hour+19*time.Second || notices != 1 {
		t.Errorf("took %v with %d notices; estimated %v", took, notices, estimate)
	}
}

func TestAnotherProcessHasUsedUpTheHoursWrites(t *testing.T) {
	w := writable(t, sandbox.Options{LimitWrites: true})
	for i := range 501 {
		if i == 500 {
			w.client, w.sleeps = w.connect(t, repo.Host, w.Transport()), nil
		}
		if err := comment(t.Context(), w); err != nil {
			t.Fatal(err)
		}
	}
	if len(w.Writes()) != 501 || len(w.sleeps) != 6 {
		t.Errorf("%d writes, the last after waits of %v", len(w.Writes()), w.sleeps)
	}
}

func TestTheLongestCommentIsTaken(t *testing.T) {
	w := writable(t, sandbox.Options{})
	if _, err := w.client.Comment(t.Context(), w.item(1), strings.Repeat("界", 65535)); err != nil {
		t.Error(err)
	}
}

func TestAWriteIsRecheckedAfterALongWait(t *testing.T) {
	w := writable(t, sandbox.Options{})
	errClosed := errors.New("the canonical was closed")
	checks := 0
	ctx := ghclient.WithRecheck(t.Context(), func(ctx context.Context) error {
		checks++
		live, err := w.client.Items(ctx, repo, 1)
		if err == nil && live.Found[1].State != triage.StateOpen {
			return errClosed
		}
		return err
	})
	if err := errors.Join(comment(ctx, w), comment(ctx, w)); err != nil || checks != 0 {
		t.Fatalf("%d checks without a wait; %v", checks, err)
	}
	w.failNext(1, sandbox.Reaction{Fault: sandbox.SubmittedTooQuickly, Then: func() { w.Close(1, triage.ReasonCompleted) }})
	if err := closeIssue(ctx, w); !errors.Is(err, errClosed) || w.item(2).State != triage.StateOpen {
		t.Errorf("%v; #2 is %s", err, w.item(2).State)
	}
}
