package judge

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"dupcanon/triage"
	"dupcanon/triage/chunk"
	"dupcanon/triage/contrast"
	"dupcanon/triage/text"
)

const (
	// flagConfidence is the local judge's in a contradiction or a link. It keeps
	// the pair out of the review queue.
	flagConfidence = 0.9
	// nearIdentical is how much of their wording two texts must share to be taken
	// for versions of one.
	nearIdentical = 0.8
	// standsAlone is how many words of meaning tell what a statement is about,
	// without the text around it.
	standsAlone = 3
)

// judgeStatements judges two chunks. Unlike reports, they are no duplicates for
// being about one thing: they must say the same.
func (p localPair) judgeStatements(v *triage.Verdict) {
	const comparable, reworded, related = 0.15, 0.6, 0.4
	v.Confidence = 1
	if p.Text < comparable || p.Text < related && p.Phrases < comparable/2 || chunk.IsFrontMatter(p.a.Body) || chunk.IsFrontMatter(p.b.Body) {
		return
	}
	_, bodyA := p.ix.Clean(p.a.Number)
	_, bodyB := p.ix.Clean(p.b.Number)
	if len(p.a.Body) > len(bodyA) && len(p.b.Body) > len(bodyB) && p.Text > nearIdentical {
		bodyA, bodyB = p.a.Body, p.b.Body // two long tables may part only after the excerpt
	}
	c := contrast.Compare(bodyA, bodyB)
	shared, onlyA, onlyB := c.Counts()
	oneHeading := strings.EqualFold(p.a.Title, p.b.Title)
	find := func(relation triage.Relation, confidence float64, reason string) {
		v.Relation, v.Confidence, v.Reason = relation, math.Round(confidence*1e4)/1e4, reason
	}
	for _, d := range c.Disagreements() {
		if statesOneFact(c, d, oneHeading) && (oneHeading || !ownSubjects(p.a, p.b)) {
			find(triage.Contradictory, flagConfidence, d.String())
			return
		}
	}
	const contained = "The longer has all the words of the shorter, in the same order."
	swapA, swapB, swapped := c.Swap()
	// Code or a list of names says something else with every word that changes.
	sentences := chunk.HasSentence(prose(bodyA)) || chunk.HasSentence(prose(bodyB))
	switch {
	case shared < standsAlone && !oneHeading || shared == 0:
	case c.Shared() >= reworded && (c.ValuesDiffer() || onlyA+onlyB > 0 && !sentences):
		find(triage.Complementary, flagConfidence, "They are written on one pattern, with other particulars.")
	case onlyA+onlyB == 0:
		find(triage.Equivalent, 0.97, "The words are the same, but for punctuation, markup or small words.")
	case onlyA == 0 && shared > standsAlone:
		find(triage.Subset, 0.5+0.4*c.Shared(), contained)
	case onlyB == 0 && shared > standsAlone:
		find(triage.Superset, 0.5+0.4*c.Shared(), contained)
	case c.Shared() >= reworded && swapped:
		find(triage.Equivalent, 0.5*c.Shared()*c.Shared(),
			fmt.Sprintf("The wording is much the same, but one has “%s” where the other has “%s”.", swapA, swapB))
	case c.Shared() >= reworded:
		find(triage.Equivalent, 0.7*c.Shared()*c.Shared(), "The wording is much the same, and each has words of its own.")
	case p.Text < related:
	case c.Overlap() >= reworded && !c.ValuesDiffer() && sentences:
		find(triage.Equivalent, 0.3*c.Overlap(), "They use the same words, in other sentences.")
	case c.Overlap() >= related && shared >= standsAlone:
		find(triage.Complementary, flagConfidence, "They are about one thing, and each has more to say.")
	}
}

