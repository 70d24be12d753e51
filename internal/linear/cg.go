package linear

import (
	"math"

	"github.com/fiedler/fiedler/internal/kernel"
)

// System solves A·x = b for each column of b. It serves one goroutine.
type System[T kernel.Float] struct {
	*Pencil[T]
	Space *Space[T]
	// Precondition sets dst to an approximation of A⁻¹·r. It must be positive definite.
	Precondition func(dst, r kernel.Block[T])
	// A solve ends once each residual is at most Tol times its right side, both in the norm of B⁻¹, or after Limit steps.
	Tol   float64
	Limit int
	// Report, if set, is told the largest relative residual after each step.
	Report func(step int, residual float64)

	inverseMass []T
	work        [5]kernel.Block[T]
}

// Jacobi returns the preconditioner that multiplies by the inverse of a diagonal. Nil means ones.
func Jacobi[T kernel.Float](s *Space[T], diagonal []T) func(dst, r kernel.Block[T]) {
	inverse := Inverses(s.Run, diagonal)
	return func(dst, r kernel.Block[T]) {
		s.Each(r.Rows, r.Cols, func(t *Tile[T]) { kernel.Set(t.Of(dst), t.Of(r).Times(1).ByRow(t.Factors(inverse))) })
	}
}

// block returns work block i, with whatever it last held.
func (s *System[T]) block(i, cols int) kernel.Block[T] { return s.work[i].Sized(s.N, cols) }

// Quotient returns a/b, or 0 where b shows that a column has nothing left to solve.
func Quotient(a, b float64) float64 {
	if b <= 0 {
		return 0
	}
	return a / b
}

func (s *System[T]) report(step int, residual float64) {
	if s.Report != nil {
		s.Report(step, residual)
	}
}

// CG writes the solution of a positive definite system to x, and its residual over b. It returns
// the steps taken and the largest relative residual. This is the flexible method (Notay,
// "Flexible conjugate gradients", 2000), so the preconditioner need not be linear.
func (s *System[T]) CG(x, b kernel.Block[T]) (steps int, residual float64) {
	if s.inverseMass == nil {
		s.inverseMass = Inverses(s.Space.Run, s.Mass)
	}
	cols, r := b.Cols, b
	p, ap, z := s.block(0, cols), s.block(1, cols), s.block(2, cols)
	pass := Pass{Rows: s.N, Width: cols, Sums: 2 * cols}
	_, initial := s.Space.Reduce(pass, func(t *Tile[T]) {
		t.Of(x).Clear()
		kernel.Dots(t.Sums, t.Of(r), t.Of(r), t.Factors(s.inverseMass))
	})
	factors, energy := make([]T, cols), make([]float64, cols)
	for residual = 1; residual > s.Tol && steps < s.Limit; steps++ {
		if steps == 0 {
			s.Precondition(p, r)
		} else {
			s.Precondition(z, r)
			overlap := s.Space.Dots(z, ap, nil)
			for j := range factors {
				factors[j] = T(Quotient(overlap[j], energy[j]))
			}
			s.Space.Each(s.N, cols, func(t *Tile[T]) { kernel.Add(t.Of(p), t.Of(z).Times(1), t.Of(p).Times(-1).ByColumn(factors)) })
		}
		product := s.Product(p)
		_, sums := s.Space.Reduce(pass, func(t *Tile[T]) {
			product(t.Of(ap), t.Lo)
			kernel.Dots(t.Sums, t.Of(p), t.Of(ap), nil)
			kernel.Dots(t.Sums[cols:], t.Of(p), t.Of(r), nil)
		})
		copy(energy, sums)
		for j := range factors {
			factors[j] = T(Quotient(sums[cols+j], energy[j]))
		}
		_, squares := s.Space.Reduce(pass, func(t *Tile[T]) {
			kernel.Add(t.Of(x), t.Of(x).Times(1), t.Of(p).Times(1).ByColumn(factors))
			kernel.Add(t.Of(r), t.Of(r).Times(1), t.Of(ap).Times(-1).ByColumn(factors))
			kernel.Dots(t.Sums, t.Of(r), t.Of(r), t.Factors(s.inverseMass))
		})
		residual = 0
		for j := range cols {
			residual = max(residual, math.Sqrt(Quotient(squares[j], initial[j])))
		}
		s.report(steps+1, residual)
	}
	return steps, residual
}
