package sandbox

import (
	"context"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"dupcanon/ghclient"
)

// Transport carries every request to the sandbox, whatever its URL, as HTTP over
// an in-memory pipe. It opens no port and leaves nothing to close. For another
// process, serve the sandbox, an http.Handler, on a listener.
func (s *Server) Transport() http.RoundTripper {
	dial := func(context.Context, string, string) (net.Conn, error) {
		client, server := net.Pipe()
		listener := make(pipeListener, 1)
		listener <- server
		close(listener)
		// Serve returns at its second Accept, leaving the connection served.
		_ = (&http.Server{Handler: s, ReadHeaderTimeout: time.Minute}).Serve(listener)
		return client, nil
	}
	return &http.Transport{DialContext: dial, DialTLSContext: dial, DisableKeepAlives: true}
}

// Client returns a new real client that talks to the sandbox. Its waits take no
// time: they move its own clock forward instead, and leave the sandbox's alone.
func (s *Server) Client() (*ghclient.Client, error) {
	var slept atomic.Int64
	return ghclient.New(ghclient.Options{
		Host:      s.opts.Repo.Host,
		Token:     "sandbox-token",
		Transport: s.Transport(),
		Now:       func() time.Time { return s.opts.Now().Add(time.Duration(slept.Load())) },
		Sleep: func(ctx context.Context, d time.Duration) error {
			slept.Add(int64(d))
			return ctx.Err()
		},
		Random: func() float64 { return 0 },
	})
}

// pipeListener accepts the connections that are in it.
type pipeListener chan net.Conn

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, ok := <-l; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (pipeListener) Close() error   { return nil }
func (pipeListener) Addr() net.Addr { return &net.UnixAddr{Net: "pipe", Name: "sandbox"} }
