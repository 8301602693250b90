package cluster

import "dupcanon/triage"

// forest is a union-find over item numbers that never joins a rejected pair.
// An item that it has not heard of is alone.
type forest struct {
	parent map[int]int
	// rejects holds, for each root, the rejects with one end in its set.
	rejects map[int][]triage.Decision
}

func newForest(rejects []triage.Decision) *forest {
	f := &forest{parent: make(map[int]int), rejects: make(map[int][]triage.Decision)}
	for _, d := range rejects {
		f.rejects[d.Number] = append(f.rejects[d.Number], d)
		f.rejects[d.Target] = append(f.rejects[d.Target], d)
	}
	return f
}

// root does not compress paths, so a finished forest is safe to share.
func (f *forest) root(number int) int {
	for {
		parent, ok := f.parent[number]
		if !ok {
			return number
		}
		number = parent
	}
}

// obstacle returns a reject that joining the pair would go against, other than
// one of the pair that is forgiven.
func (f *forest) obstacle(p, forgiven triage.Pair) (triage.Decision, bool) {
	roots := triage.Pair{Number: f.root(p.Number), Target: f.root(p.Target)}.Key()
	if roots.Number == roots.Target {
		return triage.Decision{}, false
	}
	rejects := f.rejects[roots.Number]
	if other := f.rejects[roots.Target]; len(other) < len(rejects) {
		rejects = other
	}
	for _, d := range rejects {
		if (d.Key() != forgiven.Key() || d.Action == "") && (triage.Pair{Number: f.root(d.Number), Target: f.root(d.Target)}).Key() == roots {
			return d, true
		}
	}
	return triage.Decision{}, false
}

// join unites the pair's sets under the root that prefer puts first, and
// reports whether they were apart and could be united.
func (f *forest) join(p triage.Pair, prefer func(a, b int) int) bool {
	winner, loser := f.root(p.Number), f.root(p.Target)
	if _, blocked := f.obstacle(p, triage.Pair{}); blocked || winner == loser {
		return false
	}
	if prefer(winner, loser) > 0 {
		winner, loser = loser, winner
	}
	f.unite(winner, loser)
	return true
}

// unite takes two roots.
func (f *forest) unite(winner, loser int) {
	f.parent[loser] = winner
	if moved := f.rejects[loser]; len(moved) > 0 {
		kept := f.rejects[winner]
		f.rejects[winner] = append(kept[:len(kept):len(kept)], moved...)
		delete(f.rejects, loser)
	}
}
