package settings

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

func TestAFileAsPeopleSaveItReadsLikeACleanOne(t *testing.T) {
	const clean = "GEMINI_API_KEY=k-1\nDUPCANON_DB=C:\\data\\new.db\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	want := map[Name]string{GeminiKey: "k-1", DB: `C:\data\new.db`}
	for name, content := range map[string]string{
		"clean":        clean,
		"BOM":          "\uFEFF" + clean,
		"UTF-16":       utf16,
		"CRLF":         strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":           strings.ReplaceAll("# mine\n"+clean, "\n", "\r"),
		"no last line": strings.TrimSpace(clean),
		"typed":        "# mine\n\nexport GEMINI_API_KEY = \"k-1\" # key\n  dupcanon_db='C:\\data\\new.db'  \n",
		"cmd.exe":      "set GEMINI_API_KEY=k-1\nSET DUPCANON_DB=C:\\data\\new.db\n",
		"an app's":     "DATABASE_URL=postgres://production\nPATH=/nowhere\n" + clean,
	} {
		got, err := parse(strings.NewReader(content))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestABadFileIsNamedByItsLineAndNeverQuoted(t *testing.T) {
	for content, want := range map[string]string{
		"A=1\nwhat is this?\nGEMINI_API_KEY=secret\n":    "line 2",
		"A=\"two\nlines\"\nGEMINI_API_KEY=\"secret\nB=1": "line 3",
		"A=1\nGEMINI_API_KEY secret":                     "line 2",
		"GEMINI_API_KEY=secret\ngemini_api_key=other\n":  "set twice",
		strings.Repeat("A=secret\n", 200_000):            "larger than 1 MiB",
	} {
		_, err := parse(strings.NewReader(content))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%.40q: got %v, want %q", content, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("export GEMINI_API_KEY='a' # b\r\nDUPCANON_DB=\"${A}\\n\"\n")
	f.Fuzz(func(t *testing.T, content string) {
		values, _ := parse(strings.NewReader(content))
		if _, ok := values["PATH"]; ok {
			t.Error("a variable that is not dupcanon's got through")
		}
	})
}
