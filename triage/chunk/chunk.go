// Package chunk splits documents into the chunks that are compared: at headings
// and paragraphs, with code blocks, tables and front matter whole.
package chunk

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"dupcanon/triage"
	"dupcanon/triage/text"
)

const (
	// maxNesting is how many quotes and lists may open on one line.
	maxNesting = 100
	// longBlock is the size, in bytes, from which a list or a paragraph is cut.
	longBlock = 2000
	// Text with fewer words than these means nothing without its heading.
	leastSentence, leastFragment = 5, 12
)

// Format is how a document is written.
type Format string

// The formats.
const (
	Markdown  Format = "markdown"
	PlainText Format = "text"
)

// FormatOf tells a file's format by its name. It is empty for any other file.
func FormatOf(name string) Format {
	switch name = strings.ToLower(name); path.Ext(name) {
	case ".md", ".markdown", ".mdown", ".mkd", ".mdx":
		return Markdown
	case ".txt", ".text":
		return PlainText
	}
	if name == "readme" {
		return PlainText
	}
	return ""
}

// Chunk is one passage of a document.
type Chunk struct {
	// Key is equal for identical text, however its lines are wrapped.
	Key  string
	Text string
	// These are as in triage.Origin.
	Heading, Lead      string
	StartLine, EndLine int
}

// Split returns a document's chunks, in order. Every line that is not blank is in
// the Text or the Lead of one.
func Split(document string, format Format) ([]Chunk, error) {
	lines := strings.Split(triage.UnixLines(document), "\n")
	for i, line := range lines {
		if format == Markdown && nesting(line) > maxNesting {
			return nil, fmt.Errorf("line %d nests quotes or lists more than %d deep", i+1, maxNesting)
		}
		lines[i] = strings.TrimRightFunc(line, unicode.IsSpace)
	}
	p := parse(lines, format)

	var (
		chunks  []Chunk
		section block   // the heading in force
		above   []block // the headings that no chunk stands under yet
	)
	emit := func(b block) {
		c := Chunk{Text: p.text(b), Heading: section.title, StartLine: b.first + 1, EndLine: b.last + 1}
		if len(above) > 0 {
			c.StartLine = above[0].first + 1
		} else if section.kind == heading && b.kind != heading {
			above = append(above, section)
		}
		var lead []string
		for _, h := range above {
			lead = append(lead, p.text(h))
		}
		c.Lead, c.Key = strings.Join(lead, "\n"), key(c, b.kind)
		chunks, above = append(chunks, c), nil
	}
	for blocks := p.blocks(); len(blocks) > 0; {
		b := blocks[0]
		blocks = blocks[1:]
		if b.kind == heading {
			if section = b; len(blocks) == 0 || blocks[0].kind == heading && blocks[0].level <= b.level {
				emit(b) // an empty section
			} else {
				above = append(above, b)
			}
			continue
		}
		for last, opens := b, len(above) > 0; len(blocks) > 0 && p.joins(last, blocks[0], opens); opens = false {
			last, blocks = blocks[0], blocks[1:]
			if b.last, b.kind = last.last, max(b.kind, last.kind); p.starts[b.last]-p.starts[b.first] > 2*longBlock {
				break
			}
		}
		emit(b)
	}
	return chunks, nil
}

// joins reports whether a block and the next make no sense apart.
func (p *page) joins(b, next block, opensSection bool) bool {
	const label = 3 // words, as in "For example"
	own := p.text(b)
	switch {
	case next.kind == heading || p.cut[next.first] || p.cut[b.last+1]:
		return false
	case b.kind == list:
		// Directly under a heading, a list gives the particulars of what follows.
		return opensSection && next.kind == prose
	case b.kind == prose:
		words := text.Length(own)
		return strings.HasSuffix(own, ":") || strings.HasSuffix(own, "：") || words > 0 && words <= label && !endsSentence(own)
	default:
		return false
	}
}

func endsSentence(s string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(s, `)"'*_”`))
	return unicode.Is(unicode.Sentence_Terminal, last)
}

func key(c Chunk, k kind) string {
	same := c.Text
	if k != verbatim && !strings.Contains(same, "```") {
		same = strings.Join(strings.Fields(same), " ")
	}
	if words := text.Length(same); words < leastSentence || words < leastFragment && !endsSentence(same) {
		same = c.Heading + "\x00" + same
	}
	sum := sha256.Sum256(norm.NFC.Bytes([]byte(same)))
	return hex.EncodeToString(sum[:8])
}

// nesting counts the marks of quotes and lists that a line opens with. Parsing
// takes time by the square of it.
func nesting(line string) (depth int) {
	opening := line[:len(line)-len(strings.TrimLeft(line, ">-*+.)0123456789 \t"))]
	if opening == line && !strings.Contains(line, ">") && len(line) < 10*maxNesting {
		return 0 // a rule, or a row of figures
	}
	for _, mark := range []string{">", "- ", "* ", "+ ", ". ", ") "} {
		depth += strings.Count(opening, mark)
	}
	return depth
}

// IsFrontMatter reports whether a chunk is a document's metadata.
func IsFrontMatter(s string) bool {
	return (strings.HasPrefix(s, "---") || strings.HasPrefix(s, "+++")) && frontMatter(strings.Split(s, "\n")) > 0
}

// HasSentence reports whether any of a text ends as a sentence does.
func HasSentence(s string) bool { return slices.ContainsFunc(strings.Fields(s), endsSentence) }

// sentences counts the sentences of a text, or 1 if it has none.
func sentences(s string) (n int) {
	for word := range strings.FieldsSeq(s) {
		if endsSentence(word) {
			n++
		}
	}
	return max(n, 1)
}
