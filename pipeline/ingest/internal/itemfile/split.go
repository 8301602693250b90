package itemfile

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// object is the text of one JSON object, and the line on which it starts.
type object struct {
	text []byte
	line int
}

func (o object) lineAt(offset int) int {
	return o.line + bytes.Count(o.text[:max(0, min(offset, len(o.text)))], []byte{'\n'})
}

// explain turns a decoding error into words about the file.
func (o object) explain(err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		where := ""
		if line := o.lineAt(int(syntax.Offset) - 1); line != o.line {
			where = fmt.Sprintf(" (noticed on line %d)", line)
		}
		return errorAt(o.line, "the record is not valid JSON: %w%s; repair or remove it", err, where)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return errorAt(o.line, "%q cannot be a JSON %.40s; repair or remove the record", wrong.Field, wrong.Value)
	}
	return errorAt(o.line, "%w", err)
}

// splitter cuts a stream into its outermost objects, whatever arrays hold them.
// Unlike json.Decoder it knows its line, and stops at a limit before it has
// buffered what lies beyond.
type splitter struct {
	in     *bufio.Reader
	limits Limits
	line   int
	total  int   // bytes read
	arrays []int // the lines on which the open arrays start
	begun  bool  // there has been more than white space
	buf    []byte
}

func newSplitter(r io.Reader, line int, limits Limits) *splitter {
	return &splitter{in: bufio.NewReader(r), line: line, limits: limits}
}

// next returns the next object, or io.EOF.
func (s *splitter) next() (object, error) {
	for range s.limits.Record {
		c, err := s.readByte()
		if err != nil {
			return object{}, s.ended(err)
		}
		switch {
		case c == '{':
			s.begun = true
			return s.object()
		case c == '[' && len(s.arrays) == s.limits.Depth:
			return object{}, s.tooDeep(s.line)
		case c == '[':
			s.begun = true
			s.arrays = append(s.arrays, s.line)
		case c == ']' && len(s.arrays) > 0:
			s.arrays = s.arrays[:len(s.arrays)-1]
		case c == ',', c == ' ', c == '\t', c == '\r', c == '\n':
		case c == byteOrderMark[0] && s.skip(byteOrderMark[1:]):
			// Files that were joined keep their marks.
		default:
			return object{}, s.stray(c)
		}
	}
	return object{}, errorAt(s.line, "there is no record in %s of text; check that this is the right file", size(s.limits.Record))
}

const byteOrderMark = "\uFEFF"

func (s *splitter) skip(text string) bool {
	if ahead, _ := s.in.Peek(len(text)); string(ahead) != text {
		return false
	}
	_, err := s.in.Discard(len(text))
	return err == nil
}

// object reads on from an opening brace to the one that closes it.
func (s *splitter) object() (object, error) {
	obj := object{text: append(s.buf[:0], '{'), line: s.line}
	var quoted, escaped bool
	for depth := 1; depth > 0; {
		if quoted && !escaped {
			obj.text = append(obj.text, s.plainRun(s.limits.Record-len(obj.text))...)
		}
		c, err := s.readByte()
		switch {
		case errors.Is(err, io.EOF), quoted && c == '\n':
			return object{}, obj.brokenOr(errorAt(obj.line, "the record is cut short; repair or remove it, or fetch the file again"))
		case err != nil:
			return object{}, err
		case len(obj.text) == s.limits.Record:
			return object{}, obj.brokenOr(errorAt(obj.line, "the record is larger than the limit of %s; export fewer fields", size(s.limits.Record)))
		case escaped:
			escaped = false
		case c == '"':
			quoted = !quoted
		case quoted:
			escaped = c == '\\'
		case c == '{', c == '[':
			if depth++; depth+len(s.arrays) > s.limits.Depth {
				return object{}, obj.brokenOr(s.tooDeep(obj.line))
			}
		case c == '}', c == ']':
			depth--
		}
		obj.text = append(obj.text, c)
	}
	s.buf, obj.text = obj.text, bytes.Clone(obj.text)
	return obj, nil
}

// plainRun takes, up to most bytes, the part of a string that is already
// buffered and needs no attention. Nearly all of a file goes this way.
func (s *splitter) plainRun(most int) []byte {
	run, _ := s.in.Peek(min(s.in.Buffered(), most, s.limits.Text-s.total))
	for i, c := range run {
		if c == '"' || c == '\\' || c == '\n' {
			run = run[:i]
			break
		}
	}
	n, _ := s.in.Discard(len(run))
	s.total += n
	return run
}

// brokenOr explains why an object never closed. A missing brace swallows the
// records after it, so an earlier syntax error is the true cause.
func (o object) brokenOr(otherwise error) error {
	text := bytes.TrimRight(o.text, "\r")
	err := json.Unmarshal(text, &struct{}{})
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && int(syntax.Offset) < len(text) {
		return o.explain(err)
	}
	return otherwise
}

func (s *splitter) readByte() (byte, error) {
	c, err := s.in.ReadByte()
	if err != nil {
		if errors.Is(err, io.EOF) {
			return 0, io.EOF
		}
		return 0, errorAt(s.line, "cannot read on: %w; the file may be damaged or incomplete", err)
	}
	if s.total == s.limits.Text {
		return 0, errorAt(s.line, "the file holds more than the limit of %s of text; split it", size(s.limits.Text))
	}
	s.total++
	if c == '\n' {
		s.line++
	}
	return c, nil
}

// ended says what an error between two objects means.
func (s *splitter) ended(err error) error {
	switch {
	case !errors.Is(err, io.EOF):
		return err
	case len(s.arrays) > 0:
		return errorAt(s.arrays[len(s.arrays)-1], "the array is never closed, so the file is incomplete; fetch it again")
	case !s.begun:
		return errorAt(1, "the file is empty; check the command that wrote it")
	}
	return io.EOF
}

func (s *splitter) stray(c byte) error {
	ahead, _ := s.in.Peek(30)
	found, _, _ := bytes.Cut(append([]byte{c}, ahead...), []byte{'\n'})
	return errorAt(s.line, "expected a JSON object for an issue or pull request, but found %q; give JSON or JSON Lines, in UTF-8",
		bytes.TrimSpace(found))
}

func (s *splitter) tooDeep(line int) error {
	return errorAt(line, "the JSON is nested deeper than the limit of %d levels; check that this is the right file", s.limits.Depth)
}

func size(n int) string {
	if n < 1<<20 {
		return fmt.Sprintf("%d bytes", n)
	}
	return fmt.Sprintf("%d MiB", n>>20)
}
