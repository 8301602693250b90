package sandbox

import (
	"net/http"
	"strconv"
	"time"
)

// Operation is a request that the sandbox is about to answer.
type Operation struct {
	// Name is that of the GraphQL operation. The client's are Viewer, Repository,
	// Issues, Pulls, Items, Comments and Reopens; and the writes Comment, CloseDuplicate,
	// CloseNotPlanned, ClosePull, ReopenIssue and ReopenPull. The REST reads are
	// named Collaborators, RepositoryName, Diff and File.
	Name  string
	Write bool
	// Number is the item that is written to, or whose comments are read.
	Number int
	// PageSize is how many items a listing asks for.
	PageSize int
	// Query and Variables are as sent; both are empty for REST.
	Query     string
	Variables map[string]any
}

// Reaction is how to answer an operation. The zero value answers normally.
type Reaction struct {
	Fault Fault
	// AfterEffect lets a write take effect before the fault hides its answer.
	// GitHub does that only with the faults that are not refusals.
	AfterEffect bool
	// EffectAfter lets a write take effect this long after the fault has answered it.
	EffectAfter time.Duration
	// Then runs after any effect, before the answer is sent.
	Then func()
}

// Intercept has hook choose the reaction to each later request; nil removes it.
// The hook may call the sandbox's methods, to act between two requests.
func (s *Server) Intercept(hook func(Operation) Reaction) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook = hook
}

// Fault is a way in which GitHub fails. Where only GraphQL can fail in that way,
// a REST request gets the nearest thing.
type Fault string

// Rate limits. The hourly ones reset in ten minutes.
const (
	PrimaryLimit403     Fault = "primary limit, 403"
	PrimaryLimit429     Fault = "primary limit, 429"
	PrimaryLimit200     Fault = "primary limit, 200 with RATE_LIMITED"
	PrimaryLimitNoData  Fault = "primary limit, 200 with RATE_LIMIT"
	SecondaryLimit403   Fault = "secondary limit, 403"
	SecondaryLimit429   Fault = "secondary limit, 429 with Retry-After of 90 seconds"
	SecondaryLimit200   Fault = "secondary limit, 200"
	SubmittedTooQuickly Fault = "submitted too quickly"
	// OverdueReset is a primary limit that has outlasted the reset that it names.
	OverdueReset Fault = "primary limit, with a reset in the past"
	// LastOfQuota is a good answer that leaves no quota.
	LastOfQuota Fault = "last of the quota"
)

// Failures of the service, which can follow a write that took effect.
const (
	BadGateway         Fault = "502"
	ServiceUnavailable Fault = "503"
	GatewayTimeout     Fault = "504"
	SomethingWentWrong Fault = "200 with an untyped error"
	DroppedConnection  Fault = "dropped connection"
	CutOffAnswer       Fault = "cut-off answer"
)

// Partial data. They leave writes and REST requests alone.
const (
	// ResourceLimits nulls every item of the answer but the first.
	ResourceLimits Fault = "resource limits exceeded"
	// WithheldItem nulls the first item of the answer.
	WithheldItem Fault = "withheld item"
	// WithheldAssignees nulls every item's list of assignees.
	WithheldAssignees Fault = "withheld assignees"
	// WithheldAssignee nulls the entries of those lists instead.
	WithheldAssignee Fault = "withheld assignee"
)

// Refusals that waiting does not lift.
const (
	BadCredentials Fault = "401"
	Forbidden      Fault = "forbidden"
	NotFound       Fault = "not found"
	// Unprocessable is one way that GitHub might answer a close of a closed item.
	Unprocessable Fault = "unprocessable"
)

const (
	primaryMessage   = "API rate limit exceeded for user ID 1."
	secondaryMessage = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again."
	forbiddenMessage = "Resource not accessible by personal access token"
	resetAfter       = 10 * time.Minute
)

