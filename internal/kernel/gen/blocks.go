package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// product keeps a tile of the result in registers while it runs down the shared dimension.
func (s strip) product() string {
	name := s.begin("product", "func(c *byte, cStep int, a *byte, aRowStep, aColStep int, b *byte, bStep, rows, depth int, add bool)")
	c, a, rowStep, colStep, bStep, rows := param("c"), param("a"), param("aRowStep"), param("aColStep"), param("bStep"), param("rows")
	triple, n := tripled(rowStep), len(s.pieces)
	const scalar, right = 0, 1
	sums := right + n
	tallest := min((s.set.vectorBytes/2-sums)/n, 8)
	for _, height := range slices.Compact([]int{tallest, 4, 1}) {
		inSteps(rows, height, func() {
			for r := range height {
				s.clearRow(sums + r*n)
			}
			b, left := param("b"), []reg.Register{copyOf(a)}
			if height > 4 {
				left = append(left, GP64())
				LEAQ(Mem{Base: a, Index: rowStep, Scale: 4}, left[1])
			}
			repeat(param("depth"), func() {
				s.loadRow(b, right)
				for r := range height {
					s.broadcast(fourRows(left[r/4], rowStep, triple, r%4), s.whole(scalar))
					for p := range n {
						s.fma(s.in(right, p), s.like(scalar, p), s.in(sums+r*n, p))
					}
				}
				for _, base := range left {
					ADDQ(colStep, base)
				}
				ADDQ(bStep, b)
			})
			store, old := newLabel(), copyOf(c)
			CMPB(stacked("add"), U8(0))
			JE(LabelRef(store))
			for r := range height {
				for p := range n {
					s.plus(s.at(old, p), s.in(sums+r*n, p), s.in(sums+r*n, p))
				}
				ADDQ(stacked("cStep"), old)
			}
			Label(store)
			for r := range height {
				s.storeRow(sums+r*n, c)
				ADDQ(stacked("cStep"), c)
				ADDQ(rowStep, a)
			}
		})
	}
	end()
	return name
}

func (s strip) add() string {
	name := s.begin("add", "func(dst *byte, dstStep, rows int, x *byte, xStep int, xRow *byte, xRowStep int, xCol *byte, xScale float64, y *byte, yStep int, yRow *byte, yRowStep int, yCol *byte, yScale float64)")
	const xFactor, yFactor, sum, term, xCols, yCols = 0, 1, 2, 3, 4, 8
	for i, operand := range []string{"x", "y"} {
		VMOVSD(stacked(operand+"Scale"), reg.X0)
		if s.size == narrow.size {
			VCVTSD2SS(reg.X0, reg.X0, reg.X0)
		}
		s.broadcast(reg.X0, s.whole(0))
		cols := param(operand + "Col")
		for p := range s.pieces {
			s.times(s.at(cols, p), s.like(0, p), s.in([]int{xCols, yCols}[i], p))
		}
	}
	dst, x, xRow, y, yRow := param("dst"), param("x"), param("xRow"), param("y"), param("yRow")
	steps := []reg.Register{param("dstStep"), param("xStep"), param("xRowStep"), param("yStep"), param("yRowStep")}
	repeat(param("rows"), func() {
		s.broadcast(Mem{Base: xRow}, s.whole(xFactor))
		s.broadcast(Mem{Base: yRow}, s.whole(yFactor))
		for p := range s.pieces {
			s.times(s.at(x, p), s.in(xCols, p), s.like(sum, p))
			s.times(s.at(y, p), s.in(yCols, p), s.like(term, p))
			s.times(s.like(sum, p), s.like(xFactor, p), s.like(sum, p))
			s.fma(s.like(term, p), s.like(yFactor, p), s.like(sum, p))
			VMOVUPS(s.like(sum, p), s.at(dst, p))
		}
		for i, pointer := range []reg.Register{dst, x, xRow, y, yRow} {
			ADDQ(steps[i], pointer)
		}
	})
	end()
	return name
}

func (s strip) dots() string {
	name := s.begin("dots", "func(sums, x *byte, xStep int, y *byte, yStep int, weights *byte, weightStep, rows int)")
	const weight, term, even, odd = 0, 1, 2, 6
	x, y, weights, rows := param("x"), param("y"), param("weights"), param("rows")
	xStep, yStep, weightStep := param("xStep"), param("yStep"), param("weightStep")
	row := func(sums int) {
		s.broadcast(Mem{Base: weights}, s.whole(weight))
		for p := range s.pieces {
			s.times(s.at(x, p), s.like(weight, p), s.like(term, p))
			s.fma(s.at(y, p), s.like(term, p), s.in(sums, p))
		}
		ADDQ(xStep, x)
		ADDQ(yStep, y)
		ADDQ(weightStep, weights)
	}
	s.clearRow(even)
	s.clearRow(odd)
	inSteps(rows, 2, func() { row(even); row(odd) })
	inSteps(rows, 1, func() { row(even) })

	spill, sums := AllocLocal(s.bytes), param("sums")
	for p, piece := range s.pieces {
		s.plus(s.in(even, p), s.in(odd, p), s.in(even, p))
		VMOVUPS(s.in(even, p), spill.Offset(piece.offset))
	}
	for j := 0; j < s.bytes/s.size; j += 2 {
		if s.size == narrow.size {
			VCVTPS2PD(spill.Offset(4*j), reg.X0)
		} else {
			VMOVUPS(spill.Offset(8*j), reg.X0)
		}
		VADDPD(Mem{Base: sums, Disp: 8 * j}, reg.X0, reg.X0)
		VMOVUPS(reg.X0, Mem{Base: sums, Disp: 8 * j})
	}
	end()
	return name
}

