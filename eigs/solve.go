package eigs

import (
	"math"

	"github.com/fiedler/fiedler/internal/dense"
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
	case solver == Auto && p.normalized && !p.spanOnly && p.options.Preconditioner == nil:
		if found, ok := p.tryQuickest(); ok {
			return found
		}
	}
	return p.byLOBPCG()
}

func (p *problem) byLOBPCG() estimate {
	if p.fitsFloat32 {
		return byLOBPCG[float32](p)
	}
	return byLOBPCG[float64](p)
}

// tryQuickest serves [Auto] on a normalised Laplacian. Lanczos beats LOBPCG for many pairs, and where the wanted values
// of a social graph lie close together. Each attempt soon gives up on a hard spectrum, such as one with tiny values.
func (p *problem) tryQuickest() (found estimate, ok bool) {
	const (
		// Multigrid stays ahead of a factorisation for longer than a filter stays ahead of plain Lanczos.
		manyPairs, manyForMultigrid = 16, 40
		// Under this many rows for each pair, the dense steps of LOBPCG are most of its time.
		rowsPerPair = 200
	)
	p.hasty = true
	defer func() { p.hasty = false }()
	count, expands := p.k-p.known.Cols, p.W.Expands()
	if p.smooth && !expands && count >= manyForMultigrid {
		if plan := p.planFactors(); plan != nil {
			found = p.byShiftInvert(plan)
			return found, !found.incomplete
		}
	}
	switch {
	case expands && count < manyPairs:
		if found = p.byLOBPCG(); !found.incomplete {
			return found, true
		}
	case !expands && (count < manyPairs || p.N >= rowsPerPair*count):
		return found, false
	}
	p.summary.Solver, p.summary.Preconditioner = Lanczos, ""
	found = p.byLanczos(p.Pencil, p.score)
	return found, !found.incomplete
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