// replacement returns the answer that the fault gives in place of the real one,
// or nil. field is the operation's top field; it is empty for REST.
func (f Fault) replacement(field string) *answer {
	either := func(restStatus int, graphQL result) *answer {
		if field == "" {
			return restError(restStatus, graphQL.Errors[0].Message)
		}
		return &answer{status: http.StatusOK, body: graphQL}
	}
	whole := func(kind, message string) result {
		return result{Errors: []*queryError{{Type: kind, Message: message}}}
	}
	nulled := func(kind, message string) result {
		return result{Data: map[string]any{field: nil}, Errors: []*queryError{{Type: kind, Message: message, Path: []any{field}}}}
	}
	switch f {
	case PrimaryLimit403, OverdueReset:
		return restError(http.StatusForbidden, primaryMessage)
	case PrimaryLimit429:
		return restError(http.StatusTooManyRequests, primaryMessage)
	case PrimaryLimit200:
		return either(http.StatusForbidden, whole("RATE_LIMITED", primaryMessage))
	case PrimaryLimitNoData:
		limited := whole("RATE_LIMIT", primaryMessage)
		limited.Errors[0].Code = "graphql_rate_limit"
		return either(http.StatusForbidden, limited)
	case SecondaryLimit403:
		return restError(http.StatusForbidden, secondaryMessage)
	case SecondaryLimit429:
		return restError(http.StatusTooManyRequests, secondaryMessage)
	case SecondaryLimit200:
		return either(http.StatusForbidden, whole("", secondaryMessage))
	case SubmittedTooQuickly:
		return either(http.StatusForbidden, nulled("UNPROCESSABLE", "was submitted too quickly"))
	case BadGateway:
		return &answer{status: http.StatusBadGateway}
	case ServiceUnavailable:
		return &answer{status: http.StatusServiceUnavailable}
	case GatewayTimeout:
		return restError(http.StatusGatewayTimeout, "We couldn't respond to your request in time.")
	case SomethingWentWrong:
		return either(http.StatusInternalServerError, whole("", "Something went wrong while executing your query."))
	case DroppedConnection, CutOffAnswer:
		return &answer{status: http.StatusOK, body: result{Data: map[string]any{field: nil}}}
	case BadCredentials:
		return restError(http.StatusUnauthorized, "Bad credentials")
	case Forbidden:
		return either(http.StatusForbidden, nulled("FORBIDDEN", forbiddenMessage))
	case NotFound:
		return either(http.StatusNotFound, nulled("NOT_FOUND", "Not Found"))
	case Unprocessable:
		return either(http.StatusUnprocessableEntity, nulled("UNPROCESSABLE", "Could not make the change."))
	default:
		return nil
	}
}

func (f Fault) setLimitHeaders(h http.Header, now time.Time) {
	h.Set("X-Ratelimit-Limit", "5000")
	h.Set("X-Ratelimit-Remaining", "4999")
	h.Set("X-Ratelimit-Reset", strconv.FormatInt(now.Add(resetAfter).Unix(), 10))
	switch f {
	case PrimaryLimit403, PrimaryLimit429, PrimaryLimit200, PrimaryLimitNoData, LastOfQuota:
		h.Set("X-Ratelimit-Remaining", "0")
	case OverdueReset:
		h.Set("X-Ratelimit-Remaining", "0")
		h.Set("X-Ratelimit-Reset", strconv.FormatInt(now.Add(-time.Second).Unix(), 10))
	case SecondaryLimit429:
		h.Set("Retry-After", "90")
	}
}

// withholds returns the error that nulls the nth item of an answer, from 1.
func (f Fault) withholds(nth int) *queryError {
	switch {
	case f == WithheldItem && nth == 1:
		return &queryError{Type: "FORBIDDEN", Message: forbiddenMessage}
	case f == ResourceLimits && nth > 1:
		return &queryError{Type: "RESOURCE_LIMITS_EXCEEDED", Message: "Resource limits for this query exceeded."}
	default:
		return nil
	}
}
