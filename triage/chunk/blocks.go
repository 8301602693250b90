package chunk

import (
	"sort"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	source "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

type kind uint8

const (
	prose kind = iota
	list
	table
	verbatim // code or front matter, in which spaces matter
	heading
)

// block is the lines from first to last, counted from 0.
type block struct {
	first, last int
	kind        kind
	level       int    // of a heading
	title       string // of a heading
}

// page is a document's lines, and what the parser made of each. The parser only
// says where a cut is forbidden or forced, so no line can get lost in it.
type page struct {
	lines []string
	kinds []kind
	// held marks the lines that must stay with the one before; cut those that
	// must not.
	held, cut []bool
	headings  map[int]block // by first line

	src    []byte
	starts []int // where each line begins in src
}

func newParser(format Format) parser.Parser {
	blocks := parser.DefaultBlockParsers()
	if format == PlainText {
		// Plain text is indented for looks, which does not make it code.
		blocks = []util.PrioritizedValue{
			util.Prioritized(parser.NewSetextHeadingParser(), 100), util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700), util.Prioritized(indentedParagraphs{parser.NewParagraphParser()}, 1000),
		}
	}
	return parser.NewParser(parser.WithBlockParsers(blocks...),
		parser.WithParagraphTransformers(util.Prioritized(extension.NewTableParagraphTransformer(), 200)))
}

type indentedParagraphs struct{ parser.BlockParser }

func (indentedParagraphs) CanAcceptIndentedLine() bool { return true }

func parse(lines []string, format Format) *page {
	n := len(lines)
	p := &page{lines: lines, kinds: make([]kind, n), held: make([]bool, n), cut: make([]bool, n+1), headings: make(map[int]block)}
	matter := frontMatter(lines)
	for i, line := range lines {
		p.starts = append(p.starts, len(p.src))
		if i >= matter {
			p.src = append(p.src, line...)
		}
		p.src = append(p.src, '\n')
	}
	if matter > 0 {
		p.hold(0, matter-1, verbatim)
		p.cut[matter] = true
	}
	for node := newParser(format).Parse(source.NewReader(p.src)).FirstChild(); node != nil; node = node.NextSibling() {
		p.read(node)
	}
	return p
}

// frontMatter counts the lines of the metadata that a document opens with.
func frontMatter(lines []string) int {
	fence := strings.TrimSpace(lines[0])
	if fence != "---" && fence != "+++" || len(lines) < 2 || !strings.ContainsAny(lines[1], ":=") {
		return 0
	}
	for i, line := range lines[1:] {
		if strings.TrimSpace(line) == fence {
			return i + 2
		}
	}
	return 0
}

func (p *page) read(node ast.Node) {
	first, last, ok := p.span(node)
	if !ok {
		return
	}
	switch node := node.(type) {
	case *ast.Heading:
		if !strings.HasPrefix(strings.TrimSpace(p.lines[first]), "#") {
			last = min(last+1, len(p.lines)-1) // the underline
		}
		title := strings.Join(strings.Fields(string(node.Lines().Value(p.src))), " ")
		p.headings[first] = block{first, last, heading, node.Level, title}
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		p.hold(first, last, verbatim)
	case *extast.Table:
		p.hold(first, last, table)
	case *ast.List:
		p.hold(first, last, list)
		p.cutLongList(node, first)
	case *ast.Paragraph:
		p.cutLongParagraph(first, last)
	default:
		p.hold(first, last, prose)
	}
}

// span returns the first and the last line of a node, if it has any text.
func (p *page) span(node ast.Node) (first, last int, ok bool) {
	first, last = len(p.lines), -1
	_ = ast.Walk(node, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering || n.Type() != ast.TypeBlock || n.Lines().Len() == 0 {
			return ast.WalkContinue, nil
		}
		from, to := p.lineAt(n.Lines().At(0).Start), p.lineAt(n.Lines().At(n.Lines().Len()-1).Start)
		switch n := n.(type) {
		case *ast.FencedCodeBlock:
			from, to = max(from-1, 0), min(to+1, len(p.lines)-1)
		case *ast.HTMLBlock:
			if n.HasClosure() {
				to = p.lineAt(n.ClosureLine.Start)
			}
		}
		first, last = min(first, from), max(last, to)
		return ast.WalkContinue, nil
	})
	return first, last, last >= 0
}

func (p *page) lineAt(offset int) int { return sort.SearchInts(p.starts, offset+1) - 1 }

func (p *page) hold(first, last int, k kind) {
	for i := first; i <= last; i++ {
		p.kinds[i], p.held[i] = k, i > first
	}
}

func (p *page) cutLongList(node *ast.List, from int) {
	for item := node.FirstChild(); item != nil; item = item.NextSibling() {
		if first, _, ok := p.span(item); ok && p.starts[first]-p.starts[from] > longBlock {
			p.cut[first], from = true, first
		}
	}
}

func (p *page) cutLongParagraph(from, last int) {
	for i := from + 1; i <= last; i++ {
		if size := p.starts[i] - p.starts[from]; size > 2*longBlock || size > longBlock && endsSentence(p.lines[i-1]) {
			p.cut[i], from = true, i
		}
	}
}

// blocks covers every line that is not blank.
func (p *page) blocks() []block {
	var blocks []block
	open := false
	for i := 0; i < len(p.lines); i++ {
		switch h, isHeading := p.headings[i]; {
		case isHeading:
			blocks, open, i = append(blocks, h), false, h.last
		case strings.TrimSpace(p.lines[i]) == "":
			open = open && p.held[i]
		case open && !p.cut[i]:
			b := &blocks[len(blocks)-1]
			b.last, b.kind = i, max(b.kind, p.kinds[i])
		default:
			blocks, open = append(blocks, block{first: i, last: i, kind: p.kinds[i]}), true
		}
	}
	return blocks
}

func (p *page) text(b block) string { return strings.Join(p.lines[b.first:b.last+1], "\n") }
