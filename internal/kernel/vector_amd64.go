//go:build !noasm

package kernel

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// strip is the generated code for a run of columns of one width. Steps are in bytes.
type strip struct {
	cols    int
	product func(c *byte, cStep int, a *byte, aRowStep, aColStep int, b *byte, bStep, rows, depth int, add bool)
	// The widest strips have either a product or all the rest.
	add             func(dst *byte, dstStep, rows int, x *byte, xStep int, xRow *byte, xRowStep int, xCol *byte, xScale float64, y *byte, yStep int, yRow *byte, yRowStep int, yCol *byte, yScale float64)
	dots            func(sums, x *byte, xStep int, y *byte, yStep int, weights *byte, weightStep, rows int)
	gather, scatter func(direct *byte, directStep int, indexed *byte, indexedStep int, index *int32, rows int)
	// laplace takes weights of the block's type, and laplaceNarrow float32 weights.
	laplace, laplaceNarrow func(dst *byte, dstStep int, own, x *byte, xStep int, start, col, ahead *int32, weights *byte, weightStep int, diagonal *byte, diagonalStep, rows int)
}

// instructionSet is the generated code for one kind of processor.
type instructionSet struct {
	name         string
	narrow, wide []strip // Widest first.
	measure      measures
	reaches      reachTests
	insert       func(best *float64, k int, keys *float64, count int)
	rotate       func(last *float64, rotations *byte, count int)
}

// These are indexed by [Group.metric].
type (
	measures   [2]func(keys, queries, bounds, rows *float64, ids *int32, count, dims int, idMask uint64) int
	reachTests [2]func(queries, bounds, box *float64, dims int, idMask uint64) bool
)

var active = supported()[0]

// supported returns the sets that this processor runs, best first.
func supported() (sets []*instructionSet) {
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512DQ {
		sets = append(sets, &avx512)
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		sets = append(sets, &avx2)
	}
	return append(sets, &instructionSet{name: "go"})
}

// Name returns the kernel set in use.
func Name() string { return active.name }

func size[T Float]() int { return int(unsafe.Sizeof(T(0))) }

func address[T any](value *T) *byte { return (*byte)(unsafe.Pointer(value)) }

// at returns the address of column j in the first row, and the step between rows.
func (b Block[T]) at(j int) (*byte, int) {
	_ = b.Data[(b.Rows-1)*b.Stride+b.Cols-1]
	return address(&b.Data[j]), b.Stride * size[T]()
}

// nextStrip returns the widest strip of at most cols columns, or nil.
func nextStrip[T Float](cols int, forProduct bool) *strip {
	strips := active.narrow
	if size[T]() == 8 {
		strips = active.wide
	}
	for i := range strips {
		if s := &strips[i]; s.cols <= cols && (forProduct && s.product != nil || !forProduct && s.add != nil) {
			return s
		}
	}
	return nil
}

// eachStrip covers as many of the block's columns as it can, and returns their number.
func eachStrip[T Float](b Block[T], forProduct bool, apply func(s *strip, j int)) (j int) {
	for b.Rows > 0 {
		s := nextStrip[T](b.Cols-j, forProduct)
		if s == nil {
			break
		}
		apply(s, j)
		j += s.cols
	}
	return j
}

const widestStrip = 32

var (
	narrowOnes = [widestStrip]float32{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}
	wideOnes   = [widestStrip / 2]float64{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}
	zero       float64
)

// factors returns the address and step of values[lo:hi]. Nil values are ones, with a step of zero.
func factors[T Float](values []T, lo, hi int) (*byte, int) {
	switch {
	case values != nil:
		return address(unsafe.SliceData(values[lo:hi])), size[T]()
	case size[T]() == 4:
		return address(&narrowOnes), 0
	}
	return address(&wideOnes), 0
}

func (t *Term[T]) operand(j, cols, rows int) (data *byte, step int, row *byte, rowStep int, col *byte) {
	data, step = t.block.Slice(0, rows).at(j)
	row, rowStep = factors(t.rows, 0, rows)
	col, _ = factors(t.cols, j, j+cols)
	return data, step, row, rowStep, col
}

func addVector[T Float](dst Block[T], x, y Term[T]) int {
	return eachStrip(dst, false, func(s *strip, j int) {
		out, outStep := dst.at(j)
		xs, xStep, xRow, xRowStep, xCol := x.operand(j, s.cols, dst.Rows)
		ys, yStep, yRow, yRowStep, yCol := y.operand(j, s.cols, dst.Rows)
		s.add(out, outStep, dst.Rows, xs, xStep, xRow, xRowStep, xCol, x.scale, ys, yStep, yRow, yRowStep, yCol, y.scale)
	})
}

func dotsVector[T Float](sums []float64, x, y Block[T], weights []T) int {
	return eachStrip(x, false, func(s *strip, j int) {
		xs, xStep := x.at(j)
		ys, yStep := y.Slice(0, x.Rows).at(j)
		ws, wStep := factors(weights, 0, x.Rows)
		s.dots(address(&sums[j : j+s.cols][0]), xs, xStep, ys, yStep, ws, wStep, x.Rows)
	})
}

func convertVector[T, U Float](dst Block[T], src Block[U]) int {
	cols := dst.Cols &^ 3
	if active.narrow == nil || cols == 0 || dst.Rows == 0 {
		return 0
	}
	to, toStep := dst.at(0)
	from, fromStep := src.Slice(0, dst.Rows).at(0)
	if size[T]() == 8 {
		widen(to, toStep, from, fromStep, dst.Rows, cols)
	} else {
		round(to, toStep, from, fromStep, dst.Rows, cols)
	}
	return cols
}

