package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// mayImport lists, for each top-level folder, the others that it may import.
var mayImport = map[string][]string{
	".":          {"cli"},
	"cli":        {"tui", "pipeline", "db", "ghclient", "llm", "triage"},
	"tui":        {"pipeline", "db", "ghclient", "llm", "triage"},
	"pipeline":   {"db", "ghclient", "llm", "triage"},
	"db":         {"migrations", "triage"},
	"ghclient":   {"triage"},
	"llm":        {},
	"migrations": {},
	"triage":     {},
}

// doesIO are the standard packages that the rules must do without.
var doesIO = []string{"os", "os/exec", "net", "net/http", "database/sql", "log", "log/slog", "syscall"}

func TestImportsPointOneWay(t *testing.T) {
	files := 0
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		files++
		folder, _, _ := strings.Cut(filepath.ToSlash(filepath.Dir(path)), "/")
		allowed, known := mayImport[folder]
		if !known {
			t.Errorf("%s: the layout has no folder %s", path, folder)
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			inside, own := strings.CutPrefix(imported, "dupcanon/")
			target, _, _ := strings.Cut(inside, "/")
			switch {
			case own && target != folder && !slices.Contains(allowed, target):
				t.Errorf("%s: %s may not import %s", path, folder, imported)
			case folder == "triage" && slices.Contains(doesIO, imported):
				t.Errorf("%s: the rules do no I/O, so they may not import %s", path, imported)
			case folder != "db" && imported == "database/sql":
				t.Errorf("%s: all SQL belongs in db", path)
			}
		}
		return nil
	})
	if err != nil || files == 0 {
		t.Fatalf("read %d files: %v", files, err)
	}
}
