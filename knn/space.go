package knn

import (
	"cmp"
	"math"

	"github.com/fiedler/fiedler/internal/dense"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/principal"
	"github.com/fiedler/fiedler/internal/rows"
)

// space gives points in float32, near the origin and near unit scale.
type space struct {
	dims int
	// load fills a row of dst for each id.
	load func(dst block, ids []int32)
}

func (s space) fetch(memory *[]float32, ids []int32) block {
	points := resized(memory, len(ids), s.dims)
	s.load(points, ids)
	return points
}

// rawRows reads the caller's rows in place.
type rawRows[T kernel.Float] struct {
	x kernel.Block[T]
	// Each row counts as multiplied by scale, or under the cosine metric by its entry of factors.
	scale   T
	factors []T
}

func newRawRows[T kernel.Float](run parallel.Runner, x kernel.Block[T], metric Metric) (r rawRows[T], err error) {
	r = rawRows[T]{x: x}
	// A square that is out of range, or not finite, sends its row the slow way.
	lengths, zero := mem.Dirty[float64](x.Rows), make([]T, x.Cols)
	err = run.FirstError(x.Rows, rows.Chunk(x.Cols), func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			square := kernel.Apart(x.Row(i), zero, 1, 1)
			if lengths[i] = math.Sqrt(square); !(square > 1e-20 && square < 1e30) {
				if err := rows.CheckPart(x, i, i+1); err != nil {
					return err
				}
				lengths[i] = 0
				for _, v := range x.Row(i) {
					lengths[i] = finite(math.Hypot(lengths[i], float64(v)))
				}
			}
			if metric == Cosine && lengths[i] == 0 {
				return errZeroVector(i)
			}
		}
		return nil
	})
	largest := math.MaxFloat64
	if len(mem.Bytes(zero)) == 4*len(zero) {
		largest = math.MaxFloat32
	}
	if metric == Cosine {
		r.factors = linear.Map[T](run, lengths, func(length float64) float64 { return min(1/length, largest) })
	}
	longest := 0.0
	for _, length := range lengths {
		longest = max(longest, length)
	}
	// Around 2⁴⁰, no square overflows float32, and points far nearer each other than to an outlier are still told apart.
	_, exponent := math.Frexp(cmp.Or(longest, 1))
	r.scale = T(min(math.Ldexp(1, min(40-exponent, 1000)), math.Ldexp(1, math.Ilogb(largest))))
	return r, err
}

func (r rawRows[T]) factor(row int32) T {
	if r.factors != nil {
		return r.factors[row]
	}
	return r.scale
}

// measure works in the rows' own precision.
func (r rawRows[T]) measure(distances []float64, a int32, others []int32) {
	for place, b := range others { // Touching all rows first lets their cache misses overlap.
		distances[place] = float64(r.x.Data[int(b)*r.x.Stride])
	}
	own, factor, unit := r.x.Row(int(a)), r.factor(a), 1/float64(r.scale)
	for place, b := range others {
		square := kernel.Apart(own, r.x.Data[int(b)*r.x.Stride:], factor, r.factor(b))
		if distances[place] = square / 2; r.factors == nil {
			distances[place] = finite(math.Sqrt(square) * unit)
		}
	}
}

// rounding relates the distances in [rawRows.space] to the true ones.
type rounding struct {
	// scale is the space's unit, and shift the most by which scaling a row to length 1 can misplace it.
	scale, shift float64
}

func (r rawRows[T]) rounding() rounding {
	if r.factors == nil {
		return rounding{scale: float64(r.scale)}
	}
	shift := kernel.Slack(r.x.Cols)
	if _, narrow := any(r.x).(block); !narrow {
		shift *= 0x1p-29 // The ratio of the two precisions.
	}
	return rounding{scale: 1, shift: shift}
}

// space moves the origin to one of the rows, before any rounding to float32.
func (r rawRows[T]) space(origin int32) space {
	from, originScale := r.x.Row(int(origin)), r.factor(origin)
	if _, narrow := any(r.x).(block); narrow && r.x.Cols > treeUpTo {
		return space{r.x.Cols, func(dst block, ids []int32) {
			var factors [8]T // So many rows stay in the cache between the copy and the sum.
			for lo := 0; lo < len(ids); lo += len(factors) {
				part := any(dst.Slice(lo, min(lo+len(factors), len(ids)))).(kernel.Block[T])
				for place, id := range ids[lo:][:part.Rows] {
					factors[place] = r.factor(id)
					copy(part.Row(place), r.x.Row(int(id)))
				}
				kernel.Add(part, part.Times(1).ByRow(factors[:]), repeated(from, part.Rows).Times(-float64(originScale)))
			}
		}}
	}
	return space{r.x.Cols, func(dst block, ids []int32) {
		for place, id := range ids { // Touching all rows first lets their cache misses overlap.
			dst.Data[place*dst.Stride] = float32(r.x.Data[int(id)*r.x.Stride])
		}
		for place, id := range ids {
			out, scale := dst.Row(place), r.factor(id)
			for c, v := range r.x.Row(int(id)) {
				out[c] = float32(v*scale - from[c]*originScale)
			}
		}
	}}
}

// projected returns the space on its leading principal axes, which a few power steps find from a sample.
func (s space) projected(run parallel.Runner, sample []int32, all []int32, total, dims int) space {
	x := dense.New(len(sample), s.dims)
	kernel.Copy(x, s.fetch(new([]float32), sample))
	axes := principal.Span(run, x, dims)
	narrowAxes := kernel.Wrap(kernel.Convert[float32](axes.Data), dims)
	y := kernel.DirtyBlock[float32](total, dims)
	memory := parallel.PerWorker(run, func() *[2][]float32 { return new([2][]float32) })
	run.For(len(all), 48, func(worker, lo, hi int) {
		part := resized(&memory(worker)[1], hi-lo, dims)
		kernel.Mul(part, s.fetch(&memory(worker)[0], all[lo:hi]), narrowAxes)
		for place, id := range all[lo:hi] {
			copy(y.Row(int(id)), part.Row(place))
		}
	})
	return space{dims, func(dst block, ids []int32) {
		dst.Clear()
		kernel.Gather(dst, y, ids)
	}}
}
