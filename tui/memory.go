package tui

import (
	"context"
	"math"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Go lets garbage grow to the size of what is in use. A workbench stays open for
// hours beside a browser, so past roomyHeap it gets only a quarter of that.
const (
	roomyHeap  = 200 << 20
	checkEvery = 100 * time.Millisecond
)

// keepSmall holds the garbage down until ctx ends, unless the user has their
// own limit.
func keepSmall(ctx context.Context) {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	defer debug.SetMemoryLimit(math.MaxInt64)
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for tick := time.Tick(checkEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			metrics.Read(live)
			debug.SetMemoryLimit(max(roomyHeap, int64(live[0].Value.Uint64()*5/4)))
		}
	}
}
