package sparse

import (
	"math"
	"slices"
)

// Hit is a row and the sum of its cosines, as far as they were added up.
type Hit struct {
	Row   int
	Score float64
}

// Take returns the n best rows that admit accepts, best first, and clears the
// scores. Ties go to the lowest row. It asks admit about few rows that are worse
// than those, since that takes far longer than scoring one.
func (s *Scanner) Take(n int, admit func(row int) bool) []Hit {
	var sizes [levels]int32
	keys := s.keys[:0]
	for _, row := range s.touched {
		key := uint64(s.sums[row])<<32 | uint64(^row)
		s.sums[row] = 0
		sizes[level(key)]++
		keys = append(keys, key)
	}
	s.touched, s.keys = s.touched[:0], keys

	// Only a band of the highest levels is admitted and sorted. The next is as wide
	// as the share that was admitted so far calls for.
	best, asked := s.best[:0], 0
	for top := uint32(levels); top > 0 && len(best) < n; {
		bottom, wanted := top, (n-len(best))*(asked+1)/(len(best)+1)*9/8
		for size := 0; bottom > 0 && size < wanted; size += int(sizes[bottom]) {
			bottom--
		}
		for _, key := range keys {
			if level(key)-bottom >= top-bottom {
				continue
			}
			if asked++; admit(rowOf(key)) {
				best = append(best, key)
			}
		}
		top = bottom
	}
	slices.Sort(best)
	s.best = best

	hits := make([]Hit, min(n, len(best)))
	for i := range hits {
		key := best[len(best)-1-i]
		hits[i] = Hit{Row: rowOf(key), Score: float64(key>>32) / (unit * unit)}
	}
	return hits
}

func rowOf(key uint64) int { return int(^uint32(key)) }

// A level is a sixteenth of a doubling of the score.
const levels = 1 << 10

// level is the start of a score's floating-point form, which grows with it.
func level(key uint64) uint32 {
	const one = 0x3f800000
	return (math.Float32bits(float32(int64(key>>32))) - one) >> 19 % levels
}

// Nth returns the nth highest score, as a cosine, and clears the scores. It is 0
// if fewer rows have one.
func (s *Scanner) Nth(n int) float64 {
	if best := s.Take(n, func(int) bool { return true }); len(best) == n {
		return best[n-1].Score
	}
	return 0
}
