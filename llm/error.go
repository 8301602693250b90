package llm

import (
	"fmt"
	"time"
)

// Class is the cause of a failure, in a form fit for logs and counters.
type Class string

// Causes that would hit every call.
const (
	BadConfig    Class = "bad_config"
	BadKey       Class = "bad_key"
	Forbidden    Class = "forbidden"
	NoCredit     Class = "no_credit"
	DailyQuota   Class = "daily_quota"
	UnknownModel Class = "unknown_model"
	Unreachable  Class = "unreachable"
	RateLimited  Class = "rate_limited"
)

// Causes that may lie in one input.
const (
	BadRequest  Class = "bad_request"
	TooLong     Class = "too_long"
	ServerError Class = "server_error"
	TimedOut    Class = "timed_out"
	Blocked     Class = "blocked"
	CutOff      Class = "cut_off"
	EmptyReply  Class = "empty_reply"
	BadReply    Class = "bad_reply"
	BadVector   Class = "bad_vector"
)

var classes = map[Class]struct {
	fatal        bool
	what, advice string
}{
	BadConfig:    {true, "the model settings cannot work", "correct them and run again"},
	BadKey:       {true, "the API key was refused", "check the key"},
	Forbidden:    {true, "access was refused", "check the key's permissions, billing and region"},
	NoCredit:     {true, "the account has no credit left", "add credit or choose another provider"},
	DailyQuota:   {true, "the daily quota is used up", "run again when it resets, or raise the quota"},
	UnknownModel: {true, "the model was not found", "check the model name and the base URL"},
	Unreachable:  {true, "the server is not available", "check the base URL, the network and that the server is running"},
	RateLimited:  {true, "the server keeps limiting the rate", "run again later, or with fewer workers"},
	BadRequest:   {false, "the request was refused", "if every request is, try another model"},
	TooLong:      {false, "the input is too long for the model", "give the server a larger context, or choose another model"},
	ServerError:  {false, "the server failed", "run again to retry"},
	TimedOut:     {false, "the server took too long", "run again with fewer workers or a faster model"},
	Blocked:      {false, "the model declined to answer", "another model may accept this text"},
	CutOff:       {false, "the reply was cut off", "run again, or choose a model with more room"},
	EmptyReply:   {false, "the reply was empty", "run again to retry"},
	BadReply:     {false, "the reply could not be read", "run again to retry"},
	BadVector:    {false, "the vectors are unusable", "check that this is an embedding model of the configured size"},
}

// Error is a failed call, after any retries. It holds no key.
type Error struct {
	Class       Class
	Model, Host string
	// Status is the HTTP status, or zero.
	Status int
	// Detail is mostly the server's own words, on one printable line.
	Detail string

	transient  bool          // another attempt may succeed
	retryAfter time.Duration // how long the server asked us to wait
}

// Fatal reports whether every other call would fail too, so that work should stop.
func (e *Error) Fatal() bool { return classes[e.Class].fatal }

func (e *Error) Error() string {
	class := classes[e.Class]
	text := class.what
	if e.Model != "" && e.Host != "" {
		text = fmt.Sprintf("%s at %s: %s", e.Model, e.Host, text)
	}
	switch {
	case e.Status != 0 && e.Detail != "":
		text += fmt.Sprintf(" (HTTP %d: %s)", e.Status, e.Detail)
	case e.Status != 0:
		text += fmt.Sprintf(" (HTTP %d)", e.Status)
	case e.Detail != "":
		text += " (" + e.Detail + ")"
	}
	return text + "; " + class.advice
}
