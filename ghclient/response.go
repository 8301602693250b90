package ghclient

import (
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// response is what GitHub sent back. The exported fields are those of its body.
type response struct {
	status int
	header http.Header
	body   []byte
	time   time.Time // by the server's clock

	Data             json.RawMessage `json:"data"`
	Errors           []graphQLError  `json:"errors"`
	Message          string          `json:"message"`
	DocumentationURL string          `json:"documentation_url"`
}

type graphQLError struct {
	Type       string `json:"type"`
	Message    string `json:"message"`
	Path       []any  `json:"path"` // field names and list positions
	Extensions struct {
		Code string `json:"code"` // set when the query does not fit the schema
	} `json:"extensions"`
}

const (
	typeNotFound       = "NOT_FOUND"
	typeForbidden      = "FORBIDDEN"
	typeResourceLimits = "RESOURCE_LIMITS_EXCEEDED"
)

// errorAt returns the error that nulled the field at path, if any.
func (r *response) errorAt(path ...any) graphQLError {
	for _, e := range r.Errors {
		if slices.Equal(e.Path, path) {
			return e
		}
	}
	return graphQLError{}
}

func (r *response) hasData() bool { return len(r.Data) > 0 && string(r.Data) != "null" }

func (r *response) quotaSpent() bool { return r.header.Get("X-Ratelimit-Remaining") == "0" }

// untilReset is measured by the server's clock, since ours may be wrong. It is zero
// if the reset is unknown or has passed, and so says nothing of when a limit ends.
func (r *response) untilReset() time.Duration {
	reset, err := strconv.ParseInt(r.header.Get("X-Ratelimit-Reset"), 10, 64)
	left := time.Unix(reset, 0).Sub(r.time)
	if err != nil || left < 0 {
		return 0
	}
	return left + time.Second
}

// askedWait is how long the server asks to be left alone; zero if it does not say.
func (r *response) askedWait() time.Duration {
	after := r.header.Get("Retry-After")
	if seconds, err := strconv.ParseInt(after, 10, 32); err == nil {
		return max(time.Second, time.Duration(seconds)*time.Second)
	}
	if at, err := http.ParseTime(after); err == nil {
		return max(time.Second, at.Sub(r.time))
	}
	if r.quotaSpent() {
		return r.untilReset()
	}
	return 0
}

// limit is a kind of rate limit, in the words that announce the wait.
type limit string

const (
	primaryLimit   limit = "GitHub's hourly rate limit is used up"
	secondaryLimit limit = "GitHub asked for a slower pace"
)

// quotas are those that the limit holds back once req has met it.
func (l limit) quotas(req request) []quota {
	if l == primaryLimit {
		return []quota{req.quota()}
	}
	return []quota{graphQLQuota, restQuota}
}

// setback is a failure of the service, as opposed to an answer of no.
type setback struct {
	cause   string
	limit   limit
	wait    time.Duration // what the server asked for
	refused bool          // the request certainly had no effect
	heavy   bool          // a smaller request may succeed
	lasting bool          // retrying will not help
}

func networkSetback(err error) *setback {
	s := &setback{cause: err.Error()}
	if op, ok := errors.AsType[*net.OpError](err); ok && (op.Op == "dial" || op.Op == "proxyconnect") {
		s.refused = true
	} else if netErr, ok := errors.AsType[net.Error](err); ok {
		s.heavy = netErr.Timeout()
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok && dns.IsNotFound {
		s.lasting = true
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		s.refused, s.lasting = true, true
	}
	return s
}

// examine sorts a response into a setback, a final error, or neither.
func (c *Client) examine(req request, resp *response) (*setback, error) {
	// Error pages need not be JSON and REST lists are not objects. Either way the
	// fields stay empty, which is all that the checks below need.
	_ = json.Unmarshal(resp.body, resp)
	if resp.status != http.StatusOK {
		return c.examineStatus(req, resp)
	}
	if resp.quotaSpent() {
		c.pauseFor(min(resp.untilReset(), maxLimitWait), string(primaryLimit), req.quota())
	}
	if req.body == nil {
		if !json.Valid(resp.body) {
			return &setback{cause: "the answer is not JSON"}, nil
		}
		return nil, nil
	}
	for _, e := range resp.Errors {
		if s, err := c.examineError(req, resp, e); s != nil || err != nil {
			return s, err
		}
	}
	if !resp.hasData() {
		return &setback{cause: cmp.Or(resp.Message, "the answer holds no data"), heavy: true}, nil
	}
	return nil, nil
}

func (c *Client) examineStatus(req request, resp *response) (*setback, error) {
	cause := fmt.Sprintf("HTTP %d: %s", resp.status, cmp.Or(resp.Message, http.StatusText(resp.status)))
	switch status := resp.status; {
	case status == http.StatusUnauthorized:
		return nil, fmt.Errorf("%w: %s rejected the token (%s); %s", ErrNotAuthenticated, c.host, c.quote(cause), loginAdvice(c.host))
	case status == http.StatusTooManyRequests, status == http.StatusForbidden && resp.isLimited():
		return resp.limitSetback(cause), nil
	case status == http.StatusForbidden:
		return nil, c.denied(cause)
	case (status == http.StatusNotFound || status == http.StatusGone) && req.body == nil:
		return nil, errNotFound
	case status == http.StatusUnprocessableEntity:
		return nil, fmt.Errorf("%w by GitHub (%s)", ErrRefused, c.quote(cause))
	case status >= http.StatusInternalServerError, status == http.StatusRequestTimeout:
		heavy := status == http.StatusBadGateway || status == http.StatusGatewayTimeout
		return &setback{cause: cause, wait: resp.askedWait(), heavy: heavy}, nil
	case status < http.StatusMultipleChoices:
		return &setback{cause: cause}, nil
	default:
		return nil, fmt.Errorf("%s did not accept the request (%s); check that the host is a GitHub server", c.host, c.quote(cause))
	}
}

func (c *Client) examineError(req request, resp *response, e graphQLError) (*setback, error) {
	says := func(phrase string) bool { return strings.Contains(strings.ToLower(e.Message), phrase) }
	misfit := !resp.hasData() && (e.Extensions.Code != "" || says("doesn't exist on type") || says("doesn't accept argument"))
	// An error below a mutation's own field arose after the change was made.
	if req.write && len(e.Path) > 1 && resp.hasData() {
		return &setback{cause: e.Message}, nil
	}
	switch {
	case e.Type == "RATE_LIMITED", e.Type == "RATE_LIMIT", mentionsLimit(e.Message):
		return resp.limitSetback(e.Message), nil
	case slices.Contains(e.Path, "files") && resp.hasData() && (e.Type != typeResourceLimits || !req.divisible):
		return nil, nil // one diff that GitHub cannot make must not end every sync at that page
	case e.Type == typeResourceLimits, e.Type == "MAX_NODE_LIMIT_EXCEEDED":
		return &setback{cause: e.Message, heavy: true}, nil
	case e.Type == "INVALID_CURSOR_ARGUMENTS":
		return nil, ErrBadCursor
	case misfit && says("duplicate"):
		return nil, errNoDuplicateFields
	case misfit && e.Type == "":
		return nil, fmt.Errorf("%s does not understand the query (%s); it may be too old a version of GitHub", c.host, c.quote(e.Message))
	case !req.write && (e.Type == typeNotFound || e.Type == typeForbidden) && resp.hasData():
		return nil, nil // the caller finds the hole in the data
	case e.Type == typeNotFound && req.write:
		return nil, fmt.Errorf("%w (%s)", ErrItemGone, c.quote(e.Message))
	case e.Type == typeNotFound:
		return nil, fmt.Errorf("%w (%s); check the name, and that this login can see it", ErrRepoNotFound, c.quote(e.Message))
	case req.write && says("is locked") && !says("archived"):
		return nil, fmt.Errorf("%w (%s)", ErrLocked, c.quote(e.Message))
	case e.Type == typeForbidden, e.Type == "INSUFFICIENT_SCOPES", says("archived"):
		return nil, c.denied(e.Message)
	case e.Type == "UNPROCESSABLE":
		return nil, fmt.Errorf("%w by GitHub (%s)", ErrRefused, c.quote(e.Message))
	default:
		// "Something went wrong while executing your query" is often a timeout.
		return &setback{cause: e.Message, heavy: true}, nil
	}
}

func (c *Client) denied(cause string) error {
	if strings.Contains(strings.ToLower(cause), "archived") {
		return fmt.Errorf("%w (%s); unarchive it to change anything", ErrArchived, c.quote(cause))
	}
	return fmt.Errorf("%w (%s); check this login's role and its token's scopes with `gh auth status`", ErrForbidden, c.quote(cause))
}

// isLimited tells a 403 that is a rate limit from one that is a lack of rights.
func (r *response) isLimited() bool {
	return r.quotaSpent() || r.header.Get("Retry-After") != "" || mentionsLimit(r.Message) ||
		strings.HasSuffix(r.DocumentationURL, "secondary-rate-limits") ||
		slices.ContainsFunc(r.Errors, func(e graphQLError) bool { return mentionsLimit(e.Message) })
}

func mentionsLimit(message string) bool {
	message = strings.ToLower(message)
	return strings.Contains(message, "rate limit") || strings.Contains(message, "abuse detection") ||
		strings.Contains(message, "submitted too quickly")
}

func (r *response) limitSetback(cause string) *setback {
	s := &setback{cause: cause, limit: secondaryLimit, wait: r.askedWait(), refused: true}
	if r.quotaSpent() {
		s.limit = primaryLimit
	}
	return s
}
