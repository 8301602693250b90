// Package parallel spreads pure computation over every core.
package parallel

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// turn is how long a worker keeps its core from others, such as the workbench's
// event loop. Left to itself, Go takes ten times as long.
const turn = time.Millisecond

var (
	// limit is what Cores says while sparing is held, and otherwise 0.
	limit   atomic.Int32
	sparing sync.Mutex
)

// Cores is how many goroutines bulk work should use.
func Cores() int { return cmp.Or(int(limit.Load()), runtime.GOMAXPROCS(0)) }

// Sparing reports whether Spare is in force.
func Sparing() bool { return limit.Load() != 0 }

// Spare keeps one core free of bulk work until end is called, for a process that
// also has to answer keys. It lets Go run more threads than there are cores, since
// the system finds room for one that wakes far sooner than Go does.
func Spare() (end func()) {
	const extraThreads = 2
	if !sparing.TryLock() {
		return func() {}
	}
	cores := runtime.GOMAXPROCS(0)
	limit.Store(int32(max(cores-1, 1)))
	runtime.GOMAXPROCS(cores + extraThreads)
	return func() {
		runtime.GOMAXPROCS(cores)
		limit.Store(0)
		sparing.Unlock()
	}
}

// Each calls do for 0 to n-1, in no particular order, and waits for all of them.
func Each(n int, do func(i int)) {
	Workers(n, func() func(int) { return do })
}

// Workers is Each for work that needs scratch space: every goroutine calls start
// once, and then the function that it returned.
func Workers(n int, start func() func(i int)) {
	var next atomic.Int64
	var wg sync.WaitGroup
	for range min(n, Cores()) {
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
