package dense

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/parallel"
)

// tridiagonal is a symmetric matrix, divided by unit, after the reflections I − u·uᵀ.
type tridiagonal struct {
	diagonal, off []float64
	unit          float64
	// Row i of reflectors is u for the rows after i. Its row of combined
	// allows for the later reflections of its band, so that a band takes two products.
	reflectors, combined Matrix
}

const band = 12

// tridiagonalize reads the upper triangle of a.
func tridiagonalize(run parallel.Runner, a Matrix) *tridiagonal {
	// Zeros past the last column let every run of a row have a length that the vector code covers.
	n, width := a.Rows, a.Rows+3
	t := &tridiagonal{diagonal: make([]float64, n), off: make([]float64, n), reflectors: New(n, width), combined: New(n, width)}
	rest, largest := t.combined, uint64(0)
	for i := range n {
		for _, v := range a.Row(i)[i:] {
			largest = max(largest, math.Float64bits(math.Abs(v)))
		}
	}
	if math.Float64frombits(largest)*0 != 0 {
		parallel.Abort(errEigen)
	}
	t.unit = math.Ldexp(1, max(math.Ilogb(math.Float64frombits(largest)), -1000))
	for i := range n {
		floats.ScaleTo(rest.Row(i)[i:n], 1/t.unit, a.Row(i)[i:])
	}
	vectors := New(3, width)
	r, zeros := &kernel.Reflection{U: vectors.Row(0), W: vectors.Row(1), Image: vectors.Row(2)}, vectors.Row(0)
	for i := range n {
		run.Check()
		r.Next = zeros
		r.Apply(rest.Row(i), i, n)
		t.diagonal[i], r.Next = rest.Row(i)[i], t.reflectors.Row(i)
		u := r.Next[i+1 : n]
		if square := floats.Dot(rest.Row(i)[i+1:n], rest.Row(i)[i+1:n]); square > 1e-280 {
			copy(u, rest.Row(i)[i+1:])
			length := math.Copysign(math.Sqrt(square), u[0])
			t.off[i], u[0] = -length, u[0]+length
			floats.Scale(1/math.Sqrt(length*u[0]), u)
		}
		clear(r.Image)
		for j := i + 1; j < n; j++ {
			r.Apply(rest.Row(j), j, n)
		}
		floats.AddScaledTo(r.W[i+1:n], r.Image[i+1:n], -floats.Dot(u, r.Image[i+1:n])/2, u)
		r.U = r.Next
	}
	for i := n - 1; i >= 0; i-- {
		u, combined := t.reflectors.Row(i), t.combined.Row(i)
		floats.ScaleTo(combined, -1, u)
		for j := i + 1; j%band != 0 && j < n; j++ {
			floats.AddScaled(combined[j:], -floats.Dot(u[j:], t.reflectors.Row(j)[j:]), t.combined.Row(j)[j:])
		}
	}
	return t
}

// unreflect turns columns that belong to the tridiagonal matrix into those of the original.
func (t *tridiagonal) unreflect(x Matrix) {
	n, weights := x.Rows, New(band, x.Cols)
	for lo := (n - 1) / band * band; lo >= 0; lo -= band {
		hi := min(lo+band, n)
		kernel.Mul(weights.Slice(0, hi-lo), t.combined.Slice(lo, hi).Columns(lo, n), x.Slice(lo, n))
		kernel.GramAdd(x.Slice(lo, n), t.reflectors.Slice(lo, hi).Columns(lo, n), weights.Slice(0, hi-lo))
	}
}
