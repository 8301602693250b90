package ingest

import (
	"cmp"
	"math/bits"
	"time"

	"dupcanon/pipeline"
)

// causeWithheld is an item that GitHub has, but would not show. It is skipped and
// does not fail, since GitHub may never show it.
const causeWithheld = "withheld"

// beforeGitHub is a start from which a listing holds every item.
var beforeGitHub = time.Date(1970, 1, 2, 0, 0, 0, 0, time.UTC)

// noteGap remembers that a listing from since had a hole. Nothing tells which item
// it was, so only the same listing can bring it in.
func (s *scan) noteGap(since time.Time) {
	if s.state.GapStart.IsZero() || since.Before(s.state.GapStart) {
		s.state.GapStart = since
	}
	s.state.GapFound = cmp.Or(s.state.GapFound, s.remote.ServerTime)
}

// gapIsDue reports whether the gap has passed the age of 1, 2, 4, 8... hours since
// the last sync. That listing can be the whole repository, so it gets ever rarer.
func (s *scan) gapIsDue() bool {
	doublings := func(at time.Time) int { return bits.Len(uint(max(0, at.Sub(s.state.GapFound)/time.Hour))) }
	return !s.state.GapFound.IsZero() && doublings(s.remote.ServerTime) > doublings(s.state.Watermark.Add(watermarkMargin))
}

// skipWithheld counts n more holes in this pass. A later pass meets those of an
// earlier one again, so only what it finds beyond them is reported.
func (s *scan) skipWithheld(result *pipeline.Result, n int) {
	s.holes += n
	if more := s.holes - s.withheld; more > 0 {
		s.withheld = s.holes
		s.begin().Log().Warn("GitHub would not show some items to this login; `refresh` asks for them again", "count", more)
		result.Skip(causeWithheld, more)
	}
}
