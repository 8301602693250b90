//go:build !purego

package dense

import "golang.org/x/sys/cpu"

func fastestKernel() kernel {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		return kernel{multiply: multiplyAVX2, reach: reachAVX2, laneSums: laneSumsAVX2, minPanel: 3}
	}
	return portable
}

//go:noescape
func multiplyAVX2(rows *[tileRows][]float32, queries panel, out *tile, soon []float32)

//go:noescape
func reachAVX2(products *[panelWidth]float32, scale float32, floors *[panelWidth]floor, ownFloor float32) (lanes uint32)

//go:noescape
func laneSumsAVX2(a, b []float32) (sums [dotLanes]float64)
