package eigs

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/internal/dense"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
)

// Operator is a symmetric N×N matrix that is known only by its product.
type Operator struct {
	N int
	// Apply sets dst = A·x. Both are contiguous, with N rows, and dst starts as zeros.
	// It is called on one goroutine, and must neither change x nor keep either.
	Apply func(dst, x *mat.Dense)
}

// Dims returns N twice.
func (o Operator) Dims() (rows, columns int) { return o.N, o.N }

// At returns one entry, at the cost of a product. The solvers never call it.
func (o Operator) At(i, j int) float64 {
	dst, x := mat.NewDense(o.N, 1, nil), mat.NewDense(o.N, 1, nil)
	x.Set(j, 0, 1)
	o.Apply(dst, x)
	return dst.At(i, 0)
}

// T returns the operator itself.
func (o Operator) T() mat.Matrix { return o }

// call runs a function of the caller's on contiguous blocks, of which dst is zero, and checks what it returns.
func (p *problem) call(name string, f func(dst, x *mat.Dense), dst, x dense.Matrix) {
	p.Run.Check()
	size := x.Rows * x.Cols
	given := mat.NewDense(x.Rows, x.Cols, dst.Data[:size:size])
	f(given, mat.NewDense(x.Rows, x.Cols, x.Data[:size:size]))
	raw := given.RawMatrix()
	if raw.Rows != x.Rows || raw.Cols != x.Cols {
		parallel.Abort(fmt.Errorf("the %s returned a %d×%d matrix for a %d×%d one", name, raw.Rows, raw.Cols, x.Rows, x.Cols))
	}
	if &raw.Data[0] != &dst.Data[0] { // It gave the matrix other memory.
		linear.Copy(p.Space, dst, dense.Matrix{Data: raw.Data, Rows: raw.Rows, Cols: raw.Cols, Stride: raw.Stride})
	}
	if err := rows.Check(p.Run, dst); err != nil {
		parallel.Abort(fmt.Errorf("in what the %s returned, %w", name, err))
	}
}

func (p *problem) adoptOperator(o Operator) error {
	if o.N < 1 || o.N >= math.MaxInt32 || o.Apply == nil {
		return errors.New("an operator needs a size of at least 1 and a product")
	}
	p.Pencil = &linear.Pencil[float64]{N: o.N, Apply: func(dst, x dense.Matrix) {
		if strided := x; x.Stride != x.Cols {
			x = kernel.DirtyBlock[float64](x.Rows, x.Cols)
			linear.Copy(p.Space, x, strided)
		}
		p.call("operator", o.Apply, dst, x)
	}}
	x, ax := dense.New(o.N, 4), dense.New(o.N, 4)
	p.Randomize(x, p.options.Seed)
	p.Apply(ax, x)
	p.summary.Products += x.Cols
	for _, v := range ax.Data {
		p.upper = max(p.upper, math.Abs(v))
	}
	gram := p.Gram(x, ax, nil)
	// The allowance is for a product that works in float32.
	if uv, vu := gram.Row(0)[1], gram.Row(1)[0]; math.Abs(uv-vu) > 1e-6*p.upper*math.Sqrt(float64(o.N)) {
		return fmt.Errorf("the operator is not symmetric: for two random vectors, uᵀ·A·v is %.6g but vᵀ·A·u is %.6g", uv, vu)
	}
	return nil
}

// withMargin turns the result of [problem.estimateEnds] into bounds that very likely hold.
func withMargin(lowest, highest float64) (lower, upper float64) {
	margin := 0.03 * (highest - lowest)
	return lowest - margin, highest + margin
}

// estimateEnds returns values just inside the ends of the spectrum, from a few steps of plain Lanczos.
func (p *problem) estimateEnds() (lowest, highest float64) {
	const cols, steps = 4, 20
	inverseMass := linear.Inverses(p.Run, p.Mass)
	v, old := dense.New(p.N, cols), dense.New(p.N, cols)
	p.Randomize(v, p.options.Seed+1)
	// The first column is enough. The others only fill the vector registers.
	tridiagonal, size := dense.New(steps, steps), 0
	for length, oldLength := math.Sqrt(p.Dots(v, v, p.Mass)[0]), 1.0; size < min(steps, p.N); {
		product := p.Product(v)
		p.Each(p.N, cols, func(t *linear.Tile[float64]) {
			product(t.Scratch, t.Lo)
			kernel.Add(t.Of(old), t.Scratch.Times(1/length).ByRow(t.Factors(inverseMass)), t.Of(old).Times(-length/oldLength))
		})
		alpha := p.Dots(v, old, p.Mass)[0] / length
		p.Each(p.N, cols, func(t *linear.Tile[float64]) {
			kernel.Add(t.Of(old), t.Of(old).Times(1), t.Of(v).Times(-alpha/length))
		})
		v, old = old, v
		length, oldLength = math.Sqrt(p.Dots(v, v, p.Mass)[0]), length
		p.summary.Products += cols
		tridiagonal.Row(size)[size] = alpha
		if size++; size == steps || length <= 1e-12*math.Abs(alpha) {
			break
		}
		tridiagonal.Row(size - 1)[size] = length
	}
	small := dense.New(size, size)
	kernel.Copy(small, tridiagonal.Slice(0, size).Columns(0, size))
	values := dense.Decompose(p.Run, small).Values
	return values[0], values[size-1]
}
