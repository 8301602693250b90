//go:build !purego

#include "textflag.h"

// ROW adds element AX of a row, times the sixteen queries in Y12 and Y13, to the
// row's sums.
#define ROW(row, x, low, high) \
	VBROADCASTSS (row)(AX*4), x; \
	VFMADD231PS  Y12, x, low;    \
	VFMADD231PS  Y13, x, high

#define CLEAR(low, high) \
	VXORPS low, low, low; \
	VXORPS high, high, high

#define STORE(row, low, high) \
	VMOVUPS low, (row*64)(DI); \
	VMOVUPS high, (row*64+32)(DI)

// func multiplyAVX2(rows *[tileRows][]float32, queries panel, out *tile)
TEXT ·multiplyAVX2(SB), NOSPLIT, $0-40
	MOVQ rows+0(FP), AX
	MOVQ queries_base+8(FP), SI
	MOVQ queries_len+16(FP), CX
	MOVQ out+32(FP), DI

	// A slice header is 24 bytes and starts with its pointer.
	MOVQ 0(AX), R8
	MOVQ 24(AX), R9
	MOVQ 48(AX), R10
	MOVQ 72(AX), R11
	MOVQ 96(AX), R12
	MOVQ 120(AX), R13
	CLEAR(Y0, Y1)
	CLEAR(Y2, Y3)
	CLEAR(Y4, Y5)
	CLEAR(Y6, Y7)
	CLEAR(Y8, Y9)
	CLEAR(Y10, Y11)
	XORQ AX, AX
	JMP  test
	PCALIGN $32

loop:
	VMOVUPS (SI), Y12
	VMOVUPS 32(SI), Y13
	ROW(R8, Y14, Y0, Y1)
	ROW(R9, Y15, Y2, Y3)
	ROW(R10, Y14, Y4, Y5)
	ROW(R11, Y15, Y6, Y7)
	ROW(R12, Y14, Y8, Y9)
	ROW(R13, Y15, Y10, Y11)
	ADDQ $64, SI
	INCQ AX

test:
	CMPQ AX, CX
	JLT  loop
	STORE(0, Y0, Y1)
	STORE(1, Y2, Y3)
	STORE(2, Y4, Y5)
	STORE(3, Y6, Y7)
	STORE(4, Y8, Y9)
	STORE(5, Y10, Y11)
	VZEROUPPER
	RET

// func laneSumsAVX2(a, b []float32) (sums [dotLanes]float64)
TEXT ·laneSumsAVX2(SB), NOSPLIT, $0-112
	MOVQ a_base+0(FP), SI
	MOVQ a_len+8(FP), CX
	MOVQ b_base+24(FP), DX
	LEAQ sums+48(FP), DI
	CLEAR(Y0, Y1)
	XORQ AX, AX
	JMP  test

loop:
	VCVTPS2PD   (SI)(AX*4), Y2
	VCVTPS2PD   (DX)(AX*4), Y3
	VCVTPS2PD   16(SI)(AX*4), Y4
	VCVTPS2PD   16(DX)(AX*4), Y5
	VFMADD231PD Y2, Y3, Y0
	VFMADD231PD Y4, Y5, Y1
	ADDQ        $8, AX

test:
	CMPQ AX, CX
	JLT  loop
	STORE(0, Y0, Y1)
	VZEROUPPER
	RET
