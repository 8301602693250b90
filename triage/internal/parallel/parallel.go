// Package parallel spreads pure computation over every core.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// turn is how long a worker keeps its core from others, such as the workbench's
// event loop. Left to itself, Go takes ten times as long.
const turn = time.Millisecond

// Each calls do for 0 to n-1, in no particular order, and waits for all of them.
func Each(n int, do func(i int)) {
	Workers(n, func() func(int) { return do })
}

// Workers is Each for work that needs scratch space: every goroutine calls start
// once, and then the function that it returned.
func Workers(n int, start func() func(i int)) {
	var next atomic.Int64
	var wg sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		wg.Go(func() {
			do, yielded := start(), time.Now()
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				do(i)
				if time.Since(yielded) > turn {
					runtime.Gosched()
					yielded = time.Now()
				}
			}
		})
	}
	wg.Wait()
}
