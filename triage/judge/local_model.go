package judge

import "math"

func (p localPair) likelihood() float64 {
	return 1 / (1 + math.Exp(5-10*p.Score))
}
