package dense

// A tile is the dot products of tileRows rows with one panel of queries. Its
// shape fills the sixteen AVX2 registers.
const (
	tileRows   = 6
	panelWidth = 16
	dotLanes   = 8
)

type (
	// A panel is panelWidth unit vectors, transposed: one element per dimension.
	panel [][panelWidth]float32
	tile  [tileRows][panelWidth]float32
)

// A kernel is the arithmetic, written for one kind of processor.
type kernel struct {
	// multiply fills out, and may meanwhile fetch soon into the cache. Each row is
	// as long as the panel.
	multiply func(rows *[tileRows][]float32, queries panel, out *tile, soon []float32)
	// reach sets the bit of each lane whose scaled product reaches either floor.
	reach func(products *[panelWidth]float32, scale float32, floors *[panelWidth]floor, ownFloor float32) uint32
	// laneSums sums a[i]*b[i] by i modulo dotLanes, which divides their length.
	laneSums func(a, b []float32) [dotLanes]float64
	// With fewer than minPanel queries, exact cosines cost less than a panel.
	minPanel int
}

var portable = kernel{multiply: multiplyPortable, reach: reachPortable, laneSums: laneSumsPortable, minPanel: 10}

// dot gives the same bits under every kernel and compiler: the order of the sums
// is fixed, and since a product of two float32s is exact in float64, fusing it
// with its sum changes nothing.
func (k kernel) dot(a, b []float32) float64 {
	whole := len(a) - len(a)%dotLanes
	s := k.laneSums(a[:whole], b[:whole])
	sum := ((s[0] + s[1]) + (s[2] + s[3])) + ((s[4] + s[5]) + (s[6] + s[7]))
	for i := whole; i < len(a); i++ {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

func laneSumsPortable(a, b []float32) [dotLanes]float64 {
	var s0, s1, s2, s3, s4, s5, s6, s7 float64
	for ; len(a) >= dotLanes && len(b) >= dotLanes; a, b = a[dotLanes:], b[dotLanes:] {
		s0 += float64(a[0]) * float64(b[0])
		s1 += float64(a[1]) * float64(b[1])
		s2 += float64(a[2]) * float64(b[2])
		s3 += float64(a[3]) * float64(b[3])
		s4 += float64(a[4]) * float64(b[4])
		s5 += float64(a[5]) * float64(b[5])
		s6 += float64(a[6]) * float64(b[6])
		s7 += float64(a[7]) * float64(b[7])
	}
	return [dotLanes]float64{s0, s1, s2, s3, s4, s5, s6, s7}
}

func reachPortable(products *[panelWidth]float32, scale float32, floors *[panelWidth]floor, ownFloor float32) (lanes uint32) {
	for lane, product := range products {
		if estimate := product * scale; estimate >= ownFloor || estimate >= floors[lane].get() {
			lanes |= 1 << lane
		}
	}
	return lanes
}

// multiplyPortable takes one query through all six rows at a time. Larger shapes
// were no faster in scalar code.
func multiplyPortable(rows *[tileRows][]float32, queries panel, out *tile, _ []float32) {
	n := len(queries)
	r0, r1, r2, r3, r4, r5 := rows[0][:n], rows[1][:n], rows[2][:n], rows[3][:n], rows[4][:n], rows[5][:n]
	for lane := range panelWidth {
		var s0, s1, s2, s3, s4, s5 float32
		for i := range queries {
			q := queries[i][lane]
			s0 += r0[i] * q
			s1 += r1[i] * q
			s2 += r2[i] * q
			s3 += r3[i] * q
			s4 += r4[i] * q
			s5 += r5[i] * q
		}
		out[0][lane], out[1][lane], out[2][lane] = s0, s1, s2
		out[3][lane], out[4][lane], out[5][lane] = s3, s4, s5
	}
}
