package eigs

import (
	"github.com/fiedler/fiedler/internal/dense"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/linear"
)

// polish serves where Lanczos on the inverse stalls. Rounding errors along far eigenvectors hardly show in
// the inverse, but set the residuals. Inverse iteration on the first count vectors removes
// them. If that brings all within a share of the tolerance, they replace the basis, and m describes them.
func (l *lanczos) polish(m measured, count int, share float64) bool {
	known, x := l.known.Cols, l.basis.Columns(0, count)
	for range 2 {
		image, free := dense.New(l.N, count), dense.New(l.N, count-known)
		l.operator.Apply(free, x.Columns(known, count))
		linear.Copy(l.Space, image.Columns(0, known), l.known)
		linear.Jacobi(l.Space, l.Mass)(image.Columns(known, count), free)
		if x = l.independent(image); x.Cols < count {
			return false
		}
	}
	free := x.Columns(known, count)
	product := l.Product(free)
	small, _ := l.Reduce(linear.Pass{Rows: l.N, Width: free.Cols, GramRows: free.Cols, GramCols: free.Cols}, func(t *linear.Tile[float64]) {
		product(t.Scratch, t.Lo)
		kernel.GramAdd(t.Gram, t.Of(free), t.Scratch)
	})
	_, y := ranked(l.Run, small, free.Cols, l.byRank(l.score))
	l.Transform(free, free, dense.Transpose[float64](y))
	polished := measure(l.problem, x, m.values, count)
	if _, excess := l.excess(polished.values, polished.residuals, share, 0); !(excess <= 1) {
		return false
	}
	copy(m.values, polished.values)
	linear.Copy(l.Space, l.basis.Columns(0, count), x)
	l.size = count
	l.seed(dense.Matrix{})
	return true
}
