package eigs

import (
	"math"
	"slices"

	"github.com/fiedler/fiedler/internal/dense"
	"github.com/fiedler/fiedler/internal/factor"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/multigrid"
)

// inverse is B·(A − σ·B)⁻¹·B, whose values with B are 1/(λ − σ): those near the shift σ stand far
// apart (Ericsson and Ruhe, "The spectral transformation Lanczos method", 1980).
type inverse struct {
	*problem
	shift float64
	// plan is set while a factorisation is expected to beat inner iterations.
	plan   *factor.Plan
	levels multigrid.Hierarchy[float64]
	solve  innerSolver
	// failed says that an inner solve missed its tolerance.
	failed bool
}

func (p *problem) byShiftInvert(plan *factor.Plan) estimate {
	inv := &inverse{problem: p, plan: plan}
	if !p.interior {
		// Just below the spectrum, a singular matrix becomes definite.
		inv.setShift(p.lower - 1e-7*p.norm)
		return inv.iterate()
	}
	inv.avoidEigenvalue()
	found := inv.iterate()
	if reach := inv.reach(found, p.k); !found.incomplete && reach > 2*p.tolerance(p.target) && 10*math.Abs(inv.shift-p.target) > reach {
		return inv.cover(reach)
	}
	return found
}

func (inv *inverse) iterate() estimate {
	p := inv.problem
	operator := &linear.Pencil[float64]{N: p.N, Apply: inv.apply, Mass: p.Mass}
	rank := func(value float64) float64 {
		if value <= 0 && !p.interior {
			return math.Inf(1)
		}
		return p.score(inv.shift + 1/value)
	}
	if p.options.Solver == LOBPCG {
		p.summary.Solver = ShiftInvert + "+" + LOBPCG
		p.checkRoom(LOBPCG)
		return inv.driveLOBPCG(operator, rank)
	}
	p.summary.Solver = ShiftInvert
	return p.byLanczos(operator, rank)
}

func (inv *inverse) apply(dst, x dense.Matrix) {
	for lo := 0; lo < x.Cols; lo += widestStrip {
		hi := min(lo+widestStrip, x.Cols)
		out, right := dst.Columns(lo, hi), kernel.DirtyBlock[float64](inv.N, hi-lo)
		timesMass := func(dst, x dense.Matrix) {
			inv.Each(inv.N, x.Cols, func(t *linear.Tile[float64]) { kernel.Set(t.Of(dst), t.Of(x).Times(1).ByRow(t.Factors(inv.Mass))) })
		}
		timesMass(right, x.Columns(lo, hi))
		steps, solved := inv.solve(out, right)
		inv.summary.Products += steps * out.Cols
		inv.failed = inv.failed || !solved
		timesMass(out, out)
	}
}

// dominant extends the fixed pairs by the locked ones that lie next to the shift. Such a value is
// huge in the inverse. Its vector is kept out of all that follows, or its errors would swamp the rest.
func (p *problem) dominant(values []float64, fixed, locked int) int {
	for fixed < min(locked, p.k) && 100*p.score(values[fixed]) < p.score(values[p.k-1]) {
		fixed++
	}
	return fixed
}

// driveLOBPCG needs no preconditioner, as the inverse has spread the wanted values apart.
func (inv *inverse) driveLOBPCG(operator *linear.Pencil[float64], rank func(value float64) float64) estimate {
	fixed := inv.known.Cols
	// Values on the two sides of the shift are the two ends of the inverse's spectrum. A Ritz value
	// cannot cross from one to the other, so the guard vectors watch both.
	s := startAnew(inv.problem, inv.Space, operator, func(values []float64) []int32 {
		order := inv.byRank(rank)(values)
		if rest := slices.Sorted(slices.Values(order[inv.k-fixed:])); inv.interior {
			for j := range rest {
				order[inv.k-fixed+j] = []int32{rest[j/2], rest[len(rest)-1-j/2]}[j%2]
			}
		}
		return order
	})
	s.dependence = 1e4 // The inner solves are far less exact than rounding.
	unweigh, watch := linear.Jacobi(inv.Space, inv.Mass), newWatch(inv.problem, 30)
	for {
		s.measure()
		m := measure(inv.problem, s.x, nil, inv.k+2)
		locked, excess := inv.excess(m.values[:inv.k], m.residuals, 1, 0)
		open := s.mustStep
		for j := inv.k; j < inv.k+2 && inv.interior; j++ {
			// A guard has settled once its residual leaves no room for a tenth of a per cent of a better vector.
			open = open || math.Abs(s.values[j])+30*s.residuals[j] > math.Abs(s.values[inv.k-1]) && m.residuals[j] > inv.tolerance(m.values[j])
		}
		if excess <= 1 && !open || watch.stalled(excess, m.values[:inv.k]) || !inv.advance(slices.Max(m.residuals[:inv.k])) {
			return estimate{wide: s.x, values: m.values, next: m.values[inv.k], incomplete: open}
		}
		unweigh(s.w, s.w)
		overlap := inv.Gram(s.x, s.w, inv.Mass)
		kernel.Set(overlap, overlap.Times(-1))
		inv.Each(inv.N, s.w.Cols, func(t *linear.Tile[float64]) { kernel.MulAdd(t.Of(s.w), t.Of(s.x), overlap) })
		fixed = inv.dominant(m.values, fixed, locked)
		s.fixed = fixed
		s.step(locked&^3, true)
	}
}
