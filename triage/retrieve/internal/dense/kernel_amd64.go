//go:build !purego

package dense

import "golang.org/x/sys/cpu"

func fastestKernel() kernel {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		return kernel{multiply: multiplyAVX2, laneSums: laneSumsAVX2, minPanel: 3}
	}
	return portable
}

//go:noescape
func multiplyAVX2(rows *[tileRows][]float32, queries panel, out *tile)

//go:noescape
func laneSumsAVX2(a, b []float32) (sums [dotLanes]float64)
