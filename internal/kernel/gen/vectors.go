package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These kernels take whole vectors, whose length is a positive multiple of 32 bytes. They need only AVX2.

// below lists the places of up to 2048 values that are under a limit. No branch depends on
// a value: it first keeps the masks that are not empty, each below its offset, and then lists their bits.
func below() {
	TEXT("below", NOSPLIT, "func(places *int32, values *float32, count int, limit float32) int")
	Pragma("noescape")
	const greater, limit, order, masks = 14, 0, 1, 2
	y := func(i int) reg.Register { return vector(i, 32) }
	values, count, offset, first, last := param("values"), param("count"), GP64(), GP64(), GP64()
	LEAQ(AllocLocal(8*(2048/32+4)), first)
	MOVQ(first, last)
	XORQ(offset, offset)
	VBROADCASTSS(stacked("limit"), y(limit))
	VMOVQ(copyOf(U64(0x0703060205010400)), vector(order, 16)) // Undoes the interleaving that packing leaves.
	VPMOVZXBD(vector(order, 16), y(order))
	for _, step := range []int{32, 8} {
		stride := copyOf(U64(uint64(step) << 32))
		inSteps(count, step, func() {
			for i := range step / 8 {
				VCMPPS(U8(greater), Mem{Base: values, Disp: 32 * i}, y(limit), y(masks+i))
			}
			mask, next := GP64(), GP64()
			if step == 8 {
				VMOVMSKPS(y(masks), mask.As32())
			} else {
				VPACKSSDW(y(masks+1), y(masks), y(masks))
				VPACKSSDW(y(masks+3), y(masks+2), y(masks+2))
				VPACKSSWB(y(masks+2), y(masks), y(masks))
				VPERMD(y(masks), y(order), y(masks))
				VPMOVMSKB(y(masks), mask.As32())
			}
			ORQ(offset, mask)
			MOVQ(mask, Mem{Base: last})
			LEAQ(Mem{Base: last, Disp: 8}, next)
			TESTL(mask.As32(), mask.As32())
			CMOVQNE(next, last)
			ADDQ(stride, offset)
			ADDQ(U32(uint32(4*step)), values)
		})
	}
	places, found, word, rest, place, next := param("places"), GP64(), GP64(), GP64(), GP32(), GP64()
	top, done := newLabel(), newLabel()
	XORQ(found, found)
	MOVQ(Mem{Base: first}, word)
	Label(top)
	CMPQ(first, last)
	JEQ(LabelRef(done))
	TZCNTL(word.As32(), place)
	ADDL(Mem{Base: first, Disp: 4}, place)
	MOVL(place, Mem{Base: places, Index: found, Scale: 4})
	INCQ(found)
	LEAQ(Mem{Base: word, Disp: -1}, rest)
	LEAQ(Mem{Base: first, Disp: 8}, next)
	ANDL(rest.As32(), word.As32())
	CMOVQEQ(Mem{Base: first, Disp: 8}, word)
	CMOVQEQ(next, first)
	JMP(LabelRef(top))
	Label(done)
	Store(found, ReturnIndex(0))
	end()
}

// heldVectors is the most vectors of a list that stay in registers.
const heldVectors = 8

// enlist is the loop of kernel.Shortlist.Offer. Entries order like the float64 values with the same bits.
func enlist() {
	TEXT("enlist", NOSPLIT, "func(list *uint64, vectors int, values *float32, ids, places *int32, count int, offset float32)")
	Pragma("noescape")
	const offset, zero, entry, before, spare, held = 0, 1, 2, 3, 4, 5
	x, y := func(i int) reg.Register { return vector(i, 16) }, func(i int) reg.Register { return vector(i, 32) }
	list, vectors, values, ids, places, count := param("list"), param("vectors"), param("values"), param("ids"), param("places"), param("count")
	VMOVSS(stacked("offset"), x(offset))
	VXORPS(y(zero), y(zero), y(zero))
	// next makes an entry, and the row of ranks that come just before those of the first vector.
	next := func(lastVector Op) {
		place := GP64()
		MOVLQSX(Mem{Base: places}, place)
		ADDQ(U8(4), places)
		VADDSS(Mem{Base: values, Index: place, Scale: 4}, x(offset), x(entry))
		VPMAXSD(x(zero), x(entry), x(entry))
		VMOVD(Mem{Base: ids, Index: place, Scale: 4}, x(spare))
		VPUNPCKLDQ(x(entry), x(spare), x(entry))
		VBROADCASTSD(x(entry), y(entry))
		VPERMPD(U8(0b10_01_00_00), lastVector, y(before))
		VBLENDPD(U8(1), y(zero), y(before), y(before))
	}
	admit := func(earlier, own reg.Register) {
		VMAXPD(earlier, y(entry), y(spare))
		VMINPD(y(spare), own, own)
	}
	for length := 1; length <= heldVectors; length++ {
		longer := newLabel()
		CMPQ(vectors, U8(length))
		JNE(LabelRef(longer))
		for v := range length {
			VMOVUPD(Mem{Base: list, Disp: 32 * v}, y(held+v))
		}
		repeat(count, func() {
			next(y(held + length - 1))
			for v := length - 1; v > 0; v-- {
				admit(y(held+v-1), y(held+v))
			}
			admit(y(before), y(held))
		})
		for v := range length {
			VMOVUPD(y(held+v), Mem{Base: list, Disp: 32 * v})
		}
		end()
		Label(longer)
	}
	SHLQ(U8(5), vectors)
	lastVector := GP64()
	LEAQ(Mem{Base: list, Index: vectors, Scale: 1, Disp: -32}, lastVector)
	repeat(count, func() {
		at, top := copyOf(list), newLabel()
		next(Mem{Base: lastVector})
		Label(top)
		VMOVUPD(Mem{Base: at}, y(held))
		VMOVAPD(y(held), y(held+1))
		admit(y(before), y(held))
		VMOVUPD(y(held), Mem{Base: at})
		VMOVAPD(y(held+1), y(before))
		ADDQ(U8(32), at)
		CMPQ(at, lastVector)
		JLS(LabelRef(top))
	})
	end()
}

