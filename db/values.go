package db

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// bind appends args to bound, in the form that both databases store alike.
func (c conn) bind(bound, args []any) ([]any, error) {
	for _, arg := range args {
		switch v := arg.(type) {
		case nil, int64, bool:
		case int:
			arg = int64(v)
		case float64:
			if math.IsNaN(v) {
				return nil, errors.New("a score or threshold is not a number")
			}
		case string:
			if !isClean(v) {
				arg = cleanText(v)
			}
		case time.Time:
			if arg = nil; !v.IsZero() {
				arg = c.store.dialect.timeValue(cleanTime(v))
			}
		case []string:
			if arg = nil; v != nil {
				text, err := json.Marshal(cleanTexts(v))
				if err != nil {
					return nil, err
				}
				arg = string(text)
			}
		default:
			if value := reflect.ValueOf(arg); value.Kind() == reflect.String {
				arg = cleanText(value.String())
			}
		}
		bound = append(bound, arg)
	}
	return bound, nil
}

func isClean(s string) bool { return utf8.ValidString(s) && strings.IndexByte(s, 0) < 0 }

// cleanText replaces what Postgres refuses and SQLite would keep.
func cleanText(s string) string {
	if isClean(s) {
		return s
	}
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}

func cleanTexts(texts []string) []string {
	if texts == nil {
		return nil
	}
	cleaned := make([]string, len(texts))
	for i, s := range texts {
		cleaned[i] = cleanText(s)
	}
	return cleaned
}

// cleanTime is t as it comes back from the store.
func cleanTime(t time.Time) time.Time { return t.Truncate(time.Microsecond).UTC() }

func nilIfEmpty(list []string) []string {
	if len(list) == 0 {
		return nil
	}
	return list
}

// nullIfZero keeps a foreign key from looking for item 0.
func nullIfZero(number int) any {
	if number == 0 {
		return nil
	}
	return number
}

// scanners wraps the destinations that the two drivers fill differently, or
// that database/sql would fill slowly. NULL scans as the zero value.
func scanners(dest []any) []any {
	wrapped := make([]any, len(dest))
	for i, d := range dest {
		switch p := d.(type) {
		case *int:
			d = (*intColumn)(p)
		case *float64:
			d = (*floatColumn)(p)
		case *time.Time:
			d = (*timeColumn)(p)
		case *[]string:
			d = listColumn{p, make(map[string][]string)}
		case *map[string]int:
			d = jsonColumn[map[string]int]{p}
		}
		wrapped[i] = d
	}
	return wrapped
}

func unexpected(value any, want string) error {
	return fmt.Errorf("found %T in place of %s", value, want)
}

type intColumn int

func (n *intColumn) Scan(value any) error {
	v, ok := value.(int64)
	if !ok && value != nil {
		return unexpected(value, "an integer")
	}
	*n = intColumn(v)
	return nil
}

type floatColumn float64

func (f *floatColumn) Scan(value any) error {
	v, ok := value.(float64)
	if !ok && value != nil {
		return unexpected(value, "a number")
	}
	*f = floatColumn(v)
	return nil
}

type timeColumn time.Time

func (t *timeColumn) Scan(value any) error {
	switch v := value.(type) {
	case nil:
		*t = timeColumn{}
	case int64:
		*t = timeColumn(time.UnixMicro(v).UTC())
	case time.Time:
		*t = timeColumn(v.UTC())
	default:
		return unexpected(value, "a time")
	}
	return nil
}

// listColumn decodes each distinct list once: many items have the same labels.
type listColumn struct {
	to   *[]string
	seen map[string][]string
}

func (l listColumn) Scan(value any) error {
	text, cacheable := value.(string)
	if list, ok := l.seen[text]; ok {
		*l.to = slices.Clone(list)
		return nil
	}
	err := jsonColumn[[]string]{l.to}.Scan(value)
	if cacheable {
		l.seen[text] = *l.to
	}
	return err
}

type jsonColumn[T any] struct{ to *T }

func (j jsonColumn[T]) Scan(value any) error {
	*j.to = *new(T) // or Unmarshal would write over the previous row's
	switch v := value.(type) {
	case nil:
		return nil
	case string:
		return json.Unmarshal([]byte(v), j.to)
	case []byte:
		return json.Unmarshal(v, j.to)
	default:
		return unexpected(value, "JSON")
	}
}
