package jobs

import (
	"time"

	"dupcanon/pipeline"
	"dupcanon/tui/internal/draw"
)

// Meter shows how far a running stage has come, and how long it may yet take.
func Meter(p pipeline.Progress, now time.Time, barWidth int) draw.Line {
	count := draw.Textf(draw.Plain, "%d", p.Done)
	if p.Total > 0 {
		count = draw.Join(draw.Bar(p.Done, p.Total, barWidth), draw.Textf(draw.Plain, " %d/%d", p.Done, p.Total))
	}
	if wait := p.WaitUntil.Sub(now); wait > 0 {
		return draw.Dotted(count, draw.Textf(draw.Warn, "waiting %s: %s", wait.Round(time.Second), p.WaitReason))
	}
	var rate, left draw.Line
	if p.Elapsed >= time.Second && p.Done > 0 {
		rate = draw.Textf(draw.Faint, "%.1f/s", p.Rate())
	}
	if remaining := p.Remaining(); remaining >= time.Second {
		left = draw.Textf(draw.Faint, "%s left", remaining.Round(time.Second))
	}
	return draw.Dotted(count, rate, left)
}
