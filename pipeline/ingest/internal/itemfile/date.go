package itemfile

import (
	"fmt"
	"strings"
	"time"
)

var (
	plainLayouts = append([]string{time.RFC3339, time.ANSIC, "20060102T150405Z0700"}, withTimes(
		"2006-1-2", "2006/1/2", "2006.1.2", "2.1.2006", "2 Jan 2006", "2 January 2006", "2-Jan-2006",
		"Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "Mon, 2 Jan 2006", "Monday, January 2, 2006")...)
	dayFirstLayouts   = withTimes("2/1/2006", "2-1-2006")
	monthFirstLayouts = withTimes("1/2/2006", "1-2-2006")
)

// withTimes follows each layout of a day with each way to write its time. Zone
// names other than UTC and GMT are left out: they do not fix an offset.
func withTimes(days ...string) []string {
	var layouts []string
	for _, day := range days {
		layouts = append(layouts, day)
		for _, clock := range []string{"T15:04:05", " 15:04:05", "T15:04", " 15:04", " 3:04:05 PM", " 3:04 PM"} {
			for _, zone := range []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " UTC", " GMT", " -0700 UTC"} {
				layouts = append(layouts, day+clock+zone)
			}
		}
	}
	return layouts
}

// parseDate reads a date to the second. One without a zone is in UTC, as all of
// GitHub's are. Its errors complete a sentence that starts with the field.
func parseDate(written string) (time.Time, error) {
	s := strings.ToUpper(strings.TrimSpace(written))
	if s == "" {
		return time.Time{}, nil
	}
	t, ok := parseEpoch(s)
	if !ok {
		t, ok = parseAny(plainLayouts, s)
	}
	if !ok {
		dayFirst, isDayFirst := parseAny(dayFirstLayouts, s)
		t, ok = parseAny(monthFirstLayouts, s)
		switch {
		case isDayFirst && ok && !t.Equal(dayFirst):
			return time.Time{}, fmt.Errorf("%.40q could have the day or the month first; write it like 2026-03-01T09:00:00Z", written)
		case isDayFirst:
			t, ok = dayFirst, true
		}
	}
	t = t.UTC().Truncate(time.Second)
	// gh prints the zero time for a date that is not set.
	if !ok || !t.IsZero() && (t.Year() < 1970 || t.Year() > 2200) {
		return time.Time{}, fmt.Errorf("%.40q is not a date; write it like 2026-03-01T09:00:00Z", written)
	}
	return t, nil
}

func parseAny(layouts []string, s string) (time.Time, bool) {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, s); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// parseEpoch reads seconds or milliseconds since 1970, bare as jq and pandas
// write them or in Windows PowerShell's /Date(...)/. From 1973 on, the size of
// the number tells the unit.
func parseEpoch(s string) (time.Time, bool) {
	n, ok := number(strings.TrimSuffix(strings.TrimPrefix(s, "/DATE("), ")/"))
	switch {
	case ok && n >= 1e8 && n < 1e11:
		return time.Unix(int64(n), 0), true
	case ok && n >= 1e11 && n < 1e14:
		return time.UnixMilli(int64(n)), true
	}
	return time.Time{}, false
}
