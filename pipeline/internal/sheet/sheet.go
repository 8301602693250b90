// Package sheet reads a table as spreadsheets and people save it: with commas,
// semicolons, tabs or bars, in UTF-8 or UTF-16, with a title above the header,
// empty rows, and column names in any letter case.
package sheet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"dupcanon/triage"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxSize = 16 << 20
	// maxTitleLines is how far down the header may be.
	maxTitleLines = 100
	maxHeaderSize = 64 << 10
	separators    = ",;\t|"
)

var (
	wordBreak = strings.NewReplacer("_", "", "-", "", " ", "", "\u00A0", "")
)

// Read returns the rows below the header, without the empty ones. The header is
// the first line that names every required column; "Duplicate Of" names
// duplicate_of. Columns that are neither required nor optional are ignored. A
// file may have 16 MiB. Errors start with name.
func Read(name string, r io.Reader, required []string, optional ...string) ([]Row, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxSize+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
	case len(data) > maxSize:
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB for a table; check that it is the right file", name, maxSize>>20)
	case slices.Contains(data, 0):
		return nil, fmt.Errorf("%s is not a text file; save the sheet as CSV (UTF-8)", name)
	}
	t, body, err := findHeader(name, triage.UnixLines(string(data)), required)
	if err != nil {
		return nil, err
	}
	for _, column := range slices.Concat(required, optional) {
		at := slices.Index(t.header, fold(column))
		if at >= 0 && slices.Contains(t.header[at+1:], fold(column)) {
			return nil, fmt.Errorf("%s, row %d: two columns are called %s; rename or remove one", name, t.headerRow, column)
		}
		t.columns[column] = at
	}
	rows, err := t.quotedRows(body)
	if malformed := new(csv.ParseError); errors.As(err, &malformed) {
		if t.separator == '\t' {
			// Tab-separated values need no quoting, so a quote may be just a quote.
			return t.plainRows(body)
		}
		return nil, fmt.Errorf("%s, line %d: a quotation mark is unclosed or out of place; "+
			"put the whole cell in quotes and double those inside it", name, t.headerRow+malformed.StartLine)
	}
	return rows, err
}

// table is what the rows of one file share.
type table struct {
	name      string
	separator rune
	header    []string // folded
	headerRow int
	columns   map[string]int // -1 for an optional one that is absent
}

func fold(column string) string {
	return wordBreak.Replace(strings.ToLower(strings.Trim(column, " \t\uFEFF#:\"'")))
}

func folded(cells []string) []string {
	names := make([]string, len(cells))
	for i, cell := range cells {
		names[i] = fold(cell)
	}
	return names
}

// findHeader also returns the text below the header.
func findHeader(name, text string, required []string) (*table, string, error) {
	closest := required
	for row := 1; row <= maxTitleLines && text != ""; row++ {
		var line string
		if line, text, _ = strings.Cut(text, "\n"); len(line) > maxHeaderSize {
			continue
		}
		for _, separator := range separators {
			cells, _ := newReader(line, separator).Read() // a line that is not CSV is no header
			header := folded(cells)
			missing := slices.DeleteFunc(slices.Clone(required), func(c string) bool { return slices.Contains(header, fold(c)) })
			if len(missing) == 0 {
				return &table{name: name, separator: separator, header: header, headerRow: row, columns: make(map[string]int)}, text, nil
			}
			if len(missing) < len(closest) {
				closest = missing
			}
		}
	}
	return nil, "", fmt.Errorf("%s has no column called %s; it needs a header row that names %s",
		name, strings.Join(closest, " or "), strings.Join(required, ", "))
}

func newReader(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = separator, -1, separator != '\t'
	return r
}

func (t *table) quotedRows(body string) ([]Row, error) {
	var (
		rows    []Row
		inCells int // line breaks inside cells, which start no row
	)
	for r := newReader(body, t.separator); ; {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if err != nil {
			return nil, err
		}
		line, _ := r.FieldPos(0)
		place := line - inCells
		for _, cell := range cells {
			inCells += strings.Count(cell, "\n")
		}
		if rows, err = t.add(rows, place, cells); err != nil {
			return nil, err
		}
	}
}

func (t *table) plainRows(body string) (rows []Row, err error) {
	place := 0
	for line := range strings.Lines(body) {
		place++
		if rows, err = t.add(rows, place, strings.Split(line, "\t")); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// add appends the row at a place below the header, unless it is empty or
// repeats the header.
func (t *table) add(rows []Row, place int, cells []string) ([]Row, error) {
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	row := Row{Number: t.headerRow + place, table: t, cells: cells}
	filled := func(cell string) bool { return cell != "" }
	switch {
	case len(cells) > len(t.header) && slices.ContainsFunc(cells[len(t.header):], filled):
		return nil, row.Errorf("it has %d cells and the header has %d; put quotes round a cell that holds %q",
			len(cells), len(t.header), t.separator)
	case !slices.ContainsFunc(cells, filled), slices.EqualFunc(cells, t.header, func(c, h string) bool { return fold(c) == h }):
		return rows, nil
	}
	return append(rows, row), nil
}
