package demo

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"text/template"
	"time"

	"dupcanon/triage"
)

const day = 24 * time.Hour

// tracker turns entries into items: it numbers them, dates them and fills in
// their forms.
type tracker struct {
	entries   []entry // oldest first
	numbers   map[string]int
	templates *template.Template
}

func newTracker(entries []entry, templates string) (t *tracker, err error) {
	t = &tracker{entries: entries, numbers: make(map[string]int, len(entries))}
	for i, e := range entries {
		if t.numbers[e.key] != 0 {
			return nil, fmt.Errorf("two items have the key %q", e.key)
		}
		t.numbers[e.key] = i + 1
	}
	t.templates, err = template.New("").Funcs(template.FuncMap{"ref": func(key string) (string, error) {
		n, err := t.number(key)
		return fmt.Sprintf("#%d", n), err
	}}).Parse(templates)
	return t, err
}

func (t *tracker) number(key string) (int, error) {
	if n, ok := t.numbers[key]; ok {
		return n, nil
	}
	return 0, fmt.Errorf("no item has the key %q", key)
}

func (t *tracker) item(e entry, now time.Time) (it triage.Item, err error) {
	it = e.item
	it.Number = t.numbers[e.key]
	if it.Body, err = t.body(e); err != nil {
		return it, err
	}
	if e.into != "" {
		if it.DuplicateOf, err = t.number(e.into); err != nil {
			return it, err
		}
	}

	it.Association = "NONE"
	if slices.Contains(Maintainers(), it.Author) {
		it.Association = "MEMBER"
	}

	// The minutes vary the time of day, and keep one day's items in order.
	minutes := time.Duration(len(t.entries)-it.Number) * 7 * time.Minute
	daysAgo := func(days int) time.Time { return now.Add(-time.Duration(days)*day - minutes) }
	it.CreatedAt = daysAgo(e.age)
	it.UpdatedAt = daysAgo(e.age / (1 + it.Comments))
	if !it.IsOpen() {
		it.ClosedAt = daysAgo(e.closed).Add(time.Hour)
		it.UpdatedAt = it.ClosedAt
	}

	if it.Type == triage.PullRequest {
		it.BaseBranch = cmp.Or(it.BaseBranch, "main")
		it.HeadCommit = fmt.Sprintf("%.20x", sha256.Sum256([]byte(e.key)))
	}
	it.URL = Repo().ItemURL(it.Type, it.Number)
	return it, nil
}

func (t *tracker) body(e entry) (string, error) {
	var body strings.Builder
	if strings.Contains(e.answers.Text, "{{") {
		text, err := t.templates.New("text of " + e.key).Parse(e.answers.Text)
		if err != nil {
			return "", err
		}
		if err := text.Execute(&body, nil); err != nil {
			return "", err
		}
		e.answers.Text = body.String()
		body.Reset()
	}
	if e.form == "" {
		return e.answers.Text, nil
	}
	err := t.templates.ExecuteTemplate(&body, e.form, e.answers)
	return strings.TrimSpace(body.String()), err
}
