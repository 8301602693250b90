package llm

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// refusal is an error reply from a server.
type refusal struct {
	status int
	header http.Header
	body   []byte
}

func (r *refusal) Error() string { return "HTTP " + strconv.Itoa(r.status) }

// wireError is the "error" of a reply: Google's, OpenAI's, or a bare string.
type wireError struct {
	// Code is a name at OpenAI and an HTTP status elsewhere.
	Code    json.RawMessage `json:"code"`
	Message string          `json:"message"`
	Type    string          `json:"type"`
	Status  string          `json:"status"`
	Details []struct {
		Reason     string `json:"reason"`
		RetryDelay string `json:"retryDelay"`
		Violations []struct {
			QuotaID string `json:"quotaId"`
		} `json:"violations"`
	} `json:"details"`
}

// decode takes what it can from the body, which may not even be JSON.
func (r *refusal) decode() wireError {
	var envelope struct {
		Error json.RawMessage `json:"error"`
	}
	raw := r.body
	if json.Unmarshal(raw, &envelope) == nil && envelope.Error != nil {
		raw = envelope.Error
	}
	var w wireError
	if json.Unmarshal(raw, &w.Message) != nil {
		_ = json.Unmarshal(raw, &w) // a field of another type costs only that field
	}
	w.Message = cmp.Or(w.Message, string(raw))
	return w
}

// signs is everything in w that may name the cause, as one text.
func (w wireError) signs() string {
	signs := []string{string(w.Code), w.Type, w.Status, w.Message}
	for _, d := range w.Details {
		signs = append(signs, d.Reason)
		for _, v := range d.Violations {
			signs = append(signs, v.QuotaID)
		}
	}
	return strings.Join(signs, " ")
}

// Servers give one status to causes that need opposite handling, so their
// wording has to decide.
var (
	saysNoCredit  = regexp.MustCompile(`insufficient_quota|billing_hard_limit`)
	saysPerDay    = regexp.MustCompile(`(?i)per[ _-]?day|limit: 0($|[^.\d]|\.\D|\.$)`)
	saysPerMinute = regexp.MustCompile(`(?i)per[ _-]?min`)
	saysBadKey    = regexp.MustCompile(`(?i)API_KEY_INVALID|invalid_api_key|API key (not valid|expired)`)
	saysNotHere   = regexp.MustCompile(`FAILED_PRECONDITION`)
	saysNoModel   = regexp.MustCompile(`(?i)model_not_found|not a valid model|invalid model|model \S+ (not found|does not exist)`)
	saysModerated = regexp.MustCompile(`(?i)moderation|flagged|content_filter|content_policy`)
	saysCannot    = regexp.MustCompile(`(?i)(not support|unsupported|invalid|exceed).*\bdimensions?\b|\bdimensions?\b.*(not support|exceed|too large|must be)|not support (embed|chat|generat)|pooling type`)
	saysTooLong   = regexp.MustCompile(`(?i)too large|too long|too many tokens|context[ _](length|size|window)|max_tokens_per_request|maximum (input length|number of tokens)|less than \d+ tokens`)
)

func (r *refusal) classify(now time.Time) *Error {
	w := r.decode()
	status, signs := r.status, w.signs()
	if status == http.StatusOK {
		// OpenRouter reports a failure behind it this way.
		code, _ := strconv.Atoi(string(w.Code))
		status = cmp.Or(code, http.StatusInternalServerError)
	}
	e := &Error{Class: classOf(status, signs), Status: status, Detail: w.Message}
	if status/100 == 3 {
		e.Detail = "the base URL redirects, and redirects are not followed"
	}
	e.transient = e.Class == RateLimited || e.Class == Unreachable || e.Class == ServerError
	e.retryAfter = r.retryAfter(w, now)
	if e.retryAfter <= 0 && saysPerMinute.MatchString(signs) {
		// The usual schedule would spend every attempt within the same minute.
		e.retryAfter = time.Minute / (maxAttempts - 1)
	}
	return e
}

func classOf(status int, signs string) Class {
	limited := status == http.StatusTooManyRequests
	switch {
	case status == http.StatusPaymentRequired, saysNoCredit.MatchString(signs):
		return NoCredit
	case limited && saysPerDay.MatchString(signs):
		return DailyQuota
	case limited && strings.Contains(signs, "Request too large"):
		return TooLong // this one request exceeds a whole minute's tokens
	case limited:
		return RateLimited
	case status == http.StatusUnauthorized, saysBadKey.MatchString(signs):
		return BadKey
	case status < 500 && saysModerated.MatchString(signs):
		return Blocked
	case status == http.StatusNotFound, saysNoModel.MatchString(signs):
		return UnknownModel
	case status == http.StatusForbidden, saysNotHere.MatchString(signs):
		return Forbidden
	case status == http.StatusServiceUnavailable:
		return Unreachable
	case status == http.StatusRequestTimeout, status == http.StatusGatewayTimeout:
		return ServerError
	case status == http.StatusRequestEntityTooLarge:
		return TooLong
	case status/100 == 3, status == http.StatusMethodNotAllowed, status == http.StatusNotImplemented, saysCannot.MatchString(signs):
		return BadConfig
	case saysTooLong.MatchString(signs):
		return TooLong // llama.cpp says so with a 500
	case status >= 500:
		return ServerError
	}
	return BadRequest
}

// retryAfter is the longest wait that the header or Google's RetryInfo asks for.
func (r *refusal) retryAfter(w wireError, now time.Time) time.Duration {
	header := r.header.Get("Retry-After")
	wait, _ := time.ParseDuration(header + "s")
	if until, err := http.ParseTime(header); err == nil {
		if serverNow, err := http.ParseTime(r.header.Get("Date")); err == nil {
			now = serverNow
		}
		wait = until.Sub(now)
	}
	for _, d := range w.Details {
		delay, _ := time.ParseDuration(d.RetryDelay)
		wait = max(wait, delay)
	}
	return wait
}
