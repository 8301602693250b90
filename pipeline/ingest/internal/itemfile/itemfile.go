// Package itemfile reads issues and pull requests from the JSON that GitHub's
// REST API, the gh command and dupcanon's own export print.
package itemfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"dupcanon/triage"
)

// Limits bound what one file may hold.
type Limits struct {
	Record int // bytes of one JSON object, and of the space between two
	Depth  int // arrays and objects inside each other
	Text   int // bytes of the whole file, once decompressed
}

// DefaultLimits leave room for a search page of 100 items of GitHub's greatest
// size, and for over 100,000 items as the REST API prints them.
func DefaultLimits() Limits { return Limits{Record: 32 << 20, Depth: 64, Text: 1 << 30} }

// Entry is an item, with what its file says about it besides.
type Entry struct {
	Item triage.Item
	File string
	Line int
	// Typed is false when nothing showed the type, and the item is taken for an issue.
	Typed bool
	// Repo is the repository that the item's URL names; zero when it names none.
	Repo triage.Repo
}

// Place says where the entry starts.
func (e *Entry) Place() string { return fmt.Sprintf("%s, line %d", e.File, e.Line) }

// Read returns every item of a file, in order, or one error that names the
// file, the line and the cause.
func Read(name string, r io.Reader, limits Limits) ([]Entry, error) {
	text, err := openText(r)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
	}
	entries, err := file{name, limits}.read(newSplitter(text, 1, limits))
	if err != nil {
		return nil, fmt.Errorf("%s, %w", name, err)
	}
	return entries, nil
}

var gzipMagic = []byte{0x1f, 0x8b}

func openText(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(r)
	start, err := buffered.Peek(len(gzipMagic))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	r = buffered
	if bytes.Equal(start, gzipMagic) {
		if r, err = gzip.NewReader(buffered); err != nil {
			return nil, fmt.Errorf("its compression is damaged (%w); fetch it again", err)
		}
	}
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop)), nil
}

type file struct {
	name   string
	limits Limits
}

// read decodes objects while it splits off the next ones. Of several errors it
// returns the one that comes first in the file.
func (f file) read(s *splitter) ([]Entry, error) {
	type outcome struct {
		entries []Entry
		err     error
	}
	var (
		outcomes []*outcome
		failed   atomic.Bool
		decoders errgroup.Group
	)
	decoders.SetLimit(maxDecoders)
	for !failed.Load() {
		obj, err := s.next()
		if errors.Is(err, io.EOF) {
			break
		}
		out := &outcome{err: err}
		outcomes = append(outcomes, out)
		if err != nil {
			break
		}
		decoders.Go(func() error {
			if out.entries, out.err = f.decode(obj); out.err != nil {
				failed.Store(true)
			}
			return nil
		})
	}
	_ = decoders.Wait() // their errors are in the outcomes

	entries := make([]Entry, 0, len(outcomes))
	for _, out := range outcomes {
		if out.err != nil {
			return nil, out.err
		}
		entries = append(entries, out.entries...)
	}
	return entries, nil
}

// maxDecoders bounds the objects in memory at once.
const maxDecoders = 16

// decode returns the item that an object is, or those of a search result.
func (f file) decode(obj object) ([]Entry, error) {
	if !utf8.Valid(obj.text) {
		return nil, errorAt(obj.line, "the text is not valid UTF-8; save the file as UTF-8")
	}
	var rec record
	if err := json.Unmarshal(obj.text, &rec); err != nil {
		return nil, obj.explain(err)
	}
	if rec.isSearchPage() {
		line := obj.lineAt(bytes.Index(obj.text, rec.Items))
		return f.read(newSplitter(bytes.NewReader(rec.Items), line, f.limits))
	}
	entry, err := rec.entry()
	if err != nil {
		return nil, errorAt(obj.line, "%w", err)
	}
	entry.File, entry.Line = f.name, obj.line
	return []Entry{entry}, nil
}

func errorAt(line int, format string, args ...any) error {
	return fmt.Errorf("line %d: %w", line, fmt.Errorf(format, args...))
}
