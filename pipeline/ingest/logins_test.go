package ingest_test

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"dupcanon/pipeline/ingest"
)

func loginListForms(t testing.TB) []string {
	const clean = "ann\nbo_acme\ndep[bot]\n"
	return []string{
		clean,
		"\uFEFF" + clean,
		utf16Text(t, unicode.LittleEndian, clean),
		"dep[bot]\r\n\r\n  Bo_Acme \r\nANN\r\nann",
		"ann\rbo_acme\rdep[bot]",
		"# caf\xe9 team\n@ann # lead\n@bo_acme @dep[bot]\n",
		"ann, bo_acme; app/dep,\n",
		"Login;;\n\"ann\";;\n;;\nbo_acme\t\ndep[bot]\n",
		"Maintainers:\n- @ann\n- bo_acme\n* dep[bot]\n",
	}
}

func TestReadLoginsGivesOneResultForEveryForm(t *testing.T) {
	want := []string{"ann", "bo_acme", "dep[bot]"}
	for _, text := range loginListForms(t) {
		if got, err := ingest.ReadLogins("team.txt", strings.NewReader(text)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func TestReadLoginsNamesTheLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                             "team.txt, line 1: the list names nobody",
		"login\n# none yet\n":          "names nobody",
		"ann\r\n\r\nBo Smith\r\n":      `team.txt, line 3: "Bo Smith" is not a GitHub login`,
		"ann@example.com":              "line 1",
		"ann\n@acme/core":              `line 2: "@acme/core"`,
		"login,role\nann,admin":        "line 1: this is a table",
		strings.Repeat("ann\n", 1<<19): "limit of 1 MiB",
	} {
		if got, err := ingest.ReadLogins("team.txt", strings.NewReader(text)); got != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %q, %v; want an error with %q", text, got, err, want)
		}
	}
}

func FuzzReadLogins(f *testing.F) {
	for _, text := range loginListForms(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		logins, err := ingest.ReadLogins("f", strings.NewReader(text))
		if err != nil {
			return
		}
		// The @ keeps a login such as "maintainer" from being read as a header.
		again, err := ingest.ReadLogins("f", strings.NewReader("@"+strings.Join(logins, "\n@")))
		if err != nil || !slices.Equal(logins, again) || !slices.IsSorted(logins) {
			t.Fatalf("read %q, and from that %q, %v", logins, again, err)
		}
	})
}
