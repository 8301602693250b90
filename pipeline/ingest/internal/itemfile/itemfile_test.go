package itemfile

import (
	"io"
	"strings"
	"testing"
	"time"
)

// endless repeats its text for ever, as a decompression bomb nearly does.
type endless string

func (e endless) Read(p []byte) (int, error) { return copy(p, e), nil }

func TestLimitsStopEndlessInput(t *testing.T) {
	limits := Limits{Record: 1000, Depth: 8, Text: 10000}
	for _, c := range []struct{ start, repeated, want string }{
		{`{"body":"`, "a", "larger than the limit of 1000 bytes"},
		{"", " ", "no record in 1000 bytes"},
		{"", "[]", "no record in 1000 bytes"},
		{"", "[", "limit of 8 levels"},
		{"", `{"items":[`, "limit of 8 levels"},
		{"", `{"number":1,"title":"t","body":"","state":"open"}`, "more than the limit of 10000 bytes"},
	} {
		_, err := Read("f", io.MultiReader(strings.NewReader(c.start), endless(c.repeated)), limits)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s%s...: got %v, want %q", c.start, c.repeated, err, c.want)
		}
	}
}

func TestParseDate(t *testing.T) {
	want := time.Date(2026, 3, 21, 15, 30, 0, 0, time.UTC)
	for _, s := range []string{
		"2026-03-21T15:30:00Z", "2026-03-21t15:30:00.250z", "2026-03-21T17:30:00+02:00", "2026-03-21T10:30:00-0500",
		"2026-03-21 15:30:00+00", "2026-03-21 15:30", "2026/03/21 15:30:00 UTC", "2026-03-21 15:30:00 +0000 UTC",
		"21.03.2026 15:30", "21/03/2026 15:30", "3/21/2026 3:30:00 pm", "Sat, 21 Mar 2026 15:30:00 GMT",
		"March 21, 2026 3:30 PM", "20260321T153000Z", "1774107000", "1774107000000", "/Date(1774107000000)/",
	} {
		if got, err := parseDate(s); err != nil || !got.Equal(want) {
			t.Errorf("%s: got %v, %v", s, got, err)
		}
	}
	for _, s := range []string{"03/04/2026", "2026-02-30", "21/03/26", "2026-03-21 15:30:00 CST", "46102", "NaN", "soon"} {
		if got, err := parseDate(s); err == nil {
			t.Errorf("%s: guessed %v", s, got)
		}
	}
}
