package cli

import (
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

// progressLine is standard error with a progress bar on its last line. It
// prints each stage's summary as the stage ends. Messages go through it, so
// that they do not run into the bar.
type progressLine struct {
	file *os.File
	tty  bool

	mu       sync.Mutex
	current  *pipeline.Progress
	drawn    bool
	paused   bool
	lastLine time.Time
	timer    *time.Timer
}

func newProgressLine(file *os.File, tty bool) *progressLine {
	return &progressLine{file: file, tty: tty}
}

func (l *progressLine) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.erase()
	return l.file.Write(p)
}

func (l *progressLine) show(p pipeline.Progress) {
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

func (l *progressLine) redraw() {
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

func (l *progressLine) erase() {
	if l.drawn {
		fmt.Fprint(l.file, "\r", ansi.EraseLineRight)
		l.drawn = false
	}
}

// pause keeps the bar away from a question until resume is called.
func (l *progressLine) pause() (resume func()) {
	set := func(paused bool) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.paused = paused
	}
	set(true)
	return func() { set(false) }
}

func (l *progressLine) stop() {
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
