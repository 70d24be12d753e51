package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These kernels serve the small dense eigenproblems.

// rotate runs from the last row and rotation to the first. The row that two rotations share stays in registers.
func (s strip) rotate() string {
	name := s.begin("rotate", "func(last *float64, rotations *byte, count int)")
	const cosine, sine, upper, lower, carried = 0, 1, 2, 3, 4
	row, rotation := param("last"), param("rotations")
	s.loadRow(row, carried)
	repeat(param("count"), func() {
		VBROADCASTSD(Mem{Base: rotation}, s.whole(cosine))
		VBROADCASTSD(Mem{Base: rotation, Disp: 8}, s.whole(sine))
		for p := range s.pieces {
			VMOVUPS(s.at(row, p).Offset(-s.bytes), s.whole(upper))
			VMULPD(s.in(carried, p), s.whole(cosine), s.whole(lower))
			VFNMADD231PD(s.whole(upper), s.whole(sine), s.whole(lower))
			VMOVUPS(s.whole(lower), s.at(row, p))
			VMULPD(s.whole(upper), s.whole(cosine), s.whole(upper))
			VFMADD213PD(s.whole(upper), s.whole(sine), s.in(carried, p))
		}
		SUBQ(U32(s.bytes), row)
		SUBQ(U8(16), rotation)
	})
	s.storeRow(carried, row)
	end()
	return name
}

// reflectRow is the loop of kernel.Reflection.Apply. It needs only AVX2.
func reflectRow() {
	TEXT("reflectRow", NOSPLIT, "func(row, u, w, next, image *float64, vectors int, ownU, ownW, ownNext float64) float64")
	Pragma("noescape")
	const ownU, ownW, ownNext, entry, sum, dots = 0, 1, 2, 3, 4, 5
	y := func(i int) reg.Register { return vector(i, 32) }
	row, u, w, next, image, vectors, at := param("row"), param("u"), param("w"), param("next"), param("image"), param("vectors"), GP64()
	for register, name := range []string{ownU: "ownU", ownW: "ownW", ownNext: "ownNext"} {
		VBROADCASTSD(stacked(name), y(register))
	}
	XORQ(at, at)
	VXORPS(y(dots), y(dots), y(dots))
	VXORPS(y(dots+1), y(dots+1), y(dots+1))
	for _, step := range []int{2, 1} {
		inSteps(vectors, step, func() {
			for i := range step {
				in := func(base reg.Register) Mem { return Mem{Base: base, Index: at, Scale: 1, Disp: 32 * i} }
				VMOVUPS(in(row), y(entry))
				VFNMADD231PD(in(w), y(ownU), y(entry))
				VFNMADD231PD(in(u), y(ownW), y(entry))
				VMOVUPS(y(entry), in(row))
				VFMADD231PD(in(next), y(entry), y(dots+i))
				VMOVUPS(in(image), y(sum))
				VFMADD231PD(y(entry), y(ownNext), y(sum))
				VMOVUPS(y(sum), in(image))
			}
			ADDQ(U8(32*step), at)
		})
	}
	VADDPD(y(dots+1), y(dots), y(dots))
	VEXTRACTF128(U8(1), y(dots), vector(sum, 16))
	VADDPD(vector(sum, 16), vector(dots, 16), vector(dots, 16))
	VHADDPD(vector(dots, 16), vector(dots, 16), vector(dots, 16))
	VZEROUPPER()
	Store(vector(dots, 16), ReturnIndex(0))
	RET()
}
