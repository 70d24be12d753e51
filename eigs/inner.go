package eigs

import (
	"math"
	"slices"

	"github.com/fiedler/fiedler/internal/dense"
	"github.com/fiedler/fiedler/internal/factor"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/multigrid"
	"github.com/fiedler/fiedler/internal/rows"
)

// innerSolver sets x = (A − σ·B)⁻¹·b, and may overwrite b. It returns the products
// that it spent on each column, and whether it met its tolerance.
type innerSolver func(x, b dense.Matrix) (products int, solved bool)

// planFactors returns nil where inner iterations would be faster than a factorisation, or that would not fit.
func (p *problem) planFactors() *factor.Plan {
	const (
		// Multigrid solves a definite system in the time of factors with this many entries for each of the matrix's.
		definiteFill = 30
		// MINRES takes thousands of steps, so only the size of the factors limits them: to 4 GB.
		mostEntries = 1 << 29
	)
	if p.W == nil || p.options.Preconditioner != nil {
		return nil
	}
	entries := float64(mostEntries)
	if p.smooth && !p.interior {
		entries = min(entries, definiteFill*float64(len(p.W.Col)+p.N))
	}
	if plan := factor.NewPlan(p.Run, p.W, entries); plan != nil && mem.Check(float64(plan.Bytes())+p.bytesOf(Lanczos), "the factors") == nil {
		return plan
	}
	return nil
}

func (inv *inverse) setShift(shift float64) {
	inv.shift, inv.failed, inv.solve = shift, false, nil // The last factors can be freed.
	// An inner residual η leaves a pair the residual η·|λ − σ|. That pair may be zero, unless it is a Laplacian's known one.
	strictest := inv.tolerance(inv.norm - inv.offset)
	if inv.interior || !inv.isLaplacian() {
		strictest = inv.tolerance(-inv.offset)
	}
	shifted, tol := inv.Shifted(inv.Space, -shift), min(max(0.003*strictest/inv.norm, 1e-14), 1e-6)
	if inv.plan != nil {
		inv.solve, inv.summary.Preconditioner = inv.byFactors(shifted, tol), withFactors
		return
	}
	system := &linear.System[float64]{Pencil: shifted, Space: inv.Space, Tol: tol, Limit: min(10*inv.N, 20000)}
	system.Precondition, inv.summary.Preconditioner = inv.innerPreconditioner()
	method := system.MINRES
	if inv.definite() {
		method = system.CG
	}
	inv.solve = func(x, b dense.Matrix) (int, bool) {
		steps, residual := method(x, b)
		return steps, residual <= tol
	}
}

// definite reports whether the shift is known to lie below the spectrum. An operator's bounds are only estimates.
func (inv *inverse) definite() bool { return !inv.interior && inv.W != nil }

func (inv *inverse) innerPreconditioner() (apply func(dst, r dense.Matrix), name string) {
	switch size := math.Abs(inv.shift); {
	case inv.options.Preconditioner != nil:
		return inv.callersPreconditioner, withCallers
	case inv.smooth && inv.shift < 0.05*inv.upper && !inv.W.Expands(): // Further in, the hard vectors are not smooth.
		if inv.levels == nil {
			inv.levels = multigrid.New(inv.Run, inv.Pencil)
		}
		cycle := inv.levels.NewCycle(inv.Space, size)
		cycle.Linear = !inv.definite()
		return cycle.Precondition, withMultigrid
	case inv.W != nil:
		diagonal := inv.Diagonal(inv.Run)
		if _, largest := rows.Magnitudes(inv.Run, diagonal); slices.Min(diagonal) > 1e-14*largest {
			return linear.Jacobi(inv.Space, linear.Fill(inv.Run, inv.N, func(i int) float64 { return diagonal[i] + size*inv.MassAt(i) })), withJacobi
		}
	}
	return linear.Jacobi(inv.Space, inv.Mass), ""
}

// byFactors solves again for the residual, while that is above both the tolerance and what rounding x leaves.
func (inv *inverse) byFactors(shifted *linear.Pencil[float64], tol float64) innerSolver {
	factors, inverseMass := inv.plan.Factorize(inv.Run, shifted), linear.Inverses(inv.Run, inv.Mass)
	return func(x, b dense.Matrix) (products int, solved bool) {
		cols, r := x.Cols, kernel.DirtyBlock[float64](x.Rows, x.Cols)
		x.Clear()
		for right, last := b, math.Inf(1); ; right = r {
			factors.AddSolution(x, right)
			product := shifted.Product(x)
			_, squares := inv.Reduce(linear.Pass{Rows: inv.N, Width: cols, Sums: 3 * cols}, func(t *linear.Tile[float64]) {
				product(t.Scratch, t.Lo)
				kernel.Add(t.Of(r), t.Of(b).Times(1), t.Scratch.Times(-1))
				kernel.Dots(t.Sums, t.Of(r), t.Of(r), t.Factors(inverseMass))
				kernel.Dots(t.Sums[cols:], t.Of(b), t.Of(b), t.Factors(inverseMass))
				kernel.Dots(t.Sums[2*cols:], t.Of(x), t.Of(x), t.Factors(inv.Mass))
			})
			excess := 0.0
			for j, square := range squares[:cols] {
				if square != 0 {
					excess = max(excess, math.Sqrt(square)/(tol*math.Sqrt(squares[cols+j])+1e-15*inv.norm*math.Sqrt(squares[2*cols+j])))
				}
			}
			if products++; excess <= 1 || !(excess < last/4) {
				return products, excess <= 100
			}
			last = excess
		}
	}
}
