//go:build linux

package cli_test

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"dupcanon/pipeline/ingest"
	"dupcanon/triage"
)

const goCorpus = "../../shared/corpora/golang"

// BenchmarkWholeRun times the binary, with the local provider, on Go's tracker
// with every item open. It reports the peak memory of the largest process.
func BenchmarkWholeRun(b *testing.B) {
	items := readCorpus(b)
	old, latest := items[:len(items)-10], items[len(items)-10:]
	for name, copies := range map[string]int{"corpus": 1, "tenfold": 10} {
		b.Run(name, func(b *testing.B) {
			oldFile, newFile := writeOpen(b, old, copies), writeOpen(b, latest, 1)
			for b.Loop() {
				home := b.TempDir()
				measure(b, "first", home, importing(oldFile), running())
				measure(b, "rerun", home, running())
				measure(b, "ten-new", home, importing(newFile), running())
			}
		})
	}
}

func importing(file string) []string { return []string{"import", file} }

func running() []string {
	return []string{"run", "--no-sync", "--provider", "local", "--maintainers", filepath.Join(goCorpus, "maintainers.txt")}
}

func measure(b *testing.B, name, home string, commands ...[]string) {
	start, peakKB := time.Now(), int64(0)
	for _, args := range commands {
		cmd := exec.CommandContext(b.Context(), "dupcanon", append(args, "-R", "golang/go")...)
		cmd.Env = []string{"DUPCANON_HOME=" + home}
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%s: %v\n%s", args[0], err, out)
		}
		peakKB = max(peakKB, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	}
	b.ReportMetric(time.Since(start).Seconds(), name+"-s")
	b.ReportMetric(float64(peakKB)/1000, name+"-MB")
}

func readCorpus(b *testing.B) []triage.Item {
	file, err := os.Open(filepath.Join(goCorpus, "items.jsonl.gz"))
	if err != nil {
		b.Skipf("the corpus is not here: %v", err)
	}
	defer func() { _ = file.Close() }()
	items, err := ingest.ReadItems(file.Name(), file)
	if err != nil {
		b.Fatal(err)
	}
	return items
}

// writeOpen writes the items, all open, that many times over.
func writeOpen(b *testing.B, items []triage.Item, copies int) string {
	type user struct {
		Login string `json:"login"`
	}
	type record struct {
		Number    int          `json:"number"`
		Title     string       `json:"title"`
		Body      string       `json:"body"`
		State     triage.State `json:"state"`
		User      user         `json:"user"`
		Assignees []user       `json:"assignees"`
		CreatedAt time.Time    `json:"created_at"`
	}
	file, err := os.Create(filepath.Join(b.TempDir(), "items.jsonl"))
	if err != nil {
		b.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	out, common := bufio.NewWriter(file), commonWords(items)
	for c := range copies {
		for _, it := range items {
			r := record{it.Number + c*100_000, reword(it.Title, c, common), reword(it.Body, c, common), triage.StateOpen, user{it.Author}, []user{}, it.CreatedAt}
			if err := json.NewEncoder(out).Encode(r); err != nil {
				b.Fatal(err)
			}
		}
	}
	if err := out.Flush(); err != nil {
		b.Fatal(err)
	}
	return file.Name()
}

// commonWords are those that one item in fifty has: the tracker's language, as
// against what an item is about.
func commonWords(items []triage.Item) map[string]bool {
	itemsWith := make(map[string]int)
	for _, it := range items {
		for _, w := range slices.Compact(slices.Sorted(slices.Values(word.FindAllString(it.Title+"\n"+it.Body, -1)))) {
			itemsWith[w]++
		}
	}
	common := make(map[string]bool)
	for w, n := range itemsWith {
		common[w] = 50*n > len(items)
	}
	return common
}

var word = regexp.MustCompile(`\pL+`)

// reword gives each copy but the first its own spelling of the other words. The
// copies then compete in every search, but are no duplicates of each other.
func reword(text string, copyNumber int, common map[string]bool) string {
	return word.ReplaceAllStringFunc(text, func(w string) string {
		if copyNumber == 0 || common[w] {
			return w
		}
		return strings.Map(func(r rune) rune {
			if 'a' <= r && r <= 'z' {
				return 'a' + (r-'a'+rune(copyNumber))%26
			}
			return r
		}, w)
	})
}
