//go:build !amd64 || purego

package dense

func fastestKernel() kernel { return portable }
