package eigs

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/internal/dense"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/rows"
)

func (p *problem) nodeOf(row int) int { return rows.At(p.graph.Node, row) }

// stretchAt returns the factor from a node's entry of x to the caller's.
func (p *problem) stretchAt(node int) float64 {
	if p.stretch == nil {
		return math.Sqrt(p.massScale)
	}
	return math.Sqrt(p.stretch[node] * p.massScale)
}

// internal converts vectors of the caller's.
func (p *problem) internal(name string, m mat.Matrix) (dense.Matrix, error) {
	n, cols := m.Dims()
	if n != p.N {
		return dense.Matrix{}, fmt.Errorf("%s has %d rows, but the matrix has %d", name, n, p.N)
	}
	x, largest := dense.New(n, cols), make([]float64, cols)
	for i := range n {
		node := p.nodeOf(i)
		for j := range cols {
			v := m.At(i, j)
			if v*0 != 0 {
				return x, fmt.Errorf("row %d, column %d of %s is %v: values must be finite", i, j, name, v)
			}
			x.Row(node)[j] = v / p.stretchAt(node)
			largest[j] = max(largest[j], math.Abs(x.Row(node)[j]))
		}
	}
	kernel.Set(x, x.Times(1).ByColumn(linear.Map[float64](p.Run, largest, toUnit)))
	return x, nil
}

// callersPreconditioner sets dst to the caller's preconditioner of r. They may be the same.
func (p *problem) callersPreconditioner(dst, r dense.Matrix) {
	each := func(visit func(i, node int, scale float64)) {
		p.Run.For(p.N, rows.Chunk(r.Cols), func(_, lo, hi int) {
			for i := lo; i < hi; i++ {
				visit(i, p.nodeOf(i), 1/p.stretchAt(p.nodeOf(i)))
			}
		})
	}
	move := func(to, from []float64, scale float64) {
		for j, v := range from {
			to[j] = scale * v
		}
	}
	in := kernel.DirtyBlock[float64](p.N, r.Cols)
	each(func(i, node int, scale float64) { move(in.Row(i), r.Row(node), scale) })
	out := dense.New(p.N, r.Cols)
	p.call("preconditioner", p.options.Preconditioner, out, in)
	each(func(i, node int, scale float64) { move(dst.Row(node), out.Row(i), scale) })
}

// nullVectors returns the indicator of each of a Laplacian's first count components, at length 1.
func (p *problem) nullVectors(count int) dense.Matrix {
	component := p.graph.Component
	heights := p.Run.Sum(p.N, rows.Chunk(1), count, func(_, lo, hi int, volumes []float64) {
		for i := lo; i < hi; i++ {
			if c := int(component[i]); c < count {
				volumes[c] += p.MassAt(i)
			}
		}
	})
	for c, volume := range heights {
		heights[c] = 1 / math.Sqrt(volume)
	}
	null := kernel.DirtyBlock[float64](p.N, count)
	p.Each(p.N, count, func(t *linear.Tile[float64]) {
		t.Of(null).Clear()
		for i := t.Lo; i < t.Hi; i++ {
			if c := int(component[i]); c < count {
				null.Row(i)[c] = heights[c]
			}
		}
	})
	return null
}

// findKnown gathers the caller's deflated vectors and, where it is wanted, the null space.
func (p *problem) findKnown() error {
	p.known = dense.New(p.N, 0)
	if p.options.Deflate != nil {
		given, err := p.internal("Deflate", p.options.Deflate)
		if err != nil {
			return err
		}
		p.known = p.independent(given)
		p.deflated = p.known.Cols
		if p.k += p.deflated; p.k > p.N {
			return fmt.Errorf("cannot find %d eigenpairs beside %d deflated ones in a matrix of %d rows", p.k-p.deflated, p.deflated, p.N)
		}
		for j, residual := range measure(p, given, nil, given.Cols).residuals {
			if residual > 1e-3*p.norm {
				return fmt.Errorf("column %d of Deflate is not an eigenvector: its residual is %.2g", j, residual*math.Abs(p.unit))
			}
		}
	}
	if !p.isLaplacian() || p.unit < 0 || p.interior {
		return nil
	}
	p.checkRoom(Components)
	null := p.nullVectors(min(p.graph.Components, p.k))
	if p.deflated == 0 {
		p.known = null
		return nil
	}
	both := dense.New(p.N, p.deflated+null.Cols)
	linear.Copy(p.Space, both.Columns(0, p.deflated), p.known)
	linear.Copy(p.Space, both.Columns(p.deflated, both.Cols), null)
	p.known = p.independent(both)
	return nil
}

// independent returns the columns made B-orthonormal in turn, less those that depend on earlier ones.
func (p *problem) independent(x dense.Matrix) dense.Matrix {
	for range 2 {
		q, _ := dense.Orthonormalize(p.Gram(x, x, p.Mass), 1e6)
		next := dense.New(p.N, q.Rows)
		p.Transform(next, x, dense.Transpose[float64](q))
		x = next
	}
	return x
}
