package cli

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/cli/go-gh/v2/pkg/jq"
	"github.com/cli/go-gh/v2/pkg/tableprinter"
	"github.com/cli/go-gh/v2/pkg/term"

	"dupcanon/triage/text"
)

func (a *app) wantsJSON() bool { return a.json || a.jq != "" }

// printJSON writes a value on one line, or what --jq makes of it.
func (a *app) printJSON(value any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	if a.jq == "" {
		_, err := io.WriteString(a.out, escapeControls(encoded.String()))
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
	_, err := io.WriteString(a.out, result)
	return err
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

// tell gives the user a message, apart from the data.
func (a *app) tell(format string, args ...any) {
	fmt.Fprintln(a.errOut, text.Inert(a.asTyped(fmt.Sprintf(format, args...))))
}

// say prints a line of data for people.
func (a *app) say(format string, args ...any) {
	fmt.Fprintln(a.out, text.Inert(a.asTyped(fmt.Sprintf(format, args...))))
}

// table prints rows in columns that fit the terminal, or else tab-separated.
func (a *app) table(header []string, rows [][]string) error {
	if len(rows) == 0 {
		return nil
	}
	width, _, err := term.FromEnv().Size()
	if err != nil || width <= 0 {
		width = 80
	}
	printer := tableprinter.New(a.out, a.outTTY, width)
	if header != nil {
		printer.AddHeader(header)
	}
	for _, row := range rows {
		for _, cell := range row {
			printer.AddField(text.InertLine(cell))
		}
		printer.EndRow()
	}
	return printer.Render()
}

// confirm asks a question, unless --yes has answered it. The answer has to be
// one of the words given.
func (a *app) confirm(ctx context.Context, what, question string, agreeing ...string) (bool, error) {
	if a.yes {
		return true, nil
	}
	if !a.inTTY || !a.errTTY {
		return false, fmt.Errorf("%s needs confirmation, and there is no terminal to ask on: pass --yes", what)
	}
	defer a.progress.pause()()
	fmt.Fprintf(a.errOut, "%s ", question)
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.in).ReadString('\n')
		answers <- strings.TrimSpace(line)
	}()
	select {
	case <-ctx.Done():
		return false, ctx.Err()
	case answer := <-answers:
		for _, word := range agreeing {
			if strings.EqualFold(answer, word) {
				return true, nil
			}
		}
		return false, nil
	}
}

// counted is "1 close" or "2 closes".
func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
