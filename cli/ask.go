package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"
)

// confirm asks a question, unless --yes has answered it. The answer has to be
// one of the words given.
func (a *app) confirm(ctx context.Context, what, question string, agreeing ...string) (bool, error) {
	if a.yes {
		return true, nil
	}
	if !a.inTTY || !a.errTTY {
		return false, fmt.Errorf("%s needs confirmation, and there is no terminal to ask on: pass --yes", what)
	}
	defer a.progress.Pause()()
	fmt.Fprintf(a.errOut, "%s ", question)
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.in).ReadString('\n')
		answers <- line
	}()
	select {
	case <-ctx.Done():
		fmt.Fprintln(a.errOut)
		return false, errDeclined
	case answer := <-answers:
		if !strings.HasSuffix(answer, "\n") {
			fmt.Fprintln(a.errOut) // the input ended
		}
		for _, word := range agreeing {
			if strings.EqualFold(strings.TrimSpace(answer), word) {
				return true, nil
			}
		}
		return false, nil
	}
}

// ask is confirm for a question of yes or no, where no is the default.
func (a *app) ask(ctx context.Context, what, question string) (bool, error) {
	return a.confirm(ctx, what, question+" [y/N]", "y", "yes")
}

// insist takes the answer to a question whose no ends the command.
func insist(agreed bool, err error) error {
	if err == nil && !agreed {
		return errDeclined
	}
	return err
}

// askSecret reads a line without showing it.
func (a *app) askSecret(ctx context.Context, prompt string) ([]byte, error) {
	terminal := int(os.Stdin.Fd())
	before, err := term.GetState(terminal)
	if err != nil {
		return nil, err
	}
	fmt.Fprint(a.errOut, prompt)
	defer fmt.Fprintln(a.errOut)
	var secret []byte
	done := make(chan error, 1)
	go func() {
		var err error
		secret, err = term.ReadPassword(terminal)
		done <- err
	}()
	select {
	case err := <-done:
		return secret, err
	case <-ctx.Done():
		return nil, errors.Join(ctx.Err(), term.Restore(terminal, before))
	}
}
