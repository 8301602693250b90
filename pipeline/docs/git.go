package docs

import (
	"bufio"
	"context"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"dupcanon/triage/chunk"
)

// dateByGit gives each committed, unmodified file its last commit's date, since
// a checkout gives them all the same. Without git they keep the file's own.
func dateByGit(ctx context.Context, root string, files []chunk.File) {
	if len(files) == 0 {
		return
	}
	dir, only := root, "."
	if info, err := os.Stat(root); err == nil && !info.IsDir() {
		dir, only = filepath.Split(root)
	}
	undated := make(map[string]*chunk.File, len(files))
	for i := range files {
		undated[files[i].Location] = &files[i]
	}
	tracked := make(map[string]*chunk.File)
	for name := range git(ctx, dir, "ls-files", "-z", "--", only) {
		if f := undated[filepath.Join(dir, name)]; f != nil {
			tracked[name] = f
		}
	}
	if len(tracked) == 0 {
		return
	}
	for name := range git(ctx, dir, "ls-files", "-z", "--modified", "--", only) {
		delete(tracked, name)
	}
	var date time.Time
	// No path begins with a slash, so that marks a commit.
	for field := range git(ctx, dir, "log", "-z", "--format=/%at", "--name-only", "--relative", "--no-renames", "--no-show-signature", "--", only) {
		field = strings.TrimPrefix(field, "\n")
		if seconds, ok := strings.CutPrefix(field, "/"); ok {
			unix, _ := strconv.ParseInt(seconds, 10, 64)
			date = time.Unix(unix, 0)
		} else if f := tracked[field]; f != nil {
			f.Changed = date
			delete(tracked, field)
		}
		if len(tracked) == 0 {
			return // the rest of a long history is not needed
		}
	}
}

// git yields the NUL-ended fields that a command prints, and none if it fails.
func git(ctx context.Context, dir string, args ...string) iter.Seq[string] {
	return func(yield func(string) bool) {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		cmd := exec.CommandContext(ctx, "git", append([]string{"-C", dir, "--literal-pathspecs", "-c", "core.fsmonitor=false"}, args...)...)
		out, err := cmd.StdoutPipe()
		if err != nil || cmd.Start() != nil {
			return
		}
		for fields := bufio.NewReader(out); ; {
			field, err := fields.ReadString(0)
			if err != nil || !yield(strings.TrimSuffix(field, "\x00")) {
				break
			}
		}
		stop()
		_ = cmd.Wait()
	}
}
