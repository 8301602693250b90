package ghclient

import (
	"context"
	"slices"
	"time"
)

// GitHub allows 80 content-creating requests a minute and 500 an hour. A second
// between writes keeps to the first.
const (
	writeGap      = time.Second
	writesPerHour = 500
)

// writeLog holds the times of the latest writesPerHour writes, oldest first.
type writeLog []time.Time

// due is the earliest time for the next write.
func (l writeLog) due(now time.Time) time.Time {
	due := now
	if len(l) > 0 {
		due = later(due, l[len(l)-1].Add(writeGap))
	}
	if len(l) == writesPerHour {
		due = later(due, l[0].Add(time.Hour))
	}
	return due
}

func (l writeLog) with(at time.Time) writeLog {
	l = append(l, at)
	return l[max(0, len(l)-writesPerHour):]
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// WriteTime estimates how long the next n writes take at the pace that GitHub
// allows. A comment and a close are two writes.
func (c *Client) WriteTime(n int) time.Duration {
	c.mu.Lock()
	log := slices.Clone(c.writes)
	c.mu.Unlock()
	start := c.now()
	at := start
	for range n {
		at = log.due(at)
		log = log.with(at)
	}
	return at.Sub(start)
}

// awaitWrite waits until the next write may be sent, and has the caller look
// again if that took long.
func (c *Client) awaitWrite(ctx context.Context) error {
	waited, err := c.sitOutPause(ctx, graphQLQuota)
	if err != nil {
		return err
	}
	now := c.now()
	c.mu.Lock()
	left := c.writes.due(now).Sub(now)
	c.mu.Unlock()
	switch {
	case left > writeGap:
		waited, err = true, c.Wait(ctx, left, "GitHub allows 500 writes an hour")
	case left > 0:
		err = c.sleep(ctx, left)
	}
	if err != nil || !waited {
		return err
	}
	return recheck(ctx)
}

func (c *Client) countWrite() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.writes = c.writes.with(c.now())
}
