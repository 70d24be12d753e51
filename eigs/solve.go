package eigs

import (
"math"

"github.com/fiedler/fiedler/internal/dense"
"github.com/fiedler/fiedler/internal/factor"
"github.com/fiedler/fiedler/internal/kernel"
)

// estimate is what a solver found: the known vectors and then the rest, best first, in either precision.
type estimate struct {
	narrow kernel.Block[float32]
	wide   dense.Matrix
	// values, if set, are near those of the columns.
	values []float64
	// residuals, if set, were measured in float64 on orthonormal columns as they stand.
	residuals []float64
	// next is the Ritz value after the wanted ones.
	next float64
	// settled says that the solver met a stopping rule of its own, which the residuals cannot show.
	settled bool
	// incomplete says that the pairs have not converged, or that copies of a value may be missing.
	incomplete bool
}

func (p *problem) solve() (found estimate, err error) {
	p.classify()
	if err := p.findKnown(); err != nil {
		return found, err
	}
	if p.options.Start != nil {
		if p.start, err = p.internal("Start", p.options.Start); err != nil {
			return found, err
		}
	}
	// So few rows take a second at most, where a hard spectrum could take thousands of iterations.
	const rescueUpTo, patience = 2000, 60
	switch auto := p.options.Solver == Auto; {
	case p.known.Cols >= p.k:
		p.summary.Solver = Components
		return estimate{wide: p.known}, nil
	case p.N <= max(3*p.blockSize(), denseUpTo) || auto && p.denseIsCheaper():
		return p.solveDense(), nil
	case !auto || p.N > rescueUpTo || p.options.MaxIterations < DefaultMaxIterations:
		return p.iterate(), nil
	}
	p.options.MaxIterations = patience
	if found = p.iterate(); !p.converged(found) {
		return p.solveDense(), nil
	}
	return found, nil
}

func (p *problem) converged(found estimate) bool {
	if found.settled || found.incomplete {
		return found.settled
	}
	m := measure(p, found.wide, found.values, p.k)
	_, excess := p.excess(m.values, m.residuals, 1, 0)
	return excess <= 1
}

func (p *problem) iterate() estimate {
	switch solver := p.options.Solver; {
	case p.invert || solver == ShiftInvert:
		return p.byShiftInvert(p.planFactors())
	case solver == Lanczos:
		p.summary.Solver = Lanczos
		return p.byLanczos(p.Pencil, p.score)
	case solver == Auto:
		if found, ok := p.tryLanczos(); ok {
			return found
		}
	}
	if p.fitsFloat32 {
		return byLOBPCG[float32](p)
	}
	return byLOBPCG[float64](p)
}

// tryLanczos serves [Auto] for many pairs of a normalised Laplacian, where the wide blocks of LOBPCG cost more
// than they gain. It soon gives up on a hard spectrum, such as one with many tiny values.
func (p *problem) tryLanczos() (found estimate, ok bool) {
	const (
		// Multigrid stays ahead of a factorisation for longer than a filter stays ahead of plain Lanczos.
		manyPairs, manyForMultigrid = 16, 40
		// Under this many rows for each pair, the dense steps of LOBPCG are most of its time.
		rowsPerPair, restarts = 100, 40
	)
	count, limit := p.k-p.known.Cols, p.options.MaxIterations
	if count < manyPairs || p.spanOnly || !p.normalized || p.options.Preconditioner != nil || limit <= restarts {
		return found, false
	}
	expands, plan := p.W.Expands(), (*factor.Plan)(nil)
	if p.smooth && !expands && count >= manyForMultigrid {
		plan = p.planFactors()
	}
	p.options.MaxIterations = restarts
	switch {
	case plan != nil:
		found = p.byShiftInvert(plan)
	case expands || p.N < rowsPerPair*count:
		p.summary.Solver = Lanczos
		found = p.byLanczos(p.Pencil, p.score)
	}
	p.options.MaxIterations = limit
	return found, found.wide.Data != nil && !found.incomplete
}

// denseIsCheaper compares a whole spectrum with the small dense steps of the iterations, or with inner solves.
func (p *problem) denseIsCheaper() bool {
	limit := 8 * float64(p.blockSize())
	if p.spanOnly {
		limit /= 2
	}
	if p.interior && p.W == nil {
		limit = math.Max(limit, 500)
	}
	return float64(p.N) <= limit
}