func indexedVector[T Float](direct, indexed Block[T], index []int32, scatter bool) int {
	direct = direct.Slice(0, len(index))
	return eachStrip(direct, false, func(s *strip, j int) {
		run := s.gather
		if scatter {
			run = s.scatter
		}
		a, aStep := direct.at(j)
		b, bStep := indexed.at(j)
		run(a, aStep, b, bStep, &index[0], len(index))
	})
}

func rotateVector(panel []float64, rotations []Rotation) bool {
	if count := len(rotations); active.rotate != nil && count > 0 {
		active.rotate(&panel[count*Lanes:][:Lanes][0], address(&rotations[count-1]), count)
	}
	return active.rotate != nil
}

func reflectVector(row []float64, r *Reflection, from, own int) (dot float64, done int) {
	if done = len(row) &^ 3; active.rotate == nil || done == 0 {
		return 0, 0
	}
	part := func(values []float64) *float64 { return &values[from : from+done][0] }
	return reflectRow(&row[0], part(r.U), part(r.W), part(r.Next), part(r.Image), done/4, r.U[own], r.W[own], r.Next[own]), done
}

func productVector[T Float](c Block[T], a strided[T], b Block[T], add bool) int {
	_ = a.data[(c.Rows-1)*a.rowStep+(b.Rows-1)*a.colStep]
	return eachStrip(c, true, func(s *strip, j int) {
		cs, cStep := c.at(j)
		bs, bStep := b.at(j)
		s.product(cs, cStep, address(&a.data[0]), a.rowStep*size[T](), a.colStep*size[T](), bs, bStep, c.Rows, b.Rows, add)
	})
}

func laplaceVector[T Float](dst Block[T], w *Sparse, diagonal []T, x Block[T], first int) int {
	// A graph without locality waits on memory, so rows are prefetched this many entries early.
	const lookAhead = 32
	last := first + dst.Rows
	col := unsafe.SliceData(w.Col)
	ahead := col
	if int(w.Start[last])+lookAhead < len(w.Col) {
		ahead = &w.Col[lookAhead]
	}
	d, dStep := address(&zero), 0
	if diagonal != nil {
		d, dStep = factors(diagonal, first, last)
	}
	return eachStrip(dst, false, func(s *strip, j int) {
		run := s.laplaceNarrow
		weights, weightStep := factors(w.Narrow, 0, len(w.Col))
		if size[T]() == 8 && (w.Wide != nil || w.Narrow == nil) {
			run = s.laplace
			weights, weightStep = factors(w.Wide, 0, len(w.Col))
		}
		out, outStep := dst.at(j)
		own, _ := x.Slice(first, last).at(j)
		xs, xStep := x.at(j)
		run(out, outStep, own, xs, xStep, &w.Start[first], col, ahead, weights, weightStep, d, dStep, dst.Rows)
	})
}

func (g *Group) metric() int {
	if g.manhattan {
		return 1
	}
	return 0
}

func measureVector(g *Group, rows []float64, ids []int32) (kept int, ok bool) {
	if active.insert == nil || len(ids) == 0 {
		return 0, false
	}
	_, _ = rows[len(ids)*g.dims-1], g.keys[len(ids)*Lanes-1]
	return active.measure[g.metric()](&g.keys[0], &g.queries[0], &g.bounds()[0], &rows[0], &ids[0], len(ids), g.dims, g.idMask), true
}

func insertVector(best, keys []float64) bool {
	if active.insert != nil {
		active.insert(&best[0], len(best)/Lanes, &keys[0], len(keys)/Lanes)
	}
	return active.insert != nil
}

func reachesVector(g *Group, box []float64) (reaches, ok bool) {
	if active.insert == nil {
		return false, false
	}
	return active.reaches[g.metric()](&g.queries[0], &g.bounds()[0], &box[:2*g.dims][0], g.dims, g.idMask), true
}

func belowVector(places []int32, values []float32, limit float32) (found, done int) {
	const most = 2048
	for end := len(values) &^ 7; active.narrow != nil && done < end; {
		count := min(end-done, most)
		added := below(&places[found], &values[done], count, limit)
		for i := 0; i < added && done > 0; i++ {
			places[found+i] += int32(done)
		}
		found, done = found+added, done+count
	}
	return found, done
}

func enlistVector(list Shortlist, values []float32, ids, places []int32, offset float32) bool {
	if active.narrow != nil {
		_ = ids[places[len(places)-1]]
		enlist(&list[0], len(list)/4, &values[0], &ids[0], &places[0], len(places), offset)
	}
	return active.narrow != nil
}

func decayVector(values []float64, least float64) int {
	if active.narrow == nil || len(values) < 4 {
		return 0
	}
	decay(&values[0], len(values)/4, least)
	return len(values) &^ 3
}

func apartVector[T Float](a, b []T, aScale, bScale T) (sum float64, done int) {
	lanes := 32 / size[T]()
	if active.narrow == nil || len(a) < lanes {
		return 0, 0
	}
	var sums [8]T
	if lanes == 8 {
		apartnarrow(address(&sums), address(&a[0]), address(&b[0]), len(a)/lanes, address(&aScale), address(&bScale))
	} else {
		apartwide(address(&sums), address(&a[0]), address(&b[0]), len(a)/lanes, address(&aScale), address(&bScale))
	}
	return float64((sums[0] + sums[1]) + (sums[2] + sums[3]) + ((sums[4] + sums[5]) + (sums[6] + sums[7]))), len(a) / lanes * lanes
}
