package eigs

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/fiedler/fiedler/internal/dense"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/rows"
)

// finish measures the pairs afresh, fills in the summary, and returns the vectors as the caller sees them.
func finish[Out kernel.Float](p *problem, found estimate) (kernel.Block[Out], error) {
	if found.narrow.Data != nil {
		return finishFrom[Out](p, found.narrow, found)
	}
	return finishFrom[Out](p, found.wide, found)
}

func finishFrom[Out, T kernel.Float](p *problem, x kernel.Block[T], found estimate) (kernel.Block[Out], error) {
	var m measured
	if found.residuals != nil {
		m = measured{found.values[:p.k], found.residuals, slices.Repeat([]float64{1}, p.k)}
	} else {
		m = measure(p, x, found.values, p.k)
	}
	if p.isLaplacian() && p.deflated == 0 && p.known.Cols == 0 && useNullVectors(p, x, m) {
		m = measure(p, x, m.values, p.k)
	}
	order := rows.Identity(p.Run, p.k)[p.deflated:]
	value := func(column int32) float64 { return p.unit*(m.values[column]+p.offset) + 0 }
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(value(a), value(b)) })
	s := &p.summary
	for _, column := range order {
		s.Values, s.Residuals = append(s.Values, value(column)), append(s.Residuals, math.Abs(p.unit)*m.residuals[column])
		if found.settled || m.residuals[column] <= p.tolerance(m.values[column]) || int(column) < p.known.Cols {
			s.Converged++
		}
	}
	vectors := export[Out](p, x, order, m.lengths)
	switch {
	case s.Converged < len(order):
		return vectors, fmt.Errorf("%w: %d of %d pairs converged in %d iterations, and the largest residual is %.2g",
			ErrNotConverged, s.Converged, len(order), s.Iterations, slices.Max(s.Residuals))
	case found.incomplete:
		return vectors, fmt.Errorf("%w: %d pairs converged in %d iterations, but the search for others, such as further copies of a repeated eigenvalue, did not end",
			ErrNotConverged, s.Converged, s.Iterations)
	}
	return vectors, nil
}

// useNullVectors replaces the null vectors that an iteration found by one for each
// component, and reports whether there were any.
func useNullVectors[T kernel.Float](p *problem, x kernel.Block[T], m measured) bool {
	var zeros []int
	for j, value := range m.values {
		if math.Abs(value+p.offset) <= 1e-14*p.norm {
			zeros = append(zeros, j)
		}
	}
	if len(zeros) == 0 || len(zeros) > p.graph.Components {
		return false
	}
	// A vector of a tiny value is mixed with the null space, by rounding errors over that value.
	null, space := kernel.Wrap(kernel.Convert[T](p.nullVectors(len(zeros)).Data), len(zeros)), linear.NewSpace[T](p.Run)
	x = x.Columns(0, len(m.values))
	overlap := kernel.Wrap(kernel.Convert[T](space.Gram(null, x, kernel.Convert[T](p.Mass)).Data), x.Cols)
	kernel.Set(overlap, overlap.Times(-1))
	space.Each(p.N, x.Cols, func(t *linear.Tile[T]) { kernel.MulAdd(t.Of(x), t.Of(null), overlap) })
	for c, j := range zeros {
		kernel.Copy(x.Columns(j, j+1), null.Columns(c, c+1))
	}
	return true
}

// measured holds the Rayleigh quotient, the residual and the B-length of some vectors.
type measured struct{ values, residuals, lengths []float64 }

