package sheet

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const clean = "number,title,duplicate_of\n12,one,3\n1400,two,5\n"

// read gives each row as "row:number>duplicate_of".
func read(text string) (string, error) {
	rows, err := Read("f.csv", strings.NewReader(text), []string{"number", "duplicate_of"}, "note")
	var got []string
	for _, row := range rows {
		number, err := row.ItemNumber("number")
		if err != nil {
			return "", err
		}
		got = append(got, fmt.Sprintf("%d:%d>%s%s", row.Number, number, row.Text("duplicate_of"), row.Text("note")))
	}
	return strings.Join(got, " "), err
}

func TestReadsTablesAsTheyAreSaved(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	const want = "2:12>3 3:1400>5"
	for name, c := range map[string]struct{ text, want string }{
		"clean":            {clean, want},
		"semicolons":       {strings.ReplaceAll(clean, ",", ";"), want},
		"bars":             {strings.ReplaceAll(clean, ",", " | "), want},
		"BOM and CRLF":     {"\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"), want},
		"CR":               {strings.ReplaceAll(clean, "\n", "\r"), want},
		"UTF-16":           {utf16, want},
		"Windows-1252":     {strings.ReplaceAll(clean, "one", "caf\xe9"), want},
		"other spelling":   {"Duplicate Of, \"NUMBER\"\n3, #12\n5,\"1,400\"", want},
		"numbers":          {"number;duplicate_of\n12,0;3\nhttps://example.com/o/r/issues/1400;5", want},
		"cell of 2 lines":  {strings.ReplaceAll(clean, "one", "\"o\n\nne\""), want},
		"unquoted tabs":    {"number\ttitle\tduplicate_of\n12\t\"go\" fails\t3\n1400\t\t5\n", want},
		"short rows":       {"number,duplicate_of,note\n12,3\n1400,5,!,,\n", want + "!"},
		"title":            {"\"Mine; a, b\n\n" + clean, "4:12>3 5:1400>5"},
		"empty rows":       {"number,duplicate_of\n\n12,3\n , \n1400,5\n,\n", "3:12>3 5:1400>5"},
		"header once more": {clean + clean, want + " 5:12>3 6:1400>5"},
	} {
		if got, err := read(c.text); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"", "no column called number or duplicate_of"},
		{"number,of\n1,2", "no column called duplicate_of;"},
		{"number,duplicate_of,Number\n", "row 1: two columns are called number"},
		{"PK\x03\x04\x00", "save the sheet as CSV"},
		{clean + "7,a, b,8\n", "row 4: it has 4 cells"},
		{clean + "7,\"open,8\n9,x,1\n", "line 4: a quotation mark"},
		{clean + "1.5,x,2", `row 4: number is "1.5"`},
		{clean + "0,x,2", `row 4: number is "0"`},
		{clean + "99999999999,x,2", "row 4: number is"},
		{clean + ",x,2", "row 4: number is empty"},
		{clean + strings.Repeat("x", maxSize), "limit of 16 MiB"},
	} {
		if _, err := read(c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(clean)
	f.Add("t\nnumber\tduplicate of\n\"1\t2\n\"a\nb\"\t3")
	f.Fuzz(func(t *testing.T, text string) {
		rows, err := Read("f.csv", strings.NewReader(text), []string{"number", "duplicate_of"})
		if err != nil && !strings.HasPrefix(err.Error(), "f.csv") {
			t.Errorf("the error does not name the file: %v", err)
		}
		last := 1
		for _, row := range rows {
			if n, err := row.ItemNumber("number"); row.Number <= last || (err == nil && n <= 0) {
				t.Errorf("row %d after row %d holds #%d", row.Number, last, n)
			}
			last = row.Number
		}
	})
}
