package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func readManual(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEveryCommandHasAnExampleAndAPlaceInTheManual(t *testing.T) {
	page := readManual(t, "../docs/commands.md")
	var check func(*cobra.Command)
	check = func(cmd *cobra.Command) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for _, sub := range cmd.Commands() {
			check(sub)
		}
	}
	root := newApp().rootCommand()
	check(root)
	for _, cmd := range root.Commands() {
		if !strings.Contains(page, "`"+cmd.Name()+"`") {
			t.Errorf("docs/commands.md leaves out %s", cmd.Name())
		}
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages, err := filepath.Glob("../docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("found no pages: %v", err)
	}
	link, heading := regexp.MustCompile(`\]\(([\w/.]*)(#[\w-]+)?\)`), regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, page := range append(pages, "../README.md") {
		for _, m := range link.FindAllStringSubmatch(readManual(t, page), -1) {
			target, found := page, m[2] == ""
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(page), m[1])
			}
			for _, h := range heading.FindAllStringSubmatch(readManual(t, target), -1) {
				found = found || m[2] == "#"+strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-")
			}
			if !found {
				t.Errorf("%s links to %s%s, which has no such heading", page, m[1], m[2])
			}
		}
	}
}
