package pair

import (
	"slices"

	"dupcanon/tui/internal/draw"
)

// column is a window on one body. It wraps lines only as far as it has been
// scrolled, so that a huge body costs no more than a short one.
type column struct {
	offset, height int
	// seeking says that the reviewer has gone to some evidence.
	seeking bool

	lines   []line
	width   int
	tight   bool
	rows    []row
	wrapped int // lines
}

type row struct {
	text draw.Line
	line int
}

func (c *column) wrapUntil(rows int) {
	for ; len(c.rows) < rows && c.wrapped < len(c.lines); c.wrapped++ {
		l := c.lines[c.wrapped]
		if c.tight && len(l.Text) == 0 {
			continue
		}
		if l.Fold {
			c.rows = append(c.rows, row{l.Text.Cut(c.width - 2), c.wrapped})
			continue
		}
		for _, text := range l.Text.Wrap(c.width-2, l.Hang) {
			c.rows = append(c.rows, row{text, c.wrapped})
		}
	}
}

// nextEvidence scrolls to the first evidence, so that the two columns show theirs
// side by side, then to each below the window, and last back to the top. An error
// line that both items have says more than their words, so those are passed over.
func (c *column) nextEvidence() {
	wanted := isEvidence
	if slices.ContainsFunc(c.lines, isShared) {
		wanted = isShared
	}
	at := c.offset + max(c.height-1, 2)
	if !c.seeking {
		at = 0
	}
	for ; ; at++ {
		if c.wrapUntil(at + 1); at >= len(c.rows) {
			c.offset, c.seeking = 0, false
			return
		}
		if wanted(c.lines[c.rows[at].line]) {
			c.offset, c.seeking = at-1, true
			return
		}
	}
}

// clamp keeps the window within the text.
func (c *column) clamp() {
	c.wrapUntil(max(c.offset, 0) + c.height + 1)
	c.offset = max(min(c.offset, len(c.rows)-c.height), 0)
}

// view leaves out empty lines where rows are scarce.
func (c *column) view(lines []line, size draw.Size, fold *draw.Zone) []draw.Line {
	const tightBelow = 16
	if tight := size.Height < tightBelow; tight != c.tight || size.Width != c.width || len(lines) != len(c.lines) || &lines[0] != &c.lines[0] {
		*c = column{offset: c.offset, seeking: c.seeking, lines: lines, width: size.Width, tight: tight}
	}
	c.height = max(size.Height, 0)
	c.clamp()

	window := c.rows[c.offset:min(c.offset+c.height, len(c.rows))]
	shown := make([]draw.Line, len(window))
	for i, r := range window {
		switch l := lines[r.line]; {
		case l.shared:
			shown[i] = draw.Join(draw.Text(sharedLine, sharedMark), r.text)
		case l.Fold:
			shown[i] = draw.Join(draw.Space(1), r.text.On(fold))
		default:
			shown[i] = draw.Join(draw.Space(1), r.text)
		}
	}
	if len(shown) > 0 && c.offset > 0 {
		shown[0] = draw.Join(shown[0].Fit(size.Width-1), draw.Text(draw.Accent, "↑"))
	}
	if last := len(shown) - 1; last >= 0 && c.offset+c.height < len(c.rows) {
		shown[last] = draw.Join(shown[last].Fit(size.Width-1), draw.Text(draw.Accent, "↓"))
	}
	return shown
}
