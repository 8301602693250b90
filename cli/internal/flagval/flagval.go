// Package flagval holds flags that check their values as they are parsed, so that
// a bad one is refused before anything has been opened or changed.
package flagval

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/itchyny/gojq"
	"github.com/spf13/pflag"

	"dupcanon/triage"
)

// OneOf is one of the allowed words, in any letter case.
func OneOf[T ~string](value *T, allowed ...T) pflag.Value { return choiceFlag[T]{value, allowed} }

// State is open, closed or all.
func State(value *triage.StateFilter) pflag.Value {
	return OneOf(value, triage.OnlyOpen, triage.OnlyClosed, triage.AnyState)
}

type choiceFlag[T ~string] struct {
	value   *T
	allowed []T
}

func (f choiceFlag[T]) String() string { return string(*f.value) }

func (f choiceFlag[T]) Type() string {
	names := make([]string, len(f.allowed))
	for i, v := range f.allowed {
		names[i] = string(v)
	}
	return strings.Join(names, "|")
}

func (f choiceFlag[T]) Set(s string) error {
	v := T(strings.ToLower(strings.TrimSpace(s)))
	if !slices.Contains(f.allowed, v) {
		return fmt.Errorf("it must be one of %s", f.Type())
	}
	*f.value = v
	return nil
}

// Count is a whole number within limits. It starts as preset.
func Count(value *int, preset, least, most int) pflag.Value {
	*value = preset
	return countFlag{value, least, most}
}

// Number is the number of an item.
func Number(value *int) pflag.Value { return Count(value, 0, 1, math.MaxInt32) }

type countFlag struct {
	value       *int
	least, most int
}

func (f countFlag) String() string { return strconv.Itoa(max(*f.value, 0)) }
func (f countFlag) Type() string   { return "N" }

func (f countFlag) Set(s string) error {
	n, err := strconv.Atoi(strings.TrimPrefix(s, "#"))
	if err != nil || n < f.least || n > f.most {
		return fmt.Errorf("it must be a whole number from %d to %d", f.least, f.most)
	}
	*f.value = n
	return nil
}

// Fraction is a number from 0 to 1 that may be left unset.
func Fraction(value **float64) pflag.Value { return fractionFlag{value} }

type fractionFlag struct{ value **float64 }

func (f fractionFlag) Type() string { return "0..1" }

func (f fractionFlag) String() string {
	if *f.value == nil {
		return ""
	}
	return strconv.FormatFloat(**f.value, 'g', -1, 64)
}

func (f fractionFlag) Set(s string) error {
	x, err := strconv.ParseFloat(s, 64)
	if inRange := x >= 0 && x <= 1; err != nil || !inRange {
		return errors.New("it must be a number from 0 to 1, such as 0.9")
	}
	*f.value = &x
	return nil
}

// MinClose is a fraction above 0, since 0 means "the default" further in.
func MinClose(value *float64) pflag.Value { return minCloseFlag{value} }

type minCloseFlag struct{ value *float64 }

func (f minCloseFlag) Type() string   { return "0..1" }
func (f minCloseFlag) String() string { return strconv.FormatFloat(*f.value, 'g', -1, 64) }

func (f minCloseFlag) Set(s string) error {
	var x *float64
	if err := (fractionFlag{&x}).Set(s); err != nil || *x == 0 {
		return errors.New("it must be a number above 0 and at most 1, such as 0.9")
	}
	*f.value = *x
	return nil
}

// Since is a date, or a span back from now.
func Since(value *time.Time) pflag.Value { return sinceFlag{value} }

type sinceFlag struct{ value *time.Time }

func (f sinceFlag) Type() string   { return "when" }
func (f sinceFlag) String() string { return "" }

func (f sinceFlag) Set(s string) error {
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if t, err := time.Parse(layout, s); err == nil {
			*f.value = t
			return nil
		}
	}
	const century = 100 * 365 * 24
	for unit, hours := range map[string]int{"h": 1, "d": 24, "w": 7 * 24} {
		digits, ok := strings.CutSuffix(strings.ToLower(s), unit)
		if n, err := strconv.Atoi(digits); ok && err == nil && n > 0 && n <= century/hours {
			*f.value = time.Now().Add(-time.Duration(n*hours) * time.Hour)
			return nil
		}
	}
	return errors.New("it must be a span such as 12h, 30d or 6w, or a date as YYYY-MM-DD")
}

// Interval is a pause between runs.
func Interval(value *time.Duration) pflag.Value { return intervalFlag{value} }

type intervalFlag struct{ value *time.Duration }

func (f intervalFlag) Type() string   { return "pause" }
func (f intervalFlag) String() string { return "" }

func (f intervalFlag) Set(s string) error {
	pause, err := time.ParseDuration(strings.ToLower(s))
	if err != nil || pause < time.Second {
		return errors.New("it must be a second or more, with its unit, such as 15m or 2h")
	}
	*f.value = pause
	return nil
}

// JQ is a jq expression.
func JQ(value *string) pflag.Value { return jqFlag{value} }

type jqFlag struct{ value *string }

func (f jqFlag) Type() string   { return "expression" }
func (f jqFlag) String() string { return *f.value }

func (f jqFlag) Set(s string) error {
	query, err := gojq.Parse(s)
	if err == nil {
		_, err = gojq.Compile(query)
	}
	*f.value = s
	return err
}

// Numbers is the numbers of items, from a list or from repeats of the flag.
func Numbers(value *[]int) pflag.Value { return numbersFlag{value} }

type numbersFlag struct{ values *[]int }

func (f numbersFlag) Type() string   { return "N" }
func (f numbersFlag) String() string { return "" }

func (f numbersFlag) Set(s string) error {
	for part := range strings.SplitSeq(s, ",") {
		var n int
		if err := Number(&n).Set(strings.TrimSpace(part)); err != nil {
			return err
		}
		*f.values = append(*f.values, n)
	}
	return nil
}
