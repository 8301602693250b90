package itemfile

import (
	"encoding/json"
	"math"
	"reflect"
	"strconv"
	"strings"

	"dupcanon/triage"
)

// optional tells a key that is null from one that is missing.
type optional[T any] struct {
	present bool
	value   T
}

func (o *optional[T]) UnmarshalJSON(data []byte) error {
	o.present = true
	return json.Unmarshal(data, &o.value)
}

// scalar is a string, or a number as it is written. Any other value leaves it
// present but not valid.
type scalar struct {
	present, valid bool
	text           string
}

func (s *scalar) UnmarshalJSON(data []byte) error {
	*s = scalar{present: true}
	switch c := data[0]; {
	case c == '"':
		s.valid = true
		return json.Unmarshal(data, &s.text)
	case c == '-', '0' <= c && c <= '9':
		s.valid, s.text = true, string(data)
	}
	return nil
}

// flag is a boolean, also when a converter has quoted it.
type flag bool

func (f *flag) UnmarshalJSON(data []byte) error {
	switch strings.ToLower(strings.Trim(string(data), `" `)) {
	case "true", "1":
		*f = true
	case "false", "0", "null", "":
		*f = false
	default:
		return wrongType[bool]("value other than true or false")
	}
	return nil
}

// count is a number of comments. gh prints the comments themselves instead.
type count int

func (c *count) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		var list []struct{}
		err := json.Unmarshal(data, &list)
		*c = count(len(list))
		return err
	}
	written := strings.Trim(string(data), `" `)
	if written == "null" || written == "" {
		return nil
	}
	n, ok := wholeNumber(written)
	if !ok {
		return wrongType[int]("value other than a count or a list")
	}
	*c = count(n)
	return nil
}

// wrongType is the one error to which encoding/json adds the field's name.
func wrongType[T any](found string) error {
	return &json.UnmarshalTypeError{Value: found, Type: reflect.TypeFor[T]()}
}

func number(s string) (float64, bool) {
	f, err := strconv.ParseFloat(s, 64)
	return f, err == nil
}

// wholeNumber also reads 12.0, as data frames write it. Its range is that of
// GitHub's integers.
func wholeNumber(s string) (int, bool) {
	f, ok := number(s)
	if !ok || f != math.Trunc(f) || f < 0 || f > math.MaxInt32 {
		return 0, false
	}
	return int(f), true
}

// nameOrObject decodes an object, or the bare name that jq leaves of one.
func nameOrObject[T any](data []byte, name *string, object *T) error {
	if data[0] == '"' {
		return json.Unmarshal(data, name)
	}
	return json.Unmarshal(data, object)
}

type label struct {
	Name string `json:"name"`
}

func (l *label) UnmarshalJSON(data []byte) error {
	type plain label
	return nameOrObject(data, &l.Name, (*plain)(l))
}

type changedFile struct {
	Path     string `json:"path"`
	Filename string `json:"filename"`
}

func (f *changedFile) UnmarshalJSON(data []byte) error {
	type plain changedFile
	return nameOrObject(data, &f.Path, (*plain)(f))
}

type account struct {
	Login string `json:"login"`
	Type  string `json:"type"`
	IsBot flag   `json:"is_bot"`
}

func (a *account) UnmarshalJSON(data []byte) error {
	type plain account
	return nameOrObject(data, &a.Login, (*plain)(a))
}

// identity gives the login as a sync stores it: a bot's as name[bot], and a
// deleted account's empty.
func (a account) identity() (login string, isBot bool) {
	login, prefixed := strings.CutPrefix(triage.NormalizeText(a.Login), "app/")
	login, suffixed := strings.CutSuffix(login, "[bot]")
	if login == "" || strings.EqualFold(login, "ghost") {
		return "", false
	}
	if prefixed || suffixed || bool(a.IsBot) || strings.EqualFold(a.Type, "bot") {
		return login + "[bot]", true
	}
	return login, false
}
