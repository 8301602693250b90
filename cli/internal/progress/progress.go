// Package progress shows on standard error how the stages are doing.
package progress

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"dupcanon/pipeline"
	"dupcanon/triage/text"
)

const (
	redrawEvery = 200 * time.Millisecond
	// logEvery is the pace of plain lines where there is no terminal to redraw.
	logEvery = 15 * time.Second
	barWidth = 20
)

// Line is standard error with a progress bar on its last line. It
// prints each stage's summary as the stage ends. Messages go through it, so
// that they do not run into the bar.
type Line struct {
	file *os.File
	tty  bool

	mu       sync.Mutex
	current  *pipeline.Progress
	drawn    bool
	paused   bool
	lastLine time.Time
	timer    *time.Timer
}

// New draws a bar if file is a terminal, and else prints a line now and then.
func New(file *os.File, tty bool) *Line { return &Line{file: file, tty: tty} }

func (l *Line) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.erase()
	return l.file.Write(p)
}

// Show takes in how a stage stands.
func (l *Line) Show(p pipeline.Progress) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if p.Status != pipeline.StatusRunning {
		l.current = nil
		l.erase()
		fmt.Fprintln(l.file, text.InertLine(summary(p.Report)))
		return
	}
	// A long wait is announced at once.
	if time.Until(p.WaitUntil) > logEvery {
		l.lastLine = time.Time{}
	} else if l.current == nil {
		l.lastLine = time.Now()
	}
	l.current = &p
	if l.timer == nil {
		l.timer = time.AfterFunc(redrawEvery, l.redraw)
	}
}

func (l *Line) redraw() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current == nil {
		l.timer = nil
		return
	}
	l.timer.Reset(redrawEvery)
	line := text.InertLine(describe(*l.current, l.tty))
	switch {
	case l.paused:
	case l.tty:
		if width, _, err := term.GetSize(int(l.file.Fd())); err == nil && width > 1 {
			line = ansi.Truncate(line, width-1, "")
		}
		fmt.Fprint(l.file, "\r", line, ansi.EraseLineRight)
		l.drawn = true
	case time.Since(l.lastLine) >= logEvery:
		fmt.Fprintln(l.file, line)
		l.lastLine = time.Now()
	}
}

func (l *Line) erase() {
	if l.drawn {
		fmt.Fprint(l.file, "\r", ansi.EraseLineRight)
		l.drawn = false
	}
}

// Pause keeps the bar away from a question until resume is called.
func (l *Line) Pause() (resume func()) {
	set := func(paused bool) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.paused = paused
	}
	set(true)
	return func() { set(false) }
}

// Stop takes the bar away until the next Show.
func (l *Line) Stop() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.current = nil
	l.erase()
}

func describe(p pipeline.Progress, withBar bool) string {
	line := stageTitle(p.Report)
	if p.Total > 0 && withBar {
		filled := min(barWidth*p.Done/p.Total, barWidth)
		line += " [" + strings.Repeat("#", filled) + strings.Repeat("-", barWidth-filled) + "]"
	}
	if p.Total > 0 {
		line += fmt.Sprintf(" %d/%d", p.Done, p.Total)
	} else if p.Done > 0 {
		line += fmt.Sprintf(" %d", p.Done)
	}
	if wait := time.Until(p.WaitUntil); wait > 0 {
		return fmt.Sprintf("%s, waiting %s: %s", line, wait.Round(time.Second), p.WaitReason)
	}
	if left := p.Remaining(); left >= time.Second {
		line += fmt.Sprintf(", %s left", left.Round(time.Second))
	}
	return line
}

func stageTitle(r pipeline.Report) string {
	title := string(r.Stage)
	if r.Scope.Type != "" {
		title += " " + r.Scope.Type.Plural()
	}
	if r.Model != "" {
		title += " (" + r.Model + ")"
	}
	return title
}

// summary is the line printed as a stage ends.
func summary(r pipeline.Report) string {
	parts := []string{cmp.Or(r.Counts.String(), "nothing to do")}
	switch r.Status {
	case pipeline.StatusFailed, pipeline.StatusCancelled:
		parts = []string{strings.TrimSuffix("stopped after "+r.Counts.String(), " after ")}
	case pipeline.StatusCapped:
		parts = []string{"reached --max-calls after " + cmp.Or(r.Counts.String(), "nothing")}
	}
	if r.Usage.Calls > 0 {
		usage := text.Count(r.Usage.Calls, "call")
		if tokens := r.Usage.InputTokens + r.Usage.OutputTokens; tokens > 0 {
			usage += ", " + text.Count(tokens, "token")
		}
		parts = append(parts, usage)
	}
	if r.Elapsed >= time.Second {
		parts = append(parts, r.Elapsed.Round(100*time.Millisecond).String())
	}
	return stageTitle(r) + ": " + strings.Join(parts, "; ")
}
