package stages

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"dupcanon/pipeline"
	"dupcanon/tui/internal/draw"
	"dupcanon/tui/internal/ui"
)

const (
	tailSize  = 64 << 10
	readEvery = time.Second
)

// logTail is the end of the structured log, in words.
type logTail struct {
	host    *ui.Host
	path    string
	repo    string // the lines of others are left out
	lines   []draw.Line
	readAt  time.Time
	reloads int
}

func (l *logTail) follow(now time.Time, reloads int) {
	if now.Sub(l.readAt) < readEvery && reloads == l.reloads {
		return
	}
	l.readAt, l.reloads = now, reloads
	ui.Do(l.host, func(context.Context) ([]draw.Line, error) { return readTail(l.path, l.repo) }, func(lines []draw.Line, err error) {
		if l.lines = lines; err != nil && !errors.Is(err, fs.ErrNotExist) {
			l.lines = []draw.Line{draw.Text(draw.Bad, err.Error())}
		}
	})
}

func (l *logTail) open() {
	lines := slices.Clone(l.lines)
	slices.Reverse(lines)
	l.host.Open(&ui.Sheet{Host: l.host, Title: "Log, latest first",
		Text: ui.Paragraphs(append([]draw.Line{draw.Text(draw.Faint, l.path), nil}, lines...)...)})
}

type record struct {
	Time   time.Time       `json:"time"`
	Level  string          `json:"level"`
	Msg    string          `json:"msg"`
	Repo   string          `json:"repo"`
	Stage  string          `json:"stage"`
	Type   string          `json:"type"`
	Item   int             `json:"item_id"`
	Status string          `json:"status"`
	Counts pipeline.Counts `json:"counts"`
	Reason string          `json:"reason"`
	Error  string          `json:"error"`
}

func readTail(path, repo string) ([]draw.Line, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	tail, err := io.ReadAll(io.NewSectionReader(file, max(info.Size()-tailSize, 0), tailSize))
	var lines []draw.Line
	for line := range bytes.Lines(tail) {
		// The first and the last line may be cut.
		var r record
		if json.Unmarshal(line, &r) == nil && (r.Repo == "" || strings.EqualFold(r.Repo, repo)) {
			lines = append(lines, r.line())
		}
	}
	return lines, err
}

func (r record) line() draw.Line {
	style := draw.Plain
	if r.Level != "INFO" {
		style = draw.Warn
	}
	var item string
	if r.Item != 0 {
		item = "#" + strconv.Itoa(r.Item)
	}
	parts := []draw.Line{draw.Text(style, r.Msg)}
	for _, part := range []string{r.Stage, r.Type, item, r.Status, r.Counts.String(), r.Reason} {
		parts = append(parts, draw.Text(draw.Faint, part))
	}
	return draw.Join(draw.Text(draw.Faint, r.Time.Local().Format(time.TimeOnly+" ")), draw.Dotted(append(parts, draw.Text(style, r.Error))...))
}
