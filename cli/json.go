package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strings"
	"unicode"

	"github.com/cli/go-gh/v2/pkg/jq"

	"dupcanon/triage/text"
)

func (a *app) wantsJSON() bool { return a.json || a.jq != "" }

// printJSON writes a value on one line, or what --jq makes of it.
func (a *app) printJSON(value any) error { return a.writeJSON(a.out, value) }

func (a *app) writeJSON(out io.Writer, value any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	if a.jq == "" {
		_, err := io.WriteString(out, escapeControls(encoded.String()))
		return err
	}
	var filtered strings.Builder
	if err := jq.Evaluate(&encoded, &filtered, a.jq); err != nil {
		return fmt.Errorf("--jq: %w", err)
	}
	result := filtered.String()
	if a.outTTY {
		result = text.Inert(result)
	}
	_, err := io.WriteString(out, result)
	return err
}

// printLines prints JSON Lines, of which there may be very many.
func printLines[T, Line any](a *app, values []T, line func(T) Line) error {
	buffered := bufio.NewWriter(a.out)
	for _, v := range values {
		if err := a.writeJSON(buffered, line(v)); err != nil {
			return cmp.Or(buffered.Flush(), err)
		}
	}
	return buffered.Flush()
}

// escapeControls escapes the characters that JSON lets pass but that a terminal
// would act on. The value stays the same.
func escapeControls(encoded string) string {
	acts := func(r rune) bool { return r >= 0x7f && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) }
	if !strings.ContainsFunc(encoded, acts) {
		return encoded
	}
	var escaped strings.Builder
	for _, r := range encoded {
		if acts(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// orNull turns a zero value into JSON's null.
func orNull[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

// rounded drops the digits of a score that mean nothing.
func rounded(score float64) float64 { return math.Round(score*1e4) / 1e4 }
