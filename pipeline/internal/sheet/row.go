package sheet

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Row is one row below the header.
type Row struct {
	// Number is the row's number as a spreadsheet shows it.
	Number int

	table *table
	cells []string
}

// Text returns a cell without the space around it. It is empty if the file
// lacks the column.
func (r Row) Text(column string) string {
	if at, known := r.table.columns[column]; known && at >= 0 && at < len(r.cells) {
		return r.cells[at]
	}
	return ""
}

// itemNumber takes 1.234 for thousands: no item has a fraction in its number.
var itemNumber = regexp.MustCompile(`^(?:['#]|https?://\S+/(?:issues|pull)/)?(\d{1,3}(?:[,.' \x{A0}\x{202F}’]\d{3})+|\d+)(?:[.,]00?)?$`)

// ItemNumber reads a cell as the number of an issue or pull request: 1234,
// #1234, 1,234, 1234.0 or the item's URL.
func (r Row) ItemNumber(column string) (int, error) {
	cell := r.Text(column)
	if cell == "" {
		return 0, r.Errorf("%s is empty; give the item's number", column)
	}
	if match := itemNumber.FindStringSubmatch(cell); match != nil {
		digits := strings.Join(strings.FieldsFunc(match[1], func(c rune) bool { return c < '0' || c > '9' }), "")
		if n, err := strconv.ParseInt(digits, 10, 32); err == nil && n > 0 {
			return int(n), nil
		}
	}
	return 0, r.Errorf("%s is %.60q; give the item's number, such as 1234", column, cell)
}

// Errorf returns an error that names the file and the row.
func (r Row) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s, row %d: %w", r.table.name, r.Number, fmt.Errorf(format, args...))
}
