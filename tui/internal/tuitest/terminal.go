// Package tuitest drives the workbench through a terminal emulator. Keys go in
// as the bytes that a terminal sends, and each step returns once the workbench
// is idle and its last frame is on the screen. The workbench's timers fire only
// within WaitFor, so that a slow machine shows the same screens as a fast one.
package tuitest

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/vt"

	"dupcanon/tui"
	"dupcanon/tui/internal/ui"
)

// patience is how long a step may take before the test is taken to hang.
const patience = 60 * time.Second

// Terminal is an emulator with the workbench running in it.
type Terminal struct {
	// Hurried makes steps return while stages are still running.
	Hurried bool

	t       testing.TB
	keys    *io.PipeWriter
	send    func(tea.Msg)
	changed chan struct{}
	ended   chan struct{}
	err     error
	probes  int

	mu       sync.Mutex
	emulator *vt.Emulator
	raw      strings.Builder
	shown    state
}

// Open starts the workbench and waits until it is idle, its stages included. It
// ends with the test.
func Open(t testing.TB, width, height int, opts tui.Options) *Terminal {
	t.Helper()
	term := OpenHurried(t, width, height, opts)
	term.Hurried = false
	term.Settle()
	return term
}

// OpenHurried is Open for a test that acts while a stage is running.
func OpenHurried(t testing.TB, width, height int, opts tui.Options) *Terminal {
	t.Helper()
	term := &Terminal{Hurried: true, t: t, emulator: vt.NewEmulator(width, height), changed: make(chan struct{}, 1), ended: make(chan struct{})}
	term.emulator.RegisterOscHandler(stateCommand, func(data []byte) bool {
		term.shown = parseState(data)
		return true
	})
	in, keys := io.Pipe()
	term.keys, opts.In, opts.Out = keys, in, output{term}
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		defer close(term.ended)
		term.err = tui.Run(ctx, opts)
		_ = in.Close()
	}()
	t.Cleanup(func() {
		cancel()
		<-term.ended
	})
	term.Settle()
	term.Resize(width, height)
	return term
}

var keyBytes = map[string]string{
	"enter": "\r", "esc": "\x1b", "tab": "\t", "shift+tab": "\x1b[Z", "space": " ", "backspace": "\x7f",
	"up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D", "pgup": "\x1b[5~", "pgdown": "\x1b[6~",
	"ctrl+c": "\x03", "ctrl+d": "\x04", "ctrl+u": "\x15",
}

// Press presses keys one by one. Each is a character, or a name such as "enter".
func (term *Terminal) Press(keys ...string) *Terminal {
	term.t.Helper()
	for _, key := range keys {
		if bytes, ok := keyBytes[key]; ok {
			key = bytes
		}
		term.Type(key)
	}
	return term
}

// Type sends bytes all at once, as to fill in a prompt.
func (term *Terminal) Type(bytes string) *Terminal {
	term.t.Helper()
	// This fails only once the workbench has ended, which Settle notices.
	_, _ = io.WriteString(term.keys, bytes)
	return term.Settle()
}

// Paste pastes text, marked as terminals mark it.
func (term *Terminal) Paste(text string) *Terminal {
	term.t.Helper()
	return term.Type("\x1b[200~" + text + "\x1b[201~")
}

// Click clicks where text first stands.
func (term *Terminal) Click(text string) *Terminal {
	term.t.Helper()
	return term.mouse(0, text)
}

// WheelDown turns the wheel one notch over where text first stands.
func (term *Terminal) WheelDown(text string) *Terminal {
	term.t.Helper()
	return term.mouse(65, text)
}

func (term *Terminal) mouse(button int, text string) *Terminal {
	term.t.Helper()
	x, y := term.Find(text)
	return term.Type(fmt.Sprintf("\x1b[<%d;%d;%dM", button, x+1, y+1))
}

// Resize changes the size of the window.
func (term *Terminal) Resize(width, height int) *Terminal {
	term.t.Helper()
	term.mu.Lock()
	term.emulator.Resize(max(width, 1), max(height, 1))
	term.mu.Unlock()
	term.send(tea.WindowSizeMsg{Width: width, Height: height})
	return term.Settle()
}

// Settle waits until the workbench has dealt with all input and is idle.
func (term *Terminal) Settle() *Terminal {
	term.t.Helper()
	term.probes++
	_, _ = io.WriteString(term.keys, probe)
	term.await("the workbench to be idle", func() bool {
		s := term.shown
		return s.probes == term.probes && s.load.Brief == 0 && (term.Hurried || s.load.Long == 0)
	})
	return term
}

// WaitFor waits until text is on the screen, for what no key brings about.
func (term *Terminal) WaitFor(text string) *Terminal {
	term.t.Helper()
	term.send(timersRun(true))
	term.await(fmt.Sprintf("%q", text), func() bool { return shows(term.emulator.String(), text) })
	term.send(timersRun(false))
	return term.Settle()
}

func (term *Terminal) await(what string, done func() bool) {
	term.t.Helper()
	timeout := time.After(patience)
	for {
		term.mu.Lock()
		ok := done()
		term.mu.Unlock()
		if ok {
			return
		}
		select {
		case <-term.changed:
		case <-term.ended:
			if term.err != nil {
				term.t.Fatalf("the workbench ended: %v\n%s", term.err, term.Screen())
			}
			return
		case <-timeout:
			term.t.Fatalf("waited in vain for %s:\n%s", what, term.Screen())
		}
	}
}

// Quit presses q and waits for the workbench to end.
func (term *Terminal) Quit() {
	term.t.Helper()
	term.Press("q").await("the workbench to end", func() bool { return false })
}

// output is what the workbench writes to.
type output struct{ *Terminal }

func (o output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.raw.Write(p)
	select {
	case o.changed <- struct{}{}:
	default:
	}
	return o.emulator.Write(p)
}

func (o output) Observe(model tea.Model, host *ui.Host, send func(tea.Msg)) tea.Model {
	o.send = send
	return &observed{Model: model, host: host}
}

// A probe follows each input. It is a report of focus, which the workbench never
// asks for. Each frame then ends with a state, as an operating system command
// that no terminal knows.
const (
	probe        = "\x1b[I"
	stateCommand = 7357
	stateFormat  = "7357;%d;%d;%d"
)

type state struct {
	probes int
	load   ui.Load
}

func parseState(data []byte) (s state) {
	_, _ = fmt.Sscanf(string(data), stateFormat, &s.probes, &s.load.Brief, &s.load.Long)
	return s
}

// timersRun lets the workbench's timers fire, or holds them back.
type timersRun bool

type observed struct {
	tea.Model
	host      *ui.Host
	probes    int
	timersRun timersRun
	due       []ui.Due
}

func (o *observed) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var commands []tea.Cmd
	pass := func(msg tea.Msg) {
		_, cmd := o.Model.Update(msg)
		commands = append(commands, cmd)
	}
	switch msg := msg.(type) {
	case tea.FocusMsg:
		o.probes++
	case timersRun:
		o.timersRun = msg
	case ui.Due:
		o.due = append(o.due, msg)
	default:
		pass(msg)
	}
	if o.timersRun {
		for _, due := range o.due {
			pass(due)
		}
		o.due = nil
	}
	return o, tea.Batch(commands...)
}

func (o *observed) View() string {
	load := o.host.Load()
	return o.Model.View() + fmt.Sprintf("\x1b]"+stateFormat+"\a", o.probes, load.Brief, load.Long)
}
