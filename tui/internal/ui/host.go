// Package ui is what the workbench's components are built from: the host that
// runs their I/O and shows their dialogs, key bindings, lists and inputs.
package ui

import (
	"context"
	"sync"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"dupcanon/tui/internal/draw"
)

// Component is a part of the screen that takes keys.
type Component interface {
	// Sync runs after every event while the component is in view. It catches up
	// with what has changed, and asks the host for what is missing.
	Sync(size draw.Size)
	Keys() []Binding
	View(size draw.Size) []draw.Line
}

// Pane is a component on a number key.
type Pane interface {
	Component
	// Show runs when the pane comes into view, to follow the selection.
	Show()
	// Caption is the pane's part of the header.
	Caption(width int) draw.Line
}

// Finished is the message with which work hands its result back.
type Finished func()

// Due is the message with which a timer ends.
type Due func()

// Host does for components what they may not do themselves. Only the event loop
// calls it, and the results of work come back on the event loop too, so
// components need no locks.
type Host struct {
	ctx    context.Context
	cancel context.CancelFunc
	// working is held for reading by each piece of work, so that Stop can wait.
	working sync.RWMutex
	screen  *Screen

	commands []tea.Cmd
	writes   []func()
	subject  string
	load     Load

	dialog Dialog
	notice draw.Line
}

// NewHost returns a host whose work ends with ctx.
func NewHost(ctx context.Context, screen *Screen) *Host {
	h := &Host{screen: screen}
	h.ctx, h.cancel = context.WithCancel(ctx)
	return h
}

// Stop cancels all work and waits for it to end.
func (h *Host) Stop() {
	h.cancel()
	h.working.Lock()
	defer h.working.Unlock()
	h.commands = nil
}

// Load counts the work whose result has yet to come back.
type Load struct{ Brief, Long int }

// Load says how busy the host is.
func (h *Host) Load() Load { return h.load }

// Do runs work off the event loop, and then passes its result to then.
func Do[T any](h *Host, work func(context.Context) (T, error), then func(T, error)) {
	start(h, &h.load.Brief, work, then)
}

// DoLong is Do for work that may take minutes, such as a stage.
func DoLong[T any](h *Host, work func(context.Context) (T, error), then func(T, error)) {
	start(h, &h.load.Long, work, then)
}

func start[T any](h *Host, count *int, work func(context.Context) (T, error), then func(T, error)) {
	*count++
	h.commands = append(h.commands, func() tea.Msg {
		h.working.RLock()
		defer h.working.RUnlock()
		if h.ctx.Err() != nil {
			return nil
		}
		result, err := work(h.ctx)
		return Finished(func() {
			*count--
			then(result, err)
		})
	})
}

// Write is Do for what the user has decided: it runs after earlier writes, and
// quitting waits for it.
func Write[T any](h *Host, work func(context.Context) (T, error), then func(T, error)) {
	h.writes = append(h.writes, func() {
		Do(h, work, func(result T, err error) {
			if h.writes = h.writes[1:]; len(h.writes) > 0 {
				h.writes[0]()
			}
			then(result, err)
		})
	})
	if len(h.writes) == 1 {
		h.writes[0]()
	}
}

// Writing reports whether a Write has yet to finish.
func (h *Host) Writing() bool { return len(h.writes) > 0 }

// After calls then once the delay has passed.
func (h *Host) After(delay time.Duration, then func()) {
	h.commands = append(h.commands, tea.Tick(delay, func(time.Time) tea.Msg { return Due(then) }))
}

// Commands hands over the work that was asked for since the last call.
func (h *Host) Commands() tea.Cmd {
	commands := h.commands
	h.commands = nil
	return tea.Batch(commands...)
}

// Present names what the next frame lets the user decide; "" is nothing.
func (h *Host) Present(subject string) { h.subject = subject }

// Framed is called with each frame that is handed to the terminal.
func (h *Host) Framed(frame string) { h.screen.stage(h.subject, frame) }

// Seen reports whether the terminal is showing a frame that presents subject.
func (h *Host) Seen(subject string) bool { return h.screen.showing() == subject }

// Hush drops the message.
func (h *Host) Hush() { h.notice = nil }

// Advise is Say for the workbench's own words, in which each {k} names a key.
func (h *Host) Advise(style draw.Style, sentence string) { h.notice = Advice(style, sentence) }

// Say shows a message until the next key.
func (h *Host) Say(style draw.Style, message string) { h.notice = draw.Text(style, message) }

// Mention is Say for news that no key asked for. It leaves an error in view.
func (h *Host) Mention(style draw.Style, message string) {
	if !h.notice.Has(draw.Bad) {
		h.Say(style, message)
	}
}

// Fail shows an error until the next key.
func (h *Host) Fail(err error) { h.Say(draw.Bad, "Error: "+err.Error()) }

// Notice is the message to show, if any.
func (h *Host) Notice() draw.Line { return h.notice }

// Open gives the keyboard to a dialog. Only the user's own key may lead here:
// a dialog that came unasked would catch the keys meant for a pane.
func (h *Host) Open(d Dialog) { h.dialog = d }

// Close ends the dialog.
func (h *Host) Close() { h.dialog = nil }

// Dialog returns the open dialog, or nil.
func (h *Host) Dialog() Dialog { return h.dialog }

// Copy offers text to the clipboard. No terminal confirms that, so the caller
// shows the text as well.
func (h *Host) Copy(text string) {
	Do(h, func(context.Context) (int, error) { return h.screen.copy(text) }, func(_ int, err error) {
		if err != nil {
			h.Fail(err)
		}
	})
}
