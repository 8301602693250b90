package ingest

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"dupcanon/triage"
	"dupcanon/triage/text"
)

const maxLoginsSize = 1 << 20

var (
	// Managed users have an underscore, and old logins may end in a hyphen.
	loginPattern = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9_-]{0,99}(\[bot\])?$`)
	listBullet   = regexp.MustCompile(`^\s*[-*]\s+`)
	loginHeaders = []string{"login", "logins", "username", "usernames", "maintainer", "maintainers"}
)

// ReadLogins reads a list of GitHub logins of up to 1 MiB: one a line, or with
// commas, semicolons or tabs between them. It ignores a header, # comments and
// a leading @. The result is sorted and in lower case, without repeats, and a
// bot is name[bot], as it is in items.
func ReadLogins(name string, r io.Reader) ([]string, error) {
	list, err := text.Read(r, maxLoginsSize)
	if errors.Is(err, text.ErrTooLarge) {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB for a list of logins; check that it is the right file", name, maxLoginsSize>>20)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
	}
	var logins []string
	for i, line := range strings.Split(triage.UnixLines(list), "\n") {
		cells := loginCells(line)
		if len(logins) == 0 && slices.ContainsFunc(cells, isLoginHeader) {
			if len(cells) == 1 {
				continue
			}
			// The other columns would be taken for logins.
			return nil, fmt.Errorf("%s, line %d: this is a table of %d columns; keep only the logins, one a line", name, i+1, len(cells))
		}
		for _, cell := range cells {
			login := strings.ToLower(strings.TrimPrefix(cell, "@"))
			if app, ok := strings.CutPrefix(login, "app/"); ok {
				login = app + "[bot]"
			}
			if !loginPattern.MatchString(login) {
				return nil, fmt.Errorf("%s, line %d: %.60q is not a GitHub login; give one login a line, and start a comment with #", name, i+1, cell)
			}
			logins = append(logins, login)
		}
	}
	if len(logins) == 0 {
		return nil, fmt.Errorf("%s, line 1: the list names nobody, so it would protect nobody; give one maintainer's login a line", name)
	}
	slices.Sort(logins)
	return slices.Compact(logins), nil
}

// loginCells does not split at spaces: "Ada Lovelace" is a mistake that would
// leave its owner unprotected, not two logins.
func loginCells(line string) []string {
	line, _, _ = strings.Cut(line, "#")
	var cells []string
	for cell := range strings.FieldsFuncSeq(listBullet.ReplaceAllString(line, ""), func(r rune) bool { return strings.ContainsRune(",;\t", r) }) {
		cell = strings.Trim(cell, "\"' \u00A0\uFEFF")
		if mentions := strings.Fields(cell); !slices.ContainsFunc(mentions, func(s string) bool { return s[0] != '@' }) {
			cells = append(cells, mentions...)
		} else {
			cells = append(cells, cell)
		}
	}
	return cells
}

func isLoginHeader(cell string) bool {
	return slices.Contains(loginHeaders, strings.ToLower(strings.TrimSuffix(cell, ":")))
}
