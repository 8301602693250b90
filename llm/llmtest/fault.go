package llmtest

import (
	"math"
	"slices"
)

// Fault is a way for a call to go wrong. Each provider shows it in its own form.
type Fault string

// Faults of any call.
const (
	PerMinuteLimit Fault = "per_minute_limit" // asks for a wait of 26 seconds
	DailyQuota     Fault = "daily_quota"
	NoQuota        Fault = "no_quota" // Gemini's per-minute limit of 0; OpenRouter's 402
	RequestTimeout Fault = "request_timeout"
	NoCredit       Fault = "no_credit"
	BadKey         Fault = "bad_key"
	Forbidden      Fault = "forbidden"
	UnknownModel   Fault = "unknown_model"
	BadRequest     Fault = "bad_request"
	TooLong        Fault = "too_long" // on the OpenAI routes, llama.cpp's permanent 500
	ServerError    Fault = "server_error"
	Overloaded     Fault = "overloaded"
	Disconnect     Fault = "disconnect"
	Hang           Fault = "hang"    // until the client gives up
	Garbage        Fault = "garbage" // a 200 that is not JSON
)

// Faults of generation, which embedding ignores.
const (
	Blocked    Fault = "blocked"
	CutOff     Fault = "cut_off"
	EmptyReply Fault = "empty_reply"
)

// Faults of a batch's last vector, which generation ignores.
const (
	MissingVector Fault = "missing_vector"
	WrongSize     Fault = "wrong_size"
	ZeroVector    Fault = "zero_vector"
	NaNVector     Fault = "nan_vector"
)

func spoilVectors(vectors [][]float32, fault Fault) [][]float32 {
	last := len(vectors) - 1
	switch fault {
	case MissingVector:
		return vectors[:last]
	case WrongSize:
		vectors[last] = append(slices.Clone(vectors[last]), 1)
	case ZeroVector:
		vectors[last] = make([]float32, len(vectors[last]))
	case NaNVector:
		vectors[last] = append([]float32{float32(math.NaN())}, vectors[last][1:]...)
	}
	return vectors
}

func spoilText(text string, fault Fault) string {
	switch fault {
	case CutOff:
		runes := []rune(text)
		return string(runes[:len(runes)/2])
	case EmptyReply, Blocked:
		return ""
	}
	return text
}
