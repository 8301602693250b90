package text

import (
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrTooLarge is a text that is longer than Read was told to take.
var ErrTooLarge = errors.New("the text is too large")

// Read returns a text of up to limit bytes. A byte order mark has it decoded from
// UTF-16 or UTF-8; without one the bytes stay as they are.
func Read(r io.Reader, limit int) (string, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), int64(limit)+1))
	switch {
	case err != nil:
		return "", err
	case len(data) > limit:
		return "", ErrTooLarge
	}
	return string(data), nil
}
