//go:build !purego

#include "textflag.h"

// ROW adds element AX+i of a row, times the sixteen queries in Y12 and Y13, to
// the row's sums.
#define ROW(i, row, x, low, high) \
	VBROADCASTSS (i*4)(row)(AX*4), x; \
	VFMADD231PS  Y12, x, low;         \
	VFMADD231PS  Y13, x, high

// STEP adds dimension AX+i to the whole tile.
#define STEP(i) \
	VMOVUPS (i*64)(SI), Y12;    \
	VMOVUPS (i*64+32)(SI), Y13; \
	ROW(i, R8, Y14, Y0, Y1);    \
	ROW(i, R9, Y15, Y2, Y3);    \
	ROW(i, R10, Y14, Y4, Y5);   \
	ROW(i, R11, Y15, Y6, Y7);   \
	ROW(i, R12, Y14, Y8, Y9);   \
	ROW(i, R13, Y15, Y10, Y11)

#define CLEAR(low, high) \
	VXORPS low, low, low; \
	VXORPS high, high, high

#define STORE(row, low, high) \
	VMOVUPS low, (row*64)(DI); \
	VMOVUPS high, (row*64+32)(DI)

// func multiplyAVX2(rows *[tileRows][]float32, queries panel, out *tile, soon []float32)
TEXT ·multiplyAVX2(SB), NOSPLIT, $0-64
	MOVQ rows+0(FP), AX
	MOVQ queries_base+8(FP), SI
	MOVQ queries_len+16(FP), CX
	MOVQ out+32(FP), DI
	MOVQ soon_base+40(FP), DX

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
	MOVQ CX, BX
	ANDQ $-4, BX
	JZ   rest
	PCALIGN $32

fours:
	PREFETCHT1 (DX)(AX*4)
	STEP(0)
	STEP(1)
	STEP(2)
	STEP(3)
	ADDQ $256, SI
	ADDQ $4, AX
	CMPQ AX, BX
	JLT  fours

rest:
	CMPQ AX, CX
	JGE  done
	STEP(0)
	ADDQ $64, SI
	INCQ AX
	JMP  rest

done:
	STORE(0, Y0, Y1)
	STORE(1, Y2, Y3)
	STORE(2, Y4, Y5)
	STORE(3, Y6, Y7)
	STORE(4, Y8, Y9)
	STORE(5, Y10, Y11)
	VZEROUPPER
	RET

// REACH sets a bit of mask for each of eight products that, times Y0, is at least
// the lower of its floor and Y1.
#define REACH(offset, mask) \
	VMULPS    offset(SI), Y0, Y2; \
	VMINPS    offset(DX), Y1, Y3; \
	VCMPPS    $13, Y3, Y2, Y2;    \
	VMOVMSKPS Y2, mask

// func reachAVX2(products *[panelWidth]float32, scale float32, floors *[panelWidth]floor, ownFloor float32) (lanes uint32)
TEXT ·reachAVX2(SB), NOSPLIT, $0-36
	MOVQ         products+0(FP), SI
	MOVSS        scale+8(FP), X0
	MOVQ         floors+16(FP), DX
	MOVSS        ownFloor+24(FP), X1
	VBROADCASTSS X0, Y0
	VBROADCASTSS X1, Y1
	REACH(0, AX)
	REACH(32, BX)
	SHLL $8, BX
	ORL  BX, AX
	MOVL AX, lanes+32(FP)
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