// statesOneFact reports whether two statements that differ in a value are about
// the same thing. The less they say, the more the text around them must agree.
func statesOneFact(c *contrast.Comparison, d contrast.Disagreement, oneHeading bool) bool {
	_, _, swapped := c.Swap()
	switch {
	case d.InCode && (!oneHeading || !d.Alone || !d.Exact):
		return false // two examples, and no two versions of one
	case d.Kind == contrast.Negation && !d.Exact:
		return false // what else differs may turn the sense back
	case d.Caption && d.Context < standsAlone:
		return false
	case d.Context < standsAlone:
		shared, onlyA, onlyB := c.Counts()
		onlyValue := shared > 0 && max(onlyA, onlyB) == 1
		return oneHeading && (c.Shared() >= nearIdentical || onlyValue || d.Alone && shared > standsAlone) || onlyValue && d.Context == standsAlone-1 && d.Context == shared
	case d.Context >= 2*standsAlone:
		return true
	default:
		return c.Shared() >= 0.6 || !swapped
	}
}

// ownSubjects reports whether two headings that differ each name a release, or each
// a thing in code, such as a function or an option. What stands under one then holds
// for that alone.
func ownSubjects(a, b *triage.Item) bool {
	bare := func(it *triage.Item) string { return strings.Trim(it.Title, "`-()") }
	return namesRelease(a) && namesRelease(b) || namesCode(a) && namesCode(b) && bare(a) != bare(b)
}

var code = regexp.MustCompile("`.+`|\\w\\(.*\\)|^--?\\w")

func namesCode(it *triage.Item) bool {
	return code.MatchString(it.Title) && !strings.HasPrefix(it.Body, it.Title)
}

var release = regexp.MustCompile(`(?i)\d\.\d|\d{4}-\d\d|\b(v|version )\d`)

// namesRelease reports whether a chunk's heading does. The opening words that
// stand in for a missing heading are none, and nor is a section's number.
func namesRelease(it *triage.Item) bool {
	title := it.Title
	if number, rest, ok := strings.Cut(title, " "); ok && strings.Trim(number, "0123456789.") == "" {
		title = rest
	}
	return release.MatchString(title) && !strings.HasPrefix(it.Body, it.Title)
}

// flagReports turns the verdict on two reports into a contradiction if they say
// the same but for a value. Two reports of one failure often differ in a version,
// a line number or an address, so a number counts only in what is asked for.
func (p localPair) flagReports(v *triage.Verdict) {
	if v.Relation == triage.Unrelated || p.Text < localCopyText || p.a.AuthorIsBot || p.b.AuthorIsBot || p.a.BaseBranch != p.b.BaseBranch {
		return
	}
	a, b := p.readA(), p.readB()
	proseA, proseB := prose(a.Body), prose(b.Body)
	if a.Title == b.Title && proseA == proseB {
		return
	}
	titles := contrast.Compare(a.Title, b.Title)
	inTitles := titles.Disagreements()
	if titles.Shared() < nearIdentical && len(inTitles) == 0 {
		return
	}
	bodies := contrast.Compare(proseA, proseB)
	least := nearIdentical
	if slices.ContainsFunc(inTitles, func(d contrast.Disagreement) bool { return d.Prescribes }) {
		least /= 2 // the titles say what is asked for, and the bodies only why
	}
	if bodies.Shared() < least && a.Body+b.Body != "" {
		return
	}
	for _, d := range slices.Concat(inTitles, bodies.Disagreements()) {
		if d.Exact && d.Context >= standsAlone-1 && (d.Kind != contrast.Number || d.Prescribes) {
			v.Relation, v.Confidence, v.Reason = triage.Contradictory, flagConfidence, d.String()
			return
		}
	}
}

// prose leaves out of a report what a program printed.
func prose(body string) string {
	var kept strings.Builder
	fenced := false
	for line := range strings.Lines(body) {
		if strings.HasPrefix(strings.TrimSpace(line), "```") {
			fenced = !fenced
		} else if !fenced && !strings.HasPrefix(line, "    ") && !strings.HasPrefix(line, "\t") && !text.IsFailure(line) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
