// Package cluster groups duplicates and picks each group's canonical: the one
// item that stays open and that every other member closes into.
package cluster

import (
	"maps"
	"slices"

	"dupcanon/triage"
	"dupcanon/triage/judge"
)

// LinkKind is what joined two items.
type LinkKind string

// The kinds of link, in the order in which they are applied.
const (
	ByClose  LinkKind = "closed"   // the item was closed into the target
	ByAccept LinkKind = "accepted" // a reviewer accepted the pair
	ByEdge   LinkKind = "edge"     // the item's accepted edge
	ByMerge  LinkKind = "merge"    // a sound verdict between two canonicals
)

// Link is one of the joins that made a cluster.
type Link struct {
	triage.Pair
	Kind LinkKind
}

// Cluster is two or more items that are taken for duplicates.
type Cluster struct {
	Canonical int
	// Why completes "it is the canonical because ...".
	Why string
	// Members are in order of number, and include the canonical.
	Members []int
	// Links span the members as a tree.
	Links []Link
}

// Partition is the clusters of one scope. It is safe for concurrent use.
type Partition struct {
	// Clusters are in order of their canonical's number.
	Clusters []*Cluster
	// Edges are the accepted edges as of now, most confident first.
	Edges   []triage.Edge
	Rulings *Rulings

	order order
	of    map[int]*Cluster
	// firm holds only the links that people made. Those do not give way to a
	// new accept; edges do.
	firm *forest
}

// Build joins items by closes, then accepts, then edges by confidence, leaving
// out any link that would join a rejected, disputed or contradictory pair.
//
// One edge an item splits many reports of one bug into several clusters, while
// joining on every verdict lets one mistake fuse two bugs. So beyond the edges,
// clusters merge only on a sound verdict between their canonicals.
func Build(facts *triage.Facts, evidence *judge.Evidence) *Partition {
	rulings := newRulings(facts, evidence)
	p := &Partition{
		Edges:   evidence.Edges(facts.Edges, rulings.Rejected),
		Rulings: rulings,
		order:   newOrder(facts, rulings, evidence),
	}

	// The root of each set is its canonical.
	sets := newForest(rulings.barriers())
	var links []Link
	join := func(pair triage.Pair, kind LinkKind) {
		if !rulings.Archived(pair.Number) && !rulings.Archived(pair.Target) && sets.join(pair, p.order.compare) {
			links = append(links, Link{pair, kind})
		}
	}
	for _, pair := range rulings.closes {
		join(pair, ByClose)
	}
	for _, d := range rulings.Accepts {
		join(d.Pair, ByAccept)
	}
	p.firm = &forest{parent: maps.Clone(sets.parent), rejects: maps.Clone(sets.rejects)}

	for _, edge := range p.Edges {
		join(edge.Pair, ByEdge)
	}
	// A merge never makes a new canonical, so one pass finds them all.
	for _, f := range evidence.Sound() {
		if sets.root(f.Number) == f.Number && sets.root(f.Target) == f.Target && facts.Item(f.Number).IsOpen() {
			join(f.Pair, ByMerge)
		}
	}
	p.collect(sets, links)
	return p
}

func (p *Partition) collect(sets *forest, links []Link) {
	p.of = make(map[int]*Cluster, 2*len(links))
	for _, link := range links {
		canonical := sets.root(link.Number)
		c := p.of[canonical]
		if c == nil {
			c = &Cluster{Canonical: canonical, Members: []int{canonical}}
			p.of[canonical] = c
			p.Clusters = append(p.Clusters, c)
		}
		c.Links = append(c.Links, link)
		for _, member := range []int{link.Number, link.Target} {
			if p.of[member] == nil {
				p.of[member] = c
				c.Members = append(c.Members, member)
			}
		}
	}
	for _, c := range p.Clusters {
		runnerUp := slices.MinFunc(c.Members[1:], p.order.compare)
		_, c.Why = p.order.decide(c.Canonical, runnerUp)
		slices.Sort(c.Members)
	}
	slices.SortFunc(p.Clusters, func(a, b *Cluster) int { return a.Canonical - b.Canonical })
}

// Of returns the item's cluster, or nil if it is alone.
func (p *Partition) Of(number int) *Cluster { return p.of[number] }

// Canonical returns the canonical of the item's cluster, or the item itself if
// it is alone.
func (p *Partition) Canonical(number int) int {
	if c := p.of[number]; c != nil {
		return c.Canonical
	}
	return number
}

// Obstacle returns the reject that forbids accepting a pair: one between items
// that closes and other accepts tie to its two ends. A reject of the pair
// itself is none, since the accept would replace it. A dispute forbids as a
// reject does; its latest decision is returned. So does a contradiction, even of
// the pair itself; it comes as a decision without an action.
func (p *Partition) Obstacle(pair triage.Pair) (triage.Decision, bool) {
	return p.firm.obstacle(pair, pair)
}

// Admitter returns a function that is asked about accepts in turn, and reports
// whether each has no Obstacle once those admitted before it are made.
func (p *Partition) Admitter() func(triage.Pair) bool {
	firm := &forest{parent: maps.Clone(p.firm.parent), rejects: maps.Clone(p.firm.rejects)}
	return func(pair triage.Pair) bool {
		_, blocked := firm.obstacle(pair, pair)
		if a, b := firm.root(pair.Number), firm.root(pair.Target); !blocked && a != b {
			firm.unite(b, a)
		}
		return !blocked
	}
}

// Orient turns a pair so that the better canonical is its target, and says why
// that one is better.
func (p *Partition) Orient(pair triage.Pair) (triage.Pair, string) {
	sign, why := p.order.decide(pair.Target, pair.Number)
	if sign > 0 {
		pair = pair.Reversed()
	}
	return pair, why
}

// Survivor returns the item that would be the canonical once the pair is
// accepted. It is the target unless a pin, an earlier close or another accept
// says otherwise.
func (p *Partition) Survivor(pair triage.Pair) int {
	supposing := p.order
	supposing.supposed = pair
	best := pair.Target
	for _, end := range []int{pair.Number, pair.Target} {
		members := []int{end}
		if c := p.of[end]; c != nil {
			members = c.Members
		}
		for _, member := range members {
			if member != best && supposing.compare(member, best) < 0 {
				best = member
			}
		}
	}
	return best
}
