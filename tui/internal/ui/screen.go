package ui

import (
	"io"
	"os"
	"sync"
	"sync/atomic"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
)

// Screen is the terminal's output. Frames are written some milliseconds after
// they are made, and some never are, so it keeps track of which one the user
// can really see.
type Screen struct {
	mu  sync.Mutex
	out io.Writer

	staged, shown atomic.Value
	lastFrame     string
}

// Observer is an output that follows the program which writes to it, as the
// terminal of a test does.
type Observer interface {
	// Observe returns the model to run in place of the given one.
	Observe(model tea.Model, host *Host, send func(tea.Msg)) tea.Model
}

// NewScreen returns a screen that writes to out.
func NewScreen(out io.Writer) *Screen {
	s := &Screen{out: out}
	s.staged.Store("")
	s.shown.Store("")
	return s
}

// Output is the writer for Bubble Tea, which finds a terminal's size by its Fd.
func (s *Screen) Output() io.Writer {
	if file, ok := s.out.(*os.File); ok {
		return terminal{s, file, file}
	}
	return s
}

type terminal struct {
	*Screen
	io.ReadCloser
	file *os.File
}

func (t terminal) Fd() uintptr { return t.file.Fd() }

func (s *Screen) Write(frame []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.shown.Store(s.staged.Load())
	return s.out.Write(frame)
}

func (s *Screen) stage(subject, frame string) {
	if before := s.staged.Swap(subject); frame == s.lastFrame {
		// A frame that looks like the last one is never written.
		s.shown.CompareAndSwap(before, subject)
	}
	s.lastFrame = frame
}

func (s *Screen) showing() string {
	subject, _ := s.shown.Load().(string)
	return subject
}

// copy uses OSC 52, which also works over SSH.
func (s *Screen) copy(text string) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return io.WriteString(s.out, ansi.SetSystemClipboard(text))
}
