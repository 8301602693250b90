package sparse

import "dupcanon/triage/parallel"

// Shares builds a matrix of some of each row's features. Their weights go by how
// rare they are in m, and add up to one. It calls fill as New does.
func (m *Matrix) Shares(fill func(row int, bag *Bag)) *Matrix {
	n := len(m.rows)
	shares := &Matrix{rows: make([][]entry, n), frequency: m.frequency}
	parallel.Workers(n, func() func(int) {
		bag := &Bag{counts: make([]uint8, len(m.frequency))}
		return func(i int) {
			fill(i, bag)
			row, sum := bag.drain(), 0.0
			for _, e := range row {
				sum += rarity(m.Frequency(e.id()), n)
			}
			for j, e := range row {
				row[j].weight = uint16(rarity(m.Frequency(e.id()), n) / sum * unit)
			}
			shares.rows[i] = row
		}
	})
	return shares
}

// Within is how much of the loaded row of shares is found in a row of whole.
func (p *Probe) Within(whole *Matrix, row int) float64 {
	var sum uint32
	weights, entries := p.weights, whole.rows[row]
	for i := range entries {
		sum += uint32(weights[entries[i].id()])
	}
	return float64(sum) / unit
}

// Holds is how much of a row of shares is found in the loaded row.
func (p *Probe) Holds(shares *Matrix, row int) float64 {
	var sum uint32
	for _, e := range shares.rows[row] {
		sum += min(uint32(p.weights[e.id()]), 1) * uint32(e.weight)
	}
	return float64(sum) / unit
}
