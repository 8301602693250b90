// Package settings names dupcanon's environment variables, and fills in those
// that are unset from ./.env and then from the configuration directory.
package settings

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"dupcanon/triage"
	"dupcanon/triage/text"

	"github.com/adrg/xdg"
	"github.com/joho/godotenv"
)

// Name is an environment variable.
type Name string

// The settings.
const (
	Home           Name = "DUPCANON_HOME"
	DB             Name = "DUPCANON_DB"
	User           Name = "DUPCANON_USER"
	Theme          Name = "DUPCANON_THEME"
	Key            Name = "DUPCANON_KEY"
	AllowedSigners Name = "DUPCANON_ALLOWED_SIGNERS"

	JudgeProvider   Name = "DUPCANON_JUDGE_PROVIDER"
	JudgeModel      Name = "DUPCANON_JUDGE_MODEL"
	JudgeBaseURL    Name = "DUPCANON_JUDGE_BASE_URL"
	EmbedProvider   Name = "DUPCANON_EMBED_PROVIDER"
	EmbedModel      Name = "DUPCANON_EMBED_MODEL"
	EmbedBaseURL    Name = "DUPCANON_EMBED_BASE_URL"
	EmbedDimensions Name = "DUPCANON_EMBED_DIMENSIONS"

	GeminiKey     Name = "GEMINI_API_KEY"
	OpenAIKey     Name = "OPENAI_API_KEY"
	OpenAIBaseURL Name = "OPENAI_BASE_URL"
)

// borrowed are the other programs' variables that a file may set. A ./.env is
// often some application's, and the rest of it is none of dupcanon's business.
var borrowed = []Name{
	GeminiKey, OpenAIKey, OpenAIBaseURL, "GOOGLE_GEMINI_BASE_URL",
	"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GH_HOST", "GH_REPO",
}

const (
	localFile   = ".env"
	maxFileSize = 1 << 20
)

// Get returns the setting, or "".
func (n Name) Get() string { return strings.TrimSpace(os.Getenv(string(n))) }

// DataDir holds the default database, the log, artifacts and approval files.
func DataDir() string { return dir(xdg.DataHome) }

// ConfigDir holds the settings file, the signing key and the allowed signers.
func ConfigDir() string { return dir(xdg.ConfigHome) }

func dir(base string) string {
	if home := Home.Get(); home != "" {
		return home
	}
	return filepath.Join(base, "dupcanon")
}

// configFile is the settings file in the configuration directory.
func configFile() string { return filepath.Join(ConfigDir(), "config.env") }

// Load reads the settings files into the environment, where the GitHub and
// Gemini libraries look too. It tells notices of a file that it ignores.
func Load(ctx context.Context, notices io.Writer) error {
	if info, err := os.Stat(localFile); err == nil && !info.IsDir() {
		// A stranger's file could send the user's keys to a stranger's server.
		if tracked(ctx, localFile) {
			fmt.Fprintf(notices, "Ignoring ./%s: git tracks it, so it came with this repository. Keep your own settings in %s.\n", localFile, configFile())
		} else if err := apply(localFile); err != nil {
			return err
		}
	}
	return apply(configFile())
}

func tracked(ctx context.Context, name string) bool {
	return exec.CommandContext(ctx, "git", "-c", "core.fsmonitor=false", "-c", "safe.directory=*",
		"ls-files", "--error-unmatch", "--", ":(icase)"+name).Run() == nil
}

func apply(path string) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("read settings: %w", err)
	}
	defer func() { _ = file.Close() }()
	values, err := parse(file)
	if err != nil {
		return fmt.Errorf("read settings from %s: %w", path, err)
	}
	for name, value := range values {
		if name.Get() == "" {
			if err := os.Setenv(string(name), value); err != nil {
				return fmt.Errorf("read settings from %s: the value of %s: %w", path, name, err)
			}
		}
	}
	return nil
}

// parse returns the settings in a file that are dupcanon's.
func parse(r io.Reader) (map[Name]string, error) {
	saved, err := text.Read(r, maxFileSize)
	if errors.Is(err, text.ErrTooLarge) {
		return nil, fmt.Errorf("it is larger than %d MiB, so it is hardly a settings file", maxFileSize>>20)
	}
	if err != nil {
		return nil, err
	}
	// Without a line end, the library passes over a broken last line.
	content := []byte(triage.UnixLines(saved) + "\n")
	all, err := godotenv.UnmarshalBytes(content)
	if err != nil {
		// The library's own message quotes the rest of the file, keys and all.
		return nil, fmt.Errorf("line %d is not NAME=value; correct it, or start it with #", firstBadLine(content))
	}
	values := make(map[Name]string)
	for key, value := range all {
		// Windows and PowerShell users are used to `set NAME=value`, and to any case.
		name := Name(strings.TrimPrefix(strings.ToUpper(key), "SET "))
		if !strings.HasPrefix(string(name), "DUPCANON_") && !slices.Contains(borrowed, name) {
			continue
		}
		if other, ok := values[name]; ok && other != value {
			return nil, fmt.Errorf("%s is set twice, in different letter case; remove one", name)
		}
		values[name] = value
	}
	return values, nil
}

// firstBadLine finds the line from which on the content no longer parses.
func firstBadLine(content []byte) int {
	const longestValue = 200 // lines that a quoted value may span
	var pending []byte
	first, number := 1, 0
	for line := range bytes.Lines(content) {
		number++
		pending = append(pending, line...)
		if _, err := godotenv.UnmarshalBytes(pending); err == nil {
			pending, first = nil, number+1
		} else if number-first > longestValue {
			break
		}
	}
	return min(first, number)
}
