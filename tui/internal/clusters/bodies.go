package clusters

import (
	"context"
	"slices"

	"dupcanon/triage"
	"dupcanon/tui/internal/ui"
)

// bodySearch finds the filter's words in the bodies, which the board does not hold.
type bodySearch struct {
	// words and reloads are what was last asked for, and found the last answer.
	words   []string
	reloads int
	asking  bool
	found   map[string][]int
}

// searchBodies asks one question at a time, however fast the reviewer types.
func (p *pane) searchBodies() {
	f, _ := parseFilter(p.Filter, nil)
	s, session := &p.bodies, p.Session
	if s.asking || len(f.words) == 0 || (slices.Equal(f.words, s.words) && s.reloads == p.Reloads) {
		return
	}
	s.words, s.reloads, s.asking = f.words, p.Reloads, true
	ui.Do(p.Host, func(ctx context.Context) (map[string][]int, error) { return session.Containing(ctx, f.words) },
		func(found map[string][]int, err error) {
			if s.asking, s.found = false, found; err != nil {
				p.Host.Fail(err)
			}
			if p.prompt != nil && p.Host.Dialog() == p.prompt {
				p.restart(triage.Pair{})
			} else {
				p.refresh()
			}
		})
}
