package linear

import (
	"math"

	"github.com/fiedler/fiedler/internal/kernel"
)

// rotation is one column's state in MINRES: the last two Givens rotations and the residual.
type rotation struct {
	cos, sin, oldCos, oldSin float64
	residual, initial        float64
}

// MINRES is [System.CG] for an indefinite system (Paige and Saunders, 1975). The preconditioner
// must be linear, and residuals are measured in its norm. It overwrites b.
func (s *System[T]) MINRES(x, b kernel.Block[T]) (steps int, residual float64) {
	cols := b.Cols
	// The Lanczos vectors v, with z = M·v, are kept at length beta; d are the directions.
	v, oldV, z, nextZ, d, oldD := b, s.block(0, cols), s.block(1, cols), s.block(2, cols), s.block(3, cols), s.block(4, cols)
	s.Space.Each(s.N, cols, func(t *Tile[T]) {
		for _, block := range []kernel.Block[T]{x, oldV, d, oldD} {
			t.Of(block).Clear()
		}
	})
	lengths := func(z, v kernel.Block[T]) []float64 {
		squares := s.Space.Dots(z, v, nil)
		for j, square := range squares {
			squares[j] = math.Sqrt(max(square, 0))
		}
		return squares
	}
	each := func(value func(j int) float64) []T {
		return Fill(s.Space.Run, cols, func(j int) T { return T(value(j)) })
	}
	s.Precondition(z, v)
	beta, oldBeta, state := lengths(z, v), make([]float64, cols), make([]rotation, cols)
	for j := range state {
		state[j] = rotation{cos: 1, oldCos: 1, residual: beta[j], initial: beta[j]}
	}
	for residual = 1; residual > s.Tol && steps < s.Limit; steps++ {
		unit, back := each(func(j int) float64 { return Quotient(1, beta[j]) }), each(func(j int) float64 { return Quotient(beta[j], oldBeta[j]) })
		product := s.Product(z)
		_, alpha := s.Space.Reduce(Pass{Rows: s.N, Width: cols, Sums: cols}, func(t *Tile[T]) {
			product(t.Scratch, t.Lo)
			kernel.Add(t.Of(oldV), t.Scratch.Times(1).ByColumn(unit), t.Of(oldV).Times(-1).ByColumn(back))
			kernel.Dots(t.Sums, t.Of(z), t.Of(oldV), nil)
		})
		along := each(func(j int) float64 { return Quotient(Quotient(alpha[j], beta[j]), beta[j]) })
		s.Space.Each(s.N, cols, func(t *Tile[T]) { kernel.Add(t.Of(oldV), t.Of(oldV).Times(1), t.Of(v).Times(-1).ByColumn(along)) })
		v, oldV = oldV, v
		s.Precondition(nextZ, v)
		nextBeta := lengths(nextZ, v)

		ofZ, ofD, ofOldD, step := make([]T, cols), make([]T, cols), make([]T, cols), make([]T, cols)
		residual = 0
		for j := range state {
			r, diagonal := &state[j], Quotient(alpha[j], beta[j])
			pivot := r.cos*diagonal - r.oldCos*r.sin*beta[j]
			inverse := Quotient(1, math.Hypot(pivot, nextBeta[j]))
			if math.Abs(r.residual) > s.Tol*r.initial && inverse > 0 { // A solved column would go on with rounding errors.
				ofZ[j], ofD[j], ofOldD[j] = unit[j]*T(inverse), T((r.sin*diagonal+r.oldCos*r.cos*beta[j])*inverse), T(r.oldSin*beta[j]*inverse)
				r.oldCos, r.oldSin, r.cos, r.sin = r.cos, r.sin, pivot*inverse, nextBeta[j]*inverse
				step[j], r.residual = T(r.cos*r.residual), -r.sin*r.residual
			}
			residual = max(residual, Quotient(math.Abs(r.residual), r.initial))
		}
		s.Space.Each(s.N, cols, func(t *Tile[T]) {
			kernel.Add(t.Scratch, t.Of(z).Times(1).ByColumn(ofZ), t.Of(d).Times(-1).ByColumn(ofD))
			kernel.Add(t.Of(oldD), t.Scratch.Times(1), t.Of(oldD).Times(-1).ByColumn(ofOldD))
			kernel.Add(t.Of(x), t.Of(x).Times(1), t.Of(oldD).Times(1).ByColumn(step))
		})
		d, oldD, z, nextZ, beta, oldBeta = oldD, d, nextZ, z, nextBeta, beta
		s.report(steps+1, residual)
	}
	return steps, residual
}