// measure works in float64 on the first count columns. Guesses at the values may save it a pass.
func measure[T kernel.Float](p *problem, x kernel.Block[T], guesses []float64, count int) (m measured) {
	strip := 16
	if fits := len(p.spare) / 8 / p.N &^ 3; isNarrow[T]() && fits >= 8 {
		strip = min(strip, fits)
	}
	weights := linear.Inverses(p.Run, p.Mass)
	if p.randomWalk {
		weights = linear.Map[float64](p.Run, weights, func(w float64) float64 { return w * w })
	}
	var widened dense.Matrix
	for lo := 0; lo < count; lo += strip {
		cols := min(strip, kernel.Padded(count-lo), x.Cols-lo)
		part, wide := any(x.Columns(lo, lo+cols)).(dense.Matrix)
		if !wide {
			if widened.Data == nil {
				widened = kernel.Wrap(mem.Reuse[float64](p.spare, p.N*cols), cols)
			}
			part = widened.Reshape(p.N, cols)
			linear.Copy(p.Space, part, x.Columns(lo, lo+cols))
		}
		values := make([]float64, cols)
		copy(values, guesses[min(lo, len(guesses)):])
		residuals, lengths := p.measureStrip(part, values, weights)
		used := min(cols, count-lo)
		m = measured{append(m.values, values[:used]...), append(m.residuals, residuals[:used]...), append(m.lengths, lengths[:used]...)}
	}
	return m
}

// measureStrip corrects the values in place.
func (p *problem) measureStrip(x dense.Matrix, values, weights []float64) (residuals, lengths []float64) {
	cols, product := x.Cols, p.Product(x)
	residuals, lengths = make([]float64, cols), make([]float64, cols)
	for pass, again := 0, true; again && pass < 2; pass++ {
		_, sums := p.Reduce(linear.Pass{Rows: p.N, Width: cols, Sums: 4 * cols}, func(t *linear.Tile[float64]) {
			product(t.Scratch, t.Lo)
			kernel.Add(t.Scratch, t.Scratch.Times(1), t.Of(x).Times(-1).ByRow(t.Factors(p.Mass)).ByColumn(values))
			kernel.Dots(t.Sums, t.Of(x), t.Of(x), t.Factors(p.Mass))
			kernel.Dots(t.Sums[cols:], t.Of(x), t.Scratch, nil)
			kernel.Dots(t.Sums[2*cols:], t.Scratch, t.Scratch, t.Factors(weights))
			if p.randomWalk {
				kernel.Dots(t.Sums[3*cols:], t.Of(x), t.Of(x), nil)
			}
		})
		p.summary.Products += cols
		again = p.randomWalk
		for j, square := range sums[:cols] {
			if square == 0 {
				continue
			}
			// Correcting the value takes its own square off the residual's, unless that cancels.
			change := sums[cols+j] / square
			values[j], lengths[j] = values[j]+change, math.Sqrt(square)
			residuals[j] = math.Sqrt(max(sums[2*cols+j]/square-change*change, 0))
			again = again || residuals[j] < 1e-4*math.Abs(change)
			if p.randomWalk {
				residuals[j] = math.Sqrt(sums[2*cols+j] / sums[3*cols+j])
			}
		}
	}
	return residuals, lengths
}

// export returns the columns in order, each at length 1 with its sign fixed, in the caller's rows.
func export[Out, T kernel.Float](p *problem, x kernel.Block[T], order []int32, lengths []float64) kernel.Block[Out] {
	factors := make([]float64, len(order))
	for j, column := range order {
		factors[j] = 1 / lengths[column]
		for i := range p.N {
			node := p.nodeOf(i)
			if v := float64(x.Row(node)[column]) * factors[j]; v*v*p.MassAt(node)*float64(p.N) >= 0.3*0.3 {
				factors[j] = math.Copysign(factors[j], v)
				break
			}
		}
	}
	dst := kernel.Wrap(mem.Reuse[Out](p.spare, p.N*len(order)), len(order))
	p.Run.For(p.N, rows.Chunk(len(order)), func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			node := p.nodeOf(i)
			from, to, scale := x.Row(node), dst.Row(i), p.stretchAt(node)
			for j, column := range order {
				to[j] = Out(float64(from[column])*scale*factors[j] + 0)
			}
		}
	})
	return dst
}
