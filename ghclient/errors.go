package ghclient

import (
	"context"
	"errors"
)

// Errors that any further request would meet too. Test for them with errors.Is.
var (
	ErrNotAuthenticated = errors.New("not logged in to GitHub")
	ErrRepoNotFound     = errors.New("repository not found")
	ErrForbidden        = errors.New("GitHub denied access")
	ErrArchived         = errors.New("the repository is archived")
	// ErrRateLimited is returned once waiting has not helped.
	ErrRateLimited = errors.New("GitHub's rate limit was reached")
	// ErrUnavailable is returned once retrying has not helped. For a write it
	// means that nothing was sent.
	ErrUnavailable = errors.New("GitHub is not answering")
)

// Errors that concern one item or one request.
var (
	ErrItemGone = errors.New("the item was deleted, transferred or converted")
	ErrLocked   = errors.New("the item is locked")
	// ErrRefused is a request that was turned down for what it asked. Nothing
	// changed.
	ErrRefused = errors.New("the request was refused")
	// ErrUnexpectedState is a write that left the item otherwise than asked, as
	// when someone else closed it first.
	ErrUnexpectedState = errors.New("the item is not in the state asked for")
	// ErrUncertain is a write that may or may not have happened. Look at the
	// item before sending it again.
	ErrUncertain = errors.New("it is unknown whether GitHub made the change")
	// ErrBadCursor is a cursor that GitHub no longer accepts. Start the listing
	// again.
	ErrBadCursor = errors.New("GitHub no longer accepts the saved position")
)

var (
	errNotFound          = errors.New("not found")
	errTooHeavy          = errors.New("the query asked for too much at once")
	errNoDuplicateFields = errors.New("the server cannot close issues as duplicates")
)

// HitsEveryRow reports whether the failure of one write means that writes to
// other items would fail too, so that a caller should stop.
func HitsEveryRow(err error) bool {
	if errors.Is(err, context.Canceled) {
		return true
	}
	for _, single := range []error{ErrItemGone, ErrLocked, ErrRefused, ErrUnexpectedState, ErrUncertain} {
		if errors.Is(err, single) {
			return false
		}
	}
	return err != nil
}
