package text

import (
	"cmp"
	"slices"
	"strings"

	"dupcanon/triage"
	"dupcanon/triage/parallel"
)

const (
	// maxLearned is how much of a body is read for template lines, in bytes.
	maxLearned = 12 << 10
	// maxSharers is how many of the items that share a line are compared.
	maxSharers = 24
)

// LearnBoilerplate finds the template text of a repository. That many items
// share a line is not enough, since duplicates do too: the items must otherwise
// be unlike, and the line must not look like code or an error message.
func LearnBoilerplate(items []triage.Item) *Boilerplate {
	reports := make([]report, len(items))
	parallel.Each(len(items), func(i int) { reports[i] = readReport(&items[i]) })
	reports = withoutCopies(reports)

	counts := make(map[lineKey]int32, len(reports))
	for _, r := range reports {
		for _, l := range r.lines {
			counts[l.key]++
		}
	}
	// In a large repository a few items share a line by chance.
	minPrompt := int32(min(max(3, len(items)/2000), 20))
	minProse := int32(min(max(4, len(items)/1000), 40))

	shared := make(map[lineKey]*sharedLine)
	for i := range reports {
		r := &reports[i]
		for _, l := range r.lines {
			count := counts[l.key]
			if count < minPrompt || !l.prompt && count < minProse {
				continue
			}
			if !l.prompt {
				r.ownBytes -= len(l.text)
				r.sharedBytes += len(l.text)
			}
			if shared[l.key] == nil {
				shared[l.key] = &sharedLine{formLine: l}
			}
			shared[l.key].sharers = append(shared[l.key].sharers, r)
		}
	}

	b := &Boilerplate{learned: make(map[lineKey]bool)}
	for key, l := range shared {
		if l.isTemplate() {
			b.learned[key] = true
		}
	}
	return b
}

// formLine is a line that could be a template's.
type formLine struct {
	key    lineKey
	text   string
	prompt bool // a heading, label, question or setting, rather than prose
}

type report struct {
	title    string
	untitled bool // the title still has its placeholder
	body     string
	lines    []formLine
	// ownBytes and sharedBytes divide the body's text, prompts aside.
	ownBytes, sharedBytes int
	topic                 []string // filled when first needed
}

func readReport(it *triage.Item) report {
	body := it.Body[:min(len(it.Body), maxLearned)]
	title := withoutPlaceholder(it.Title)
	r := report{title: title, untitled: title != it.Title, body: body}
	for l := range scan(body) {
		if l.fence || l.trimmed == "" {
			continue
		}
		if name, ok := setting(l.trimmed); ok {
			r.lines = append(r.lines, formLine{key: settingKey(name), prompt: true})
			continue
		}
		line := formLine{text: l.trimmed}
		if l.mayBeForm() {
			line.key, line.prompt = keyOf(l.trimmed), isPrompt(l.trimmed)
		}
		if line.key != 0 {
			r.lines = append(r.lines, line)
		}
		if !line.prompt {
			r.ownBytes += len(l.trimmed)
		}
	}
	slices.SortStableFunc(r.lines, func(a, b formLine) int { return cmp.Compare(a.key, b.key) })
	r.lines = slices.CompactFunc(r.lines, func(a, b formLine) bool { return a.key == b.key })
	return r
}

// withoutCopies keeps one report of those with the same body, so that filing
// something many times never makes it a template. A form that holds nothing but
// its prompts is no report, and stays.
func withoutCopies(reports []report) []report {
	seen := make(map[string]bool, len(reports))
	return slices.DeleteFunc(reports, func(r report) bool {
		isCopy := seen[r.body]
		seen[r.body] = true
		return isCopy && (r.ownBytes > 0 || len(r.lines) < 2)
	})
}

type sharedLine struct {
	formLine
	sharers []*report
}

func (l *sharedLine) isTemplate() bool {
	if IsFailure(l.text) {
		return false
	}
	sample := make([]*report, min(len(l.sharers), maxSharers))
	for i := range sample {
		sample[i] = l.sharers[i*len(l.sharers)/len(sample)]
	}
	pairs, alike := 0, 0
	for i, a := range sample {
		for _, b := range sample[:i] {
			pairs++
			if overlap(a.about(), b.about()) || !l.prompt && a.addsLittle() && b.addsLittle() {
				alike++
			}
		}
	}
	if l.prompt {
		return 3*alike <= 2*pairs
	}
	// Titles that repeat a line's words are about what it says.
	said, echoes := topicOf(l.text), 0
	for _, r := range sample {
		if overlap(said, r.about()) {
			echoes++
		}
	}
	return 3*alike <= pairs && 2*echoes < len(sample)
}

// addsLittle reports whether the body is a shared report with a remark added.
// Under a title that was left as the form gave it, it is a blank form instead.
func (r *report) addsLittle() bool { return 4*r.ownBytes < r.sharedBytes && !r.untitled }

func (r *report) about() []string {
	if r.topic == nil {
		r.topic = topicOf(withoutTag(r.title))
	}
	return r.topic
}

func topicOf(s string) []string {
	topic := []string{}
	for word := range Words(s) {
		if word = strings.ToLower(word); IsSpecific(word) {
			topic = append(topic, stem(word))
		}
	}
	return topic
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(term string) bool { return slices.Contains(b, term) })
}

// withoutTag drops a leading "[Bug]" or "feat:", which a template may have set.
func withoutTag(title string) string {
	const maxTag = 24
	if i := strings.IndexAny(title, "]:】："); i >= 0 && i <= maxTag {
		return title[i:]
	}
	return title
}
