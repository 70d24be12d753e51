package principal

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/dense"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
)

// Sketch returns the chosen rows of x, which are finite, on at most count leading axes. The origin is one of the rows,
// and the unit is near their spread, whatever the data's own. With directions, each row first gets length 1.
func Sketch[T kernel.Float](run parallel.Runner, x kernel.Block[T], chosen []int32, count int,
	directions bool) kernel.Block[float32] {
	const samples, chunk = 2048, 48
	sample := rows.Spaced(chosen, samples)
	from := newFrame(run, x, sample, directions)
	sketch := kernel.DirtyBlock[float32](len(chosen), min(count, x.Cols))
	if x.Cols <= count {
		run.For(len(chosen), rows.Chunk(x.Cols), func(_, lo, hi int) { from.load(sketch.Slice(lo, hi), chosen[lo:hi]) })
		return sketch
	}
	loaded, training := kernel.DirtyBlock[float32](len(sample), x.Cols), dense.New(len(sample), x.Cols)
	from.load(loaded, sample)
	kernel.Copy(training, loaded)
	axes := kernel.Wrap(kernel.Convert[float32](Span(run, training, count).Data), count)
	buffers := parallel.PerWorker(run, func() kernel.Block[float32] { return kernel.DirtyBlock[float32](chunk, x.Cols) })
	run.For(len(chosen), chunk, func(worker, lo, hi int) {
		part := buffers(worker).Slice(0, hi-lo)
		from.load(part, chosen[lo:hi])
		kernel.Mul(sketch.Slice(lo, hi), part, axes)
	})
	return sketch
}

// frame moves and scales rows before they are rounded to float32.
type frame[T kernel.Float] struct {
	x          kernel.Block[T]
	directions bool
	// A row x becomes (x/2 − origin/2)·scale. Halving keeps the difference finite.
	origin kernel.Block[T]
	scale  T
}

func newFrame[T kernel.Float](run parallel.Runner, x kernel.Block[T], sample []int32, directions bool) frame[T] {
	middle := int(sample[len(sample)/2])
	f := frame[T]{x: x, directions: directions, origin: x.Slice(middle, middle+1), scale: 1}
	var offsets []T
	for _, i := range rows.Spaced(sample, 64) {
		for c, v := range x.Row(int(i)) {
			offsets = append(offsets, v/2-f.origin.Data[c]/2)
		}
	}
	_, largest := rows.Magnitudes(run, offsets)
	if scale := T(1 / largest); !math.IsInf(float64(scale), 0) {
		f.scale = scale
	}
	return f
}

func (f frame[T]) load(dst kernel.Block[float32], chosen []int32) {
	// An outlier is drawn in to this distance, where sums of squares still fit float32.
	const farthest = 1e12
	offset := kernel.DirtyBlock[T](1, f.x.Cols)
	for place, i := range chosen {
		out := dst.Slice(place, place+1)
		if f.directions {
			rows.Unit(out.Row(0), f.x.Row(int(i)))
			continue
		}
		kernel.Add(offset, f.x.Slice(int(i), int(i)+1).Times(0.5), f.origin.Times(-0.5))
		if kernel.Apart(offset.Data, offset.Data, f.scale, 0) < farthest*farthest {
			kernel.Set(offset, offset.Times(float64(f.scale)))
		} else {
			rows.Unit(offset.Data, offset.Data)
			kernel.Set(offset, offset.Times(farthest))
		}
		kernel.Copy(out, offset)
	}
}

// SparseSketch returns the directions of the chosen rows of x on its count leading singular vectors, as latent
// semantic analysis does. Their lengths would only say how much of each row those few vectors hold.
func SparseSketch(run parallel.Runner, x *csr.Matrix, chosen []int32, count int) kernel.Block[float32] {
	const samples = 20_000
	sample := rows.Spaced(chosen, samples)
	// Only the columns that the sample uses get a place, counted from 1, on the axes.
	place, used := make([]int32, x.Cols), 0
	for _, i := range sample {
		for _, column := range x.Row(int(i)) {
			if place[column] == 0 {
				used++
				place[column] = int32(used)
			}
		}
	}
	training := unitRows(run, x, sample, place, used+1)
	transposed := training.Transposed(run)
	times := func(image, axes dense.Matrix) { multiply(run, image, training, axes) }
	back := func(image dense.Matrix) dense.Matrix {
		axes := dense.New(used+1, count)
		multiply(run, axes, transposed, image)
		return axes
	}
	axes := leading(linear.NewSpace[float64](run), len(sample), count, times, back)
	image, sketch := dense.New(len(chosen), count), kernel.DirtyBlock[float32](len(chosen), count)
	multiply(run, image, unitRows(run, x, chosen, place, used+1), axes)
	for i := range chosen {
		rows.Unit(sketch.Row(i), image.Row(i))
	}
	return sketch
}

// unitRows returns the chosen rows at length 1, with each column at its place, or dropped if that is 0.
func unitRows(run parallel.Runner, x *csr.Matrix, chosen, place []int32, columns int) *csr.Matrix {
	m := csr.Collect(run, len(chosen), csr.Wide, func(_, row int, out *csr.Appender) {
		i := chosen[row]
		for p := x.Start[i]; p < x.Start[i+1]; p++ {
			if column := place[x.Col[p]]; column > 0 {
				out.Append(column, x.Weight(p))
			}
		}
	})
	m.Cols = columns
	for i := range m.Rows {
		values := m.Wide[m.Start[i]:m.Start[i+1]]
		rows.Unit(values, values)
	}
	return m
}

// multiply sets dst = m·x.
func multiply(run parallel.Runner, dst dense.Matrix, m *csr.Matrix, x dense.Matrix) {
	run.For(m.Rows, 256, func(_, lo, hi int) {
		dst.Slice(lo, hi).Clear()
		for i := lo; i < hi; i++ {
			for p := m.Start[i]; p < m.Start[i+1]; p++ {
				floats.AddScaled(dst.Row(i), m.Wide[p], x.Row(int(m.Col[p])))
			}
		}
	})
}
