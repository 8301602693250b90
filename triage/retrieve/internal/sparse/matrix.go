// Package sparse holds TF-IDF vectors and finds the similar ones. Weights are
// integers, so a cosine is exact: the same in any order, on any processor.
package sparse

import (
	"math"
	"slices"

	"dupcanon/triage/parallel"
)

// unit is the length of every row. Its square, and so any dot product, fits in 32 bits.
const unit = 1 << 15

// entry is a feature in a row, or a row in a posting list. Its id is in halves so
// that it takes six bytes, not eight: entries are most of an index.
type entry struct{ low, high, weight uint16 }

func newEntry(id uint32, weight uint16) entry { return entry{uint16(id), uint16(id >> 16), weight} }

func (e *entry) id() uint32 { return uint32(e.low) | uint32(e.high)<<16 }

// Matrix has one vector of unit length for each document.
type Matrix struct {
	rows [][]entry
	// mass is each row's length before it was scaled.
	mass []float32
	// frequency is how many rows have each feature.
	frequency []int32
}

// Bag counts the features of one document.
type Bag struct {
	counts []uint8
	ids    []uint32
}

// Add counts a feature n more times. Counts stop at 255.
func (b *Bag) Add(id uint32, n int) {
	count := b.counts[id]
	if count == 0 {
		b.ids = append(b.ids, id)
	}
	b.counts[id] = uint8(min(int(count)+n, math.MaxUint8))
}

func (b *Bag) drain() []entry {
	row := make([]entry, len(b.ids))
	for i, id := range b.ids {
		row[i] = newEntry(id, uint16(b.counts[id]))
		b.counts[id] = 0
	}
	b.ids = b.ids[:0]
	return row
}

// damped lets a repeated feature count for at most three, so that a long stack
// trace does not drown a report.
var damped = func() (table [math.MaxUint8 + 1]float64) {
	for count := range table {
		table[count] = 3 * float64(count) / float64(count+2)
	}
	return table
}()

// rarity is the weight of a feature that frequency of n documents have. It
// stays well above zero in a small collection, of which a third may be one crash.
func rarity(frequency, n int) float64 {
	const unseen = 200 // documents that a small collection is assumed to grow by
	return math.Log(float64(n+unseen) / float64(max(frequency, 1)))
}

// New builds a matrix of n rows over features below dimensions. It calls fill
// concurrently, once for each row.
func New(n, dimensions int, fill func(row int, bag *Bag)) *Matrix {
	m := &Matrix{rows: make([][]entry, n), mass: make([]float32, n), frequency: make([]int32, dimensions)}
	parallel.Workers(n, func() func(int) {
		bag := &Bag{counts: make([]uint8, dimensions)}
		return func(row int) {
			fill(row, bag)
			m.rows[row] = bag.drain()
		}
	})
	for _, row := range m.rows {
		for _, e := range row {
			m.frequency[e.id()]++
		}
	}
	rarities := make([]float64, n+1)
	for frequency := range rarities {
		rarities[frequency] = rarity(frequency, n)
	}
	parallel.Workers(n, func() func(int) {
		var weights []float64
		return func(i int) {
			weights = weights[:0]
			squares := 0.0
			for _, e := range m.rows[i] {
				w := damped[e.weight] * rarities[m.frequency[e.id()]]
				weights = append(weights, w)
				squares += float64(w * w) // the conversion forbids a fused multiply-add
			}
			length := math.Sqrt(squares)
			kept := m.rows[i][:0]
			for j, e := range m.rows[i] {
				if m.frequency[e.id()] > 1 { // any other can match nothing
					kept = append(kept, newEntry(e.id(), uint16(math.Round(weights[j]/length*unit))))
				}
			}
			if len(kept) < len(m.rows[i])*7/8 {
				kept = slices.Clone(kept)
			}
			m.rows[i], m.mass[i] = kept, float32(length)
		}
	})
	return m
}

// Compact renumbers the features that rows share and forgets the rest. It makes
// a matrix of hashed features small enough for the processor's cache.
func (m *Matrix) Compact() *Matrix {
	renumbered := m.frequency
	m.frequency = nil
	for id, frequency := range renumbered {
		if frequency > 1 {
			renumbered[id] = int32(len(m.frequency))
			m.frequency = append(m.frequency, frequency)
		}
	}
	parallel.Each(len(m.rows), func(i int) {
		for j, e := range m.rows[i] {
			m.rows[i][j] = newEntry(uint32(renumbered[e.id()]), e.weight)
		}
	})
	return m
}

// Frequency is how many rows have the feature.
func (m *Matrix) Frequency(id uint32) int { return int(m.frequency[id]) }

// Frequencies is the matrix without its rows.
func (m *Matrix) Frequencies() *Matrix { return &Matrix{frequency: m.frequency} }

// Mass is how much a row says: its length before scaling.
func (m *Matrix) Mass(row int) float64 { return float64(m.mass[row]) }

// Probe compares one row with many. It is for one goroutine.
type Probe struct {
	matrix  *Matrix
	loaded  []entry
	weights []uint16
}

// NewProbe returns a probe with no row loaded.
func (m *Matrix) NewProbe() *Probe {
	return &Probe{matrix: m, weights: make([]uint16, len(m.frequency))}
}

// Load makes row the one that others are compared with.
func (p *Probe) Load(row int) {
	for _, e := range p.loaded {
		p.weights[e.id()] = 0
	}
	p.loaded = p.matrix.rows[row]
	for _, e := range p.loaded {
		p.weights[e.id()] = e.weight
	}
}

// Cosine is that of the loaded row and another.
func (p *Probe) Cosine(row int) float64 {
	var dot uint32
	weights, entries := p.weights, p.matrix.rows[row]
	for i := range entries {
		e := &entries[i]
		dot += uint32(weights[e.id()]) * uint32(e.weight)
	}
	return min(float64(dot)/(unit*unit), 1)
}

// Rarest is the rarity of the rarest feature that the loaded row shares with
// another: 1 if only those two have it, and 0 if there is none.
func (p *Probe) Rarest(row int) float64 {
	if len(p.loaded) == 0 {
		return 0 // without the cache miss of reading the other row
	}
	n := len(p.matrix.rows)
	least := n + 1
	for _, e := range p.matrix.rows[row] {
		if p.weights[e.id()] > 0 {
			least = min(least, p.matrix.Frequency(e.id()))
		}
	}
	if least > n {
		return 0
	}
	return rarity(least, n) / rarity(2, n)
}
