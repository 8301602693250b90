package llm

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// pipes is a listener in memory. With it a test runs in a synctest bubble, where
// neither the client's timers nor net/http's depend on the machine's speed.
type pipes struct {
	conns  chan net.Conn
	dialed atomic.Int64
}

func (p *pipes) Accept() (net.Conn, error) {
	if conn, ok := <-p.conns; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (p *pipes) Close() error { close(p.conns); return nil }
func (*pipes) Addr() net.Addr { return &net.UnixAddr{Net: "pipe"} }

func (p *pipes) dial(context.Context, string, string) (net.Conn, error) {
	p.dialed.Add(1)
	near, far := net.Pipe()
	p.conns <- far
	return near, nil
}

// inBubble gives test a generator whose calls reach handler, once they are read.
func inBubble(t *testing.T, handler func(context.Context), test func(*testing.T, Generator, *pipes)) {
	for _, provider := range []Provider{Gemini, OpenAI} {
		t.Run(string(provider), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c, err := newClient(t.Context(), Config{Provider: provider, Model: "m", APIKey: "k", BaseURL: "http://model.test"})
				if err != nil {
					t.Fatal(err)
				}
				listener := &pipes{conns: make(chan net.Conn)}
				web := c.web.Transport.(transport).next.(*http.Transport)
				web.Proxy, web.DialContext = nil, listener.dial
				server := &http.Server{Handler: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
					_, _ = io.Copy(io.Discard, r.Body)
					handler(r.Context())
				})}
				go func() { _ = server.Serve(listener) }()
				defer func() { _ = server.Close() }()
				test(t, generator{c}, listener)
			})
		})
	}
}

func TestAHungCallTimesOutTwice(t *testing.T) {
	inBubble(t, func(ctx context.Context) { <-ctx.Done() }, func(t *testing.T, g Generator, _ *pipes) {
		start := time.Now()
		_, err := g.Generate(t.Context(), Request{Prompt: "hello"})
		took := time.Since(start).Truncate(time.Minute)
		if e, ok := errors.AsType[*Error](err); !ok || e.Class != TimedOut || e.Fatal() || took != 10*time.Minute {
			t.Errorf("%v after %s", err, took)
		}
	})
}

func TestWorkersKeepTheirConnections(t *testing.T) {
	const workers = 8
	// The bubble's clock moves only once every worker's call has arrived.
	inBubble(t, func(context.Context) { time.Sleep(time.Second) }, func(t *testing.T, g Generator, listener *pipes) {
		for range 3 {
			var wg sync.WaitGroup
			for range workers {
				wg.Go(func() { _, _ = g.Generate(t.Context(), Request{Prompt: "hello"}) })
			}
			wg.Wait()
			synctest.Wait()
		}
		if n := listener.dialed.Load(); n != workers {
			t.Errorf("%d workers opened %d connections", workers, n)
		}
	})
}
