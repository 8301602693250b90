package demo

import (
	"fmt"
	"slices"
	"strings"

	"dupcanon/ghclient/sandbox"
	"dupcanon/triage/intent"
)

// AddPatches gives some of the pull requests in a sandbox their diffs.
func AddPatches(github *sandbox.Server) error {
	t, err := load(content)
	if err != nil {
		return fmt.Errorf("load the demo: %w", err)
	}
	text, err := readText(content, "content/patches.diff")
	if err != nil {
		return fmt.Errorf("load the demo: %w", err)
	}
	for _, block := range strings.Split(text, "\n=== ")[1:] {
		parts := strings.Split(strings.TrimSpace(block), "\n+++ ")
		var files []sandbox.File
		for _, part := range parts[1:] {
			path, patch, _ := strings.Cut(part, "\n")
			files = append(files, sandbox.File{FileChange: intent.FileChange{Path: path, Status: "modified", Patch: patch}})
		}
		for key := range strings.FieldsSeq(parts[0]) {
			at := slices.IndexFunc(t.entries, func(e entry) bool { return e.key == key })
			if at < 0 {
				return fmt.Errorf("load the demo: there is a patch for %s, but no such item", key)
			}
			github.SetDiff(at+1, files...)
		}
	}
	return nil
}