// apart writes partial sums of (a·aScale − b·bScale)² to one vector.
func apart(e element) {
	TEXT("apart"+e.name, NOSPLIT, "func(sums, a, b *byte, vectors int, aScale, bScale *byte)")
	Pragma("noescape")
	const aScale, bScale, left, right, sums = 0, 1, 2, 3, 4
	y := func(i int) reg.Register { return vector(i, 32) }
	a, b, vectors := param("a"), param("b"), param("vectors")
	e.broadcast(Mem{Base: param("aScale")}, y(aScale))
	e.broadcast(Mem{Base: param("bScale")}, y(bScale))
	for i := range 4 {
		VXORPS(y(sums+i), y(sums+i), y(sums+i))
	}
	for _, step := range []int{4, 1} {
		inSteps(vectors, step, func() {
			for i := range step {
				e.times(Mem{Base: a, Disp: 32 * i}, y(aScale), y(left))
				e.times(Mem{Base: b, Disp: 32 * i}, y(bScale), y(right))
				e.minus(y(right), y(left), y(left))
				e.fma(y(left), y(left), y(sums+i))
			}
			ADDQ(U32(32*step), a)
			ADDQ(U32(32*step), b)
		})
	}
	e.plus(y(sums+1), y(sums), y(sums))
	e.plus(y(sums+3), y(sums+2), y(sums+2))
	e.plus(y(sums+2), y(sums), y(sums))
	VMOVUPS(y(sums), Mem{Base: param("sums")})
	end()
}

// decay is the loop of kernel.Decay.
func decay() {
	TEXT("decay", NOSPLIT, "func(values *float64, vectors int, least float64)")
	Pragma("noescape")
	const most, rounder, log2E, ln2, firstTerm, one = 0, 1, 2, 3, 4, 10
	const x, shifted, series, whole, least = 11, 12, 13, 14, 15
	y := func(i int) reg.Register { return vector(i, 32) }
	constants := GLOBL("decayConstants", RODATA|NOPTR)
	for i, value := range []float64{64, 0x1.8p52, math.Log2E, math.Ln2, -1.0 / 5040, 1.0 / 720, -1.0 / 120, 1.0 / 24, -1.0 / 6, 1.0 / 2, 1} {
		DATA(8*i, U64(math.Float64bits(value)))
		VBROADCASTSD(constants.Offset(8*i), y(i))
	}
	VBROADCASTSD(stacked("least"), y(least))
	values := param("values")
	repeat(param("vectors"), func() {
		VMOVUPD(Mem{Base: values}, y(x))
		VMINPD(y(most), y(x), y(x))
		VMOVAPD(y(rounder), y(shifted))
		VFNMADD231PD(y(log2E), y(x), y(shifted))
		VSUBPD(y(rounder), y(shifted), y(whole))
		VFMADD231PD(y(ln2), y(whole), y(x)) // The series is in −x.
		VMOVAPD(y(firstTerm), y(series))
		for term := firstTerm + 1; term < one; term++ {
			VFMADD213PD(y(term), y(x), y(series))
		}
		VFMSUB213PD(y(one), y(x), y(series))
		VFMADD213PD(y(one), y(x), y(series))
		VPSLLQ(U8(52), y(shifted), y(shifted))
		VPADDQ(y(shifted), y(series), y(series))
		VMAXPD(y(least), y(series), y(series))
		VMOVUPD(y(series), Mem{Base: values})
		ADDQ(U8(32), values)
	})
	end()
}
