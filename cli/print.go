package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/cli/go-gh/v2/pkg/tableprinter"
	"github.com/cli/go-gh/v2/pkg/term"

	"dupcanon/pipeline"
	"dupcanon/triage"
	"dupcanon/triage/text"
)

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

func ref(number int) string { return "#" + strconv.Itoa(number) }

// number is an item's number in a table: bare where a script reads it.
func (a *app) number(n int) string {
	if a.outTTY {
		return ref(n)
	}
	return strconv.Itoa(n)
}

// commandFor is a command to suggest, on the repository and source in hand.
func (a *app) commandFor(env *pipeline.Env, args string) string {
	command := strings.TrimSpace("dupcanon "+args) + " -R " + env.Repo.String()
	if a.source != triage.SourceRaw {
		command += " --source " + string(a.source)
	}
	return a.asTyped(command)
}