// indexed writes "gather" or "scatter".
func (s strip) indexed(kernel string) string {
	name := s.begin(kernel, "func(direct *byte, directStep int, indexed *byte, indexedStep int, index *int32, rows int)")
	direct, directStep, indexed, indexedStep, index := param("direct"), param("directStep"), param("indexed"), param("indexedStep"), param("index")
	repeat(param("rows"), func() {
		other := GP64()
		MOVLQSX(Mem{Base: index}, other)
		IMULQ(indexedStep, other)
		ADDQ(indexed, other)
		s.loadRow(direct, 0)
		for p := range s.pieces {
			s.plus(s.at(other, p), s.in(0, p), s.in(0, p))
		}
		s.storeRow(0, map[string]reg.Register{"gather": direct, "scatter": other}[kernel])
		ADDQ(directStep, direct)
		ADDQ(U8(4), index)
	})
	end()
	return name
}

func (s strip) laplace(weightType element) string {
	name := s.begin("laplace"+weightType.name, "func(dst *byte, dstStep int, own, x *byte, xStep int, start, col, ahead *int32, weights *byte, weightStep int, diagonal *byte, diagonalStep, rows int)")
	const weight, difference, ownRow, sums = 0, 1, 2, 6
	x, xStep, start, col, ahead, weightStep := param("x"), param("xStep"), param("start"), param("col"), param("ahead"), param("weightStep")
	own, entry, last := param("own"), GP64(), GP64()
	MOVLQSX(Mem{Base: start}, entry)
	weights := copyOf(entry)
	IMULQ(weightStep, weights)
	ADDQ(stacked("weights"), weights)
	repeat(param("rows"), func() {
		diagonal := param("diagonal")
		s.broadcast(Mem{Base: diagonal}, s.whole(weight))
		ADDQ(stacked("diagonalStep"), diagonal)
		MOVQ(diagonal, stacked("diagonal"))
		s.loadRow(own, ownRow)
		for p := range s.pieces {
			s.times(s.in(ownRow, p), s.like(weight, p), s.in(sums, p))
		}
		top, done := newLabel(), newLabel()
		ADDQ(U8(4), start)
		MOVLQSX(Mem{Base: start}, last)
		CMPQ(entry, last)
		JGE(LabelRef(done))
		Label(top)
		offset := GP64()
		MOVLQSX(Mem{Base: ahead, Index: entry, Scale: 4}, offset)
		IMULQ(xStep, offset)
		PREFETCHT0(Mem{Base: x, Index: offset, Scale: 1})
		if s.bytes > 32 && s.bytes != 64 { // The row may span two cache lines.
			PREFETCHT0(Mem{Base: x, Index: offset, Scale: 1, Disp: s.bytes - 1})
		}
		MOVLQSX(Mem{Base: col, Index: entry, Scale: 4}, offset)
		IMULQ(xStep, offset)
		if weightType.size == s.size {
			s.broadcast(Mem{Base: weights}, s.whole(weight))
		} else {
			half := vector(weight, max(s.pieces[0].bytes/2, 16))
			VBROADCASTSS(Mem{Base: weights}, half)
			VCVTPS2PD(half, s.whole(weight))
		}
		for p, piece := range s.pieces {
			s.minus(Mem{Base: x, Index: offset, Scale: 1, Disp: piece.offset}, s.in(ownRow, p), s.like(difference, p))
			s.fma(s.like(difference, p), s.like(weight, p), s.in(sums, p))
		}
		ADDQ(weightStep, weights)
		INCQ(entry)
		CMPQ(entry, last)
		JL(LabelRef(top))
		Label(done)
		dst := param("dst")
		s.storeRow(sums, dst)
		ADDQ(stacked("dstStep"), dst)
		MOVQ(dst, stacked("dst"))
		ADDQ(xStep, own)
	})
	end()
	return name
}

// convert changes the precision of four elements at a time; memory sets its pace.
func convert(name string, to, from element) {
	TEXT(name, NOSPLIT, "func(dst *byte, dstStep int, src *byte, srcStep, rows, cols int)")
	Pragma("noescape")
	dst, src, cols := param("dst"), param("src"), param("cols")
	repeat(param("rows"), func() {
		j, top := GP64(), newLabel()
		XORQ(j, j)
		Label(top)
		source := Mem{Base: src, Index: j, Scale: uint8(from.size)}
		if to.size == wide.size {
			VCVTPS2PD(source, reg.Y0)
		} else {
			VCVTPD2PSY(source, reg.X0)
		}
		VMOVUPS(vector(0, 4*to.size), Mem{Base: dst, Index: j, Scale: uint8(to.size)})
		ADDQ(U8(4), j)
		CMPQ(j, cols)
		JL(LabelRef(top))
		ADDQ(stacked("dstStep"), dst)
		ADDQ(stacked("srcStep"), src)
	})
	end()
}
