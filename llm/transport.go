package llm

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"
)

const (
	// A full batch of the largest vectors is about 10 MiB of JSON.
	maxReplyBytes = 32 << 20
	// net/http's default of two would make further workers reconnect for each call.
	idleConnections = 64
)

// transport lets only whole, successful replies of bounded size through, and
// turns the rest into errors. So both providers' failures are read in one place,
// with the headers that Gemini's SDK drops, and no redirect takes the key and
// the text to another host.
type transport struct{ next http.RoundTripper }

func newTransport() transport {
	return transport{&http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
		TLSHandshakeTimeout: 15 * time.Second,
		ForceAttemptHTTP2:   true,
		HTTP2:               &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
		MaxIdleConnsPerHost: idleConnections,
		IdleConnTimeout:     90 * time.Second,
	}}
}

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := t.next.RoundTrip(req)
	if err != nil {
		return nil, &networkError{err}
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReplyBytes+1))
	switch {
	case err != nil:
		return nil, &networkError{err}
	case len(body) > maxReplyBytes:
		return nil, &Error{Class: BadReply, Detail: fmt.Sprintf("it is over %d MiB", maxReplyBytes>>20)}
	case resp.StatusCode >= http.StatusMultipleChoices:
		return nil, &refusal{status: resp.StatusCode, header: resp.Header, body: body}
	case strings.HasPrefix(resp.Header.Get("Content-Type"), "text/html") && bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")):
		return nil, badConfig("the base URL leads to a web page, not to an API")
	}
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, nil
}

// networkError is a failure to get a whole reply. Unlike the *url.Error around
// it, it does not quote the URL.
type networkError struct{ error }

func (n *networkError) transient() bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](n.error)
	_, notTLS := errors.AsType[tls.RecordHeaderError](n.error)
	return !untrusted && !notTLS
}
