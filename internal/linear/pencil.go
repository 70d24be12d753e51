package linear

import (
	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
)

// Pencil is a symmetric matrix A with a positive diagonal B, as in A·x = λ·B·x.
//
// A sparse A is held as the Laplacian of the weights W plus a diagonal, a form
// that fits every symmetric matrix. Any other A is only a product.
type Pencil[T kernel.Float] struct {
	N int
	W *csr.Matrix
	// Extra is the added diagonal, and so the row sums of A. Nil means zeros.
	Extra []T
	// Apply sets dst = A·x where W is nil. It gets a contiguous dst of zeros.
	Apply func(dst, x kernel.Block[T])
	// Mass is the diagonal of B. Nil means ones.
	Mass []T
}

// Product returns a function that writes the rows of A·x from lo on. The block x must not change meanwhile.
func (p *Pencil[T]) Product(x kernel.Block[T]) func(dst kernel.Block[T], lo int) {
	if p.W != nil {
		return func(dst kernel.Block[T], lo int) { kernel.Laplace(dst, &p.W.Sparse, p.Extra, x, lo) }
	}
	whole := kernel.NewBlock[T](x.Rows, x.Cols)
	p.Apply(whole, x)
	return func(dst kernel.Block[T], lo int) { kernel.Copy(dst, whole.Slice(lo, lo+dst.Rows)) }
}

// In returns a sparse pencil in another precision.
func In[U kernel.Float](run parallel.Runner, p *Pencil[float64]) *Pencil[U] {
	if same, ok := any(p).(*Pencil[U]); ok {
		return same
	}
	return &Pencil[U]{N: p.N, W: p.W.Rounded(run), Extra: Map[U](run, p.Extra, nil), Mass: Map[U](run, p.Mass, nil)}
}

// Shifted returns the pencil (A + shift·B, B).
func (p *Pencil[T]) Shifted(s *Space[T], shift float64) *Pencil[T] {
	shifted := *p
	if p.W == nil {
		shifted.Apply = func(dst, x kernel.Block[T]) {
			p.Apply(dst, x)
			s.Each(p.N, x.Cols, func(t *Tile[T]) {
				kernel.Add(t.Of(dst), t.Of(dst).Times(1), t.Of(x).Times(shift).ByRow(t.Factors(p.Mass)))
			})
		}
		return &shifted
	}
	shifted.Extra = Fill(s.Run, p.N, func(i int) T { return p.ExtraAt(i) + T(shift)*p.MassAt(i) })
	return &shifted
}

// MassAt returns entry i of B.
func (p *Pencil[T]) MassAt(i int) T {
	if p.Mass == nil {
		return 1
	}
	return p.Mass[i]
}

// Diagonal returns that of a sparse A.
func (p *Pencil[T]) Diagonal(run parallel.Runner) []T {
	degree := p.W.RowSums(run)
	return Fill(run, p.N, func(i int) T { return T(degree[i]) + p.ExtraAt(i) })
}

// ExtraAt returns the sum of row i of A.
func (p *Pencil[T]) ExtraAt(i int) T {
	if p.Extra == nil {
		return 0
	}
	return p.Extra[i]
}

const vectorChunk = 1 << 14

// Fill returns the vector of value(i) for i below n.
func Fill[T kernel.Float](run parallel.Runner, n int, value func(i int) T) []T {
	values := mem.Dirty[T](n)
	run.For(n, vectorChunk, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			values[i] = value(i)
		}
	})
	return values
}

// Map returns f of each value, or nil for nil. A nil f only converts.
func Map[T, U kernel.Float](run parallel.Runner, values []U, f func(float64) float64) []T {
	switch {
	case values == nil:
		return nil
	case f == nil:
		return Fill(run, len(values), func(i int) T { return T(values[i]) })
	}
	return Fill(run, len(values), func(i int) T { return T(f(float64(values[i]))) })
}

// Inverses returns 1/v for each value, or nil for nil.
func Inverses[T kernel.Float](run parallel.Runner, values []T) []T {
	return Map[T](run, values, func(v float64) float64 { return 1 / v })
}

// Laplacian is a graph's L with the diagonal B that makes it one of the three Laplacians.
type Laplacian struct {
	*Pencil[float64]
	Graph csr.Graph
	// RandomWalk tells B⁻¹·L from B^−½·L·B^−½.
	RandomWalk bool
	// Normalized says that B holds the degrees, and nothing is added to L.
	Normalized bool
}
